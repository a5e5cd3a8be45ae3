#include "net/switch/switch.h"

#include "net/link/ets_scheduler.h"
#include "net/switch/ecn_marking.h"
#include "net/switch/load_balancing.h"
#include "net/switch/pfc_ingress.h"
#include "net/switch/pfc_watchdog.h"
#include "net/switch/shortcuts.h"
#include "net/switch/telemetry.h"
#include "net/switch/trimming.h"

/* Sends a packet that has just been taken from its queue. */
static ALWAYS_INLINE void send_dequeued(Switch *sw, SchedulerDecision decision, Packet *packet,
                                        Time now, bool slow_path)
{
    unsigned priority = decision.tx.priority;
    uint32_t bytes = packet->bytes, in = packet->port, index = decision.tx.index;
    Egress *egress = &sw->egress[priority][index];
    gauge_remove(&egress->gauge, now, bytes);
    if (unlikely(egress->gauge.depth > egress->mark_above[MARK_AT_DEQUEUE]))
        ecn_mark(sw, index, packet, egress->gauge.depth, now);
    if (slow_path)
        telemetry_stamp(sw, index, packet, now);
    ets_transmit(&sw->ports, decision, now, packet);

    pfc_ingress_release(sw, in, priority, bytes, now);
    if (slow_path) {
        ports_consume_credit(&sw->ports, decision.tx, now, packet);
        pfc_ingress_return_credit(sw, in, index, priority, bytes, now);
    }
}

static ALWAYS_INLINE void transmit(Switch *sw, uint32_t index, Time now, bool slow_path)
{
    Port *port = &sw->ports.port[index];
    if (port->free_at <= now) {
        if (unlikely(port->pfc_pending)) {
            pfc_transmit_frame(&sw->ports, index, now);
        } else if (port_eligible(port)) {
            SchedulerDecision decision = ets_decide(&sw->ports, port, index);
            send_dequeued(sw, decision, tx_queue_pop(decision.tx), now, slow_path);
        }
    }
    ports_wake_when_free(&sw->ports, port, index);
}

/* Not inlined, so that only the common call of `transmit` is expanded in the event loop. */
static __attribute__((noinline)) void restart_transmit(Switch *sw, uint32_t port, Time now)
{
    transmit(sw, port, now, sw->ports.slow_path);
}

/* False if there is no room for the packet. */
static ALWAYS_INLINE bool enqueue(Switch *sw, uint32_t in, TxQueueRef tx, const Packet *packet,
                                  Time now)
{
    unsigned priority = tx.priority;
    uint32_t bytes = packet->bytes;
    Ingress *ingress = &sw->ingress[priority][in];
    Egress *egress = &sw->egress[priority][tx.index];
    uint32_t depth = egress->gauge.depth;
    Admission admission = buffer_admit(&sw->pool, ingress, depth, &egress->limit, bytes);
    if (unlikely(admission != ADMIT_SHARED)) {
        if (ingress->is_lossless && !pfc_ingress_is_xoff(sw, in, priority))
            pfc_ingress_on_threshold(sw, in, tx, now);
        if (admission == ADMIT_NONE)
            return false;
    }
    if (!gauge_add(&egress->gauge, now, bytes, &tx.queue->peak_at, &sw->ports.thread->block_pool)) {
        sw->ports.thread->out_of_memory = true;
        return true;
    }
    Packet *queued = ports_enqueue(&sw->ports, tx, packet);
    if (!queued)
        return true;
    queued->port = (uint16_t)in;
    if (unlikely(depth > egress->mark_above[MARK_AT_ENQUEUE]))
        ecn_mark(sw, tx.index, queued, depth, now);
    ports_wake_when_free(&sw->ports, tx.port, tx.index);
    return true;
}

static __attribute__((noinline, cold)) void trim_or_drop(Switch *sw, const Event *event,
                                                         uint32_t out)
{
    const Packet *packet = event_packet(event);
    uint32_t in = event_port(event);
    Packet header;
    if (!sw->ingress[packet->priority][in].is_lossless && trim_packet(sw, out, packet, &header)) {
        packet = &header;
        TxQueueRef tx = ports_tx_queue(&sw->ports, out, header.priority);
        if (tx_queue_can_bypass(tx, event->time)) {
            ports_transmit(&sw->ports, tx, event->time, packet);
            return;
        }
        if (enqueue(sw, in, tx, packet, event->time))
            return;
    }
    bool is_lossless = sw->ingress[packet->priority][in].is_lossless;
    ports_drop(&sw->ports, is_lossless ? in : out, packet,
               is_lossless ? DROP_HEADROOM_FULL : DROP_QUEUE_FULL, event->time);
}

static bool drop(const Switch *sw, uint32_t port, const Event *event, DropCause cause)
{
    ports_drop(&sw->ports, port, event_packet(event), cause, event->time);
    return true;
}

/* True if the packet must be dropped before it is queued. The drop is counted. */
static bool must_drop(const Switch *sw, const Event *event, uint32_t out)
{
    const Ports *ports = &sw->ports;
    const Packet *packet = event_packet(event);
    uint32_t in = event_port(event);
    if (ports_drop_on_link(ports, event))
        return true;
    if (packet->bytes > ports->port[in].largest_frame)
        return drop(sw, in, event, DROP_MTU);
    if (out == NO_ROUTE)
        return drop(sw, in, event, DROP_NO_ROUTE);
    if (sw->ttl && packet->hop_count >= sw->ttl)
        return drop(sw, out, event, DROP_TTL);
    if (packet->bytes > ports->port[out].largest_frame)
        return drop(sw, out, event, DROP_MTU);
    if (ports->health[out].is_down)
        return drop(sw, out, event, DROP_LINK_DOWN);
    return sw->has_watchdog && sw->watchdogs[packet->priority][out].discards &&
           drop(sw, out, event, DROP_WATCHDOG);
}

/* Transmits the packet at once, or else enqueues it. True if it did not have to wait. */
static ALWAYS_INLINE bool forward(Switch *sw, const Event *event, uint32_t out, bool slow_path)
{
    const Packet *packet = event_packet(event);
    TxQueueRef tx = ports_tx_queue(&sw->ports, out, packet->priority);
    if (!tx_queue_can_bypass(tx, event->time)) {
        if (unlikely(!enqueue(sw, event_port(event), tx, packet, event->time)))
            trim_or_drop(sw, event, out);
        return false;
    }
    if (slow_path)
        telemetry_stamp(sw, out, packet, event->time);
    ports_transmit(&sw->ports, tx, event->time, packet);
    return true;
}

static __attribute__((noinline)) void forward_slow_path(Switch *sw, const Event *event)
{
    const Packet *packet = event_packet(event);
    uint32_t out = packet->type == PACKET_DATA ? load_balance_slow_path(sw, packet, event->time)
                                               : packet->port;
    if (must_drop(sw, event, out)) {
        credit_return(&sw->ports, event_port(event), packet, event->time);
    } else if (forward(sw, event, out, true)) {
        ports_consume_credit(&sw->ports, ports_tx_queue(&sw->ports, out, packet->priority),
                             event->time, packet);
        pfc_ingress_return_credit(sw, event_port(event), out, packet->priority, packet->bytes,
                                  event->time);
    }
}

static ALWAYS_INLINE void route(const Forwarding *forwarding, Event *event, bool sprays)
{
    Packet *packet = (Packet *)event->payload;
    if (unlikely(event_is_pfc(event)))
        return;
    packet->port = (uint16_t)load_balance(forwarding, packet, sprays);
    packet->hop_count++;
}

static ALWAYS_INLINE void route_by_hash(const void *forwarding, Event *event)
{
    route(forwarding, event, false);
}

static ALWAYS_INLINE void route_by_spraying(const void *forwarding, Event *event)
{
    route(forwarding, event, true);
}

static void route_early(const void *state, Event *event)
{
    const Forwarding *forwarding = &((const Switch *)state)->forwarding;
    route(forwarding, event, forwarding->sprays);
}

static void list_events(const void *state, ThreadContext *thread)
{
    /* A local copy can stay in registers. */
    Forwarding forwarding = ((const Switch *)state)->forwarding;
    if (forwarding.sprays)
        thread_list_events(thread, route_by_spraying, &forwarding);
    else
        thread_list_events(thread, route_by_hash, &forwarding);
}

static ALWAYS_INLINE void handle_packet(Switch *sw, const Event *event, bool slow_path)
{
    uint32_t in = event_port(event);
    if (unlikely(event_is_pfc(event))) {
        bool has_resumed = pfc_receive(&sw->ports, event);
        if (watchdog_update(sw, in, pfc_event_priority(event), event->time) || has_resumed)
            restart_transmit(sw, in, event->time);
        return;
    }
    const Packet *packet = ports_receive(&sw->ports, event);
    if (slow_path)
        forward_slow_path(sw, event);
    else
        forward(sw, event, packet->port, false);
}

static ALWAYS_INLINE void handle_timer(Switch *sw, Time now, uint32_t key, bool slow_path)
{
    uint32_t index = timer_index(key);
    if (likely(timer_kind(key) == TIMER_PORT_FREE))
        transmit(sw, index, now, slow_path);
    else if (timer_kind(key) == TIMER_PAUSE_REFRESH)
        pfc_ingress_on_refresh(sw, index / PRIORITIES, index % PRIORITIES, now);
    else if (timer_kind(key) == TIMER_WATCHDOG
                 ? watchdog_update(sw, index / PRIORITIES, index % PRIORITIES, now)
                 : pfc_on_expiry(&sw->ports, index, now))
        restart_transmit(sw, index / PRIORITIES, now);
}

static void on_packet(void *state, const Event *event)
{
    handle_packet(state, event, ((Switch *)state)->ports.slow_path);
}

static void on_timer(void *state, Time now, uint32_t key)
{
    handle_timer(state, now, key, ((Switch *)state)->ports.slow_path);
}

static __attribute__((noinline)) void dispatch_slow_path(Switch *sw, ThreadContext *thread)
{
    thread_dispatch_events(thread, sw, on_packet, on_timer);
}

static void prefetch_ports(const void *state, uint32_t events)
{
    const Switch *sw = state;
    if (!ports_are_busy(&sw->ports, events))
        return;
    ports_prefetch(&sw->ports);
    FOR_EACH_BIT(priority, sw->ports.config->traffic) {
        prefetch_items(sw->ingress[priority], sw->ports.count);
        prefetch_items(sw->egress[priority], sw->ports.count);
    }
}

static void prefetch_queues(const Switch *sw)
{
    FOR_EACH_BIT(priority, sw->ports.config->traffic)
        for (uint32_t port = 0; port < sw->ports.count; port++) {
            const PacketQueue *queue = &sw->ports.tx_queues[priority][port].packets;
            if (queue->capacity) {
                prefetch(packet_queue_at(queue, 0));
                prefetch_next_line(packet_queue_at(queue, 0));
                prefetch(packet_queue_at(queue, queue->count));
                gauge_prefetch(&sw->egress[priority][port].gauge);
            }
        }
}

static void run_window(void *state, ThreadContext *thread)
{
    Switch *sw = state;
    sw->ports.thread = thread;
    if (ports_are_busy(&sw->ports, thread->events.packets.count))
        prefetch_queues(sw);
    /* A switch enters the slow path only between windows. */
    if (sw->ports.slow_path)
        dispatch_slow_path(sw, thread);
    else
        shortcuts_run_window(sw, thread, &switch_handlers);
}

const NodeHandlers switch_handlers = {route_early, on_packet,  on_timer,
                                      list_events, run_window, prefetch_ports};

void switch_update_port(Switch *sw, uint32_t port, Time now)
{
    switch_load_settings(sw, port);
    pfc_end_invalid_pauses(&sw->ports, port, now);
    FOR_EACH_BIT(priority, sw->ports.config->in_use) {
        watchdog_update(sw, port, priority, now);
        pfc_ingress_update(sw, port, priority, now);
    }
    restart_transmit(sw, port, now);
}
