#include "run/reconfigure.h"

#include <stdlib.h>

/* Headroom is reserved only once, when the run is built, so a change that makes another priority
 * lossless is refused. */
static bool build_epochs(ConfigEpochs *epochs, Fabric *fabric, const Scenario *scenario,
                         Error *error)
{
    PriorityMask *lossless = arena_array(&fabric->arena, PriorityMask, fabric->port_count);
    if (!lossless)
        return fail_memory(error);
    for (uint32_t port = 0; port < fabric->port_count; port++)
        lossless[port] = fabric->ports[port].ever_lossless;
    bool is_built = config_epochs_build(epochs, fabric, scenario, error), needs_headroom = false;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        needs_headroom |= fabric->ports[port].ever_lossless != lossless[port];
        fabric->ports[port].ever_lossless = lossless[port];
    }
    return is_built && (!needs_headroom ||
                        fail_input(error, "no headroom was set aside for that; start with PFC on"));
}

bool simulator_reconfigure(Simulator *sim, const Scenario *scenario, Error *error)
{
    Topology *topology = &sim->topology;
    ConfigEpochs epochs = {0};
    Faults faults;
    if (!build_epochs(&epochs, &topology->fabric, scenario, error) ||
        !faults_resolve(&faults, &topology->fabric, scenario, error)) {
        free(epochs.items);
        return false;
    }
    free(topology->epochs.items);
    topology->epochs = epochs;
    topology->faults = faults;
    sim->scenario = scenario;
    sim->termination.may_deadlock = topology_may_cycle(topology, &scenario->settings.topology);
    for (uint32_t i = 0; i < topology->fabric.switches; i++)
        switch_allocate_watchdogs(&sim->network.switches[i], &sim->network.arena, topology);
    sim->is_out_of_memory = !fault_injection_replan(&sim->injector, &sim->network, sim->now) ||
                            sim->network.arena.failed;
    return !sim->is_out_of_memory || fail_memory(error);
}
