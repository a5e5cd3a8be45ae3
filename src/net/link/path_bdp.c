#include "net/link/path_bdp.h"

#include "net/link/ports.h"

enum { HASH_KEYS_TRIED = 64 };

PathMetrics path_measure(const Routes *routes, uint32_t port, uint32_t to, uint32_t hash_key,
                         Bytes payload)
{
    PathMetrics path = {0, INT64_MAX};
    for (; port != NO_PORT; port = routes_next_port(routes, port, to, hash_key)) {
        const FabricPort *link = &routes->fabric->ports[port];
        path.base_rtt += link_packet_delay(routes->fabric, port) +
                         link_packet_delay(routes->fabric, link->peer) +
                         wire_time(wire_byte_time(link->rate), payload);
        path.slowest = min_i64(path.slowest, link->rate * routes->fabric->planes);
    }
    return path;
}

static bool are_alike(const Routes *routes, uint32_t gpu, uint32_t other)
{
    const Fabric *fabric = routes->fabric;
    if (routes->addresses[gpu].group != routes->addresses[other].group)
        return false;
    const FabricPort *one = &fabric->ports[fabric->devices[gpu].first_port],
                     *two = &fabric->ports[fabric->devices[other].first_port];
    return one->rate == two->rate && one->delay == two->delay && one->settings == two->settings;
}

/* Of the GPUs on one leaf that have identical links, two represent the rest. Trying all of them
 * would take minutes on a large fabric. */
static uint32_t next_distinct_gpu(const Routes *routes, uint32_t gpu)
{
    uint32_t rails = routes->fabric->gpus_per_server;
    for (gpu++; gpu < routes->fabric->endpoints; gpu++) {
        uint32_t step = gpu > 1 && are_alike(routes, gpu, gpu - 1) ? 1 : rails;
        if (gpu < 2 * step || !are_alike(routes, gpu, gpu - step) ||
            !are_alike(routes, gpu, gpu - 2 * step))
            break;
    }
    return gpu;
}

/* Whether all the links between each two tiers are identical, so that all the paths of a pair of
 * GPUs are too. */
static bool is_regular(const Fabric *fabric)
{
    const FabricPort *first[TIER_CORE + 1] = {0};
    for (const FabricPort *port = fabric->ports; port < fabric->ports + fabric->port_count;
         port++) {
        const Device *own = &fabric->devices[port->device],
                     *peer = &fabric->devices[fabric->ports[port->peer].device];
        const FabricPort **first_of_tier = &first[min_i64(device_tier(own), device_tier(peer))];
        *first_of_tier = *first_of_tier ? *first_of_tier : port;
        if ((*first_of_tier)->rate != port->rate || (*first_of_tier)->delay != port->delay)
            return false;
    }
    return true;
}

Bytes path_largest_bdp(const Routes *routes)
{
    const Fabric *fabric = routes->fabric;
    uint32_t hash_keys = is_regular(fabric) ? 1 : HASH_KEYS_TRIED;
    Bytes largest = 0;
    for (uint32_t from = 0; from < fabric->endpoints; from = next_distinct_gpu(routes, from))
        for (uint32_t to = 0; to < fabric->endpoints; to = next_distinct_gpu(routes, to))
            for (uint32_t hash_key = 0; from != to && hash_key < hash_keys; hash_key++) {
                uint32_t port = routes_first_port(routes, from, to, hash_key);
                if (port != NO_PORT)
                    largest = max_i64(
                        largest, path_bdp(path_measure(routes, port, to, hash_key,
                                                       fabric->ports[port].settings->nic.payload)));
            }
    return largest;
}
