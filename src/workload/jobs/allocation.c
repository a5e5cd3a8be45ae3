#include "workload/jobs/allocation.h"

#include "config/topology/gpu_lookup.h"
#include "core/base/random.h"

#include <gsl/gsl_randist.h>

typedef struct Allocator {
    Arena *arena;
    const Scenario *scenario;
    const Fabric *fabric;
    GpuSet *gpus;    /* by job */
    bool *is_taken;  /* by server */
    uint32_t *order; /* of the servers, in which they are offered */
    Error *error;
} Allocator;

/* A job on all GPUs, which is the default, leaves their servers free for others. */
static bool give_named_gpus(const Allocator *allocator, const JobSettings *job, GpuSet *gpus)
{
    const Value *key = value_nearest(scenario_job_key(allocator->scenario, job), "gpus");
    if (!gpu_lookup_resolve(allocator->arena, allocator->fabric, job->gpus, key, gpus,
                            allocator->error))
        return false;
    for (size_t i = 0; i < job->gpus.count; i++) {
        if (gpus->items[i] >= allocator->fabric->gpus)
            return fail_at(key, allocator->error,
                           "a storage node has no GPU; send to it with flows");
        allocator->is_taken[fabric_server_of(allocator->fabric, gpus->items[i])] = true;
    }
    return true;
}

static bool give_servers(const Allocator *allocator, const JobSettings *job, GpuSet *gpus)
{
    const Fabric *fabric = allocator->fabric;
    int64_t taken = 0;
    gpus->items =
        arena_array(allocator->arena, uint32_t,
                    (size_t)min_i64(job->servers, fabric->servers) * fabric->gpus_per_server);
    if (!gpus->items)
        return fail_memory(allocator->error);
    for (uint32_t i = 0; i < fabric->servers && taken < job->servers; i++) {
        uint32_t server = allocator->order[i];
        if (allocator->is_taken[server])
            continue;
        allocator->is_taken[server] = true;
        taken++;
        for (uint32_t gpu = 0; gpu < fabric->gpus_per_server; gpu++)
            gpus->items[gpus->count++] = server * fabric->gpus_per_server + gpu;
    }
    return taken == job->servers ||
           fail_at(value_child(scenario_job_key(allocator->scenario, job), "servers"),
                   allocator->error,
                   "only %d of the %u servers are free; ask for fewer, or raise topology.servers",
                   (int)taken, fabric->servers);
}

static bool give_all_servers(const Allocator *allocator, bool to_fragmented)
{
    const Settings *settings = &allocator->scenario->settings;
    for (size_t i = 0; i < settings->listed_jobs.count; i++) {
        const JobSettings *job = &settings->listed_jobs.items[i];
        if (job->servers != UNSET && (job->placement == PLACEMENT_FRAGMENTED) == to_fragmented &&
            !give_servers(allocator, job, &allocator->gpus[i]))
            return false;
    }
    return true;
}

static bool shuffle_servers(const Allocator *allocator)
{
    gsl_rng *rng = random_stream(allocator->scenario->settings.seed, RANDOM_SERVERS, 0);
    if (!rng)
        return fail_memory(allocator->error);
    gsl_ran_shuffle(rng, allocator->order, allocator->fabric->servers, sizeof *allocator->order);
    gsl_rng_free(rng);
    return true;
}

/* Fragmented jobs choose last, so that they break up no other job. */
GpuSet *allocation_give_gpus(Arena *arena, const Scenario *scenario, const Fabric *fabric,
                             Error *error)
{
    const Settings *settings = &scenario->settings;
    Allocator allocator = {arena,
                           scenario,
                           fabric,
                           arena_array(arena, GpuSet, settings->listed_jobs.count),
                           arena_array(arena, bool, fabric->servers),
                           arena_array(arena, uint32_t, fabric->servers),
                           error};
    if (!allocator.gpus || !allocator.is_taken || !allocator.order) {
        (void)fail_memory(error);
        return NULL;
    }
    for (uint32_t server = 0; server < fabric->servers; server++)
        allocator.order[server] = server;
    for (size_t i = 0; i < settings->listed_jobs.count; i++)
        if (settings->listed_jobs.items[i].servers == UNSET &&
            !give_named_gpus(&allocator, &settings->listed_jobs.items[i], &allocator.gpus[i]))
            return NULL;
    return give_all_servers(&allocator, false) && shuffle_servers(&allocator) &&
                   give_all_servers(&allocator, true)
               ? allocator.gpus
               : NULL;
}
