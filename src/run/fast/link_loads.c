#include "run/fast/link_loads.h"

#include <math.h>

/* A round trip on an idle fabric, so that a tiny call has a nominal time too. */
#define LEAST_SECONDS 5e-6

enum { MAX_PATH_HOPS = 64 };

/* Returns a number that is the same for the ports between one subtree and the tier above it in one
 * direction, or -1 for any other port. */
static int64_t pool_of(const Topology *topology, uint32_t port)
{
    const Fabric *fabric = &topology->fabric;
    uint32_t from = fabric->ports[port].device, to = fabric_peer_device(fabric, port);
    bool is_up = fabric->devices[from].height < fabric->devices[to].height;
    uint32_t lower = is_up ? from : to, height = fabric->devices[lower].height;
    if (fabric->devices[from].height == fabric->devices[to].height || height < 1 ||
        height > SUBTREE_LEVELS)
        return -1;
    int64_t subtree = topology->subtrees.subtree_of[height - 1][lower];
    return (subtree * SUBTREE_LEVELS + height - 1) * 2 + is_up;
}

bool link_loads_init(LinkLoads *loads, Arena *arena, const Topology *topology,
                     const Communicators *communicators)
{
    const Fabric *fabric = &topology->fabric;
    uint32_t ports = fabric->port_count;
    *loads = (LinkLoads){topology,
                         communicators,
                         .link_of_port = arena_array(arena, uint32_t, ports),
                         .rate = arena_array(arena, double, ports),
                         .scratch = arena_array(arena, LinkLoad, ports),
                         .touched = arena_array(arena, uint32_t, ports),
                         .port_rate = arena_array(arena, Rate, ports)};
    for (size_t i = 0; i < communicators->list.count; i++) {
        SkippedBytes *skipped = &loads->skipped[communicators->list.items[i]->job->priority];
        if (!skipped->ended)
            *skipped = (SkippedBytes){
                arena_array(arena, LinkLoad, ports), arena_array(arena, LinkLoad, ports),
                arena_array(arena, LinkLoad, ports), arena_array(arena, LinkLoad, ports)};
    }
    uint32_t *first_of_pool =
        arena_array(arena, uint32_t, (size_t)fabric_device_count(fabric) * SUBTREE_LEVELS * 2);
    if (arena->failed)
        return false;
    for (uint32_t port = 0; port < ports; port++) {
        int64_t pool = communicators->transport->sprays ? pool_of(topology, port) : -1;
        if (pool >= 0 && !first_of_pool[pool])
            first_of_pool[pool] = port + 1;
        loads->link_of_port[port] = pool < 0 ? port : first_of_pool[pool] - 1;
    }
    link_loads_set_routes(loads, &topology->routes, UNSET);
    return true;
}

LinkLoad link_loads_of_port(const LinkLoads *loads, const SkippedBytes *skipped, uint32_t port)
{
    LinkLoad total = skipped->before[port];
    if (!loads->port_rate[port])
        return total;
    uint32_t link = loads->link_of_port[port];
    double share = (double)loads->port_rate[port] / loads->rate[link];
    total.wire_bytes +=
        share * (skipped->ended[link].wire_bytes + skipped->under_way[link].wire_bytes);
    total.payload += share * (skipped->ended[link].payload + skipped->under_way[link].payload);
    return total;
}

void link_loads_set_routes(LinkLoads *loads, const Routes *routes, Time now)
{
    const Fabric *fabric = &loads->topology->fabric;
    for (SkippedBytes *skipped = loads->skipped; skipped < loads->skipped + PRIORITIES; skipped++) {
        if (!skipped->ended || !loads->routes)
            continue;
        memset(skipped->under_way, 0, fabric->port_count * sizeof *skipped->under_way);
        for (uint32_t port = 0; port < fabric->port_count; port++)
            skipped->before[port] = link_loads_of_port(loads, skipped, port);
        memset(skipped->ended, 0, fabric->port_count * sizeof *skipped->ended);
    }
    memset(loads->rate, 0, fabric->port_count * sizeof *loads->rate);
    loads->routes = routes;
    faults_usable_rates(&loads->topology->faults, fabric, now, loads->port_rate);
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        loads->port_rate[port] *= !routes->is_down[port];
        loads->rate[loads->link_of_port[port]] += (double)loads->port_rate[port];
    }
}

/* Adds a queue pair's payload along its path from `first`. Returns the number of links touched so
 * far. */
static size_t add_path(LinkLoads *loads, size_t touched, uint32_t queue_pair, uint32_t first,
                       int protocol, double payload)
{
    const Transport *transport = loads->communicators->transport;
    const Fabric *fabric = &loads->topology->fabric;
    const Sender *sender = &transport->senders[queue_pair];
    const Protocol *format = protocol_of(protocol);
    double bytes = payload * (double)format->line_bytes / (double)format->line_payload;
    uint32_t hash_key = transport_hash_key(transport, queue_pair, false), hops = 0;
    for (uint32_t port = first; port != NO_PORT && hops++ < MAX_PATH_HOPS;
         port = routes_next_port(loads->routes, port, sender->to, hash_key)) {
        LinkLoad *load = &loads->scratch[loads->link_of_port[port]];
        if (load->payload == 0)
            loads->touched[touched++] = load->link = loads->link_of_port[port];
        Bytes overhead =
            fabric->framing.header + fabric->framing.gap + fabric_overlay_on(fabric, port);
        load->wire_bytes += bytes * (1 + (double)overhead / sender->mtu);
        load->payload += payload;
    }
    return touched;
}

bool link_loads_of_call(LinkLoads *loads, Arena *arena, CallProfile *profile)
{
    const Fabric *fabric = &loads->topology->fabric;
    size_t touched = 0;
    for (const SetLoad *load = profile->sets.items;
         load < profile->sets.items + profile->sets.count; load++) {
        const QueuePairSet *set = &loads->communicators->queue_pair_sets.items[load->set];
        for (uint32_t i = set->first_queue_pair; i < set->first_queue_pair + set->queue_pairs;
             i++) {
            DataPorts ports =
                transport_data_ports(loads->communicators->transport, loads->routes, i);
            for (uint32_t plane = 0; plane < ports.count; plane++)
                touched = add_path(loads, touched, i, ports.items[plane],
                                   profile->call->collective.protocol,
                                   (double)load->payload / set->queue_pairs / ports.count);
        }
    }
    profile->links.items = arena_array(arena, LinkLoad, touched);
    profile->links.count = profile->links.items ? touched : 0;
    double busiest = 0, nic_bytes = 0;
    for (size_t i = 0; i < profile->links.count; i++) {
        LinkLoad *load = &profile->links.items[i];
        *load = loads->scratch[loads->touched[i]];
        loads->scratch[load->link] = (LinkLoad){0};
        load->seconds =
            loads->rate[load->link] > 0 ? 8 * load->wire_bytes / loads->rate[load->link] : 0;
        busiest = fmax(busiest, load->seconds);
        if (fabric->ports[load->link].device < fabric->endpoints)
            nic_bytes = fmax(nic_bytes, load->payload * fabric->planes);
    }
    profile->nominal = busiest + LEAST_SECONDS;
    profile->nic_bytes = nic_bytes;
    return profile->links.items != NULL;
}

void link_loads_add(LinkLoad *totals, const CallProfile *profile, double share)
{
    for (const LinkLoad *load = profile->links.items;
         load < profile->links.items + profile->links.count; load++) {
        totals[load->link].wire_bytes += share * load->wire_bytes;
        totals[load->link].payload += share * load->payload;
    }
}
