#include "analysis/bottlenecks/like_parts.h"

typedef struct Vote {
    int64_t lead, ports, agreeing;
} Vote;

static int own_tier(const Fabric *fabric, uint32_t port)
{
    return device_tier(&fabric->devices[fabric->ports[port].device]);
}

static int peer_tier(const Fabric *fabric, uint32_t port)
{
    return own_tier(fabric, fabric->ports[port].peer);
}

/* Boyer and Moore's majority vote finds the only candidate, and a second pass counts it. */
LikeParts like_parts_compare(const Fabric *fabric, PortValue value)
{
    LikeParts parts = {fabric, value};
    Vote votes[TIER_CORE + 1][TIER_CORE + 1] = {0};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t port = 0; port < fabric->port_count; port++) {
            Vote *vote = &votes[own_tier(fabric, port)][peer_tier(fabric, port)];
            uint32_t *usual = &parts.usual[own_tier(fabric, port)][peer_tier(fabric, port)];
            if (!pass && !vote->lead)
                *usual = port;
            bool agrees = value(fabric, port) == value(fabric, *usual);
            vote->lead += agrees ? 1 : -1;
            vote->ports += pass;
            vote->agreeing += pass && agrees;
        }
    for (int own = 0; own <= TIER_CORE; own++)
        for (int peer = 0; peer <= TIER_CORE; peer++)
            if (3 * votes[own][peer].agreeing < 2 * votes[own][peer].ports)
                parts.usual[own][peer] = NO_PORT;
    return parts;
}

uint32_t like_parts_usual(const LikeParts *parts, uint32_t port)
{
    const Fabric *fabric = parts->fabric;
    uint32_t usual = parts->usual[own_tier(fabric, port)][peer_tier(fabric, port)];
    return usual != NO_PORT && parts->value(fabric, port) != parts->value(fabric, usual) ? usual
                                                                                         : NO_PORT;
}

static int64_t rate_of(const Fabric *fabric, uint32_t port)
{
    return fabric->ports[port].rate;
}

LikeParts like_parts_compare_rates(const Fabric *fabric)
{
    return like_parts_compare(fabric, rate_of);
}

static int64_t response_of(const Fabric *fabric, uint32_t port)
{
    return fabric->ports[port].settings->pfc.response_time;
}

LikeParts like_parts_compare_responses(const Fabric *fabric)
{
    return like_parts_compare(fabric, response_of);
}

/* The rate of all the links that the lower end of a link has to the other end's tier. */
static Rate rate_upwards(const Fabric *fabric, uint32_t port)
{
    uint32_t lower =
        own_tier(fabric, port) <= peer_tier(fabric, port) ? port : fabric->ports[port].peer;
    const Device *device = &fabric->devices[fabric->ports[lower].device];
    Rate rate = 0;
    for (uint32_t each = device->first_port; each < device->first_port + device->port_count; each++)
        rate += peer_tier(fabric, each) == peer_tier(fabric, lower) ? fabric->ports[each].rate : 0;
    return rate;
}

/* Two links of half the rate, in place of one, are no fault. */
uint32_t like_parts_faster(const LikeParts *rates, uint32_t port)
{
    const Fabric *fabric = rates->fabric;
    uint32_t usual = like_parts_usual(rates, port);
    return usual != NO_PORT && fabric->ports[port].rate < fabric->ports[usual].rate &&
                   rate_upwards(fabric, port) < rate_upwards(fabric, usual)
               ? usual
               : NO_PORT;
}
