#include "run/blocked_paths.h"

/* Beyond these limits the search assumes that the packet gets through, so that routing loops and
 * spraying over many paths cost little time. */
enum { MAX_PORTS_TRIED = 1 << 16, MAX_PATH_LENGTH = 256 };

typedef struct PathSearch {
    const Routes *routes;
    const PriorityMask *blocked;
    uint32_t to, hash_key;
    unsigned priority;
    bool sprays;
    uint32_t tried;
} PathSearch;

static bool is_blocked_downstream(PathSearch *search, uint32_t port, int depth)
{
    const Fabric *fabric = search->routes->fabric;
    uint32_t device = fabric_peer_device(fabric, port);
    if (device < fabric->endpoints || depth > MAX_PATH_LENGTH)
        return false;
    NextHops hops = routes_from(search->routes, device, search->to);
    for (uint32_t i = 0; i < (search->sprays ? hops.count : 1); i++) {
        uint32_t route = search->sprays
                             ? hops.ports[i]
                             : routes_hash(hops, search->routes->salts[device], search->hash_key);
        uint32_t next = fabric->devices[device].first_port + route;
        if (route == NO_ROUTE || ++search->tried > MAX_PORTS_TRIED ||
            !(search->blocked[next] >> search->priority & 1 ||
              is_blocked_downstream(search, next, depth + 1)))
            return false;
    }
    return true;
}

bool blocked_paths_stop_data(const Network *network, const Transport *transport,
                             uint32_t queue_pair, const PriorityMask *blocked)
{
    const Sender *sender = &transport->senders[queue_pair];
    uint32_t port = transport_data_port(transport, queue_pair);
    PathSearch search = {network->routes,  blocked,
                         sender->to,       transport_hash_key(transport, queue_pair, false),
                         sender->priority, transport_is_multipath(transport, queue_pair)};
    return blocked[port] >> sender->priority & 1 || is_blocked_downstream(&search, port, 0);
}

bool blocked_paths_stop_acks(const Network *network, const Transport *transport,
                             uint32_t queue_pair, const PriorityMask *blocked)
{
    const Receiver *receiver = &transport->receivers[queue_pair];
    PathSearch search = {network->routes, blocked, receiver->from,
                         transport_hash_key(transport, queue_pair, true), receiver->reply_priority};
    return is_blocked_downstream(&search, transport_reply_port(transport, queue_pair), 0);
}
