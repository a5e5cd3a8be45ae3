/* A run that its caller steps, and whose settings it changes between the steps. Stepping changes no
 * result, and each change is added to the scenario, which therefore replays the run. */
#pragma once

#include "run/simulator.h"

/* Start with the first two set and the rest zeroed, and do not move it. */
typedef struct Stepping {
    Scenario *scenario;
    Simulator *sim;
    EpochMaker maker; /* its `fabric` is NULL before the first change */
    size_t values;    /* that the changes have added to the scenario */
} Stepping;

void stepping_free(Stepping *stepping);

/* Simulates for a few milliseconds of wall-clock time, and no further than `until`. Sets
 * `*has_ended` if the run has. */
bool stepping_advance(Stepping *stepping, Time until, bool *has_ended, Error *error);

/* Changes keys from now on. `settings` are as in "ecn.kmin=100KB". `node` is NULL for all. If the
 * change is refused, the run is as it was. */
bool stepping_change(Stepping *stepping, NameList settings, const char *node, Error *error);
