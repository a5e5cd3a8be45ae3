/* A NIC port's transmitter. Within each priority, ACKs, NAKs and CNPs go before data, and queue
 * pairs are served round robin. */
#pragma once

#include "net/nic/host_state.h"

/* Sends the next frame if the port is free, and arranges to be called again if it has more. */
void nic_transmit(Host *host, uint32_t port, Time now);
