/* Which priority a port serves next: the highest strict one, or else by weight (ETS), which is
 * start-time fair queueing here. */
#pragma once

#include "link/ports.h"

typedef struct Turn {
    unsigned priority;
    bool is_contested; /* by another weighted priority; only then is it charged for */
} Turn;

Turn scheduler_pick_weighted(Ports *ports, uint32_t port, PriorityMask eligible);

/* The port must have an eligible priority. */
static inline Turn scheduler_pick(Ports *ports, uint32_t port)
{
    unsigned eligible = port_eligible(&ports->port[port]);
    if (!(eligible & (eligible - 1)))
        return (Turn){(unsigned)__builtin_ctz(eligible), false};
    unsigned strict = eligible & ports->rules->strict;
    if (strict)
        return (Turn){31 - (unsigned)__builtin_clz(strict), false};
    return scheduler_pick_weighted(ports, port, (PriorityMask)eligible);
}

/* Sends the packet that a turn was picked for. */
static ALWAYS_INLINE void scheduler_send(Ports *ports, uint32_t port, Turn turn, Time now,
                                         const Packet *packet)
{
    if (turn.is_contested)
        ports->lanes[turn.priority][port].virtual_finish =
            ports->port[port].virtual_time +
            ports->rules->cost[turn.priority] * (packet->bytes + GAP_BYTES);
    ports_transmit(ports, port, now, packet);
}
