/* The state and helpers that the diagnoses of a finished run share. A diagnosis reads the run's
 * record (run/record.h) and what each queue pair and rank counted. So it judges traffic by the
 * routes and the counts of its own time, and never by a trace that a memory budget could have
 * truncated. */
#pragma once

#include "analysis/bottlenecks/network_view.h"
#include "analysis/findings/finding_list.h"
#include "net/transport/queue_pair_view.h"

/* A delay is reported only if it is at least this fraction of the time that the traffic did not
 * compute, and the second fraction of its whole time. */
#define SIGNIFICANT_FRACTION 0.05
#define LEAST_FRACTION 0.02

/* A traffic entry is the unit whose delay is diagnosed: a job, or a single flow. Durations are in
 * seconds. */
typedef struct TrafficEntry {
    const char *name; /* of the job, or of the flow's item in the scenario's `flows` */
    const Job *job;   /* NULL for a flow */
    uint32_t first_queue_pair, end_queue_pair;
    size_t first_part, end_part; /* as the record numbers the flow, or the job's steps */
    Span span;                   /* ends with the run if the traffic is unfinished */
    double elapsed;
    double ideal; /* the time that its progress so far would take alone on a non-blocking fabric */
    double compute; /* the part of `ideal` that is computation */
    bool is_finished;
    uint32_t
        failed_queue_pair; /* of those that ran out of retries, the first to stop; or NO_INDEX */
    /* diagnose_slowdown sets the rest, for the entries that it explains. */
    double blocked;     /* the most that pauses from elsewhere can have cost it */
    double stalled;     /* the same for a stalled NIC or a deadlock, with what followed */
    double after_stall; /* the part of that which came through drops, timeouts and marks */
    bool has_failed_by_stall;
} TrafficEntry;

typedef struct Diagnosis {
    const Simulator *sim;
    const Fabric *fabric;
    const Transport *transport;
    const Record *record;
    Findings *findings;
    NetworkView view;
    LIST(TrafficEntry) entries; /* the flows, then the jobs */
    /* By row of the record's activity: a bit for each cause of drops that a finding has counted. */
    uint16_t *reported_drops;
} Diagnosis;

/* Lists the run's traffic entries. Returns false if memory ran out. Call diagnosis_free either way.
 */
bool diagnosis_init(Diagnosis *diagnosis, const Simulator *sim, Findings *findings);
void diagnosis_free(Diagnosis *diagnosis);

/* Turns `view` to one of the record's states. */
void diagnosis_view_state(Diagnosis *diagnosis, uint32_t state);

static inline double traffic_entry_delay(const TrafficEntry *traffic)
{
    return traffic->elapsed - traffic->ideal;
}

static inline double traffic_entry_significant(const TrafficEntry *traffic)
{
    return fmax(SIGNIFICANT_FRACTION * (traffic->elapsed - traffic->compute),
                LEAST_FRACTION * traffic->elapsed);
}

static inline double overlap_seconds(Span one, Span other)
{
    return seconds_of(max_i64(min_i64(one.to, other.to) - max_i64(one.from, other.from), 0));
}

static inline const Interval *diagnosis_interval_of(const Diagnosis *diagnosis,
                                                    const PortActivity *row)
{
    return &diagnosis->record->intervals.items[row->interval];
}

/* Whether a row is of an interval that overlaps `span`. */
static inline bool diagnosis_is_during(const Diagnosis *diagnosis, const PortActivity *row,
                                       Span span)
{
    return overlap_seconds(diagnosis_interval_of(diagnosis, row)->span, span) > 0;
}

/* The seconds within `span` for which a row's queue was paused by chains that began at `root`. */
double diagnosis_paused_by(const PortActivity *row, uint32_t root, Span span);

/* The seconds within `span` for which a NIC's port was stalled. It is 0 for any other port. */
double diagnosis_stalled_seconds(const Diagnosis *diagnosis, uint32_t port, Span span);

/* Returns a name such as "job train" or "flow victim (gpu7 to gpu15)". */
const char *diagnosis_traffic_name(const Diagnosis *diagnosis, const TrafficEntry *traffic);

/* Returns a name such as "the all-reduce of job train (step 2, data parallelism)". For a flow it is
 * the same as the traffic's. */
const char *diagnosis_step_name(const Diagnosis *diagnosis, const TrafficEntry *traffic,
                                size_t step);

/* Adds a finding about one traffic entry. */
json_t *diagnosis_add_finding(const Diagnosis *diagnosis, const TrafficEntry *traffic,
                              Finding finding, const char *text);

bool diagnosis_marks_at(const Diagnosis *diagnosis, uint32_t port, unsigned priority, Time time);

/* How to keep a queue shorter, given the congestion controls in use and whether it marks. */
const char *diagnosis_queue_advice(const Diagnosis *diagnosis, bool is_marked);

/* Locates a port of the fabric: the node that owns it, and its index within that node. */
typedef struct PortLocation {
    const Ports *ports;
    uint32_t port;
    const Switch *sw; /* NULL on a NIC */
    const Nic *nic;   /* NULL on a switch */
} PortLocation;

PortLocation diagnosis_locate_port(const Diagnosis *diagnosis, uint32_t port);

/* A port's settings as they were at `time`. */
const DeviceSettings *diagnosis_settings_at(const Diagnosis *diagnosis, uint32_t port, Time time);

/* Each of these adds its findings. The first must run first, because the others use what it sets in
 * the entries. */
void diagnose_slowdown(Diagnosis *diagnosis);
void diagnose_other_drops(Diagnosis *diagnosis);
void diagnose_deadlock(const Diagnosis *diagnosis);
void diagnose_workload_stall(const Diagnosis *diagnosis);
void diagnose_stalled_nics(Diagnosis *diagnosis);
void diagnose_head_of_line_blocking(Diagnosis *diagnosis);
void diagnose_microbursts(Diagnosis *diagnosis);
