/* Builds everything that follows from a scenario's topology: the fabric, its bill, faults,
 * configuration epochs, routes and subtrees. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/bill.h"
#include "config/topology/config_epochs.h"
#include "config/topology/routes.h"
#include "config/topology/subtrees.h"

typedef struct Topology {
    Fabric fabric;
    Bill bill;
    Faults faults;
    ConfigEpochs epochs;
    Routes routes; /* with no fault */
    Subtrees subtrees;
    double bisection; /* bits a second */
} Topology;

/* The topology points into itself, so it must not be moved afterwards. The caller frees it even on
 * failure. */
bool topology_build(Topology *topology, const Scenario *scenario, Error *error);
void topology_free(Topology *topology);

/* Whether a cyclic buffer dependency is possible. It is not if the routes always go up the tiers
 * and then down. */
bool topology_may_cycle(const Topology *topology, const TopologySettings *settings);
