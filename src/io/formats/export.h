/* Exports a stored run: its tables and time series as CSV, its scenario as YAML, and the file
 * formats of other tools. */
#pragma once

#include "io/hdf5/run_reader.h"

#include <stdio.h>

#define EXPORT_FORMATS                                                                             \
    "nodes, ports, queues, ingress, links, pauses, rates, flows, jobs, ranks, timeline, "          \
    "capture, flow-trace, scenario, pcap, pcap-full, perfetto, nccl-tests, ns3-fct, ns3-pfc, "     \
    "nxos or sonic"
#define STUDY_FORMATS "points or runs"
#define TUNING_FORMATS "scenario, nxos or sonic"

typedef struct ExportOptions {
    const char *format;
    const char *node; /* the switch to configure, for nxos and sonic; NULL for the first */
} ExportOptions;

/* These write nothing unless the format is known and its data can be read. */
bool export_run(StoredRun *run, ExportOptions options, FILE *stream, Error *error);
bool export_to_file(StoredRun *run, ExportOptions options, const char *path, Error *error);
