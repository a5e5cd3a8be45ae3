#include "workload/jobs.h"

#include "workload/placement.h"

/* NCCL_BUFFSIZE: 4 MiB for each connection, in steps. A slice takes whole steps. */
#define BUFFER_STEP (512 * KIB)
enum { BUFFER_STEPS = 8 };

static bool plan_job(Job *job, Arena *arena, const Scenario *scenario, const Fabric *fabric,
                     size_t index, Error *error)
{
    const JobSettings *settings = job->settings = &scenario->settings.jobs.items[index];
    Collective *collective = &job->collective;
    job->schedule = schedule_for(settings->collective);
    *collective = (Collective){.kind = settings->collective, .size = settings->size};
    if (!placement_make(arena, scenario, fabric, index, collective, error))
        return false;
    collective->channels = job->schedule->channels(collective, settings->channels);
    job->slice_bytes = job->schedule->slice_bytes(collective);
    job->slots = BUFFER_STEPS / divide_up(job->slice_bytes, BUFFER_STEP);
    job->ranks = arena_array(arena, Rank, collective->ranks);
    job->ends = arena_array(arena, _Atomic Time, (size_t)settings->iterations);
    return !arena->failed || fail_memory(error);
}

static bool needs_network(const Job *job, PipePlan plan)
{
    const RankPlace *places = job->collective.places;
    return plan.bytes && places[plan.from].server_first != places[plan.to].server_first;
}

bool jobs_plan(Jobs *jobs, Arena *arena, const Scenario *scenario, const Fabric *fabric,
               size_t *queue_pairs, Error *error)
{
    jobs->jobs.count = scenario->settings.jobs.count;
    jobs->jobs.items = arena_array(arena, Job, jobs->jobs.count);
    if (!jobs->jobs.items)
        return fail_memory(error);
    for (size_t i = 0; i < jobs->jobs.count; i++) {
        Job *job = &jobs->jobs.items[i];
        if (!plan_job(job, arena, scenario, fabric, i, error))
            return false;
        job->first_pipe = (uint32_t)jobs->pipes.count;
        job->first_runner = (uint32_t)jobs->runners.count;
        jobs->pipes.count += job_pipe_count(job);
        jobs->runners.count += (size_t)job->collective.ranks * job->collective.channels;
        for (uint32_t pipe = 0; jobs->pipes.count <= MOST_QUEUE_PAIRS && pipe < job_pipe_count(job);
             pipe++)
            if (needs_network(job, job->schedule->pipe(&job->collective, pipe)))
                *queue_pairs += (size_t)job->settings->queue_pairs + 1;
        if (jobs->pipes.count > MOST_QUEUE_PAIRS || *queue_pairs > MOST_QUEUE_PAIRS)
            return fail_at(scenario_key(scenario, "jobs.%zu", i), error,
                           "it takes the run past the limit of %d connections; use fewer GPUs, "
                           "channels or queue pairs",
                           MOST_QUEUE_PAIRS);
    }
    return true;
}

/* The job's GPU in the sender's server that is on the receiver's rail, or else the sender. */
static uint32_t gpu_on_rail(const Job *job, const Fabric *fabric, PipePlan plan)
{
    const RankPlace *places = job->collective.places, *sender = &places[plan.from];
    uint32_t rail = places[plan.to].gpu % fabric->gpus_per_server;
    for (uint32_t rank = sender->server_first; rank < sender->server_first + sender->server_ranks;
         rank++)
        if (places[rank].gpu % fabric->gpus_per_server == rail)
            return places[rank].gpu;
    return sender->gpu;
}

static bool connect_pipe(Jobs *jobs, const Job *job, uint32_t index, Error *error)
{
    const Collective *collective = &job->collective;
    Transport *transport = jobs->transport;
    PipePlan plan = job->schedule->pipe(collective, index);
    Pipe *pipe = &jobs->pipes.items[job->first_pipe + index];
    *pipe = (Pipe){.sender = job->first_runner + plan.from * collective->channels + plan.channel,
                   .receiver = job->first_runner + plan.to * collective->channels + plan.channel,
                   .from = collective->places[plan.from].gpu,
                   .via = collective->places[plan.to].gpu,
                   .to = collective->places[plan.to].gpu,
                   .first_queue_pair = NO_INDEX};
    if (!needs_network(job, plan))
        return true;
    pipe->via = plan.keeps_to_rail || job->settings->pxn
                    ? gpu_on_rail(job, transport->routes->fabric, plan)
                    : pipe->from;
    pipe->first_queue_pair = transport->count;
    Connection data = {pipe->via, pipe->to, job->settings->priority,
                       .owner = job->first_pipe + index};
    Connection credits = {pipe->to, pipe->via, data.priority, .owner = data.owner,
                          .is_control = true};
    for (int64_t i = 0; i < job->settings->queue_pairs; i++)
        if (!transport_connect(transport, data, error))
            return false;
    pipe->credit_queue_pair = transport->count;
    return transport_connect(transport, credits, error);
}

bool jobs_connect(Jobs *jobs, Arena *arena, const Scenario *scenario, Transport *transport,
                  Error *error)
{
    jobs->transport = transport;
    jobs->pipes.items = arena_array(arena, Pipe, jobs->pipes.count);
    jobs->runners.items = arena_array(arena, Runner, jobs->runners.count);
    if (arena->failed)
        return fail_memory(error);
    for (uint32_t i = 0; i < jobs->jobs.count; i++) {
        Job *job = &jobs->jobs.items[i];
        job->first_queue_pair = transport->count;
        uint32_t channels = job->collective.channels;
        for (uint32_t n = 0; n < job->collective.ranks * channels; n++)
            jobs->runners.items[job->first_runner + n] =
                (Runner){.job = i, .rank = n / channels, .channel = n % channels};
        for (uint32_t pipe = 0; pipe < job_pipe_count(job); pipe++)
            if (!connect_pipe(jobs, job, pipe, error)) {
                value_locate(scenario_key(scenario, "jobs.%u", i), true, error);
                return false;
            }
        job->end_queue_pair = transport->count;
    }
    return true;
}
