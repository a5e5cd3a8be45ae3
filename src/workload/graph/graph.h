/* The dependency graph that every job runs. Each rank has a stream for its compute, and one for
 * each communicator that it belongs to. A stream runs its operations one at a time, in the order in
 * which they were issued. A source makes a rank's operations as they are needed, so a graph need
 * not be stored whole. */
#pragma once

#include "workload/communicators/communicators.h"

#include <stdatomic.h>

typedef enum OperationKind {
    OPERATION_COMPUTE,
    OPERATION_CALL,
    /* Member 1's share of a send from member 0. The time before the sender starts is
     * not the network's, so waiting then is not counted as exposed. */
    OPERATION_RECEIVE,
    /* Blocks the rank until the stream of a call has at most `allowed` operations left. */
    OPERATION_WAIT,
} OperationKind;

typedef struct Operation {
    OperationKind kind;
    uint32_t member;  /* the rank's number in the call's communicator, or its compute stream */
    const Call *call; /* NULL for compute */
    union {
        Time duration; /* of compute, on a healthy GPU */
        int64_t allowed;
    };
    const char *name; /* in the timeline; NULL for that of its kind or its collective */
    uint32_t step;    /* the job's step that a call's time is counted under */
    bool is_blocking; /* the rank's later operations all depend on it */
    uint32_t id;      /* the source's own number for it */
} Operation;

/* Ranks are numbered within the job. Different ranks may be asked from different threads. */
typedef struct GraphSource {
    void *state;
    /* Makes the rank's next operation. Returns false if it has none for now. */
    bool (*next)(void *state, uint32_t rank, Operation *operation);
    /* Goes back to the rank's first operation, for the next iteration. */
    void (*restart)(void *state, uint32_t rank);
    /* The rest are NULL unless the source keeps track of dependencies itself. It is asked for more
     * after each start and end, and the iteration goes on until it is finished. */
    void (*on_start)(void *state, const Operation *operation);
    void (*on_end)(void *state, const Operation *operation);
    bool (*is_finished)(const void *state, uint32_t rank);
    /* After a run, returns which operations wait for each other, or NULL if none do. */
    const char *(*explain_stall)(const void *state, Arena *arena);
} GraphSource;

/* One rank's totals for the calls of one step. */
typedef struct StepTimes {
    int64_t done, received; /* the second counts OPERATION_RECEIVE, and the first the others */
    Time busy;
    Time exposed; /* the time for which the rank waited for them and did not compute */
} StepTimes;

/* An operation that has finished. */
typedef struct TimelineEntry {
    Time start, end;
    const char *name;
    uint32_t step; /* NO_INDEX for compute */
    OperationKind kind;
    Bytes size; /* of a call */
} TimelineEntry;

typedef struct Graph Graph;

typedef struct Rank {
    Graph *graph;
    uint32_t gpu;
    uint32_t awaited; /* the stream of a blocking operation, or NO_INDEX */
    int64_t allowed;  /* the operations that may be left in that stream */
    int64_t iteration;
    int64_t outstanding; /* operations that were issued and are not done */
    Time now;            /* of its last event */
    Time idle_since;     /* since it last computed, or since its waiting was last counted */
    /* How much longer than nominal the rank's compute took, and when that began. */
    Time overrun, first_overrun;
    /* The time for which any of its streams computed, up to `computed_until`. */
    Time computed, computed_until;
    int64_t computing; /* the outstanding operations that compute */
    /* Its compute streams beyond the first, which the source asks for while it plans. */
    uint32_t extra_streams, first_extra_stream;
    size_t timeline_limit; /* 0 if the timeline does not follow this rank */
    ARRAY(TimelineEntry) timeline;
    bool timeline_is_truncated;
} Rank;

struct Graph {
    GraphSource source;
    Time start;
    int64_t iterations;
    Rank *ranks;
    uint32_t rank_count;
    size_t step_count;
    StepTimes *step_times; /* by rank, then by step */
    /* For each iteration, the latest time at which a rank has finished it so far. It is atomic
     * because ranks on any thread raise it, in any order. */
    _Atomic Time *ends;
};

/* Returns the number of iterations that every rank has finished. */
static inline int64_t graph_iterations_done(const Graph *graph)
{
    int64_t done = graph->iterations;
    for (uint32_t rank = 0; rank < graph->rank_count; rank++)
        done = min_i64(done, graph->ranks[rank].iteration);
    return done;
}
