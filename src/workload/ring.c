/* NCCL's rings. Each channel is one ring over all ranks, and has its own share of the array. It
 * enters every server at the same rail, visits the other GPUs over NVLink, and leaves on that rail.
 * A channel goes round in loops, in each of which every rank starts one chunk on its way. */
#include "workload/schedule.h"

#define LARGEST_CHUNK (2 * MIB)
#define SMALLEST_SLICE (32 * KIB)

enum { SLICES_PER_CHUNK = 2, RINGS_PER_NIC = 2 };

static uint32_t channels(const Collective *collective, int64_t wanted)
{
    int64_t nics = 0;
    for (uint32_t rank = 0; rank < collective->ranks; rank++)
        nics = max_i64(nics, collective->places[rank].server_ranks);
    return (uint32_t)(wanted == UNSET ? RINGS_PER_NIC * nics : wanted);
}

static Bytes slice_bytes(const Collective *collective)
{
    Bytes chunk = divide_up(share_of(collective->size, collective->channels, 0), collective->ranks);
    return max_i64(divide_up(min_i64(chunk, LARGEST_CHUNK), SLICES_PER_CHUNK), SMALLEST_SLICE);
}

/* A ring has each server's ranks in their usual block, but turned to start at the entry. */
static uint32_t rank_at(const Collective *collective, uint32_t channel, uint32_t position)
{
    RankPlace place = collective->places[position];
    return place.server_first + (position - place.server_first + channel) % place.server_ranks;
}

static uint32_t position_of(const Collective *collective, uint32_t channel, uint32_t rank)
{
    RankPlace place = collective->places[rank];
    uint32_t back = place.server_ranks - channel % place.server_ranks;
    return place.server_first + (rank - place.server_first + back) % place.server_ranks;
}

/* An all-reduce is a reduce-scatter and then an all-gather. */
static uint32_t passes(const Collective *collective)
{
    return collective->kind == COLLECTIVE_ALL_REDUCE ? 2 : 1;
}

static size_t pipe_count(const Collective *collective)
{
    return (size_t)collective->channels * collective->ranks;
}

static PipePlan pipe(const Collective *collective, uint32_t index)
{
    uint32_t ranks = collective->ranks, channel = index / ranks, position = index % ranks;
    Bytes share = share_of(collective->size, collective->channels, channel),
          loop = ranks * LARGEST_CHUNK;
    /* Each pass sends every chunk but one. */
    Bytes bytes = 0;
    for (uint32_t pass = 1; pass <= passes(collective); pass++)
        bytes += share - share / loop * LARGEST_CHUNK -
                 share_of(share % loop, ranks, (position + pass) % ranks);
    return (PipePlan){rank_at(collective, channel, position),
                      rank_at(collective, channel, (position + 1) % ranks), channel, bytes,
                      .keeps_to_rail = true};
}

static bool step(const Collective *collective, uint32_t rank, uint32_t channel, int64_t index,
                 Step *step)
{
    uint32_t ranks = collective->ranks, last = passes(collective) * (ranks - 1);
    Bytes left = share_of(collective->size, collective->channels, channel) -
                 index / (last + 1) * ranks * LARGEST_CHUNK;
    if (left <= 0)
        return false;
    uint32_t hop = (uint32_t)(index % (last + 1)),
             position = position_of(collective, channel, rank);
    Bytes bytes =
        share_of(min_i64(left, ranks * LARGEST_CHUNK), ranks, (position + 2 * ranks - hop) % ranks);
    *step = (Step){.receive_pipe = channel * ranks + (position ? position : ranks) - 1,
                   .send_pipe = channel * ranks + position,
                   .receive_bytes = hop > 0 ? bytes : 0,
                   .send_bytes = hop < last ? bytes : 0,
                   .relays = hop > 0 && hop < last};
    return true;
}

const Schedule ring_schedule = {channels, slice_bytes, pipe_count, pipe, step};
