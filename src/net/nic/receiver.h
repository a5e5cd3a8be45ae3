/* The receiving end of a queue pair, which InfiniBand calls the responder, as every transport has
 * it: delivery in order, replies, and the CNPs that answer marks. */
#pragma once

#include "net/nic/host_state.h"

/* Sends an ACK, NAK or CNP in the priority `queue`: at once if the port is free, or else from that
 * queue. */
static ALWAYS_INLINE void receiver_transmit(Host *host, uint32_t port, unsigned queue,
                                            const Packet *packet, Time now)
{
    Ports *ports = &host->ports;
    TxQueueRef tx = ports_tx_queue(ports, port, queue);
    if (tx_queue_can_bypass(tx, now)) {
        ports_transmit(ports, tx, now, packet);
        ports_consume_credit(ports, tx, now, packet);
    } else if (ports_enqueue(ports, tx, packet)) {
        ports_wake_when_free(ports, tx.port, port);
    }
}

static inline Counters *receiver_counters(const Host *host, const Receiver *receiver)
{
    return ports_counters(&host->ports, receiver->port, receiver->priority);
}

/* Makes an ACK, a NAK or a CNP. */
static ALWAYS_INLINE Packet receiver_make_reply(const Host *host, Receiver *receiver,
                                                uint32_t queue_pair, PacketType type)
{
    Packet packet = {.queue_pair = queue_pair,
                     .psn = (uint32_t)receiver->expected_psn,
                     .to = receiver->address,
                     .source_port = receiver->source_port,
                     .bytes =
                         type == PACKET_CNP ? CNP_FRAME : (uint16_t)host->transport->framing.ack,
                     .type = type,
                     .flags = receiver->echo_is_due ? PACKET_MARKED : 0,
                     .priority = type == PACKET_CNP ? host->ports.config->cnp_priority
                                                    : receiver->reply_priority};
    receiver->echo_is_due = false;
    return packet;
}

/* The priority of the NIC's queue in which a reply of `priority` waits. */
static inline unsigned receiver_reply_queue(const Host *host, const Receiver *receiver,
                                            unsigned priority)
{
    return host->nics[receiver->port].settings->ack_queue == ACK_QUEUE_CNP
               ? host->ports.config->cnp_priority
               : priority;
}

static ALWAYS_INLINE void receiver_send_reply(Host *host, const Receiver *receiver,
                                              const Packet *reply, Time now)
{
    receiver_transmit(host, receiver->port, receiver_reply_queue(host, receiver, reply->priority),
                      reply, now);
}

void receiver_on_mark(Host *host, uint32_t queue_pair, Time now);
void receiver_on_cnp_timer(Host *host, uint32_t queue_pair, Time now);

/* How long a packet may be overtaken for before it counts as lost, where packets take several
 * paths. In a lossless priority a gap only means delay, however old it is, so there it is NEVER. */
Time reorder_timeout(const Host *host, uint32_t port, unsigned priority);

/* Keeps a packet that is ahead of the expected one. False if memory ran out. */
bool receiver_buffer(Host *host, Receiver *receiver, const Packet *packet, int64_t psn, Time now);

/* Delivers the buffered packets that are now in order, and returns the union of their flags. */
unsigned receiver_deliver_buffered(Host *host, Receiver *receiver, Time now);

static inline unsigned receiver_deliver_one(Receiver *receiver, uint32_t payload, unsigned flags)
{
    receiver->expected_psn++;
    receiver->delivered += payload;
    receiver->messages += flags & PACKET_LAST;
    return flags;
}

/* Delivers the expected packet and the buffered ones after it. Returns the union of their flags. */
static inline unsigned receiver_deliver(Host *host, Receiver *receiver, const Packet *packet,
                                        Time now)
{
    unsigned flags = receiver_deliver_one(
        receiver, packet_payload(&host->transport->framing, packet), packet->flags);
    return receiver->reorder ? flags | receiver_deliver_buffered(host, receiver, now) : flags;
}
