#include "workload/placement.h"

#include "base/random.h"
#include "workload/gpus.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>

/* The GPUs that a job has in one server. */
typedef struct Block {
    uint32_t first, count; /* in the sorted set */
    uint64_t order;
} Block;

static int compare_gpus(const void *a, const void *b)
{
    uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
    return (one > other) - (one < other);
}

static int compare_blocks(const void *a, const void *b)
{
    uint64_t one = ((const Block *)a)->order, other = ((const Block *)b)->order;
    return (one > other) - (one < other);
}

static uint32_t group_by_server(const Fabric *fabric, GpuSet gpus, Block *blocks)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < gpus.count; i++) {
        if (!i ||
            fabric_server_of(fabric, gpus.items[i]) != fabric_server_of(fabric, gpus.items[i - 1]))
            blocks[count++].first = i;
        blocks[count - 1].count++;
    }
    return count;
}

/* Takes the first server of every leaf, then the second of every leaf, and so on. */
static bool stripe(Arena *arena, const Fabric *fabric, GpuSet gpus, Block *blocks, uint32_t count)
{
    uint32_t *taken = arena_array(arena, uint32_t, fabric_device_count(fabric));
    if (!taken)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t gpu = gpus.items[blocks[i].first];
        const Device *device = &fabric->devices[gpu];
        uint32_t leaf = device->port_count ? fabric_peer_device(fabric, device->first_port) : gpu;
        blocks[i].order = (uint64_t)taken[leaf]++ << 32 | i;
    }
    qsort(blocks, count, sizeof *blocks, compare_blocks);
    return true;
}

static bool shuffle(int64_t seed, size_t job, Block *blocks, uint32_t count)
{
    gsl_rng *rng = random_stream(seed, RANDOM_PLACEMENT, job);
    if (!rng)
        return false;
    gsl_ran_shuffle(rng, blocks, count, sizeof *blocks);
    gsl_rng_free(rng);
    return true;
}

static bool check_ranks(GpuSet sorted, const Value *key, Error *error)
{
    if (sorted.count < 2)
        return fail_at(key, error,
                       "a collective needs at least two GPUs, and this is only gpu%u; "
                       "give a set such as 0-7",
                       sorted.items[0]);
    for (size_t i = 1; i < sorted.count; i++)
        if (sorted.items[i] == sorted.items[i - 1])
            return fail_at(key, error, "GPU %u is named twice; name each once", sorted.items[i]);
    return true;
}

bool placement_make(Arena *arena, const Scenario *scenario, const Fabric *fabric, size_t job,
                    Collective *collective, Error *error)
{
    const JobSettings *settings = &scenario->settings.jobs.items[job];
    const Value *key = scenario_key(scenario, "jobs.%zu.gpus", job);
    GpuSet gpus;
    if (!gpus_resolve(arena, fabric, settings->gpus, key, &gpus, error))
        return false;
    qsort(gpus.items, gpus.count, sizeof *gpus.items, compare_gpus);
    if (!check_ranks(gpus, key, error))
        return false;

    Block *blocks = arena_array(arena, Block, gpus.count);
    RankPlace *places = arena_array(arena, RankPlace, gpus.count);
    if (arena->failed)
        return fail_memory(error);
    uint32_t servers = group_by_server(fabric, gpus, blocks);
    if ((settings->placement == PLACEMENT_STRIPED &&
         !stripe(arena, fabric, gpus, blocks, servers)) ||
        (settings->placement == PLACEMENT_RANDOM &&
         !shuffle(scenario->settings.seed, job, blocks, servers)))
        return fail_memory(error);

    uint32_t rank = 0;
    for (const Block *block = blocks; block < blocks + servers; rank += block++->count)
        for (uint32_t i = 0; i < block->count; i++)
            places[rank + i] = (RankPlace){gpus.items[block->first + i], rank, block->count};
    collective->ranks = rank;
    collective->places = places;
    return true;
}
