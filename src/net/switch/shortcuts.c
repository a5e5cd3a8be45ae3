#include "net/switch/shortcuts.h"

#include "net/flow_control/pfc.h"

/* What stays the same throughout a window. The arrays are by port, for `priority`. */
typedef struct Window {
    Switch *sw;
    ThreadContext *thread;
    const NodeHandlers *plain;
    Port *ports;
    TxQueue *queues;
    Ingress *ingress;
    Egress *egress;
    uint8_t priority;
    PriorityMask mask;
    /* While the pool has `pool_floor` free, no port's ingress threshold is below `ingress_bound`,
     * and no queue refuses or marks a packet that takes it no deeper than `depth_bound`. */
    Bytes pool_floor, ingress_bound, depth_bound;
} Window;

/* Exact if the port is busy, and the packet reaches no threshold, sets no new peak and fits in the
 * queue's ring. Otherwise it changes no result, and returns false. */
static ALWAYS_INLINE bool enqueue_below_limits(const Window *window, const Event *event, size_t out)
{
    const Packet *packet = event_packet(event);
    uint32_t bytes = packet->bytes, in = event_port(event);
    Ingress *ingress = &window->ingress[in];
    QueueGauge *gauge = &window->egress[out].gauge;
    PacketQueue *queue = &window->queues[out].packets;
    SharedPool *pool = &window->sw->pool;
    uint32_t shared = ingress->shared + bytes, depth = gauge->depth + bytes;
    Bytes free = pool->free - bytes;
    if (unlikely(shared > window->ingress_bound || depth > window->depth_bound ||
                 packet_queue_is_full(queue)))
        return false;
    if (unlikely(free < pool->least_free || shared + ingress->in_headroom > ingress->interval_max ||
                 depth > gauge->interval_max)) {
        uint32_t buffered = shared + ingress->in_headroom;
        if (free < window->pool_floor || buffered > ingress->peak || depth > gauge->peak)
            return false;
        pool->least_free = min_i64(pool->least_free, free);
        ingress->interval_max = (uint32_t)max_i64(ingress->interval_max, buffered);
        gauge->interval_max = (uint32_t)max_i64(gauge->interval_max, depth);
    }
    pool->free = free;
    ingress->shared = shared;
    gauge_accumulate(gauge, event->time);
    gauge->depth = depth;
    Packet *queued = packet_queue_push(queue);
    *queued = *packet;
    queued->port = (uint16_t)in;
    return true;
}

static ALWAYS_INLINE void on_packet(void *state, const Event *event)
{
    const Window *window = state;
    const Packet *packet = event_packet(event);
    if (unlikely(event_is_pfc(event) || packet->priority != window->priority)) {
        window->plain->on_packet(window->sw, event);
        return;
    }
    size_t out = packet->port;
    Port *port = &window->ports[out];
    if (port->free_at <= event->time && !(port->paused & window->mask)) {
        /* One frame comes and one goes, so the count of those in flight stays. */
        *port_send(port, &window->queues[out], window->thread, event->time, packet->bytes) =
            *packet;
    } else if (likely(enqueue_below_limits(window, event, out))) {
        window->sw->ports.frames_in_flight--;
        port->backlog |= window->mask;
        ports_wake_when_free(&window->sw->ports, port, (uint32_t)out);
    } else {
        window->plain->on_packet(window->sw, event);
    }
}

/* Exact if the port is free and has only this priority's packets to send, so that the scheduler has
 * no choice, and if the packet is not to be marked. Otherwise it does nothing, and returns false.
 */
static ALWAYS_INLINE bool dequeue_unmarked(const Window *window, size_t index, Time now)
{
    Port *port = &window->ports[index];
    if (unlikely(port->free_at > now || !port_has_only(port, window->mask)))
        return false;
    TxQueue *queue = &window->queues[index];
    Egress *egress = &window->egress[index];
    const Packet *packet = &queue->packets.packets[queue->packets.head];
    uint32_t bytes = packet->bytes;
    if (unlikely(egress->gauge.depth > egress->mark_above[MARK_AT_DEQUEUE]))
        return false;
    gauge_remove(&egress->gauge, now, bytes);
    Switch *sw = window->sw;
    sw->ports.frames_in_flight++;
    *port_send(port, queue, window->thread, now, bytes) = *packet;
    packet_queue_pop(&queue->packets);
    if (queue->packets.count) {
        port->wake_at = port->free_at;
        thread_set_timer(window->thread, sw->ports.node, port->free_at,
                         timer_key(TIMER_PORT_FREE, (uint32_t)index));
    } else {
        port->backlog = 0;
    }
    size_t in = packet->port;
    buffer_release(&sw->pool, &window->ingress[in], bytes);
    if (unlikely(window->ports[in].xoff_asserted & window->mask) &&
        buffer_is_below_xon(&sw->pool, &window->ingress[in]))
        pfc_send_xon(&sw->ports, (uint32_t)in, window->priority, now);
    return true;
}

static ALWAYS_INLINE void on_timer(void *state, Time now, uint32_t key)
{
    const Window *window = state;
    uint32_t port;
    if (unlikely(!timer_is_port_free(key, &port) || !dequeue_unmarked(window, port, now)))
        window->plain->on_timer(window->sw, now, key);
}

static Bytes bound_at(Threshold least, Bytes free)
{
    return least.fixed == INT64_MAX ? INT64_MAX : threshold_at(least, free);
}

void shortcuts_run_window(Switch *sw, ThreadContext *thread, const NodeHandlers *plain)
{
    assert(!sw->ports.slow_path);
    const EventList *list = &thread->events;
    unsigned priority = sw->ports.config->data_priority;
    Bytes floor = max_i64(min_i64(sw->pool.least_free,
                                  sw->pool.free - (Bytes)list->packets.count * sw->largest_frame),
                          0);
    Window window = {
        sw,
        thread,
        plain,
        sw->ports.port,
        sw->ports.tx_queues[priority],
        sw->ingress[priority],
        sw->egress[priority],
        (uint8_t)priority,
        (PriorityMask)(1U << priority),
        floor,
        bound_at(sw->least.ingress, floor),
        min_i64(sw->least.has_lossy_port ? bound_at(sw->least.egress, floor) : INT64_MAX,
                sw->least.mark_on_enqueue)};
    thread_dispatch_events(thread, &window, on_packet, on_timer);
    if (list->packets.count)
        sw->ports.last_activity =
            max_i64(sw->ports.last_activity,
                    event_list_event(list, list->packets.items[list->packets.count - 1])->time);
}
