#include "net/nic/sender.h"

static inline Sender *sender_of(const Host *host, uint32_t queue_pair)
{
    return &host->transport->senders[queue_pair];
}

static Counters *counters_of(const Host *host, const Sender *sender)
{
    return ports_counters(&host->ports, sender->port, sender->priority);
}

static Tcp *tcp_of(const Host *host, const Sender *sender)
{
    return &host->transport->tcp[sender - host->transport->senders];
}

/* The payload before `psn`, which lies in the message or just past it. */
static inline Bytes bytes_before(const Sender *sender, const Message *message, int64_t psn)
{
    return message->first_byte + min_i64((psn - message->first_psn) * sender->mtu, message->bytes);
}

static uint32_t allocate_message(Host *host)
{
    uint32_t index = host->free_message;
    if (index == NO_INDEX)
        return array_push(&host->messages, (Message){0}) ? (uint32_t)host->messages.count - 1
                                                         : NO_INDEX;
    host->free_message = host->messages.items[index].next;
    return index;
}

bool sender_add_message(Host *host, uint32_t queue_pair, Bytes bytes, Time ready_at)
{
    Sender *sender = sender_of(host, queue_pair);
    if (sender->state == SENDER_FAILED)
        return false;
    uint32_t index = allocate_message(host);
    if (index == NO_INDEX ||
        (sender->oldest == NO_INDEX && !array_push(&host->active_senders, queue_pair))) {
        host->ports.thread->out_of_memory = true;
        return false;
    }
    Message message = {sender->acked_psn, 0, sender->acked_bytes, bytes, ready_at, NO_INDEX};
    if (sender->oldest == NO_INDEX) {
        sender->oldest = index;
        sender->active_index = (uint32_t)host->active_senders.count - 1;
    } else {
        Message *before = &host->messages.items[sender->newest];
        before->next = index;
        message.first_psn = before->end_psn;
        message.first_byte = before->first_byte + before->bytes;
    }
    message.end_psn = message.first_psn + divide_up(bytes, sender->mtu);
    host->messages.items[index] = message;
    sender->newest = index;
    if (sender->sending == NO_INDEX)
        sender->sending = index;
    return true;
}

void sender_end_message(Host *host, uint32_t queue_pair)
{
    const Sender *sender = sender_of(host, queue_pair);
    if (sender->oldest == NO_INDEX)
        return;
    Message *message = &host->messages.items[sender->newest];
    message->end_psn = sender->first_unsent_psn + 1;
    message->bytes = (sender->first_unsent_psn - message->first_psn) * sender->mtu + 1;
}

/* The sender must have a message to send. */
static inline bool window_is_full(const Host *host, const Sender *sender)
{
    if (likely(!sender->window))
        return false;
    const Nic *nic = &host->nics[sender->port];
    double share =
        nic->settings->window_follows_rate ? (double)sender->cc.rate / (double)nic->rate : 1;
    Bytes in_flight =
        bytes_before(sender, &host->messages.items[sender->sending], sender->next_psn) -
        sender->acked_bytes;
    return (double)in_flight >= share * sender->window;
}

/* When the window has shrunk, one more packet may go if it is needed to request an ACK. */
static inline bool has_sendable(const Host *host, const Sender *sender)
{
    if (sender->sending == NO_INDEX || likely(!sender->window))
        return sender->sending != NO_INDEX;
    return sender->is_tcp
               ? tcp_may_send(tcp_of(host, sender), host->messages.items[sender->sending].end_psn)
               : !(window_is_full(host, sender) && sender->ack_request_psn > sender->acked_psn);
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

static inline void advance_cc(const Host *host, Sender *sender, Time now)
{
    if (sender->cc.next_change <= now)
        host->transport->cc->advance(&sender->cc, host->transport->cc_settings, now);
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
    return max_i64(host->messages.items[sender->sending].ready_at,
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

static void request_ack(Host *host, Sender *sender, Time now)
{
    sender->since_ack_request = 0;
    sender->ack_request_psn = sender->next_psn;
    if (sender->deadline == NEVER) {
        sender->deadline = now + host->nics[sender->port].settings->ack_timeout;
        sender_arm_timeout(host, sender->deadline);
    }
}

static inline Packet data_packet(const Host *host, Sender *sender, uint32_t queue_pair,
                                 const Message *message, int64_t psn)
{
    bool is_last = psn + 1 == message->end_psn;
    uint32_t payload = is_last
                           ? (uint32_t)(message->bytes - (psn - message->first_psn) * sender->mtu)
                           : sender->mtu;
    if (psn < sender->first_unsent_psn) {
        counters_of(host, sender)->retransmitted_packets++;
        host->transport->losses[queue_pair].resent++;
        sender->has_resent = true;
    } else {
        sender->first_unsent_psn = psn + 1;
    }
    uint32_t bytes = data_frame_bytes(&host->transport->framing, payload);
    return (Packet){.queue_pair = queue_pair,
                    .psn = (uint32_t)psn,
                    .to = sender->address,
                    .bytes = (uint16_t)bytes,
                    .type = PACKET_DATA,
                    .flags =
                        (is_last ? PACKET_LAST : 0) |
                        (bytes > host->transport->framing.header + payload ? PACKET_PADDED : 0),
                    .priority = sender->priority,
                    .source_port = sender->source_port};
}

static inline Packet next_roce_packet(Host *host, Sender *sender, uint32_t queue_pair, Time now)
{
    const Message *message = &host->messages.items[sender->sending];
    Packet packet = data_packet(host, sender, queue_pair, message, sender->next_psn++);
    bool is_last = packet.flags & PACKET_LAST;
    if (is_last)
        sender->sending = message->next;
    if (++sender->since_ack_request >= host->nics[sender->port].settings->ack_every || is_last ||
        window_is_full(host, sender)) {
        request_ack(host, sender, now);
        packet.flags |= PACKET_ACK_REQUEST;
    }
    return packet;
}

static void restart_tcp_timer(Host *host, Sender *sender, Time now)
{
    sender->deadline = sender->acked_psn < sender->first_unsent_psn
                           ? now + tcp_timeout(tcp_of(host, sender))
                           : NEVER;
    sender_arm_timeout(host, sender->deadline);
}

/* A TCP connection has one message, which stays `sending` until all of it is acknowledged. */
static __attribute__((noinline)) Packet next_tcp_segment(Host *host, Sender *sender,
                                                         uint32_t queue_pair, Time now)
{
    int64_t segment = tcp_send(tcp_of(host, sender), now);
    host->ports.thread->out_of_memory |= segment == UNSET;
    Packet packet = data_packet(host, sender, queue_pair, &host->messages.items[sender->sending],
                                max_i64(segment, 0));
    packet.flags |= PACKET_TCP;
    sender->next_psn = sender->first_unsent_psn;
    if (sender->deadline == NEVER)
        restart_tcp_timer(host, sender, now);
    return packet;
}

bool sender_next_packet(Host *host, uint32_t queue_pair, Time now, Packet *packet)
{
    Sender *sender = sender_of(host, queue_pair);
    if (sender->state == SENDER_FAILED)
        return false;
    sender->state = SENDER_IDLE;
    if (!has_sendable(host, sender))
        return false;
    advance_cc(host, sender, now);
    Time due = next_send_time(host, sender);
    if (due > now) {
        wait_until(host, sender, queue_pair, due);
        return false;
    }
    *packet = unlikely(sender->is_tcp) ? next_tcp_segment(host, sender, queue_pair, now)
                                       : next_roce_packet(host, sender, queue_pair, now);
    record_send(host, sender, packet->bytes, due, now);
    if (sender->cc.rate < sender->cc.max_rate)
        host->transport->cc->on_sent(&sender->cc, host->transport->cc_settings,
                                     packet->bytes + host->transport->framing.gap);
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

/* Frees the oldest message. With its last message, the sender leaves the list of active senders. */
static void free_oldest_message(Host *host, Sender *sender)
{
    uint32_t index = sender->oldest;
    sender->oldest = host->messages.items[index].next;
    host->messages.items[index].next = host->free_message;
    host->free_message = index;
    if (sender->oldest == NO_INDEX) {
        uint32_t moved = host->active_senders.items[--host->active_senders.count];
        host->active_senders.items[sender->active_index] = moved;
        sender_of(host, moved)->active_index = sender->active_index;
    }
}

/* Continues from the first unacknowledged packet. That is usually back, but is forward if a late
 * ACK has overtaken a resend. */
static void go_back_n(const Host *host, Sender *sender)
{
    /* A sprayed packet that was lost on one path must not be sent down it again every time. */
    if (host->transport->sprays && !sender->is_tcp)
        sender->source_port += sender->next_psn > sender->acked_psn;
    sender->next_psn = sender->ack_request_psn = sender->acked_psn;
    sender->sending = sender->oldest;
    sender->deadline = NEVER;
}

static void record_throttling(const Host *host, const Sender *sender, Bytes acked, Time now)
{
    ThrottleRecord *record = &host->transport->throttles[sender - host->transport->senders];
    record->since = record->since ? record->since : now;
    record->seconds +=
        seconds_at((double)acked, sender->cc.rate) - seconds_at((double)acked, sender->cc.max_rate);
}

static uint32_t acknowledge(Host *host, Sender *sender, int64_t psn, Time now)
{
    Nic *nic = &host->nics[sender->port];
    Bytes before = sender->acked_bytes;
    uint32_t completed = 0;
    while (sender->oldest != NO_INDEX) {
        const Message *message = &host->messages.items[sender->oldest];
        sender->acked_bytes = bytes_before(sender, message, psn);
        if (psn < message->end_psn)
            break;
        free_oldest_message(host, sender);
        completed++;
    }
    nic->acked_bytes += sender->is_control ? 0 : sender->acked_bytes - before;
    if (unlikely(sender->cc.rate < sender->cc.max_rate))
        record_throttling(host, sender, sender->acked_bytes - before, now);
    sender->acked_psn = psn;
    sender->timeouts = 0;
    sender->deadline = psn < sender->ack_request_psn ? now + nic->settings->ack_timeout : NEVER;
    return completed;
}

static __attribute__((noinline)) uint32_t on_tcp_ack(Host *host, Sender *sender,
                                                     const Packet *packet, int64_t psn, Time now)
{
    bool is_marked = packet->flags & PACKET_MARKED;
    if (packet->type == PACKET_NAK)
        tcp_on_sack(tcp_of(host, sender), psn, is_marked, now);
    if (packet->type == PACKET_NAK || psn == sender->acked_psn)
        return 0;
    tcp_on_ack(tcp_of(host, sender), psn, is_marked, now);
    uint32_t completed = acknowledge(host, sender, psn, now);
    sender->sending = sender->oldest;
    restart_tcp_timer(host, sender, now);
    return completed;
}

uint32_t sender_on_ack(Host *host, const Packet *packet, Time now)
{
    Sender *sender = sender_of(host, packet->queue_pair);
    int64_t psn = psn_widen(packet->psn, sender->acked_psn);
    if (psn < sender->acked_psn || sender->state == SENDER_FAILED)
        return 0;
    if (unlikely(sender->is_tcp))
        return on_tcp_ack(host, sender, packet, psn, now);
    if (unlikely(sender->window))
        advance_cc(host, sender, now);
    uint32_t completed = psn > sender->acked_psn ? acknowledge(host, sender, psn, now) : 0;
    if (packet->type == PACKET_NAK)
        counters_of(host, sender)->packet_seq_err++;
    if (packet->type == PACKET_NAK || psn > sender->next_psn)
        go_back_n(host, sender);
    return completed;
}

void sender_on_cnp(Host *host, uint32_t queue_pair, Time now)
{
    Sender *sender = sender_of(host, queue_pair);
    if (sender->state == SENDER_FAILED) {
        counters_of(host, sender)->rp_cnp_ignored++;
        return;
    }
    counters_of(host, sender)->rp_cnp_handled++;
    advance_cc(host, sender, now);
    host->transport->cc->on_cnp(&sender->cc, host->transport->cc_settings, now);
}

static void record_timeout(const Host *host, const Sender *sender, Time now)
{
    LossRecord *record = &host->transport->losses[sender - host->transport->senders];
    Time length = sender->is_tcp ? tcp_timeout(tcp_of(host, sender))
                                 : host->nics[sender->port].settings->ack_timeout;
    record->timeouts++;
    record->waited += length;
    if (!sender->timeouts)
        record->stuck_since = max_i64(now - length, 0);
}

void sender_on_timeout(Host *host, uint32_t queue_pair, Time now)
{
    Sender *sender = sender_of(host, queue_pair);
    counters_of(host, sender)->local_ack_timeout_err++;
    record_timeout(host, sender, now);
    host->ports.last_activity = now;
    int64_t retries = sender->is_tcp ? host->transport->tcp_settings->retries
                                     : host->nics[sender->port].settings->retries;
    if (sender->is_tcp)
        tcp_on_timeout(tcp_of(host, sender));
    if (sender->timeouts++ == retries) {
        sender->state = SENDER_FAILED;
        while (sender->oldest != NO_INDEX)
            free_oldest_message(host, sender);
    }
    go_back_n(host, sender);
}
