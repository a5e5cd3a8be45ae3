/* Hashes the work that a scenario's traffic has to do, so that a comparison can tell which designs
 * do the same work. How the work is done (placement, algorithm, priority, rate) is left out. */
#pragma once

#include "run/simulator.h"

uint64_t workload_identity_hash(const Simulator *sim);
