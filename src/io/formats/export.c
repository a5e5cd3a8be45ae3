#include "io/formats/export.h"

#include "analysis/summary/fidelity.h"
#include "core/base/file.h"
#include "io/formats/earlier_export.h"
#include "io/formats/nccl_tests.h"
#include "io/formats/ns3/export.h"
#include "io/formats/pcap/export.h"
#include "io/formats/perfetto.h"
#include "io/formats/switches/configuration.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void write_text(FILE *stream, const char *text, size_t width)
{
    int length = (int)strnlen(text, width);
    /* A spreadsheet would run a cell that starts with one of these as a formula. */
    bool is_formula = length && strchr("=+-@\t\r", *text);
    char *cell;
    if (asprintf(&cell, "%s%.*s", is_formula ? "'" : "", length, text) < 0)
        return;
    if (strpbrk(cell, ",\"\r\n;\t"))
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
    free(cell);
}

/* A missing value is written as an empty cell. */
static void write_real(FILE *stream, double value, int digits)
{
    if (!isnan(value))
        fprintf(stream, "%.*g", digits, value);
}

static void write_row(FILE *stream, const StoredTable *table, size_t row)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const StoredColumn *column = &table->columns.items[i];
        const char *cell = table->rows + row * table->row_size + column->offset;
        if (i)
            fputc(',', stream);
        if (column->type == CELL_TEXT) {
            write_text(stream, cell, column->width);
            continue;
        }
        union {
            int64_t integer;
            double real;
        } number;
        memcpy(&number, cell, sizeof number);
        if (column->type == CELL_REAL)
            write_real(stream, number.real, 15);
        else if (number.integer != UNSET)
            fprintf(stream, "%" PRId64, number.integer);
    }
}

static void write_header(FILE *stream, const StoredTable *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (i)
            fputc(',', stream);
        write_text(stream, table->columns.items[i].name, SIZE_MAX);
    }
}

static bool export_table(StoredRun *run, const char *name, FILE *stream, Error *error)
{
    StoredTable table;
    if (!stored_run_table(run, name, &table, error))
        return false;
    write_header(stream, &table);
    for (size_t row = 0; row < table.row_count; row++) {
        fputc('\n', stream);
        write_row(stream, &table, row);
    }
    fputc('\n', stream);
    return true;
}

typedef struct StoredGroup {
    StoredTable index;
    const double *times, *values[SERIES_COUNT]; /* NULL for the series of other groups */
    size_t time_count;
} StoredGroup;

static bool read_group(StoredRun *run, SeriesGroup group_id, StoredGroup *group, Error *error)
{
    const char *name = series_group_names[group_id];
    char path[64];
    snprintf(path, sizeof path, "%s/index", name);
    if (!stored_run_table(run, path, &group->index, error))
        return false;
    snprintf(path, sizeof path, "%s/time", name);
    if (!stored_run_numbers(run, path, &group->times, &group->time_count, error))
        return false;
    for (SeriesId series = 0; series < SERIES_COUNT; series++) {
        if (series_info[series].group != group_id)
            continue;
        size_t count;
        snprintf(path, sizeof path, "%s/%s", name, series_info[series].name);
        if (!stored_run_numbers(run, path, &group->values[series], &count, error))
            return false;
        if (count != group->time_count * group->index.row_count)
            return fail_damaged(run, path, error);
    }
    return true;
}

/* Writes a group of time series in long format, which plotting tools expect: one row for each
 * interval and each port, queue or sender. */
static bool export_group(StoredRun *run, SeriesGroup group_id, FILE *stream, Error *error)
{
    StoredGroup group = {0};
    if (!read_group(run, group_id, &group, error))
        return false;
    fputs("time_s,", stream);
    write_header(stream, &group.index);
    for (SeriesId series = 0; series < SERIES_COUNT; series++)
        if (group.values[series])
            fprintf(stream, ",%s", series_info[series].name);
    for (size_t cell = 0; cell < group.time_count * group.index.row_count; cell++) {
        fprintf(stream, "\n%.15g,", group.times[cell / group.index.row_count]);
        write_row(stream, &group.index, cell % group.index.row_count);
        for (SeriesId series = 0; series < SERIES_COUNT; series++)
            if (group.values[series]) {
                fputc(',', stream);
                write_real(stream, group.values[series][cell],
                           series_info[series].is_integer ? 17 : 8);
            }
    }
    fputc('\n', stream);
    return true;
}

static bool export_scenario(StoredRun *run, FILE *stream, Error *error)
{
    const char *text;
    if (!stored_run_scenario(run, &text, error))
        return false;
    fputs(text, stream);
    return true;
}

static bool export_configuration(StoredRun *run, ExportOptions options, FILE *stream, Error *error)
{
    PortProfiles profiles;
    if (!port_profiles_read(&profiles, run, options.node, error))
        return false;
    if (!strcmp(options.format, "sonic"))
        return sonic_write(run, &profiles, stream) || fail_memory(error);
    return nxos_write(run, &profiles, stream) || fail_memory(error);
}

static bool export_frames(StoredRun *run, const char *format, FILE *stream, Error *error)
{
    if (!stored_run_has(run, "capture"))
        return fail_input(
            error,
            "%s captured no link; run it again with --set 'trace.capture=[gpu0]', or other nodes",
            run->path);
    if (stored_run_is_truncated(run, "capture"))
        stored_run_warn(
            run, "the capture has only the earliest frames; for more, raise trace.capture_frames");
    return strcmp(format, "capture") != 0
               ? pcap_export_capture(run, !strcmp(format, "pcap-full"), stream, error)
               : export_table(run, format, stream, error);
}

static bool export_flow_trace(StoredRun *run, FILE *stream, Error *error)
{
    if (!stored_run_has(run, "flow_trace"))
        return fail_input(
            error, "%s traced no flow; run it again with --set 'trace.flows=[0]', or other rows",
            run->path);
    if (stored_run_is_truncated(run, "flow_trace"))
        stored_run_warn(run,
                        "the trace has only the earliest rows; for more, raise trace.flow_rows");
    return export_table(run, "flow_trace", stream, error);
}

static bool export_ranks(StoredRun *run, const char *format, FILE *stream, Error *error)
{
    const char *table = strcmp(format, "ranks") != 0 ? "timeline" : format;
    if (!stored_run_has(run, table))
        return fail_input(error,
                          "%s is from a release that stored no /%s; export it --as scenario, and "
                          "run that again",
                          run->path, table);
    if (stored_run_is_truncated(run, table))
        stored_run_warn(run, "the timeline has only each rank's earliest operations; for more, "
                             "raise trace.operations or lower trace.ranks");
    return strcmp(format, table) != 0 ? perfetto_export(run, stream, error)
                                      : export_table(run, table, stream, error);
}

/* The other parts of a run can be exported even if its summary is damaged. */
static void warn_if_fast(StoredRun *run)
{
    Error ignored;
    json_t *summary = stored_run_summary(run, &ignored);
    if (fidelity_is_fast(summary))
        stored_run_warn(run, "this is a fast run: %s%s", fidelity_text_of(summary).text,
                        fidelity_has_skipped(summary)
                            ? ". Bytes are exact, but queues, pauses, marks, rates and frames are "
                              "of those packets only"
                            : "");
    json_decref(summary);
}

bool export_run(StoredRun *run, ExportOptions options, FILE *stream, Error *error)
{
    const char *format = options.format;
    if (!strcmp(format, "nxos") || !strcmp(format, "sonic"))
        return export_configuration(run, options, stream, error);
    if (options.node)
        return fail_input(error, "--node is only for nxos and sonic; leave it out");
    if (!strcmp(format, "scenario"))
        return export_scenario(run, stream, error);
    if (run->is_study)
        return !strcmp(format, "points") || !strcmp(format, "runs")
                   ? export_table(run, format, stream, error)
                   : fail_input(error,
                                "%s is a study, which has " STUDY_FORMATS
                                ", and if it is a tuning " TUNING_FORMATS "; for other formats, "
                                "`rocesim run` the scenario with a --set for each setting that you "
                                "chose, and export that run",
                                run->path);
    warn_if_fast(run);
    if (!strcmp(format, "pcap") || !strcmp(format, "pcap-full") || !strcmp(format, "capture"))
        return export_frames(run, format, stream, error);
    if (!strcmp(format, "ranks") || !strcmp(format, "timeline") || !strcmp(format, "perfetto"))
        return export_ranks(run, format, stream, error);
    if (!strcmp(format, "flow-trace"))
        return export_flow_trace(run, stream, error);
    if (!strcmp(format, "nccl-tests"))
        return nccl_tests_export(run, stream, error);
    if (!strcmp(format, "ns3-fct"))
        return ns3_export_fct(run, stream, error);
    if (!strcmp(format, "ns3-pfc"))
        return ns3_export_pfc(run, stream, error);
    if (!strcmp(format, "pauses"))
        stored_run_warn_if_pauses_truncated(run);
    for (SeriesGroup group = 0; group < GROUP_COUNT; group++)
        if (!strcmp(format, series_group_names[group]))
            return export_group(run, group, stream, error);
    static const char *const tables[] = {"nodes", "ports", "pauses", "flows", "jobs"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!strcmp(format, tables[i]))
            return export_table(run, format, stream, error);
    return fail_input(error, "there is no format '%.60s'; choose " EXPORT_FORMATS, format);
}

bool export_to_file(StoredRun *run, ExportOptions options, const char *path, Error *error)
{
    if (file_is_same(run->path, path))
        return fail_input(error, "%s is the run itself; write to another file", path);
    Output output;
    if (!overwrite_check(path, export_kind, error) || !output_open(&output, path, error))
        return false;
    if (export_run(run, options, output.stream, error))
        return output_commit(&output, error);
    output_discard(&output);
    return false;
}
