/* The receiver takes packets in order, and a gap makes the sender start again from there. The
 * extended form adds feedback, and hears of trimmed packets. */
#include "net/nic/go_back_n.h"

#include "net/nic/feedback.h"
#include "net/nic/transport_ops.h"

static inline Bytes in_flight(const Host *host, const Sender *sender)
{
    if (sender->oldest == NO_INDEX)
        return 0;
    uint32_t message = sender->sending == NO_INDEX ? sender->newest : sender->sending;
    return message_bytes_before(sender, &host->messages.items[message], sender->next_psn) -
           sender->acked_bytes;
}

static inline bool window_is_full(const Host *host, const Sender *sender)
{
    if (likely(!sender->window))
        return false;
    Bytes bytes = in_flight(host, sender);
    return sender_fills_window(host, sender, bytes) ||
           !cc_window_has_room(sender_cc(host, sender), &sender->cc, bytes);
}

/* When the window has shrunk, one more packet may go if it is needed to request an ACK. */
static bool may_send(const Host *host, const Sender *sender)
{
    return sender->sending != NO_INDEX &&
           !(window_is_full(host, sender) && sender->ack_request_psn > sender->acked_psn);
}

static ALWAYS_INLINE Packet next_packet(Host *host, Sender *sender, uint32_t queue_pair,
                                        bool needs_ack, Time now)
{
    Packet packet = messages_next_packet(host, sender, queue_pair);
    if (++sender->since_ack_request >= sender_settings(host, sender)->ack_every || needs_ack ||
        packet.flags & PACKET_LAST || window_is_full(host, sender)) {
        go_back_n_request_ack(host, sender, now);
        packet.flags |= PACKET_ACK_REQUEST;
    }
    return packet;
}

Packet go_back_n_next_packet(Host *host, Sender *sender, uint32_t queue_pair, Time now)
{
    return next_packet(host, sender, queue_pair, false, now);
}

static Packet next_extended_packet(Host *host, Sender *sender, Time now)
{
    Packet packet = next_packet(host, sender, sender_number(host, sender),
                                sender_cc(host, sender)->ops->acks_each_packet, now);
    return feedback_extend(host, sender, packet, now);
}

/* Continues from the first unacknowledged packet. That is usually back, but is forward if a late
 * ACK has overtaken a resend. */
static void go_back(const Host *host, Sender *sender)
{
    /* A sprayed packet that was lost on one path must not be sent down it again every time. */
    if (host->transport->sprays)
        sender->source_port += sender->next_psn > sender->acked_psn;
    sender->next_psn = sender->ack_request_psn = sender->acked_psn;
    sender->sending = sender->oldest;
    sender->deadline = NEVER;
}

static ALWAYS_INLINE uint32_t acknowledge(Host *host, Sender *sender, int64_t psn, Rate allowed,
                                          Time now)
{
    uint32_t completed = 0;
    if (psn > sender->acked_psn) {
        completed = messages_acknowledge(host, sender, psn, allowed, now);
        sender->deadline = psn < sender->ack_request_psn
                               ? now + sender_settings(host, sender)->ack_timeout
                               : NEVER;
    }
    if (psn > sender->next_psn)
        go_back(host, sender);
    return completed;
}

uint32_t go_back_n_on_reply(Host *host, Sender *sender, const Packet *reply, Time now)
{
    int64_t psn = psn_widen(reply->psn, sender->acked_psn);
    if (psn < sender->acked_psn || sender->state == SENDER_FAILED)
        return 0;
    if (unlikely(sender->window))
        sender_advance_cc(host, sender, now);
    uint32_t completed = acknowledge(host, sender, psn, sender->cc.rate, now);
    if (reply->type == PACKET_NAK) {
        sender_counters(host, sender)->packet_seq_err++;
        go_back(host, sender);
    }
    return completed;
}

static void go_back_after_loss(Host *host, Sender *sender, RocesimLossKind kind,
                               const Extension *echo, Time now)
{
    Bytes sent = in_flight(host, sender);
    feedback_on_loss(host, sender,
                     (RocesimLoss){kind, (double)min_i64(sent, sender->mtu), (double)sent}, echo,
                     now);
    host->transport->extended_senders[sender_number(host, sender)].pass++;
    go_back(host, sender);
}

static uint32_t on_extended_reply(Host *host, Sender *sender, const Packet *reply, Time now)
{
    const Extension *echo = extension_at(host->ports.extensions, reply->psn);
    int64_t psn = psn_widen(echo->expected_psn, sender->acked_psn);
    uint32_t completed = 0;
    /* An ACK that another has overtaken still has news of its path. */
    if (sender->state != SENDER_FAILED) {
        Bytes before = sender->acked_bytes;
        bool is_current = psn >= sender->acked_psn;
        completed = acknowledge(host, sender, psn, feedback_allowed_rate(host, sender, now), now);
        if (reply->type == PACKET_ACK) {
            feedback_on_ack(host, sender, echo, sender->acked_bytes - before,
                            in_flight(host, sender), now);
        } else if (is_current) {
            sender_counters(host, sender)->packet_seq_err++;
            go_back_after_loss(host, sender, echo->is_trimmed ? ROCESIM_TRIM : ROCESIM_GAP, echo,
                               now);
        }
    }
    extension_release(host->ports.extensions, reply);
    return completed;
}

static Time on_timeout(Host *host, Sender *sender, Time now)
{
    if (sender->kind == KIND_GO_BACK_N)
        go_back(host, sender);
    else
        go_back_after_loss(host, sender, ROCESIM_TIMEOUT, NULL, now);
    return sender_settings(host, sender)->ack_timeout;
}

typedef struct Response {
    bool sends_ack, sends_nak, ends_message;
} Response;

/* A gap gets one NAK. If that is lost, the sender's ACK timeout recovers. */
static inline Response nak_once(Receiver *receiver)
{
    Response response = {.sends_nak = !receiver->nak_was_sent};
    receiver->nak_was_sent = true;
    return response;
}

static ALWAYS_INLINE Response receive(Host *host, Receiver *receiver, const Packet *packet,
                                      Time now)
{
    if (packet->flags & PACKET_MARKED)
        receiver_on_mark(host, packet->queue_pair, now);
    int64_t psn = psn_widen(packet->psn, receiver->expected_psn);
    if (psn == receiver->expected_psn) {
        unsigned flags = receiver_deliver(host, receiver, packet, now);
        receiver->nak_was_sent = false;
        return (Response){flags & PACKET_ACK_REQUEST || receiver->echo_is_due,
                          .ends_message = flags & PACKET_LAST};
    }
    if (psn < receiver->expected_psn) {
        receiver_counters(host, receiver)->duplicate_request++;
        return (Response){.sends_ack = true};
    }
    if (!host->transport->reorders)
        receiver_counters(host, receiver)->out_of_sequence++;
    else if (!receiver_buffer(host, receiver, packet, psn, now) ||
             now - receiver->reorder->gap_since <
                 reorder_timeout(host, receiver->port, receiver->priority))
        return (Response){0};
    return nak_once(receiver);
}

void go_back_n_on_data(Host *host, Receiver *receiver, const Packet *packet, Time now)
{
    uint32_t queue_pair = packet->queue_pair;
    Response response = receive(host, receiver, packet, now);
    if (response.sends_ack || response.sends_nak) {
        Packet reply = receiver_make_reply(host, receiver, queue_pair,
                                           response.sends_nak ? PACKET_NAK : PACKET_ACK);
        receiver_send_reply(host, receiver, &reply, now);
    }
    if (response.ends_message)
        host->client.on_received(host->client.state, host, queue_pair, now);
}

/* A header overtakes the packets queued before it, so its NAK waits until they have come. One from
 * an earlier pass is of a packet that is being sent again anyway. */
static bool reaches_trimmed_packet(const Receiver *receiver, ExtendedReceiver *extended,
                                   const Extension *extension)
{
    int64_t psn = psn_widen(extension->psn, receiver->expected_psn);
    int8_t passes_later = (int8_t)(extension->pass - extended->trimmed_pass);
    extended->has_trimmed &= passes_later <= 0 && extended->trimmed_psn >= receiver->expected_psn;
    if (extension->is_trimmed && psn >= receiver->expected_psn && passes_later >= 0 &&
        (!extended->has_trimmed || psn < extended->trimmed_psn)) {
        extended->has_trimmed = true;
        extended->trimmed_psn = psn;
    }
    if (passes_later > 0)
        extended->trimmed_pass = extension->pass;
    bool is_reached = extended->has_trimmed && extended->trimmed_psn == receiver->expected_psn;
    extended->has_trimmed &= !is_reached;
    return is_reached;
}

static void on_extended_data(Host *host, Receiver *receiver, const Packet *packet, Time now)
{
    Extension *extension = extension_at(host->ports.extensions, packet->psn);
    Response response = {0};
    if (!extension->is_trimmed) {
        Packet plain = feedback_receive(host, packet);
        response = receive(host, receiver, &plain, now);
        /* A load balancer needs news of the paths that are ahead, too. */
        response.sends_ack |= feedback_is_due(host, receiver, extension) ||
                              (host->transport->balancer && packet->flags & PACKET_ACK_REQUEST);
    }
    if (reaches_trimmed_packet(receiver, &host->transport->extended_receivers[packet->queue_pair],
                               extension))
        extension->is_trimmed = response.sends_nak = receiver->nak_was_sent = true;
    if (response.sends_ack || response.sends_nak)
        feedback_reply(host, receiver, packet, response.sends_nak ? PACKET_NAK : PACKET_ACK, now);
    else
        extension_release(host->ports.extensions, packet);
    if (response.ends_message)
        host->client.on_received(host->client.state, host, packet->queue_pair, now);
}

const TransportOps go_back_n_ops = {
    .may_send = may_send, .on_timeout = on_timeout, .retries = sender_retries};
const TransportOps extended_go_back_n_ops = {may_send,   next_extended_packet, on_extended_reply,
                                             on_timeout, sender_retries,       on_extended_data};
