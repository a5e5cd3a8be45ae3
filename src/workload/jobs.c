#include "workload/jobs.h"

#include "config/topology/memory_estimate.h"
#include "workload/communicators/call_planning.h"
#include "workload/communicators/connections.h"
#include "workload/files/workload_file.h"
#include "workload/jobs/allocation.h"
#include "workload/jobs/step_source.h"
#include "workload/training/model_source.h"

#include <stdlib.h>

/* The memory for an iteration's row in the results, and for its copy while the results are
 * saved. */
enum { BYTES_PER_ITERATION = 80 };

typedef struct Planner {
    Jobs *jobs;
    Arena *arena;
    const Scenario *scenario;
    const Fabric *fabric;
    Error *error;
} Planner;

static int compare_starts(const void *a, const void *b)
{
    const Job *one = *(const Job *const *)a, *other = *(const Job *const *)b;
    if (one->settings->start != other->settings->start)
        return one->settings->start < other->settings->start ? -1 : 1;
    return (one > other) - (one < other);
}

/* A job's paths must differ from those of other jobs on its GPUs, and depend on nothing else. So it
 * is known by how many jobs started on those GPUs before it, and not by its name or its place in
 * the list. */
static bool identify_jobs(const Planner *planner)
{
    const Jobs *jobs = planner->jobs;
    const Job **order = arena_array(planner->arena, const Job *, jobs->jobs.count);
    uint32_t *started = arena_array(planner->arena, uint32_t, planner->fabric->endpoints);
    if (planner->arena->failed)
        return fail_memory(planner->error);
    for (size_t i = 0; i < jobs->jobs.count; i++)
        order[i] = &jobs->jobs.items[i];
    qsort(order, jobs->jobs.count, sizeof(const Job *), compare_starts);
    for (size_t i = 0; i < jobs->jobs.count; i++) {
        GpuSet gpus = order[i]->gpus;
        uint32_t earlier = 0;
        for (size_t rank = 0; rank < gpus.count; rank++)
            earlier = (uint32_t)max_i64(earlier, started[gpus.items[rank]]);
        for (size_t rank = 0; rank < gpus.count; rank++)
            started[gpus.items[rank]] = earlier + 1;
        jobs->jobs.items[order[i] - jobs->jobs.items].identity = hash_add(0, earlier);
    }
    return true;
}

/* The timeline follows evenly spaced ranks, so that it has one of each pipeline stage. */
static void choose_traced_ranks(const Planner *planner, const Graph *graph)
{
    const TraceSettings *trace = &planner->scenario->settings.trace;
    int64_t count = min_i64(trace->ranks, graph->rank_count);
    for (int64_t i = 0; i < count; i++)
        graph->ranks[i * graph->rank_count / count].timeline_limit =
            (size_t)divide_up(trace->operations, count * (int64_t)planner->jobs->jobs.count);
}

static bool plan_job(const Planner *planner, size_t index, Rank *ranks)
{
    Job *job = &planner->jobs->jobs.items[index];
    Communicators *communicators = &planner->jobs->communicators;
    Graph *graph = &job->graph;
    *graph = (Graph){.start = job->settings->start,
                     .iterations = job->settings->iterations,
                     .ranks = ranks,
                     .rank_count = (uint32_t)job->gpus.count};
    for (size_t rank = 0; rank < job->gpus.count; rank++)
        ranks[rank] = (Rank){graph, job->gpus.items[rank]};
    choose_traced_ranks(planner, graph);
    JobPlanner job_planner = {job, scenario_job_key(planner->scenario, job->settings),
                              communicators, planner->arena, planner->error};
    job->first_set = communicators->queue_pair_sets.count;
    if (!(job->file                      ? workload_file_plan
          : job_has_model(job->settings) ? model_source_plan
                                         : step_source_plan)(&job_planner))
        return false;
    job->end_set = communicators->queue_pair_sets.count;
    graph->step_count = job->steps.count;
    size_t totals = graph->rank_count * graph->step_count;
    if (!memory_estimate_check_at(job_planner.key, planner->fabric, planner->error,
                                  .other_bytes = (double)(totals * sizeof(StepTimes))))
        return false;
    graph->step_times = arena_array(planner->arena, StepTimes, totals);
    graph->ends = arena_array(planner->arena, _Atomic Time, (size_t)graph->iterations);
    return !planner->arena->failed || fail_memory(planner->error);
}

static bool place_jobs(const Planner *planner)
{
    Jobs *jobs = planner->jobs;
    const GpuSet *given =
        allocation_give_gpus(planner->arena, planner->scenario, planner->fabric, planner->error);
    if (!given)
        return false;
    double bytes = 0;
    for (size_t i = 0; i < jobs->jobs.count; i++) {
        Job *job = &jobs->jobs.items[i];
        job->settings = &planner->scenario->settings.jobs.items[i];
        size_t listed = (size_t)(job->settings - planner->scenario->settings.listed_jobs.items);
        if (!placement_assign_ranks(planner->arena, planner->scenario, planner->fabric, listed,
                                    given[listed], &job->gpus, planner->error))
            return false;
        if (job->settings->workload.name &&
            !workload_file_read(job, scenario_job_key(planner->scenario, job->settings),
                                planner->fabric, planner->arena, planner->error))
            return false;
        jobs->executor.ranks.count += job->gpus.count;
        bytes += (double)job->settings->iterations * BYTES_PER_ITERATION;
    }
    return memory_estimate_check_at(scenario_key(planner->scenario, "jobs"), planner->fabric,
                                    planner->error, .other_bytes = bytes);
}

bool jobs_plan(Jobs *jobs, Arena *arena, const Scenario *scenario, const Topology *topology,
               size_t *queue_pairs, Error *error)
{
    *jobs = (Jobs){
        {arena_array(arena, Job, scenario->settings.jobs.count), scenario->settings.jobs.count},
        {&topology->fabric, &scenario->settings.server, .queue_pair_count = *queue_pairs},
        {&jobs->communicators, &topology->faults}};
    Planner planner = {jobs, arena, scenario, &topology->fabric, .error = error};
    if (!jobs->jobs.items)
        return fail_memory(error);
    if (!place_jobs(&planner) || !identify_jobs(&planner))
        return false;
    Rank *ranks = jobs->executor.ranks.items = arena_array(arena, Rank, jobs->executor.ranks.count);
    if (!ranks)
        return fail_memory(error);
    for (size_t i = 0; i < jobs->jobs.count; ranks += jobs->jobs.items[i++].gpus.count)
        if (!plan_job(&planner, i, ranks))
            return false;
    *queue_pairs = jobs->communicators.queue_pair_count;
    return (call_planning_finish(&jobs->communicators) && executor_init(&jobs->executor, arena)) ||
           fail_memory(error);
}

bool jobs_connect(Jobs *jobs, const Scenario *scenario, Transport *transport, Error *error)
{
    jobs->communicators.transport = transport;
    for (size_t i = 0; i < jobs->jobs.count; i++) {
        Job *job = &jobs->jobs.items[i];
        job->first_queue_pair = transport->count;
        if (!connections_open(&jobs->communicators, job->settings, job->first_set, job->end_set,
                              error)) {
            value_locate(scenario_job_key(scenario, &scenario->settings.jobs.items[i]), true,
                         error);
            return false;
        }
        job->end_queue_pair = transport->count;
    }
    return true;
}

void jobs_free(Jobs *jobs)
{
    for (size_t i = 0; jobs->jobs.items && i < jobs->jobs.count; i++)
        workload_file_free(jobs->jobs.items[i].file);
    executor_free(&jobs->executor);
    communicators_free(&jobs->communicators);
}
