/* Builds a custom topology from the links that the scenario lists. */
#include "config/scenario/gpu_set.h"
#include "config/topology/topology_kinds.h"

#include <math.h>
#include <search.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 100 };

typedef struct NamedDevice {
    const char *name;
    uint32_t device;
} NamedDevice;

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(((const NamedDevice *)a)->name, ((const NamedDevice *)b)->name);
}

/* The callback for tdestroy. The arena owns the entries, so there is nothing to free. */
static void free_nothing(void *named)
{
    (void)named;
}

static bool count_servers(Wiring *wiring)
{
    const TopologySettings *settings = wiring->settings;
    int64_t gpus = (int64_t)settings->gpu_names.count;
    for (size_t i = 0; i < 2 * settings->links.count; i++) {
        const LinkSettings *link = &settings->links.items[i / 2];
        uint32_t gpu;
        if (gpu_name_parse(i % 2 ? link->b : link->a, &gpu))
            gpus = max_i64(gpus, gpu + 1);
    }
    if (!gpus)
        return fail_topology(wiring, "links",
                             "no link has a GPU; name the hosts gpu0, gpu1 and so on");
    int64_t servers = divide_up(gpus, settings->gpus_per_server);
    if (settings->servers != UNSET && settings->servers < servers)
        return fail_topology(wiring, "servers",
                             "the links go up to gpu%d, which takes %d servers; "
                             "raise this or remove it",
                             (int)gpus - 1, (int)servers);
    return wiring_set_servers(wiring, max_i64(servers, settings->servers));
}

/* Sets `*device` to the device with this name. If there is none yet, `*device` gets the name. */
static bool find_or_name(Wiring *wiring, void **devices, const char *name, uint32_t *device)
{
    if (!name)
        return fail_memory(wiring->error);
    if (!*name || strlen(name) > MAX_NAME_LENGTH)
        return fail_topology(wiring, "links", "'%.100s' cannot name a device; use 1 to %d bytes",
                             name, MAX_NAME_LENGTH);
    NamedDevice candidate = {name, *device};
    NamedDevice *stored = arena_copy(&wiring->fabric->arena, &candidate, 1, sizeof candidate);
    NamedDevice **found = stored ? tsearch(stored, devices, compare_names) : NULL;
    if (!found)
        return fail_memory(wiring->error);
    *device = (*found)->device;
    return true;
}

static bool name_endpoints(Wiring *wiring, void **devices)
{
    const Fabric *fabric = wiring->fabric;
    for (uint32_t i = 0; i < fabric->endpoints; i++) {
        if (i < fabric->gpus && i >= wiring->settings->gpu_names.count)
            continue;
        const char *name = wiring_endpoint_name(wiring, i);
        uint32_t device = i;
        if (!find_or_name(wiring, devices, name, &device))
            return false;
        if (device != i || (gpu_name_parse(name, &device) && device != i))
            return fail_topology(wiring, i < fabric->gpus ? "gpu_names" : "storage_names",
                                 "%.100s would name two devices; rename one", name);
    }
    return true;
}

/* Finds the device that one end of a link names. A switch is added the first time that it is
 * named. */
static bool find_end(Wiring *wiring, void **devices, const char *name, uint32_t *device)
{
    if (gpu_name_parse(name, device))
        return true;
    *device = wiring_next_switch(wiring);
    return find_or_name(wiring, devices, name, device) &&
           (*device != wiring_next_switch(wiring) || wiring_add_switch(wiring, name));
}

static bool add_link(Wiring *wiring, void **devices, size_t index)
{
    const LinkSettings *given = &wiring->settings->links.items[index];
    uint32_t a, b;
    if (!find_end(wiring, devices, given->a, &a) || !find_end(wiring, devices, given->b, &b))
        return false;
    uint32_t lower = (uint32_t)min_i64(a, b);
    if (a == b || (lower < wiring->fabric->gpus && fabric_nic_of(wiring->fabric, lower) != lower))
        return fail_at(scenario_key(wiring->scenario, "topology.links.%zu", index), wiring->error,
                       a == b ? "it joins %.100s to itself; change one end"
                              : "%.100s shares the NIC of an earlier GPU, so it has no link of its "
                                "own; remove this link, or server.nics",
                       a == lower ? given->a : given->b);
    Link link = wiring_default_link(
        wiring, a, b, given->rate == UNSET ? wiring->settings->link_rate : given->rate);
    link.delay = given->delay != UNSET ? given->delay
                 : given->cable >= 0   ? llround(given->cable * TIME_PER_METRE)
                                       : link.delay;
    link.loss = given->loss < 0 ? link.loss : given->loss;
    link.a_port = given->a_port;
    link.b_port = given->b_port;
    for (int64_t copy = 0; copy < given->count; copy++)
        if (!wiring_add_link(wiring, link))
            return false;
    return true;
}

static bool add_links(Wiring *wiring, void **devices)
{
    const TopologySettings *settings = wiring->settings;
    double count = 0;
    for (size_t i = 0; i < settings->links.count; i++)
        count += (double)settings->links.items[i].count;
    if (!wiring_check_link_count(wiring, count))
        return false;
    for (size_t i = 0; i < settings->links.count; i++)
        if (!add_link(wiring, devices, i))
            return false;
    return true;
}

/* Fails if the general `key` was set in a later layer than the links but has no effect, because
 * every link has `own_key`. */
static bool check_not_hidden(const Wiring *wiring, const char *key, const char *own_key)
{
    const Value *topology = scenario_key(wiring->scenario, "topology");
    const Value *general = value_child(topology, key), *links = value_child(topology, "links");
    if (!general || general->origin.layer <= links->origin.layer)
        return true;
    for (const Value *link = links->first; link; link = link->next)
        if (!value_child(link, own_key) &&
            !(!strcmp(own_key, "delay") && value_child(link, "cable")))
            return true;
    return fail_at(general, wiring->error,
                   "it would change nothing, because every link has its own %s; "
                   "set topology.links.N.%s instead",
                   own_key, own_key);
}

bool wire_custom(Wiring *wiring)
{
    void *devices = NULL;
    bool wired =
        count_servers(wiring) && name_endpoints(wiring, &devices) && add_links(wiring, &devices);
    tdestroy(devices, free_nothing);
    return wired && check_not_hidden(wiring, "link_rate", "rate") &&
           check_not_hidden(wiring, "link_delay", "delay") &&
           check_not_hidden(wiring, "cable", "delay") &&
           check_not_hidden(wiring, "uplink_cable", "delay") &&
           check_not_hidden(wiring, "link_loss", "loss");
}
