/* A stored run, opened as the source of a report. The report includes only the worst queues,
 * senders, ports and flows, so its size is limited however large the run is. */
#pragma once

#include "apps/web/fabric_graph.h"
#include "config/topology/topology.h"
#include "io/hdf5/run_reader.h"

typedef struct ReportSource {
    StoredRun *stored;
    RawConfig raw;
    Scenario scenario;
    Topology topology;
    FabricGraph graph;
    double *relevance;   /* by port: above 0 if a finding names it; higher for earlier findings */
    const double *times; /* when each trace interval starts */
    size_t rows;
    double end;
} ReportSource;

/* The source must not be moved afterwards. Close it even if this fails. */
bool report_source_open(ReportSource *source, StoredRun *stored, const json_t *summary,
                        Error *error);
void report_source_close(ReportSource *source);

/* Reads a time series as a matrix with a row for each interval and `columns` columns. Returns NULL
 * on error. */
const double *report_source_series(const ReportSource *source, const char *name, size_t columns,
                                   Error *error);

/* Returns the start time of an interval. For any row past the last, returns the end of the run. */
static inline double report_source_interval_start(const ReportSource *source, size_t row)
{
    return row < source->rows ? source->times[row] : source->end;
}

/* Writes to `selected` the indexes of up to `limit` of the highest positive scores, highest first,
 * and sets those scores to 0. Returns the number selected. */
size_t report_select_top(double *scores, size_t count, size_t *selected, size_t limit);

/* Adds to each finding the graph's `nodes` and `lanes` that it concerns, and the name of its `link`
 * if it is about one. It fills in `relevance`, so it must come before the traces. */
bool report_locate_findings(ReportSource *source, json_t *findings, Error *error);

/* Adds to each job's `training` the timeline of its pipeline, as `stages`. */
bool report_add_pipelines(const ReportSource *source, json_t *jobs, Error *error);

/* Returns the frames of the fabric's picture, and the time series of egress queues, ingress bytes
 * and sending rates. Returns NULL on error. */
json_t *report_traces_json(const ReportSource *source, Error *error);

/* Returns the rows of two timelines: that of pauses, and that of jobs and flows. Returns NULL on
 * error. */
json_t *report_spans_json(const ReportSource *source, Error *error);
