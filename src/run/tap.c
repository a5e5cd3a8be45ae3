#include "run/tap.h"

typedef struct Tap {
    EngineNode node;
    Ports *ports;
    TapObserver observer;
} Tap;

#define INNER(tap) ((const Tap *)(tap))->node

static void route_early(const void *tap, Event *event)
{
    INNER(tap).handlers->route_early(INNER(tap).state, event);
}

static void on_packet(void *tap, const Event *event)
{
    TapObserver observer = ((const Tap *)tap)->observer;
    observer.before(observer.context, event);
    INNER(tap).handlers->on_packet(INNER(tap).state, event);
    if (observer.after)
        observer.after(observer.context, event);
}

static void on_timer(void *tap, Time now, uint32_t key)
{
    INNER(tap).handlers->on_timer(INNER(tap).state, now, key);
}

static void list_events(const void *tap, ThreadContext *thread)
{
    INNER(tap).handlers->list_events(INNER(tap).state, thread);
}

static void run_window(void *tap, ThreadContext *thread)
{
    ((Tap *)tap)->ports->thread = thread;
    thread_dispatch_events(thread, tap, on_packet, on_timer);
}

static void prefetch_node(const void *tap, uint32_t events)
{
    INNER(tap).handlers->prefetch(INNER(tap).state, events);
}

static const NodeHandlers tap_handlers = {route_early, on_packet,  on_timer,
                                          list_events, run_window, prefetch_node};

bool tap_install(Network *network, uint32_t node, TapObserver observer)
{
    EngineNode *target = &network->engine.nodes[network->rules.engine_node[node]];
    Tap *tap = arena_array(&network->arena, Tap, 1);
    if (!tap)
        return false;
    *tap = (Tap){*target, network_ports(network, node), observer};
    *target = (EngineNode){&tap_handlers, tap};
    return true;
}

Time tap_departure(const Fabric *fabric, uint32_t in, Time arrival, Bytes frame_bytes)
{
    const FabricPort *port = &fabric->ports[in];
    return arrival - link_packet_delay(fabric, port->peer) -
           wire_time(wire_byte_time(port->rate),
                     frame_bytes + fabric_overlay_on(fabric, port->peer) + fabric->framing.gap);
}
