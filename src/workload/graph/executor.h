/* Runs every rank's graph. There is no barrier across a job: a rank goes on when its own share of a
 * collective is done, and ends an iteration when all its own operations are. */
#pragma once

#include "config/topology/faults.h"
#include "workload/graph/stream.h"

/* Takes the place of the servers' timers and channels. It ends compute with executor_on_timer, and
 * a call with the communicators' `on_call_done`. */
typedef struct GraphDriver {
    void *state;
    void (*start_compute)(void *state, uint32_t stream, Time end);
    void (*launch_call)(void *state, uint32_t member, const Call *call, Time now);
} GraphDriver;

typedef struct GraphExecutor {
    Communicators *communicators;
    const Faults *faults;
    LIST(Rank) ranks;     /* of all the jobs */
    LIST(Stream) streams; /* one for each rank's compute, one for each member, and the extra ones */
    const GraphDriver *driver; /* NULL except in a fast run */
} GraphExecutor;

/* Call this once the communicators are planned and `ranks` is filled in. The GraphExecutor must not
 * be moved afterwards. Returns false if memory ran out. */
bool executor_init(GraphExecutor *executor, Arena *arena);
void executor_free(GraphExecutor *executor);

/* Sets each rank's first timer. `hosts` is indexed by server. */
void executor_start(GraphExecutor *executor, Host *hosts);
void executor_start_rank(GraphExecutor *executor, Host *host, Rank *rank);

/* Handles TIMER_COMPUTE. */
void executor_on_timer(GraphExecutor *executor, Host *host, uint32_t stream, Time now);
