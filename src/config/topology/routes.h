/* Routing tables of shortest paths, and the choice among equal next hops by ECMP or spraying. To
 * keep the tables small, they are indexed by destination group (usually all the GPUs of one leaf)
 * rather than by GPU. GPUs do not forward packets. */
#pragma once

#include "config/topology/faults.h"
#include "core/base/hash.h"

/* The next hop of a switch that has no route to the destination, as after a link failure. */
enum { NO_ROUTE = UINT16_MAX };

/* A switch's equal-cost egress ports toward a destination, numbered within the switch. */
typedef struct NextHops {
    const uint16_t *ports;
    uint32_t count;
} NextHops;

typedef struct RouteEntry {
    uint32_t first; /* an index in Routes.ports; 0 on the destination's own leaf */
    uint16_t count;
    uint16_t distance; /* in links; 0 if there is no route */
} RouteEntry;

/* A GPU's address, which is all that a switch needs to route to it. Packets carry the address
 * instead of the GPU's number. */
typedef struct Address {
    /* The destination group. The GPUs of a leaf share one, but a GPU that has other links, or is
     * the destination of a static route, has its own. */
    uint16_t group;
    uint16_t last_port; /* the leaf's port that leads to the GPU */
} Address;

typedef struct Routes {
    const Fabric *fabric;
    Address *addresses; /* by GPU */
    uint32_t group_count;
    RouteEntry *entries; /* by switch, then by group */
    /* The lists of next hops. The array starts with every port number in order, so that `last_port`
     * and NO_ROUTE each index a list of one. */
    ARRAY(uint16_t) ports;
    uint64_t *salts; /* by device, so that no two devices hash alike */
    bool *is_down;   /* by port: the links that these routes avoid */
    Arena arena;
} Routes;

/* Builds the routes that are in force at `time` given `faults`, or the fault-free routes if `time`
 * is UNSET. Addresses do not depend on the time. The caller frees the routes even on failure. */
bool routes_build(Routes *routes, const Fabric *fabric, int64_t seed, const Faults *faults,
                  Time time, Error *error);

bool routes_change_at(const Faults *faults, Time time);

/* Fails if the routing tables would be too large. The error has no location. */
bool routes_check_size(const Fabric *fabric, int64_t switches, int64_t leaves, Error *error);
void routes_free(Routes *routes);

static inline const RouteEntry *routes_of_switch(const Routes *routes, uint32_t device)
{
    return &routes->entries[(size_t)(device - routes->fabric->endpoints) * routes->group_count];
}

/* Looks up the next hops toward `to`. `table` comes from routes_of_switch, and `ports` is
 * Routes.ports. */
static inline NextHops routes_next_hops(const RouteEntry *table, const uint16_t *ports, Address to)
{
    RouteEntry entry = table[to.group];
    return (NextHops){&ports[entry.first + (to.last_port & -(uint32_t)!entry.first)], entry.count};
}

static inline NextHops routes_from(const Routes *routes, uint32_t device, uint32_t gpu)
{
    return routes_next_hops(routes_of_switch(routes, device), routes->ports.items,
                            routes->addresses[gpu]);
}

/* Picks a next hop by ECMP. The flow hash key stands for the IP addresses and UDP ports that a real
 * switch would hash. */
static inline uint32_t routes_hash(NextHops hops, uint64_t salt, uint32_t hash_key)
{
    return hops.ports[hash_pick(hash_salted(salt, hash_key), hops.count)];
}

/* Picks the index of a next hop by packet spraying. Each round of `count` packets uses every port
 * once. Each round starts on a hashed port, because otherwise a switch in the next tier would
 * receive only packets that it sends to one port. Sequence number 0 goes where routes_hash would
 * send it. */
static inline uint32_t routes_spray_choice(uint32_t count, uint64_t salt, uint32_t hash_key,
                                           uint32_t sequence)
{
    uint64_t round_number = sequence / count;
    uint32_t choice =
        hash_pick(hash_salted(salt, round_number << 32 | hash_key), count) + sequence % count;
    return choice - (count & -(uint32_t)(choice >= count));
}

static inline uint32_t routes_spray(NextHops hops, uint64_t salt, uint32_t hash_key,
                                    uint32_t sequence)
{
    return hops.ports[routes_spray_choice(hops.count, salt, hash_key, sequence)];
}

/* The port from which GPU `from` sends to GPU `to`, or NO_PORT if there is no route. */
uint32_t routes_first_port(const Routes *routes, uint32_t from, uint32_t to, uint32_t hash_key);

/* A bit for each plane in which there is a route from `from` to `to`; 0 in a fabric of one plane.
 */
typedef uint8_t PlaneMask;
PlaneMask routes_planes(const Routes *routes, uint32_t from, uint32_t to);

/* The egress port that follows `port` on the ECMP path to `to`, or NO_PORT where the path ends.
 * Static routes can form a loop, and then the path never ends. */
uint32_t routes_next_port(const Routes *routes, uint32_t port, uint32_t to, uint32_t hash_key);
