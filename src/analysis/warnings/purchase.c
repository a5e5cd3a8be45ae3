#include "analysis/warnings/purchase.h"

#include "config/topology/port_budget.h"

/* A switch with no port count is taken to be as large as a leaf. That is only a guess, so it is
 * made only where there is a price to get wrong. */
static void check_empty_spines(Warnings *warnings)
{
    const Fabric *fabric = &warnings->sim->topology.fabric;
    const Value *topology = scenario_key(warnings->scenario, "topology");
    if (isnan(fabric->oversubscription) || value_child(topology, "spines"))
        return;
    int64_t spines = 0, used = 0, leaf_links = 0,
            room = port_budget_links(warnings->settings, TIER_SPINE);
    for (uint32_t i = fabric->endpoints; i < fabric_device_count(fabric); i++) {
        const Device *device = &fabric->devices[i];
        int64_t *most = device->height == TIER_SPINE ? &used : &leaf_links;
        spines += device->height == TIER_SPINE;
        *most = max_i64(*most, device->port_count);
    }
    bool has_model = room != UNSET;
    room = has_model ? room : leaf_links;
    if (spines > 2 * (int64_t)fabric->planes && 2 * used <= room &&
        (has_model || warnings->settings->prices.sw.count))
        warn_at(
            warnings, topology,
            "there is a spine for each uplink, so each of the %d spines has only %d links, %s %d; "
            "to count the switches that you would buy, set %stopology.spines: auto",
            (int)spines, (int)used, has_model ? "with room for" : "where a leaf has", (int)room,
            has_model ? "" : "a switch.model and ");
}

/* Every leaf gets the uplinks of a full one. */
static void check_empty_leaves(Warnings *warnings)
{
    const Fabric *fabric = &warnings->sim->topology.fabric;
    double down = 0, up = 0;
    for (const FabricPort *port = fabric->ports; port < fabric->ports + fabric->port_count;
         port++) {
        uint32_t own = fabric->devices[port->device].height,
                 peer = fabric->devices[fabric->ports[port->peer].device].height;
        down += own == TIER_GPU ? (double)port->rate : 0;
        up += own == TIER_LEAF && peer == TIER_SPINE ? (double)port->rate : 0;
    }
    double filled = down / up / fabric->oversubscription;
    if (!isnan(warnings->sim->topology.bill.cost) && filled <= 0.8)
        warn_at(warnings, scenario_key(warnings->scenario, "topology.leaf_downlinks"),
                "NICs fill only %.0f%% of the leaves' downlinks, and the bill has the uplinks of "
                "full leaves; "
                "unless that is room to grow, set a lower topology.leaf_downlinks",
                100 * filled);
}

static void check_prices(Warnings *warnings)
{
    const Bill *bill = &warnings->sim->topology.bill;
    const Value *prices = scenario_key(warnings->scenario, "prices");
    if (!prices->count)
        return;
    for (PartKind kind = 0; kind < PART_GPU; kind++)
        if (bill->counts[kind] && !value_child(prices, bill_price_key(kind)))
            warn_at(warnings, prices, "%s has no price, so the cost leaves out %lld of them",
                    bill_price_key(kind), (long long)bill->counts[kind]);
    if (warnings->settings->prices.copper.count && !bill->counts[PART_COPPER])
        warn_at(warnings, value_child(prices, "copper"),
                "no link is as short as %g m; give lengths with topology.cable and "
                "topology.uplink_cable",
                warnings->settings->prices.copper_reach);
}

void warn_of_purchase(Warnings *warnings)
{
    check_empty_spines(warnings);
    check_empty_leaves(warnings);
    check_prices(warnings);
}
