/* A task is one run in the form that is sent to a worker process. The worker may be on another
 * machine, so a task refers to no file. */
#pragma once

#include "config/scenario/plugins.h"

#include <stddef.h>
#include <stdint.h>

/* The version and a hash of the sources, which scripts/stamp writes. */
extern const char program_identity[];

typedef struct Task {
    const char *scenario; /* resolved, as YAML */
    int64_t seed;
    const Plugins *plugins; /* of the process that runs it; they are not sent with it */
} Task;

/* Both functions return a result as JSON text: a run's summary, or, for a failure, an object with
 * only `outcome` and `error`. The caller frees the text, which is NULL if memory ran out.
 * task_run() keeps `done` up to date with the fraction of the run that is complete. */
char *task_run(Task task, volatile double *done);
char *task_failure_result(const char *outcome, const char *cause);

typedef struct Batch {
    const Task *tasks;
    size_t count;
    bool (*on_result)(void *context, size_t task, const char *result, Error *error);
    void *context;
} Batch;

/* The interface through which a study has its tasks executed. */
typedef struct Executor {
    /* Passes each task's result to the batch's `on_result`, in any order. Returns false if it
     * stopped before the last task. */
    bool (*execute)(void *self, const Batch *batch, Error *error);
    /* The study calls this often between batches. Returning false stops the study. */
    bool (*poll_events)(void *self, Error *error);
    void (*warn)(void *self, const char *text);
    void *self;
} Executor;
