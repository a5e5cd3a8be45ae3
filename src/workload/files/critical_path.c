#include "workload/files/critical_path.h"

#include <math.h>

/* An operation's start and its end are two vertices, 2n and 2n + 1. */
typedef struct Walk {
    const JobPlanner *planner;
    const Replay *replay;
    double *earliest; /* in seconds */
    uint32_t *waits;
    LIST(uint32_t) reached;
    /* By queue: its receive if only one message fits it, so that no race decides the pair. */
    uint32_t *sole_receives;
} Walk;

static double least_seconds(const Walk *walk, const StoredOperation *operation)
{
    if (operation->kind == STORED_COMPUTE)
        return seconds_of(operation->duration);
    if (operation->kind != STORED_SEND || (uint32_t)operation->peer == operation->rank)
        return 0;
    const Communicators *all = walk->planner->communicators;
    uint32_t from = walk->planner->job->gpus.items[operation->rank],
             to = walk->planner->job->gpus.items[operation->peer];
    Rate rate = fabric_host_of(all->fabric, from) == fabric_host_of(all->fabric, to)
                    ? server_internal_rate(all->server)
                    : fabric_device_rate(all->fabric, fabric_nic_of(all->fabric, to));
    return rate > 0 ? seconds_at((double)operation->size, rate) : 0;
}

static void reach(Walk *walk, uint32_t vertex, double time)
{
    walk->earliest[vertex] = fmax(walk->earliest[vertex], time);
    if (!--walk->waits[vertex])
        walk->reached.items[walk->reached.count++] = vertex;
}

static void leave(Walk *walk, uint32_t vertex)
{
    const Replay *replay = walk->replay;
    const StoredOperation *operation = &replay->graph.operations.items[vertex / 2];
    double time = walk->earliest[vertex];
    bool is_start = vertex % 2 == 0;
    FOR_EACH_DEPENDENT(dependency, &replay->graph, vertex / 2)
        if (dependency->is_on_start == is_start)
            reach(walk, 2 * dependency->after, time);
    if (is_start)
        reach(walk, vertex + 1, time + least_seconds(walk, operation));
    if (is_start || operation->kind != STORED_SEND)
        return;
    const uint32_t *queues = replay->matching.messages.items[operation->link].queues;
    for (size_t i = 0; i < QUEUES_PER_MESSAGE && queues[i] != NO_INDEX; i++)
        if (walk->sole_receives[queues[i]] != NO_INDEX)
            reach(walk, 2 * walk->sole_receives[queues[i]] + 1, time);
}

static double longest_chain(Walk *walk)
{
    const Replay *replay = walk->replay;
    /* Ranks may be in different iterations, so a chain through several does not add up over them.
     */
    bool crosses_ranks = walk->planner->job->settings->iterations == 1;
    for (uint32_t i = 0, start = 0; i < replay->graph.operations.count; i++, start += 2) {
        const StoredOperation *operation = &replay->graph.operations.items[i];
        walk->waits[start] = replay->needs[i] + 1;
        walk->waits[start + 1] = 1;
        if (operation->kind == STORED_RECEIVE) {
            bool is_sole =
                crosses_ranks && replay->matching.queues.items[operation->link].messages == 1;
            walk->sole_receives[operation->link] = is_sole ? i : NO_INDEX;
            walk->waits[start + 1] += is_sole;
        }
        reach(walk, start, 0);
    }
    double longest = 0;
    while (walk->reached.count) {
        uint32_t vertex = walk->reached.items[--walk->reached.count];
        longest = fmax(longest, walk->earliest[vertex]);
        leave(walk, vertex);
    }
    return longest;
}

static double busiest_stream(const StoredGraph *graph, StoredRank rank, Arena *scratch)
{
    double *seconds = arena_array(scratch, double, rank.streams), most = 0;
    for (uint32_t i = rank.first; seconds && i < rank.end; i++) {
        const StoredOperation *operation = &graph->operations.items[i];
        if (operation->kind == STORED_COMPUTE)
            most = fmax(most, seconds[operation->stream] += seconds_of(operation->duration));
    }
    return most;
}

bool critical_path_bound(JobPlanner *planner, const Replay *replay)
{
    const StoredGraph *graph = &replay->graph;
    Job *job = planner->job;
    Arena scratch = {0};
    size_t vertices = 2 * graph->operations.count;
    Walk walk = {planner,
                 replay,
                 arena_array(&scratch, double, vertices),
                 arena_array(&scratch, uint32_t, vertices),
                 {arena_array(&scratch, uint32_t, vertices)},
                 arena_array(&scratch, uint32_t, replay->matching.queues.count)};
    double least = scratch.failed ? 0 : longest_chain(&walk);
    for (size_t rank = 0; rank < graph->ranks.count; rank++) {
        double busiest = busiest_stream(graph, graph->ranks.items[rank], &scratch);
        job->compute_seconds += busiest / (double)graph->ranks.count;
        least = fmax(least, busiest);
    }
    job->stage_seconds.items = arena_copy(planner->arena, &least, 1, sizeof least);
    job->stage_seconds.count = 1;
    bool has_memory = !scratch.failed && job->stage_seconds.items;
    arena_free(&scratch);
    return has_memory || fail_memory(planner->error);
}
