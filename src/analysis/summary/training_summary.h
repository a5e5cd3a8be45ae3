/* The `training` part of a job's summary. Each function returns NULL if memory ran out. */
#pragma once

#include "config/topology/bill.h"
#include "run/results/results.h"
#include "workload/jobs/job.h"

#include <jansson.h>

/* What is known with no run. It is JSON's null if the job has no model. */
json_t *training_summary_plan(const Job *job);

/* The fields that a run adds, given the mean iteration in seconds. */
json_t *training_summary_measured(const Job *job, const JobRecord *record, double iteration,
                                  const Bill *bill);
