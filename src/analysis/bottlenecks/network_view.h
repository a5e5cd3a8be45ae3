/* The network as it was in one of the record's states: its routes, and its ports' rates. */
#pragma once

#include "analysis/bottlenecks/like_parts.h"
#include "run/simulator.h"

/* What slows one port. Each rate is 0 if that does not. */
typedef struct PortFaults {
    Rate link_rate; /* of a link that is slower than it was built, or than like links */
    Rate nic_rate;  /* of a slow NIC at either end */
} PortFaults;

typedef struct NetworkView {
    const Simulator *sim;
    const Fabric *fabric;
    const Transport *transport;
    const Routes *routes;
    PortFaults *faults; /* by port */
    LikeParts rates;
    bool has_odd_links; /* some link was built slower than like links */
    bool has_slow_links, has_down_links;
    const NetworkState *state;
    Routes rebuilt;
    Time rebuilt_at;
} NetworkView;

/* Starts with the network as it was built. These two return false if memory ran out. The view must
 * not be moved afterwards. */
bool network_view_init(NetworkView *view, const Simulator *sim, Arena *arena);
bool network_view_set(NetworkView *view, const NetworkState *state);
void network_view_free(NetworkView *view);

/* The rate that a link would have with no fault, and what its hosts could use of that. */
Rate network_view_healthy_rate(const NetworkView *view, uint32_t port);
Rate network_view_healthy_usable_rate(const NetworkView *view, uint32_t port);

/* The NIC port that sends a queue pair's data, or its replies, under `routes`. */
uint32_t network_view_first_port(const NetworkView *view, const Routes *routes, uint32_t queue_pair,
                                 bool is_reply);

enum { MAX_TRAFFIC_PATH_HOPS = 64 };

/* The egress port at each hop of a queue pair's packets. With spraying, this is just one of the
 * possible paths. */
typedef struct TrafficPath {
    uint32_t ports[MAX_TRAFFIC_PATH_HOPS], count;
    unsigned priority;
} TrafficPath;

static inline bool traffic_path_crosses(const TrafficPath *path, uint32_t port)
{
    for (uint32_t hop = 0; hop < path->count; hop++)
        if (path->ports[hop] == port)
            return true;
    return false;
}

/* A routing loop is followed only once. */
void network_view_trace(const NetworkView *view, const Routes *routes, uint32_t queue_pair,
                        bool is_reply, TrafficPath *path);

/* The same, in the plane of `first_port`. */
void network_view_trace_from(const NetworkView *view, const Routes *routes, uint32_t queue_pair,
                             bool is_reply, uint32_t first_port, TrafficPath *path);
