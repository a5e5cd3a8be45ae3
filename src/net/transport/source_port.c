#include "net/transport/source_port.h"

#include "net/link/packet.h"

/* With this many tries for each pair of end links, a given pair is missed once in 3,000 times. */
enum { TRIES_PER_PAIR_OF_LINKS = 8, MAX_TRIES = 2048 };

/* The ports by which a path leaves the sender and reaches the receiver. */
typedef struct EndPorts {
    uint32_t first, last;
} EndPorts;

static EndPorts end_ports(const Routes *routes, uint32_t from, uint32_t to, uint16_t source_port)
{
    uint32_t hash_key = flow_hash_key(routes->addresses[to], source_port);
    uint32_t first = routes_first_port(routes, from, to, hash_key), last = first;
    for (uint32_t port = first; port != NO_PORT;
         port = routes_next_port(routes, port, to, hash_key))
        last = port;
    return (EndPorts){first, last};
}

uint16_t source_port_choose(const Routes *routes, uint32_t from, uint32_t to, uint64_t identity,
                            uint32_t *port_uses)
{
    const Device *devices = routes->fabric->devices;
    uint16_t first_try = (uint16_t)hash_add(hash_add(identity, from), to), best = first_try;
    int64_t pairs_of_links = (int64_t)devices[from].port_count * devices[to].port_count;
    if (!port_uses || pairs_of_links < 2 || routes->fabric->planes > 1)
        return best;
    EndPorts best_ends = end_ports(routes, from, to, best);
    if (best_ends.first == NO_PORT)
        return best;
    for (int64_t i = 1; i < min_i64(TRIES_PER_PAIR_OF_LINKS * pairs_of_links, MAX_TRIES); i++) {
        EndPorts ends = end_ports(routes, from, to, (uint16_t)(first_try + i));
        if (port_uses[ends.first] + port_uses[ends.last] <
            port_uses[best_ends.first] + port_uses[best_ends.last]) {
            best = (uint16_t)(first_try + i);
            best_ends = ends;
        }
    }
    port_uses[best_ends.first]++;
    port_uses[best_ends.last]++;
    return best;
}
