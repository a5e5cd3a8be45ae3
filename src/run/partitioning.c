#include "run/partitioning.h"

#include <stdlib.h>

typedef struct SortKey {
    double position; /* from 0 to 1 */
    uint32_t tiebreak, node;
} SortKey;

static int compare_keys(const void *a, const void *b)
{
    const SortKey *one = a, *other = b;
    if (one->position != other->position)
        return one->position < other->position ? -1 : 1;
    return (one->tiebreak > other->tiebreak) - (one->tiebreak < other->tiebreak);
}

const uint32_t *partition_order_nodes(Arena *arena, const Fabric *fabric)
{
    uint32_t nodes = fabric->hosts + fabric->switches;
    SortKey *keys = arena_array(arena, SortKey, nodes);
    uint32_t *numbers = arena_array(arena, uint32_t, nodes);
    if (arena->failed)
        return NULL;
    const Device *switches = &fabric->devices[fabric->endpoints];
    double in_tier[TIER_CORE + 1] = {0}, placed[TIER_CORE + 1] = {0};
    for (uint32_t i = 0; i < fabric->switches; i++)
        in_tier[device_tier(&switches[i])]++;
    for (uint32_t i = 0; i < fabric->switches; i++) {
        int tier = device_tier(&switches[i]);
        keys[fabric->hosts + i] = (SortKey){placed[tier]++ / in_tier[tier], i, fabric->hosts + i};
    }
    for (uint32_t server = 0; server < fabric->hosts; server++) {
        /* In a rail topology a server has several leaves, so servers are assigned to them in
         * turn. */
        uint32_t first = fabric_first_device_of_node(fabric, server),
                 count = fabric_first_device_of_node(fabric, server + 1) - first;
        const Device *gpu = &fabric->devices[fabric_nic_of(fabric, first + server % count)];
        uint32_t leaf = gpu->port_count
                            ? fabric_node_of(fabric, fabric_peer_device(fabric, gpu->first_port))
                            : server;
        keys[server] = (SortKey){leaf < fabric->hosts ? 1 : keys[leaf].position,
                                 fabric->switches + server, server};
    }
    qsort(keys, nodes, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < nodes; i++)
        numbers[keys[i].node] = i;
    return numbers;
}
