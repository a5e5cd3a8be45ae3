#include "apps/study/workload_identity.h"

#include "core/base/hash.h"

#include <math.h>

#define ADD(hash, ...)                                                                             \
    add_all(hash, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static uint64_t add_all(uint64_t hash, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = hash_add(hash, (uint64_t)values[i]);
    return hash;
}

/* A model's work is its batch, on any number of GPUs. A collective's grows with its ranks. */
static uint64_t add_job(uint64_t hash, const Job *planned)
{
    const JobSettings *job = planned->settings;
    for (size_t i = 0; !job_has_model(job) && i < planned->steps.count; i++)
        hash = ADD(hash, planned->steps.items[i].ranks, (int64_t)planned->gpus.count);
    for (const StepSettings *step = job->steps.items; step < job->steps.items + job->steps.count;
         step++)
        hash = ADD(hash, step->collective, step->size, step->compute, step->repeat);
    const TrainingSettings *training = &job->training;
    const ModelSettings *model = &training->model;
    if (job_has_model(job))
        hash = ADD(hash, training->sequence, model->layers, model->hidden, model->ffn, model->heads,
                   model->kv_heads, model->head_size, model->vocab, model->gated, model->experts,
                   model->experts_per_token, model->expert_ffn, model->shared_experts,
                   model->dense_layers, model->kv_rank, model->query_rank, training->global_batch);
    for (size_t i = 0; i < job->workload.packed.count; i++)
        hash = hash_text(hash, job->workload.packed.items[i]);
    return ADD(hash, job->iterations);
}

static uint64_t add_flows(uint64_t hash, const FlowSettings *flows, int64_t count)
{
    for (size_t i = 0; i < flows->sizes.count; i++)
        hash = ADD(hash, llround(flows->sizes.items[i].bytes),
                   llround(1e9 * flows->sizes.items[i].share));
    for (size_t i = 0; i < flows->table.rows.count; i++)
        hash = ADD(hash, flows->table.rows.items[i].size);
    return ADD(hash, flows->pattern, flows->size, flows->duration, count,
               flows->duration == UNSET ? 0 : flows->rate, llround(1e9 * flows->load));
}

uint64_t workload_identity_hash(const Simulator *sim)
{
    const Settings *settings = &sim->scenario->settings;
    const Workload *workload = &sim->workload;
    const Flow *next = workload->flows.list.items, *end = next + workload->flows.list.count;
    uint64_t hash = 0;
    for (size_t i = 0; i < workload->jobs.jobs.count; i++)
        hash = add_job(hash, &workload->jobs.jobs.items[i]);
    for (size_t i = 0; i < settings->flows.count; i++) {
        const FlowSettings *flows = &settings->flows.items[i];
        int64_t count = 0;
        for (; next < end && next->entry == i; next++)
            count++;
        /* How many flows arrive at random depends on the seed, so their senders are counted. */
        if (flows->pattern == PATTERN_POISSON)
            count = flows->from.count ? (int64_t)flows->from.count : sim->topology.fabric.gpus;
        hash = add_flows(hash, flows, count);
    }
    return hash;
}
