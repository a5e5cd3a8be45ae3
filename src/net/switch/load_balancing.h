/* Load balancing: which of its equal-cost next hops a switch sends a packet to. ECMP and spraying
 * depend on the packet alone. Adaptive routing goes by the depth of the switch's own queues, for
 * each packet or for each flowlet. */
#pragma once

#include "net/switch/switch.h"

enum { FLOWLET_SLOTS = 4096 };

/* Flows that hash to one slot share it, as in hardware. */
struct Flowlet {
    Time ends_at;
    uint32_t choice; /* among the next hops */
};

/* The egress port by ECMP or by spraying. Replies and TCP are never sprayed. */
static inline uint32_t load_balance(const Forwarding *forwarding, const Packet *packet, bool sprays)
{
    NextHops hops = routes_next_hops(forwarding->table, forwarding->ports, packet->to);
    if (hops.count <= 1)
        return *hops.ports;
    bool is_reply = packet->type != PACKET_DATA;
    uint32_t hash_key = flow_hash_key(packet->to, packet->source_port);
    return sprays
               ? routes_spray(hops, forwarding->salt, hash_key,
                              packet->psn & -(uint32_t) !(is_reply | (packet->flags & PACKET_TCP)))
               : routes_hash(hops, forwarding->salt, hash_key);
}

/* The egress port for a data packet, where `load_balance` cannot know it: under adaptive or flowlet
 * routing, and for spraying a packet whose PSN is in its extension. */
uint32_t load_balance_slow_path(Switch *sw, const Packet *packet, Time now);
