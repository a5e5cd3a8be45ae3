#include "apps/study/study_files.h"

#include "analysis/summary/summary.h"
#include "config/scenario/yaml_text.h"
#include "io/formats/earlier_export.h"
#include "io/formats/export.h"
#include "io/hdf5/datasets.h"
#include "io/hdf5/earlier_run.h"
#include "io/hdf5/hdf5_memory_file.h"
#include "run/results/json.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JSON_FILE "study.json"
#define CSV_FILE "study.csv"

enum { MAX_TABLE_COLUMNS = MAX_KEYS + 2 * MAX_METRICS + 16 };

typedef union Cell {
    const char *text;
    int64_t integer;
    double real;
} Cell;

/* Every row must be given the same cells in the same order. The cells of the first row define the
 * columns. */
typedef struct Table {
    Study *study;
    Column columns[MAX_TABLE_COLUMNS];
    size_t width, rows;
    ARRAY(Cell) cells;
} Table;

static void put(Table *table, const char *name, CellType type, const char *units, Cell cell)
{
    if (!table->rows) {
        table->columns[table->width] = (Column){name, type, table->width * sizeof(Cell), units};
        table->width++;
    }
    table->study->arena.failed |= !array_push(&table->cells, cell);
}

static void put_text(Table *table, const char *name, const char *text)
{
    put(table, name, CELL_TEXT, "", (Cell){.text = text ? text : ""});
}

static void put_integer(Table *table, const char *name, double value)
{
    put(table, name, CELL_INTEGER, "", (Cell){.integer = isnan(value) ? UNSET : (int64_t)value});
}

static void put_real(Table *table, const char *name, const char *units, double value)
{
    put(table, name, CELL_REAL, units, (Cell){.real = value});
}

static bool write_table(Table *table, hid_t file, const char *name)
{
    TableLayout layout = {table->columns, table->width, table->width * sizeof(Cell)};
    bool written = !table->study->arena.failed &&
                   dataset_write_table((DatasetDestination){file, 1}, name, &layout,
                                       table->cells.items, table->rows);
    free(table->cells.items);
    return written;
}

/* The columns come from the last design, which has every key that any design has. The first would
 * not do, because a tuning's baseline has no settings. */
static void put_settings(Table *table, const json_t *settings)
{
    const Study *study = table->study;
    const Design *last = study->designs.items[study->designs.count - 1];
    SettingList keys = (last->shared ? last->shared : last)->settings;
    for (size_t i = 0; i < keys.count; i++)
        put_text(table, keys.items[i].key,
                 json_string_value(json_object_get(settings, keys.items[i].key)));
}

static void put_point(Table *table, const json_t *point, bool is_tuning)
{
    Study *study = table->study;
    put_text(table, "scenario", string_at(point, "scenario"));
    put_settings(table, json_object_get(point, "settings"));
    put_integer(table, "runs", number_at(point, "runs"));
    put_integer(table, "completed", fmax(optional_number_at(point, "outcomes.completed"), 0));
    const char *outcome, *outcomes = "";
    json_t *count;
    json_object_foreach(json_object_get(point, "outcomes"), outcome, count)
        outcomes = study_printf(study, "%s%s%lld %s", outcomes, *outcomes ? ", " : "",
                                json_integer_value(count), outcome);
    put_text(table, "outcomes", outcomes);
    for (size_t i = 0; i < study->metrics.count; i++) {
        const char *name = study->metrics.items[i].name, *unit = metric_unit(name);
        const json_t *estimate = json_object_get(json_object_get(point, "metrics"), name);
        put_real(table, study_printf(study, "%s_mean", name), unit, number_at(estimate, "mean"));
        put_real(table, study_printf(study, "%s_ci95", name), unit, number_at(estimate, "ci95"));
    }
    if (is_tuning) {
        put_real(table, "cost", "", number_at(point, "cost"));
        put_integer(table, "admissible", json_is_true(json_object_get(point, "admissible")));
        put_integer(table, "on_front", json_is_true(json_object_get(point, "on_front")));
    } else {
        put_real(table, "ratio", "", number_at(point, "ratio"));
        put_integer(table, "switches", number_at(point, "fabric.switches"));
        put_integer(table, "optics", number_at(point, "fabric.optics"));
        put_text(table, "finding", optional_string_at(point, "finding.kind"));
    }
    put_text(table, "fidelity", string_at(point, "fidelity.mode"));
    put_real(table, "simulated_share", "", number_at(point, "fidelity.simulated_share"));
    put_real(table, "error", "", number_at(point, "fidelity.error"));
    if (!is_tuning) {
        const json_t *on_front = json_object_get(point, "on_front");
        put_real(table, "fabric_cost", "", number_at(point, "fabric.cost"));
        put_integer(table, "on_front",
                    json_is_boolean(on_front) ? (double)json_is_true(on_front) : NAN);
    }
    table->rows++;
}

static bool write_points(Study *study, const json_t *summary, hid_t file)
{
    Table table = {study};
    size_t i;
    const json_t *point;
    json_array_foreach(json_object_get(summary, "points"), i, point)
        put_point(&table, point, !strcmp(string_at(summary, "study"), "tune"));
    return write_table(&table, file, "points");
}

static bool write_runs(Study *study, hid_t file)
{
    Table table = {study};
    for (size_t i = 0; i < study->designs.count * study->seed_count; i++) {
        const Design *design = study->designs.items[i / study->seed_count];
        const Run *run = &design->runs[i % study->seed_count];
        if (!run->outcome)
            continue;
        put_text(&table, "label", design->label);
        put(&table, "seed", CELL_INTEGER, "",
            (Cell){.integer = study->first_seed + (int64_t)(i % study->seed_count)});
        put_text(&table, "outcome", run->outcome);
        for (size_t metric = 0; metric < study->metrics.count; metric++) {
            const char *name = study->metrics.items[metric].name;
            put_real(&table, name, metric_unit(name), run->metrics[metric]);
        }
        put_text(&table, "finding", run->finding);
        put_text(&table, "digest", run->digest);
        put_text(&table, "fidelity", string_at(design->empty_summary, "fidelity.mode"));
        put_real(&table, "simulated_share", "", run->simulated_share);
        put_real(&table, "error", "", run->time_error);
        table.rows++;
    }
    return write_table(&table, file, "runs");
}

static json_t *lost_json(const Study *study)
{
    json_t *lost = json_array();
    for (size_t i = 0; i < study->designs.count * study->seed_count; i++) {
        const Design *design = study->designs.items[i / study->seed_count];
        const Run *run = &design->runs[i % study->seed_count];
        if (run->outcome && *run->error)
            lost = append_or_fail(
                lost, json_pack("{ss sI ss ss}", "label", design->label, "seed",
                                (json_int_t)study->first_seed + (json_int_t)(i % study->seed_count),
                                "outcome", run->outcome, "error", run->error));
    }
    return lost;
}

/* Stores the scenarios as the user gave them, so that a report which is shared shows what it is
 * about. */
static bool write_scenarios(Study *study, hid_t file)
{
    const char *text = "";
    for (const Source *source = study->sources.items;
         source < study->sources.items + study->sources.count; source++) {
        Error ignored;
        char *yaml = yaml_text_write(source->raw.root, &ignored);
        if (!yaml)
            return false;
        text = study_printf(study, "%s--- # %.*s\n%s", text, (int)strcspn(source->label, "\r\n"),
                            source->label, yaml);
        free(yaml);
    }
    return !study->arena.failed && dataset_write_text(file, "scenarios", text, "YAML");
}

static bool write_csv(const char *stored_path, const char *path, Error *error)
{
    StoredRun stored;
    bool written = stored_run_open(&stored, stored_path, error) &&
                   export_to_file(&stored, (ExportOptions){"points"}, path, error);
    stored_run_close(&stored);
    return written;
}

static bool is_summary(const char *path)
{
    return file_head_matches(path, "^[{][[:space:]]*\"study\": *\"(compare|tune)\"");
}

bool study_files_check(Study *study, Error *error)
{
    const char *folder = study->request->folder;
    if (access(folder, F_OK) != 0)
        return true;
    return folder_make(folder, error) &&
           overwrite_check(study_printf(study, "%s/" STUDY_FILE, folder), study_kind, error) &&
           overwrite_check(study_printf(study, "%s/" JSON_FILE, folder),
                           (OutputKind){"a study's summary", is_summary}, error) &&
           overwrite_check(study_printf(study, "%s/" CSV_FILE, folder), points_table_kind, error);
}

bool study_files_write(Study *study, json_t *summary, Error *error)
{
    const char *folder = study->request->folder,
               *path = study_printf(study, "%s/" STUDY_FILE, folder);
    json_t *counts =
        json_pack("{sI sI sO so}", "runs", (json_int_t)study->finished, "reused",
                  (json_int_t)study->reused, "skipped", study->skipped, "lost", lost_json(study));
    char *text =
        json_object_update_new(summary, counts) == 0 ? json_dumps(summary, SUMMARY_STYLE) : NULL;
    Hdf5MemoryFile image;
    bool written =
        ((text && !study->arena.failed) || fail_memory(error)) &&
        hdf5_memory_file_open(&image, path, error) &&
        hdf5_memory_file_close(
            &image,
            dataset_write_text(image.file, "summary", text, "JSON") &&
                write_scenarios(study, image.file) &&
                (!study->recommended ||
                 dataset_write_text(image.file, "scenario", study->recommended->yaml, "YAML")) &&
                write_points(study, summary, image.file) && write_runs(study, image.file),
            error) &&
        output_commit(&image.output, error) &&
        file_write_text(study_printf(study, "%s/" JSON_FILE, folder), text, error) &&
        write_csv(path, study_printf(study, "%s/" CSV_FILE, folder), error);
    free(text);
    return written;
}
