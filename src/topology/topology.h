/* A scenario's fabric, with its routes and cuts. */
#pragma once

#include "scenario/scenario.h"
#include "topology/cuts.h"
#include "topology/routes.h"

typedef struct Topology {
    Fabric fabric;
    Routes routes;
    Cuts cuts;
} Topology;

/* The topology must then stay where it is. Free it even if this fails. */
bool topology_build(Topology *topology, const Scenario *scenario, Error *error);
void topology_free(Topology *topology);
