/* The fabric: GPUs, switches, and the ports and links between them. It does not change once it is
 * built. */
#pragma once

#include "config/scenario/settings.h"
#include "config/scenario/value_tree.h"
#include "core/base/arena.h"

#define TIME_PER_METRE (5 * NANOSECOND)
#define NO_PORT UINT32_MAX
#define NO_DEVICE UINT32_MAX

/* A device is a switch or an endpoint. An endpoint is a GPU together with its NIC if it has one, or
 * a storage node. */
typedef struct Device {
    const char *name;
    uint32_t first_port, port_count;
    uint32_t height; /* the distance to the nearest GPU, in links */
    uint32_t id;     /* in exports */
} Device;

typedef struct FabricPort {
    uint32_t device;
    uint32_t peer; /* the port at the link's other end */
    Rate rate;
    Time delay;
    double loss;
    Rate host_rate;                 /* the rate that a NIC's host can sustain; at most `rate` */
    const DeviceSettings *settings; /* after overrides, with the defaults for its rate */
    /* The priorities that are lossless at the start or after any change, and so need headroom. */
    PriorityMask ever_lossless;
    PriorityMask ever_marked;           /* likewise, with ECN */
    bool ever_watched;                  /* and with a PFC watchdog */
    const EcnSettings *ecn_by_priority; /* NULL unless an override chooses priorities */
    const char *name;                   /* the user's, or NULL */
} FabricPort;

typedef struct Fabric {
    uint32_t gpus, gpus_per_server, nics_per_server, servers, switches, port_count;
    uint32_t endpoints; /* the GPUs, then the storage nodes */
    /* A host is an NVLink domain, which is usually one server, or a storage node. The last domain
     * may be partly filled. */
    uint32_t hosts, domains, gpus_per_domain;
    uint32_t planes; /* with more than one, a NIC's port n is in plane n */
    bool has_gpu_names;
    Device *devices;                                /* the endpoints, then the switches */
    FabricPort *ports;                              /* device by device */
    double oversubscription, core_oversubscription; /* as built; NAN where there is none */
    Framing framing;
    Bytes overlay_bytes;       /* added to each packet between switches */
    PriorityMask credit_based; /* the priorities under credit-based flow control */
    Bytes credit_buffer;       /* as the scenario gives it */
    bool carries_tcp;
    Bytes cc_header_bytes; /* the most that a congestion control adds to a data frame */
    Time longest_rtt;      /* of a full frame and its ACK, when idle */
    double memory_limit;   /* the bytes of memory that a run may use */
    double table_bytes;    /* what its routes and configuration epochs take, once they are built */
    Arena arena;
} Fabric;

static inline uint32_t fabric_device_count(const Fabric *fabric)
{
    return fabric->endpoints + fabric->switches;
}

static inline uint32_t fabric_peer_device(const Fabric *fabric, uint32_t port)
{
    return fabric->ports[fabric->ports[port].peer].device;
}

static inline const EcnSettings *port_ecn(const FabricPort *port, unsigned priority)
{
    return port->ecn_by_priority ? &port->ecn_by_priority[priority] : &port->settings->ecn;
}

static inline int device_tier(const Device *device)
{
    return (int)min_i64(device->height, TIER_CORE);
}

static inline uint32_t fabric_host_of(const Fabric *fabric, uint32_t endpoint)
{
    return endpoint < fabric->gpus ? endpoint / fabric->gpus_per_domain
                                   : fabric->domains + endpoint - fabric->gpus;
}

static inline uint32_t fabric_server_of(const Fabric *fabric, uint32_t gpu)
{
    return gpu / fabric->gpus_per_server;
}

/* Which of its server's NICs a GPU uses, counted from 0. */
static inline uint32_t fabric_rail_of(const Fabric *fabric, uint32_t gpu)
{
    return gpu % fabric->gpus_per_server * fabric->nics_per_server / fabric->gpus_per_server;
}

/* Which of its NVLink domain's NICs a GPU uses. NICs with the same number are on the same rail. */
static inline uint32_t fabric_nic_in_domain(const Fabric *fabric, uint32_t gpu)
{
    return fabric_server_of(fabric, gpu % fabric->gpus_per_domain) * fabric->nics_per_server +
           fabric_rail_of(fabric, gpu);
}

/* Returns the GPU that owns the NIC which `gpu` uses. The owner is the first of the GPUs that share
 * the NIC. A storage node has its own. */
static inline uint32_t fabric_nic_of(const Fabric *fabric, uint32_t gpu)
{
    if (gpu >= fabric->gpus)
        return gpu;
    return gpu - gpu % fabric->gpus_per_server +
           (uint32_t)divide_up((int64_t)fabric_rail_of(fabric, gpu) * fabric->gpus_per_server,
                               fabric->nics_per_server);
}

static inline Bytes fabric_overlay_on(const Fabric *fabric, uint32_t port)
{
    return fabric->ports[port].device >= fabric->endpoints &&
                   fabric_peer_device(fabric, port) >= fabric->endpoints
               ? fabric->overlay_bytes
               : 0;
}

/* A link's rate, or less if a host at either end cannot keep up. */
static inline Rate fabric_usable_rate(const Fabric *fabric, uint32_t port)
{
    return min_i64(fabric->ports[port].host_rate,
                   fabric->ports[fabric->ports[port].peer].host_rate);
}

/* Returns a device's node. A node is the engine's unit of simulation: a host or a switch. Hosts are
 * numbered first. */
static inline uint32_t fabric_node_of(const Fabric *fabric, uint32_t device)
{
    return device < fabric->endpoints ? fabric_host_of(fabric, device)
                                      : fabric->hosts + device - fabric->endpoints;
}

static inline uint32_t fabric_first_device_of_node(const Fabric *fabric, uint32_t node)
{
    return node < fabric->domains ? node * fabric->gpus_per_domain
                                  : fabric->gpus + node - fabric->domains;
}

/* A node's ports are numbered consecutively from this one. For the node after the last, returns the
 * fabric's port count. */
uint32_t fabric_first_port_of_node(const Fabric *fabric, uint32_t node);

/* The device with this name, in any letter case, or NO_DEVICE. */
uint32_t fabric_find_device(const Fabric *fabric, const char *name);

/* Like fabric_find_device, but an unknown name is an error, which is located at `key` and suggests
 * the nearest name. */
bool fabric_resolve_name(const Fabric *fabric, const char *name, const Value *key, uint32_t *device,
                         Error *error);

/* The sum of the rates of a device's ports. */
Rate fabric_device_rate(const Fabric *fabric, uint32_t device);

void fabric_free(Fabric *fabric);

/* The priorities that a port marks. */
static inline PriorityMask port_marked_priorities(const FabricPort *port)
{
    if (!port->ecn_by_priority)
        return port->settings->ecn.priorities;
    PriorityMask marked = 0;
    for (unsigned priority = 0; priority < PRIORITIES; priority++)
        marked |= port_ecn(port, priority)->priorities & 1U << priority;
    return marked;
}
