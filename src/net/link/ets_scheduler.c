#include "net/link/ets_scheduler.h"

/* No queue's virtual finish time is further ahead of the port's than one frame at the least weight.
 * A queue that seems further ahead has fallen behind while idle, and the unsigned difference has
 * wrapped. */
#define MAX_LEAD ((uint64_t)1 << 54)

/* Trimmed headers go first, so enough of them would keep all data off the link for ever. After this
 * many full frames' worth of them, another priority sends one packet. */
enum { HEADER_FRAMES = 10 };

static bool headers_must_yield(const Ports *ports, uint32_t port)
{
    unsigned priority = ports->config->cnp_priority;
    int64_t sent = ports->tx_queues[priority][port].tx_bytes;
    TxQueueState *state = &ports->tx_state[priority][port];
    bool must_yield = sent - state->bytes_at_yield > HEADER_FRAMES * ports->config->largest_frame;
    state->bytes_at_yield = must_yield ? sent : state->bytes_at_yield;
    return must_yield;
}

unsigned ets_choose_priority(Ports *ports, uint32_t port)
{
    unsigned eligible = port_eligible(&ports->port[port]),
             headers = 1U << ports->config->cnp_priority;
    if (eligible & headers && ports->extensions &&
        ports_in_fabric(ports, port)->settings->sw.trim && headers_must_yield(ports, port))
        eligible &= ~headers;
    unsigned strict = eligible & ports->config->strict, chosen = 0;
    if (strict)
        return 31 - (unsigned)__builtin_clz(strict);
    uint64_t *clock = &ports->port[port].virtual_time, least = UINT64_MAX;
    FOR_EACH_BIT(priority, ports->config->in_use) {
        uint64_t *finish = &ports->tx_queues[priority][port].virtual_finish;
        /* A queue cannot save up its share while it is idle. */
        if (*finish - *clock > MAX_LEAD)
            *finish = *clock;
        if (eligible >> priority & 1 && *finish - *clock < least) {
            least = *finish - *clock;
            chosen = priority;
        }
    }
    *clock += least;
    return chosen;
}
