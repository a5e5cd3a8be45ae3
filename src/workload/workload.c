#include "workload/workload.h"

#include "workload/communicators/channels.h"
#include "workload/flows/flow_patterns.h"
#include "workload/jobs/job_bounds.h"

#include <math.h>
#include <stdlib.h>

static bool estimate_totals(Workload *workload, const Topology *topology)
{
    const Jobs *jobs = &workload->jobs;
    double end = 0;
    Time first = NEVER;
    for (size_t i = 0; i < workload->flows.list.count; i++) {
        const Flow *flow = &workload->flows.list.items[i];
        double length =
            flow->size == UNSET
                ? seconds_of(workload->flows.entries[flow->entry].duration)
                : seconds_at((double)flow->size, workload->transport.senders[i].cc.max_rate);
        end = fmax(end, seconds_of(flow->start) + length);
        first = min_i64(first, flow->start);
        workload->planned_bytes += (double)max_i64(flow->size, 0);
    }
    workload->bounds = arena_array(&workload->arena, JobBounds, jobs->jobs.count);
    for (size_t i = 0; i < jobs->jobs.count; i++) {
        Job *job = &jobs->jobs.items[i];
        double bytes = 0, iterations = (double)job->settings->iterations;
        if (!workload->bounds ||
            !job_bounds_compute(&jobs->communicators, job, topology, &workload->bounds[i], &bytes))
            return false;
        first = min_i64(first, job->settings->start);
        end = fmax(end, seconds_of(job->settings->start) + iterations * workload->bounds[i].ideal);
        workload->planned_bytes += iterations * bytes;
    }
    workload->first_start = first == NEVER ? 0 : first;
    workload->earliest_end = (Time)fmin(end * (double)SECOND, (double)LAST_TIME);
    return true;
}

bool workload_build(Workload *workload, const Scenario *scenario, const Topology *topology,
                    Error *error)
{
    *workload = (Workload){0};
    Arena *arena = &workload->arena;
    if (!flow_patterns_expand(&workload->flows, scenario, &topology->fabric, error))
        return false;
    size_t queue_pairs = workload->flows.list.count;
    if (!jobs_plan(&workload->jobs, arena, scenario, topology, &queue_pairs, error))
        return false;
    if (!transport_init(&workload->transport, arena, &topology->routes, &scenario->settings,
                        queue_pairs))
        return fail_memory(error);
    return flows_connect(&workload->flows, scenario, &workload->transport, error) &&
           jobs_connect(&workload->jobs, scenario, &workload->transport, error) &&
           (estimate_totals(workload, topology) || fail_memory(error));
}

void workload_free(Workload *workload)
{
    transport_free(&workload->transport);
    jobs_free(&workload->jobs);
    free(workload->flows.list.items);
    triggers_free(&workload->flows.triggers);
    arena_free(&workload->arena);
}

static void on_received(void *state, Host *host, uint32_t queue_pair, Time now)
{
    Workload *workload = state;
    if (queue_pair < workload->flows.list.count)
        flows_on_received(&workload->flows, host, queue_pair, now);
    else
        channels_on_received(&workload->jobs.communicators, host, queue_pair, now);
}

static void on_acked(void *state, Host *host, uint32_t queue_pair, uint32_t messages, Time now)
{
    Workload *workload = state;
    if (queue_pair < workload->flows.list.count)
        flows_on_acked(&workload->flows, host, queue_pair, now);
    else
        channels_on_acked(&workload->jobs.communicators, host, queue_pair, messages, now);
}

static void on_timer(void *state, Host *host, uint32_t key, Time now)
{
    Workload *workload = state;
    if (timer_kind(key) == TIMER_FLOW_START || timer_kind(key) == TIMER_FLOW_END)
        flows_on_timer(&workload->flows, host, key, now);
    else if (timer_kind(key) == TIMER_COMPUTE)
        executor_on_timer(&workload->jobs.executor, host, timer_index(key), now);
    else
        channels_on_timer(&workload->jobs.communicators, host, key, now);
}

static void on_prefetch(void *state, const PrefetchHints *hints)
{
    const Workload *workload = state;
    channels_prefetch(&workload->jobs.communicators, hints);
}

HostClient workload_client(Workload *workload)
{
    return (HostClient){workload, on_received, on_acked, on_timer,
                        workload->jobs.jobs.count ? on_prefetch : NULL};
}

bool workload_start(Workload *workload, Host *hosts, Time lookahead)
{
    executor_start(&workload->jobs.executor, hosts);
    return flows_start(&workload->flows, workload->transport.routes->fabric, hosts, lookahead);
}

bool workload_is_finished(const Workload *workload)
{
    for (size_t i = 0; i < workload->flows.list.count; i++)
        if (workload->flows.list.items[i].finish == NEVER)
            return false;
    for (size_t i = 0; i < workload->jobs.jobs.count; i++) {
        const Job *job = &workload->jobs.jobs.items[i];
        if (graph_iterations_done(&job->graph) < job->settings->iterations)
            return false;
    }
    return true;
}
