/* A stored run in other formats: its tables and time series as CSV, and its scenario as YAML. */
#pragma once

#include "store/run_reader.h"

#include <stdio.h>

#define EXPORT_FORMATS                                                                             \
    "nodes, ports, queues, ingress, links, pauses, rates, flows, jobs or scenario"

/* Writes nothing unless the format is known and its data can be read. */
bool export_run(StoredRun *run, const char *format, FILE *stream, Error *error);
