/* The public library's runs, whole or in steps. */
#include "analysis/design/design_checks.h"
#include "analysis/summary/run_time.h"
#include "analysis/summary/summary.h"
#include "analysis/warnings/warnings.h"
#include "apps/api/handles.h"
#include "config/scenario/yaml_text.h"
#include "core/base/quantity.h"
#include "io/hdf5/run_writer.h"
#include "run/port_readings.h"
#include "run/stepping.h"

#include <stdlib.h>
#include <time.h>

struct RocesimSimulation {
    const RocesimScenario *handle;
    Scenario scenario;
    Stepping stepping;
    double started;
    bool has_ended, is_finished;
    char *summary_json; /* kept so that a run which could not be stored can be stored elsewhere */
};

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

static bool start(RocesimSimulation *simulation, const RocesimScenario *handle, Error *error)
{
    *simulation = (RocesimSimulation){handle, .started = wall_clock()};
    Stepping *stepping = &simulation->stepping;
    stepping->scenario = &simulation->scenario;
    return scenario_resolve(&simulation->scenario, &handle->raw, error) &&
           (stepping->sim = simulator_create(&simulation->scenario,
                                             (EngineOptions){.threads = handle->threads}, error)) &&
           (!handle->warning || emit_warnings(handle, stepping->sim) || fail_memory(error));
}

RocesimSimulation *rocesim_start(const RocesimScenario *scenario, RocesimError *out)
{
    Error error;
    RocesimSimulation *simulation = malloc(sizeof *simulation);
    if (export_error(simulation ? start(simulation, scenario, &error) : fail_memory(&error), &error,
                     out))
        return simulation;
    rocesim_free_simulation(simulation);
    return NULL;
}

void rocesim_free_simulation(RocesimSimulation *simulation)
{
    if (!simulation)
        return;
    stepping_free(&simulation->stepping);
    simulator_free(simulation->stepping.sim);
    scenario_free(&simulation->scenario);
    free(simulation->summary_json);
    free(simulation);
}

static bool advance(RocesimSimulation *simulation, Time until, Error *error)
{
    Simulator *sim = simulation->stepping.sim;
    if (!simulation->has_ended && sim->now < until &&
        !stepping_advance(&simulation->stepping, until, &simulation->has_ended, error))
        return false;
    return sim->is_out_of_memory ? fail_memory(error)
                                 : transport_check_ccs(&sim->workload.transport, error);
}

RocesimStep rocesim_advance(RocesimSimulation *simulation, double until_s, RocesimError *out)
{
    Error error;
    double picoseconds = round(until_s * (double)SECOND);
    Time until = picoseconds >= 0 && picoseconds < (double)NEVER ? (Time)picoseconds : NEVER;
    bool has_advanced =
        picoseconds >= 0
            ? advance(simulation, until, &error)
            : fail_input(&error, "cannot advance to %g s; give a time that is not negative",
                         until_s);
    return !export_error(has_advanced, &error, out) ? ROCESIM_STEP_FAILED
           : simulation->has_ended                  ? ROCESIM_ENDED
           : simulation->stepping.sim->now < until  ? ROCESIM_WORKING
                                                    : ROCESIM_ARRIVED;
}

double rocesim_time(const RocesimSimulation *simulation)
{
    const Simulator *sim = simulation->stepping.sim;
    return seconds_of(sim->termination.has_ended ? sim->termination.end : sim->now);
}

bool rocesim_parse_time(const char *text, double *seconds, RocesimError *out)
{
    Error error;
    double picoseconds = NAN;
    bool is_parsed = quantity_parse(text, DIMENSION_TIME, &picoseconds, &error);
    *seconds = picoseconds / (double)SECOND;
    return export_error(is_parsed, &error, out);
}

size_t rocesim_port_count(const RocesimSimulation *simulation)
{
    return simulation->stepping.sim->results.ports.count;
}

RocesimPort rocesim_port(const RocesimSimulation *simulation, size_t row)
{
    if (row >= rocesim_port_count(simulation))
        return (RocesimPort){0};
    PortName name = simulation->stepping.sim->results.ports.items[row].name;
    return (RocesimPort){name.node, name.peer, (unsigned)name.port, (unsigned)name.priority};
}

const char *rocesim_port_figure(size_t index)
{
    return index < READING_COUNT ? port_reading_names[index] : NULL;
}

bool rocesim_read_ports(const RocesimSimulation *simulation, const char *figure, double *values,
                        RocesimError *out)
{
    Error error;
    return export_error(port_readings_read(simulation->stepping.sim, figure, values, &error),
                        &error, out);
}

bool rocesim_change(RocesimSimulation *simulation, const char *const *settings, size_t count,
                    const char *node, RocesimError *out)
{
    Error error;
    /* A controller's last change often comes just after the end, and has no time to act on. */
    return export_error(
        simulation->is_finished
            ? fail_input(&error, "the run has been finished, so nothing can be set; start another")
            : simulation->has_ended ||
                  stepping_change(&simulation->stepping, (NameList){(const char **)settings, count},
                                  node, &error),
        &error, out);
}

static void warn_of_truncation(const RocesimScenario *handle, const Results *results)
{
    char text[256];
    if (results->frames_truncated) {
        snprintf(
            text, sizeof text,
            "the capture was cut short at %s, after %s frames; raise trace.capture_frames, or "
            "narrow it with trace.capture_from, capture_kinds or capture_flows",
            format_seconds(seconds_of(results->frames.items[results->frames.count - 1].time)).text,
            format_whole((double)results->frames.count).text);
        handle->warning(handle->warning_context, text);
    }
    if (results->flow_trace_truncated) {
        snprintf(text, sizeof text,
                 "the flow trace was cut short at %s; raise trace.flow_rows, or trace fewer flows",
                 format_seconds(
                     seconds_of(results->flow_trace.items[results->flow_trace.count - 1].time))
                     .text);
        handle->warning(handle->warning_context, text);
    }
}

static bool summarize(RocesimSimulation *simulation, Error *error)
{
    const RocesimScenario *handle = simulation->handle;
    Simulator *sim = simulation->stepping.sim;
    if (simulation->is_finished)
        return simulation->summary_json ||
               fail_input(error, "the run has failed, and has no summary; start it again");
    while (!simulation->has_ended) {
        if (!advance(simulation, NEVER, error))
            return false;
        simulation->has_ended =
            simulation->has_ended ||
            (handle->progress && !handle->progress(handle->progress_context, seconds_of(sim->now),
                                                   simulator_progress(sim)));
    }
    simulation->is_finished = true;
    if (!simulator_finish(sim, error))
        return false;
    if (handle->warning)
        warn_of_truncation(handle, &sim->results);
    json_t *tree = summary_build(sim, wall_clock() - simulation->started);
    simulation->summary_json = json_dumps(tree, SUMMARY_STYLE);
    json_decref(tree);
    return simulation->summary_json || fail_memory(error);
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

static bool finish(RocesimSimulation *simulation, const char *output, RocesimSummary *summary,
                   Error *error)
{
    if ((output && !overwrite_check(output, run_kind, error)) || !summarize(simulation, error))
        return false;
    /* Parsing the text gives this summary exactly the numbers that the stored run will have. */
    summary->json = strdup(simulation->summary_json);
    summary->tree = json_loads(simulation->summary_json, 0, NULL);
    if (!summary->json || !summary->tree)
        return fail_memory(error);
    if (!output)
        return true;
    const Simulator *sim = simulation->stepping.sim;
    char *yaml = yaml_text_write(simulation->scenario.tree, error);
    bool is_stored =
        yaml && store(simulation->handle, output,
                      (RunToStore){yaml, summary->json, &sim->results, simulation->handle->source},
                      sim->network.engine.thread_count, error);
    free(yaml);
    return is_stored;
}

RocesimSummary *rocesim_finish(RocesimSimulation *simulation, const char *output, RocesimError *out)
{
    Error error;
    RocesimSummary *summary = calloc(1, sizeof *summary);
    return summary_or_null(summary ? finish(simulation, output, summary, &error)
                                   : fail_memory(&error),
                           summary, &error, out);
}

bool rocesim_check_output(const char *output, RocesimError *out)
{
    Error error;
    return export_error(!output || overwrite_check(output, run_kind, &error), &error, out);
}

RocesimSummary *rocesim_run(const RocesimScenario *scenario, const char *output, RocesimError *out)
{
    RocesimSimulation *simulation =
        rocesim_check_output(output, out) ? rocesim_start(scenario, out) : NULL;
    RocesimSummary *summary = simulation ? rocesim_finish(simulation, output, out) : NULL;
    rocesim_free_simulation(simulation);
    return summary;
}
