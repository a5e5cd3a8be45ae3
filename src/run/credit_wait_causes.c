#include "run/credit_wait_causes.h"

#include "net/switch/pfc_ingress.h"

/* In a deadlock the chain of causes is a cycle with no root, so the search needs a limit. */
enum { MAX_CHAIN_LENGTH = 32 };

/* Returns NULL unless the tx queue is waiting for credit from a switch. */
static PauseCause *wait_cause_of(const Network *network, uint32_t port, unsigned priority)
{
    const Fabric *fabric = network->fabric;
    const Ports *ports = network_ports(network, fabric_node_of(fabric, fabric->ports[port].device));
    bool waits = ports->port[port - ports->first].paused >> priority & 1;
    return waits && fabric_peer_device(fabric, port) >= fabric->endpoints
               ? &ports->tx_state[priority][port - ports->first].cause_received
               : NULL;
}

static uint32_t find_root_cause(const Network *network, uint32_t queue, unsigned priority)
{
    const PauseCause *cause;
    for (int depth = 0;
         depth < MAX_CHAIN_LENGTH && (cause = wait_cause_of(network, queue, priority)); depth++)
        queue = cause->queue;
    const Ports *ports = network_ports(
        network, fabric_node_of(network->fabric, network->fabric->ports[queue].device));
    return ports->port[queue - ports->first].paused >> priority & 1
               ? network->fabric->ports[queue].peer
               : queue;
}

void credit_wait_causes_resolve(const Network *network)
{
    const Fabric *fabric = network->fabric;
    PauseCause *cause;
    FOR_EACH_BIT(priority, fabric->credit_based & network->rules.in_use) {
        for (uint32_t port = 0; port < fabric->port_count; port++)
            if ((cause = wait_cause_of(network, port, priority))) {
                const Switch *sw = network_switch_of(network, fabric_peer_device(fabric, port));
                uint32_t in = fabric->ports[port].peer - sw->ports.first;
                cause->queue = sw->ports.first + pfc_ingress_deepest_egress(sw, in, priority, in);
            }
        for (uint32_t port = 0; port < fabric->port_count; port++)
            if ((cause = wait_cause_of(network, port, priority)))
                cause->root = find_root_cause(network, cause->queue, priority);
    }
}
