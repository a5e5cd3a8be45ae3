#include "config/topology/topology.h"

#include "config/topology/memory_estimate.h"
#include "config/topology/node_ids.h"
#include "config/topology/port_budget.h"
#include "config/topology/port_settings.h"
#include "config/topology/topology_kinds.h"
#include "core/base/memory_limit.h"

#include <math.h>
#include <stdlib.h>

#define VXLAN_BYTES 50 /* the outer Ethernet, IP and UDP headers, and the VXLAN header */

static bool wire(Wiring *wiring)
{
    const TopologySettings *settings = wiring->settings;
    wiring->delay = settings->link_delay != UNSET ? settings->link_delay
                                                  : llround(settings->cable * TIME_PER_METRE);
    wiring->uplink_delay = settings->uplink_cable < 0
                               ? wiring->delay
                               : llround(settings->uplink_cable * TIME_PER_METRE);
    if (settings->kind == TOPOLOGY_CUSTOM)
        return wire_custom(wiring);
    if (settings->servers == UNSET)
        return fail_topology(wiring, "", "servers is missing; say how many there are");
    if (!wiring_set_servers(wiring, settings->servers))
        return false;
    if (settings->kind == TOPOLOGY_STAR || settings->kind == TOPOLOGY_RING)
        return wire_ring(wiring, settings->kind == TOPOLOGY_STAR ? 1 : settings->switches);
    return wire_clos(wiring);
}

static Fabric empty_fabric(const Settings *settings)
{
    Fabric fabric = {.oversubscription = NAN,
                     .core_oversubscription = NAN,
                     .planes = (uint32_t)settings->topology.planes,
                     .framing = settings->framing,
                     .overlay_bytes = settings->topology.overlay == OVERLAY_VXLAN ? VXLAN_BYTES : 0,
                     .credit_based =
                         settings->credits.enabled ? settings->device.pfc.priorities : 0,
                     .credit_buffer = settings->credits.buffer,
                     .memory_limit = memory_limit_bytes()};
    for (size_t i = 0; i < settings->flows.count; i++)
        fabric.carries_tcp |= settings->flows.items[i].transport == TRANSPORT_TCP;
    for (size_t i = 0; i < settings->ccs.count; i++) {
        const RocesimCongestionControl *cc = cc_of(&settings->ccs.items[i]);
        fabric.cc_header_bytes = max_i64(fabric.cc_header_bytes, cc ? cc->data_bytes : 0);
    }
    return fabric;
}

static bool build_routes(Topology *topology, int64_t seed, Error *error)
{
    Fabric *fabric = &topology->fabric;
    const Routes *routes = &topology->routes;
    fabric->table_bytes = topology->epochs.count ? (double)fabric->arena.total_bytes : 0;
    if (!routes_build(&topology->routes, fabric, seed, &topology->faults, UNSET, error))
        return false;
    /* A fault that changes the routes builds more tables: one set for the run, and one for the
     * search for buffer cycles. */
    fabric->table_bytes +=
        (double)(routes->arena.total_bytes + routes->ports.capacity * sizeof *routes->ports.items) *
        (faults_change_routes(&topology->faults) ? 3 : 1);
    return memory_estimate_check(fabric, (MemoryEstimate){0}, error);
}

bool topology_build(Topology *topology, const Scenario *scenario, Error *error)
{
    *topology = (Topology){.fabric = empty_fabric(&scenario->settings)};
    Fabric *fabric = &topology->fabric;
    Wiring wiring = {.scenario = scenario,
                     .settings = &scenario->settings.topology,
                     .fabric = fabric,
                     .error = error};
    bool wired = wire(&wiring) && wire_other_planes(&wiring) && wiring_assemble(&wiring);
    free(wiring.switch_names.items);
    free(wiring.links.items);
    /* A ring has one tier, even where a switch has no servers. */
    for (uint32_t i = 0; wired && wiring.settings->kind == TOPOLOGY_RING && i < fabric->switches;
         i++)
        fabric->devices[fabric->endpoints + i].height = TIER_LEAF;
    if (!wired || !node_ids_assign(fabric, scenario, error) ||
        !port_assignment_make(fabric, scenario, &fabric->arena, error) ||
        !port_budget_check(fabric, scenario, error) ||
        !bill_make(&topology->bill, fabric, scenario, error) ||
        !config_epochs_build(&topology->epochs, fabric, scenario, error) ||
        !faults_resolve(&topology->faults, fabric, scenario, error) ||
        !subtrees_build(&topology->subtrees, fabric, error))
        return false;
    topology->bisection = subtrees_bisection(&topology->subtrees, fabric);
    /* Any bisection of a ring crosses two links. */
    if (wiring.settings->kind == TOPOLOGY_RING)
        topology->bisection = fmin(topology->bisection,
                                   2.0 * fabric->planes * (double)uplink_rate_of(wiring.settings));
    if (build_routes(topology, scenario->settings.seed, error))
        return true;
    value_locate(scenario_key(scenario, "topology"), true, error);
    return false;
}

void topology_free(Topology *topology)
{
    free(topology->epochs.items);
    routes_free(&topology->routes);
    fabric_free(&topology->fabric);
}

bool topology_may_cycle(const Topology *topology, const TopologySettings *settings)
{
    return settings->kind == TOPOLOGY_RING || settings->kind == TOPOLOGY_CUSTOM ||
           faults_change_routes(&topology->faults);
}
