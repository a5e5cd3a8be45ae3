/* A collective as steps. Each rank runs one sequence of steps on each channel, sending and
 * receiving through pipes: one-way connections between two ranks, with a bounded buffer. */
#pragma once

#include "scenario/settings.h"

/* Ranks are numbered server by server, in the order of the job's placement. */
typedef struct RankPlace {
    uint32_t gpu;
    uint32_t server_first, server_ranks; /* the ranks that share its server */
} RankPlace;

typedef struct Collective {
    int kind;
    Bytes size;
    uint32_t ranks, channels;
    const RankPlace *places;
} Collective;

typedef struct Step {
    uint32_t receive_pipe, send_pipe;
    Bytes receive_bytes, send_bytes; /* either may be 0, and then its pipe is not used */
    bool relays; /* each slice that it sends is made from one that it received */
} Step;

typedef struct PipePlan {
    uint32_t from, to, channel; /* the ranks at its ends, and the channel on which both use it */
    Bytes bytes;                /* in one collective */
    bool keeps_to_rail;         /* even without PXN */
} PipePlan;

typedef struct Schedule {
    /* The channels to use, given what was asked for or UNSET. */
    uint32_t (*channels)(const Collective *collective, int64_t wanted);
    /* The most that one message carries. */
    Bytes (*slice_bytes)(const Collective *collective);
    size_t (*pipe_count)(const Collective *collective);
    PipePlan (*pipe)(const Collective *collective, uint32_t pipe);
    /* False past the last step. Steps are made as they are needed, never stored. */
    bool (*step)(const Collective *collective, uint32_t rank, uint32_t channel, int64_t index,
                 Step *step);
} Schedule;

extern const Schedule ring_schedule, all_to_all_schedule;

static inline const Schedule *schedule_for(int collective)
{
    return collective == COLLECTIVE_ALL_TO_ALL ? &all_to_all_schedule : &ring_schedule;
}

/* Part `index` of `total` split `parts` ways, as evenly as bytes allow. */
static inline Bytes share_of(Bytes total, uint32_t parts, uint32_t index)
{
    return total / parts + (index < total % parts);
}
