/* A TCP connection on a NIC. It has one message, which stays `sending` until all of it is
 * acknowledged. Its window and its loss recovery are in transport/tcp.h. */
#include "net/nic/messages.h"
#include "net/nic/receiver.h"
#include "net/nic/transport_ops.h"

static Tcp *tcp_of(const Host *host, const Sender *sender)
{
    return &host->transport->tcp[sender_number(host, sender)];
}

static bool may_send(const Host *host, const Sender *sender)
{
    return sender->sending != NO_INDEX &&
           tcp_may_send(tcp_of(host, sender), host->messages.items[sender->sending].end_psn);
}

static void restart_timer(Host *host, Sender *sender, Time now)
{
    sender->deadline = sender->acked_psn < sender->first_unsent_psn
                           ? now + tcp_timeout(tcp_of(host, sender))
                           : NEVER;
    sender_arm_timeout(host, sender->deadline);
}

static Packet next_segment(Host *host, Sender *sender, Time now)
{
    const Message *message = &host->messages.items[sender->sending];
    int64_t segment = tcp_send(tcp_of(host, sender), now);
    host->ports.thread->out_of_memory |= segment == UNSET;
    segment = max_i64(segment, 0);
    Packet packet = messages_make_packet(host, sender, sender_number(host, sender), segment,
                                         message_payload_at(sender, message, segment),
                                         segment + 1 == message->end_psn);
    packet.flags |= PACKET_TCP;
    sender->next_psn = sender->first_unsent_psn;
    if (sender->deadline == NEVER)
        restart_timer(host, sender, now);
    return packet;
}

static uint32_t on_ack(Host *host, Sender *sender, const Packet *ack, Time now)
{
    int64_t psn = psn_widen(ack->psn, sender->acked_psn);
    bool is_marked = ack->flags & PACKET_MARKED;
    if (psn < sender->acked_psn || sender->state == SENDER_FAILED)
        return 0;
    if (ack->type == PACKET_NAK)
        tcp_on_sack(tcp_of(host, sender), psn, is_marked, now);
    if (ack->type == PACKET_NAK || psn == sender->acked_psn)
        return 0;
    tcp_on_ack(tcp_of(host, sender), psn, is_marked, now);
    uint32_t completed = messages_acknowledge(host, sender, psn, sender->cc.rate, now);
    sender->sending = sender->oldest;
    restart_timer(host, sender, now);
    return completed;
}

static Time on_timeout(Host *host, Sender *sender, Time now)
{
    (void)now;
    Time length = tcp_timeout(tcp_of(host, sender));
    tcp_on_timeout(tcp_of(host, sender));
    sender->next_psn = sender->acked_psn;
    sender->deadline = NEVER;
    return length;
}

static int64_t retries(const Host *host, const Sender *sender)
{
    (void)sender;
    return host->transport->tcp_settings->retries;
}

/* TCP answers every segment, and echoes its mark. */
static void on_segment(Host *host, Receiver *receiver, const Packet *segment, Time now)
{
    int64_t psn = psn_widen(segment->psn, receiver->expected_psn);
    bool is_out_of_order = psn > receiver->expected_psn;
    if (is_out_of_order)
        receiver_buffer(host, receiver, segment, psn, now);
    else if (psn < receiver->expected_psn)
        receiver_counters(host, receiver)->duplicate_request++;
    else
        receiver_deliver(host, receiver, segment, now);
    Packet ack = receiver_make_reply(host, receiver, segment->queue_pair,
                                     is_out_of_order ? PACKET_NAK : PACKET_ACK);
    ack.psn = is_out_of_order ? segment->psn : ack.psn;
    ack.flags = segment->flags & (PACKET_TCP | PACKET_MARKED);
    receiver_transmit(host, receiver->port, ack.priority, &ack, now);
}

const TransportOps tcp_ops = {may_send, next_segment, on_ack, on_timeout, retries, on_segment};
