/* Checks of each switch port by itself: its MTU, headroom, credits and thresholds. */
#include "analysis/design/design_check.h"

static const char *port_name(const DesignCheck *check, uint32_t port)
{
    return findings_format(check->findings, "%s's port to %s",
                           findings_device_name(check->findings, port),
                           findings_device_name(check->findings, check->fabric->ports[port].peer));
}

/* Like the other checks of one port, this returns the warning's text, or NULL if the port
 * passes. */
static const char *check_mtu(const DesignCheck *check, uint32_t port)
{
    Bytes mtu = check->fabric->ports[port].settings->sw.mtu,
          needed = check->largest_frame - ETHERNET_BYTES + fabric_overlay_on(check->fabric, port);
    return mtu >= needed
               ? NULL
               : findings_format(check->findings,
                                 "%s has an MTU of %lld, and full packets need %lld%s. They will "
                                 "all be dropped there, while small messages pass. "
                                 "Raise switch.mtu, or lower nic.mtu.",
                                 port_name(check, port), (long long)mtu, (long long)needed,
                                 fabric_overlay_on(check->fabric, port) ? " inside VXLAN" : "");
}

static const char *check_headroom(const DesignCheck *check, uint32_t port)
{
    Bytes configured = headroom_allocated(check->fabric, port, check->largest_frame),
          needed = headroom_needed(check->fabric, port, check->largest_frame);
    uint32_t peer = check->fabric->ports[port].peer;
    return !design_pfc_priorities(check, port) || configured >= needed
               ? NULL
               : findings_format(
                     check->findings,
                     "%s has %s of headroom, and up to %s can arrive after it sends a "
                     "pause, which %s takes %s to answer. A lossless priority may then drop. "
                     "Use pfc.headroom: auto, or shorter links.",
                     port_name(check, port), BYTES(configured), BYTES(needed),
                     findings_device_name(check->findings, peer),
                     TIME(check->fabric->ports[peer].settings->pfc.response_time));
}

/* The automatic credit buffer covers two round trips, and up to a quarter of any buffer may be free
 * but not yet advertised. So two thirds of the automatic size keeps the link busy. */
static const char *check_credits(const DesignCheck *check, uint32_t port)
{
    Fabric automatic = *check->fabric;
    automatic.credit_buffer = UNSET;
    Bytes configured = link_credit_buffer(check->fabric, port, check->largest_frame),
          needed = link_credit_buffer(&automatic, port, check->largest_frame) * 2 / 3;
    return !(automatic.credit_based & check->traffic) || configured >= needed
               ? NULL
               : findings_format(
                     check->findings,
                     "%s has %s of credit, and needs about %s to keep its link busy. Use "
                     "credits.buffer: auto, or shorter links.",
                     port_name(check, port), BYTES(configured), BYTES(needed));
}

static const char *check_marking(const DesignCheck *check, uint32_t port)
{
    const Settings *settings = &check->sim->scenario->settings;
    bool has_no_reaction = !any_cc(settings, cc_is_active);
    if (!has_no_reaction && !any_cc(settings, cc_reacts_to_marks))
        return NULL;
    PriorityMask unmarked = design_pfc_priorities(check, port) &
                            (has_no_reaction ? UINT8_MAX : ~check->fabric->ports[port].ever_marked);
    return !unmarked
               ? NULL
               : findings_format(
                     check->findings,
                     "Priority %d is lossless, but %s. Only pauses can slow its senders, "
                     "and they also stop whatever shares their links. Set %s.",
                     __builtin_ctz(unmarked),
                     has_no_reaction ? "no sender reacts to ECN"
                                     : findings_format(check->findings, "%s does not mark it",
                                                       findings_device_name(check->findings, port)),
                     has_no_reaction ? "cc.algorithm: dcqcn" : "ecn.enabled: true");
}

/* Checks that ECN marks before PFC pauses. An egress queue is shallowest at the time of the XOFF
 * when the fewest ingress ports feed it: one port if that is faster, and otherwise two. */
static const char *check_thresholds(const DesignCheck *check, uint32_t port)
{
    const FabricPort *fabric_port = &check->fabric->ports[port];
    PriorityMask both = design_pfc_priorities(check, port) & port_marked_priorities(fabric_port);
    const Switch *sw = network_switch_of(&check->sim->network, fabric_port->device);
    if (!both || !any_cc(&check->sim->scenario->settings, cc_reacts_to_marks))
        return NULL;
    uint32_t fastest = port == sw->ports.first && sw->ports.count > 1;
    for (uint32_t i = 0; i < sw->ports.count; i++)
        fastest = ports_in_fabric(&sw->ports, i)->rate > ports_in_fabric(&sw->ports, fastest)->rate
                      ? i
                      : fastest;
    int feeders = ports_in_fabric(&sw->ports, fastest)->rate > fabric_port->rate ? 1 : 2;
    const Ingress *ingress = &sw->ingress[__builtin_ctz(both)][fastest];
    Threshold threshold = ingress->threshold;
    double depth = fmin(feeders * (double)threshold_at(threshold, sw->pool.size) /
                            (1 + feeders * threshold.alpha),
                        (double)sw->pool.size);
    Bytes kmin = port_ecn(fabric_port, (unsigned)__builtin_ctz(both))->kmin;
    return !ingress->is_lossless || (double)kmin < depth
               ? NULL
               : findings_format(
                     check->findings,
                     "%s marks from %s, but with %s feeding it PFC pauses once it holds "
                     "%s. So pauses come first, and congestion control may never act. "
                     "Lower ecn.kmin and ecn.kmax, or raise the pause threshold "
                     "(pfc.alpha, pfc.xoff) or switch.buffer.",
                     port_name(check, port), BYTES(kmin),
                     feeders == 1 ? "a faster port" : "two ports", BYTES(depth));
}

static bool are_alike(const Fabric *fabric, uint32_t port, uint32_t other)
{
    const FabricPort *one = &fabric->ports[port], *two = &fabric->ports[other];
    return one->device == two->device && one->rate == two->rate && one->delay == two->delay &&
           fabric->ports[one->peer].settings == fabric->ports[two->peer].settings &&
           fabric_overlay_on(fabric, port) == fabric_overlay_on(fabric, other);
}

/* Runs a check on the switch ports. A device's ports of one rate have the same settings, so a port
 * is skipped if its link and its peer are like those of the one before it. */
static void check_switch_ports(const DesignCheck *check, FindingKind kind,
                               const char *(*check_port)(const DesignCheck *check, uint32_t port))
{
    const Fabric *fabric = check->fabric;
    json_t *finding = NULL;
    for (uint32_t port = fabric_first_port_of_node(fabric, fabric->hosts),
                  reported_device = NO_DEVICE;
         port < fabric->port_count; port++) {
        const char *text = fabric->ports[port].device == reported_device ||
                                   (port && are_alike(fabric, port, port - 1))
                               ? NULL
                               : check_port(check, port);
        if (!text)
            continue;
        bool is_first = !finding;
        finding = finding ? finding : design_warn(check, kind, 0, text);
        findings_add_device(check->findings, finding, reported_device = fabric->ports[port].device);
        if (is_first && kind == FINDING_HEADROOM)
            findings_add_link(check->findings, finding, port);
    }
}

void design_check_switch_ports(const DesignCheck *check)
{
    check_switch_ports(check, FINDING_MTU_MISMATCH, check_mtu);
    check_switch_ports(check, FINDING_HEADROOM, check_headroom);
    check_switch_ports(check, FINDING_HEADROOM, check_credits);
    check_switch_ports(check, FINDING_PFC_WITHOUT_ECN, check_marking);
    check_switch_ports(check, FINDING_ECN_ABOVE_PFC, check_thresholds);
}
