/* Packet trimming (Handley et al., SIGCOMM 2017): a full lossy queue sends on a packet's header, so
 * that the sender hears of the loss within a round trip. */
#pragma once

#include "net/switch/switch.h"

/* Makes the header of a packet that the egress `port` has no room for, to go in the CNPs' priority.
 * False if the packet is to be dropped instead. */
bool trim_packet(const Switch *sw, uint32_t port, const Packet *packet, Packet *header);
