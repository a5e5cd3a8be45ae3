/* The record that a run keeps for its diagnosis. It cuts the run into intervals, and notes for each
 * the state of the network, what the traffic got done, and what each port counted. An interval ends
 * when a fault begins or ends, and when traffic starts or has finished. So nothing that happens
 * later can change what the record says of earlier traffic. No trace setting affects it. */
#pragma once

#include "run/fast/fast_run.h"
#include "run/network.h"

/* A port whose link or NIC is not as it was built. */
typedef struct PortCondition {
    uint32_t port;
    Rate link_rate, nic_rate; /* 0 unless it is slow */
    bool is_down, is_stalled;
} PortCondition;

/* The routes and the health of the ports. Intervals that are alike in these share one state. */
typedef struct NetworkState {
    Time routes_at; /* for routes_build; UNSET for the routes with no fault */
    LIST(PortCondition) conditions;
} NetworkState;

/* What one priority of one port counted in an interval. A quiet one has no row. */
typedef struct PortActivity {
    uint32_t port, priority, interval;
    uint32_t previous; /* the port's row before this one, or NO_INDEX */
    PauseHistory pauses;
    int64_t marks, drops[DROP_CAUSES];
    Time first_drop;
    Bytes peak; /* the queue's depth, if it was deeper than ever before; otherwise 0 */
    Time peak_at;
} PortActivity;

/* What a flow or a job's step got done in an interval: bytes of the first, and iterations of the
 * second. `part` is a flow's index, or comes from record_part_of_step. */
typedef struct ProgressRow {
    size_t part;
    double amount;
} ProgressRow;

typedef struct Interval {
    Span span;
    uint32_t state;
    size_t first_progress, end_progress; /* its rows, which are in the order of their parts */
} Interval;

typedef struct Record {
    const Network *network;
    const Workload *workload;
    const Faults *faults;
    const FastRun *fast;
    ARRAY(Interval) intervals;
    ARRAY(NetworkState) states;
    ARRAY(PortActivity) activity;
    ARRAY(ProgressRow) progress;
    uint32_t *last_activity;  /* by port: 1 + its latest row, or 0 */
    size_t *first_step_part;  /* by job; one more entry ends the last job's */
    double *done;             /* by part, up to the last interval */
    size_t *first_unfinished; /* by entry of `flows` */
    LIST(Time) starts;        /* of the traffic, in order; those still to come */
    size_t finished;          /* jobs and entries of `flows`, when they were last counted */
    size_t optional_ends;     /* how many more intervals may end for traffic alone */
    uint32_t state;           /* of the interval that is open */
    Time since;               /* its start */
    IndexMap state_of_hash;
    Arena arena;
} Record;

/* The functions that return bool return false if memory ran out. `fast` may be NULL. */
bool record_init(Record *record, const Network *network, const Workload *workload,
                 const Faults *faults, const FastRun *fast);
void record_free(Record *record);

static inline size_t record_part_of_step(const Record *record, size_t job, size_t step)
{
    return record->first_step_part[job] + step;
}

/* When record_update must next be called because traffic starts, or NEVER. */
static inline Time record_next_start(const Record *record)
{
    return record->starts.count ? record->starts.items[0] : NEVER;
}

/* Ends the open interval if there is a reason to. Call it at record_next_start, at each check for
 * termination, and before each injection. */
bool record_update(Record *record, Time now);

/* Notes the network's new state after an injection. */
bool record_note_state(Record *record, Time now);

/* Ends the last interval. */
bool record_finish(Record *record, Time end);

/* A port's rows, from the latest to the earliest. Each returns NULL past the last. */
static inline const PortActivity *record_activity_of(const Record *record, uint32_t port)
{
    uint32_t row = record->last_activity[port];
    return row ? &record->activity.items[row - 1] : NULL;
}

static inline const PortActivity *record_activity_before(const Record *record,
                                                         const PortActivity *row)
{
    return row->previous == NO_INDEX ? NULL : &record->activity.items[row->previous];
}

#define FOR_EACH_ACTIVITY(row, record, port)                                                       \
    for (const PortActivity *(row) = record_activity_of(record, port); (row);                      \
         (row) = record_activity_before(record, row))
