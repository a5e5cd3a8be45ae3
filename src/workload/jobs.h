/* Collective jobs: their pipes, and the runners that work through their steps. */
#pragma once

#include "host/host.h"
#include "scenario/scenario.h"
#include "workload/schedule.h"

#include <stdatomic.h>

/* Between servers a pipe is `queue_pairs` queue pairs that its slices take in turn, and then one
 * more that carries credits back. Within a server it is NVLink. */
typedef struct Pipe {
    alignas(CACHE_LINE) uint32_t sender;
    uint32_t receiver;         /* runners */
    uint32_t from, via, to;    /* GPUs; data crosses NVLink to `via` and leaves by its NIC */
    uint32_t first_queue_pair; /* NO_INDEX for NVLink, or if it carries nothing */
    uint32_t credit_queue_pair;
    int64_t sent, consumed; /* slices */
    int64_t arrived;        /* over NVLink */
} Pipe;

typedef enum RunnerState { RUNNER_STOPPED, RUNNER_STEPPING, RUNNER_DRAINING } RunnerState;

/* One rank's work on one channel. */
typedef struct Runner {
    alignas(CACHE_LINE) Step step; /* with the bytes that are still to move */
    int64_t next_step;
    uint32_t job, rank, channel;
    uint32_t undelivered; /* slices sent, and not yet acknowledged */
    uint8_t state;
    bool awaits_credit;
} Runner;

typedef struct Rank {
    int64_t iteration;
    Time overran,
        first_overrun; /* how much longer its compute took than it should, and from when */
    uint32_t runners_left;
} Rank;

typedef struct Job {
    const JobSettings *settings;
    const Schedule *schedule;
    Collective collective;
    Bytes slice_bytes;
    int64_t slots;                     /* slices that a receiver's buffer holds */
    uint32_t first_pipe, first_runner; /* runners go rank by rank */
    uint32_t first_queue_pair, end_queue_pair;
    Rank *ranks;
    /* By iteration, the latest end so far. Ranks on any server raise it, in any order. */
    _Atomic Time *ends;
} Job;

typedef struct Jobs {
    LIST(Job) jobs;
    LIST(Pipe) pipes;
    LIST(Runner) runners;
    Transport *transport;
    const Faults *faults;
} Jobs;

/* Places the jobs, and adds the queue pairs that they will need to `queue_pairs`. */
bool jobs_plan(Jobs *jobs, Arena *arena, const Scenario *scenario, const Fabric *fabric,
               size_t *queue_pairs, Error *error);

/* Makes the pipes and opens their queue pairs. */
bool jobs_connect(Jobs *jobs, Arena *arena, const Scenario *scenario, Transport *transport,
                  Error *error);

static inline size_t job_pipe_count(const Job *job)
{
    return job->schedule->pipe_count(&job->collective);
}
