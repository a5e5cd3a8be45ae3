/* A stored run in other formats: its tables and time series as CSV, its scenario as YAML,
 * and other tools' files. */
#pragma once

#include "store/run_reader.h"

#include <stdio.h>

#define EXPORT_FORMATS                                                                             \
    "nodes, ports, queues, ingress, links, pauses, rates, flows, jobs, scenario, nccl-tests, "     \
    "ns3-fct or "                                                                                  \
    "ns3-pfc"

/* Writes nothing unless the format is known and its data can be read. */
bool export_run(StoredRun *run, const char *format, FILE *stream, Error *error);
