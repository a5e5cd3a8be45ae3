/* The part of the summary that describes jobs. Each function returns NULL if memory ran out. */
#pragma once

#include "config/topology/bill.h"
#include "run/results/results.h"
#include "workload/jobs.h"

#include <jansson.h>

/* Returns what is known of a job before it runs: its size, the lower bounds on its time, the
 * resource that limits it, what its groups send, and its model. */
json_t *job_summary_bounds(const Job *job, JobBounds bounds);

/* Returns the list of jobs, each with its bounds and its measured results. */
json_t *job_summary_jobs(const Jobs *jobs, const Results *results, const Bill *bill);
