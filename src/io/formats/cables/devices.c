#include "io/formats/cables/devices.h"

#include "config/scenario/gpu_set.h"

#include <assert.h>
#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 100 };

/* RDMA devices, Linux's names for Ethernet interfaces, and what people write. A switch's Eth1/1 or
 * Ethernet0 does not match. */
#define NIC_NAME                                                                                   \
    "^(mlx|bnxt|ionic|irdma|roce|rdma|ib[p0-9]|en[opsx][0-9a-f]|eth[0-9]+$|nic|hca|gpu|cx[5-9])"

/* Ignores case, and puts node-2 before node-10. */
static int compare_names(const char *a, const char *b)
{
    char lower[2][2 * MAX_NAME_LENGTH] = {{0}};
    for (size_t i = 0; a[i] && i + 1 < sizeof *lower; i++)
        lower[0][i] = (char)tolower((unsigned char)a[i]);
    for (size_t i = 0; b[i] && i + 1 < sizeof *lower; i++)
        lower[1][i] = (char)tolower((unsigned char)b[i]);
    return strverscmp(lower[0], lower[1]);
}

static int compare_ends(const CableEnd *one, const CableEnd *other)
{
    int order = compare_names(one->device, other->device);
    return order ? order : compare_names(one->port, other->port);
}

static int compare_ports(const void *a, const void *b)
{
    const CabledPort *one = a, *other = b;
    int order = compare_ends(one->end, other->end);
    return order ? order : (one->end > other->end) - (one->end < other->end);
}

/* A list that was made from each device's neighbours has every cable twice, once from each end. */
static bool is_other_way_round(const Cable *one, const Cable *other)
{
    return one != other && !compare_ends(&one->ends[0], &other->ends[1]) &&
           !compare_ends(&one->ends[1], &other->ends[0]) && one->rate == other->rate &&
           one->metres == other->metres;
}

/* Returns how many of the sorted ports are kept. */
static size_t remove_repeats(CableList *list, CabledPort *ports, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const CabledPort *before =
            kept && !compare_ends(ports[kept - 1].end, ports[i].end) ? &ports[kept - 1] : NULL;
        if (!before)
            ports[kept++] = ports[i];
        else if (!is_other_way_round(before->cable, ports[i].cable))
            cable_list_mistake(list, ports[i].cable->row,
                               "port %.40s of %.40s is used in row %u too; correct one of them",
                               ports[i].end->port, ports[i].end->device, before->cable->row);
    }
    if (kept < count && !list->mistakes)
        cable_list_note(list, "%zu cables are listed from both ends, and count once",
                        (count - kept) / 2);
    return kept;
}

/* Returns whether the role is a guess from the names of the ports. */
static bool choose_role(CableList *list, CabledDevice *device, const regex_t *nic_name)
{
    const CabledPort *told = NULL;
    size_t nics = 0;
    uint32_t number;
    for (const CabledPort *port = device->ports.items;
         port < device->ports.items + device->ports.count; port++) {
        nics += !regexec(nic_name, port->end->port, 0, NULL, 0);
        if (port->end->role && told && told->end->role != port->end->role)
            cable_list_mistake(list, port->cable->row,
                               "%.40s has another role in row %u; give it one", device->name,
                               told->cable->row);
        told = told || !port->end->role ? told : port;
        if (strlen(device->name) + strlen(port->end->port) >= MAX_NAME_LENGTH)
            cable_list_mistake(list, port->cable->row,
                               "a device's name and its port's have %d bytes or more; shorten them",
                               MAX_NAME_LENGTH);
    }
    device->role = told                              ? told->end->role
                   : 2 * nics >= device->ports.count ? ROLE_SERVER
                                                     : ROLE_SWITCH;
    if (device->role != ROLE_SERVER && gpu_name_parse(device->name, &number))
        cable_list_mistake(
            list, device->ports.items->cable->row,
            "%.40s is not a server, but has a GPU's name; rename it, or give it the role server",
            device->name);
    return !told;
}

static bool choose_roles(CableList *list, CabledDevices devices)
{
    regex_t nic_name;
    if (regcomp(&nic_name, NIC_NAME, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return fail_memory(list->error);
    size_t guessed[ROLE_SWITCH + 1] = {0}, servers = 0;
    const char *first[ROLE_SWITCH + 1] = {0};
    for (CabledDevice *device = devices.items; device < devices.items + devices.count; device++) {
        if (choose_role(list, device, &nic_name) && !guessed[device->role]++)
            first[device->role] = device->name;
        servers += device->role == ROLE_SERVER;
    }
    regfree(&nic_name);
    if (guessed[ROLE_SERVER])
        cable_list_note(list,
                        "%zu devices, such as %s, are taken as hosts because their ports have NIC "
                        "names; a role column for each end would say otherwise",
                        guessed[ROLE_SERVER], first[ROLE_SERVER]);
    if (guessed[ROLE_SWITCH])
        cable_list_note(list, "%zu devices, such as %s, are taken as switches",
                        guessed[ROLE_SWITCH], first[ROLE_SWITCH]);
    return cable_list_check(list) &&
           (servers ||
            fail_input(list->error,
                       "%s has no servers: no port has a NIC's name, such as mlx5_0 or ens1f0; "
                       "add the columns Source Role and Destination Role, with server, storage or "
                       "switch in each row",
                       list->path));
}

/* A network is the ports that can reach one another. Switches forward, and hosts do not. */
typedef struct Networks {
    const CabledPort *ports;
    size_t *of_port;
    size_t *hosts; /* by network: how many have a port in it */
    size_t count;
} Networks;

static void fill_network(Networks *networks, size_t first, size_t *queue)
{
    size_t queued = 0;
    networks->of_port[queue[queued++] = first] = ++networks->count;
    for (size_t i = 0; i < queued; i++) {
        const CabledPort *port = &networks->ports[queue[i]], *siblings = port->device->ports.items;
        /* A switch's first port stands for it, so that the others are visited only once. */
        size_t reached = port->device->role != ROLE_SWITCH ? 0
                         : port == siblings                ? port->device->ports.count
                                                           : 1;
        for (size_t n = 0; n <= reached; n++) {
            size_t next = (size_t)((n < reached ? &siblings[n] : port->peer) - networks->ports);
            if (!networks->of_port[next])
                networks->of_port[queue[queued++] = next] = networks->count;
        }
    }
}

static size_t network_of(const Networks *networks, const CabledPort *port)
{
    return networks->of_port[port - networks->ports];
}

/* Separate networks are right for rails with no spines. So a host need only share one network with
 * a host of the largest. `marks` is by network. */
static void check_paths(CableList *list, CabledDevices devices, const Networks *networks,
                        size_t *marks)
{
    size_t largest = 0, used = 0;
    const CabledDevice *end = devices.items + devices.count;
    for (const CabledDevice *host = devices.items; host < end; host++)
        for (size_t i = 0; host->role != ROLE_SWITCH && i < host->ports.count; i++) {
            size_t network = network_of(networks, &host->ports.items[i]),
                   mark = (size_t)(host - devices.items) + 1;
            used += !marks[network];
            networks->hosts[network] += marks[network] != mark;
            marks[network] = mark;
            largest = networks->hosts[network] > networks->hosts[largest] ? network : largest;
        }
    const CabledDevice *main_host = &devices.items[marks[largest] - 1];
    for (size_t i = 0; i < main_host->ports.count; i++)
        marks[network_of(networks, &main_host->ports.items[i])] = SIZE_MAX;
    for (const CabledDevice *device = devices.items; device < end; device++) {
        const CabledPort *lonely = NULL, *first = device->ports.items;
        bool is_joined = false;
        for (const CabledPort *port = first; port < first + device->ports.count; port++) {
            is_joined |= marks[network_of(networks, port)] == SIZE_MAX;
            lonely = networks->hosts[network_of(networks, port)] < 2 && networks->hosts[largest] > 1
                         ? port
                         : lonely;
        }
        assert(first); /* a device is known only from its ports */
        if (device->role == ROLE_SWITCH && !networks->hosts[network_of(networks, first)])
            cable_list_mistake(list, first->cable->row,
                               "no host has a path to %.40s; cable it, or remove its rows",
                               device->name);
        else if (device->role != ROLE_SWITCH && (lonely || !is_joined))
            cable_list_mistake(
                list, (lonely ? lonely : first)->cable->row,
                "%.40s has no path from %.40s to %.40s; check the name and the uplinks of %.40s",
                device->name, (lonely ? lonely : first)->end->port,
                lonely ? "another host" : main_host->name,
                (lonely ? lonely : first)->peer->device->name);
    }
    if (used > 1)
        cable_list_note(list, "the cables make %zu separate networks, as rails with no spines do",
                        used);
}

bool cabled_devices_find(CabledDevices *devices, CableList *list)
{
    Arena *arena = &list->raw->arena;
    size_t count = 2 * list->cables.count;
    CabledPort *ports = arena_array(arena, CabledPort, count),
               **first_end = arena_array(arena, CabledPort *, count);
    *devices = (CabledDevices){arena_array(arena, CabledDevice, count)};
    Networks networks = {ports, arena_array(arena, size_t, count),
                         arena_array(arena, size_t, count + 1)};
    size_t *queue = arena_array(arena, size_t, count),
           *marks = arena_array(arena, size_t, count + 1);
    if (arena->failed)
        return fail_memory(list->error);
    for (size_t i = 0; i < count; i++)
        ports[i] = (CabledPort){&list->cables.items[i / 2], &list->cables.items[i / 2].ends[i % 2]};
    qsort(ports, count, sizeof *ports, compare_ports);
    count = remove_repeats(list, ports, count);
    if (!cable_list_check(list))
        return false;
    for (CabledPort *port = ports; port < ports + count; port++) {
        if (port == ports || compare_names(port->end->device, port[-1].end->device))
            devices->items[devices->count++] = (CabledDevice){port->end->device, .ports = {port}};
        port->device = &devices->items[devices->count - 1];
        port->device->ports.count++;
        CabledPort **other = &first_end[port->cable - list->cables.items];
        if ((port->peer = *other))
            port->peer->peer = port;
        *other = port;
    }
    if (!choose_roles(list, *devices))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!networks.of_port[i])
            fill_network(&networks, i, queue);
    check_paths(list, *devices, &networks, marks);
    return cable_list_check(list);
}
