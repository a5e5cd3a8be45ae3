/* Orders a job's GPUs into ranks. */
#pragma once

#include "scenario/scenario.h"
#include "topology/fabric.h"
#include "workload/schedule.h"

/* Sets the collective's ranks and places for the scenario's job number `job`. */
bool placement_make(Arena *arena, const Scenario *scenario, const Fabric *fabric, size_t job,
                    Collective *collective, Error *error);
