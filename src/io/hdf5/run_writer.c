#include "io/hdf5/run_writer.h"

#include "io/hdf5/datasets.h"
#include "io/hdf5/hdf5_memory_file.h"

#include <stdlib.h>

static bool write_times(DatasetDestination group, const TimeSeries *time_series)
{
    double *starts = calloc(time_series->rows, sizeof *starts),
           interval = seconds_of(time_series->interval);
    if (!starts)
        return false;
    for (size_t row = 0; row < time_series->rows; row++)
        starts[row] = seconds_of(time_series->origin + (Time)row * time_series->interval);
    bool written = dataset_write_numbers(group, "time", starts, 1, &(hsize_t){time_series->rows},
                                         H5T_IEEE_F64LE, "s");
    free(starts);
    return written &&
           attribute_write(group.parent, "time", "interval_s", H5T_NATIVE_DOUBLE, &interval);
}

static bool write_group(DatasetDestination file, const TimeSeries *time_series,
                        SeriesGroup group_id, const TableLayout *layout, const void *names)
{
    DatasetDestination group = {H5Gcreate2(file.parent, series_group_names[group_id], H5P_DEFAULT,
                                           H5P_DEFAULT, H5P_DEFAULT),
                                file.threads};
    hsize_t shape[2] = {time_series->rows, time_series->columns[group_id]};
    bool written = write_times(group, time_series) &&
                   dataset_write_table(group, "index", layout, names, shape[1]);
    for (SeriesId series = 0; written && series < SERIES_COUNT; series++) {
        const SeriesInfo *info = &series_info[series];
        /* A queue depth fits in 32 bits, as a buffer's size does. A sum over a long interval may
         * not. */
        hid_t type = !info->is_integer          ? H5T_IEEE_F32LE
                     : info->merge == MERGE_SUM ? H5T_STD_I64LE
                                                : H5T_STD_U32LE;
        if (info->group == group_id)
            written = dataset_write_numbers(group, info->name, time_series->values[series], 2,
                                            shape, type, info->units);
    }
    H5Gclose(group.parent);
    return written;
}

static bool write_capture(DatasetDestination file, const Results *results)
{
    return !results->frames.items ||
           (dataset_write_table(file, "capture", &frame_layout, results->frames.items,
                                results->frames.count) &&
            attribute_write(file.parent, "capture", "truncated", H5T_NATIVE_INT,
                            &(int){results->frames_truncated}));
}

static bool write_flow_trace(DatasetDestination file, const Results *results)
{
    return !results->has_flow_trace ||
           (dataset_write_table(file, "flow_trace", &flow_trace_layout, results->flow_trace.items,
                                results->flow_trace.count) &&
            attribute_write(file.parent, "flow_trace", "truncated", H5T_NATIVE_INT,
                            &(int){results->flow_trace_truncated}));
}

static bool write_ranks(DatasetDestination file, const Results *results)
{
    return dataset_write_table(file, "ranks", &rank_layout, results->ranks.items,
                               results->ranks.count) &&
           dataset_write_table(file, "timeline", &timeline_layout, results->timeline.items,
                               results->timeline.count) &&
           attribute_write(file.parent, "timeline", "truncated", H5T_NATIVE_INT,
                           &(int){results->timeline_truncated});
}

static bool write_results(DatasetDestination file, const Results *results)
{
    const TimeSeries *time_series = &results->time_series;
    return dataset_write_table(file, "nodes", &node_layout, results->nodes.items,
                               results->nodes.count) &&
           dataset_write_table(file, "ports", &port_layout, results->ports.items,
                               results->ports.count) &&
           dataset_write_table(file, "flows", &flow_layout, results->flows.items,
                               results->flows.count) &&
           dataset_write_table(file, "jobs", &iteration_layout, results->iterations.items,
                               results->iterations.count) &&
           dataset_write_table(file, "pauses", &pause_layout, results->pauses.items,
                               results->pauses.count) &&
           attribute_write(file.parent, "pauses", "truncated", H5T_NATIVE_INT,
                           &(int){results->pauses_truncated}) &&
           write_ranks(file, results) && write_capture(file, results) &&
           write_flow_trace(file, results) &&
           write_group(file, time_series, GROUP_QUEUES, &queue_index_layout,
                       results->queue_names) &&
           write_group(file, time_series, GROUP_INGRESS, &queue_index_layout,
                       results->queue_names) &&
           write_group(file, time_series, GROUP_LINKS, &link_index_layout, results->link_names) &&
           write_group(file, time_series, GROUP_RATES, &sender_index_layout, results->sender_names);
}

bool run_write(const char *path, RunToStore run, uint32_t threads, KeptRun *kept, Error *error)
{
    Hdf5MemoryFile memory_file;
    if (!hdf5_memory_file_open(&memory_file, path, error))
        return false;
    hid_t file = memory_file.file;
    bool is_built =
        attribute_write(file, ".", SOURCE_ATTRIBUTE, H5T_NATIVE_INT, &(int){(int)run.source}) &&
        dataset_write_text(file, "scenario", run.scenario_yaml, "YAML") &&
        dataset_write_text(file, "summary", run.summary_json, "JSON") &&
        write_results((DatasetDestination){file, threads}, run.results);
    RunIdentity identity = {run.source, run.results->outcome == OUTCOME_INTERRUPTED};
    return hdf5_memory_file_close(&memory_file, is_built, error) &&
           earlier_run_replace(&memory_file.output, identity, kept, error);
}
