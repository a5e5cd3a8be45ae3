/* The `calibrate` command: prints the fit, and writes the calibrated scenario. */
#include "apps/calibrate/calibrate.h"
#include "apps/cli/command.h"
#include "apps/cli/table.h"
#include "apps/cli/text.h"
#include "config/scenario/yaml_text.h"
#include "core/base/file.h"
#include "core/base/overwrite.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREAMBLE "# Calibrated against nccl-tests"

static bool is_calibrated(const char *path)
{
    return file_head_matches(path, "^" PREAMBLE);
}

static void print_stage(const char *text)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s...\n", text);
}

/* The output names a scenario beside it by its name alone, so that the two can be moved together.
 */
static const char *name_from_output(Arena *arena, const char *scenario, const char *output)
{
    char whole[PATH_MAX];
    if (!realpath(scenario, whole))
        return scenario;
    const char *name = strrchr(whole, '/') + 1, *beside = file_resolve_path(arena, output, name);
    return arena_printf(arena, "%s", beside && file_is_same(beside, whole) ? name : whole);
}

static char *scenario_yaml(const Arguments *arguments, const json_t *report, Error *error)
{
    RawConfig raw = {0};
    raw.root = value_add(&raw.arena, NULL, NULL, VALUE_MAP, (Origin){0});
    value_add_text(&raw.arena, raw.root, "extends",
                   name_from_output(&raw.arena, arguments->operand, arguments->output),
                   (Origin){0});
    bool is_set = !raw.arena.failed || fail_memory(error);
    size_t i;
    const json_t *setting;
    json_array_foreach(json_object_get(report, "settings"), i, setting) {
        char text[128];
        snprintf(text, sizeof text, "%s=%s", string_at(setting, "key"),
                 string_at(setting, "after"));
        is_set = is_set && (text_equals(setting, "before", string_at(setting, "after")) ||
                            raw_config_set(&raw, text, error));
    }
    char *yaml = is_set ? yaml_text_write(raw.root, error) : NULL;
    raw_config_free(&raw);
    return yaml;
}

static bool write_scenario(const Arguments *arguments, const json_t *report, Error *error)
{
    char *yaml = scenario_yaml(arguments, report, error);
    Output output;
    bool is_open = yaml && output_open(&output, arguments->output, error);
    if (is_open)
        fprintf(output.stream,
                PREAMBLE ". On %.0f rows held out of the fit, the median error is %.1f%%\n# and "
                         "the worst %.0f%%.\n%s",
                number_at(report, "held_out.rows"),
                100 * number_at(report, "held_out.median_after"),
                100 * number_at(report, "held_out.worst_after"), yaml);
    free(yaml);
    return is_open && output_commit(&output, error);
}

static void add_row(TextTable *table, const char *first, const char *second, const char *third)
{
    table_add(table, "%s", first);
    table_add(table, "%s", second);
    table_add(table, "%s", third);
    table_end_row(table);
}

static void add_errors(TextTable *table, const char *name, const json_t *errors)
{
    table_add(table, "%.0f rows %s", number_at(errors, "rows"), name);
    table_add(table, "%.1f%%, at worst %.0f%%", 100 * number_at(errors, "median_before"),
              100 * number_at(errors, "worst_before"));
    table_add(table, "%.1f%%, at worst %.0f%%", 100 * number_at(errors, "median_after"),
              100 * number_at(errors, "worst_after"));
    table_end_row(table);
}

static void print_worst_row(const json_t *rows)
{
    const json_t *worst = NULL, *row;
    double largest = -1;
    size_t i;
    json_array_foreach(rows, i, row) {
        double error = fabs(number_at(row, "after_s") / number_at(row, "measured_s") - 1);
        worst = error > largest ? row : worst;
        largest = fmax(largest, error);
    }
    printf("\nThe worst row is the %s of %s on %.0f ranks: measured %s, simulated %s. --json gives "
           "every row.\n",
           string_at(worst, "collective"), BYTES_AT(worst, "size_bytes"), number_at(worst, "ranks"),
           SECONDS_AT(worst, "measured_s"), SECONDS_AT(worst, "after_s"));
}

static void print_report(const json_t *report)
{
    TextTable table = {0};
    add_row(&table, "setting", "before", "after");
    size_t i;
    const json_t *setting;
    json_array_foreach(json_object_get(report, "settings"), i, setting)
        add_row(&table, string_at(setting, "key"), string_at(setting, "before"),
                text_equals(setting, "before", string_at(setting, "after"))
                    ? "the same"
                    : string_at(setting, "after"));
    add_row(&table, "", "", "");
    add_row(&table, "median error", "before", "after");
    add_errors(&table, "held out", json_object_get(report, "held_out"));
    add_errors(&table, "fitted", json_object_get(report, "fitted"));
    table_print(&table);
    print_worst_row(json_object_get(report, "rows"));
}

static int run_calibration(const Arguments *arguments)
{
    if (arguments->operands.count < 2)
        return report_failure(EXIT_INPUT,
                              "LOG is missing; after the scenario, name what nccl-tests printed");
    if (arguments->output && file_is_same(arguments->operand, arguments->output))
        return report_failure(EXIT_INPUT,
                              "%s is the scenario that the output extends; write to another",
                              arguments->output);
    Error error;
    if (arguments->output &&
        !overwrite_check(arguments->output, (OutputKind){"a calibrated scenario", is_calibrated},
                         &error))
        return report_error(&error);
    CalibrationRequest request = {arguments->operand,
                                  {arguments->operands.items + 1, arguments->operands.count - 1},
                                  arguments->fitted,
                                  print_stage};
    json_t *report = calibrate(&request, &error);
    bool is_done = report && (!arguments->output || write_scenario(arguments, report, &error));
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; is_done && i < json_array_size(warnings); i++)
        print_warning(NULL, json_string_value(json_array_get(warnings, i)));
    if (is_done)
        (arguments->json ? print_json : print_report)(report);
    json_decref(report);
    return is_done ? EXIT_SUCCESS : report_error(&error);
}

const Command calibrate_command = {
    .name = "calibrate",
    .usage = "SCENARIO LOG... [--fit KEY]... [-o CALIBRATED.yaml] [--json]",
    .purpose =
        "Fit the server and the NIC to your own nccl-tests logs.\n"
        "Half of the rows are held out of the fit, and the error is given on those. The output\n"
        "extends the scenario with the fitted settings.",
    .operand = "SCENARIO",
    .rule = OPERAND_MANY,
    .options = "fit output json",
    .run = run_calibration,
};
