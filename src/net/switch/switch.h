/* A store-and-forward switch with a shared buffer. A frame's bytes are freed as it starts to leave,
 * so a frame that finds its port idle is never counted in a queue. */
#pragma once

#include "config/topology/topology.h"
#include "net/counters/queue_gauge.h"
#include "net/link/ports.h"
#include "net/switch/headroom.h"
#include "net/switch/shared_buffer.h"

#include <gsl/gsl_rng.h>

typedef struct Egress {
    QueueGauge gauge;
    Threshold limit;        /* for lossy traffic */
    uint32_t mark_above[2]; /* by MARK_AT_...: kmin if the port marks there, else UINT32_MAX */
} Egress;

typedef struct Forwarding {
    const RouteEntry *table;
    const uint16_t *ports;
    uint64_t salt;
    bool sprays;
} Forwarding;

/* The lowest limits that any port has had, in the `data_priority`. A `fixed` of INT64_MAX
 * means that there is no such limit. */
typedef struct LeastLimits {
    Threshold ingress, egress;
    Bytes mark_on_enqueue;
    bool has_lossy_port;
} LeastLimits;

typedef struct Flowlet Flowlet;

typedef struct Switch {
    Ports ports;
    SharedPool pool;
    Ingress *ingress[PRIORITIES]; /* each by port, like the tx queues */
    Egress *egress[PRIORITIES];
    Forwarding forwarding;
    LeastLimits least;
    bool is_adaptive;
    Flowlet *flowlets;                           /* NULL except under flowlet routing */
    uint8_t ttl;                                 /* 0 where no route can loop */
    bool has_watchdog;                           /* on some port, at some time */
    struct QueueWatchdog *watchdogs[PRIORITIES]; /* NULL unless `has_watchdog` */
    Bytes largest_frame;
    const AlgorithmSettings *marking;
    char *marking_states; /* by port and priority; NULL if the rule has none */
    gsl_rng *rng;
    BufferPlan plan;
} Switch;

extern const NodeHandlers switch_handlers;

/* Call with `ports` set up and the rest zeroed. Free the switch even if this fails. */
bool switch_init(Switch *sw, Arena *hot, Arena *cold, const Topology *topology,
                 const Settings *settings, Bytes largest_frame, Error *error);
void switch_free(Switch *sw);

/* Allocates the watchdogs' state if any configuration epoch turns one on. Check the arena for
 * failure afterwards. */
void switch_allocate_watchdogs(Switch *sw, Arena *arena, const Topology *topology);

/* Load the settings that are now in force for a port, and a new routing table. */
void switch_load_settings(Switch *sw, uint32_t port);
void switch_load_routes(Switch *sw, const Routes *routes);

/* Acts on a change in a port's settings or in the health of its link. */
void switch_update_port(Switch *sw, uint32_t port, Time now);
