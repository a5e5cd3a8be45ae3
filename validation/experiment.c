#include "experiment.h"

#include "analysis/summary/summary.h"
#include "io/formats/htsim/import.h"
#include "io/formats/load.h"

#include <stdarg.h>
#include <stdlib.h>

static void exit_unless(bool has_succeeded, const Error *error)
{
    if (has_succeeded)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(EXIT_FAILURE);
}

static Experiment *allocate(void)
{
    Error error;
    Experiment *run = calloc(1, sizeof *run);
    exit_unless(run || fail_memory(&error), &error);
    return run;
}

static Experiment *build(Experiment *run, const char *const *overrides)
{
    Error error;
    for (; *overrides; overrides++)
        exit_unless(raw_config_set(&run->raw, *overrides, &error), &error);
    exit_unless(scenario_resolve(&run->scenario, &run->raw, &error) &&
                    (run->sim = simulator_create(&run->scenario, (EngineOptions){0}, &error)),
                &error);
    return run;
}

Experiment *experiment_build(const char *yaml, const char *const *overrides)
{
    Error error;
    Experiment *run = allocate();
    exit_unless(raw_config_parse(&run->raw, yaml, "generated", &error), &error);
    run->raw.may_lack_plugins = false;
    return build(run, overrides);
}

Experiment *experiment_finish(Experiment *run)
{
    Error error;
    while (simulator_advance(run->sim))
        continue;
    exit_unless(simulator_finish(run->sim, &error), &error);
    run->summary = summary_build(run->sim, 0);
    return run;
}

Experiment *experiment_run(const char *const *args)
{
    Error error;
    Experiment *run = allocate();
    exit_unless(load_raw_config(&run->raw, *args, &error), &error);
    return experiment_finish(build(run, args + 1));
}

Experiment *experiment_of_htsim(const char *folder, int seed)
{
    Error error;
    Experiment *run = allocate();
    FormattedText topology = formatted_text_make("%s/fabric.topo", folder),
                  traffic = formatted_text_make("%s/traffic.cm", folder);
    exit_unless(htsim_import(&run->raw, topology.text, traffic.text, &error), &error);
    return experiment_finish(build(run, (const char *const[]){formatted("seed=%d", seed), NULL}));
}

double reference_mean(const json_t *runs, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *value = json_object_get(json_array_get(runs, i), key);
        sum += value ? json_number_value(value) : NAN;
    }
    return sum / (double)json_array_size(runs);
}

void experiment_free(Experiment *run)
{
    json_decref(run->summary);
    simulator_free(run->sim);
    scenario_free(&run->scenario);
    raw_config_free(&run->raw);
    free(run);
}

double experiment_metric(const Experiment *run, const char *path)
{
    const json_t *value = summary_find(run->summary, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double experiment_metric_and_free(Experiment *run, const char *path)
{
    double metric = experiment_metric(run, path);
    experiment_free(run);
    return metric;
}

FormattedText formatted_text_make(const char *format, ...)
{
    FormattedText result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}
