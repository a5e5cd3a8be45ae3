/* The builders for each kind of topology. Each adds its switches and links to a Wiring. */
#pragma once

#include "config/topology/wiring.h"

/* Leaf-spine, rail and rail-only, in two or three tiers. */
bool wire_clos(Wiring *wiring);

/* A star is a ring of one switch. */
bool wire_ring(Wiring *wiring, int64_t switches);

bool wire_custom(Wiring *wiring);

/* Call this after one of the above, which wire the first plane. */
bool wire_other_planes(Wiring *wiring);

static inline Rate uplink_rate_of(const TopologySettings *settings)
{
    return settings->uplink_rate == UNSET ? settings->link_rate : settings->uplink_rate;
}
