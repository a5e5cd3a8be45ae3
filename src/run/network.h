/* The simulated network: the servers and switches of a run, and the event engine that drives
 * them. */
#pragma once

#include "core/engine/engine.h"
#include "net/switch/switch.h"
#include "run/results/results.h"
#include "workload/workload.h"

typedef struct Network {
    const Fabric *fabric;
    Fabric changed_fabric; /* with the settings in force, once a change has come */
    const Routes *routes;  /* the routes in force */
    Engine engine;
    LinkConfig rules;
    Host *hosts;
    Switch *switches;
    Arena hot, arena, sparse; /* see NodeArenas; `arena` is the cold one */
} Network;

/* Builds the nodes and the engine. The Network must not be moved afterwards. Call network_free even
 * if this fails. */
bool network_build(Network *network, const Scenario *scenario, const Topology *topology,
                   Workload *workload, EngineOptions options, Error *error);
void network_free(Network *network);

static inline uint32_t network_node_count(const Network *network)
{
    return network->fabric->hosts + network->fabric->switches;
}

static inline Ports *network_ports(const Network *network, uint32_t node)
{
    uint32_t servers = network->fabric->hosts;
    return node < servers ? &network->hosts[node].ports : &network->switches[node - servers].ports;
}

/* Returns NULL if the device is a GPU. */
static inline Switch *network_switch_of(const Network *network, uint32_t device)
{
    return device < network->fabric->endpoints
               ? NULL
               : &network->switches[device - network->fabric->endpoints];
}

/* `port` is the fabric's port number. Pass UNSET as the priority to name the port as a whole. */
PortName network_port_name(const Network *network, uint32_t port, int64_t priority);
