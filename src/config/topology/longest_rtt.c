#include "config/topology/longest_rtt.h"

#include <math.h>

/* A breadth-first search, so that it follows paths of the fewest links, as the routes do. */
Time longest_rtt_find(const Fabric *fabric, const DeviceSettings *general, Bytes payload)
{
    Arena arena = {0};
    Time *rtts = arena_array(&arena, Time, fabric_device_count(fabric)), longest = 1;
    uint32_t *queue = arena_array(&arena, uint32_t, fabric_device_count(fabric)), queued = 0;
    double bytes =
        (double)(payload + fabric->framing.header + fabric->framing.ack + 2 * fabric->framing.gap);
    if (rtts && queue && fabric->port_count)
        rtts[queue[queued++] = fabric->ports->device] = 2 * general->nic.latency + 1;
    for (uint32_t i = 0; i < queued; i++) {
        const Device *device = &fabric->devices[queue[i]];
        for (uint32_t port = device->first_port; port < device->first_port + device->port_count;
             port++) {
            uint32_t peer = fabric_peer_device(fabric, port);
            if (rtts[peer])
                continue;
            rtts[peer] = rtts[queue[i]] + 2 * fabric->ports[port].delay +
                         llround(seconds_at(bytes, fabric->ports[port].rate) * (double)SECOND) +
                         (peer < fabric->endpoints ? 0 : 2 * general->sw.latency);
            if (peer < fabric->endpoints)
                longest = max_i64(longest, rtts[peer] - 1);
            else
                queue[queued++] = peer;
        }
    }
    longest = arena.failed ? UNSET : longest;
    arena_free(&arena);
    return longest;
}
