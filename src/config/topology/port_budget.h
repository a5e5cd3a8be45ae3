/* The port budget: whether a fabric's links fit the physical ports of its devices. Breakout, which
 * splits one port into several slower links, is taken into account. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

/* Returns how many links of `rate` one port carries. Breakout splits a port by powers of two, and
 * only into links of the same rate. */
int64_t port_budget_breakout(const SwitchSettings *model, Rate rate);

/* Returns how many links at the uplinks' rate fit a switch of `tier`, with the overrides for that
 * tier. Returns UNSET if it has no port count. */
int64_t port_budget_links(const Settings *settings, int tier);

/* Returns the most NICs that a leaf of the general switch model can connect, leaving room for the
 * uplinks that they need at `oversubscription` (or for `topology.leaf_uplinks`, if that is UNSET).
 * The result is a multiple of `unit` if at least `unit` fit, and 0 if none fit. */
int64_t port_budget_downlinks(const Settings *settings, double oversubscription, int64_t unit);

/* Whether a leaf of the general switch model has ports for these downlinks and uplinks. */
bool port_budget_fits(const Settings *settings, int64_t downlinks, int64_t uplinks);

/* Fails if a link is faster than the port at either end, or a switch needs more ports than it
 * has. */
bool port_budget_check(const Fabric *fabric, const Scenario *scenario, Error *error);
