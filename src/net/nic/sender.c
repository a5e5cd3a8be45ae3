#include "net/nic/sender.h"

#include "net/nic/go_back_n.h"
#include "net/nic/transport_ops.h"

static inline Sender *sender_of(const Host *host, uint32_t queue_pair)
{
    return &host->transport->senders[queue_pair];
}

/* Only plain go-back-N has a `window` of 0. */
static inline bool has_sendable(const Host *host, const Sender *sender)
{
    return likely(!sender->window) ? sender->sending != NO_INDEX
                                   : transport_ops(sender->kind)->may_send(host, sender);
}

static inline void join_round_robin(Host *host, Sender *sender, uint32_t queue_pair)
{
    RoundRobin *ready = &host->nics[sender->port].ready[sender->priority];
    *(ready->first == NO_INDEX ? &ready->first : &sender_of(host, ready->last)->next_ready) =
        queue_pair;
    ready->last = queue_pair;
    sender->next_ready = NO_INDEX;
    sender->state = SENDER_READY;
    host->ports.port[sender->port].backlog |= 1U << sender->priority;
}

bool sender_activate(Host *host, uint32_t queue_pair)
{
    Sender *sender = sender_of(host, queue_pair);
    if (sender->state == SENDER_READY || sender->state == SENDER_FAILED)
        return false;
    sender->state = SENDER_IDLE;
    if (has_sendable(host, sender))
        join_round_robin(host, sender, queue_pair);
    return sender->state == SENDER_READY;
}

void sender_change_port(Host *host, uint32_t queue_pair, uint32_t port)
{
    Sender *sender = sender_of(host, queue_pair);
    if (sender->state == SENDER_READY) {
        RoundRobin *ready = &host->nics[sender->port].ready[sender->priority];
        uint32_t *link = &ready->first, before = NO_INDEX;
        for (; *link != queue_pair; link = &sender_of(host, before)->next_ready)
            before = *link;
        *link = sender->next_ready;
        ready->last = ready->last == queue_pair ? before : ready->last;
    }
    sender->port = (uint16_t)port;
    if (sender->state == SENDER_READY)
        join_round_robin(host, sender, queue_pair);
}

/* The last packet's size divided by the current rate. At line rate the wire does the pacing. */
static inline Time pacing_gap(const Host *host, const Sender *sender)
{
    return sender->cc.rate >= host->nics[sender->port].rate
               ? 0
               : divide_up(8 * SECOND * sender->last_wire_bytes, sender->cc.rate);
}

static inline Time next_send_time(const Host *host, const Sender *sender)
{
    /* With no new packet left, a selective sender may still have lost ones. */
    return max_i64(sender->sending == NO_INDEX ? 0 : host->messages.items[sender->sending].ready_at,
                   sender->last_send + pacing_gap(host, sender));
}

static inline void record_send(const Host *host, Sender *sender, uint32_t frame_bytes, Time due,
                               Time now)
{
    const Nic *nic = &host->nics[sender->port];
    const Port *port = &host->ports.port[sender->port];
    sender->last_send = now;
    sender->last_wire_bytes = (uint16_t)(frame_bytes + port->gap);
    if (unlikely(nic->settings->pacing != PACING_CURRENT)) {
        sender->last_send += nic->settings->pacing == PACING_FIXED ? pacing_gap(host, sender) : 0;
        sender->last_wire_bytes = 0;
    } else if (sender->cc.rate < nic->rate) {
        /* Make up for a wait behind another frame. Otherwise queue pairs that share a port would
         * run below their rates. */
        Bytes full_frame = sender->mtu + host->transport->framing.header + port->gap;
        sender->last_send = max_i64(due, now - wire_time(port->byte_time, full_frame));
    }
}

/* The sender wakes early if its rate will change before `due`, so that the send time is worked out
 * again. */
static void wait_until(Host *host, Sender *sender, uint32_t queue_pair, Time due)
{
    sender->state = SENDER_PACING;
    sender->wake_at = min_i64(due, sender->cc.next_change);
    ports_set_timer(&host->ports, sender->wake_at, TIMER_PACE, queue_pair);
}

bool sender_next_packet(Host *host, uint32_t queue_pair, Time now, Packet *packet)
{
    Sender *sender = sender_of(host, queue_pair);
    if (sender->state == SENDER_FAILED)
        return false;
    sender->state = SENDER_IDLE;
    if (!has_sendable(host, sender))
        return false;
    sender_advance_cc(host, sender, now);
    Time due = next_send_time(host, sender);
    if (due > now) {
        wait_until(host, sender, queue_pair, due);
        return false;
    }
    *packet = likely(sender->kind == KIND_GO_BACK_N)
                  ? go_back_n_next_packet(host, sender, queue_pair, now)
                  : transport_ops(sender->kind)->next_packet(host, sender, now);
    record_send(host, sender, packet->bytes, due, now);
    if (sender->cc.rate < sender->cc.max_rate)
        cc_on_sent(sender_cc(host, sender), &sender->cc,
                   packet->bytes + host->transport->framing.gap, now);
    return true;
}

static void move_to_next_plane(const Host *host, Sender *sender)
{
    unsigned plane = sender->port % host->planes, later = sender->planes >> plane >> 1;
    sender->port +=
        (later ? plane + 1 + __builtin_ctz(later) : (unsigned)__builtin_ctz(sender->planes)) -
        plane;
}

void sender_after_packet(Host *host, uint32_t queue_pair, Time port_free_at, Time now)
{
    Sender *sender = sender_of(host, queue_pair);
    if (unlikely(sender->planes)) {
        move_to_next_plane(host, sender);
        port_free_at = max_i64(host->ports.port[sender->port].free_at, now);
    }
    if (!has_sendable(host, sender))
        return;
    Time due = next_send_time(host, sender);
    if (due > port_free_at)
        wait_until(host, sender, queue_pair, due);
    else
        join_round_robin(host, sender, queue_pair);
}

uint32_t sender_on_ack(Host *host, const Packet *packet, Time now)
{
    Sender *sender = sender_of(host, packet->queue_pair);
    return likely(sender->kind == KIND_GO_BACK_N)
               ? go_back_n_on_reply(host, sender, packet, now)
               : transport_ops(sender->kind)->on_reply(host, sender, packet, now);
}

void sender_on_cnp(Host *host, uint32_t queue_pair, Time now)
{
    Sender *sender = sender_of(host, queue_pair);
    CcProfile *profile = sender_cc(host, sender);
    if (!profile->ops->on_cnp)
        return;
    if (sender->state == SENDER_FAILED) {
        sender_counters(host, sender)->rp_cnp_ignored++;
        return;
    }
    sender_counters(host, sender)->rp_cnp_handled++;
    cc_advance(profile, &sender->cc, now);
    cc_on_cnp(profile, &sender->cc, now);
}

void sender_on_timeout(Host *host, uint32_t queue_pair, Time now)
{
    Sender *sender = sender_of(host, queue_pair);
    const TransportOps *ops = transport_ops(sender->kind);
    LossRecord *record = &host->transport->losses[queue_pair];
    Time length = ops->on_timeout(host, sender, now);
    sender_counters(host, sender)->local_ack_timeout_err++;
    host->ports.last_activity = now;
    record->timeouts++;
    record->waited += length;
    if (!sender->timeouts)
        record->stuck_since = max_i64(now - length, 0);
    if (sender->timeouts++ == ops->retries(host, sender)) {
        sender->state = SENDER_FAILED;
        messages_discard(host, sender);
    }
}
