/* Expands the scenario's `flows` entries (listed pairs, permutations, incasts, Poisson arrivals and
 * tables) into individual flows. */
#pragma once

#include "workload/flows/flows.h"

/* The caller must free `flows->list.items`, even if this fails. */
bool flow_patterns_expand(Flows *flows, const Scenario *scenario, const Fabric *fabric,
                          Error *error);
