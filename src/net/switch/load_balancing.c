#include "net/switch/load_balancing.h"

/* A packet compares this many ports, starting from the one that spraying would choose. The number
 * is an estimate of what hardware does. */
enum { PORTS_SAMPLED = 8 };

#define PAUSED_WAIT SECOND

/* How long a packet would wait for the port. */
static Time queueing_delay(const Switch *sw, uint32_t index, unsigned priority, Time now)
{
    const Port *port = &sw->ports.port[index];
    Time wait = max_i64(port->free_at - now, 0);
    if (port->backlog >> priority & 1)
        wait += wire_time(port->byte_time, sw->egress[priority][index].gauge.depth);
    return sw->ports.health[index].is_down ? NEVER
                                           : wait + (port->paused >> priority & 1) * PAUSED_WAIT;
}

static uint32_t least_loaded(const Switch *sw, NextHops hops, uint32_t start, uint32_t tries,
                             unsigned priority, Time now)
{
    uint32_t best = start;
    Time least = NEVER;
    for (uint32_t choice = start; tries && least;
         tries--, choice = choice + 1 == hops.count ? 0 : choice + 1) {
        Time wait = queueing_delay(sw, hops.ports[choice], priority, now);
        best = wait < least ? choice : best;
        least = min_i64(least, wait);
    }
    return best;
}

uint32_t load_balance_slow_path(Switch *sw, const Packet *packet, Time now)
{
    const Forwarding *forwarding = &sw->forwarding;
    const Extension *extension = extension_of(sw->ports.extensions, packet);
    if (!sw->is_adaptive && !(forwarding->sprays && extension))
        return packet->port;
    NextHops hops = routes_next_hops(forwarding->table, forwarding->ports, packet->to);
    if (hops.count < 2 || (packet->flags & PACKET_TCP && !sw->flowlets))
        return packet->port;
    uint32_t hash_key = flow_hash_key(packet->to, packet->source_port);
    uint32_t start = routes_spray_choice(hops.count, forwarding->salt, hash_key,
                                         extension ? extension->psn : packet->psn);
    if (forwarding->sprays)
        return hops.ports[start];
    if (!sw->flowlets)
        return hops.ports[least_loaded(
            sw, hops, start, (uint32_t)min_i64(hops.count, PORTS_SAMPLED), packet->priority, now)];
    Flowlet *flowlet =
        &sw->flowlets[hash_pick(hash_salted(~forwarding->salt, hash_key), FLOWLET_SLOTS)];
    if (now >= flowlet->ends_at)
        flowlet->choice = least_loaded(sw, hops, start, hops.count, packet->priority, now);
    flowlet->ends_at = now + ports_in_fabric(&sw->ports, 0)->settings->sw.flowlet_gap;
    return hops.ports[flowlet->choice % hops.count];
}
