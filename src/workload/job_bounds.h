/* The least time that a collective can take, from the bytes that each resource must carry. */
#pragma once

#include "topology/topology.h"
#include "workload/jobs.h"

/* The job must be connected. False if memory ran out. */
bool job_bounds(const Jobs *jobs, const Job *job, const Topology *topology, Rate nvlink,
                Bounds *bounds);

/* Bus bandwidth over algorithm bandwidth, as nccl-tests defines it. */
double job_bus_factor(const Job *job);
