/* All-to-all as sends and receives in rounds. In round r each rank sends to the rank r places on,
 * and receives from the one r places back. The channels take the rounds in turn. */
#include "workload/schedule.h"

#define SLICE (128 * KIB) /* NCCL's chunk for sends between servers */

enum { PEERS_AT_A_TIME = 32 };

static uint32_t channels(const Collective *collective, int64_t wanted)
{
    return (uint32_t)min_i64(wanted == UNSET ? PEERS_AT_A_TIME : wanted, collective->ranks - 1);
}

static Bytes slice_bytes(const Collective *collective)
{
    (void)collective;
    return SLICE;
}

static size_t pipe_count(const Collective *collective)
{
    return (size_t)collective->ranks * (collective->ranks - 1);
}

static PipePlan pipe(const Collective *collective, uint32_t index)
{
    uint32_t ranks = collective->ranks, from = index / (ranks - 1), round = index % (ranks - 1);
    uint32_t to = (from + round + 1) % ranks;
    return (PipePlan){from, to, round % collective->channels,
                      .bytes = share_of(collective->size, ranks, to)};
}

static bool step(const Collective *collective, uint32_t rank, uint32_t channel, int64_t index,
                 Step *step)
{
    uint32_t ranks = collective->ranks, round = (uint32_t)index * collective->channels + channel;
    if (round >= ranks - 1)
        return false;
    uint32_t from = (rank + ranks - round - 1) % ranks, to = (rank + round + 1) % ranks;
    *step = (Step){.receive_pipe = from * (ranks - 1) + round,
                   .send_pipe = rank * (ranks - 1) + round,
                   .receive_bytes = share_of(collective->size, ranks, rank),
                   .send_bytes = share_of(collective->size, ranks, to)};
    return true;
}

const Schedule all_to_all_schedule = {channels, slice_bytes, pipe_count, pipe, step};
