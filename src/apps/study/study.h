/* The state that `compare` and `tune` share. A study has sources, which are the scenarios that the
 * user named; designs, each a source with some keys set; and runs, each a design on one seed. */
#pragma once

#include "apps/study/metrics.h"
#include "apps/study/task.h"
#include "config/scenario/raw_config.h"

enum { MAX_RUNS = 1000000, MAX_KEYS = 32 };

/* The options that the user gave. The strings must outlive the study. */
typedef struct StudyRequest {
    NameList scenarios, settings, metrics;
    const Plugins *plugins;
    const char *folder;
    size_t seeds;
    NameList varied;                   /* for a comparison */
    bool alone;                        /* it also runs each job by itself */
    NameList ranges, limits, minimums; /* for a tuning */
    const char *minimized, *maximized;
    size_t runs;
    size_t uncapped_runs; /* the default budget, if it was above the limit and so was cut */
    double tolerance;
} StudyRequest;

/* A scenario that the user named, with every --set applied. */
typedef struct Source {
    const char *label;
    RawConfig raw;
} Source;

typedef struct Run {
    const char *outcome; /* NULL until the run has a result */
    const char *digest, *finding, *error;
    double *metrics; /* indexed as Study.metrics; NAN unless the run completed */
    double simulated_share,
        time_error; /* as in the summary's `fidelity`; NAN if the run was lost */
} Run;

typedef struct Setting {
    const char *key, *value;
} Setting;
typedef LIST(Setting) SettingList;

/* A source with some keys set, which is known to build. */
typedef struct Design {
    const Source *source;
    SettingList settings;
    const char *label;
    const char *yaml;       /* the resolved scenario, with its input files inlined */
    uint64_t fingerprint;   /* hash of `yaml` and of the program's identity */
    uint64_t workload_hash; /* equal for designs whose traffic has the same work to do */
    size_t default_metric;  /* index of the metric that best suits the traffic */
    json_t *empty_summary;  /* the summary before anything has run */
    Run *runs;              /* indexed by offset from the study's first seed */
    double start_seconds;   /* of its traffic */
    /* If it is one job alone: the design with the other traffic, and the metric that compares them.
     */
    const struct Design *shared;
    size_t interference_metric;
    double bytes; /* of memory that it and its runs will take, as an estimate */
} Design;

typedef struct Study {
    const StudyRequest *request;
    Executor executor;
    LIST(Source) sources;
    MetricSet metrics; /* fixed before the first run */
    int64_t first_seed;
    size_t seed_count;
    ARRAY(Design *) designs;
    double design_bytes;       /* their sum */
    const Design *recommended; /* by a tuning, for its first scenario; or NULL */
    json_t *skipped;
    /* Whether a design has drawn a warning of a likely mistake. A study gives only the first. */
    bool has_warned, has_given_run_time;
    /* Counts of runs. `finished` includes `reused` and `lost`. */
    size_t planned, finished, reused, lost;
    Arena arena;
} Study;

/* Loads the requested scenarios. Free the study even if this fails. */
bool study_open(Study *study, const StudyRequest *request, Executor executor, Error *error);
void study_free(Study *study);

/* Formats a string that lasts as long as the study. Never returns NULL: if memory runs out it
 * returns "", and the arena's `failed` flag is checked once, at the end of the study. */
const char *study_printf(Study *study, const char *format, ...) PRINTF_LIKE(2);

void study_warn(Study *study, const char *format, ...) PRINTF_LIKE(2);

/* Copies a file name or a message, with the same lifetime and failure handling as study_printf().
 * JSON requires UTF-8, so text that is not valid UTF-8 is reduced to ASCII. */
const char *study_utf8_text(Study *study, const char *text);
