#include "topology/cuts.h"

static uint32_t find_part(uint32_t *part_of, uint32_t device)
{
    while (part_of[device] != device) {
        part_of[device] = part_of[part_of[device]];
        device = part_of[device];
    }
    return device;
}

/* Joins each device up to `height` with those below it. Links within a tier, as in a ring of
 * leaves, join nothing and so count as uplinks. */
static void join_parts(const Fabric *fabric, uint32_t height, uint32_t *part_of)
{
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++)
        part_of[device] = device;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        uint32_t lower = fabric->ports[port].device, upper = fabric_peer_device(fabric, port);
        uint32_t upper_height = fabric->devices[upper].height;
        if (fabric->devices[lower].height < upper_height && upper_height <= height) {
            uint32_t part = find_part(part_of, upper);
            part_of[find_part(part_of, lower)] = part;
        }
    }
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++)
        part_of[device] = find_part(part_of, device);
}

bool cuts_find(Cuts *cuts, Fabric *fabric, Error *error)
{
    for (uint32_t level = 0; level < CUT_LEVELS; level++) {
        uint32_t *part_of = cuts->part_of[level] =
            arena_array(&fabric->arena, uint32_t, fabric_device_count(fabric));
        cuts->capacity[level] = arena_array(&fabric->arena, double, fabric_device_count(fabric));
        if (fabric->arena.failed)
            return fail_memory(error);
        join_parts(fabric, level + 1, part_of);
        for (uint32_t port = 0; port < fabric->port_count; port++) {
            uint32_t part = part_of[fabric->ports[port].device];
            if (part != part_of[fabric_peer_device(fabric, port)])
                cuts->capacity[level][part] += (double)fabric->ports[port].rate;
        }
    }
    return true;
}
