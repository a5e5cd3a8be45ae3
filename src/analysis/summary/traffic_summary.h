/* The parts of the summary that describe flows and unfinished traffic. Each function returns NULL
 * if memory ran out. */
#pragma once

#include "config/topology/fabric.h"
#include "run/results/results.h"

#include <jansson.h>

/* Returns the statistics of each item of the scenario's `flows` list. */
json_t *traffic_summary_flows(const Settings *settings, const Results *results);

/* Lists every unfinished job, and the first few unfinished flows of each item of `flows`, with
 * failed flows first. */
json_t *traffic_summary_unfinished(const Settings *settings, const Fabric *fabric,
                                   const Results *results);
