/* The fabric's longest idle round trip, which thresholds and windows are scaled to. */
#pragma once

#include "config/topology/fabric.h"

/* Of a frame of `payload` and its ACK, with the latencies of `general`, from the first NIC to the
 * furthest. Returns UNSET if memory ran out. */
Time longest_rtt_find(const Fabric *fabric, const DeviceSettings *general, Bytes payload);
