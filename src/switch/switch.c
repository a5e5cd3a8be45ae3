#include "switch/switch.h"

#include "link/pause.h"
#include "link/scheduler.h"
#include "switch/ecn.h"

/* Marks by the queue as it stands, which is without this packet. */
static inline void consider_marking(Switch *sw, uint32_t port, Packet *packet, int moment)
{
    const Egress *egress = &sw->egress[packet->priority][port];
    if (egress->gauge.depth <= egress->mark_above[moment] || packet->type != PACKET_DATA ||
        packet->flags & PACKET_MARKED)
        return;
    if (ecn_should_mark(&ports_in_fabric(&sw->ports, port)->settings->ecn, egress->gauge.depth,
                        sw->rng)) {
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
    pause_stop_peer(&sw->ports, port, priority, sw->ports.first + ingress->deepest_egress, now);
    ingress->refresh_at = now + pause_length(&sw->ports.port[port], LONGEST_PAUSE_QUANTA) / 2;
    watch_refresh(sw, port, priority);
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

static ALWAYS_INLINE void send_queued(Switch *sw, uint32_t port, Time now)
{
    Turn turn = scheduler_pick(&sw->ports, port);
    unsigned priority = turn.priority;
    PacketQueue *queue = &sw->ports.lanes[priority][port].queue;
    Packet *packet = packet_queue_pop(queue);
    sw->ports.port[port].backlog ^= (unsigned)!queue->count << priority;
    gauge_remove(&sw->egress[priority][port].gauge, now, packet->bytes);
    consider_marking(sw, port, packet, MARK_AT_DEQUEUE);
    scheduler_send(&sw->ports, port, turn, now, packet);

    Ingress *ingress = &sw->ingress[priority][packet->ingress];
    buffer_release(&sw->pool, ingress, packet->bytes);
    if (unlikely(is_pausing(sw, packet->ingress, priority) & buffer_may_resume(&sw->pool, ingress)))
        pause_resume_peer(&sw->ports, packet->ingress, priority, now);
}

static ALWAYS_INLINE void serve(Switch *sw, uint32_t index, Time now)
{
    const Port *port = &sw->ports.port[index];
    if (port->free_at <= now) {
        if (port->pause_due)
            pause_send_due(&sw->ports, index, now);
        else if (port_eligible(port))
            send_queued(sw, index, now);
    }
    ports_wake_when_free(&sw->ports, index);
}

/* Out of line, so that only the common call of `serve` is expanded in the event loop. */
static __attribute__((noinline)) void resume(Switch *sw, uint32_t port, Time now)
{
    serve(sw, port, now);
}

static ALWAYS_INLINE void hold(Switch *sw, uint32_t in, uint32_t out, const Packet *packet,
                               Time now)
{
    unsigned priority = packet->priority;
    Ingress *ingress = &sw->ingress[priority][in];
    Egress *queues = sw->egress[priority], *egress = &queues[out];
    bool is_deepest = !ingress_bytes(ingress) |
                      (egress->gauge.depth >= queues[ingress->deepest_egress].gauge.depth);
    ingress->deepest_egress ^= (ingress->deepest_egress ^ out) & -(uint32_t)is_deepest;

    Admission admission =
        buffer_admit(&sw->pool, ingress, egress->gauge.depth, egress->limit, packet->bytes);
    if (admission != ADMIT_SHARED && ingress->is_lossless && !is_pausing(sw, in, priority))
        stop_peer(sw, in, priority, now);
    if (admission == ADMIT_NONE) {
        sw->ports.lanes[priority][ingress->is_lossless ? in : out].drops++;
        return;
    }
    Packet *queued = ports_enqueue(&sw->ports, out, packet);
    if (!queued)
        return;
    queued->ingress = (uint16_t)in;
    consider_marking(sw, out, queued, MARK_AT_ENQUEUE);
    if (gauge_add(&egress->gauge, now, packet->bytes, &sw->ports.worker->recycler))
        ports_wake_when_free(&sw->ports, out);
    else
        sw->ports.worker->out_of_memory = true;
}

static inline uint32_t choose_port(const Switch *sw, const Packet *packet)
{
    NextHops hops = routes_next_hops(sw->table, sw->route_ports, packet->to);
    bool is_reply = packet->type != PACKET_DATA;
    uint32_t label = path_label(packet->queue_pair, is_reply);
    return sw->sprays ? routes_spray(hops, sw->salt, label,
                                     (packet->psn + packet->attempt) & -(uint32_t)!is_reply)
                      : routes_hash(hops, sw->salt, label);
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
    uint32_t out = choose_port(sw, packet);
    const Port *ports = sw->ports.port;
    if (unlikely(sw->has_small_mtu) &&
        (packet->bytes > ports[in].largest_frame || packet->bytes > ports[out].largest_frame))
        sw->ports.lanes[packet->priority][packet->bytes > ports[in].largest_frame ? in : out]
            .drops++;
    else if (port_can_send_now(&ports[out], packet->priority, mail->time))
        ports_transmit(&sw->ports, out, mail->time, packet);
    else
        hold(sw, in, out, packet, mail->time);
}

static ALWAYS_INLINE void on_timer(void *state, Time now, uint32_t key)
{
    Switch *sw = state;
    uint32_t index = timer_index(key);
    if (timer_kind(key) == TIMER_PORT_FREE)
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
                prefetch(packet_queue_at(queue, PACKETS_AHEAD - 1));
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

const NodeHandlers switch_handlers = {on_mail, on_timer, run_window, warm};

bool switch_holds_packets(const Switch *sw)
{
    for (uint32_t port = 0; port < sw->ports.count; port++)
        if (sw->ports.port[port].backlog)
            return true;
    return false;
}

bool switch_will_resume(const Switch *sw)
{
    for (uint32_t port = 0; port < sw->ports.count; port++)
        FOR_EACH_BIT(priority, sw->ports.port[port].pausing)
            if (buffer_may_resume(&sw->pool, &sw->ingress[priority][port]))
                return true;
    return false;
}
