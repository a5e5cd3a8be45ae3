/* RoCE's go-back-N, as sender.c and host.c call it directly for a queue pair that is not extended.
 */
#pragma once

#include "net/nic/messages.h"
#include "net/nic/receiver.h"

Packet go_back_n_next_packet(Host *host, Sender *sender, uint32_t queue_pair, Time now);
uint32_t go_back_n_on_reply(Host *host, Sender *sender, const Packet *reply, Time now);
void go_back_n_on_data(Host *host, Receiver *receiver, const Packet *packet, Time now);

static inline void go_back_n_request_ack(Host *host, Sender *sender, Time now)
{
    sender->since_ack_request = 0;
    sender->ack_request_psn = sender->next_psn;
    if (sender->deadline == NEVER) {
        sender->deadline = now + sender_settings(host, sender)->ack_timeout;
        sender_arm_timeout(host, sender->deadline);
    }
}
