/* The sending end of a queue pair, which InfiniBand calls the requester: it takes turns with the
 * others of its port, and is paced at the rate that congestion control sets. What it sends, and how
 * it recovers from loss, is up to its transport. */
#pragma once

#include "net/nic/messages.h"

/* Adds the sender to its tx queue's round robin, if it has something to send and is not there yet.
 * True if it was added. */
bool sender_activate(Host *host, uint32_t queue_pair);

/* Moves the sender to another port of its GPU. The caller then restarts transmission on that port.
 */
void sender_change_port(Host *host, uint32_t queue_pair, uint32_t port);

/* Gets the next packet of a sender that was just taken off the round robin. Transmit the packet,
 * and then call sender_after_packet. If the sender may not send yet, the result is false, and it
 * rejoins the round robin by itself later. */
bool sender_next_packet(Host *host, uint32_t queue_pair, Time now, Packet *packet);
void sender_after_packet(Host *host, uint32_t queue_pair, Time port_free_at, Time now);

/* Handles an ACK or a NAK. Returns how many messages it completes. */
uint32_t sender_on_ack(Host *host, const Packet *packet, Time now);

void sender_on_cnp(Host *host, uint32_t queue_pair, Time now);
void sender_on_timeout(Host *host, uint32_t queue_pair, Time now);
