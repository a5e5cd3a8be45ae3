/* An engine with a single node: a host that has timers and no ports. */
#pragma once

#include "core/engine/engine.h"
#include "net/nic/host.h"

typedef struct LoneHost {
    Engine engine;
    Host host;
} LoneHost;

/* Each of these two returns false if memory ran out. The LoneHost must not be moved, and its engine
 * must be freed either way. */
static inline bool lone_host_init(LoneHost *lone, HostClient client)
{
    lone->host.client = client;
    lone->host.ports.slow_path = true; /* the shortcuts need a transport */
    if (!engine_init(&lone->engine, 1, MICROSECOND, (EngineOptions){.threads = 1}))
        return false;
    lone->engine.nodes[0] = (EngineNode){&host_handlers, &lone->host};
    lone->host.ports.thread = lone->engine.threads;
    return true;
}

/* Runs until no timer is left. */
static inline bool lone_host_run(LoneHost *lone)
{
    engine_run(&lone->engine, NEVER, SIZE_MAX);
    return !engine_is_out_of_memory(&lone->engine);
}
