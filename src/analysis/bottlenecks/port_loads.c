#include "analysis/bottlenecks/port_loads.h"

#include <stdlib.h>

/* Bytes that enter the fabric at one switch, to be spread over the paths to a group of GPUs. */
typedef struct Source {
    uint32_t group, device;
    double bytes;
} Source;

typedef struct Router {
    const NetworkView *view;
    const Routes *routes;
    unsigned changes;
    Loads *by_port;
    ARRAY(Source) sources;
    IndexMap source_of_key;
    Loads reached, next; /* by device */
} Router;

static void follow_path(const Router *router, uint32_t queue_pair, uint32_t first, double bytes)
{
    TrafficPath path;
    network_view_trace_from(router->view, router->routes, queue_pair, false, first, &path);
    for (uint32_t hop = 0; hop < path.count; hop++)
        loads_add(router->by_port, path.ports[hop], bytes, 1);
}

/* A group's route ends at its leaf, if the GPUs of that leaf share it. */
static bool ends_at_leaf(const Routes *routes, uint32_t device, uint32_t group)
{
    return !routes_of_switch(routes, device)[group].first;
}

/* Loads the links at the two ends, and leaves those between for spread_group. */
static bool add_source(Router *router, uint32_t queue_pair, uint32_t first, double bytes)
{
    const Fabric *fabric = router->view->fabric;
    const Sender *sender = &router->view->transport->senders[queue_pair];
    uint32_t last =
        fabric->ports[fabric->devices[sender->to].first_port + first % fabric->planes].peer;
    Source source = {sender->address.group, fabric_peer_device(fabric, first)};
    loads_add(router->by_port, first, bytes, 1);
    if (source.device < fabric->endpoints)
        return true;
    if (fabric->ports[last].device >= fabric->endpoints &&
        ends_at_leaf(router->routes, fabric->ports[last].device, source.group))
        loads_add(router->by_port, last, bytes, 1);
    uint32_t index = (uint32_t)router->sources.count;
    if (!index_map_find_or_add(&router->source_of_key, (uint64_t)source.group << 32 | source.device,
                               &index) ||
        (index == router->sources.count && !array_push(&router->sources, source)))
        return false;
    router->sources.items[index].bytes += bytes;
    return true;
}

/* Spraying gives each next hop an equal share. Routing by queue depth or by feedback gives a slow
 * link less. */
static double weight_of(const Router *router, uint32_t port)
{
    const NetworkView *view = router->view;
    if (view->sim->scenario->settings.routing == ROUTING_SPRAY ||
        (view->transport->balancer && !view->transport->balancer->on_news))
        return 1;
    Rate slow = router->changes & PATHS_NO_SLOW_LINK ? 0 : view->faults[port].link_rate;
    return (double)(slow ? slow : network_view_healthy_rate(view, port));
}

static void spread_from(Router *router, uint32_t device, uint32_t group)
{
    const Fabric *fabric = router->view->fabric;
    NextHops hops = routes_next_hops(routes_of_switch(router->routes, device),
                                     router->routes->ports.items, (Address){(uint16_t)group});
    if (ends_at_leaf(router->routes, device, group) || hops.ports[0] == NO_ROUTE)
        return;
    uint32_t first = fabric->devices[device].first_port;
    double weights = 0;
    for (uint32_t i = 0; i < hops.count; i++)
        weights += weight_of(router, first + hops.ports[i]);
    for (uint32_t i = 0; i < hops.count; i++) {
        uint32_t port = first + hops.ports[i], peer = fabric_peer_device(fabric, port);
        double bytes = router->reached.bytes[device] * weight_of(router, port) / weights;
        loads_add(router->by_port, port, bytes, 0);
        if (peer >= fabric->endpoints)
            loads_add(&router->next, peer, bytes, 0);
    }
}

/* Moves all that is in `reached` towards a group, a hop at a time. */
static void spread_group(Router *router, uint32_t group)
{
    for (int hop = 0; router->reached.loaded.count && hop < MAX_TRAFFIC_PATH_HOPS; hop++) {
        for (size_t i = 0; i < router->reached.loaded.count; i++)
            spread_from(router, router->reached.loaded.items[i], group);
        Loads emptied = router->reached;
        loads_clear(&emptied);
        router->reached = router->next;
        router->next = emptied;
    }
    loads_clear(&router->reached);
}

static int by_group(const void *a, const void *b)
{
    const Source *one = a, *other = b;
    return one->group != other->group
               ? (one->group > other->group) - (one->group < other->group)
               : (one->device > other->device) - (one->device < other->device);
}

static bool spread_sources(Router *router)
{
    Arena arena = {0};
    uint32_t devices = fabric_device_count(router->view->fabric);
    bool has_memory =
        loads_init(&router->reached, &arena, devices) && loads_init(&router->next, &arena, devices);
    Source *sources = router->sources.items;
    qsort(sources, router->sources.count, sizeof *sources, by_group);
    for (size_t i = 0; has_memory && i < router->sources.count; i++) {
        loads_add(&router->reached, sources[i].device, sources[i].bytes, 0);
        if (i + 1 == router->sources.count || sources[i + 1].group != sources[i].group)
            spread_group(router, sources[i].group);
    }
    arena_free(&arena);
    return has_memory;
}

bool port_loads_route(const NetworkView *view, const Loads *by_queue_pair, unsigned changes,
                      Loads *by_port)
{
    Router router = {view,
                     changes & PATHS_NO_LINK_DOWN ? &view->sim->topology.routes : view->routes,
                     changes, by_port};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < by_queue_pair->loaded.count; i++) {
        uint32_t queue_pair = by_queue_pair->loaded.items[i];
        DataPorts ports = transport_data_ports(view->transport, router.routes, queue_pair);
        double bytes = by_queue_pair->bytes[queue_pair] / ports.count;
        for (uint32_t plane = 0; has_memory && plane < ports.count; plane++)
            if (changes & PATHS_SPREAD || transport_is_multipath(view->transport, queue_pair))
                has_memory = add_source(&router, queue_pair, ports.items[plane], bytes);
            else
                follow_path(&router, queue_pair, ports.items[plane], bytes);
    }
    has_memory = has_memory && (!router.sources.count || spread_sources(&router));
    free(router.sources.items);
    index_map_free(&router.source_of_key);
    return has_memory;
}
