/* Selective recovery, as in IRN (Mittal et al., SIGCOMM 2018) and Ultra Ethernet. The receiver
 * keeps packets that come out of order, and its ACKs name them. The sender sends again only those
 * that were trimmed, that later ones have overtaken, or that have timed out. */
#include "net/nic/feedback.h"
#include "net/nic/transport_ops.h"

#include <string.h>

static Scoreboard *scoreboard_of(const Host *host, const Sender *sender)
{
    return &host->transport->extended_senders[sender_number(host, sender)].scoreboard;
}

static Bytes in_flight(const Host *host, const Sender *sender)
{
    return scoreboard_of(host, sender)->lists[STATE_IN_FLIGHT].bytes;
}

static bool window_is_full(const Host *host, const Sender *sender)
{
    Bytes bytes = in_flight(host, sender);
    return sender_fills_window(host, sender, bytes) ||
           !cc_window_has_room(sender_cc(host, sender), &sender->cc, bytes);
}

/* When the window has shrunk, one more packet may go if it is needed to request an ACK. */
static bool may_send(const Host *host, const Sender *sender)
{
    const Scoreboard *scoreboard = scoreboard_of(host, sender);
    return (sender->sending != NO_INDEX || scoreboard->lists[STATE_LOST].count) &&
           !(window_is_full(host, sender) && sender->deadline != NEVER);
}

/* An ACK is owed if a packet in flight asked for one or was followed by one that did, or if there
 * are enough of them. */
static void set_deadline(Host *host, Sender *sender, Time now)
{
    ExtendedSender *extended = &host->transport->extended_senders[sender_number(host, sender)];
    const NicSettings *nic = sender_settings(host, sender);
    const PacketList *list = &extended->scoreboard.lists[STATE_IN_FLIGHT];
    Time oldest = list->count ? scoreboard_at(&extended->scoreboard, list->first)->sent_at : NEVER;
    extended->waiting_since = sender->deadline == NEVER ? now : extended->waiting_since;
    sender->deadline = oldest <= extended->requested_at || list->count >= nic->ack_every
                           ? max_i64(oldest, extended->waiting_since) + nic->ack_timeout
                           : NEVER;
    sender_arm_timeout(host, sender->deadline);
}

static Packet resend(const Host *host, Sender *sender, Time now)
{
    Scoreboard *scoreboard = scoreboard_of(host, sender);
    int64_t psn = psn_widen(scoreboard->lists[STATE_LOST].first, sender->acked_psn);
    SentPacket *lost = scoreboard_at(scoreboard, psn);
    scoreboard_move(scoreboard, psn, STATE_IN_FLIGHT);
    lost->sent_at = now;
    return messages_make_packet(host, sender, sender_number(host, sender), psn, lost->payload,
                                lost->is_last);
}

static Packet send_new(const Host *host, Sender *sender, Time now)
{
    Packet packet = messages_next_packet(host, sender, sender_number(host, sender));
    SentPacket sent = {now, .payload = (uint16_t)packet_payload(&host->transport->framing, &packet),
                       .is_last = packet.flags & PACKET_LAST};
    if (!scoreboard_add(scoreboard_of(host, sender), sender->acked_psn, sender->next_psn - 1,
                        sent)) {
        host->ports.thread->out_of_memory = true;
        sender->state = SENDER_FAILED;
        sender->sending = NO_INDEX;
    }
    return packet;
}

static Packet next_packet(Host *host, Sender *sender, Time now)
{
    ExtendedSender *extended = &host->transport->extended_senders[sender_number(host, sender)];
    bool is_resend = extended->scoreboard.lists[STATE_LOST].count;
    Packet packet = is_resend ? resend(host, sender, now) : send_new(host, sender, now);
    if (is_resend || packet.flags & PACKET_LAST || window_is_full(host, sender)) {
        packet.flags |= PACKET_ACK_REQUEST;
        extended->requested_at = now;
    }
    set_deadline(host, sender, now);
    return feedback_extend(host, sender, packet, now);
}

/* Returns the payload that is newly known to have arrived. */
static Bytes note_arrivals(Scoreboard *scoreboard, const Sender *sender, const Extension *echo)
{
    Bytes bytes = 0;
    for (int64_t psn = sender->acked_psn; psn < psn_widen(echo->expected_psn, sender->acked_psn);
         psn++)
        bytes += scoreboard_move(scoreboard, psn, STATE_ARRIVED);
    for (size_t i = 0; i < echo->arrival_count; i++) {
        int64_t psn = psn_widen(echo->arrivals[i], sender->acked_psn);
        bytes += psn >= sender->acked_psn ? scoreboard_move(scoreboard, psn, STATE_ARRIVED) : 0;
    }
    return bytes;
}

/* A sprayed packet that was lost on one path must not be sent down it again every time. */
static void note_loss(const Host *host, Sender *sender, RocesimLossKind kind, Bytes lost,
                      const Extension *echo, Time now)
{
    if (!lost)
        return;
    sender->source_port += host->transport->sprays && kind != ROCESIM_TRIM;
    feedback_on_loss(host, sender,
                     (RocesimLoss){kind, (double)lost, (double)(in_flight(host, sender) + lost)},
                     echo, now);
}

static uint32_t on_ack(Host *host, Sender *sender, const Extension *echo, Time now)
{
    Scoreboard *scoreboard = scoreboard_of(host, sender);
    Rate allowed = feedback_allowed_rate(host, sender, now);
    Bytes arrived = note_arrivals(scoreboard, sender, echo);
    int64_t psn = psn_widen(echo->expected_psn, sender->acked_psn);
    uint32_t completed =
        psn > sender->acked_psn ? messages_acknowledge(host, sender, psn, allowed, now) : 0;
    sender->timeouts = arrived ? 0 : sender->timeouts;
    feedback_on_ack(host, sender, echo, arrived, in_flight(host, sender), now);
    Time patience =
        host->transport->reorders ? reorder_timeout(host, sender->port, sender->priority) : 0;
    if (patience != NEVER)
        note_loss(host, sender, ROCESIM_GAP,
                  scoreboard_lose_before(scoreboard, echo->sent_at - patience), echo, now);
    if (sender->oldest == NO_INDEX)
        scoreboard_clear(scoreboard);
    return completed;
}

static void on_trim(const Host *host, Sender *sender, const Extension *echo, Time now)
{
    Scoreboard *scoreboard = scoreboard_of(host, sender);
    int64_t psn = psn_widen(echo->psn, sender->acked_psn);
    sender_counters(host, sender)->packet_seq_err++;
    sender->timeouts = 0;
    if (psn >= sender->acked_psn && scoreboard_at(scoreboard, psn)->state == STATE_IN_FLIGHT &&
        scoreboard_at(scoreboard, psn)->sent_at == echo->sent_at)
        note_loss(host, sender, ROCESIM_TRIM, scoreboard_move(scoreboard, psn, STATE_LOST), echo,
                  now);
}

static uint32_t on_reply(Host *host, Sender *sender, const Packet *reply, Time now)
{
    const Extension *echo = extension_at(host->ports.extensions, reply->psn);
    uint32_t completed = 0;
    if (sender->state != SENDER_FAILED) {
        if (reply->type == PACKET_NAK)
            on_trim(host, sender, echo, now);
        else
            completed = on_ack(host, sender, echo, now);
        set_deadline(host, sender, now);
    }
    extension_release(host->ports.extensions, reply);
    return completed;
}

/* Packets of nearly the same age go with the oldest, so that one outage is one timeout. */
static Time on_timeout(Host *host, Sender *sender, Time now)
{
    Time timeout = sender_settings(host, sender)->ack_timeout;
    note_loss(host, sender, ROCESIM_TIMEOUT,
              scoreboard_lose_before(scoreboard_of(host, sender), now - timeout / 2), NULL, now);
    sender->deadline = NEVER;
    set_deadline(host, sender, now);
    return timeout;
}

/* Returns the flags of the packets that it delivers. */
static unsigned receive(Host *host, Receiver *receiver, const Packet *packet, Time now)
{
    ExtendedReceiver *extended = &host->transport->extended_receivers[packet->queue_pair];
    int64_t psn = psn_widen(packet->psn, receiver->expected_psn);
    if (packet->flags & PACKET_MARKED)
        receiver_on_mark(host, packet->queue_pair, now);
    if (psn == receiver->expected_psn)
        return receiver_deliver(host, receiver, packet, now);
    if (psn < receiver->expected_psn) {
        receiver_counters(host, receiver)->duplicate_request++;
    } else if (receiver_buffer(host, receiver, packet, psn, now)) {
        receiver_counters(host, receiver)->out_of_sequence += !host->transport->reorders;
        extended->arrivals[extended->arrival_count++ % SACK_ENTRIES] = packet->psn;
    }
    return 0;
}

/* A packet that an ACK request has overtaken is answered too, because the sender may have stopped.
 * Each arrival is named by two ACKs at least, so that one of them may be lost. */
static bool ack_is_due(const Host *host, const Receiver *receiver, const Packet *packet,
                       const Extension *extension)
{
    ExtendedReceiver *extended = &host->transport->extended_receivers[packet->queue_pair];
    if (packet->flags & PACKET_ACK_REQUEST)
        extended->requested_at = max_i64(extended->requested_at, extension->sent_at + 1);
    extended->since_ack++;
    return extension->sent_at < extended->requested_at ||
           extended->since_ack >= host->nics[receiver->port].settings->ack_every ||
           (receiver->reorder &&
            (!host->transport->reorders || extended->since_ack >= SACK_ENTRIES / 2)) ||
           receiver->echo_is_due || host->transport->ccs[receiver->profile].ops->acks_each_packet ||
           feedback_is_due(host, receiver, extension);
}

static void on_data(Host *host, Receiver *receiver, const Packet *packet, Time now)
{
    Extension *extension = extension_at(host->ports.extensions, packet->psn);
    ExtendedReceiver *extended = &host->transport->extended_receivers[packet->queue_pair];
    if (extension->is_trimmed) {
        feedback_reply(host, receiver, packet, PACKET_NAK, now);
        return;
    }
    Packet plain = feedback_receive(host, packet);
    unsigned flags = receive(host, receiver, &plain, now);
    if (ack_is_due(host, receiver, packet, extension)) {
        extended->since_ack = 0;
        extension->arrival_count =
            receiver->reorder ? (uint8_t)min_i64(extended->arrival_count, SACK_ENTRIES) : 0;
        memcpy(extension->arrivals, extended->arrivals, sizeof extension->arrivals);
        feedback_reply(host, receiver, packet, PACKET_ACK, now);
    } else {
        extension_release(host->ports.extensions, packet);
    }
    extended->arrival_count = receiver->reorder ? extended->arrival_count : 0;
    if (flags & PACKET_LAST)
        host->client.on_received(host->client.state, host, plain.queue_pair, now);
}

const TransportOps selective_ops = {may_send,   next_packet,    on_reply,
                                    on_timeout, sender_retries, on_data};
