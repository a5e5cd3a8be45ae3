/* The loop of an extended queue pair: a data packet gathers news of its path, a reply echoes it,
 * and the sender's congestion control and load balancer hear of it. */
#pragma once

#include "net/nic/messages.h"
#include "net/nic/receiver.h"

/* At the sender */

/* Gives a data packet its extension, and its entropy if the sender picks paths. */
Packet feedback_extend(Host *host, Sender *sender, Packet packet, Time now);

/* Brings congestion control up to `now`, which the next two need first. */
Rate feedback_allowed_rate(const Host *host, Sender *sender, Time now);

void feedback_on_ack(const Host *host, Sender *sender, const Extension *echo, Bytes acked,
                     Bytes in_flight, Time now);

/* `echo` is NULL after a timeout. */
void feedback_on_loss(const Host *host, Sender *sender, RocesimLoss loss, const Extension *echo,
                      Time now);

/* At the receiver */

/* Notes what an untrimmed packet met, and returns it as it would be without an extension. */
Packet feedback_receive(const Host *host, const Packet *packet);

/* Whether the packet has a mark that the sender should hear of at once. */
bool feedback_is_due(const Host *host, const Receiver *receiver, const Extension *extension);

/* Answers a data packet, whose extension goes back in the reply. */
void feedback_reply(Host *host, Receiver *receiver, const Packet *packet, PacketType type,
                    Time now);
