/* Assigns a job's ranks to its GPUs, and divides the ranks into the groups of a training step. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

/* Sets `ranks` to `gpus` in the order of the ranks of listed job number `job`. It sorts `gpus`. */
bool placement_assign_ranks(Arena *arena, const Scenario *scenario, const Fabric *fabric,
                            size_t job, GpuSet gpus, GpuSet *ranks, Error *error);

/* Groups of `size` ranks, whose members are `stride` apart. As in Megatron-LM, tensor groups are
 * innermost, then context groups, and pipelines outermost. A data group is all the ranks of a stage
 * that hold the same weights, so it takes in the context groups. Expert groups divide the data
 * groups if they can. Otherwise they are *folded* over the tensor groups too, and are made of
 * neighbours. An expert-data group is the ranks that hold the same experts. */
typedef struct Grouping {
    uint32_t size, stride;
} Grouping;

Grouping grouping_of(const JobSettings *job, int group, uint32_t ranks);

static inline bool experts_are_folded(const JobSettings *job, int64_t ranks)
{
    return ranks / job->tensor_parallel / job->pipeline_parallel % job->expert_parallel != 0;
}

static inline uint32_t grouping_rank(Grouping grouping, uint32_t group, uint32_t member)
{
    return (group / grouping.stride * grouping.size + member) * grouping.stride +
           group % grouping.stride;
}

/* The inverse of grouping_rank: the group that a rank is in, and its number there. */
static inline uint32_t grouping_group_of(Grouping grouping, uint32_t rank)
{
    return rank / grouping.stride / grouping.size * grouping.stride + rank % grouping.stride;
}

static inline uint32_t grouping_member_of(Grouping grouping, uint32_t rank)
{
    return rank / grouping.stride % grouping.size;
}
