#include "net/flow_control/pfc.h"

#include "core/base/hash.h"

void pfc_transmit_frame(Ports *ports, uint32_t index, Time now)
{
    Port *port = &ports->port[index];
    unsigned priority = (unsigned)__builtin_ctz(port->pfc_pending);
    port->pfc_pending &= ~(1U << priority);
    TxQueueState *state = &ports->tx_state[priority][index];
    PauseFrame frame = {.cause = state->cause_to_send,
                        .quanta = port->xoff_asserted >> priority & 1 ? MAX_PAUSE_QUANTA : 0,
                        .priority = (uint8_t)priority,
                        .never_expires = !ports_in_fabric(ports, index)->settings->pfc.expires};
    if (port->credit_based >> priority & 1)
        frame.credit = state->credit_owed;
    state->credit_owed = 0;
    ++*(frame.credit ? &state->counters.tx_credit : &state->counters.tx_pause);
    uint32_t wire_bytes = PAUSE_FRAME + (uint32_t)ports->config->fabric->framing.gap;
    ports->tx_queues[priority][index].tx_packets++;
    ports->tx_queues[priority][index].tx_bytes += wire_bytes;
    ports->frames_in_flight += !frame.quanta;
    Time takes_effect_at = port_serialize(port, now, wire_bytes) + port->pfc_extra_delay;
    if (!frame.quanta)
        state->xon_arrives_at = takes_effect_at;
    memcpy(thread_send_packet(ports->thread, port->peer_node, 2U * port->peer_port + 1,
                              takes_effect_at),
           &frame, sizeof frame);
}

void pfc_schedule_frame(Ports *ports, uint32_t port, unsigned priority, Time now)
{
    ports->port[port].pfc_pending |= 1U << priority;
    if (ports->port[port].free_at <= now)
        pfc_transmit_frame(ports, port, now);
    ports_wake_when_free(ports, &ports->port[port], port);
}

Time pfc_refresh_time(const Ports *ports, uint32_t port, Time now)
{
    return ports_in_fabric(ports, port)->settings->pfc.expires
               ? now + pfc_quanta_time(&ports->port[port], MAX_PAUSE_QUANTA) / 2
               : NEVER;
}

void pfc_send_xoff(Ports *ports, uint32_t port, unsigned priority, PauseCause cause, Time now)
{
    ports->port[port].xoff_asserted |= 1U << priority;
    ports->tx_state[priority][port].cause_to_send = cause;
    pfc_schedule_frame(ports, port, priority, now);
}

void pfc_send_xon(Ports *ports, uint32_t port, unsigned priority, Time now)
{
    ports->port[port].xoff_asserted &= ~(1U << priority);
    pfc_schedule_frame(ports, port, priority, now);
}

static void begin_pause(Ports *ports, uint32_t port, const PauseFrame *frame, Time now)
{
    TxQueueState *state = &ports->tx_state[frame->priority][port];
    ports_pause_queue(ports, port, frame->priority, now);
    if (ports->pause_log_is_closed)
        return;
    PauseRecord record = {now, NEVER, ports->first + port, frame->priority, frame->cause.queue};
    if (array_push(&ports->pause_log, record))
        state->log_entry = ports->pause_log.count;
    else
        ports->thread->out_of_memory = true;
}

bool pfc_end_pause(Ports *ports, uint32_t port, unsigned priority, Time now)
{
    if (!(ports->port[port].paused >> priority & 1))
        return false;
    TxQueueState *state = &ports->tx_state[priority][port];
    ports->paused_time[port] = (PausedTime){ports_time_paused(ports, port, now), now};
    ports->port[port].paused &= ~(1U << priority);
    state->counters.rx_pause_duration += now - state->paused_since;
    state->counters.pause_hash = hash_add(state->counters.pause_hash, (uint64_t)now);
    pause_history_add(&state->history, state->cause_since, now, state->cause_received);
    if (state->log_entry)
        ports->pause_log.items[state->log_entry - 1].end = now;
    return true;
}

static bool obeys_pfc(const Ports *ports, uint32_t port, unsigned priority)
{
    return ports_in_fabric(ports, port)->settings->pfc.priorities >> priority & 1 &&
           !ports->health[port].is_down;
}

void pfc_end_invalid_pauses(Ports *ports, uint32_t port, Time now)
{
    FOR_EACH_BIT(priority, ports->config->in_use & ~ports->port[port].credit_based)
        if (!obeys_pfc(ports, port, priority)) {
            Time *until = &ports->tx_state[priority][port].paused_until;
            *until = min_i64(*until, now);
            if (pfc_end_pause(ports, port, priority, now))
                ports->last_activity = now;
        }
}

PauseHistory pfc_take_pause_history(const Ports *ports, uint32_t port, unsigned priority, Time now)
{
    TxQueueState *state = &ports->tx_state[priority][port];
    PauseHistory history = state->history;
    if (ports->port[port].paused >> priority & 1 && now > state->cause_since) {
        pause_history_add(&history, state->cause_since, now, state->cause_received);
        state->cause_since = now;
    }
    /* A switch still needs to know whether the queue was paused a moment ago. An empty history is
     * left alone, so that its page stays unwritten. */
    if (state->history.paused)
        state->history = (PauseHistory){.last_end = state->history.last_end};
    return history;
}

/* A tx queue has one expiry timer however often its pause is refreshed. That is safe because every
 * XOFF carries the same quanta, so a later one never ends sooner. */
static void arm_expiry_timer(Ports *ports, uint32_t port, unsigned priority)
{
    TxQueueState *state = &ports->tx_state[priority][port];
    if (!state->has_expiry_timer)
        ports_set_timer(ports, state->paused_until, TIMER_PAUSE_EXPIRY,
                        tx_queue_index(port, priority));
    state->has_expiry_timer = true;
}

bool pfc_receive(Ports *ports, const Event *event)
{
    PauseFrame frame;
    memcpy(&frame, event->payload, sizeof frame);
    uint32_t port = event_port(event);
    TxQueueState *state = &ports->tx_state[frame.priority][port];
    ports->last_activity = event->time;
    if (frame.credit) {
        ports->frames_in_flight--;
        state->cause_received = frame.cause;
        return (state->credit += frame.credit) >= 0 &&
               pfc_end_pause(ports, port, frame.priority, event->time);
    }
    state->counters.rx_pause++;
    if (!frame.quanta) {
        ports->frames_in_flight--;
        state->paused_until = min_i64(state->paused_until, event->time);
        return pfc_end_pause(ports, port, frame.priority, event->time);
    }
    if (!obeys_pfc(ports, port, frame.priority))
        return false;
    if (ports->port[port].paused >> frame.priority & 1 &&
        frame.cause.root != state->cause_received.root) {
        pause_history_add(&state->history, state->cause_since, event->time, state->cause_received);
        state->cause_since = event->time;
    }
    state->cause_received = frame.cause;
    state->paused_until = frame.never_expires
                              ? NEVER
                              : event->time + pfc_quanta_time(&ports->port[port], frame.quanta);
    if (state->ignores_pauses)
        return false;
    if (!(ports->port[port].paused >> frame.priority & 1))
        begin_pause(ports, port, &frame, event->time);
    if (!frame.never_expires)
        arm_expiry_timer(ports, port, frame.priority);
    return false;
}

bool pfc_on_expiry(Ports *ports, uint32_t queue_index, Time now)
{
    uint32_t port = queue_index / PRIORITIES, priority = queue_index % PRIORITIES;
    TxQueueState *state = &ports->tx_state[priority][port];
    state->has_expiry_timer = false;
    if (now >= state->paused_until)
        return pfc_end_pause(ports, port, priority, now);
    if (ports->port[port].paused >> priority & 1)
        arm_expiry_timer(ports, port, priority);
    return false;
}
