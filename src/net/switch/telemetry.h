/* In-band network telemetry, as HPCC has it: a switch reports its egress port's load in a packet.
 */
#pragma once

#include "net/switch/switch.h"

/* Call this as the packet starts to leave, whether from a queue or not. */
void telemetry_stamp(const Switch *sw, uint32_t port, const Packet *packet, Time now);
