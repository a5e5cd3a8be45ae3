#include "config/topology/wiring.h"

#include "config/topology/memory_estimate.h"

/* A node's ports are numbered in 16 bits. */
enum { MAX_SWITCHES = 1 << 16, MAX_LINKS = 1 << 23, MAX_NODE_PORTS = UINT16_MAX };

bool wiring_set_servers(Wiring *wiring, int64_t servers)
{
    int64_t per_server = wiring->settings->gpus_per_server;
    if (servers * per_server > MAX_GPUS)
        return fail_topology(wiring, "servers", "that is over the limit of %d GPUs; use fewer",
                             MAX_GPUS);
    const TopologySettings *settings = wiring->settings;
    int64_t storage = max_i64(settings->storage_nodes, (int64_t)settings->storage_names.count);
    if (storage > MAX_STORAGE_NODES)
        return fail_topology(wiring, "storage_names", "that is over the limit of %d; use fewer",
                             MAX_STORAGE_NODES);
    Fabric *fabric = wiring->fabric;
    fabric->servers = (uint32_t)servers;
    fabric->gpus_per_server = (uint32_t)per_server;
    fabric->nics_per_server = (uint32_t)wiring->scenario->settings.server.nics;
    fabric->gpus = (uint32_t)(servers * per_server);
    fabric->endpoints = fabric->gpus + (uint32_t)storage;
    fabric->gpus_per_domain = (uint32_t)wiring->scenario->settings.server.nvlink_domain;
    fabric->domains = (uint32_t)divide_up(fabric->gpus, fabric->gpus_per_domain);
    fabric->hosts = fabric->domains + (uint32_t)storage;
    fabric->has_gpu_names = settings->gpu_names.count > 0;
    return true;
}

uint32_t wiring_next_switch(const Wiring *wiring)
{
    return wiring->fabric->endpoints + (uint32_t)wiring->switch_names.count;
}

bool wiring_add_switch(Wiring *wiring, const char *name)
{
    if (wiring->switch_names.count == MAX_SWITCHES)
        return fail_topology(wiring, "", "it needs over %d switches, the limit; use larger ones",
                             MAX_SWITCHES);
    return (name && array_push(&wiring->switch_names, name)) || fail_memory(wiring->error);
}

bool wiring_add_switches(Wiring *wiring, const char *prefix, int64_t count)
{
    for (int i = 0; i < count; i++)
        if (!wiring_add_switch(wiring, arena_printf(&wiring->fabric->arena, "%s%d", prefix, i)))
            return false;
    return true;
}

bool wiring_check_link_count(const Wiring *wiring, double count)
{
    count *= wiring->fabric->planes;
    if (count > MAX_LINKS)
        return fail_topology(wiring, "",
                             "it needs %.0f links, over the limit of %d; make it smaller", count,
                             MAX_LINKS);
    return memory_estimate_check_at(scenario_key(wiring->scenario, "topology"), wiring->fabric,
                                    wiring->error, .links = count);
}

bool wiring_add_link(Wiring *wiring, Link link)
{
    return array_push(&wiring->links, link) || fail_memory(wiring->error);
}

static FabricPort make_port(const Wiring *wiring, Link link, uint32_t device, uint32_t peer)
{
    const ServerSettings *server = &wiring->scenario->settings.server;
    Rate host_rate = link.rate;
    if (device < wiring->fabric->gpus && server->pcie != UNSET)
        host_rate = min_i64(host_rate, server->pcie / wiring->fabric->planes);
    if (device < wiring->fabric->gpus && server->nic_locality == NIC_REMOTE)
        host_rate = (Rate)((double)host_rate * server->remote_share);
    return (FabricPort){device,
                        peer,
                        link.rate,
                        link.delay,
                        link.loss,
                        host_rate,
                        .name = device == link.a ? link.a_port : link.b_port};
}

static void create_ports(const Wiring *wiring)
{
    Fabric *fabric = wiring->fabric;
    for (size_t i = 0; i < wiring->links.count; i++) {
        fabric->devices[wiring->links.items[i].a].port_count++;
        fabric->devices[wiring->links.items[i].b].port_count++;
    }
    uint32_t next = 0;
    for (uint32_t i = 0; i < fabric_device_count(fabric); i++) {
        fabric->devices[i].id = i;
        fabric->devices[i].first_port = next;
        next += fabric->devices[i].port_count;
        fabric->devices[i].port_count = 0;
    }
    for (size_t i = 0; i < wiring->links.count; i++) {
        Link link = wiring->links.items[i];
        uint32_t at_a = fabric->devices[link.a].first_port + fabric->devices[link.a].port_count++;
        uint32_t at_b = fabric->devices[link.b].first_port + fabric->devices[link.b].port_count++;
        fabric->ports[at_a] = make_port(wiring, link, link.a, at_b);
        fabric->ports[at_b] = make_port(wiring, link, link.b, at_a);
    }
}

static bool compute_heights(const Wiring *wiring, uint32_t *queue)
{
    Fabric *fabric = wiring->fabric;
    uint32_t queued = 0;
    for (; queued < fabric->endpoints; queued++)
        queue[queued] = queued;
    for (uint32_t i = 0; i < queued; i++) {
        const Device *device = &fabric->devices[queue[i]];
        for (uint32_t port = 0; port < device->port_count; port++) {
            uint32_t peer = fabric_peer_device(fabric, device->first_port + port);
            if (peer >= fabric->endpoints && !fabric->devices[peer].height) {
                fabric->devices[peer].height = device->height + 1;
                queue[queued++] = peer;
            }
        }
    }
    for (uint32_t i = fabric->endpoints; i < fabric_device_count(fabric); i++)
        if (!fabric->devices[i].height)
            return fail_topology(wiring, "links",
                                 "no GPU can reach %.100s; link it, or check its spelling",
                                 fabric->devices[i].name);
    return true;
}

static bool check_port_counts(const Wiring *wiring)
{
    const Fabric *fabric = wiring->fabric;
    for (uint32_t node = 0; node < fabric->hosts + fabric->switches; node++) {
        uint32_t first = fabric_first_port_of_node(fabric, node);
        uint32_t count = fabric_first_port_of_node(fabric, node + 1) - first;
        if (count > MAX_NODE_PORTS)
            return fail_topology(
                wiring, "", "%.100s would have %u ports, over the limit of %d; add a tier",
                fabric->devices[fabric->ports[first].device].name, count, MAX_NODE_PORTS);
    }
    return true;
}

const char *wiring_endpoint_name(const Wiring *wiring, uint32_t endpoint)
{
    bool is_gpu = endpoint < wiring->fabric->gpus;
    NameList given = is_gpu ? wiring->settings->gpu_names : wiring->settings->storage_names;
    uint32_t number = is_gpu ? endpoint : endpoint - wiring->fabric->gpus;
    return number < given.count
               ? given.items[number]
               : arena_printf(&wiring->fabric->arena, "%s%u", is_gpu ? "gpu" : "storage", number);
}

bool wiring_assemble(Wiring *wiring)
{
    Fabric *fabric = wiring->fabric;
    Arena *arena = &fabric->arena;
    fabric->switches = (uint32_t)wiring->switch_names.count;
    fabric->port_count = 2 * (uint32_t)wiring->links.count;
    fabric->devices = arena_array(arena, Device, fabric_device_count(fabric));
    fabric->ports = arena_array(arena, FabricPort, fabric->port_count);
    uint32_t *queue = arena_array(arena, uint32_t, fabric_device_count(fabric));
    for (uint32_t i = 0; i < fabric_device_count(fabric) && !arena->failed; i++)
        fabric->devices[i].name = i < fabric->endpoints
                                      ? wiring_endpoint_name(wiring, i)
                                      : wiring->switch_names.items[i - fabric->endpoints];
    if (arena->failed)
        return fail_memory(wiring->error);
    create_ports(wiring);
    return check_port_counts(wiring) && compute_heights(wiring, queue);
}
