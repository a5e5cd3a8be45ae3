#include "config/topology/cyclic_buffer_dependency.h"

#include <stdlib.h>
#include <string.h>

/* An edge of the dependency graph. It leads from a link to a list of next hops at the link's far
 * switch. Many destinations share one such list. */
typedef struct Edge {
    RouteEntry hops;
    uint32_t next; /* 1 + the index of the same link's next edge, or 0 */
} Edge;

enum { UNSEEN, ON_PATH, DONE };

/* A link on the depth-first search's path, with the edge and next hop to try next. */
typedef struct Visit {
    uint32_t port, edge, hop;
} Visit;

typedef struct Graph {
    const Routes *routes;
    PriorityMask priorities;
    ARRAY(Edge) edges;
    uint32_t *first_edge; /* by port; encoded like Edge.next */
    /* `queue` lists switches. `reached_for` is by switch: 1 + the latest destination group for
     * which the switch was reached. */
    uint32_t *queue, *reached_for;
    uint8_t *states; /* by port */
    Visit *path;
} Graph;

static bool add_edge(Graph *graph, uint32_t port, RouteEntry hops)
{
    /* Destinations are added leaf by leaf, so a duplicate is nearly always among the last few
     * edges. */
    uint32_t index = graph->first_edge[port];
    for (int tries = 4; graph->edges.items && index && tries--;
         index = graph->edges.items[index - 1].next)
        if (graph->edges.items[index - 1].hops.first == hops.first)
            return true;
    if (!array_push(&graph->edges, (Edge){hops, graph->first_edge[port]}))
        return false;
    graph->first_edge[port] = (uint32_t)graph->edges.count;
    return true;
}

/* Adds the edges for one destination group. Only the route entries that a packet from some GPU can
 * reach are followed. */
static bool add_destination(Graph *graph, uint32_t group)
{
    const Routes *routes = graph->routes;
    const Fabric *fabric = routes->fabric;
    uint32_t queued = 0;
    for (uint32_t i = 0; i < fabric->switches; i++)
        if (fabric->devices[fabric->endpoints + i].height == TIER_LEAF)
            graph->reached_for[graph->queue[queued++] = i] = group + 1;
    for (uint32_t i = 0; i < queued; i++) {
        uint32_t device = fabric->endpoints + graph->queue[i];
        RouteEntry entry = routes_of_switch(routes, device)[group];
        for (uint32_t n = 0; entry.first > NO_ROUTE && n < entry.count; n++) {
            uint32_t port =
                fabric->devices[device].first_port + routes->ports.items[entry.first + n];
            uint32_t peer = fabric_peer_device(fabric, port);
            if (peer < fabric->endpoints)
                continue;
            if (graph->reached_for[peer - fabric->endpoints] != group + 1)
                graph->reached_for[graph->queue[queued++] = peer - fabric->endpoints] = group + 1;
            RouteEntry onward = routes_of_switch(routes, peer)[group];
            if (onward.first > NO_ROUTE && fabric->ports[port].ever_lossless & graph->priorities &&
                !add_edge(graph, port, onward))
                return false;
        }
    }
    return true;
}

/* Returns the next link that the visited link depends on, or NO_PORT if none is left. */
static uint32_t next_dependency(const Graph *graph, Visit *visit)
{
    const Fabric *fabric = graph->routes->fabric;
    for (; graph->edges.items && visit->edge;
         visit->edge = graph->edges.items[visit->edge - 1].next, visit->hop = 0) {
        RouteEntry hops = graph->edges.items[visit->edge - 1].hops;
        if (visit->hop < hops.count)
            return fabric->devices[fabric_peer_device(fabric, visit->port)].first_port +
                   graph->routes->ports.items[hops.first + visit->hop++];
    }
    return NO_PORT;
}

/* Depth-first search from `port`. On finding a cycle, returns the length of the search's path,
 * whose last link depends on `*closing`. Returns 0 if there is no cycle. */
static size_t search_from(const Graph *graph, uint32_t port, uint32_t *closing)
{
    size_t depth = 0;
    do {
        if (port == NO_PORT) {
            graph->states[graph->path[--depth].port] = DONE;
        } else if (graph->states[port] == ON_PATH) {
            *closing = port;
            return depth;
        } else if (graph->states[port] == UNSEEN) {
            graph->states[port] = ON_PATH;
            graph->path[depth++] = (Visit){port, graph->first_edge[port]};
        }
        port = depth ? next_dependency(graph, &graph->path[depth - 1]) : NO_PORT;
    } while (depth);
    return 0;
}

static bool find(Graph *graph, Arena *arena, BufferCycle *cycle)
{
    for (uint32_t group = 0; group < graph->routes->group_count; group++)
        if (!add_destination(graph, group))
            return false;
    uint32_t closing;
    size_t depth = 0, start = 0;
    for (uint32_t port = 0; !depth && port < graph->routes->fabric->port_count; port++)
        depth = search_from(graph, port, &closing);
    while (start < depth && graph->path[start].port != closing)
        start++;
    *cycle = (BufferCycle){arena_array(arena, uint32_t, depth - start)};
    while (cycle->items && start < depth)
        cycle->items[cycle->count++] = graph->path[start++].port;
    return cycle->items != NULL;
}

bool buffer_cycle_find(const Routes *routes, PriorityMask priorities, Arena *arena,
                       BufferCycle *cycle)
{
    const Fabric *fabric = routes->fabric;
    Arena scratch = {0};
    Graph graph = {routes,
                   priorities,
                   .first_edge = arena_array(&scratch, uint32_t, fabric->port_count),
                   .queue = arena_array(&scratch, uint32_t, fabric->switches),
                   .reached_for = arena_array(&scratch, uint32_t, fabric->switches),
                   .states = arena_array(&scratch, uint8_t, fabric->port_count),
                   .path = arena_array(&scratch, Visit, fabric->port_count)};
    bool ok = !scratch.failed && find(&graph, arena, cycle);
    free(graph.edges.items);
    arena_free(&scratch);
    return ok;
}
