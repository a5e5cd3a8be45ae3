#include "analysis/bottlenecks/loads.h"

bool loads_init(Loads *loads, Arena *arena, size_t count)
{
    *loads = (Loads){arena_array(arena, double, count),
                     arena_array(arena, uint32_t, count),
                     {arena_array(arena, uint32_t, count)}};
    return !arena->failed;
}

void loads_clear(Loads *loads)
{
    while (loads->loaded.count) {
        uint32_t item = loads->loaded.items[--loads->loaded.count];
        loads->bytes[item] = loads->queue_pairs[item] = 0;
    }
}

void loads_add_payload(Loads *loads, const Transport *transport, uint32_t queue_pair,
                       double payload)
{
    double overhead = (double)(transport->framing.header + transport->framing.gap);
    loads_add(loads, queue_pair, payload * (1 + overhead / transport->senders[queue_pair].mtu), 1);
}

static void add_call(Loads *loads, const Communicators *all, const Call *call, double repeats)
{
    const Collective *collective = &call->collective;
    size_t count = call->schedule->connection_count(collective);
    for (uint32_t i = 0; i < count; i++) {
        Bytes payload = call->schedule->plan_connection(collective, i).bytes;
        uint32_t index =
            payload ? all->connections.items[call->connections[i]].queue_pair_set : NO_INDEX;
        if (index == NO_INDEX)
            continue;
        const QueuePairSet *set = &all->queue_pair_sets.items[index];
        double wire_bytes = (double)write_wire_bytes(
            &all->transport->framing, protocol_bytes(collective->protocol, payload),
            all->transport->senders[set->first_queue_pair].mtu);
        for (uint32_t n = 0; n < set->queue_pairs; n++)
            loads_add(loads, set->first_queue_pair + n, repeats * wire_bytes / set->queue_pairs, 1);
    }
}

void loads_add_step(Loads *loads, const Communicators *all, const JobStep *step, double iterations)
{
    for (size_t i = 0; iterations > 0 && step->network_bytes > 0 && i < step->calls.count; i++)
        if (step->calls.items[i].call)
            add_call(loads, all, step->calls.items[i].call,
                     iterations * (double)step->calls.items[i].count);
}
