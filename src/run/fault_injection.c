#include "run/fault_injection.h"

#include "net/nic/host.h"
#include "net/nic/sender.h"
#include "net/nic/slow_nic.h"

#include <stdlib.h>

static int compare_times(const void *a, const void *b)
{
    Time one = *(const Time *)a, other = *(const Time *)b;
    return (one > other) - (one < other);
}

static void add_time(FaultInjector *injector, Time time, Time *latest)
{
    if (time == NEVER)
        return;
    injector->times.items[injector->times.count++] = time;
    if (latest)
        *latest = max_i64(*latest, time);
}

static void add_fault(FaultInjector *injector, const Fault *fault)
{
    int kind = fault->settings->kind;
    Time *unblocking =
        kind == FAULT_LINK_DOWN || kind == FAULT_ROUTE ? &injector->last_unblocking : NULL;
    add_time(injector, fault->span.from, unblocking);
    add_time(injector, fault->span.to,
             kind == FAULT_NIC_STALL ? &injector->last_stall_end : unblocking);
    if (fault->routing_span.from < fault->routing_span.to) {
        add_time(injector, fault->routing_span.from, unblocking);
        add_time(injector, fault->routing_span.to, unblocking);
    }
}

bool fault_injection_plan(FaultInjector *injector, Network *network, const Topology *topology,
                          int64_t seed)
{
    Time *times = arena_array(&network->arena, Time, 4 * topology->faults.count);
    *injector =
        (FaultInjector){topology, seed, {times}, .last_unblocking = UNSET, .last_stall_end = UNSET};
    if (!times)
        return false;
    for (size_t i = 0; i < topology->faults.count; i++)
        add_fault(injector, &topology->faults.items[i]);
    if (topology->epochs.count)
        injector->last_unblocking = max_i64(
            injector->last_unblocking, topology->epochs.items[topology->epochs.count - 1].from);
    qsort(times, injector->times.count, sizeof *times, compare_times);
    size_t kept = 0;
    for (size_t i = 0; i < injector->times.count; i++)
        if (!kept || times[i] != times[kept - 1])
            times[kept++] = times[i];
    injector->times.count = kept;
    return true;
}

bool fault_injection_replan(FaultInjector *injector, Network *network, Time now)
{
    FaultInjector before = *injector;
    bool is_planned = fault_injection_plan(injector, network, before.topology, before.seed);
    injector->rerouted = before.rerouted;
    injector->epochs_done = before.epochs_done;
    /* If nothing has been applied yet, the injections at time 0 must stay pending. */
    while ((before.done || before.epochs_done) && next_fault_time(injector) <= now)
        injector->done++;
    return is_planned;
}

void fault_injection_free(FaultInjector *injector)
{
    routes_free(&injector->rerouted);
}

/* The combined effect of all active faults on one port. */
typedef struct PortFaultState {
    double delivery_probability; /* the chance that a packet is not lost */
    Rate nic_rate, link_rate;    /* 0 unless it is slow */
    bool is_down, is_stalled, has_changed;
} PortFaultState;

static void accumulate_fault(PortFaultState *states, const Fault *fault, Time now)
{
    const FaultSettings *settings = fault->settings;
    for (size_t i = 0; i < fault->ports.count; i++) {
        PortFaultState *state = &states[fault->ports.items[i]];
        state->has_changed |= fault->span.from == now || fault->span.to == now;
        if (!span_contains(fault->span, now))
            continue;
        state->is_down |= settings->kind == FAULT_LINK_DOWN;
        state->is_stalled |= settings->kind == FAULT_NIC_STALL;
        if (settings->kind == FAULT_PACKET_LOSS)
            state->delivery_probability *= 1 - settings->probability;
        Rate *rate = settings->kind == FAULT_SLOW_NIC    ? &state->nic_rate
                     : settings->kind == FAULT_SLOW_LINK ? &state->link_rate
                                                         : NULL;
        if (rate && (!*rate || settings->rate < *rate))
            *rate = settings->rate;
    }
}

static void apply_port_state(Network *network, uint32_t node, uint32_t port, PortFaultState state,
                             Time now)
{
    Ports *ports = network_ports(network, node);
    /* Between windows, only the first thread context can send packet events. */
    ports->thread = network->engine.threads;
    Rate built = ports_in_fabric(ports, port)->rate,
         slow_rate = state.link_rate < built ? state.link_rate : 0;
    ports->health[port] = (LinkHealth){1 - state.delivery_probability, slow_rate, state.is_down};
    ports->port[port].byte_time = wire_byte_time(slow_rate ? slow_rate : built);
    ports->slow_path |= state.is_down || state.delivery_probability < 1;
    if (node >= network->fabric->hosts) {
        switch_update_port(&network->switches[node - network->fabric->hosts], port, now);
        return;
    }
    slow_nic_set(&network->hosts[node], port, state.is_stalled,
                 state.nic_rate / network->fabric->planes, now);
    host_update_port(&network->hosts[node], port, now);
}

static bool apply_port_states(const FaultInjector *injector, Network *network,
                              bool has_new_settings, Time now)
{
    const Fabric *fabric = network->fabric;
    const Faults *faults = &injector->topology->faults;
    PortFaultState *states = calloc(fabric->port_count, sizeof *states);
    if (!states)
        return false;
    for (uint32_t port = 0; port < fabric->port_count; port++)
        states[port] =
            (PortFaultState){1 - fabric->ports[port].loss, .has_changed = has_new_settings};
    for (size_t i = 0; i < faults->count; i++)
        accumulate_fault(states, &faults->items[i], now);
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        uint32_t node = fabric_node_of(fabric, fabric->ports[port].device);
        if (states[port].has_changed)
            apply_port_state(network, node, port - network_ports(network, node)->first,
                             states[port], now);
    }
    free(states);
    return true;
}

/* A GPU with several links moves its queue pairs to those that the new routes choose. */
static void move_queue_pair(Network *network, Transport *transport, uint32_t queue_pair, Time now)
{
    const Fabric *fabric = network->fabric;
    Receiver *receiver = &transport->receivers[queue_pair];
    uint32_t from = receiver->from, to = transport->senders[queue_pair].to;
    uint32_t out = routes_first_port(network->routes, from, to,
                                     transport_hash_key(transport, queue_pair, false));
    uint32_t back = routes_first_port(network->routes, to, from,
                                      transport_hash_key(transport, queue_pair, true));
    if (back != NO_PORT)
        receiver->port = (uint16_t)(back - network->hosts[fabric_host_of(fabric, to)].ports.first);
    Host *host = &network->hosts[fabric_host_of(fabric, from)];
    Sender *sender = &transport->senders[queue_pair];
    if (out != NO_PORT && sender->planes)
        sender->planes = routes_planes(network->routes, from, to);
    if (out != NO_PORT && out != host->ports.first + sender->port) {
        host->ports.thread = network->engine.threads;
        sender_change_port(host, queue_pair, out - host->ports.first);
        host_update_port(host, out - host->ports.first, now);
    }
}

static bool reroute(FaultInjector *injector, Network *network, Transport *transport, Time now)
{
    const Topology *topology = injector->topology;
    Error error;
    routes_free(&injector->rerouted);
    if (!routes_build(&injector->rerouted, &topology->fabric, injector->seed, &topology->faults,
                      now, &error))
        return false;
    network->routes = &injector->rerouted;
    for (uint32_t i = 0; i < topology->fabric.switches; i++) {
        switch_load_routes(&network->switches[i], network->routes);
        network->switches[i].ports.slow_path = true;
    }
    for (uint32_t i = 0; i < transport->count; i++)
        move_queue_pair(network, transport, i, now);
    return true;
}

/* The fabric keeps the settings of the start, so the first change makes a copy of its ports. */
static bool start_epoch(Network *network, Transport *transport, const ConfigEpoch *epoch)
{
    Fabric *changed = &network->changed_fabric;
    if (!changed->ports) {
        *changed = *network->fabric;
        changed->ports = arena_copy(&network->arena, changed->ports, changed->port_count,
                                    sizeof *changed->ports);
    }
    if (!changed->ports)
        return false;
    config_epoch_apply(epoch, changed);
    network->rules.fabric = changed;
    transport_change_ccs(transport, epoch->ccs);
    return true;
}

bool fault_injection_apply(FaultInjector *injector, Network *network, Transport *transport)
{
    const Topology *topology = injector->topology;
    Time now = fault_injection_next_time(injector);
    bool has_new_settings = next_epoch_time(injector) == now;
    injector->done += next_fault_time(injector) == now;
    if (has_new_settings &&
        !start_epoch(network, transport, &topology->epochs.items[injector->epochs_done++]))
        return false;
    return apply_port_states(injector, network, has_new_settings, now) &&
           (!routes_change_at(&topology->faults, now) ||
            reroute(injector, network, transport, now));
}
