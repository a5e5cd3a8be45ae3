/* A tap stands in place of a node's event handlers, and shows each packet event to an observer as
 * it passes it on. Nodes with no tap pay nothing. */
#pragma once

#include "run/network.h"

/* Both run on the node's thread, before and after the node has handled the event. `after` may be
 * NULL. */
typedef struct TapObserver {
    void (*before)(void *context, const Event *event);
    void (*after)(void *context, const Event *event);
    void *context;
} TapObserver;

/* A node may have several. Returns false if memory ran out. */
bool tap_install(Network *network, uint32_t node, TapObserver observer);

/* When the first bit of a packet that has just arrived at the fabric's port `in` was sent. */
Time tap_departure(const Fabric *fabric, uint32_t in, Time arrival, Bytes frame_bytes);
