/* A fabric under construction. A builder from topology_kinds.h adds switches and links, and
 * wiring_assemble then turns them into the fabric's devices and ports. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

typedef struct Link {
    uint32_t a, b;
    Rate rate;
    Time delay;
    double loss;
    const char *a_port, *b_port; /* names, or NULL */
} Link;

typedef struct Wiring {
    const Scenario *scenario;
    const TopologySettings *settings;
    Fabric *fabric;
    ARRAY(const char *) switch_names;
    ARRAY(Link) links;
    Time delay, uplink_delay; /* the defaults for a link to an endpoint, and one between switches */
    Error *error;
} Wiring;

/* Sets the number of servers, GPUs and storage nodes. Call this first, because switches are
 * numbered after the endpoints. */
bool wiring_set_servers(Wiring *wiring, int64_t servers);

/* The device number that the next switch will get. */
uint32_t wiring_next_switch(const Wiring *wiring);

bool wiring_add_switch(Wiring *wiring, const char *name);
bool wiring_add_switches(Wiring *wiring, const char *prefix, int64_t count);

/* Fails if `count` links in each plane exceed the link limit or the memory limit. Call this before
 * adding any link. */
bool wiring_check_link_count(const Wiring *wiring, double count);
bool wiring_add_link(Wiring *wiring, Link link);

/* Returns a link with the default delay and loss. */
static inline Link wiring_default_link(const Wiring *wiring, uint32_t a, uint32_t b, Rate rate)
{
    bool is_uplink = a >= wiring->fabric->endpoints && b >= wiring->fabric->endpoints;
    return (Link){a, b, rate, is_uplink ? wiring->uplink_delay : wiring->delay,
                  wiring->settings->link_loss};
}

/* Returns NULL if memory ran out. */
const char *wiring_endpoint_name(const Wiring *wiring, uint32_t endpoint);

/* Fills in the fabric's devices and ports. */
bool wiring_assemble(Wiring *wiring);

#define fail_topology(wiring, key, ...)                                                            \
    fail_at(scenario_key((wiring)->scenario, "topology.%s", key), (wiring)->error, __VA_ARGS__)
