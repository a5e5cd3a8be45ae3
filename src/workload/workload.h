/* The workload: all of a scenario's flows and jobs, and the queue pairs that carry them. */
#pragma once

#include "config/topology/topology.h"
#include "workload/flows/flows.h"
#include "workload/jobs.h"
#include "workload/jobs/bounds.h"

typedef struct Workload {
    Transport transport;
    Flows flows;
    Jobs jobs;
    JobBounds *bounds; /* lower bounds on an iteration's time, indexed by job */
    /* These estimates give the run's progress and its first trace interval. `planned_bytes` is the
     * payload that will cross the network, excluding timed flows. `earliest_end` is a lower bound
     * on the time at which the traffic ends. */
    double planned_bytes;
    Time earliest_end;
    Time first_start; /* of any flow or job; 0 if there is none */
    Arena arena;
} Workload;

/* Expands the flows, places the jobs and opens their queue pairs. The Workload must not be moved
 * afterwards. Call workload_free even if this fails. */
bool workload_build(Workload *workload, const Scenario *scenario, const Topology *topology,
                    Error *error);
void workload_free(Workload *workload);

/* Returns the callbacks through which the hosts report completions and timers to the workload. */
HostClient workload_client(Workload *workload);

/* Sets the timers that start the traffic. `hosts` is indexed by server. Returns false if memory ran
 * out. */
bool workload_start(Workload *workload, Host *hosts, Time lookahead);

bool workload_is_finished(const Workload *workload);
