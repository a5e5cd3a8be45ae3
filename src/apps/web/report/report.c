#include "apps/web/report/report.h"

#include "analysis/summary/summary.h"
#include "apps/web/page.h"
#include "apps/web/report/report_source.h"
#include "apps/web/value_json.h"
#include "core/base/file.h"
#include "core/base/overwrite.h"
#include "io/formats/export.h"
#include "run/results/json.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED_ENTRIES = 40,
    MAX_LISTED_STEPS = 12,
    MAX_STUDY_BYTES = 3500000,
    MAX_NAME_BYTES = 300,
    MAX_SCENARIOS_BYTES = 100000
};

static void truncate_array(json_t *list, size_t limit)
{
    while (json_array_size(list) > limit)
        json_array_remove(list, json_array_size(list) - 1);
}

/* Returns at most `limit` bytes of the text, without splitting a UTF-8 character. */
static json_t *truncated_string(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return json_stringn(text, length);
}

/* Truncates one of the summary's lists, and stores its full length as KEY_in_all. */
static bool truncate_summary_list(json_t *summary, const char *key, size_t limit)
{
    char total[32];
    snprintf(total, sizeof total, "%s_in_all", key);
    json_t *list = json_object_get(summary, key),
           *count = json_integer((json_int_t)json_array_size(list));
    truncate_array(list, limit);
    return json_object_set_new(summary, total, count) == 0;
}

/* Returns a tuning's setting in one of the switches' formats, with the export's warnings. It is
 * JSON null if there is no such export, as for a fabric with credits. */
static json_t *configuration_json(StoredRun *stored, const char *format)
{
    char *text = NULL;
    size_t size, first_warning = stored->warnings.count;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    Error error;
    bool is_exported = export_run(stored, (ExportOptions){format}, stream, &error);
    json_t *warnings = json_array();
    for (size_t i = first_warning; i < stored->warnings.count; i++)
        warnings = append_or_fail(warnings, json_string(stored->warnings.items[i]));
    stored->warnings.count = first_warning;
    json_t *json = fclose(stream) != 0 ? NULL
                   : !is_exported
                       ? json_null()
                       : json_pack("{so sO}", "text", truncated_string(text, MAX_SCENARIOS_BYTES),
                                   "warnings", warnings);
    json_decref(warnings);
    free(text);
    return json;
}

static json_t *study_json(StoredRun *stored, json_t *summary, Error *error)
{
    const char *scenarios = "";
    if (stored_run_has(stored, "scenarios") &&
        !stored_run_text(stored, "scenarios", &scenarios, error))
        return NULL;
    json_t *point, *points = json_object_get(summary, "points");
    size_t i, kept = 0,
              bytes = json_dumpb(json_object_get(summary, "front"), NULL, 0, JSON_COMPACT);
    json_array_foreach(points, i, point) {
        if (!json_equal(json_object_get(point, "settings"),
                        json_object_get(json_object_get(summary, "recommended"), "settings")))
            json_object_del(point, "scenarios");
        bytes += json_dumpb(point, NULL, 0, JSON_COMPACT);
        kept += bytes < MAX_STUDY_BYTES;
    }
    json_t *study = json_object_set_new(summary, "scenarios",
                                        truncated_string(scenarios, MAX_SCENARIOS_BYTES)) == 0 &&
                            truncate_summary_list(summary, "points", kept) &&
                            truncate_summary_list(summary, "skipped", MAX_LISTED_ENTRIES) &&
                            truncate_summary_list(summary, "lost", MAX_LISTED_ENTRIES)
                        ? json_pack("{sO s{so so}}", "study", summary, "configurations", "nxos",
                                    configuration_json(stored, "nxos"), "sonic",
                                    configuration_json(stored, "sonic"))
                        : NULL;
    if (!study)
        (void)fail_memory(error);
    return study;
}

static json_t *run_json(ReportSource *source, json_t *summary, Error *error)
{
    if (!report_locate_findings(source, json_object_get(summary, "findings"), error))
        return NULL;
    json_t *traces = report_traces_json(source, error),
           *spans = traces ? report_spans_json(source, error) : NULL, *item;
    if (!spans || !report_add_pipelines(source, json_object_get(summary, "jobs"), error)) {
        json_decref(spans);
        json_decref(traces);
        return NULL;
    }
    size_t i;
    bool ok = truncate_summary_list(summary, "jobs", MAX_LISTED_ENTRIES) &&
              truncate_summary_list(summary, "flows", MAX_LISTED_ENTRIES);
    json_object_del(summary, "unfinished");
    json_array_foreach(json_object_get(summary, "jobs"), i, item)
        ok &= truncate_summary_list(item, "steps", MAX_LISTED_STEPS);
    ok &= json_object_set_new(summary, "name",
                              truncated_string(string_at(summary, "name"), MAX_NAME_BYTES)) == 0;
    json_t *run =
        json_pack("{s{sO? so so so so so sb}}", "run", "summary", summary, "scenario",
                  value_json(source->scenario.tree, MAX_LISTED_ENTRIES, MAX_NAME_BYTES), "scene",
                  ok ? fabric_graph_json(&source->graph) : NULL, "traces", traces, "spans", spans,
                  "faults", fabric_graph_faults_json(&source->graph, &source->topology.faults),
                  "credits", source->topology.fabric.credit_based);
    if (!run)
        (void)fail_memory(error);
    return run;
}

static json_t *report_json(StoredRun *stored, Error *error)
{
    json_t *summary = stored_run_summary(stored, error), *data = NULL;
    if (summary && stored->is_study) {
        data = study_json(stored, summary, error);
    } else if (summary) {
        ReportSource source;
        if (report_source_open(&source, stored, summary, error))
            data = run_json(&source, summary, error);
        report_source_close(&source);
    }
    json_decref(summary);
    return data;
}

static bool is_report(const char *path)
{
    return file_head_matches(path, "^<!doctype html>\n.*<title>rocesim</title>");
}

bool report_write(StoredRun *stored, const char *path, Error *error)
{
    if (file_is_same(stored->path, path))
        return fail_input(error, "%s is the run itself; write to another file", path);
    if (!overwrite_check(path, (OutputKind){"a report", is_report}, error))
        return false;
    json_t *data = report_json(stored, error);
    Output output = {0};
    bool is_written = data && output_open(&output, path, error) &&
                      (page_write(output.stream, "report.js", data) || fail_memory(error)) &&
                      output_commit(&output, error);
    if (!is_written && output.stream)
        output_discard(&output);
    json_decref(data);
    return is_written;
}
