/* Gives each job its GPUs, as a cluster's scheduler does: those that it names, or so many free
 * servers. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

/* Returns the GPUs of each job of `settings.listed_jobs`, in no particular order, or NULL on error.
 */
GpuSet *allocation_give_gpus(Arena *arena, const Scenario *scenario, const Fabric *fabric,
                             Error *error);
