#include "workload/communicators/communicators.h"

#include "workload/collectives/all_to_all.h"

#include <stdlib.h>

static bool build_layout(Communicators *all, const JobSettings *job, GpuSet gpus, Layout *layout)
{
    const Fabric *fabric = all->fabric;
    uint32_t ranks = (uint32_t)gpus.count, servers = 0, local_ranks = 1;
    RankPlace *places = arena_array(&all->arena, RankPlace, ranks);
    uint32_t *firsts = arena_array(&all->arena, uint32_t, ranks + 1),
             *offsets = arena_array(&all->arena, uint32_t, ranks);
    if (all->arena.failed)
        return false;
    Rate nic_rate = 1;
    for (uint32_t i = 0; i < ranks; i++) {
        uint32_t gpu = gpus.items[i];
        if (!i || !job->topology_aware ||
            fabric_host_of(fabric, gpu) != fabric_host_of(fabric, gpus.items[i - 1]))
            firsts[servers++] = i;
        places[i] = (RankPlace){gpu, servers - 1, firsts[servers - 1]};
        nic_rate = max_i64(nic_rate, fabric_device_rate(fabric, fabric_nic_of(fabric, gpu)));
    }
    firsts[servers] = ranks;
    for (uint32_t i = 0; i < ranks; i++) {
        places[i].server_ranks = firsts[places[i].server + 1] - places[i].server_first;
        local_ranks = (uint32_t)max_i64(local_ranks, places[i].server_ranks);
    }
    uint32_t nics = fabric_nic_in_domain(fabric, fabric->gpus_per_domain - 1) + 1;
    if (local_ranks > nics)
        nic_rate = divide_up(nic_rate * nics, local_ranks);
    *layout =
        (Layout){ranks,   servers,     local_ranks, servers * local_ranks == ranks, places, firsts,
                 offsets, all->server, nic_rate};
    all_to_all_order(ranks / all_to_all_block(layout), offsets);
    return true;
}

Communicator *communicators_add(Communicators *all, const JobSettings *job, GpuSet gpus,
                                uint64_t identity)
{
    Communicator *communicator = arena_array(&all->arena, Communicator, 1);
    if (!communicator || !build_layout(all, job, gpus, &communicator->layout) ||
        !array_push(&all->list, communicator))
        return NULL;
    communicator->job = job;
    communicator->identity = identity;
    communicator->first_member = (uint32_t)all->members.count;
    for (uint32_t rank = 0; rank < gpus.count; rank++)
        if (!array_push(&all->members, (Member){.rank = rank}))
            return NULL;
    return communicator;
}

void communicators_free_planning_tables(Communicators *all)
{
    for (size_t i = 0; i < all->list.count; i++) {
        index_map_free(&all->list.items[i]->connections);
        index_map_free(&all->list.items[i]->queue_pair_sets);
    }
}

void communicators_free(Communicators *all)
{
    communicators_free_planning_tables(all);
    free(all->list.items);
    free(all->members.items);
    free(all->connections.items);
    free(all->queue_pair_sets.items);
    arena_free(&all->arena);
}
