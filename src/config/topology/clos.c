/* Builds the Clos topologies: leaf-spine, rail and rail-only, in two or three tiers. */
#include "config/topology/port_budget.h"
#include "config/topology/routes.h"
#include "config/topology/topology_kinds.h"

#include <math.h>

/* The dimensions of a Clos fabric. A pod is a set of leaves that share spines. In rail-only, each
 * rail is a pod. */
typedef struct Clos {
    bool by_rail, is_rail_only;
    bool has_auto_spines;
    int64_t downlinks, leaves, uplinks;
    int64_t storage_leaves; /* the last of the leaves */
    int64_t pods, leaves_per_pod, spines_per_pod;
    /* Spine n of every pod connects to the cores of group n. */
    int64_t spine_uplinks, cores_per_group;
    uint32_t first_leaf, first_spine, first_core;
} Clos;

static bool choose_downlinks(const Wiring *wiring, Clos *clos)
{
    const Settings *settings = &wiring->scenario->settings;
    const Fabric *fabric = wiring->fabric;
    bool has_model = settings->device.sw.ports != UNSET;
    clos->downlinks = settings->topology.leaf_downlinks;
    if (clos->downlinks != UNSET)
        return true;
    if (clos->is_rail_only && (!has_model || port_budget_fits(settings, fabric->servers, 0))) {
        clos->downlinks = fabric->servers;
        return true;
    }
    if (!has_model)
        return fail_topology(wiring, "",
                             "leaf_downlinks is missing; say how many NICs a leaf takes, or name a "
                             "switch.model whose ports `auto` can split");
    clos->downlinks = port_budget_downlinks(
        settings,
        settings->topology.leaf_uplinks == UNSET ? settings->topology.oversubscription : UNSET,
        clos->by_rail ? 1 : fabric->nics_per_server);
    return clos->downlinks ||
           fail_topology(wiring, "",
                         "the uplinks take all %d of a leaf's ports; use fewer, or a larger switch",
                         (int)settings->device.sw.ports);
}

static bool plan_leaves(const Wiring *wiring, Clos *clos)
{
    const Fabric *fabric = wiring->fabric;
    int64_t rails = fabric->nics_per_server;
    clos->by_rail = wiring->settings->kind != TOPOLOGY_LEAF_SPINE;
    clos->is_rail_only = wiring->settings->kind == TOPOLOGY_RAIL_ONLY;
    if (!choose_downlinks(wiring, clos))
        return false;
    clos->leaves = clos->by_rail ? divide_up(fabric->servers, clos->downlinks) * rails
                                 : divide_up(fabric->servers * rails, clos->downlinks);
    clos->storage_leaves = divide_up(fabric->endpoints - fabric->gpus, clos->downlinks);
    clos->leaves += clos->storage_leaves;
    clos->pods = clos->is_rail_only ? rails : 1;
    clos->leaves_per_pod = clos->leaves / clos->pods;
    return true;
}

static int64_t spine_uplinks_for(const TopologySettings *settings, double downlinks)
{
    if (settings->tiers != 3)
        return 0;
    return max_i64(
        1, llround(downlinks /
                   (settings->core_oversubscription > 0 ? settings->core_oversubscription : 1)));
}

/* If even one link from each leaf is too many, the port budget reports that later. */
static bool choose_fewest_spines(const Wiring *wiring, Clos *clos)
{
    const TopologySettings *settings = wiring->settings;
    int64_t most = port_budget_links(&wiring->scenario->settings, TIER_SPINE),
            leaves =
                settings->tiers == 3 ? max_i64(settings->leaves_per_pod, 1) : clos->leaves_per_pod;
    if (most == UNSET)
        return fail_topology(wiring, "spines",
                             "`auto` needs a switch with a port count; name a switch.model, set "
                             "switch.ports, or give a number");
    for (clos->spines_per_pod = 1; clos->spines_per_pod < clos->uplinks; clos->spines_per_pod++)
        if (leaves * divide_up(clos->uplinks, clos->spines_per_pod) +
                spine_uplinks_for(settings, (double)(leaves * clos->uplinks) /
                                                (double)clos->spines_per_pod) <=
            most)
            break;
    return true;
}

static bool plan_spines(const Wiring *wiring, Clos *clos)
{
    const TopologySettings *settings = wiring->settings;
    if (clos->is_rail_only && clos->leaves_per_pod == 1)
        return true;
    double down =
        (double)clos->downlinks * (double)settings->link_rate / (double)uplink_rate_of(settings);
    clos->uplinks = settings->leaf_uplinks != UNSET
                        ? settings->leaf_uplinks
                        : max_i64(1, llround(down / settings->oversubscription));
    clos->spines_per_pod = settings->spines == UNSET ? clos->uplinks : settings->spines;
    wiring->fabric->oversubscription = down / (double)clos->uplinks;
    clos->has_auto_spines = settings->spines == UNSET &&
                            value_child(scenario_key(wiring->scenario, "topology"), "spines");
    if (clos->has_auto_spines)
        return choose_fewest_spines(wiring, clos);
    if (clos->spines_per_pod > clos->uplinks)
        return fail_topology(wiring, "spines",
                             "a leaf has %d uplinks, so it cannot reach %d spines; "
                             "use fewer spines or more uplinks",
                             (int)clos->uplinks, (int)clos->spines_per_pod);
    return true;
}

/* In a two-tier fabric the keys of the third tier are an error, unless `tiers` was lowered in a
 * later layer. */
static bool check_two_tiers(const Wiring *wiring)
{
    static const char *const keys[] = {"leaves_per_pod", "core_oversubscription"};
    const Value *topology = scenario_key(wiring->scenario, "topology");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const Value *value = value_child(topology, keys[i]);
        if (value && value->origin.layer >= value_child(topology, "tiers")->origin.layer)
            return fail_at(value, wiring->error,
                           "it needs three tiers; add tiers: 3, or remove it");
    }
    return true;
}

static bool plan_cores(const Wiring *wiring, Clos *clos)
{
    const TopologySettings *settings = wiring->settings;
    if (settings->tiers != 3)
        return check_two_tiers(wiring);
    if (settings->leaves_per_pod == UNSET)
        return fail_topology(wiring, "tiers", "three tiers need leaves_per_pod; add it");
    clos->leaves_per_pod = settings->leaves_per_pod;
    clos->pods = divide_up(clos->leaves, clos->leaves_per_pod);

    double down = (double)(clos->leaves_per_pod * clos->uplinks) / (double)clos->spines_per_pod;
    clos->spine_uplinks = spine_uplinks_for(settings, down);
    wiring->fabric->core_oversubscription = down / (double)clos->spine_uplinks;
    /* The fewest cores that share a spine's uplinks evenly and have no more ports than a spine uses
     * or, with `spines: auto`, than their model has. */
    int64_t spine_ports = llround(down) + clos->spine_uplinks,
            core_ports = port_budget_links(&wiring->scenario->settings, TIER_CORE);
    spine_ports = clos->has_auto_spines && core_ports != UNSET ? core_ports : spine_ports;
    clos->cores_per_group =
        min_i64(divide_up(clos->pods * clos->spine_uplinks, spine_ports), clos->spine_uplinks);
    while (clos->spine_uplinks % clos->cores_per_group)
        clos->cores_per_group++;
    return true;
}

static bool add_tiers(Wiring *wiring, Clos *clos)
{
    clos->first_leaf = wiring_next_switch(wiring);
    clos->first_spine = clos->first_leaf + (uint32_t)clos->leaves;
    clos->first_core = clos->first_spine + (uint32_t)(clos->pods * clos->spines_per_pod);
    return wiring_add_switches(wiring, "leaf", clos->leaves) &&
           wiring_add_switches(wiring, "spine", clos->pods * clos->spines_per_pod) &&
           wiring_add_switches(wiring, "core", clos->spines_per_pod * clos->cores_per_group);
}

/* Spreads `links` links from one switch over `count` others that start at `first`. */
static bool fan_out(Wiring *wiring, int64_t from, int64_t links, int64_t first, int64_t count)
{
    for (int64_t i = 0; i < links; i++) {
        Link link = wiring_default_link(wiring, (uint32_t)from, (uint32_t)(first + i % count),
                                        uplink_rate_of(wiring->settings));
        if (!wiring_add_link(wiring, link))
            return false;
    }
    return true;
}

static bool add_links(Wiring *wiring, const Clos *clos)
{
    const Fabric *fabric = wiring->fabric;
    int64_t rails = fabric->nics_per_server;
    if (!wiring_check_link_count(wiring,
                                 (double)(fabric->servers * rails + fabric->endpoints -
                                          fabric->gpus + clos->leaves * clos->uplinks +
                                          clos->pods * clos->spines_per_pod * clos->spine_uplinks)))
        return false;
    if (!routes_check_size(fabric, (int64_t)wiring->switch_names.count * fabric->planes,
                           clos->leaves, wiring->error)) {
        value_locate(scenario_key(wiring->scenario, "topology"), true, wiring->error);
        return false;
    }
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++) {
        if (fabric_nic_of(fabric, gpu) != gpu)
            continue;
        int64_t server = fabric_server_of(fabric, gpu), rail = fabric_rail_of(fabric, gpu);
        int64_t leaf = gpu >= fabric->gpus ? clos->leaves - clos->storage_leaves +
                                                 (gpu - fabric->gpus) / clos->downlinks
                       : clos->by_rail ? server / clos->downlinks * rails + rail
                                       : (server * rails + rail) / clos->downlinks;
        Link link = wiring_default_link(wiring, gpu, clos->first_leaf + (uint32_t)leaf,
                                        wiring->settings->link_rate);
        if (!wiring_add_link(wiring, link))
            return false;
    }
    for (int64_t leaf = 0; leaf < clos->leaves; leaf++) {
        int64_t pod = clos->is_rail_only ? leaf % rails : leaf / clos->leaves_per_pod;
        if (!fan_out(wiring, clos->first_leaf + leaf, clos->uplinks,
                     clos->first_spine + pod * clos->spines_per_pod, clos->spines_per_pod))
            return false;
    }
    for (int64_t spine = 0; spine < clos->pods * clos->spines_per_pod; spine++) {
        int64_t group = spine % clos->spines_per_pod;
        if (!fan_out(wiring, clos->first_spine + spine, clos->spine_uplinks,
                     clos->first_core + group * clos->cores_per_group, clos->cores_per_group))
            return false;
    }
    return true;
}

bool wire_clos(Wiring *wiring)
{
    Clos clos = {0};
    return plan_leaves(wiring, &clos) && plan_spines(wiring, &clos) && plan_cores(wiring, &clos) &&
           add_tiers(wiring, &clos) && add_links(wiring, &clos);
}
