/* Turns loads by queue pair into loads by port, by following the routes. */
#pragma once

#include "analysis/bottlenecks/loads.h"
#include "analysis/bottlenecks/network_view.h"

/* How the paths differ from those that were really taken. */
typedef enum PathChange {
    PATHS_NO_LINK_DOWN = 1, /* they follow the routes with no fault */
    PATHS_SPREAD = 2,       /* every queue pair's packets take all the equal paths */
    PATHS_NO_SLOW_LINK = 4, /* so adaptive routing has none to avoid */
    PATH_CHANGES = 8,       /* the number of combinations */
} PathChange;

/* Adds to `by_port`. `changes` is a combination of PathChange. Returns false if memory ran out. */
bool port_loads_route(const NetworkView *view, const Loads *by_queue_pair, unsigned changes,
                      Loads *by_port);
