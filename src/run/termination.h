/* Termination detection: decides whether a run is over, and with what outcome. */
#pragma once

#include "run/deadlock.h"
#include "run/fault_injection.h"

typedef struct Termination {
    const Network *network;
    const Workload *workload;
    const FaultInjector *injector;
    /* False if routes only go up and then down, so that deadlock detection can be skipped. */
    bool may_deadlock;
    /* False in the live view, where the user may yet clear a deadlock or a stall. */
    bool ends_when_stuck;
    Time limit;
    Time next_check;
    Deadlocks deadlocks;
    bool has_ended;
    Outcome outcome;
    Time end;
} Termination;

void termination_init(Termination *termination, const Network *network, const Workload *workload,
                      const FaultInjector *injector, const Settings *settings);
void termination_free(Termination *termination);

/* Checks whether the run is over, and if so sets `has_ended`, `outcome` and `end`. Call it at
 * `next_check` and before each fault injection. Returns false if memory ran out. */
bool termination_check(Termination *termination, Time now);

/* Sets `next_check`. The times of the checks depend only on the simulated state, so a run ends at
 * the same time under any scheduler or trace setting. */
void termination_schedule_check(Termination *termination, Time now);
