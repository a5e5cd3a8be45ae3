#include "run/network.h"

#include "run/partitioning.h"

/* The lookahead is the least delay of any link. It is shortened if a node could otherwise receive
 * more packet events in one window than the engine allows. */
static Time find_lookahead(const Fabric *fabric)
{
    Time lookahead = NEVER;
    for (uint32_t port = 0; port < fabric->port_count; port++)
        lookahead = min_i64(lookahead, link_min_delay(fabric, port));
    for (uint32_t node = 0; node < fabric->hosts + fabric->switches; node++) {
        Rate rate = 1;
        for (uint32_t port = fabric_first_port_of_node(fabric, node);
             port < fabric_first_port_of_node(fabric, node + 1); port++)
            rate += fabric->ports[port].rate;
        lookahead = min_i64(
            lookahead, wire_time(wire_byte_time(rate),
                                 MAX_PACKETS_PER_WINDOW * shortest_wire_bytes(&fabric->framing)));
    }
    return lookahead;
}

static NodeArenas arenas_of(Network *network)
{
    return (NodeArenas){&network->hot, &network->arena, &network->sparse};
}

static bool build_hosts(Network *network, const Scenario *scenario, Workload *workload)
{
    for (uint32_t node = 0; node < network->fabric->hosts; node++) {
        Host *host = &network->hosts[node];
        network->engine.nodes[network->rules.engine_node[node]] =
            (EngineNode){&host_handlers, host};
        if (!ports_init(&host->ports, arenas_of(network), network->engine.threads, &network->rules,
                        node) ||
            !host_init(host, &network->hot, &workload->transport, node, &scenario->settings.server,
                       workload_client(workload)))
            return false;
    }
    return true;
}

static bool build_switches(Network *network, const Scenario *scenario, const Topology *topology,
                           Error *error)
{
    for (uint32_t i = 0; i < network->fabric->switches; i++) {
        Switch *sw = &network->switches[i];
        uint32_t node = network->fabric->hosts + i;
        network->engine.nodes[network->rules.engine_node[node]] =
            (EngineNode){&switch_handlers, sw};
        if (!ports_init(&sw->ports, arenas_of(network), network->engine.threads, &network->rules,
                        node))
            return fail_memory(error);
        if (!switch_init(sw, &network->hot, &network->arena, topology, &scenario->settings,
                         network->rules.largest_frame, error)) {
            value_locate(scenario_key(scenario, "switch.buffer"), true, error);
            return false;
        }
    }
    return true;
}

bool network_build(Network *network, const Scenario *scenario, const Topology *topology,
                   Workload *workload, EngineOptions options, Error *error)
{
    const Fabric *fabric = &topology->fabric;
    *network = (Network){.fabric = fabric, .routes = &topology->routes, .sparse.is_sparse = true};
    const uint32_t *engine_node = partition_order_nodes(&network->arena, fabric);
    link_config_init(&network->rules, fabric, engine_node, &scenario->settings,
                     workload->transport.priorities,
                     workload->transport.extended_senders ? &workload->transport.extensions : NULL);
    network->hosts = arena_array(&network->hot, Host, fabric->hosts);
    network->switches = arena_array(&network->hot, Switch, fabric->switches);
    if (!engine_node || network->hot.failed ||
        !engine_init(&network->engine, network_node_count(network), find_lookahead(fabric),
                     options) ||
        !build_hosts(network, scenario, workload))
        return fail_memory(error);
    return build_switches(network, scenario, topology, error);
}

void network_free(Network *network)
{
    for (uint32_t i = 0; network->hosts && i < network->fabric->hosts; i++)
        host_free(&network->hosts[i]);
    for (uint32_t i = 0; network->switches && i < network->fabric->switches; i++)
        switch_free(&network->switches[i]);
    engine_free(&network->engine);
    arena_free(&network->hot);
    arena_free(&network->sparse);
    arena_free(&network->arena);
}

PortName network_port_name(const Network *network, uint32_t port, int64_t priority)
{
    const Fabric *fabric = network->fabric;
    return (PortName){port, priority, fabric->devices[fabric->ports[port].device].name,
                      fabric->devices[fabric_peer_device(fabric, port)].name};
}
