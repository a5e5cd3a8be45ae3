/* The metrics of a study: the numbers that it reads from each run's summary. */
#pragma once

#include "config/scenario/settings.h"
#include "core/base/arena.h"

#include <jansson.h>

/* Indexes of the standard metrics, which every study has. Other metrics follow them. */
enum {
    METRIC_COMPLETION,
    METRIC_QUEUE,
    METRIC_PAUSED,
    METRIC_DROPS,
    METRIC_SLOWDOWN,
    METRIC_BUSBW,
    METRIC_SPINE_SHARE,
    STANDARD_METRICS,
    MAX_METRICS = 32
};

#define THROUGHPUT "tokens_per_s"
#define THROUGHPUT_PER_COST "tokens_per_s_per_cost"
#define INTERFERENCE ".interference" /* follows a job's path */

typedef struct Metric {
    const char *name;
    /* Paths in a run's summary. The metric is the sum of their values if higher is better, and
     * otherwise the maximum. */
    NameList paths;
} Metric;

typedef struct MetricSet {
    Metric items[MAX_METRICS];
    size_t count;
} MetricSet;

void metrics_init(MetricSet *metrics);

/* Sets `index` to the metric called `name`, which is a standard metric, a figure of a model's step,
 * or a path in the summary. Adds the metric if the set lacks it. */
bool metrics_find_or_add(MetricSet *metrics, Arena *arena, const char *name, size_t *index,
                         Error *error);

/* Adds the metric that best suits a scenario's traffic, for use when --metric is not given, and
 * sets `index` to it. `start` is when the traffic begins. */
bool metrics_add_default(MetricSet *metrics, Arena *arena, const Settings *settings, Time start,
                         size_t *index, Error *error);

/* Addresses a field of a list's entry, by name if possible. A path cannot contain a name that has a
 * dot in it or is a number, so such an entry is addressed by index. Returns NULL if memory ran out.
 */
const char *metric_path(Arena *arena, const char *list, const char *name, size_t index,
                        const char *field);

bool metric_is_interference(const char *name);

/* Checks that the metric could occur in a summary with the same structure as this one. */
bool metric_check(const Metric *metric, const json_t *summary, Error *error);

/* Returns a metric's value, or NAN if the run has none. */
double metric_read(const MetricSet *metrics, size_t index, const json_t *summary);

/* These three functions decide by the suffix of the metric's name, which is usually its unit. */
bool metric_higher_is_better(const char *name);
const char *metric_unit(const char *name);
Label metric_format(const char *name, double value);

/* Parses a value of the metric: a bare number in the metric's own unit, or a number with a unit. */
bool metric_parse(const char *name, const char *text, double *value, Error *error);

/* Returns the metric's name for use in a sentence or a column heading. */
const char *metric_title(const char *name);
