/* Estimates how long a job would take with a perfect network to itself, and sound GPUs. Unlike the
 * job's bound, this has the latency of its collectives, the time of the GPUs' channels, and the
 * waits of its pipeline. Each call is timed alone, and then one iteration of the graph is run with
 * those times. No packet is simulated. */
#pragma once

#include "workload/jobs/job.h"

typedef struct JobAlone {
    double iteration; /* in seconds; NAN if the graph could not finish so */
    /* By step, the most of any rank: the seconds in its calls, and waiting for them. */
    double *busy, *exposed;
} JobAlone;

/* The job's ranks must all be between iterations, as they are once it has finished. The result is
 * in `arena`. Returns false if memory ran out. */
bool job_alone_estimate(const Communicators *all, const Job *job, Arena *arena, JobAlone *alone);
