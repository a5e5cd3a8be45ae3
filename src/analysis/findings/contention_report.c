#include "analysis/findings/contention.h"

/* The deepest that a port's queue was in the subject's priorities, and when. */
static Bytes peak_of(const Inquiry *inquiry, const Subject *subject, const Contention *contention,
                     uint32_t port, Time *at)
{
    Site site = inquiry_site(inquiry, port);
    Bytes peak = 0;
    *at = subject->span.from;
    FOR_EACH_BIT(priority, contention->loads[port].own_priorities)
        if (site.sw->egress[priority][site.port].gauge.peak > peak) {
            peak = site.sw->egress[priority][site.port].gauge.peak;
            *at = site.ports->lanes[priority][site.port].peak_at;
        }
    *at = span_holds(subject->span, *at) ? *at : subject->span.from;
    return peak;
}

static void report_incast(const Inquiry *inquiry, const Subject *subject,
                          const Contention *contention, double unhindered)
{
    Findings *findings = inquiry->findings;
    uint32_t port = contention->receiver.port, gpu = fabric_peer_device(inquiry->fabric, port);
    Finding finding = {FINDING_INCAST, gpu, contention->receiver.seconds - unhindered};
    Bytes peak = peak_of(inquiry, subject, contention, port, &finding.at);
    json_t *json = findings_add(
        findings, finding,
        findings_text(findings,
                      "%s converged on gpu%u. Its %s link needed %s for them, and its queue "
                      "reached %s; %s would need %s by itself. "
                      "No fabric can widen that link: stagger the senders, or give them more "
                      "receivers. ECN thresholds and "
                      "nic.window decide only where the bytes wait.",
                      findings_count(findings, contention->loads[port].queue_pairs, "flow"), gpu,
                      RATE(inquiry->fabric->ports[port].rate),
                      SECONDS(contention->receiver.seconds), BYTES(peak),
                      inquiry_subject_name(inquiry, subject), SECONDS(unhindered)));
    findings_add_link(findings, json, inquiry->fabric->ports[port].peer);
}

/* Without the narrow link nothing would have been marked, so it is charged for DCQCN's reaction
 * too, unless that was out of all proportion. */
static double with_reaction(double cost, double throttling)
{
    return cost + fmin(throttling, 3 * cost);
}

static void report_oversubscription(const Inquiry *inquiry, const Subject *subject,
                                    const Contention *contention, double unhindered,
                                    double throttling)
{
    Findings *findings = inquiry->findings;
    const Fabric *fabric = inquiry->fabric;
    uint32_t port = contention->inner.port;
    Finding finding = {FINDING_OVERSUBSCRIBED,
                       (uint32_t)device_tier(&fabric->devices[contention->hub]),
                       with_reaction(contention->ways_seconds - unhindered, throttling)};
    peak_of(inquiry, subject, contention, port, &finding.at);
    const char *links =
        contention->ways == 1
            ? findings_text(findings, "The link from %s", findings_link_name(findings, port))
            : findings_text(findings, "The %u links %s %s%s", contention->ways,
                            contention->hub == fabric->ports[port].device ? "out of" : "into",
                            fabric->devices[contention->hub].name,
                            contention->ways > fabric->devices[contention->hub].port_count
                                ? " and its like"
                                : "");
    json_t *json = findings_add(
        findings, finding,
        findings_text(findings,
                      "%s (%s) needed %s for the traffic that had to cross there, %.2f times the "
                      "%s that %s needs of its NICs. "
                      "Add capacity there (topology.oversubscription), or keep the traffic within "
                      "a leaf or a rail%s.",
                      links, RATE(contention->ways_rate), SECONDS(contention->ways_seconds),
                      contention->ways_seconds / unhindered, SECONDS(unhindered),
                      inquiry_subject_name(inquiry, subject),
                      subject->job && subject->job->settings->placement != PLACEMENT_PACKED
                          ? ", as placement: packed does for a ring"
                          : ""));
    findings_add_place(findings, json, contention->hub);
    findings_add_link(findings, json, port);
}

static void report_collision(const Inquiry *inquiry, const Subject *subject,
                             const Contention *contention, double even, double throttling)
{
    Findings *findings = inquiry->findings;
    uint32_t port = contention->inner.port;
    Finding finding = {FINDING_ECMP_COLLISION, port,
                       with_reaction(contention->inner.seconds - even, throttling)};
    peak_of(inquiry, subject, contention, port, &finding.at);
    json_t *json = findings_add(
        findings, finding,
        findings_text(findings,
                      "ECMP put %s on the link from %s, where the %u equal links have %.2g on "
                      "average. It needed %s; "
                      "with an even spread, %s would need %s. Use routing: spray%s. Another seed "
                      "only moves the collisions.",
                      findings_count(findings, contention->loads[port].queue_pairs, "queue pair"),
                      findings_link_name(findings, port), contention->ways,
                      contention->ways_queue_pairs / contention->ways,
                      SECONDS(contention->inner.seconds), inquiry_subject_name(inquiry, subject),
                      SECONDS(even), subject->job ? ", or more queue_pairs" : ""));
    findings_add_link(findings, json, port);
}

/* Each cause is charged for what it adds to those before it. */
void contention_report(const Inquiry *inquiry, const Subject *subject, const Contention *contention,
                       double throttling)
{
    double notable = NOTABLE_SHARE * subject->took;
    double unhindered = fmax(subject->alone - subject->compute, contention->sender.seconds);
    /* Behind a narrower link, the senders never get to crowd the receiver's. */
    if (contention->receiver.seconds - unhindered > notable &&
        contention->receiver.seconds > contention->inner.seconds - notable &&
        contention->loads[contention->receiver.port].queue_pairs > 1)
        report_incast(inquiry, subject, contention, unhindered);
    unhindered = fmax(unhindered, contention->receiver.seconds);
    double even = fmax(unhindered, contention->ways_seconds);
    bool is_narrow = even - unhindered > notable;
    if (is_narrow)
        report_oversubscription(inquiry, subject, contention, unhindered, throttling);
    if (contention->inner.seconds - even > notable && contention->ways > 1)
        report_collision(inquiry, subject, contention, even, is_narrow ? 0 : throttling);
}
