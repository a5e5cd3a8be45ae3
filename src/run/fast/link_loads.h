/* The links as a fast run sees them, and each call's load on them. Under ECMP a call loads the
 * links of its queue pairs' paths. Where packets are spread over all equal paths, the uplinks of a
 * leaf or a pod count as one link in each direction. */
#pragma once

#include "run/fast/call_profile.h"

/* The arrays are NULL in a priority that no job uses. */
typedef struct SkippedBytes {
    LinkLoad *ended, *under_way; /* by link: of the portions on the present routes */
    LinkLoad *before;            /* by port: on earlier routes */
    LinkLoad *counted;           /* by port: what its counters have been given */
} SkippedBytes;

typedef struct LinkLoads {
    const Topology *topology;
    const Communicators *communicators;
    const Routes *routes;
    /* A link is known by the first of its ports. */
    uint32_t *link_of_port;
    double *rate; /* by link, of its ports that are up */
    SkippedBytes skipped[PRIORITIES];
    LinkLoad *scratch; /* by link */
    uint32_t *touched;
    Rate *port_rate; /* usable; 0 for a port that the routes avoid */
} LinkLoads;

/* Each of these returns false if memory ran out. */
bool link_loads_init(LinkLoads *loads, Arena *arena, const Topology *topology,
                     const Communicators *communicators);

/* Sets a profile's links, its nominal time and its NIC's bytes, from its sets. */
bool link_loads_of_call(LinkLoads *loads, Arena *arena, CallProfile *profile);

/* Every profile must then be given its links again. */
void link_loads_set_routes(LinkLoads *loads, const Routes *routes, Time now);

/* Adds a share of a call to `totals`, which is by link. */
void link_loads_add(LinkLoad *totals, const CallProfile *profile, double share);

/* Returns a port's skipped bytes so far. */
LinkLoad link_loads_of_port(const LinkLoads *loads, const SkippedBytes *skipped, uint32_t port);
