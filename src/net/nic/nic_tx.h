/* A NIC port's transmitter. Within each priority, ACKs, NAKs and CNPs go before data, and queue
 * pairs are served round robin. */
#pragma once

#include "net/nic/host_state.h"

/* Sends the next frame if the port is free, and arranges to be called again if it has more. */
void nic_transmit(Host *host, uint32_t port, Time now);

/* The next sender was prefetched one packet ago, so its message can be prefetched now. */
static inline void prefetch_next_senders(const Host *host, const Sender *next)
{
    if (next->sending != NO_INDEX)
        prefetch_items(&host->messages.items[next->sending], 1);
    if (next->next_ready != NO_INDEX)
        prefetch_items(&host->transport->senders[next->next_ready], 1);
}
