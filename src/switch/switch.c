#include "switch/switch.h"

#include "link/pause.h"
#include "link/scheduler.h"
#include "switch/ecn.h"

static void consider_marking(Switch *sw, uint32_t port, Packet *packet, uint32_t depth)
{
    if (packet->type == PACKET_DATA && !(packet->flags & PACKET_MARKED) &&
        ecn_should_mark(&ports_in_fabric(&sw->ports, port)->settings->ecn, depth, sw->rng)) {
        packet->flags |= PACKET_MARKED;
        sw->ports.lanes[packet->priority][port].ecn_marks++;
    }
}

static bool is_pausing(const Switch *sw, uint32_t port, unsigned priority)
{
    return sw->ports.port[port].pausing >> priority & 1;
}

static void watch_refresh(Switch *sw, uint32_t port, unsigned priority)
{
    Ingress *ingress = &sw->ingress[priority][port];
    if (!ingress->refresh_is_set)
        ports_set_timer(&sw->ports, ingress->refresh_at, TIMER_PAUSE_REFRESH,
                        lane_index(port, priority));
    ingress->refresh_is_set = true;
}

/* The pause is renewed when half of it has gone. */
static void stop_peer(Switch *sw, uint32_t port, unsigned priority, Time now)
{
    Ingress *ingress = &sw->ingress[priority][port];
    pause_stop_peer(&sw->ports, port, priority, sw->ports.first + ingress->cause, now);
    if (!ports_in_fabric(&sw->ports, port)->settings->pfc.expires)
        return;
    ingress->refresh_at = now + pause_length(&sw->ports.port[port], LONGEST_PAUSE_QUANTA) / 2;
    watch_refresh(sw, port, priority);
}

static bool holds_packet_from(const PacketQueue *queue, uint32_t in)
{
    for (uint32_t behind = queue->count; behind--;)
        if (packet_queue_at(queue, behind)->port == in)
            return true;
    return false;
}

/* The queue that has filled an ingress: the one that its latest packet is for, unless that is too
 * short to have done so; and then the deepest that it feeds. */
static uint32_t find_cause(const Switch *sw, uint32_t in, Exit latest)
{
    const Egress *queues = sw->egress[latest.priority];
    uint32_t cause = latest.index;
    if (queues[cause].gauge.depth >= ingress_bytes(&sw->ingress[latest.priority][in]) / 2)
        return cause;
    for (uint32_t port = 0; port < sw->ports.count; port++)
        if (queues[port].gauge.depth > queues[cause].gauge.depth &&
            holds_packet_from(&sw->ports.lanes[latest.priority][port].queue, in))
            cause = port;
    return cause;
}

static void refresh_pause(Switch *sw, uint32_t port, unsigned priority, Time now)
{
    Ingress *ingress = &sw->ingress[priority][port];
    ingress->refresh_is_set = false;
    if (!is_pausing(sw, port, priority))
        return;
    if (buffer_may_resume(&sw->pool, ingress))
        pause_resume_peer(&sw->ports, port, priority, now);
    else if (now >= ingress->refresh_at)
        stop_peer(sw, port, priority, now);
    else
        watch_refresh(sw, port, priority);
}

static ALWAYS_INLINE void send_queued(Switch *sw, Port *port, uint32_t index, Time now)
{
    Turn turn = scheduler_pick(&sw->ports, port, index);
    unsigned priority = turn.exit.priority;
    Packet *packet = packet_queue_pop(&turn.exit.lane->queue);
    uint32_t bytes = packet->bytes, in = packet->port;
    Egress *egress = &sw->egress[priority][index];
    Ingress *ingress = &sw->ingress[priority][in];
    port->backlog ^= (unsigned)!turn.exit.lane->queue.count << priority;
    gauge_remove(&egress->gauge, now, bytes);
    if (unlikely(egress->gauge.depth > egress->mark_above[MARK_AT_DEQUEUE]))
        consider_marking(sw, index, packet, egress->gauge.depth);
    scheduler_send(&sw->ports, turn, now, packet);

    buffer_release(&sw->pool, ingress, bytes);
    if (is_pausing(sw, in, priority) && buffer_may_resume(&sw->pool, ingress))
        pause_resume_peer(&sw->ports, in, priority, now);
}

static ALWAYS_INLINE void serve(Switch *sw, uint32_t index, Time now)
{
    Port *port = &sw->ports.port[index];
    if (port->free_at <= now) {
        if (unlikely(port->pause_due))
            pause_send_due(&sw->ports, index, now);
        else if (port_eligible(port))
            send_queued(sw, port, index, now);
    }
    ports_wake_when_free(&sw->ports, port, index);
}

/* Out of line, so that only the common call of `serve` is expanded in the event loop. */
static __attribute__((noinline)) void resume(Switch *sw, uint32_t port, Time now)
{
    serve(sw, port, now);
}

static ALWAYS_INLINE void hold(Switch *sw, uint32_t in, Exit exit, const Packet *packet, Time now)
{
    unsigned priority = exit.priority;
    uint32_t bytes = packet->bytes;
    Ingress *ingress = &sw->ingress[priority][in];
    Egress *egress = &sw->egress[priority][exit.index];
    uint32_t depth = egress->gauge.depth;
    Admission admission = buffer_admit(&sw->pool, ingress, depth, &egress->limit, bytes);
    if (unlikely(admission != ADMIT_SHARED)) {
        if (ingress->is_lossless && !is_pausing(sw, in, priority)) {
            ingress->cause = (uint16_t)find_cause(sw, in, exit);
            stop_peer(sw, in, priority, now);
        }
        if (admission == ADMIT_NONE) {
            ports_count_drop(&sw->ports, ingress->is_lossless ? in : exit.index, priority,
                             ingress->is_lossless ? DROP_HEADROOM_FULL : DROP_QUEUE_FULL, now);
            return;
        }
    }
    if (!gauge_add(&egress->gauge, now, bytes, &sw->ports.worker->recycler)) {
        sw->ports.worker->out_of_memory = true;
        return;
    }
    Packet *queued = ports_enqueue(&sw->ports, exit, packet);
    if (!queued)
        return;
    queued->port = (uint16_t)in;
    if (unlikely(depth > egress->mark_above[MARK_AT_ENQUEUE]))
        consider_marking(sw, exit.index, queued, depth);
    ports_wake_when_free(&sw->ports, exit.port, exit.index);
}

/* Each counts the drop too. */
static bool is_over_mtu(Switch *sw, uint32_t port, const Packet *packet, Time now)
{
    bool is_over = packet->bytes > sw->ports.port[port].largest_frame;
    if (is_over)
        ports_count_drop(&sw->ports, port, packet->priority, DROP_MTU, now);
    return is_over;
}

static __attribute__((noinline)) bool must_drop(Switch *sw, const Event *mail)
{
    const Packet *packet = mail_packet(mail);
    return ports_lose(&sw->ports, mail) || is_over_mtu(sw, mail_port(mail), packet, mail->time) ||
           is_over_mtu(sw, packet->port, packet, mail->time);
}

static inline uint32_t choose_port(const Forwarding *forwarding, const Packet *packet)
{
    NextHops hops = routes_next_hops(forwarding->table, forwarding->ports, packet->to);
    bool is_reply = packet->type != PACKET_DATA;
    uint32_t label = path_label(packet->queue_pair, is_reply);
    return forwarding->sprays ? routes_spray(hops, forwarding->salt, label,
                                             (packet->psn + packet->attempt) & -(uint32_t)!is_reply)
                              : routes_hash(hops, forwarding->salt, label);
}

static ALWAYS_INLINE void route(const void *forwarding, Event *mail)
{
    Packet *packet = (Packet *)mail->payload;
    if (likely(!mail_is_pause(mail)))
        packet->port = (uint16_t)choose_port(forwarding, packet);
}

static void preview(const void *state, Event *mail)
{
    route(&((const Switch *)state)->forwarding, mail);
}

static void list(const void *state, Worker *worker)
{
    /* A copy can stay in registers. */
    Forwarding forwarding = ((const Switch *)state)->forwarding;
    worker_list(worker, route, &forwarding);
}

static ALWAYS_INLINE void on_mail(void *state, const Event *mail)
{
    Switch *sw = state;
    uint32_t in = mail_port(mail);
    if (unlikely(mail_is_pause(mail))) {
        if (pause_receive(&sw->ports, mail))
            resume(sw, in, mail->time);
        return;
    }
    const Packet *packet = ports_take_packet(&sw->ports, mail);
    Exit exit = ports_exit(&sw->ports, packet->port, packet->priority);
    if (unlikely(sw->ports.is_wary) && must_drop(sw, mail))
        return;
    if (exit_is_open(exit, mail->time))
        ports_transmit(&sw->ports, exit, mail->time, packet);
    else
        hold(sw, in, exit, packet, mail->time);
}

static ALWAYS_INLINE void on_timer(void *state, Time now, uint32_t key)
{
    Switch *sw = state;
    uint32_t index = timer_index(key);
    if (likely(timer_kind(key) == TIMER_PORT_FREE))
        serve(sw, index, now);
    else if (timer_kind(key) == TIMER_PAUSE_REFRESH)
        refresh_pause(sw, index / PRIORITIES, index % PRIORITIES, now);
    else if (pause_expire(&sw->ports, index, now))
        resume(sw, index / PRIORITIES, now);
}

static void warm(const void *state, uint32_t events)
{
    const Switch *sw = state;
    if (!ports_are_busy(&sw->ports, events))
        return;
    ports_warm(&sw->ports);
    FOR_EACH_BIT(priority, sw->ports.rules->traffic) {
        prefetch_items(sw->ingress[priority], sw->ports.count);
        prefetch_items(sw->egress[priority], sw->ports.count);
    }
}

static void warm_queues(const Switch *sw)
{
    FOR_EACH_BIT(priority, sw->ports.rules->traffic)
        for (uint32_t port = 0; port < sw->ports.count; port++) {
            const PacketQueue *queue = &sw->ports.lanes[priority][port].queue;
            if (queue->capacity) {
                prefetch(packet_queue_at(queue, 0));
                prefetch_next_line(packet_queue_at(queue, 0));
                prefetch(packet_queue_at(queue, queue->count));
                gauge_warm(&sw->egress[priority][port].gauge);
            }
        }
}

static void run_window(void *state, Worker *worker)
{
    Switch *sw = state;
    sw->ports.worker = worker;
    if (ports_are_busy(&sw->ports, worker->agenda.mail.count))
        warm_queues(sw);
    worker_drain(worker, sw, on_mail, on_timer);
}

const NodeHandlers switch_handlers = {preview, on_mail, on_timer, list, run_window, warm};

PriorityMask switch_held_priorities(const Switch *sw)
{
    PriorityMask held = 0;
    for (uint32_t port = 0; port < sw->ports.count; port++)
        held |= sw->ports.port[port].backlog;
    return held;
}

bool switch_will_resume(const Switch *sw)
{
    for (uint32_t port = 0; port < sw->ports.count; port++)
        FOR_EACH_BIT(priority, sw->ports.port[port].pausing)
            if (sw->ingress[priority][port].refresh_is_set &&
                buffer_may_resume(&sw->pool, &sw->ingress[priority][port]))
                return true;
    return false;
}
