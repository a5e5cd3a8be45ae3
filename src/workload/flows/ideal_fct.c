#include "workload/flows/ideal_fct.h"

#include "net/link/ports.h"

#include <stdlib.h>

/* One hop of a path, or all the links that a sprayed flow may take for that hop. */
typedef struct Hop {
    Rate fastest, total;
    Bytes overlay;
    Time delay; /* the least delay of these links, including the receiver's latency */
} Hop;

/* A train of equal "leading" frames followed by one last frame. The times are updated at each
 * hop. */
typedef struct PacketTrain {
    int64_t leading;                 /* frames before the last */
    Bytes leading_bytes, last_bytes; /* of each, on the wire */
    Time first_at;                   /* when the first frame has arrived */
    Time spread;                     /* how much later the last of the leading frames has arrived */
    Time last_at;
    bool may_overtake;
    int more_planes; /* beside the one whose path is followed */
} PacketTrain;

static void add_link(Hop *hop, const Fabric *fabric, uint32_t port)
{
    Time delay = link_packet_delay(fabric, port);
    Bytes overlay = fabric_overlay_on(fabric, port);
    hop->overlay = hop->total ? min_i64(hop->overlay, overlay) : overlay;
    hop->delay = hop->total ? min_i64(hop->delay, delay) : delay;
    hop->fastest = max_i64(hop->fastest, fabric->ports[port].rate);
    hop->total += fabric->ports[port].rate;
}

static void traverse_hop(PacketTrain *train, Hop hop)
{
    ByteTime byte_time = wire_byte_time(hop.fastest);
    hop.total *= 1 + train->more_planes;
    train->may_overtake |= hop.total > hop.fastest;
    if (train->leading) {
        Time one = wire_time(byte_time, train->leading_bytes + hop.overlay);
        Time all = wire_time(wire_byte_time(hop.total),
                             train->leading * (train->leading_bytes + hop.overlay));
        train->first_at += one;
        train->spread = max_i64(train->spread, all - one);
        if (!train->may_overtake)
            train->last_at = max_i64(train->last_at, train->first_at + train->spread);
        train->first_at += hop.delay;
    }
    train->last_at += wire_time(byte_time, train->last_bytes + hop.overlay) + hop.delay;
}

static void traverse_ecmp_path(PacketTrain *train, const Routes *routes, uint32_t port, uint32_t to,
                               uint32_t hash_key)
{
    for (; port != NO_PORT; port = routes_next_port(routes, port, to, hash_key)) {
        Hop hop = {0};
        add_link(&hop, routes->fabric, port);
        traverse_hop(train, hop);
    }
}

typedef ARRAY(uint32_t) Devices;

static bool add_once(Devices *devices, uint32_t device)
{
    for (size_t i = devices->count; i--;)
        if (devices->items[i] == device)
            return true;
    return array_push(devices, device);
}

static bool traverse_sprayed_paths(PacketTrain *train, const Routes *routes, uint32_t first_port,
                                   uint32_t to)
{
    const Fabric *fabric = routes->fabric;
    Devices reached = {0}, next = {0};
    Hop hop = {0};
    add_link(&hop, fabric, first_port);
    traverse_hop(train, hop);
    bool has_memory = array_push(&reached, fabric_peer_device(fabric, first_port));
    while (has_memory && reached.count && reached.items[0] != to) {
        hop = (Hop){0};
        for (size_t i = 0; i < reached.count; i++) {
            NextHops hops = routes_from(routes, reached.items[i], to);
            for (uint32_t n = 0; n < hops.count; n++) {
                uint32_t port = fabric->devices[reached.items[i]].first_port + hops.ports[n];
                add_link(&hop, fabric, port);
                has_memory = has_memory && add_once(&next, fabric_peer_device(fabric, port));
            }
        }
        traverse_hop(train, hop);
        Devices reused = {reached.items, 0, reached.capacity};
        reached = next;
        next = reused;
    }
    free(reached.items);
    free(next.items);
    return has_memory;
}

/* Returns the time between frames if pacing, or the host at either end, is slower than the link.
 * Otherwise returns 0. */
static Time min_frame_interval(const Transport *transport, uint32_t queue_pair, Bytes wire_bytes)
{
    const FabricPort *ports = transport->routes->fabric->ports;
    const FabricPort *ends[] = {&ports[transport_data_port(transport, queue_pair)],
                                &ports[transport_reply_port(transport, queue_pair)]};
    Rate ceiling = transport->senders[queue_pair].cc.max_rate;
    uint32_t planes = transport->routes->fabric->planes;
    Time gap = ceiling < ends[0]->rate * planes && ends[0]->settings->nic.pacing != PACING_NONE
                   ? divide_up(8 * SECOND * wire_bytes, ceiling)
                   : 0;
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i]->host_rate < ends[i]->rate &&
            transport->routes->fabric->devices[ends[i]->device].port_count == planes)
            gap = max_i64(gap, wire_time(wire_byte_time(ends[i]->host_rate * planes), wire_bytes));
    return gap;
}

Time ideal_fct_compute(const Transport *transport, uint32_t queue_pair, Bytes size)
{
    const Routes *routes = transport->routes;
    const Sender *sender = &transport->senders[queue_pair];
    uint32_t port = transport_data_port(transport, queue_pair);
    const FabricPort *nic = &routes->fabric->ports[port];
    const Framing *framing = &transport->framing;
    int64_t leading = (size - 1) / sender->mtu;
    PacketTrain data = {.leading = leading,
                        .more_planes = sender->planes ? (int)routes->fabric->planes - 1 : 0,
                        .leading_bytes = data_frame_bytes(framing, sender->mtu) + framing->gap,
                        .last_bytes =
                            data_frame_bytes(framing, (uint32_t)(size - leading * sender->mtu)) +
                            framing->gap};
    Time gap = leading ? min_frame_interval(transport, queue_pair, data.leading_bytes) : 0;
    if (gap) {
        data.last_at = min_i64(leading, NEVER / 4 / gap) * gap;
        data.spread = data.last_at - gap;
    }
    if (!transport_is_multipath(transport, queue_pair))
        traverse_ecmp_path(&data, routes, port, sender->to,
                           transport_hash_key(transport, queue_pair, false));
    else if (!traverse_sprayed_paths(&data, routes, port, sender->to))
        return NEVER;

    /* If the second-last packet is acknowledged too, the last ACK may queue behind that ACK. */
    Time leading_at = data.first_at + data.spread;
    PacketTrain acks = {.leading = leading && !data.may_overtake &&
                                   leading % nic->settings->nic.ack_every == 0,
                        .leading_bytes = framing->ack + framing->gap,
                        .last_bytes = framing->ack + framing->gap,
                        .first_at = leading_at,
                        .last_at = max_i64(data.last_at, leading_at)};
    traverse_ecmp_path(&acks, routes, transport_reply_port(transport, queue_pair),
                       transport->receivers[queue_pair].from,
                       transport_hash_key(transport, queue_pair, true));
    return acks.last_at;
}
