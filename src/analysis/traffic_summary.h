/* The summary's parts about jobs and flows. Each is NULL if memory ran out. */
#pragma once

#include "results/results.h"

#include <jansson.h>

/* What is known of a job before it runs. */
json_t *job_bounds_json(const JobSettings *job, int64_t ranks, Bounds bounds);

json_t *jobs_json(const Settings *settings, const Results *results);
json_t *flows_json(const Settings *settings, const Results *results);

/* Every unfinished job, and the first unfinished flows of each entry, failed ones first. */
json_t *unfinished_json(const Settings *settings, const Results *results);
