/* Finds the link that each finding is about, in the direction in which the trouble was. */
#include "analysis/summary/summary.h"
#include "apps/web/report/report_source.h"
#include "run/results/json.h"

#include <string.h>

typedef struct PortBytes {
    double port, bytes;
} PortBytes;

typedef struct Places {
    ReportSource *source;
    const Fabric *fabric;
    double *sent; /* by port */
} Places;

static uint32_t device_at(const Places *places, const json_t *where, size_t index)
{
    const char *name = json_string_value(json_array_get(where, index));
    return name ? fabric_find_device(places->fabric, name) : NO_DEVICE;
}

/* Returns the busiest port from one device to another. NO_DEVICE stands for any switch. */
static uint32_t busiest_port(const Places *places, uint32_t from, uint32_t to)
{
    const Fabric *fabric = places->fabric;
    uint32_t best = NO_PORT;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        uint32_t device = fabric->ports[port].device, peer = fabric_peer_device(fabric, port);
        if ((from == NO_DEVICE ? device >= fabric->endpoints : device == from) &&
            (to == NO_DEVICE ? peer >= fabric->endpoints : peer == to) &&
            (best == NO_PORT || places->sent[port] > places->sent[best]))
            best = port;
    }
    return best;
}

/* `where` has the part to blame first. For most kinds that is the sending end of a link, and the
 * other end follows. */
static uint32_t port_of(const Places *places, const json_t *finding)
{
    const json_t *where = json_object_get(finding, "where");
    const char *kind = optional_string_at(finding, "kind");
    size_t first = !strcmp(kind, "over-throttled") && json_array_size(where) > 2;
    uint32_t device = device_at(places, where, first), next = device_at(places, where, first + 1);
    if (device == NO_DEVICE)
        return NO_PORT;
    if (!strcmp(kind, "incast"))
        return busiest_port(places, NO_DEVICE, device);
    uint32_t port = busiest_port(places, device, next);
    if (port != NO_PORT && next != NO_DEVICE)
        return port;
    uint32_t out = busiest_port(places, device, NO_DEVICE),
             in = busiest_port(places, NO_DEVICE, device);
    /* A leaf's uplinks may be full in either direction. */
    return device >= places->fabric->endpoints && out != NO_PORT &&
                   places->sent[in] > 1.1 * places->sent[out]
               ? in
               : out;
}

static json_t *add_port(const Places *places, json_t *directions, double port, size_t rank)
{
    if (!(port >= 0 && port < places->fabric->port_count))
        return directions;
    double *relevance = &places->source->relevance[(size_t)port];
    *relevance = fmax(*relevance, 1 / (double)(1 + rank));
    uint32_t direction = places->source->graph.direction_of[(size_t)port];
    return direction == NO_DIRECTION ? directions
                                     : append_or_fail(directions, json_integer(direction));
}

static bool locate(const Places *places, json_t *finding, size_t rank)
{
    const json_t *where = json_object_get(finding, "where"),
                 *ports = json_object_get(finding, "ports");
    json_t *nodes = json_array(), *directions = json_array();
    for (size_t i = 0; i < json_array_size(where); i++)
        if (device_at(places, where, i) != NO_DEVICE)
            nodes = append_or_fail(
                nodes, json_integer(places->source->graph.group_of[device_at(places, where, i)]));
    for (size_t i = 0; i < json_array_size(ports); i++)
        directions = add_port(places, directions,
                              optional_number_at(json_array_get(ports, i), "port"), rank + i);
    uint32_t port = json_array_size(ports) ? NO_PORT : port_of(places, finding);
    Arena *arena = &places->source->stored->arena;
    return json_object_update_new(
               finding, json_pack("{so so ss?}", "nodes", nodes, "lanes",
                                  add_port(places, directions, port, rank), "link",
                                  port == NO_PORT
                                      ? NULL
                                      : fabric_graph_port_name(arena, places->fabric, port))) == 0;
}

bool report_locate_findings(ReportSource *source, json_t *findings, Error *error)
{
    const Fabric *fabric = &source->topology.fabric;
    Places places = {source, fabric,
                     arena_array(&source->stored->arena, double, fabric->port_count)};
    size_t count, i;
    const PortBytes *rows =
        stored_run_columns(source->stored, "ports", (const char *[]){"port", "tx_bytes", NULL},
                           sizeof *rows, &count, error);
    if (!rows || !(places.sent || fail_memory(error)))
        return false;
    for (i = 0; i < count; i++)
        if (rows[i].port >= 0 && rows[i].port < fabric->port_count)
            places.sent[(size_t)rows[i].port] += rows[i].bytes;
    json_t *finding;
    json_array_foreach(findings, i, finding)
        if (!locate(&places, finding, i))
            return fail_memory(error);
    return true;
}
