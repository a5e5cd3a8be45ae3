#include "analysis/bottlenecks/network_view.h"

static Rate built_slow_rate(const NetworkView *view, uint32_t port)
{
    return like_parts_faster(&view->rates, port) == NO_PORT ? 0 : view->fabric->ports[port].rate;
}

bool network_view_init(NetworkView *view, const Simulator *sim, Arena *arena)
{
    const Fabric *fabric = &sim->topology.fabric;
    *view = (NetworkView){sim,
                          fabric,
                          &sim->workload.transport,
                          &sim->topology.routes,
                          arena_array(arena, PortFaults, fabric->port_count),
                          like_parts_compare_rates(fabric),
                          .rebuilt_at = UNSET};
    for (uint32_t port = 0; view->faults && port < fabric->port_count; port++) {
        Rate rate = built_slow_rate(view, port);
        if (rate)
            view->faults[port].link_rate = rate;
        view->has_odd_links |= rate > 0;
    }
    view->has_slow_links = view->has_odd_links;
    return view->faults != NULL;
}

void network_view_free(NetworkView *view)
{
    routes_free(&view->rebuilt);
}

static void clear_conditions(NetworkView *view)
{
    for (size_t i = 0; view->state && i < view->state->conditions.count; i++) {
        uint32_t port = view->state->conditions.items[i].port,
                 peer = view->fabric->ports[port].peer;
        view->faults[port] = view->faults[peer] = (PortFaults){built_slow_rate(view, port)};
    }
    view->has_slow_links = view->has_odd_links;
    view->has_down_links = false;
}

static bool rebuild_routes(NetworkView *view, Time at)
{
    const Simulator *sim = view->sim;
    Error error;
    view->routes = &sim->topology.routes;
    if (at != UNSET && at != view->rebuilt_at) {
        routes_free(&view->rebuilt);
        view->rebuilt_at = UNSET;
        if (!routes_build(&view->rebuilt, view->fabric, sim->scenario->settings.seed,
                          &sim->topology.faults, at, &error))
            return false;
        view->rebuilt_at = at;
    }
    view->routes = at == UNSET ? view->routes : &view->rebuilt;
    return true;
}

bool network_view_set(NetworkView *view, const NetworkState *state)
{
    if (state == view->state)
        return true;
    clear_conditions(view);
    view->state = state;
    for (size_t i = 0; i < state->conditions.count; i++) {
        const PortCondition *condition = &state->conditions.items[i];
        uint32_t port = condition->port;
        if (condition->link_rate)
            view->faults[port].link_rate = condition->link_rate;
        if (condition->nic_rate)
            view->faults[port].nic_rate = view->faults[view->fabric->ports[port].peer].nic_rate =
                condition->nic_rate;
        view->has_slow_links |= condition->link_rate > 0;
    }
    if (!rebuild_routes(view, state->routes_at))
        return false;
    for (uint32_t port = 0; state->routes_at != UNSET && port < view->fabric->port_count; port++)
        view->has_down_links |= view->routes->is_down[port];
    return true;
}

static uint32_t healthy_port(const NetworkView *view, uint32_t port)
{
    uint32_t usual = view->faults[port].link_rate ? like_parts_faster(&view->rates, port) : NO_PORT;
    return usual == NO_PORT ? port : usual;
}

Rate network_view_healthy_rate(const NetworkView *view, uint32_t port)
{
    return view->fabric->ports[healthy_port(view, port)].rate;
}

Rate network_view_healthy_usable_rate(const NetworkView *view, uint32_t port)
{
    return fabric_usable_rate(view->fabric, healthy_port(view, port));
}

uint32_t network_view_first_port(const NetworkView *view, const Routes *routes, uint32_t queue_pair,
                                 bool is_reply)
{
    const Transport *transport = view->transport;
    uint32_t sender = transport->receivers[queue_pair].from,
             receiver = transport->senders[queue_pair].to;
    const Device *device = &view->fabric->devices[is_reply ? receiver : sender];
    uint32_t port =
        device->port_count == 1
            ? NO_PORT
            : routes_first_port(routes, is_reply ? receiver : sender, is_reply ? sender : receiver,
                                transport_hash_key(transport, queue_pair, is_reply));
    return port == NO_PORT ? device->first_port : port;
}

void network_view_trace(const NetworkView *view, const Routes *routes, uint32_t queue_pair,
                        bool is_reply, TrafficPath *path)
{
    network_view_trace_from(view, routes, queue_pair, is_reply,
                            network_view_first_port(view, routes, queue_pair, is_reply), path);
}

void network_view_trace_from(const NetworkView *view, const Routes *routes, uint32_t queue_pair,
                             bool is_reply, uint32_t first_port, TrafficPath *path)
{
    const Transport *transport = view->transport;
    const Sender *sender = &transport->senders[queue_pair];
    uint32_t to = is_reply ? transport->receivers[queue_pair].from : sender->to,
             hash_key = transport_hash_key(transport, queue_pair, is_reply);
    path->priority = sender->priority;
    path->count = 0;
    for (uint32_t port = first_port; port != NO_PORT && path->count < MAX_TRAFFIC_PATH_HOPS &&
                                     !traffic_path_crosses(path, port);
         port = routes_next_port(routes, port, to, hash_key))
        path->ports[path->count++] = port;
}
