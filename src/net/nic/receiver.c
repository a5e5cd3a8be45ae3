#include "net/nic/receiver.h"

#include "net/nic/nic_tx.h"

/* In a lossy priority, whose queues are never paused, the delays of two paths differ by less than
 * this. */
#define LOSSY_REORDER_TIMEOUT (200 * MICROSECOND)

static Counters *counters_of(const Host *host, const Receiver *receiver)
{
    return ports_counters(&host->ports, receiver->port, receiver->priority);
}

static ALWAYS_INLINE void send_reply(Host *host, uint32_t queue_pair, PacketType type, Time now)
{
    Receiver *receiver = &host->transport->receivers[queue_pair];
    uint8_t cnp_priority = host->ports.config->cnp_priority;
    Packet packet = {.queue_pair = queue_pair,
                     .psn = (uint32_t)receiver->expected_psn,
                     .to = receiver->address,
                     .source_port = receiver->source_port,
                     .bytes =
                         type == PACKET_CNP ? CNP_FRAME : (uint16_t)host->transport->framing.ack,
                     .type = type,
                     .flags = receiver->echo_is_due ? PACKET_MARKED : 0,
                     .priority = type == PACKET_CNP ? cnp_priority : receiver->priority};
    receiver->echo_is_due = false;
    bool uses_cnp_queue = host->nics[receiver->port].settings->ack_queue == ACK_QUEUE_CNP;
    nic_send_reply(host, receiver->port, uses_cnp_queue ? cnp_priority : packet.priority, &packet,
                   now);
}

static void send_cnp(Host *host, uint32_t queue_pair, Time now)
{
    counters_of(host, &host->transport->receivers[queue_pair])->np_cnp_sent++;
    send_reply(host, queue_pair, PACKET_CNP, now);
}

void receiver_on_cnp_timer(Host *host, uint32_t queue_pair, Time now)
{
    host->pending_timers--;
    send_cnp(host, queue_pair, now);
}

static void echo_mark_in_ack(const Host *host, Receiver *receiver, Time interval, Time now)
{
    if (now < receiver->cnp_allowed_at || receiver->echo_is_due)
        return;
    receiver->cnp_allowed_at = now + interval;
    receiver->echo_is_due = true;
    counters_of(host, receiver)->np_cnp_sent++;
}

static void on_ecn_mark(Host *host, uint32_t queue_pair, Time now)
{
    const Transport *transport = host->transport;
    Receiver *receiver = &transport->receivers[queue_pair];
    counters_of(host, receiver)->np_ecn_marked_roce_packets++;
    if (!transport->cc)
        return;
    Time interval = transport->cc_settings->cnp_interval;
    if (transport->cc_settings->feedback == FEEDBACK_ACK) {
        echo_mark_in_ack(host, receiver, interval, now);
        return;
    }
    Time due = max_i64(now, receiver->cnp_allowed_at);
    /* More than an interval ahead means that a deferred CNP is on its way already. */
    if (due > now && (!transport->cc->defers_cnps || due > now + interval))
        return;
    receiver->cnp_allowed_at = due + interval;
    due += host->nics[receiver->port].settings->cnp_delay;
    if (due == now) {
        send_cnp(host, queue_pair, now);
    } else {
        host->pending_timers++;
        ports_set_timer(&host->ports, due, TIMER_CNP, queue_pair);
    }
}

/* A gap gets one NAK. If that is lost, the sender's ACK timeout recovers. */
static void nak_once(Host *host, uint32_t queue_pair, Time now)
{
    Receiver *receiver = &host->transport->receivers[queue_pair];
    if (!receiver->nak_was_sent)
        send_reply(host, queue_pair, PACKET_NAK, now);
    receiver->nak_was_sent = true;
}

/* In a lossless priority a gap only means delay, however old it is. */
static bool gap_means_loss(const Host *host, const Receiver *receiver, Time now)
{
    const DeviceSettings *settings = ports_in_fabric(&host->ports, receiver->port)->settings;
    Time age = now - receiver->reorder->gap_since;
    if (settings->nic.reorder_timeout != UNSET)
        return age >= settings->nic.reorder_timeout;
    return !(settings->pfc.priorities >> receiver->priority & 1) && age >= LOSSY_REORDER_TIMEOUT;
}

static bool buffer_out_of_order(Host *host, const Packet *packet, int64_t psn, Time now)
{
    Receiver *receiver = &host->transport->receivers[packet->queue_pair];
    if (!reorder_reserve(&receiver->reorder, &host->free_reorder_buffers, receiver->expected_psn,
                         psn)) {
        host->ports.thread->out_of_memory = true;
        return false;
    }
    ReorderBuffer *reorder = receiver->reorder;
    ReorderSlot *slot = reorder_at(reorder, psn);
    if (!reorder->count)
        reorder->gap_since = now;
    if (*slot)
        counters_of(host, receiver)->duplicate_request++;
    reorder->count += !*slot;
    *slot |= reorder_slot_of(&host->transport->framing, packet);
    return true;
}

static inline unsigned deliver(Receiver *receiver, uint32_t payload, unsigned flags)
{
    receiver->expected_psn++;
    receiver->delivered += payload;
    receiver->messages += flags & PACKET_LAST;
    return flags;
}

/* Delivers the buffered packets that are now in order, and returns the union of their flags. */
static unsigned deliver_buffered(Host *host, Receiver *receiver, Time now)
{
    ReorderBuffer *reorder = receiver->reorder;
    unsigned flags = 0;
    for (ReorderSlot *slot; *(slot = reorder_at(reorder, receiver->expected_psn));
         reorder->count--) {
        flags |= deliver(receiver, reorder_slot_payload(*slot), reorder_slot_flags(*slot));
        *slot = 0;
    }
    reorder->gap_since = now;
    if (!reorder->count)
        reorder_release(&receiver->reorder, &host->free_reorder_buffers);
    return flags;
}

/* TCP answers every segment, and echoes its mark. */
static __attribute__((noinline)) void on_tcp_segment(Host *host, Receiver *receiver,
                                                     const Packet *segment, Time now)
{
    int64_t psn = psn_widen(segment->psn, receiver->expected_psn);
    bool is_out_of_order = psn > receiver->expected_psn;
    if (is_out_of_order) {
        buffer_out_of_order(host, segment, psn, now);
    } else if (psn < receiver->expected_psn) {
        counters_of(host, receiver)->duplicate_request++;
    } else {
        deliver(receiver, packet_payload(&host->transport->framing, segment), segment->flags);
        if (receiver->reorder)
            deliver_buffered(host, receiver, now);
    }
    Packet ack = {.queue_pair = segment->queue_pair,
                  .psn = (uint32_t)(is_out_of_order ? psn : receiver->expected_psn),
                  .to = receiver->address,
                  .source_port = receiver->source_port,
                  .bytes = (uint16_t)host->transport->framing.ack,
                  .type = is_out_of_order ? PACKET_NAK : PACKET_ACK,
                  .flags = segment->flags & (PACKET_TCP | PACKET_MARKED),
                  .priority = receiver->priority};
    nic_send_reply(host, receiver->port, ack.priority, &ack, now);
}

void receiver_on_data(Host *host, const Packet *packet, Time now)
{
    uint32_t queue_pair = packet->queue_pair;
    Receiver *receiver = &host->transport->receivers[queue_pair];
    if (unlikely(packet->flags & PACKET_TCP)) {
        on_tcp_segment(host, receiver, packet, now);
        return;
    }
    if (packet->flags & PACKET_MARKED)
        on_ecn_mark(host, queue_pair, now);

    int64_t psn = psn_widen(packet->psn, receiver->expected_psn);
    if (psn == receiver->expected_psn) {
        unsigned flags =
            deliver(receiver, packet_payload(&host->transport->framing, packet), packet->flags);
        if (receiver->reorder)
            flags |= deliver_buffered(host, receiver, now);
        receiver->nak_was_sent = false;
        if (flags & PACKET_ACK_REQUEST || receiver->echo_is_due)
            send_reply(host, queue_pair, PACKET_ACK, now);
        if (flags & PACKET_LAST)
            host->client.on_received(host->client.state, host, queue_pair, now);
    } else if (psn < receiver->expected_psn) {
        counters_of(host, receiver)->duplicate_request++;
        send_reply(host, queue_pair, PACKET_ACK, now);
    } else if (host->transport->reorders) {
        if (buffer_out_of_order(host, packet, psn, now) && gap_means_loss(host, receiver, now))
            nak_once(host, queue_pair, now);
    } else {
        counters_of(host, receiver)->out_of_sequence++;
        nak_once(host, queue_pair, now);
    }
}
