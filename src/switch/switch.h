/* A store-and-forward switch with a shared buffer. A frame's bytes are freed as it starts to
 * leave, so one that finds its port idle is never counted in a queue. */
#pragma once

#include "link/ports.h"
#include "results/gauge.h"
#include "switch/buffer.h"
#include "switch/buffer_plan.h"
#include "topology/routes.h"

#include <gsl/gsl_rng.h>

typedef struct Egress {
    Gauge gauge;
    Threshold limit;        /* for lossy traffic */
    uint32_t mark_above[2]; /* kmin where the port marks (by MARK_AT_...), or else UINT32_MAX */
} Egress;

typedef struct Forwarding {
    const RouteEntry *table;
    const uint16_t *ports;
    uint64_t salt;
    bool sprays;
} Forwarding;

typedef struct Switch {
    Ports ports;
    Pool pool;
    Ingress *ingress[PRIORITIES]; /* each by port, like the lanes */
    Egress *egress[PRIORITIES];
    Forwarding forwarding;
    gsl_rng *rng;
    BufferPlan plan;
} Switch;

extern const NodeHandlers switch_handlers;

/* Call with `ports` set up and the rest zeroed. Free the switch even if this fails. */
bool switch_init(Switch *sw, Arena *hot, Arena *cold, const Routes *routes,
                 const Settings *settings, Bytes largest_frame, Error *error);
void switch_free(Switch *sw);

/* Those in which it holds packets. */
PriorityMask switch_held_priorities(const Switch *sw);

/* Whether a threshold has risen so that the next refresh will let a peer go on. */
bool switch_will_resume(const Switch *sw);
