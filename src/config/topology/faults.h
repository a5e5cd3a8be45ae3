/* Resolves a scenario's faults against the fabric: which ports or GPUs each one affects, and
 * when. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

typedef LIST(uint32_t) FaultTargets;

typedef struct Fault {
    const FaultSettings *settings;
    Span span;          /* when the fault is active; ends at NEVER if it is permanent */
    Span routing_span;  /* when routing reflects the fault; empty if it never does */
    FaultTargets ports; /* a NIC's ports, both ends of a link, or a static route's egress ports */
    FaultTargets gpus;  /* the GPUs that a slow-gpu fault slows down */
} Fault;

typedef LIST(Fault) Faults;

/* Fills `faults`, which is allocated in the fabric's arena. */
bool faults_resolve(Faults *faults, Fabric *fabric, const Scenario *scenario, Error *error);

static inline bool span_contains(Span span, Time time)
{
    return span.from <= time && time < span.to;
}

bool faults_include(const Faults *faults, int kind);

/* Fills `rates`, by port, with the usable rates that slow links leave at `time`. */
void faults_usable_rates(const Faults *faults, const Fabric *fabric, Time time, Rate *rates);

/* Returns when a GPU that starts computing at `start` finishes. `work` is the compute time at full
 * speed, and slow-gpu faults stretch it while they are active. */
Time faults_compute_end(const Faults *faults, uint32_t gpu, Time start, Time work);

static inline bool faults_change_routes(const Faults *faults)
{
    return faults_include(faults, FAULT_LINK_DOWN) || faults_include(faults, FAULT_ROUTE);
}
