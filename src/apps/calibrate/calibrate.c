#include "apps/calibrate/calibrate.h"

#include "apps/calibrate/faulty_logs.h"
#include "apps/calibrate/fit.h"
#include "apps/calibrate/parameters.h"
#include "apps/calibrate/row_times.h"
#include "core/base/file.h"
#include "run/results/json.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

/* The fit times each of its rows some hundred times. So it leaves out those whose ranks hold more
 * than this in all, which become part of the test. */
#define MAX_FITTED_BYTES (48.0 * 1024 * MIB)

/* Every other size is held out. Which ones depends on the collective, so that both kinds cover
 * every size, and not on the log, so that a repeated run cannot put a row on both sides. */
static bool list_rows(Calibration *calibration, Error *error)
{
    const NcclTest *tests = calibration->logs.tests.items,
                   *end = tests + calibration->logs.tests.count;
    size_t count = 0, fitted = 0;
    for (const NcclTest *test = tests; test < end; test++)
        count += test->rows.count;
    MeasuredRow *rows = calibration->rows.items =
        arena_array(&calibration->arena, MeasuredRow, count);
    if (!rows)
        return fail_memory(error);
    for (const NcclTest *test = tests; test < end; test++)
        for (size_t i = 0; i < test->rows.count; i++) {
            MeasuredRow row = {test, &test->rows.items[i]};
            row.is_fitted = (i + (size_t)test->collective * (test->rows.count > 1)) % 2 == 0 &&
                            (double)row.row->size * (double)test->ranks.count <= MAX_FITTED_BYTES;
            for (const MeasuredRow *same = rows; same < rows + calibration->rows.count; same++)
                if (same->row->size == row.row->size &&
                    same->test->collective == test->collective &&
                    same->test->servers == test->servers &&
                    same->test->ranks.count == test->ranks.count)
                    row.is_fitted = same->is_fitted;
            fitted += row.is_fitted;
            rows[calibration->rows.count++] = row;
        }
    return (fitted && fitted < count) ||
           fail_input(error,
                      "the logs have no row %s; run nccl-tests over a range of sizes, as with -b "
                      "1M -e 1G -f 2",
                      fitted ? "to spare for testing the fit"
                             : "that is small enough to fit, and can be spared for that");
}

static bool load(Calibration *calibration, const CalibrationRequest *request, Error *error)
{
    if (!raw_config_load(&calibration->raw, request->scenario, error))
        return false;
    calibration->raw.may_lack_traffic = true;
    if (!scenario_resolve(&calibration->scenario, &calibration->raw, error) ||
        !parameters_choose(calibration, request->keys, error))
        return false;
    for (size_t i = 0; i < request->logs.count; i++)
        if (!nccl_logs_read(&calibration->logs, request->logs.items[i], error))
            return false;
    for (size_t i = 0; i < calibration->logs.notes.count; i++)
        calibration_warn(calibration, calibration->logs.notes.items[i]);
    return list_rows(calibration, error);
}

static bool simulate_rows(Calibration *calibration, bool is_after, Error *error)
{
    double values[MAX_PARAMETERS], alone;
    for (size_t i = 0; i < calibration->parameter_count; i++)
        values[i] = is_after ? calibration->parameters[i].after : calibration->parameters[i].before;
    for (MeasuredRow *row = calibration->rows.items;
         row < calibration->rows.items + calibration->rows.count; row++) {
        if (!row_time(calibration, row, values, TIMING_SIMULATED,
                      is_after ? &row->after : &row->before, error))
            return false;
        if (is_after || !row->is_fitted)
            continue;
        if (!row_time(calibration, row, values, TIMING_PERFECT_NETWORK, &alone, error))
            return false;
        row->network_factor = row->before / alone;
    }
    return true;
}

static json_t *errors_json(Calibration *calibration, bool of_fitted)
{
    double *before = arena_array(&calibration->arena, double, calibration->rows.count),
           *after = arena_array(&calibration->arena, double, calibration->rows.count);
    if (!before || !after)
        return NULL;
    size_t count = 0;
    for (const MeasuredRow *row = calibration->rows.items;
         row < calibration->rows.items + calibration->rows.count; row++)
        if (row->is_fitted == of_fitted) {
            before[count] = fabs(row->before / row->row->seconds - 1);
            after[count++] = fabs(row->after / row->row->seconds - 1);
        }
    return json_pack("{sI sf sf sf sf}", "rows", (json_int_t)count, "median_before",
                     gsl_stats_median(before, 1, count), "median_after",
                     gsl_stats_median(after, 1, count), "worst_before",
                     gsl_stats_max(before, 1, count), "worst_after",
                     gsl_stats_max(after, 1, count));
}

/* A file's name may be in any encoding. */
static json_t *text_json(Calibration *calibration, const char *text)
{
    json_t *json = json_string(text);
    return json ? json : json_string(text_to_ascii(arena_printf(&calibration->arena, "%s", text)));
}

static json_t *report_json(Calibration *calibration)
{
    json_t *settings = json_array(), *rows = json_array(), *warnings = json_array();
    for (const Parameter *each = calibration->parameters;
         each < calibration->parameters + calibration->parameter_count; each++)
        settings =
            append_or_fail(settings, json_pack("{ss ss ss}", "key", each->path, "before",
                                               parameter_text(each, each->before, 6).text, "after",
                                               parameter_text(each, each->after, 6).text));
    for (const MeasuredRow *row = calibration->rows.items;
         row < calibration->rows.items + calibration->rows.count; row++)
        // clang-format off
        rows = append_or_fail(rows, json_pack("{so si ss si si sI sf sf sf sb}",
                                              "log", text_json(calibration, row->test->path),
                                              "line", (int)row->row->line,
                                              "collective", collective_names[row->test->collective],
                                              "servers", (int)row->test->servers,
                                              "ranks", (int)row->test->ranks.count,
                                              "size_bytes", (json_int_t)row->row->size,
                                              "measured_s", row->row->seconds,
                                              "before_s", row->before,
                                              "after_s", row->after,
                                              "fitted", row->is_fitted));
    // clang-format on
    for (size_t i = 0; i < calibration->warnings.count; i++)
        warnings = append_or_fail(warnings, text_json(calibration, calibration->warnings.items[i]));
    return json_pack("{so so so so so}", "settings", settings, "held_out",
                     errors_json(calibration, false), "fitted", errors_json(calibration, true),
                     "warnings", warnings, "rows", rows);
}

static bool run_stages(Calibration *calibration, const CalibrationRequest *request, Error *error)
{
    request->on_stage("Simulating each row as the scenario stands");
    if (!simulate_rows(calibration, false, error))
        return false;
    request->on_stage("Fitting");
    if (!fit_parameters(calibration, error))
        return false;
    request->on_stage("Simulating each row with the fitted settings");
    if (!simulate_rows(calibration, true, error))
        return false;
    warn_of_faulty_logs(calibration);
    return !calibration->arena.failed || fail_memory(error);
}

json_t *calibrate(const CalibrationRequest *request, Error *error)
{
    Calibration calibration = {0};
    json_t *report = NULL;
    if (load(&calibration, request, error) && run_stages(&calibration, request, error) &&
        !(report = report_json(&calibration)))
        (void)fail_memory(error);
    free(calibration.warnings.items);
    arena_free(&calibration.arena);
    nccl_logs_free(&calibration.logs);
    scenario_free(&calibration.scenario);
    raw_config_free(&calibration.raw);
    return report;
}
