#include "workload/jobs/placement.h"

#include "core/base/random.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>

/* The GPUs that a job has in one server. */
typedef struct ServerBlock {
    uint32_t first, count; /* in the sorted set */
    uint64_t order;
} ServerBlock;

static int compare_gpus(const void *a, const void *b)
{
    uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
    return (one > other) - (one < other);
}

static int compare_blocks(const void *a, const void *b)
{
    uint64_t one = ((const ServerBlock *)a)->order, other = ((const ServerBlock *)b)->order;
    return (one > other) - (one < other);
}

static uint32_t group_by_server(const Fabric *fabric, GpuSet gpus, bool is_topology_aware,
                                ServerBlock *blocks)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < gpus.count; i++) {
        if (!i || !is_topology_aware ||
            fabric_host_of(fabric, gpus.items[i]) != fabric_host_of(fabric, gpus.items[i - 1]))
            blocks[count++].first = i;
        blocks[count - 1].count++;
    }
    return count;
}

/* Orders the blocks: the first server of every leaf, then the second of every leaf, and so on. */
static bool stripe(Arena *arena, const Fabric *fabric, GpuSet gpus, ServerBlock *blocks,
                   uint32_t count)
{
    uint32_t *taken = arena_array(arena, uint32_t, fabric_device_count(fabric));
    if (!taken)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t gpu = fabric_nic_of(fabric, gpus.items[blocks[i].first]);
        const Device *device = &fabric->devices[gpu];
        uint32_t leaf = device->port_count ? fabric_peer_device(fabric, device->first_port) : gpu;
        blocks[i].order = (uint64_t)taken[leaf]++ << 32 | i;
    }
    qsort(blocks, count, sizeof *blocks, compare_blocks);
    return true;
}

static bool shuffle(int64_t seed, size_t job, ServerBlock *blocks, uint32_t count)
{
    gsl_rng *rng = random_stream(seed, RANDOM_PLACEMENT, job);
    if (!rng)
        return false;
    gsl_ran_shuffle(rng, blocks, count, sizeof *blocks);
    gsl_rng_free(rng);
    return true;
}

static bool check_ranks(GpuSet sorted, size_t least, const Value *key, Error *error)
{
    if (sorted.count < least)
        return fail_at(key, error,
                       "a collective needs at least two GPUs, and this is only gpu%u; "
                       "give a set such as 0-7",
                       sorted.items[0]);
    for (size_t i = 1; i < sorted.count; i++)
        if (sorted.items[i] == sorted.items[i - 1])
            return fail_at(key, error, "GPU %u is named twice; name each once", sorted.items[i]);
    return true;
}

static bool check_groups(const JobSettings *job, size_t ranks, const Value *key, Error *error)
{
    int64_t model = job->tensor_parallel * job->context_parallel * job->pipeline_parallel;
    if ((int64_t)ranks % model)
        return fail_at(
            key, error,
            "tensor_parallel x %spipeline_parallel is %lld, which does not divide its %zu "
            "GPUs; change one",
            job->context_parallel > 1 ? "context_parallel x " : "", (long long)model, ranks);
    return (int64_t)ranks / job->pipeline_parallel % job->expert_parallel == 0 ||
           fail_at(key, error,
                   "expert_parallel is %lld, which does not divide the %lld ranks of a pipeline "
                   "stage; change it",
                   (long long)job->expert_parallel, (long long)ranks / job->pipeline_parallel);
}

bool placement_assign_ranks(Arena *arena, const Scenario *scenario, const Fabric *fabric,
                            size_t job, GpuSet gpus, GpuSet *ranks, Error *error)
{
    const JobSettings *settings = &scenario->settings.listed_jobs.items[job];
    const Value *entry = scenario_job_key(scenario, settings),
                *key = value_nearest(entry, settings->servers == UNSET ? "gpus" : "servers");
    qsort(gpus.items, gpus.count, sizeof *gpus.items, compare_gpus);
    /* A model's plan has more rules, and is checked as a whole. */
    bool has_model = job_has_model(settings);
    if (!check_ranks(gpus, has_model || settings->workload.name ? 1 : 2, key, error) ||
        (!has_model && !check_groups(settings, gpus.count, entry, error)))
        return false;
    ServerBlock *blocks = arena_array(arena, ServerBlock, gpus.count);
    *ranks = (GpuSet){arena_array(arena, uint32_t, gpus.count)};
    if (!blocks || !ranks->items)
        return fail_memory(error);
    uint32_t count = group_by_server(fabric, gpus, settings->topology_aware, blocks);
    bool is_shuffled = settings->placement == PLACEMENT_RANDOM ||
                       settings->placement == PLACEMENT_FRAGMENTED || !settings->topology_aware;
    if (is_shuffled ? !shuffle(scenario->settings.seed, job, blocks, count)
                    : settings->placement == PLACEMENT_STRIPED &&
                          !stripe(arena, fabric, gpus, blocks, count))
        return fail_memory(error);
    for (const ServerBlock *block = blocks; block < blocks + count; block++)
        for (uint32_t i = 0; i < block->count; i++)
            ranks->items[ranks->count++] = gpus.items[block->first + i];
    return true;
}

Grouping grouping_of(const JobSettings *job, int group, uint32_t ranks)
{
    uint32_t tensor = (uint32_t)job->tensor_parallel, stages = (uint32_t)job->pipeline_parallel;
    uint32_t experts = (uint32_t)job->expert_parallel,
             expert_stride = experts_are_folded(job, ranks) ? 1 : tensor;
    switch (group) {
    case PARALLEL_TENSOR:
        return (Grouping){tensor, 1};
    case PARALLEL_DATA:
        return (Grouping){ranks / tensor / stages, tensor};
    case PARALLEL_EXPERT:
        return (Grouping){experts, expert_stride};
    case PARALLEL_EXPERT_DATA:
        return (Grouping){ranks / stages / expert_stride / experts, expert_stride * experts};
    case PARALLEL_CONTEXT:
        return (Grouping){(uint32_t)job->context_parallel, tensor};
    case PARALLEL_PIPELINE:
        return (Grouping){stages, ranks / stages};
    default:
        return (Grouping){ranks, 1};
    }
}
