#include "analysis/diagnosis/contention_text.h"

/* Ports whose times are within this share of the worst count as equally loaded. */
#define EQUAL 0.02

static uint32_t queue_pairs_on(const CauseWriter *writer, uint32_t port)
{
    Bottlenecks *bottlenecks = writer->delay->bottlenecks;
    return writer_own_ports(writer, 0)->queue_pairs[port] +
           bottlenecks_loads(bottlenecks, &bottlenecks->others, writer->gain.removed)
               ->queue_pairs[port];
}

static size_t count_equally_loaded(const CauseWriter *writer)
{
    const Loads *own = writer_own_ports(writer, 0);
    PortPlace place = port_place(writer->fabric, writer->gain.before.port);
    size_t count = 0;
    for (size_t i = 0; i < own->loaded.count; i++)
        count += port_place(writer->fabric, own->loaded.items[i]) == place &&
                 writer_seconds_on(writer, own->loaded.items[i]) >=
                     (1 - EQUAL) * writer->gain.before.seconds;
    return count;
}

static const char *collision_advice(const CauseWriter *writer)
{
    const TrafficEntry *traffic = writer->delay->traffic;
    int routing = writer->view->sim->scenario->settings.routing;
    QueuePairView view = queue_pair_view(writer->view->transport, traffic->first_queue_pair);
    if (routing == ROUTING_ADAPTIVE && view.is_multipath)
        return "Adaptive routing sees only a switch's own queues, and not those further on. Use "
               "routing: spray.";
    if (routing == ROUTING_FLOWLET)
        return "Use routing: adaptive, or a shorter switch.flowlet_gap.";
    return findings_format(writer->findings,
                           "Use routing: %s%s. Another seed only moves the collisions.",
                           view.routings_that_spread, traffic->job ? ", or more queue_pairs" : "");
}

void describe_collision(CauseWriter *writer)
{
    Bottlenecks *bottlenecks = writer->delay->bottlenecks;
    uint32_t port = writer->gain.before.port;
    size_t equal = count_equally_loaded(writer);
    writer_add_link(writer, port);
    writer->text.facts = findings_format(
        writer->findings,
        "ECMP put %s, of %s, on the link from %s, where an even spread would put %s.%s %s",
        BYTES(bottlenecks_bytes(bottlenecks, writer->gain.removed, port)),
        findings_format_count(writer->findings, queue_pairs_on(writer, port), "queue pair"),
        findings_link_name(writer->findings, port),
        BYTES(bottlenecks_bytes(bottlenecks, writer->gain.removed | CAUSE_BIT(CAUSE_COLLISION),
                                port)),
        equal > 1 ? findings_format(
                        writer->findings, " %s had as much.",
                        findings_format_count(writer->findings, (double)equal - 1, "other link"))
                  : "",
        writer_comparison(writer, "with an even spread"));
    writer->text.advice = collision_advice(writer);
}

static const char *capacity_advice(const CauseWriter *writer, uint32_t port)
{
    const Job *job = writer->delay->traffic->job;
    const Fabric *fabric = writer->fabric;
    uint32_t upper = fabric->ports[port_at_lower_end(fabric, port)].peer;
    int tier = device_tier(&fabric->devices[fabric->ports[upper].device]),
        kind = writer->view->sim->scenario->settings.topology.kind;
    if (tier == TIER_LEAF || kind == TOPOLOGY_CUSTOM)
        return "Add links or faster ones there, or place the traffic so that less of it crosses.";
    return findings_format(
        writer->findings,
        "Add capacity there (topology.%soversubscription), or keep the traffic within a %s%s.",
        tier == TIER_CORE ? "core_" : "", tier == TIER_CORE ? "pod" : "leaf or a rail",
        job && job->settings->placement != PLACEMENT_PACKED
            ? ", as placement: packed does for a ring"
            : "");
}

/* The leaf or the pod whose uplinks include a port's link, or NO_DEVICE for a link within a tier.
 */
static uint32_t subtree_below(const CauseWriter *writer, uint32_t port)
{
    const Fabric *fabric = writer->fabric;
    uint32_t lower = port_at_lower_end(fabric, port), device = fabric->ports[lower].device,
             height = fabric->devices[device].height;
    return height == fabric->devices[fabric_peer_device(fabric, lower)].height ||
                   height > SUBTREE_LEVELS
               ? NO_DEVICE
               : writer->view->sim->topology.subtrees.subtree_of[height - 1][device];
}

/* Lists the leaves or pods whose uplinks were as full as those of `port`, and returns how many. */
static size_t list_equal_subtrees(CauseWriter *writer, uint32_t port, uint32_t height)
{
    const Fabric *fabric = writer->fabric;
    const Loads *own = writer_own_ports(writer, 0);
    IndexMap seen = {0};
    writer_add_device(writer, fabric->ports[port_at_lower_end(fabric, port)].device);
    for (size_t i = 0; i < own->loaded.count; i++) {
        uint32_t each = own->loaded.items[i], index = 0,
                 device = fabric->ports[port_at_lower_end(fabric, each)].device;
        if (fabric->devices[device].height != height || subtree_below(writer, each) == NO_DEVICE ||
            writer_seconds_on(writer, each) < (1 - EQUAL) * writer->gain.before.seconds)
            continue;
        writer->findings->failed |=
            !index_map_find_or_add(&seen, subtree_below(writer, each), &index);
        writer_add_device(writer, device);
    }
    size_t count = seen.count;
    index_map_free(&seen);
    return count;
}

void describe_oversubscription(CauseWriter *writer)
{
    const Fabric *fabric = writer->fabric;
    Findings *findings = writer->findings;
    uint32_t port = writer->gain.before.port, lower = port_at_lower_end(fabric, port),
             subtree = subtree_below(writer, port),
             height = fabric->devices[fabric->ports[lower].device].height;
    const char *links =
        findings_format(findings, "The link from %s (%s) was full.",
                        findings_link_name(findings, port), RATE(fabric->ports[port].rate));
    if (subtree != NO_DEVICE) {
        size_t equal = list_equal_subtrees(writer, port, height);
        Label capacity =
            format_rate(writer->view->sim->topology.subtrees.uplink_capacity[height - 1][subtree]);
        links =
            equal > 1
                ? findings_format(findings, "The uplinks of %zu %s (%s each) were equally full.",
                                  equal, height > 1 ? "pods" : "leaves", capacity.text)
                : findings_format(findings, "The uplinks of %s%s (%s) were full, %s.",
                                  height > 1 ? "the pod of " : "", writer_name_at(writer, lower),
                                  capacity.text, lower == port ? "going up" : "coming down");
        writer->text.key = height;
    }
    writer_add_link(writer, port);
    writer->text.facts = findings_format(findings, "%s %s", links,
                                         writer_comparison(writer, "on a non-blocking fabric"));
    writer->text.advice = capacity_advice(writer, port);
}

void describe_incast(CauseWriter *writer)
{
    Findings *findings = writer->findings;
    uint32_t port = writer->gain.before.port, nic = port_at_lower_end(writer->fabric, port);
    uint32_t planes = writer->fabric->planes;
    Rate rate = planes * writer->fabric->ports[port].rate,
         usable = planes * fabric_usable_rate(writer->fabric, port);
    size_t equal = count_equally_loaded(writer) / planes;
    bool is_incast = writer->gain.cause == CAUSE_INCAST;
    writer_add_link(writer, nic);
    writer->text.key = writer->fabric->ports[nic].device;
    writer->text.facts = findings_format(
        findings, "%s %s %s, whose %s %s%s.%s %s",
        findings_format_count(findings, queue_pairs_on(writer, port),
                              writer->delay->traffic->job ? "queue pair" : "flow"),
        nic == port ? "left from" : "converged on", writer_name_at(writer, nic),
        planes > 1 ? "planes carry" : "link carries", RATE(rate),
        usable < rate ? findings_format(findings, " and whose host moves %s", RATE(usable)) : "",
        equal > 1 ? findings_format(findings, " %s had as much.",
                                    findings_format_count(findings, (double)equal - 1, "other NIC"))
                  : "",
        writer_comparison(writer, "alone"));
    writer->text.advice =
        is_incast
            ? "No fabric can widen that link: stagger the senders, or give them more receivers."
            : "Run the other traffic at another time or from another NIC, or favour one with qos.";
}

void describe_bursts(CauseWriter *writer, CongestedPort congested)
{
    Findings *findings = writer->findings;
    writer_add_link(writer, congested.port);
    writer->text.facts = findings_format(
        findings,
        "The link from %s had room on average. But bursts met there while %s used it, and %s.",
        findings_link_name(findings, congested.port), writer->subject,
        congested.marks
            ? findings_format(findings, "it marked %s",
                              findings_format_count(findings, (double)congested.marks, "packet"))
            : findings_format(findings, "its queue reached %s", BYTES(congested.peak)));
    writer->text.advice = writer->gain.cause == CAUSE_COLLISION
                              ? collision_advice(writer)
                              : capacity_advice(writer, congested.port);
}
