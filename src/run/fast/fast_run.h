/* `fidelity: fast`. It runs the jobs' graphs on timers of its own, and gives the event engine only
 * the calls that it wants as packets. The nodes know nothing of it. docs/fast.md describes the
 * method. */
#pragma once

#include "core/engine/engine.h"
#include "workload/workload.h"

typedef struct FastRun FastRun;

/* The parts of a run that a fast run drives. */
typedef struct FastParts {
    const Topology *topology;
    Workload *workload;
    Engine *engine;
    Host *hosts;
    Ports **ports; /* by node */
    bool may_deadlock;
} FastParts;

/* Call this before the workload starts. Returns NULL if memory ran out. */
FastRun *fast_run_create(FastParts parts);
void fast_run_free(FastRun *run);

/* As engine_run. `next_injection` is the time of the next fault or change, or NEVER. */
Time fast_run_advance(FastRun *run, Time until, Time next_injection, size_t effort);
bool fast_run_is_out_of_memory(const FastRun *run);

/* Call this after faults or changes have been applied. */
void fast_run_on_injection(FastRun *run, const Routes *routes, Time now);

/* Adds the bytes skipped so far to the ports' counters. */
void fast_run_count_bytes(FastRun *run, Time now);

/* The share of a tx queue's bytes, as last counted, that went as packets. `run` may be NULL. */
double fast_run_sampled_share(const FastRun *run, uint32_t port, unsigned priority);

/* The payload that a job has sent over the network so far, in whole portions of calls. */
double fast_run_payload_done(const FastRun *run, size_t job);

typedef struct FastFigures {
    double simulated_share; /* of all the network's payload */
    double error;           /* the estimate of the relative error in completion time */
} FastFigures;

/* Adds the skipped payload to what the queue pairs delivered. Call it once, at the end. */
FastFigures fast_run_finish(FastRun *run, Time now);
