#include "link/pause.h"

#include "base/hash.h"

void pause_send_due(Ports *ports, uint32_t index, Time now)
{
    Port *port = &ports->port[index];
    unsigned priority = (unsigned)__builtin_ctz(port->pause_due);
    port->pause_due &= ~(1U << priority);
    LaneDetail *detail = &ports->details[priority][index];
    PauseFrame frame = {.cause_port = detail->cause_port,
                        .quanta = port->pausing >> priority & 1 ? LONGEST_PAUSE_QUANTA : 0,
                        .priority = (uint8_t)priority,
                        .is_endless = !ports_in_fabric(ports, index)->settings->pfc.expires};
    detail->counters.tx_pause++;
    ports->lanes[priority][index].tx_packets++;
    ports->lanes[priority][index].tx_bytes += PAUSE_FRAME + port->gap;
    ports->live_frames += !frame.quanta;
    Time obeyed = port_occupy(port, now, PAUSE_FRAME + port->gap) + port->pause_lag;
    memcpy(worker_send(ports->worker, port->peer_node, 2U * port->peer_port + 1, obeyed), &frame,
           sizeof frame);
}

static void send_soon(Ports *ports, uint32_t port, unsigned priority, Time now)
{
    ports->port[port].pause_due |= 1U << priority;
    if (ports->port[port].free_at <= now)
        pause_send_due(ports, port, now);
    ports_wake_when_free(ports, &ports->port[port], port);
}

void pause_stop_peer(Ports *ports, uint32_t port, unsigned priority, uint32_t cause_port, Time now)
{
    ports->port[port].pausing |= 1U << priority;
    ports->details[priority][port].cause_port = cause_port;
    send_soon(ports, port, priority, now);
}

void pause_resume_peer(Ports *ports, uint32_t port, unsigned priority, Time now)
{
    ports->port[port].pausing &= ~(1U << priority);
    send_soon(ports, port, priority, now);
}

static void begin_pause(Ports *ports, uint32_t port, const PauseFrame *frame, Time now)
{
    LaneDetail *detail = &ports->details[frame->priority][port];
    ports->paused_time[port] = (PausedTime){ports_time_paused(ports, port, now), now};
    ports->port[port].paused |= 1U << frame->priority;
    detail->paused_since = now;
    detail->counters.pauses++;
    detail->counters.pause_hash = hash_add(detail->counters.pause_hash, (uint64_t)now);
    detail->log_entry = 0;
    if (ports->pause_log_is_closed)
        return;
    PauseRecord record = {now, NEVER, ports->first + port, frame->priority, frame->cause_port};
    if (array_push(&ports->pause_log, record))
        detail->log_entry = ports->pause_log.count;
    else
        ports->worker->out_of_memory = true;
}

static bool end_pause(Ports *ports, uint32_t port, unsigned priority, Time now)
{
    if (!(ports->port[port].paused >> priority & 1))
        return false;
    LaneDetail *detail = &ports->details[priority][port];
    ports->paused_time[port] = (PausedTime){ports_time_paused(ports, port, now), now};
    ports->port[port].paused &= ~(1U << priority);
    detail->counters.rx_pause_duration += now - detail->paused_since;
    detail->counters.pause_hash = hash_add(detail->counters.pause_hash, (uint64_t)now);
    if (detail->log_entry)
        ports->pause_log.items[detail->log_entry - 1].end = now;
    return true;
}

/* One timer serves a lane however often its pause is renewed. That is safe because every frame
 * carries the same quanta, so a later one never ends sooner. */
static void watch_expiry(Ports *ports, uint32_t port, unsigned priority)
{
    LaneDetail *detail = &ports->details[priority][port];
    if (!detail->expiry_is_set)
        ports_set_timer(ports, detail->paused_until, TIMER_PAUSE_EXPIRY,
                        lane_index(port, priority));
    detail->expiry_is_set = true;
}

bool pause_receive(Ports *ports, const Event *mail)
{
    PauseFrame frame;
    memcpy(&frame, mail->payload, sizeof frame);
    uint32_t port = mail_port(mail);
    LaneDetail *detail = &ports->details[frame.priority][port];
    detail->counters.rx_pause++;
    ports->last_activity = mail->time;
    if (!frame.quanta) {
        ports->live_frames--;
        return end_pause(ports, port, frame.priority, mail->time);
    }
    if (!(ports_in_fabric(ports, port)->settings->pfc.priorities >> frame.priority & 1))
        return false;
    if (!(ports->port[port].paused >> frame.priority & 1))
        begin_pause(ports, port, &frame, mail->time);
    if (frame.is_endless)
        return false;
    detail->paused_until = mail->time + pause_length(&ports->port[port], frame.quanta);
    watch_expiry(ports, port, frame.priority);
    return false;
}

bool pause_expire(Ports *ports, uint32_t lane, Time now)
{
    uint32_t port = lane / PRIORITIES, priority = lane % PRIORITIES;
    LaneDetail *detail = &ports->details[priority][port];
    detail->expiry_is_set = false;
    if (now >= detail->paused_until)
        return end_pause(ports, port, priority, now);
    if (ports->port[port].paused >> priority & 1)
        watch_expiry(ports, port, priority);
    return false;
}
