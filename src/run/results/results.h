/* Everything that a run recorded. The time of an event that never happened is NEVER, and a number
 * that has no value is UNSET or NAN. The names point into the scenario and the fabric. */
#pragma once

#include "config/scenario/settings.h"
#include "core/base/array.h"
#include "net/counters/counters.h"
#include "run/results/time_series.h"
#include "workload/jobs/bounds.h"

#include <math.h>

/* How a run ended, in order of precedence. */
typedef enum Outcome {
    OUTCOME_INTERRUPTED,
    OUTCOME_DEADLOCK,
    OUTCOME_FAILED,
    OUTCOME_STALLED,
    OUTCOME_TIME_LIMIT,
    OUTCOME_COMPLETED,
} Outcome;

typedef struct NodeRow {
    const char *name, *tier;
    int64_t id, server, first_port, ports;
    Bytes buffer, headroom;
} NodeRow;

/* Names one priority of one port, in tables and as a column of a time series. */
typedef struct PortName {
    int64_t port, priority;
    const char *node, *peer;
} PortName;

typedef struct PortRow {
    PortName name;
    int64_t peer_port;
    double rate_gbps;
    Time delay;
    Counters counters;
    double queue_p99;
    Bytes kmin, kmax, headroom;
    Bytes pause_threshold; /* the XOFF threshold when the ingress bytes were at their peak */
} PortRow;

typedef struct PauseRow {
    PortName name; /* of the port that was paused */
    Time start, end;
    int64_t cause_port;  /* the deepest queue that the paused traffic fed, at the next hop */
    int64_t cause_pause; /* the row in which that queue was itself paused, or UNSET */
} PauseRow;

typedef struct FrameRow {
    PortName name; /* of the port that sent the frame */
    int64_t peer_port;
    Time time, arrival;
    const char *kind;
    int64_t from, to, queue_pair, psn;
    Bytes bytes, payload, mtu;
    int64_t marked, last, ack_request, tunnelled, switches, quanta;
} FrameRow;

typedef struct FlowRecord {
    const char *name, *state, *from_node, *to_node;
    int64_t entry, from, to, priority, dst_port;
    Bytes size; /* for a timed flow, the bytes that it sent in its time */
    /* Bytes delivered in order: in all, and during the measurement interval. */
    Bytes delivered, measured;
    Time start, finish, fct, ideal;
    double slowdown;
    Bytes wire_bytes;
    Time base_rtt;
    double slowest_gbps; /* the rate of the slowest link on the flow's path */
} FlowRecord;

/* A traced flow, just after its sender has handled an ACK, a NAK or a CNP. */
typedef struct FlowTraceRow {
    Time time;
    int64_t flow;
    const char *kind, *path; /* the path is of the latest packet to be acknowledged */
    double rate_gbps, window;
    Time rtt;
    Bytes acked;
    int64_t marks, cnps, resent; /* so far */
} FlowTraceRow;

typedef struct IterationRow {
    const char *name;
    int64_t iteration;
    Time start, end, duration;
} IterationRow;

/* The times are means over a step's ranks, in seconds. They are NAN if the step has no collective,
 * or if none of its collectives has finished. */
typedef struct StepRecord {
    double time;    /* of one collective */
    double exposed; /* communication not overlapped with compute, per iteration */
} StepRecord;

/* The kinds of parallelism that exposed communication is reported under. */
enum {
    EXPOSED_TENSOR,
    EXPOSED_CONTEXT,
    EXPOSED_EXPERT,
    EXPOSED_PIPELINE,
    EXPOSED_DATA,
    EXPOSED_OTHER,
    EXPOSED_KINDS
};

static inline int exposed_kind_of(int group)
{
    static const int kinds[PARALLEL_KINDS] = {
        [PARALLEL_ALL] = EXPOSED_OTHER,         [PARALLEL_TENSOR] = EXPOSED_TENSOR,
        [PARALLEL_CONTEXT] = EXPOSED_CONTEXT,   [PARALLEL_EXPERT] = EXPOSED_EXPERT,
        [PARALLEL_PIPELINE] = EXPOSED_PIPELINE, [PARALLEL_DATA] = EXPOSED_DATA,
        [PARALLEL_EXPERT_DATA] = EXPOSED_DATA};
    return kinds[group];
}

/* Where one rank's time went, in seconds for each iteration. The parts add up to the job's mean
 * iteration. They are NAN unless the job finished. */
typedef struct RankRow {
    const char *name; /* of the job */
    int64_t rank, gpu;
    double compute;
    double bubble; /* waiting for another rank to start a send, or to end the job */
    double exposed[EXPOSED_KINDS];
} RankRow;

typedef struct TimelineRow {
    const char *name; /* of the job */
    int64_t rank, gpu;
    const char *stream, *operation;
    Bytes size; /* UNSET for compute */
    Time start, end;
} TimelineRow;

typedef struct JobRecord {
    int64_t ranks, finished;
    Time end; /* of the last iteration that finished */
    JobBounds bounds;
    StepRecord *steps;
    RankRow mean; /* over its ranks */
    Bytes network_bytes, spine_bytes;
    int64_t failed_from, failed_to; /* the GPUs of a queue pair that ran out of retries */
} JobRecord;

typedef struct SenderName {
    int64_t gpu;
    const char *node;
} SenderName;

typedef struct Results {
    Outcome outcome;
    Time end;
    Span traffic; /* from the traffic's first start to its last finish, or to the end of the run */
    uint64_t digest;
    /* The share of the network's payload that went as packets, and the relative error in completion
     * time that skipping the rest is estimated to have made. */
    double simulated_share, error;
    Bytes network_bytes, spine_bytes; /* of jobs and flows together */
    Bytes largest_window;
    int64_t queue_pairs; /* that have been used for data */
    LIST(NodeRow) nodes;
    LIST(PortRow) ports;
    LIST(PauseRow) pauses;
    bool pauses_truncated;
    LIST(FrameRow) frames; /* `items` is NULL unless the scenario asked for a capture */
    bool frames_truncated;
    LIST(FlowRecord) flows; /* in the order of the scenario's `flows` entries */
    LIST(FlowTraceRow) flow_trace;
    bool has_flow_trace, flow_trace_truncated;
    LIST(JobRecord) jobs;
    LIST(IterationRow) iterations;
    LIST(RankRow) ranks;
    LIST(TimelineRow) timeline;
    bool timeline_truncated;
    TimeSeries time_series;
    /* The column names of the queue and ingress series, and of the link series. */
    PortName *queue_names, *link_names;
    SenderName *sender_names; /* the column names of the rate series */
    Arena arena;
} Results;
