#include "config/topology/port_budget.h"

#include "config/scenario/overrides.h"
#include "config/topology/topology_kinds.h"

#include <math.h>
#include <stdio.h>

int64_t port_budget_breakout(const SwitchSettings *model, Rate rate)
{
    int64_t split = 1;
    while (2 * split <= model->breakout && 2 * split * rate <= model->port_rate)
        split *= 2;
    return split;
}

int64_t port_budget_links(const Settings *settings, int tier)
{
    DeviceSettings device = settings->device;
    DeviceMask applied;
    Rate rate = uplink_rate_of(&settings->topology);
    for (size_t i = 0; i < settings->overrides.count; i++) {
        const Override *override = &settings->overrides.items[i];
        if (!override->nodes.count && (override->tier == UNSET || override->tier == tier) &&
            (override->link_rate == UNSET || override->link_rate == rate))
            override_apply(override, &device, &applied);
    }
    return device.sw.ports == UNSET ? UNSET
                                    : device.sw.ports * port_budget_breakout(&device.sw, rate);
}

static int64_t ports_for(const SwitchSettings *model, int64_t links, Rate rate)
{
    return divide_up(links, port_budget_breakout(model, rate));
}

bool port_budget_fits(const Settings *settings, int64_t downlinks, int64_t uplinks)
{
    const SwitchSettings *model = &settings->device.sw;
    Rate down = settings->topology.link_rate, up = uplink_rate_of(&settings->topology);
    return model->ports >=
           (down == up ? ports_for(model, downlinks + uplinks, up)
                       : ports_for(model, downlinks, down) + ports_for(model, uplinks, up));
}

static int64_t uplinks_for(const TopologySettings *topology, int64_t downlinks,
                           double oversubscription)
{
    return oversubscription == UNSET
               ? topology->leaf_uplinks
               : (int64_t)ceil((double)downlinks * (double)topology->link_rate /
                                   (double)uplink_rate_of(topology) / oversubscription -
                               1e-9);
}

int64_t port_budget_downlinks(const Settings *settings, double oversubscription, int64_t unit)
{
    int64_t downlinks = settings->device.sw.ports * settings->device.sw.breakout;
    while (downlinks > 0 &&
           !port_budget_fits(settings, downlinks,
                             uplinks_for(&settings->topology, downlinks, oversubscription)))
        downlinks--;
    return unit > 1 && downlinks >= unit ? downlinks - downlinks % unit : max_i64(downlinks, 0);
}

static int64_t ports_needed(const Fabric *fabric, const Device *device)
{
    const FabricPort *ports = &fabric->ports[device->first_port];
    int64_t needed = 0;
    for (Rate previous_rate = 0;;) {
        Rate rate = INT64_MAX;
        int64_t links = 0;
        for (uint32_t i = 0; i < device->port_count; i++)
            if (ports[i].rate > previous_rate && ports[i].rate <= rate) {
                links = ports[i].rate == rate ? links + 1 : 1;
                rate = ports[i].rate;
            }
        if (!links)
            return needed;
        needed += ports_for(&ports->settings->sw, links, rate);
        previous_rate = rate;
    }
}

static bool fail_too_few_ports(const Fabric *fabric, const Scenario *scenario, const Device *device,
                               Error *error)
{
    const Settings *settings = &scenario->settings;
    const SwitchSettings *model = &fabric->ports[device->first_port].settings->sw;
    int kind = settings->topology.kind;
    bool is_clos =
        kind == TOPOLOGY_LEAF_SPINE || kind == TOPOLOGY_RAIL || kind == TOPOLOGY_RAIL_ONLY;
    char advice[200] = "use a larger switch, or a leaf-spine fabric";
    if (is_clos && device->height > TIER_LEAF) {
        snprintf(advice, sizeof advice,
                 "use more spines, larger leaves, or tiers: 3 with fewer leaves_per_pod");
    } else if (is_clos && model->ports == settings->device.sw.ports) {
        int64_t down[3], up[3];
        for (int i = 0; i < 3; i++) {
            down[i] = port_budget_downlinks(
                settings, 1 << i, kind == TOPOLOGY_LEAF_SPINE ? fabric->nics_per_server : 1);
            up[i] = uplinks_for(&settings->topology, down[i], 1 << i);
        }
        snprintf(advice, sizeof advice,
                 "downlinks and uplinks that fit are %d + %d (1:1), %d + %d (2:1) and %d + %d "
                 "(4:1), and leaf_downlinks: auto picks one",
                 (int)down[0], (int)up[0], (int)down[1], (int)up[1], (int)down[2], (int)up[2]);
    }
    return fail_at(
        scenario_key(scenario, "topology"), error,
        "%.100s needs %d ports for its %u links, breakout included, and the switch has %d; %s",
        device->name, (int)ports_needed(fabric, device), device->port_count, (int)model->ports,
        advice);
}

bool port_budget_check(const Fabric *fabric, const Scenario *scenario, Error *error)
{
    for (const FabricPort *port = fabric->ports; port < fabric->ports + fabric->port_count;
         port++) {
        bool is_nic = port->device < fabric->endpoints;
        Rate max_rate = is_nic ? port->settings->nic.port_rate : port->settings->sw.port_rate;
        if (is_nic && fabric->planes > 1 && max_rate != UNSET &&
            port->rate * fabric->planes > max_rate)
            return fail_at(scenario_key(scenario, "topology.planes"), error,
                           "%u planes of %s are more than the %s of a NIC; lower "
                           "topology.link_rate, or raise nic.port_rate",
                           fabric->planes, format_rate((double)port->rate).text,
                           format_rate((double)max_rate).text);
        if (max_rate != UNSET && port->rate > max_rate)
            return fail_at(scenario_key(scenario, "topology"), error,
                           "%.100s has a link of %s, and its ports reach %s; slow the link, or "
                           "raise %s.port_rate",
                           fabric->devices[port->device].name, format_rate((double)port->rate).text,
                           format_rate((double)max_rate).text, is_nic ? "nic" : "switch");
    }
    for (const Device *sw = &fabric->devices[fabric->endpoints];
         sw < &fabric->devices[fabric_device_count(fabric)]; sw++) {
        int64_t ports = fabric->ports[sw->first_port].settings->sw.ports;
        if (ports != UNSET && ports_needed(fabric, sw) > ports)
            return fail_too_few_ports(fabric, scenario, sw, error);
    }
    return true;
}
