#include "analysis/summary/job_summary.h"

#include "analysis/summary/training_summary.h"
#include "config/scenario/keys.h"
#include "run/results/json.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* Names the resource with the largest lower bound on time. Uplinks that exactly keep up with the
 * NICs, as at 1:1 oversubscription, do not count as the limit. */
static const char *limiting_resource(Bounds bounds)
{
    double nonblocking_bound = bounds_nonblocking(bounds);
    return bounds.uplinks > 1.001 * nonblocking_bound ? "uplinks"
           : bounds.nic == nonblocking_bound          ? "nic"
           : bounds.pcie == nonblocking_bound         ? "pcie"
                                                      : "nvlink";
}

/* What each kind of group sends in an iteration, over all the groups of that kind. */
static json_t *groups_json(const Job *job)
{
    static const int order[] = {PARALLEL_ALL,        PARALLEL_TENSOR,   PARALLEL_CONTEXT,
                                PARALLEL_EXPERT,     PARALLEL_PIPELINE, PARALLEL_DATA,
                                PARALLEL_EXPERT_DATA};
    static const char *const tiers[] = {[REACH_SERVER] = "server",
                                        [REACH_LEAF] = "leaf",
                                        [REACH_SPINE] = "spine",
                                        [REACH_CORE] = "core"};
    json_t *groups = json_array();
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        JobStep sum = {0};
        for (const JobStep *step = job->steps.items; step < job->steps.items + job->steps.count;
             step++)
            if (step->settings.group == order[i] && step->reach != REACH_NONE)
                sum = (JobStep){.ranks = (uint32_t)max_i64(sum.ranks, step->ranks),
                                .bytes = sum.bytes + step->bytes,
                                .network_bytes = sum.network_bytes + step->network_bytes,
                                .reach = (Reach)max_i64(sum.reach, step->reach)};
        if (order[i] == PARALLEL_PIPELINE && job->training)
            sum.ranks = (uint32_t)job->settings->pipeline_parallel;
        if (sum.reach != REACH_NONE)
            groups = append_or_fail(
                groups, json_pack("{ss sI sf sf ss}", "name", group_names[order[i]], "ranks",
                                  (json_int_t)sum.ranks, "bytes", sum.bytes, "network_bytes",
                                  sum.network_bytes, "tier", tiers[sum.reach]));
    }
    return groups;
}

json_t *job_summary_bounds(const Job *job, JobBounds bounds)
{
    double iterations = (double)job->settings->iterations;
    // clang-format off
    return json_pack("{ss sI sI sf sf ss so sf so so}",
                     "name", job->settings->name,
                     "gpus", (json_int_t)job->gpus.count,
                     "iterations", (json_int_t)job->settings->iterations,
                     "ideal_s", iterations * bounds.ideal,
                     "nonblocking_s", iterations * bounds.nonblocking,
                     "limit", bounds.ideal > 1.001 * bounds.nonblocking ? "uplinks" : limiting_resource(bounds.resources),
                     "uplink_demand", real_or_null(bounds.resources.uplinks / bounds_nonblocking(bounds.resources)),
                     "compute_s", bounds.compute,
                     "groups", groups_json(job),
                     "training", training_summary_plan(job));
    // clang-format on
}

/* The ratio of bus bandwidth to algorithm bandwidth, as nccl-tests defines it. */
static double bus_factor(const StepSettings *step, int64_t ranks)
{
    return step->collective == COLLECTIVE_SEND_RECV || step->collective == COLLECTIVE_BROADCAST ||
                   step->collective == COLLECTIVE_REDUCE
               ? 1
               : (step->collective == COLLECTIVE_ALL_REDUCE ? 2 : 1) * (double)(ranks - 1) /
                     (double)ranks;
}

/* Returns what the step's first group runs. */
static Collective first_collective(const JobStep *step)
{
    for (size_t group = 0; group < step->calls.count; group++)
        if (step->calls.items[group].call)
            return step->calls.items[group].call->collective;
    return (Collective){.algorithm = step->settings.algorithm, .protocol = UNSET};
}

static json_t *step_json(const JobStep *planned, StepRecord record)
{
    const StepSettings *step = &planned->settings;
    Collective ran = first_collective(planned);
    Bounds bounds = planned->bounds;
    bool communicates = step->collective != UNSET, has_bytes = bounds_nonblocking(bounds) > 0;
    double algbw = (double)step->size / record.time / 1e9;
    // clang-format off
    return json_pack("{ss? ss? ss? so ss? so so sI sf so ss? so so so so}",
                     "collective", communicates ? collective_names[step->collective] : NULL,
                     "algorithm", ran.algorithm == UNSET ? NULL : algorithm_names[ran.algorithm],
                     "protocol", ran.protocol == UNSET ? NULL : protocol_names[ran.protocol],
                     "channels", integer_or_null(ran.channels ? (int64_t)ran.channels : UNSET),
                     "group", communicates ? group_names[step->group] : NULL,
                     "ranks", integer_or_null(communicates ? (int64_t)planned->ranks : UNSET),
                     "size_bytes", integer_or_null(step->size),
                     "repeat", (json_int_t)step->repeat,
                     "compute_s", seconds_of(step->compute),
                     "ideal_s", real_or_null(has_bytes ? fmax(bounds_nonblocking(bounds), bounds.uplinks) / (double)step->repeat : NAN),
                     "limit", has_bytes ? limiting_resource(bounds) : NULL,
                     "time_s", real_or_null(record.time),
                     "exposed_s", real_or_null(record.exposed),
                     "algbw_GBps", real_or_null(algbw),
                     "busbw_GBps", real_or_null(algbw * bus_factor(step, planned->ranks)));
    // clang-format on
}

typedef struct Percentiles {
    double p50, p99;
} Percentiles;

/* They are NAN if no iteration finished. Returns false if memory ran out. */
static bool find_percentiles(const IterationRow *rows, size_t count, Percentiles *percentiles)
{
    *percentiles = (Percentiles){NAN, NAN};
    double *times = calloc(count + 1, sizeof *times);
    if (times && count) {
        for (size_t i = 0; i < count; i++)
            times[i] = seconds_of(rows[i].duration);
        gsl_sort(times, 1, count);
        *percentiles = (Percentiles){gsl_stats_quantile_from_sorted_data(times, 1, count, 0.5),
                                     gsl_stats_quantile_from_sorted_data(times, 1, count, 0.99)};
    }
    bool has_memory = times != NULL;
    free(times);
    return has_memory;
}

static json_t *job_json(const Job *job, const JobRecord *record, const IterationRow *rows,
                        const Bill *bill)
{
    Percentiles percentiles;
    if (!find_percentiles(rows, (size_t)record->finished, &percentiles))
        return NULL;
    double elapsed = seconds_of(record->end - job->graph.start);
    double iteration = record->finished ? elapsed / (double)record->finished : NAN,
           exposed = iteration - record->bounds.compute;
    /* If the job is a single collective, the collective's time is taken from the job's: it includes
     * the launch, and lasts until the last rank finishes. */
    const JobStep *first = job->steps.items;
    bool is_single_collective =
        job->settings->steps.count == 1 && first->settings.repeat == 1 && first->calls.count;
    double algbw = is_single_collective ? (double)first->settings.size / exposed / 1e9 : NAN,
           busbw = is_single_collective ? algbw * bus_factor(&first->settings, first->ranks) : NAN;
    json_t *steps = json_array();
    for (size_t i = 0; i < job->steps.count; i++) {
        StepRecord step = record->steps[i];
        if (is_single_collective)
            step.time = step.exposed = exposed;
        steps = append_or_fail(steps, step_json(&job->steps.items[i], step));
    }
    // clang-format off
    json_t *measured = json_pack("{sI so so so so so so so sI sI so}",
                                 "finished", (json_int_t)record->finished,
                                 "jct_s", real_or_null(record->finished == job->graph.iterations ? elapsed : NAN),
                                 "iteration_s", real_or_null(iteration),
                                 "iteration_p50_s", real_or_null(percentiles.p50),
                                 "iteration_p99_s", real_or_null(percentiles.p99),
                                 "exposed_communication_s", real_or_null(exposed),
                                 "algbw_GBps", real_or_null(algbw),
                                 "busbw_GBps", real_or_null(busbw),
                                 "network_bytes", (json_int_t)record->network_bytes,
                                 "spine_bytes", (json_int_t)record->spine_bytes,
                                 "steps", steps);
    // clang-format on
    json_t *json = job_summary_bounds(job, record->bounds);
    if (json_object_update_new(json, measured) == 0 &&
        (!job->training ||
         json_object_update_new(json_object_get(json, "training"),
                                training_summary_measured(job, record, iteration, bill)) == 0))
        return json;
    json_decref(json);
    return NULL;
}

json_t *job_summary_jobs(const Jobs *jobs, const Results *results, const Bill *bill)
{
    json_t *list = json_array();
    const IterationRow *rows = results->iterations.items;
    for (size_t i = 0; list && i < results->jobs.count;
         rows += jobs->jobs.items[i++].graph.iterations)
        list = append_or_fail(list,
                              job_json(&jobs->jobs.items[i], &results->jobs.items[i], rows, bill));
    return list;
}
