#include "workload/alone/job_alone.h"

#include "workload/alone/call_alone.h"
#include "workload/alone/lone_host.h"
#include "workload/graph/executor.h"

#include <stdlib.h>

/* Timing calls must cost little beside the run. A job may have a slice timed for every so many of
 * its bytes, within these limits. A call that does not fit takes its step's bound. */
#define BYTES_PER_SLICE_TIMED 2e5
#define LEAST_SLICES_TIMED 2e5
#define MOST_SLICES_TIMED 4e6
enum { MOST_CONNECTIONS_TIMED = 100000 };

/* A call that is under way on a communicator. */
typedef struct RunningCall {
    uint32_t awaited; /* members that have not reached it */
    Time sent_at;     /* when its first member did */
    Time end;
    Time nic_time; /* that it needs of each NIC */
} RunningCall;

/* Calls beyond this many that a GPU runs at once are taken not to meet. */
enum { CALLS_PER_GPU = 4 };

typedef struct LoneGpu {
    bool runs;
    RunningCall *calls[CALLS_PER_GPU]; /* its latest that use the network */
} LoneGpu;

typedef struct CallTime {
    Time alone, on_nic;
} CallTime;

/* A copy of the job's graph. Unless it comes from a trace, one rank of each pipeline stage stands
 * for all. */
typedef struct LoneJob {
    const Job *job;
    const Communicators *all;
    Arena arena;
    CallTime *call_times; /* by call */
    LoneGpu *gpus;
    RunningCall *running; /* by a communicator's first member */
    Communicators communicators;
    GraphExecutor executor;
    Graph graph;
    LoneHost lone;
} LoneJob;

static bool runs_every_rank(const Job *job)
{
    return job->graph.source.is_finished != NULL;
}

static double slices_of(const Call *call)
{
    size_t count = call->schedule->connection_count(&call->collective);
    double slices = count > MOST_CONNECTIONS_TIMED ? INFINITY : 0;
    for (uint32_t i = 0; isfinite(slices) && i < count; i++)
        slices += ceil((double)call->schedule->plan_connection(&call->collective, i).bytes /
                       (double)call->collective.slice_bytes);
    return slices;
}

/* A rank that stands for others takes as long as their slowest group. */
static void level_groups(const LoneJob *lone, const JobStep *step, Time *by_stage)
{
    const StepCall *calls = step->calls.items, *end = calls + step->calls.count;
    for (const StepCall *each = calls; each < end; each++)
        if (each->call)
            by_stage[each->stage] =
                max_i64(by_stage[each->stage], lone->call_times[each->call->number].alone);
    for (const StepCall *each = calls; each < end; each++)
        if (each->call)
            lone->call_times[each->call->number].alone = by_stage[each->stage];
    for (const StepCall *each = calls; each < end; each++)
        by_stage[each->stage] = 0;
}

static bool time_step(const LoneJob *lone, const JobStep *step, CallTimes *known, double *budget)
{
    Time bound = llround(bounds_nonblocking(step->bounds) / (double)step->settings.repeat * SECOND);
    Time on_nic = llround(bounds_network(step->bounds) / (double)step->settings.repeat * SECOND);
    bool is_too_large = false;
    for (const StepCall *each = step->calls.items; each < step->calls.items + step->calls.count;
         each++) {
        if (!each->call)
            continue;
        if (!is_too_large && !call_alone_is_known(known, lone->all, each->call)) {
            double slices = slices_of(each->call);
            is_too_large = slices > *budget;
            *budget -= is_too_large ? 0 : slices;
        }
        Time time = is_too_large
                        ? bound
                        : call_alone_time(known, lone->all, lone->job->settings, each->call);
        if (time == UNSET)
            return false;
        lone->call_times[each->call->number] =
            (CallTime){runs_every_rank(lone->job) ? time : max_i64(time, bound), on_nic};
    }
    return true;
}

static bool time_calls(LoneJob *lone)
{
    const Job *job = lone->job;
    Time *by_stage = arena_array(&lone->arena, Time, job->stage_seconds.count + 1);
    double bytes = 0;
    for (size_t i = 0; i < job->steps.count; i++)
        bytes += job->steps.items[i].network_bytes * (double)job->graph.iterations;
    double budget =
        fmin(fmax(bytes / BYTES_PER_SLICE_TIMED, LEAST_SLICES_TIMED), MOST_SLICES_TIMED);
    CallTimes known = {0};
    bool has_memory = by_stage != NULL;
    for (size_t i = 0; has_memory && i < job->steps.count; i++) {
        has_memory = time_step(lone, &job->steps.items[i], &known, &budget);
        if (!runs_every_rank(job))
            level_groups(lone, &job->steps.items[i], by_stage);
    }
    call_alone_free(&known);
    return has_memory;
}

static void start_compute(void *state, uint32_t stream, Time end)
{
    host_set_timer(&((LoneJob *)state)->lone.host, end, TIMER_COMPUTE, stream);
}

/* Two calls on one NIC share it until the shorter has sent its bytes, which delays both by that
 * long. Returns the new call's delay. */
static Time share_nic(LoneGpu *gpu, RunningCall *call, Time now)
{
    Time delay = 0;
    RunningCall **oldest = gpu->calls;
    for (RunningCall **other = gpu->calls; other < gpu->calls + CALLS_PER_GPU; other++) {
        if (*other == call)
            *other = NULL;
        Time shared =
            *other ? min_i64(min_i64((*other)->end - now, (*other)->nic_time), call->nic_time) : 0;
        if (shared > 0) {
            (*other)->end += shared;
            delay += shared;
        }
        oldest = *oldest && (!*other || (*other)->end < (*oldest)->end) ? other : oldest;
    }
    *oldest = call;
    return delay;
}

/* A send that fits its connections' buffers goes before its receiver is ready. */
static bool fits_buffer(const Collective *collective)
{
    return collective->kind == COLLECTIVE_SEND_RECV && collective->is_chain &&
           collective->size <= collective->slice_bytes * collective->slots * collective->channels;
}

/* A call begins when the last of its members reaches it, and ends on them all together. It meets
 * other calls at its first member, which for a send is the sender. */
static void launch_call(void *state, uint32_t member, const Call *call, Time now)
{
    LoneJob *lone = state;
    const Layout *layout = call->collective.layout;
    RunningCall *running = &lone->running[call->first_member];
    running->sent_at = member == call->first_member ? now : running->sent_at;
    if (!running->awaited)
        for (uint32_t i = 0; i < layout->ranks; i++)
            running->awaited += lone->gpus[layout->places[i].gpu].runs;
    if (--running->awaited)
        return;
    CallTime times = lone->call_times[call->number];
    Time start = fits_buffer(&call->collective) ? running->sent_at : now;
    *running = (RunningCall){.end = max_i64(start + times.alone, now), .nic_time = times.on_nic};
    bool is_first = true;
    for (uint32_t i = 0; i < layout->ranks; i++) {
        LoneGpu *gpu = &lone->gpus[layout->places[i].gpu];
        if (!gpu->runs)
            continue;
        running->end += is_first && times.on_nic ? share_nic(gpu, running, now) : 0;
        is_first = false;
        start_compute(lone, lone->graph.rank_count + call->first_member + i, running->end);
    }
}

static void on_timer(void *state, Host *host, uint32_t key, Time now)
{
    LoneJob *lone = state;
    uint32_t stream = timer_index(key);
    const Call *call = stream_oldest(&lone->executor.streams.items[stream])->call;
    if (call && lone->running[call->first_member].end > now)
        start_compute(lone, stream, lone->running[call->first_member].end);
    else
        executor_on_timer(&lone->executor, host, stream, now);
}

static bool copy_graph(LoneJob *lone)
{
    const Job *job = lone->job;
    uint32_t count = job->graph.rank_count;
    Graph *graph = &lone->graph;
    *graph = (Graph){job->graph.source,
                     0,
                     1,
                     arena_array(&lone->arena, Rank, count),
                     count,
                     job->graph.step_count,
                     arena_array(&lone->arena, StepTimes, count * job->graph.step_count),
                     arena_array(&lone->arena, _Atomic Time, 1)};
    if (lone->arena.failed)
        return false;
    Grouping pipeline = grouping_of(job->settings, PARALLEL_PIPELINE, count);
    for (uint32_t i = 0; i < count; i++) {
        const Rank *original = &job->graph.ranks[i];
        graph->ranks[i] = (Rank){graph, original->gpu, .extra_streams = original->extra_streams};
        lone->gpus[original->gpu].runs =
            runs_every_rank(job) || grouping_group_of(pipeline, i) == 0;
    }
    lone->executor.ranks.items = graph->ranks;
    lone->executor.ranks.count = count;
    return executor_init(&lone->executor, &lone->arena);
}

static void read_times(const LoneJob *lone, JobAlone *alone)
{
    const Graph *graph = &lone->graph;
    alone->iteration = seconds_of(*graph->ends);
    for (uint32_t rank = 0; rank < graph->rank_count; rank++) {
        if (!lone->gpus[graph->ranks[rank].gpu].runs)
            continue;
        alone->iteration = graph->ranks[rank].iteration ? alone->iteration : NAN;
        for (size_t step = 0; step < graph->step_count; step++) {
            const StepTimes *times = &graph->step_times[rank * graph->step_count + step];
            alone->busy[step] = fmax(alone->busy[step], seconds_of(times->busy));
            alone->exposed[step] = fmax(alone->exposed[step], seconds_of(times->exposed));
        }
    }
}

bool job_alone_estimate(const Communicators *all, const Job *job, Arena *arena, JobAlone *alone)
{
    LoneJob lone = {job, all, .communicators = *all};
    Faults none = {0};
    GraphDriver driver = {&lone, start_compute, launch_call};
    lone.executor = (GraphExecutor){&lone.communicators, &none, .driver = &driver};
    lone.call_times = arena_array(&lone.arena, CallTime, all->call_count);
    lone.gpus = arena_array(&lone.arena, LoneGpu, all->fabric->endpoints);
    lone.running = arena_array(&lone.arena, RunningCall, all->members.count);
    *alone = (JobAlone){NAN, arena_array(arena, double, job->steps.count),
                        arena_array(arena, double, job->steps.count)};
    bool has_run = !arena->failed && !lone.arena.failed && time_calls(&lone) && copy_graph(&lone) &&
                   lone_host_init(&lone.lone, (HostClient){&lone, .on_timer = on_timer});
    for (uint32_t i = 0; has_run && i < lone.graph.rank_count; i++)
        if (lone.gpus[lone.graph.ranks[i].gpu].runs)
            executor_start_rank(&lone.executor, &lone.lone.host, &lone.graph.ranks[i]);
    has_run = has_run && lone_host_run(&lone.lone);
    if (has_run)
        read_times(&lone, alone);
    engine_free(&lone.lone.engine);
    executor_free(&lone.executor);
    arena_free(&lone.arena);
    return has_run;
}
