#include "io/formats/cables/import.h"

#include "io/formats/cables/devices.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct Importer {
    CableList list;
    CabledDevices devices;
    const CabledDevice *widest; /* the first of the servers that have the most ports */
    size_t gpus;                /* in each server */
    Arena *arena;
    Origin origin;
} Importer;

static Value *add(const Importer *importer, Value *parent, const char *key, ValueKind kind)
{
    return value_add(importer->arena, parent, key, kind, importer->origin);
}

static void add_text(const Importer *importer, Value *parent, const char *key, const char *text)
{
    value_add_text(importer->arena, parent, key, text, importer->origin);
}

/* A server that lacks a cable keeps its other ports on their rails, if its ports are named as the
 * widest server's are. Returns the place of the port among those. */
static size_t place_of(const Importer *importer, const CabledDevice *server, size_t port)
{
    size_t place = port, found = 0;
    for (size_t i = 0; i < importer->widest->ports.count && found < server->ports.count; i++)
        if (!strcasecmp(importer->widest->ports.items[i].end->port,
                        server->ports.items[found].end->port))
            place = found++ == port ? i : place;
    return found == server->ports.count ? place : port;
}

/* A GPU is named after its port, unless it has several or none. */
static void name_gpus(Importer *importer, const CabledDevice *server, Value *names)
{
    assert(importer->widest);
    size_t most = importer->widest->ports.count, port = 0;
    for (size_t gpu = 0; gpu < importer->gpus; gpu++) {
        size_t first = port;
        while (port < server->ports.count &&
               place_of(importer, server, port) * importer->gpus / most == gpu)
            port++;
        const char *name = port - first == 1 && importer->gpus >= most
                               ? arena_printf(importer->arena, "%s/%s", server->name,
                                              server->ports.items[first].end->port)
                               : arena_printf(importer->arena, "%s/GPU%zu", server->name, gpu);
        add_text(importer, names, NULL, name);
        while (first < port)
            server->ports.items[first++].node = name;
    }
}

static void note_narrow_servers(Importer *importer)
{
    const CabledDevice *first = NULL;
    size_t count = 0;
    for (const CabledDevice *device = importer->devices.items;
         device < importer->devices.items + importer->devices.count; device++)
        if (importer->widest && device->role == ROLE_SERVER &&
            device->ports.count < importer->widest->ports.count && !count++)
            first = device;
    if (first)
        cable_list_note(
            &importer->list,
            "row %u: %s has %zu ports, and %s has %zu%s. A job cannot use a GPU that has no cable: "
            "add the "
            "cables, leave those GPUs out, or give a storage node the role storage",
            first->ports.items->cable->row, first->name, first->ports.count, importer->widest->name,
            importer->widest->ports.count,
            count > 1 ? arena_printf(importer->arena, "; %zu more servers have too few", count - 1)
                      : "");
}

static void name_nodes(Importer *importer, Value *topology)
{
    Value *gpus = add(importer, topology, "gpu_names", VALUE_LIST), *storage = NULL;
    for (const CabledDevice *device = importer->devices.items;
         device < importer->devices.items + importer->devices.count; device++) {
        for (size_t i = 0; i < device->ports.count; i++)
            device->ports.items[i].node = device->name;
        if (device->role == ROLE_SERVER)
            name_gpus(importer, device, gpus);
        if (device->role != ROLE_STORAGE)
            continue;
        storage = storage ? storage : add(importer, topology, "storage_names", VALUE_LIST);
        add_text(importer, storage, NULL, device->name);
    }
}

static void add_link(const Importer *importer, Value *links, const CabledPort *port)
{
    static const char *const keys[][2] = {{"a", "a_port"}, {"b", "b_port"}};
    const Cable *cable = port->cable;
    Value *link = add(importer, links, NULL, VALUE_MAP);
    for (size_t end = 0; end < 2; end++, port = port->peer) {
        add_text(importer, link, keys[end][0], port->node);
        if (port->device->role != ROLE_SERVER ||
            (importer->widest && importer->gpus < importer->widest->ports.count))
            add_text(importer, link, keys[end][1], port->end->port);
    }
    if (cable->rate != UNSET)
        add_text(importer, link, "rate",
                 arena_printf(importer->arena, "%.12gGbps", (double)cable->rate / (double)GBPS));
    if (cable->metres != UNSET)
        add_text(importer, link, "cable", arena_printf(importer->arena, "%.6gm", cable->metres));
}

/* The hosts' links come first, so that switches are numbered from the leaves up. */
static void add_links(Importer *importer, Value *links)
{
    for (Role role = ROLE_SERVER; role <= ROLE_SWITCH; role++)
        for (const CabledDevice *device = importer->devices.items;
             device < importer->devices.items + importer->devices.count; device++)
            for (const CabledPort *port = device->ports.items;
                 device->role == role && port < device->ports.items + device->ports.count; port++)
                if (port->peer->device == device)
                    cable_list_mistake(&importer->list, port->cable->row,
                                       "it joins %.40s to itself; correct one end", device->name);
                else if (port->peer->device->role > role ||
                         (port->peer->device->role == role && port->peer > port))
                    add_link(importer, links, port);
}

static bool make_scenario(Importer *importer)
{
    for (const CabledDevice *device = importer->devices.items;
         device < importer->devices.items + importer->devices.count; device++)
        if (device->role == ROLE_SERVER &&
            (!importer->widest || device->ports.count > importer->widest->ports.count))
            importer->widest = device;
    size_t ports = importer->widest ? importer->widest->ports.count : 1;
    if (!importer->gpus)
        cable_list_note(&importer->list,
                        "each port of a server is one GPU, so a server has %zu; for another "
                        "number, add --set topology.gpus_per_server=N",
                        ports);
    importer->gpus = importer->gpus ? importer->gpus : ports;
    if (importer->gpus % ports && ports % importer->gpus)
        return fail_input(importer->list.error,
                          "%s: a server's %zu ports cannot be shared evenly by %zu GPUs; change "
                          "topology.gpus_per_server",
                          importer->list.path, ports, importer->gpus);
    note_narrow_servers(importer);
    Value *root = importer->list.raw->root = add(importer, NULL, NULL, VALUE_MAP),
          *topology = add(importer, root, "topology", VALUE_MAP);
    importer->list.raw->top_layer = importer->origin.layer;
    add_text(importer, topology, "kind", "custom");
    add_text(importer, topology, "gpus_per_server",
             arena_printf(importer->arena, "%zu", importer->gpus));
    name_nodes(importer, topology);
    add_links(importer, add(importer, topology, "links", VALUE_LIST));
    if (importer->gpus > ports)
        add_text(importer, add(importer, root, "server", VALUE_MAP), "nics",
                 arena_printf(importer->arena, "%zu", ports));
    return cable_list_check(&importer->list);
}

bool cables_import(RawConfig *raw, const char *path, uint32_t gpus_per_server, Error *error)
{
    Importer importer = {{path, raw, .error = error},
                         .gpus = gpus_per_server,
                         .arena = &raw->arena,
                         .origin = {path, "", .layer = 1}};
    bool is_imported = cable_list_read(&importer.list) &&
                       cabled_devices_find(&importer.devices, &importer.list) &&
                       make_scenario(&importer);
    free(importer.list.cables.items);
    return is_imported;
}
