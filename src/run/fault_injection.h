/* Applies the scenario's `faults`, the rerouting that follows from them, and its `changes` at their
 * scheduled times. Each injection happens at the boundary between two of the engine's windows,
 * before the events that have the same time. */
#pragma once

#include "run/network.h"

typedef struct FaultInjector {
    const Topology *topology;
    int64_t seed;
    LIST(Time) times; /* the times of faults and reroutes, sorted and without duplicates */
    size_t done, epochs_done;
    Routes rerouted; /* the routes in force after a reroute; until then their `fabric` is NULL */
    /* The time of the last injection that might break or bypass a deadlock, or UNSET. */
    Time last_unblocking;
    Time last_stall_end;
} FaultInjector;

/* Lists the times at which faults, routes or settings change. Returns false if memory ran out. */
bool fault_injection_plan(FaultInjector *injector, Network *network, const Topology *topology,
                          int64_t seed);

/* Lists the times again, after faults or configuration epochs later than `now` have been added to
 * the topology. Returns false if memory ran out. */
bool fault_injection_replan(FaultInjector *injector, Network *network, Time now);
void fault_injection_free(FaultInjector *injector);

static inline Time next_fault_time(const FaultInjector *injector)
{
    return injector->done < injector->times.count ? injector->times.items[injector->done] : NEVER;
}

static inline Time next_epoch_time(const FaultInjector *injector)
{
    const ConfigEpochs *epochs = &injector->topology->epochs;
    return injector->epochs_done < epochs->count ? epochs->items[injector->epochs_done].from
                                                 : NEVER;
}

static inline Time fault_injection_next_time(const FaultInjector *injector)
{
    return min_i64(next_fault_time(injector), next_epoch_time(injector));
}

/* Applies the next injection, whose time must have come. Returns false if memory ran out. */
bool fault_injection_apply(FaultInjector *injector, Network *network, Transport *transport);
