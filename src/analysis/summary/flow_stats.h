/* Statistics over the flows of one item of the scenario's `flows` list: flow completion time (FCT),
 * slowdown (FCT over the ideal FCT), goodput and fairness. */
#pragma once

#include "run/results/results.h"

/* A metric that does not exist is NAN. Times are in seconds. */
typedef struct FlowStats {
    size_t finished;
    double fct_min, fct_mean, fct_p50, fct_p99, fct_max, slowdown_p99;
    double goodput_gbps, fairness;
} FlowStats;

/* Computes the statistics of the flows that ran during `span`, which must end no later than the
 * run. Goodput is the total of all the flows, from the first start to the last finish within the
 * span. Fairness is Jain's index of each flow's goodput while that flow ran. Returns false if
 * memory ran out. */
bool flow_stats(const FlowRecord *flows, size_t count, Span span, FlowStats *stats);

/* The slowdown statistics of the finished flows in one bin of sizes. They are NAN if there are
 * none. */
typedef struct SizeClass {
    size_t count;
    double mean, p50, p95, p99;
    bool has_flows; /* finished or not */
} SizeClass;

/* Of the flows that ran during `span`, and are of over `above` bytes and up to `up_to`. Returns
 * false if memory ran out. */
bool flow_stats_of_sizes(const FlowRecord *flows, size_t count, Span span, Bytes above, Bytes up_to,
                         SizeClass *bin);
