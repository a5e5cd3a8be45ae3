#include "apps/web/fabric_graph.h"

#include "run/results/json.h"

#include <string.h>

enum {
    MAX_TIER_GROUPS = 16,
    MAX_MESH_GROUPS = 4,
    MAX_LISTED_FAULTS = 2000,
    MAX_UNGROUPED_GPUS = 32,
    MAX_GROUPS = MAX_UNGROUPED_GPUS + 4 * MAX_TIER_GROUPS
};

static void add_to_group(FabricGraph *graph, uint32_t group, uint32_t device, int64_t rail)
{
    Group *target = &graph->groups.items[group];
    if (!target->count++)
        *target = (Group){device, device, 1, rail};
    target->last = device;
    target->rail = target->rail == rail ? rail : UNSET;
    graph->group_of[device] = group;
    graph->groups.count = (size_t)max_i64((int64_t)graph->groups.count, group + 1);
}

static int64_t count_in_tier(const Fabric *fabric, int tier)
{
    int64_t count = 0;
    for (uint32_t device = fabric->endpoints; device < fabric_device_count(fabric); device++)
        count += device_tier(&fabric->devices[device]) == tier;
    return count;
}

/* Divides a tier's switches into groups. Consecutive leaves are on different rails, so they are
 * reordered to be drawn rail by rail. */
static void group_tier(FabricGraph *graph, int tier, int64_t rails, int64_t max_groups)
{
    const Fabric *fabric = graph->fabric;
    int64_t count = count_in_tier(fabric, tier), index = 0,
            first_group = (int64_t)graph->groups.count;
    int64_t per_rail = divide_up(count, rails), size = count <= max_groups ? 1
                                                       : rails > 1
                                                           ? per_rail * divide_up(rails, max_groups)
                                                           : divide_up(count, max_groups);
    for (uint32_t device = fabric->endpoints; device < fabric_device_count(fabric); device++)
        if (device_tier(&fabric->devices[device]) == tier) {
            add_to_group(
                graph, (uint32_t)(first_group + (index % rails * per_rail + index / rails) / size),
                device, rails > 1 ? index % rails : UNSET);
            index++;
        }
}

/* Returns the group of the GPU's leaf. The leaves' groups have the lowest numbers. */
static uint32_t leaf_group_of(const FabricGraph *graph, uint32_t gpu)
{
    const Fabric *fabric = graph->fabric;
    const Device *nic =
        &fabric->devices[fabric->devices[gpu].port_count ? gpu : fabric_nic_of(fabric, gpu)];
    uint32_t peer = nic->port_count ? fabric_peer_device(fabric, nic->first_port) : 0;
    return peer < fabric->endpoints ? 0 : graph->group_of[peer] % MAX_TIER_GROUPS;
}

/* GPUs are ordered by leaf, so that each is drawn below its own. The exception is a rail fabric
 * with few enough GPUs to draw singly, where they are ordered by server. */
static void group_gpus(FabricGraph *graph, int64_t leaf_groups, bool has_rails)
{
    const Fabric *fabric = graph->fabric;
    bool is_ungrouped = fabric->endpoints <= MAX_UNGROUPED_GPUS;
    int64_t count[MAX_TIER_GROUPS] = {0}, seen[MAX_TIER_GROUPS] = {0},
            first[MAX_TIER_GROUPS + 1] = {(int64_t)graph->groups.count}, size[MAX_TIER_GROUPS];
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++)
        count[leaf_group_of(graph, gpu)]++;
    for (int leaf = 0; leaf < MAX_TIER_GROUPS; leaf++) {
        size[leaf] =
            is_ungrouped
                ? 1
                : max_i64(divide_up(count[leaf],
                                    has_rails ? 1 : MAX_TIER_GROUPS / max_i64(leaf_groups, 1)),
                          1);
        first[leaf + 1] = first[leaf] + divide_up(count[leaf], size[leaf]);
    }
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++) {
        uint32_t leaf = leaf_group_of(graph, gpu);
        int64_t group =
            is_ungrouped && has_rails ? first[0] + gpu : first[leaf] + seen[leaf]++ / size[leaf];
        add_to_group(graph, (uint32_t)group, gpu,
                     leaf_groups ? graph->groups.items[leaf].rail : UNSET);
    }
}

static void find_edges(FabricGraph *graph, uint32_t *edge_of)
{
    const Fabric *fabric = graph->fabric;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        uint32_t from = graph->group_of[fabric->ports[port].device],
                 to = graph->group_of[fabric_peer_device(fabric, port)];
        if (from == to)
            graph->direction_of[port] = NO_DIRECTION;
        if (from >= to)
            continue;
        uint32_t *number = &edge_of[from * MAX_GROUPS + to];
        if (!*number) {
            graph->edges.items[graph->edges.count++] = (Edge){from, to, port};
            *number = (uint32_t)graph->edges.count;
        }
        graph->edges.items[*number - 1].links++;
        graph->direction_of[port] = 2 * (*number - 1);
        graph->direction_of[fabric->ports[port].peer] = 2 * (*number - 1) + 1;
    }
}

bool fabric_graph_build(FabricGraph *graph, Arena *arena, const Fabric *fabric, int topology_kind)
{
    size_t pairs = (size_t)MAX_GROUPS * MAX_GROUPS;
    *graph = (FabricGraph){fabric,
                           "tiers",
                           arena_array(arena, uint32_t, fabric_device_count(fabric)),
                           arena_array(arena, uint32_t, fabric->port_count),
                           {arena_array(arena, Group, MAX_GROUPS)},
                           {arena_array(arena, Edge, pairs)}};
    uint32_t *edge_of = arena_array(arena, uint32_t, pairs);
    if (arena->failed)
        return false;
    bool has_rails = topology_kind == TOPOLOGY_RAIL || topology_kind == TOPOLOGY_RAIL_ONLY;
    group_tier(graph, TIER_LEAF, has_rails ? fabric->nics_per_server : 1, MAX_TIER_GROUPS);
    size_t leaves = graph->groups.count;
    /* Without pods every spine is linked to every leaf. A large full mesh is unreadable, so its
     * spines get fewer groups. */
    bool has_pods = topology_kind == TOPOLOGY_RAIL_ONLY || count_in_tier(fabric, TIER_CORE);
    group_tier(graph, TIER_SPINE, 1,
               has_pods || leaves <= MAX_MESH_GROUPS ? 2 * MAX_MESH_GROUPS : MAX_MESH_GROUPS);
    group_tier(graph, TIER_CORE, 1, MAX_MESH_GROUPS);
    if (has_rails)
        graph->layout = "rails";
    else if (leaves >= 3 && leaves == graph->groups.count)
        graph->layout = "ring";
    group_gpus(graph, (int64_t)leaves, has_rails);
    find_edges(graph, edge_of);
    return true;
}

json_t *fabric_graph_json(const FabricGraph *graph)
{
    const Fabric *fabric = graph->fabric;
    json_t *nodes = json_array(), *edges = json_array();
    for (const Group *group = graph->groups.items;
         group < graph->groups.items + graph->groups.count; group++)
        nodes = append_or_fail(
            nodes, json_pack("{ss ss si si so}", "first", fabric->devices[group->first].name,
                             "last", fabric->devices[group->last].name, "count", (int)group->count,
                             "tier", device_tier(&fabric->devices[group->first]), "rail",
                             integer_or_null(group->rail)));
    for (const Edge *edge = graph->edges.items; edge < graph->edges.items + graph->edges.count;
         edge++)
        edges = append_or_fail(edges, json_pack("{si si si}", "a", (int)edge->a, "b", (int)edge->b,
                                                "links", (int)edge->links));
    return json_pack("{ss so so}", "layout", graph->layout, "nodes", nodes, "edges", edges);
}

json_t *fabric_graph_faults_json(const FabricGraph *graph, const Faults *faults)
{
    json_t *list = json_array();
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        bool is_stall = fault->settings->kind == FAULT_NIC_STALL;
        uint32_t previous = NO_DIRECTION;
        for (size_t i = 0; (is_stall || fault->settings->kind == FAULT_LINK_DOWN) &&
                           i < fault->ports.count && json_array_size(list) < MAX_LISTED_FAULTS;
             i++) {
            uint32_t port = fault->ports.items[i],
                     index = is_stall ? graph->group_of[graph->fabric->ports[port].device]
                                      : graph->direction_of[port] / 2;
            if (index != previous)
                list = append_or_fail(
                    list, json_pack("{ss sI sf sf}", "kind", is_stall ? "stalled" : "cut", "index",
                                    (json_int_t)index, "from", seconds_of(fault->span.from), "to",
                                    seconds_of(fault->span.to)));
            previous = index;
        }
    }
    return list;
}

const char *fabric_graph_port_name(Arena *arena, const Fabric *fabric, uint32_t port)
{
    const char *name =
        arena_printf(arena, "%s to %s", fabric->devices[fabric->ports[port].device].name,
                     fabric->devices[fabric_peer_device(fabric, port)].name);
    return name ? name : "";
}

void fabric_graph_add_sample(const FabricGraph *graph, LinkSample *directions, uint32_t port,
                             LinkSample sample)
{
    if (graph->direction_of[port] == NO_DIRECTION)
        return;
    LinkSample *direction = &directions[graph->direction_of[port]];
    *direction =
        (LinkSample){fmax(direction->load, sample.load), fmax(direction->paused, sample.paused),
                     fmax(direction->queue, sample.queue)};
}

json_t *fabric_graph_frame_json(const FabricGraph *graph, LinkSample *directions)
{
    json_t *frame = json_array();
    for (LinkSample *direction = directions; direction < directions + 2 * graph->edges.count;
         direction++) {
        frame = append_or_fail(frame, json_integer(llround(100 * fmin(direction->load, 1))));
        frame =
            append_or_fail(frame, json_integer((json_int_t)ceil(100 * fmin(direction->paused, 1))));
        frame = append_or_fail(frame, json_integer(llround(direction->queue / 1000)));
        *direction = (LinkSample){0};
    }
    return frame;
}
