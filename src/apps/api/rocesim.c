/* The public C library, which include/rocesim/rocesim.h declares and documents. */
#include "rocesim/rocesim.h"

#include "analysis/design/design_checks.h"
#include "analysis/summary/run_time.h"
#include "analysis/summary/summary.h"
#include "analysis/warnings/warnings.h"
#include "config/scenario/plugin_loader.h"
#include "config/scenario/yaml_text.h"
#include "io/formats/load.h"
#include "io/hdf5/run_reader.h"
#include "io/hdf5/run_writer.h"
#include "run/simulator.h"

#include <stdlib.h>
#include <time.h>

struct RocesimScenario {
    RawConfig raw;
    Plugins plugins;
    RocesimProgress *progress;
    RocesimWarning *warning;
    void *progress_context, *warning_context;
    unsigned threads;
    uint32_t source; /* tells its stored runs from those of other scenarios */
};

struct RocesimSummary {
    json_t *tree;
    char *json;
};

static bool export_error(bool succeeded, const Error *error, RocesimError *out)
{
    if (!succeeded && out) {
        out->status = error->kind == ERROR_INPUT ? ROCESIM_BAD_INPUT : ROCESIM_SYSTEM_FAILED;
        snprintf(out->message, sizeof out->message, "%s", error->message);
    }
    return succeeded;
}

RocesimScenario *rocesim_load(const char *name, RocesimError *out)
{
    Error error;
    RocesimScenario *scenario = calloc(1, sizeof *scenario);
    if (export_error(scenario ? load_raw_config(&scenario->raw, name, &error) : fail_memory(&error),
                     &error, out)) {
        const Value *given_name = value_child(scenario->raw.root, "name");
        scenario->source = run_source_hash(name, given_name ? given_name->text : NULL);
        return scenario;
    }
    rocesim_free_scenario(scenario);
    return NULL;
}

bool rocesim_set(RocesimScenario *scenario, const char *setting, RocesimError *out)
{
    Error error;
    return export_error(raw_config_set(&scenario->raw, setting, &error), &error, out);
}

bool rocesim_load_plugin(RocesimScenario *scenario, const char *path, RocesimError *out)
{
    Error error;
    scenario->raw.plugins = &scenario->plugins;
    return export_error(plugins_load(&scenario->plugins, path, &error), &error, out);
}

void rocesim_on_progress(RocesimScenario *scenario, RocesimProgress *progress, void *context)
{
    scenario->progress = progress;
    scenario->progress_context = context;
}

void rocesim_on_warning(RocesimScenario *scenario, RocesimWarning *warning, void *context)
{
    scenario->warning = warning;
    scenario->warning_context = context;
}

void rocesim_use_threads(RocesimScenario *scenario, unsigned threads)
{
    scenario->threads = threads;
}

static double wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Passes the scenario's warnings to the caller's callback. Returns false if memory ran out. */
static bool emit_warnings(const RocesimScenario *handle, const Simulator *sim)
{
    for (const Value *note = handle->raw.notes.first; note; note = note->next)
        handle->warning(handle->warning_context, note->text);
    warnings_report(sim, handle->warning, handle->warning_context);
    json_t *findings = findings_of_design(sim), *finding;
    size_t i;
    json_array_foreach(findings, i, finding) {
        char text[2048];
        snprintf(text, sizeof text, "%s: %s", json_string_value(json_object_get(finding, "kind")),
                 json_string_value(json_object_get(finding, "text")));
        handle->warning(handle->warning_context, text);
    }
    RunTime time = run_time_estimate(sim);
    if (run_time_is_long(time)) {
        char text[256];
        snprintf(text, sizeof text, "this run should take %s", run_time_text(time).text);
        handle->warning(handle->warning_context, text);
    }
    bool ok = findings != NULL;
    json_decref(findings);
    return ok;
}

static bool simulate(const RocesimScenario *handle, Simulator *sim, RocesimSummary *summary,
                     double started, Error *error)
{
    if (handle->warning && !emit_warnings(handle, sim))
        return fail_memory(error);
    while (simulator_advance(sim))
        if (handle->progress && !handle->progress(handle->progress_context, seconds_of(sim->now),
                                                  simulator_progress(sim)))
            break;
    if (!simulator_finish(sim, error))
        return false;
    summary->tree = summary_build(sim, wall_clock() - started);
    summary->json = json_dumps(summary->tree, SUMMARY_STYLE);
    /* Parse the JSON text again, so that this summary has exactly the numbers that the stored run
     * will have. */
    json_decref(summary->tree);
    summary->tree = json_loads(summary->json, 0, NULL);
    return summary->tree || fail_memory(error);
}

static bool store(const RocesimScenario *handle, const char *output, RunToStore run,
                  uint32_t threads, Error *error)
{
    KeptRun kept;
    if (!run_write(output, run, threads, &kept, error))
        return false;
    char text[3 * PATH_MAX];
    snprintf(text, sizeof text, "the earlier %s is kept as %s, because %s", output, kept.path,
             run.results->outcome == OUTCOME_INTERRUPTED ? "this run was interrupted"
                                                         : "it may be of another scenario");
    if (*kept.path && handle->warning)
        handle->warning(handle->warning_context, text);
    return true;
}

static bool run(const RocesimScenario *handle, const char *output, RocesimSummary *summary,
                Error *error)
{
    if (output && !overwrite_check(output, run_kind, error))
        return false;
    double started = wall_clock();
    Scenario scenario;
    Simulator *sim =
        scenario_resolve(&scenario, &handle->raw, error)
            ? simulator_create(&scenario, (EngineOptions){.threads = handle->threads}, error)
            : NULL;
    char *yaml = sim && output ? yaml_text_write(scenario.tree, error) : NULL;
    bool done = sim && (!output || yaml) && simulate(handle, sim, summary, started, error) &&
                (!output || store(handle, output,
                                  (RunToStore){yaml, summary->json, &sim->results, handle->source},
                                  sim->network.engine.thread_count, error));
    free(yaml);
    simulator_free(sim);
    scenario_free(&scenario);
    return done;
}

static RocesimSummary *summary_or_null(bool succeeded, RocesimSummary *summary, const Error *error,
                                       RocesimError *out)
{
    if (export_error(succeeded, error, out))
        return summary;
    rocesim_free_summary(summary);
    return NULL;
}

RocesimSummary *rocesim_run(const RocesimScenario *scenario, const char *output, RocesimError *out)
{
    Error error;
    RocesimSummary *summary = calloc(1, sizeof *summary);
    return summary_or_null(summary ? run(scenario, output, summary, &error) : fail_memory(&error),
                           summary, &error, out);
}

static bool read_summary(const char *path, RocesimSummary *summary, Error *error)
{
    StoredRun run;
    summary->tree = stored_run_open(&run, path, error) ? stored_run_summary(&run, error) : NULL;
    summary->json = json_dumps(summary->tree, SUMMARY_STYLE);
    stored_run_close(&run);
    return summary->tree && (summary->json || fail_memory(error));
}

RocesimSummary *rocesim_open(const char *path, RocesimError *out)
{
    Error error;
    RocesimSummary *summary = calloc(1, sizeof *summary);
    return summary_or_null(summary ? read_summary(path, summary, &error) : fail_memory(&error),
                           summary, &error, out);
}

double rocesim_number(const RocesimSummary *summary, const char *path)
{
    return optional_number_at(summary->tree, path);
}

const char *rocesim_text(const RocesimSummary *summary, const char *path)
{
    return json_string_value(summary_find(summary->tree, path));
}

const char *rocesim_json(const RocesimSummary *summary)
{
    return summary->json;
}

void rocesim_free_scenario(RocesimScenario *scenario)
{
    if (!scenario)
        return;
    raw_config_free(&scenario->raw);
    plugins_free(&scenario->plugins);
    free(scenario);
}

void rocesim_free_summary(RocesimSummary *summary)
{
    if (summary) {
        json_decref(summary->tree);
        free(summary->json);
    }
    free(summary);
}
