#include "topology/topology.h"

#include "topology/node_ids.h"
#include "topology/port_settings.h"
#include "topology/shapes.h"

#include <math.h>
#include <stdlib.h>

#define TIME_PER_METRE (5 * NANOSECOND)

static bool wire(Wiring *wiring)
{
    const TopologySettings *settings = wiring->settings;
    wiring->delay = settings->link_delay != UNSET ? settings->link_delay
                                                  : llround(settings->cable * TIME_PER_METRE);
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

bool topology_build(Topology *topology, const Scenario *scenario, Error *error)
{
    *topology = (Topology){.fabric = {.oversubscription = NAN,
                                      .core_oversubscription = NAN,
                                      .framing = scenario->settings.framing}};
    Fabric *fabric = &topology->fabric;
    Wiring wiring = {.scenario = scenario,
                     .settings = &scenario->settings.topology,
                     .fabric = fabric,
                     .error = error};
    bool wired = wire(&wiring) && wiring_assemble(&wiring);
    free(wiring.switch_names.items);
    free(wiring.links.items);
    /* A ring has one tier, even where a switch has no servers. */
    for (uint32_t i = 0; wired && wiring.settings->kind == TOPOLOGY_RING && i < fabric->switches;
         i++)
        fabric->devices[fabric->gpus + i].height = TIER_LEAF;
    if (!wired || !node_ids_assign(fabric, scenario, error) ||
        !port_settings_assign(fabric, scenario, error) ||
        !stages_build(&topology->stages, fabric, scenario, error) ||
        !faults_resolve(&topology->faults, fabric, scenario, error) ||
        !cuts_find(&topology->cuts, fabric, error))
        return false;
    topology->bisection = cuts_bisection(&topology->cuts, fabric);
    /* Any halving of a ring cuts it twice. */
    if (wiring.settings->kind == TOPOLOGY_RING)
        topology->bisection =
            fmin(topology->bisection, 2 * (double)uplink_rate_of(wiring.settings));
    if (routes_build(&topology->routes, fabric, scenario->settings.seed, &topology->faults, UNSET,
                     error))
        return true;
    value_locate(scenario_key(scenario, "topology"), true, error);
    return false;
}

void topology_free(Topology *topology)
{
    routes_free(&topology->routes);
    fabric_free(&topology->fabric);
}

bool topology_may_cycle(const Topology *topology, const TopologySettings *settings)
{
    return settings->kind == TOPOLOGY_RING || settings->kind == TOPOLOGY_CUSTOM ||
           faults_include(&topology->faults, FAULT_LINK_DOWN) ||
           faults_include(&topology->faults, FAULT_ROUTE);
}
