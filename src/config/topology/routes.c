#include "config/topology/routes.h"
#include "config/topology/memory_estimate.h"

#include "core/base/random.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ROUTE_ENTRIES (1 << 29)
#define MAX_GROUPS (UINT16_MAX + 1U)
#define NO_GROUP UINT32_MAX

/* A breadth-first search outwards from one destination. */
typedef struct Search {
    Routes *routes;
    uint32_t *peer_of_port; /* by port: the device at the other end */
    uint16_t *distance;     /* by device */
    uint32_t *queue;
    bool *shares_group;    /* by GPU */
    RouteEntry *shareable; /* by device: its latest entry with several ports */
    uint32_t *lone_hop;    /* by port: where Routes.ports has a list of it alone, or 0 */
} Search;

/* Whether a GPU has one link in each plane, which all reach their leaves by the same port. */
static bool is_single_homed(const Fabric *fabric, uint32_t gpu)
{
    const Device *device = &fabric->devices[gpu];
    return device->port_count == fabric->planes &&
           fabric_peer_device(fabric, device->first_port) >= fabric->endpoints;
}

/* Gives each GPU its address, and stores one representative GPU of each destination group in
 * `members`. */
static void group_destinations(const Search *search, const Faults *faults, uint32_t *members)
{
    Routes *routes = search->routes;
    uint32_t *group_of_leaf = search->queue;
    const Fabric *fabric = routes->fabric;
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++)
        search->shares_group[gpu] = is_single_homed(fabric, gpu);
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (size_t i = 0; i < fault->settings->to.count; i++)
            search->shares_group[fault->settings->to.items[i]] = false;
    /* Switches must route round a failed link to a GPU that has others. */
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (size_t i = 0; fabric->planes > 1 && fault->settings->kind == FAULT_LINK_DOWN &&
                           i < fault->ports.count;
             i++)
            if (fabric->ports[fault->ports.items[i]].device < fabric->endpoints)
                search->shares_group[fabric->ports[fault->ports.items[i]].device] = false;
    memset(group_of_leaf, 0xff, fabric_device_count(fabric) * sizeof *group_of_leaf);
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++) {
        uint32_t anchor = gpu;
        if (search->shares_group[gpu]) {
            uint32_t far_end = fabric->ports[fabric->devices[gpu].first_port].peer;
            anchor = fabric->ports[far_end].device;
            routes->addresses[gpu].last_port =
                (uint16_t)(far_end - fabric->devices[anchor].first_port);
        }
        if (group_of_leaf[anchor] == NO_GROUP) {
            members[routes->group_count] = gpu;
            group_of_leaf[anchor] = routes->group_count++;
        }
        routes->addresses[gpu].group = (uint16_t)group_of_leaf[anchor];
    }
}

/* Makes a route entry of the `count` ports that the caller has written just past the end of
 * Routes.ports. Most destinations share a switch's uplinks, so a list equal to the switch's
 * previous one is not stored again. Nor is a list of one port, of which a ring would otherwise
 * store one for every pair of switches. */
static RouteEntry store_next_hops(Search *search, uint32_t device, uint16_t count)
{
    Routes *routes = search->routes;
    RouteEntry entry = {(uint32_t)routes->ports.count, count, 0},
               *earlier = &search->shareable[device];
    const uint16_t *ports = routes->ports.items;
    if (count == 1) {
        uint32_t *stored =
            &search->lone_hop[routes->fabric->devices[device].first_port + ports[entry.first]];
        if (!*stored)
            *stored = (uint32_t)routes->ports.count++;
        return (RouteEntry){*stored, 1, 0};
    }
    if (count == earlier->count &&
        !memcmp(ports + earlier->first, ports + entry.first, count * sizeof *ports))
        return *earlier;
    routes->ports.count += count;
    *earlier = entry;
    return entry;
}

static bool route_group(Search *search, uint32_t group, uint32_t gpu)
{
    Routes *routes = search->routes;
    const Fabric *fabric = routes->fabric;
    uint16_t *distance = search->distance;
    memset(distance + fabric->endpoints, 0, fabric->switches * sizeof *distance);
    bool is_shared = search->shares_group[gpu];
    uint32_t queued = 1;
    search->queue[0] = gpu;
    for (uint32_t i = 0; i < queued; i++) {
        uint32_t at = search->queue[i];
        const Device *device = &fabric->devices[at];
        if (!array_reserve(&routes->ports, routes->ports.count + device->port_count + 1))
            return false;
        uint16_t *nearer = routes->ports.items + routes->ports.count, count = 0,
                 here = distance[at];
        const uint32_t *peers = search->peer_of_port + device->first_port;
        for (uint32_t port = 0; port < device->port_count; port++) {
            uint32_t peer = peers[port];
            if (peer >= fabric->endpoints && !distance[peer]) {
                distance[peer] = here + 1;
                search->queue[queued++] = peer;
            }
            nearer[count] = (uint16_t)port;
            count += here == 1 ? peer == gpu && !is_shared : distance[peer] == here - 1;
        }
        if (at != gpu) {
            RouteEntry entry =
                count ? store_next_hops(search, at, count) : (RouteEntry){.count = 1};
            entry.distance = here;
            routes->entries[(size_t)(at - fabric->endpoints) * routes->group_count + group] = entry;
        }
    }
    return true;
}

/* Fills `peer_of_port`, in which a link that is down leads back to its own device. A GPU that
 * shares its group is the exception: it may represent the whole group, so the state of its own link
 * is ignored. */
static void find_peers(const Search *search, const Faults *faults, Time time)
{
    const Fabric *fabric = search->routes->fabric;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (size_t i = 0; fault->settings->kind == FAULT_LINK_DOWN && i < fault->ports.count; i++)
            search->routes->is_down[fault->ports.items[i]] |=
                span_contains(fault->routing_span, time);
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        uint32_t device = fabric->ports[port].device;
        bool is_unusable = search->routes->is_down[port] &&
                           !(device < fabric->endpoints && search->shares_group[device]);
        search->peer_of_port[port] = is_unusable ? device : fabric_peer_device(fabric, port);
    }
}

/* The fault's ports are grouped by switch, and each group becomes that switch's next hops. */
static bool add_static_route(Routes *routes, const Fault *fault)
{
    const Fabric *fabric = routes->fabric;
    for (size_t i = 0; i < fault->ports.count;) {
        uint32_t device = fabric->ports[fault->ports.items[i]].device;
        RouteEntry entry = {(uint32_t)routes->ports.count};
        for (; i < fault->ports.count && fabric->ports[fault->ports.items[i]].device == device;
             i++, entry.count++)
            if (!array_push(&routes->ports,
                            (uint16_t)(fault->ports.items[i] - fabric->devices[device].first_port)))
                return false;
        for (size_t n = 0; n < fault->settings->to.count; n++) {
            RouteEntry *old =
                &routes->entries[(size_t)(device - fabric->endpoints) * routes->group_count +
                                 routes->addresses[fault->settings->to.items[n]].group];
            *old = (RouteEntry){entry.first, entry.count, old->distance ? old->distance : 1};
        }
    }
    return true;
}

bool routes_check_size(const Fabric *fabric, int64_t switches, int64_t leaves, Error *error)
{
    if (switches * leaves > MAX_ROUTE_ENTRIES || leaves > MAX_GROUPS)
        return fail_input(
            error,
            "%lld switches with %lld leaves need too many routes; use fewer, larger switches",
            (long long)switches, (long long)leaves);
    return memory_estimate_check(
        fabric, (MemoryEstimate){.other_bytes = (double)(switches * leaves) * sizeof(RouteEntry)},
        error);
}

static bool fill_tables(Routes *routes, const Faults *faults, Time time, Arena *scratch,
                        Error *error)
{
    const Fabric *fabric = routes->fabric;
    uint32_t devices = fabric_device_count(fabric);
    uint32_t *members = arena_array(scratch, uint32_t, fabric->endpoints);
    Search search = {routes,
                     arena_array(scratch, uint32_t, fabric->port_count),
                     arena_array(scratch, uint16_t, devices),
                     arena_array(scratch, uint32_t, devices),
                     arena_array(scratch, bool, fabric->endpoints),
                     arena_array(scratch, RouteEntry, devices),
                     arena_array(scratch, uint32_t, fabric->port_count)};
    if (scratch->failed)
        return fail_memory(error);
    group_destinations(&search, faults, members);
    size_t entry_count = (size_t)fabric->switches * routes->group_count;
    /* The routes of any later time are the same size, and were counted with these. */
    if (time == UNSET && !routes_check_size(fabric, fabric->switches, routes->group_count, error))
        return false;
    routes->entries = arena_array(&routes->arena, RouteEntry, entry_count);
    if (!routes->entries || !array_reserve(&routes->ports, NO_ROUTE + 1))
        return fail_memory(error);
    for (; routes->ports.count <= NO_ROUTE; routes->ports.count++)
        routes->ports.items[routes->ports.count] = (uint16_t)routes->ports.count;
    for (size_t i = 0; i < entry_count; i++)
        routes->entries[i] = (RouteEntry){NO_ROUTE, 1, 0};
    find_peers(&search, faults, time);
    for (uint32_t group = 0; group < routes->group_count; group++)
        if (!route_group(&search, group, members[group]))
            return fail_memory(error);
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        if (fault->settings->kind == FAULT_ROUTE && span_contains(fault->routing_span, time) &&
            !add_static_route(routes, fault))
            return fail_memory(error);
    return true;
}

bool routes_build(Routes *routes, const Fabric *fabric, int64_t seed, const Faults *faults,
                  Time time, Error *error)
{
    *routes = (Routes){.fabric = fabric};
    routes->addresses = arena_array(&routes->arena, Address, fabric->endpoints);
    routes->salts = arena_array(&routes->arena, uint64_t, fabric_device_count(fabric));
    routes->is_down = arena_array(&routes->arena, bool, fabric->port_count);
    if (routes->arena.failed)
        return fail_memory(error);
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++)
        routes->salts[device] = random_seed(seed, RANDOM_PATHS, device);
    Arena scratch = {0};
    bool filled = fill_tables(routes, faults, time, &scratch, error);
    arena_free(&scratch);
    return filled;
}

bool routes_change_at(const Faults *faults, Time time)
{
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        if (fault->routing_span.from < fault->routing_span.to &&
            (fault->routing_span.from == time || fault->routing_span.to == time))
            return true;
    return false;
}

void routes_free(Routes *routes)
{
    free(routes->ports.items);
    arena_free(&routes->arena);
}

/* The distance in links from a GPU's port to `to`, or UINT32_MAX if there is no route. */
static uint32_t distance_via(const Routes *routes, uint32_t port, uint32_t to)
{
    uint32_t peer = fabric_peer_device(routes->fabric, port);
    if (routes->is_down[port])
        return UINT32_MAX;
    if (peer < routes->fabric->endpoints)
        return peer == to ? 1 : UINT32_MAX;
    uint32_t beyond = routes_of_switch(routes, peer)[routes->addresses[to].group].distance;
    return beyond ? beyond + 1 : UINT32_MAX;
}

uint32_t routes_first_port(const Routes *routes, uint32_t from, uint32_t to, uint32_t hash_key)
{
    const Device *device = &routes->fabric->devices[from];
    uint32_t best = NO_PORT, min_distance = UINT32_MAX;
    uint64_t max_hash = 0;
    for (uint32_t port = device->first_port; port < device->first_port + device->port_count;
         port++) {
        uint32_t distance = distance_via(routes, port, to);
        uint64_t hash = hash_add(routes->salts[from], (uint64_t)port << 32 | hash_key);
        if (distance < min_distance ||
            (distance == min_distance && best != NO_PORT && hash > max_hash)) {
            best = port;
            min_distance = distance;
            max_hash = hash;
        }
    }
    return best;
}

PlaneMask routes_planes(const Routes *routes, uint32_t from, uint32_t to)
{
    PlaneMask planes = 0;
    for (uint32_t plane = 0;
         routes->fabric->planes > 1 && plane < routes->fabric->devices[from].port_count; plane++)
        planes |= (distance_via(routes, routes->fabric->devices[from].first_port + plane, to) !=
                   UINT32_MAX)
                  << plane;
    return planes;
}

uint32_t routes_next_port(const Routes *routes, uint32_t port, uint32_t to, uint32_t hash_key)
{
    uint32_t device = fabric_peer_device(routes->fabric, port);
    if (device < routes->fabric->endpoints)
        return NO_PORT;
    uint32_t next_hop =
        routes_hash(routes_from(routes, device, to), routes->salts[device], hash_key);
    return next_hop == NO_ROUTE ? NO_PORT : routes->fabric->devices[device].first_port + next_hop;
}
