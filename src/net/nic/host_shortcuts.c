#include "net/nic/host_shortcuts.h"

#include "net/nic/go_back_n.h"
#include "net/nic/nic_tx.h"

/* What stays the same throughout a window. */
typedef struct Window {
    Host *host;
    ThreadContext *thread;
    const NodeHandlers *plain;
    Sender *senders;
    Receiver *receivers;
    uint32_t header; /* a data frame's bytes, less its payload */
    unsigned priority;
    PriorityMask mask;
} Window;

/* Exact for a packet that is ahead of the expected one, if it is new, fits in the reorder buffer,
 * and the gap is too young for a NAK. Otherwise it does nothing, and returns false. */
static ALWAYS_INLINE bool buffer_early_packet(const Window *window, Receiver *receiver,
                                              const Packet *packet, uint32_t ahead, Time now)
{
    Host *host = window->host;
    ReorderBuffer *reorder = receiver->reorder ? receiver->reorder : host->free_reorder_buffers;
    if (!reorder || ahead >= reorder->capacity || !host->transport->reorders)
        return false;
    ReorderSlot *slot = reorder_at(reorder, packet->psn);
    Time gap_since = reorder->count ? reorder->gap_since : now;
    if (*slot || now - gap_since >= reorder_timeout(host, receiver->port, receiver->priority))
        return false;
    if (!receiver->reorder) {
        host->free_reorder_buffers = reorder->next_free;
        receiver->reorder = reorder;
    }
    reorder->gap_since = gap_since;
    reorder->count++;
    *slot = (ReorderSlot)((packet->bytes - window->header) | (unsigned)packet->flags
                                                                 << REORDER_FLAG_SHIFT);
    return true;
}

/* As receiver_send_reply, for a port with no credits. The ACK is made where it goes, because
 * copying a packet that has just been written field by field stalls the processor. */
static ALWAYS_INLINE void send_ack(const Window *window, Receiver *receiver, uint32_t queue_pair,
                                   Time now)
{
    Host *host = window->host;
    TxQueueRef tx = ports_tx_queue(&host->ports, receiver->port,
                                   receiver_reply_queue(host, receiver, receiver->reply_priority));
    bool is_free = tx_queue_can_bypass(tx, now);
    host->ports.frames_in_flight += is_free;
    Packet *ack = is_free ? port_send(tx.port, tx.queue, window->thread, now,
                                      (uint32_t)host->transport->framing.ack)
                          : ports_extend_queue(&host->ports, tx);
    if (ack)
        *ack = receiver_make_reply(host, receiver, queue_pair, PACKET_ACK);
    if (!is_free)
        ports_wake_when_free(&host->ports, tx.port, tx.index);
}

/* Exact for a packet that is not marked or padded, if it is the expected one or can be buffered.
 * Otherwise it does nothing, and returns false. */
static ALWAYS_INLINE bool receive_data(const Window *window, const Packet *packet, Time now)
{
    uint32_t queue_pair = packet->queue_pair;
    Receiver *receiver = &window->receivers[queue_pair];
    if (unlikely(receiver->kind != KIND_GO_BACK_N || receiver->echo_is_due))
        return false;
    uint32_t ahead = packet->psn - (uint32_t)receiver->expected_psn;
    if (ahead)
        return buffer_early_packet(window, receiver, packet, ahead, now);
    Host *host = window->host;
    unsigned flags = receiver_deliver_one(receiver, packet->bytes - window->header, packet->flags);
    if (receiver->reorder)
        flags |= receiver_deliver_buffered(host, receiver, now);
    receiver->nak_was_sent = false;
    if (flags & PACKET_ACK_REQUEST)
        send_ack(window, receiver, queue_pair, now);
    if (unlikely(flags & PACKET_LAST))
        host->client.on_received(host->client.state, host, queue_pair, now);
    return true;
}

/* Exact for an ACK with no echo that moves an unthrottled sender on within its oldest message,
 * while that sender waits only for its turn. Otherwise it does nothing, and returns false. Only
 * plain go-back-N has a `window` of 0. */
static ALWAYS_INLINE bool receive_ack(const Window *window, const Packet *ack, Time now)
{
    Host *host = window->host;
    Sender *sender = &window->senders[ack->queue_pair];
    int64_t psn = psn_widen(ack->psn, sender->acked_psn);
    if (unlikely(sender->window || sender->state != SENDER_READY || sender->is_control ||
                 sender->cc.rate < sender->cc.max_rate || psn <= sender->acked_psn ||
                 psn > sender->next_psn || sender->oldest == NO_INDEX))
        return false;
    const Message *message = &host->messages.items[sender->oldest];
    if (unlikely(psn >= message->end_psn))
        return false;
    Nic *nic = &host->nics[sender->port];
    Bytes acked = message->first_byte + (psn - message->first_psn) * sender->mtu;
    nic->acked_bytes += acked - sender->acked_bytes;
    sender->acked_bytes = acked;
    sender->acked_psn = psn;
    sender->timeouts = 0;
    sender->deadline = psn < sender->ack_request_psn ? now + nic->settings->ack_timeout : NEVER;
    return true;
}

static ALWAYS_INLINE void on_packet(void *state, const Event *event)
{
    const Window *window = state;
    const Packet *packet = event_packet(event);
    bool is_plain =
        !event_is_pfc(event) && !(packet->flags & (PACKET_MARKED | PACKET_PADDED | PACKET_TCP));
    if (likely(is_plain) &&
        (packet->type == PACKET_DATA
             ? receive_data(window, packet, event->time)
             : packet->type == PACKET_ACK && receive_ack(window, packet, event->time)))
        ports_receive(&window->host->ports, event);
    else
        window->plain->on_packet(window->host, event);
}

/* Whether the sender's next packet is a full one that is new, ends no message, and may go now with
 * no pacing and no word to congestion control. */
static ALWAYS_INLINE bool streams_at_line_rate(const Host *host, const Sender *sender,
                                               const Nic *nic, Time now)
{
    if (sender->window || sender->sending == NO_INDEX || sender->cc.rate < nic->rate ||
        sender->cc.rate < sender->cc.max_rate)
        return false;
    const Message *message = &host->messages.items[sender->sending];
    return sender->cc.next_change > now && sender->last_send <= now && message->ready_at <= now &&
           sender->next_psn == sender->first_unsent_psn &&
           sender->next_psn + 1 != message->end_psn && sender->mtu > 1;
}

/* Exact if the first of the round robin streams at line rate. It then has more to send at once, so
 * it goes to the back. Otherwise this does nothing, and returns false. */
static ALWAYS_INLINE bool send_data(const Window *window, Nic *nic, Port *port, TxQueue *queue,
                                    Time now)
{
    Host *host = window->host;
    RoundRobin *ready = &nic->ready[window->priority];
    uint32_t queue_pair = ready->first;
    if (unlikely(queue_pair == NO_INDEX ||
                 !streams_at_line_rate(host, &window->senders[queue_pair], nic, now)))
        return false;
    Sender *sender = &window->senders[queue_pair];
    if (sender->next_ready != NO_INDEX) {
        ready->first = sender->next_ready;
        if (host->prefetches)
            prefetch_next_senders(host, &window->senders[ready->first]);
        window->senders[ready->last].next_ready = queue_pair;
        ready->last = queue_pair;
        sender->next_ready = NO_INDEX;
    }
    uint32_t bytes = sender->mtu + window->header;
    Packet *packet = port_send(port, queue, window->thread, now, bytes);
    *packet = (Packet){.type = PACKET_DATA,
                       .queue_pair = queue_pair,
                       .psn = (uint32_t)sender->next_psn,
                       .to = sender->address,
                       .bytes = (uint16_t)bytes,
                       .source_port = sender->source_port,
                       .priority = (uint8_t)window->priority};
    sender->first_unsent_psn = ++sender->next_psn;
    sender->last_send = now;
    sender->last_wire_bytes = (uint16_t)(bytes + port->gap);
    if (++sender->since_ack_request >= nic->settings->ack_every) {
        packet->flags = PACKET_ACK_REQUEST;
        go_back_n_request_ack(host, sender, now);
    }
    return true;
}

/* Exact on a plain NIC whose free port has only this priority to send, so that the scheduler has no
 * choice. Otherwise it does nothing, and returns false. */
static ALWAYS_INLINE bool send_next(const Window *window, uint32_t index, Time now)
{
    Ports *ports = &window->host->ports;
    Port *port = &ports->port[index];
    Nic *nic = &window->host->nics[index];
    if (unlikely(port->free_at > now || !port_has_only(port, window->mask) || !nic->is_plain))
        return false;
    TxQueue *queue = &ports->tx_queues[window->priority][index];
    if (queue->packets.count) {
        const Packet *reply = packet_queue_pop(&queue->packets);
        *port_send(port, queue, window->thread, now, reply->bytes) = *reply;
        if (!queue->packets.count && nic->ready[window->priority].first == NO_INDEX)
            port->backlog = 0;
    } else if (!send_data(window, nic, port, queue, now)) {
        return false;
    }
    ports->frames_in_flight++;
    if (port->backlog) {
        port->wake_at = port->free_at;
        thread_set_timer(window->thread, ports->node, port->free_at,
                         timer_key(TIMER_PORT_FREE, index));
    }
    return true;
}

static ALWAYS_INLINE void on_timer(void *state, Time now, uint32_t key)
{
    const Window *window = state;
    uint32_t port;
    if (unlikely(!timer_is_port_free(key, &port) || !send_next(window, port, now)))
        window->plain->on_timer(window->host, now, key);
}

void host_shortcuts_run_window(Host *host, ThreadContext *thread, const NodeHandlers *plain)
{
    assert(!host->ports.slow_path);
    const Transport *transport = host->transport;
    unsigned priority = host->ports.config->data_priority;
    Window window = {host,
                     thread,
                     plain,
                     transport->senders,
                     transport->receivers,
                     (uint32_t)transport->framing.header,
                     priority,
                     (PriorityMask)(1U << priority)};
    thread_dispatch_events(thread, &window, on_packet, on_timer);
}
