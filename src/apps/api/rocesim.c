/* The public library's scenarios and summaries, which include/rocesim/rocesim.h documents. */
#include "analysis/summary/summary.h"
#include "apps/api/handles.h"
#include "io/formats/load.h"
#include "io/hdf5/run_reader.h"
#include "io/hdf5/run_writer.h"

#include <stdlib.h>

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
    summary_free(summary);
}
