/* Runs one scenario for validation, and keeps its results in memory. If the scenario cannot be run,
 * the program prints the error and exits. */
#pragma once

#include "run/simulator.h"

#include <jansson.h>

typedef struct Experiment {
    RawConfig raw;
    Scenario scenario;
    Simulator *sim;
    json_t *summary;
} Experiment;

/* The arguments are a scenario's name or path, and then overrides. */
#define experiment(...) experiment_run((const char *const[]){__VA_ARGS__, NULL})
Experiment *experiment_run(const char *const *args);

/* The same for a scenario's text. The two steps are also given apart. */
#define experiment_of_text(yaml, ...)                                                              \
    experiment_finish(experiment_build(yaml, (const char *const[]){__VA_ARGS__, NULL}))
Experiment *experiment_build(const char *yaml, const char *const *overrides);
Experiment *experiment_finish(Experiment *run);

/* Runs the fabric.topo and traffic.cm of a folder. */
Experiment *experiment_of_htsim(const char *folder, int seed);

/* Returns the mean of a figure over a peer's runs, or NAN if they lack it. */
double reference_mean(const json_t *runs, const char *key);

void experiment_free(Experiment *run);

/* Returns the number at `path` in the summary, or NAN if there is none. */
double experiment_metric(const Experiment *run, const char *path);

/* Like experiment_metric, but also frees the run. */
double experiment_metric_and_free(Experiment *run, const char *path);

/* A formatted string that is returned by value, so that a call can be used directly as an
 * argument. */
typedef struct FormattedText {
    char text[200];
} FormattedText;
FormattedText formatted_text_make(const char *format, ...) PRINTF_LIKE(1);
#define formatted(...) formatted_text_make(__VA_ARGS__).text
