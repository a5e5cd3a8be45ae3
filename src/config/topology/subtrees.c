#include "config/topology/subtrees.h"

#include <math.h>

/* The find operation of union-find, with path halving. */
static uint32_t find_root(uint32_t *subtree_of, uint32_t device)
{
    while (subtree_of[device] != device) {
        subtree_of[device] = subtree_of[subtree_of[device]];
        device = subtree_of[device];
    }
    return device;
}

/* Puts each device of at most `height` in one subtree with the devices below it. Links within a
 * tier, as in a ring of leaves, join nothing, and so count as uplinks. */
static void join_subtrees(const Fabric *fabric, uint32_t height, uint32_t *subtree_of)
{
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++)
        subtree_of[device] = device;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        uint32_t lower = fabric->ports[port].device, upper = fabric_peer_device(fabric, port);
        uint32_t upper_height = fabric->devices[upper].height;
        if (fabric->devices[lower].height < upper_height && upper_height <= height) {
            uint32_t subtree = find_root(subtree_of, upper);
            subtree_of[find_root(subtree_of, lower)] = subtree;
        }
    }
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++)
        subtree_of[device] = find_root(subtree_of, device);
}

bool subtrees_build(Subtrees *subtrees, Fabric *fabric, Error *error)
{
    for (uint32_t level = 0; level < SUBTREE_LEVELS; level++) {
        uint32_t *subtree_of = subtrees->subtree_of[level] =
            arena_array(&fabric->arena, uint32_t, fabric_device_count(fabric));
        subtrees->uplink_capacity[level] =
            arena_array(&fabric->arena, double, fabric_device_count(fabric));
        subtrees->nic_rate[level] =
            arena_array(&fabric->arena, double, fabric_device_count(fabric));
        if (fabric->arena.failed)
            return fail_memory(error);
        join_subtrees(fabric, level + 1, subtree_of);
        for (uint32_t port = 0; port < fabric->port_count; port++) {
            uint32_t subtree = subtree_of[fabric->ports[port].device];
            if (fabric->ports[port].device < fabric->endpoints)
                subtrees->nic_rate[level][subtree] += (double)fabric->ports[port].rate;
            if (subtree != subtree_of[fabric_peer_device(fabric, port)])
                subtrees->uplink_capacity[level][subtree] += (double)fabric->ports[port].rate;
        }
    }
    return true;
}

static double total_nic_rate(const Fabric *fabric)
{
    double rate = 0;
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++)
        rate += (double)fabric_device_rate(fabric, gpu);
    return rate;
}

OversubscribedSubtree subtrees_most_oversubscribed(const Subtrees *subtrees, const Fabric *fabric)
{
    OversubscribedSubtree worst = {0};
    double total = total_nic_rate(fabric);
    uint32_t max_height = 0;
    for (uint32_t device = fabric->endpoints; device < fabric_device_count(fabric); device++)
        max_height = (uint32_t)max_i64(max_height, fabric->devices[device].height);
    for (uint32_t level = 0; level < SUBTREE_LEVELS && level + 1 < max_height; level++)
        for (uint32_t device = fabric->endpoints; device < fabric_device_count(fabric); device++) {
            uint32_t subtree = subtrees->subtree_of[level][device];
            double capacity = subtrees->uplink_capacity[level][subtree],
                   inside = subtrees->nic_rate[level][subtree];
            if (capacity > 0 && fmin(inside, total - inside) / capacity > worst.ratio)
                worst = (OversubscribedSubtree){fmin(inside, total - inside) / capacity, capacity,
                                                device, level};
        }
    return worst;
}

double subtrees_bisection(const Subtrees *subtrees, const Fabric *fabric)
{
    double total = total_nic_rate(fabric), min_rate = total;
    for (uint32_t level = 0; level < SUBTREE_LEVELS; level++) {
        double sum = 0;
        for (uint32_t subtree = 0; subtree < fabric_device_count(fabric); subtree++) {
            double capacity = subtrees->uplink_capacity[level][subtree],
                   inside = subtrees->nic_rate[level][subtree];
            /* A subtree with no uplinks, such as a whole rail, is bisected internally. */
            sum += capacity > 0 && inside < total ? fmin(capacity, inside) : inside;
        }
        min_rate = fmin(min_rate, sum);
    }
    return min_rate / 2;
}
