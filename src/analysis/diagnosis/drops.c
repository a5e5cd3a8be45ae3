/* Reports dropped packets: for each cause, the port where it dropped most while some traffic ran.
 */
#include "analysis/diagnosis/delay.h"
#include "analysis/diagnosis/drop_reasons.h"

/* The drops of one cause. */
typedef struct Drops {
    DropCause cause;
    int64_t all;               /* on every port */
    int64_t on_paths;          /* on the links that the traffic used */
    const PortActivity *worst; /* the first row of the port that dropped most */
    int64_t at_worst, ports;
} Drops;

/* Which drops are counted: those not yet reported if `delay` is NULL, and otherwise those during
 * `span`. */
typedef struct Selection {
    Diagnosis *diagnosis;
    const Delay *delay;
    Span span;
} Selection;

static int64_t selected_drops(const Selection *selection, const PortActivity *row, DropCause cause)
{
    const Diagnosis *diagnosis = selection->diagnosis;
    bool is_selected =
        selection->delay
            ? diagnosis_is_during(diagnosis, row, selection->span) &&
                  row->first_drop <= selection->span.to
            : !(diagnosis->reported_drops[row - diagnosis->record->activity.items] >> cause & 1);
    return is_selected ? row->drops[cause] : 0;
}

static int64_t drops_at(const Selection *selection, uint32_t port, DropCause cause,
                        const PortActivity **first)
{
    int64_t drops = 0;
    FOR_EACH_ACTIVITY(row, selection->diagnosis->record, port)
        if (selected_drops(selection, row, cause)) {
            drops += row->drops[cause];
            *first = row;
        }
    return drops;
}

/* A packet with no route is counted on a port that it never reached. */
static bool is_on_paths(const Selection *selection, uint32_t port, DropCause cause)
{
    const Delay *delay = selection->delay;
    return !delay || cause == DROP_NO_ROUTE || delay->uses[port] ||
           delay->uses[selection->diagnosis->fabric->ports[port].peer];
}

static Drops count_drops(const Selection *selection, DropCause cause)
{
    Drops drops = {cause};
    for (uint32_t port = 0; port < selection->diagnosis->fabric->port_count; port++) {
        const PortActivity *first = NULL;
        int64_t count = drops_at(selection, port, cause, &first);
        drops.all += count;
        drops.ports += count > 0;
        if (!count || !is_on_paths(selection, port, cause))
            continue;
        drops.on_paths += count;
        drops.worst = count > drops.at_worst ? first : drops.worst;
        drops.at_worst = max_i64(drops.at_worst, count);
    }
    return drops;
}

static const char *recovery_text(const Delay *delay)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    const Transport *transport = diagnosis->transport;
    const TrafficEntry *traffic = delay->traffic;
    Findings *findings = diagnosis->findings;
    LossRecord sum = {0};
    for (uint32_t i = traffic->first_queue_pair; i < traffic->end_queue_pair; i++)
        sum = (LossRecord){sum.resent + transport->losses[i].resent,
                           sum.timeouts + transport->losses[i].timeouts,
                           sum.waited + transport->losses[i].waited};
    uint32_t failed = traffic->failed_queue_pair;
    return findings_format(
        findings, " %s sent %s again%s.%s",
        findings_capitalize(findings, diagnosis_traffic_name(diagnosis, traffic)),
        findings_format_count(findings, (double)sum.resent, "packet"),
        sum.timeouts
            ? findings_format(findings, ", and had %s of %s (%s)",
                              findings_format_count(findings, (double)sum.timeouts, "timeout"),
                              TIME(sum.waited / sum.timeouts),
                              queue_pair_view(transport, traffic->first_queue_pair).timeout_key)
            : "",
        failed == NO_INDEX
            ? ""
            : findings_format(findings,
                              " Its queue pair from %s to %s made no progress after %s, and ran "
                              "out of retries.",
                              diagnosis->fabric->devices[transport->receivers[failed].from].name,
                              diagnosis->fabric->devices[transport->senders[failed].to].name,
                              TIME(transport->losses[failed].stuck_since)));
}

/* Adds the other links that dropped at least a tenth as much to `where`, or their names to `names`.
 */
static void list_other_links(const Selection *selection, const Drops *drops, json_t *finding,
                             json_t *names)
{
    Diagnosis *diagnosis = selection->diagnosis;
    for (uint32_t port = 0; port < diagnosis->fabric->port_count; port++) {
        const PortActivity *first;
        if (10 * drops_at(selection, port, drops->cause, &first) < drops->at_worst ||
            port == drops->worst->port || port == diagnosis->fabric->ports[drops->worst->port].peer)
            continue;
        if (finding)
            findings_add_link(diagnosis->findings, finding, port);
        else
            findings_add_name(diagnosis->findings, names,
                              findings_link_name(diagnosis->findings, port));
    }
}

static void report_drops(const Selection *selection, const Drops *drops, Finding finding)
{
    Diagnosis *diagnosis = selection->diagnosis;
    Findings *findings = diagnosis->findings;
    uint32_t port = drops->worst->port;
    DropReason reason = drop_reason_of(diagnosis, drops->worst, drops->cause);
    json_t *others = json_array();
    list_other_links(selection, drops, NULL, others);
    const char *elsewhere = drops->ports == 1
                                ? ""
                                : findings_format(findings, ", of %lld on %lld ports%s%s",
                                                  (long long)drops->all, (long long)drops->ports,
                                                  json_array_size(others) ? " that include " : "",
                                                  findings_name_list(findings, others));
    json_decref(others);
    const char *text = findings_format(
        findings, "%s dropped %s at its port to %s%s: %s.%s", findings_device_name(findings, port),
        findings_format_count(findings, (double)drops->at_worst, "packet"),
        findings_device_name(findings, diagnosis->fabric->ports[port].peer), elsewhere, reason.text,
        selection->delay ? recovery_text(selection->delay) : "");
    finding.kind = drops->cause == DROP_MTU ? FINDING_MTU_MISMATCH : FINDING_PACKET_LOSS;
    finding.dedup_key = drops->cause;
    json_t *json = selection->delay
                       ? diagnosis_add_finding(diagnosis, selection->delay->traffic, finding, text)
                       : findings_add(findings, finding, text);
    findings_add_link(findings, json, reason.port);
    findings_add_link(findings, json, port);
    list_other_links(selection, drops, json, NULL);
    for (size_t i = 0; i < diagnosis->record->activity.count; i++)
        if (selected_drops(selection, &diagnosis->record->activity.items[i], drops->cause))
            diagnosis->reported_drops[i] |= 1U << drops->cause;
}

static void report_late_acks(const Delay *delay, Finding finding)
{
    const Transport *transport = delay->diagnosis->transport;
    const TrafficEntry *traffic = delay->traffic;
    Findings *findings = delay->diagnosis->findings;
    uint32_t worst = traffic->first_queue_pair;
    for (uint32_t i = worst; i < traffic->end_queue_pair; i++)
        worst = transport->losses[i].resent > transport->losses[worst].resent ? i : worst;
    bool has_timeouts = transport->losses[worst].timeouts > 0;
    finding.at = has_timeouts ? transport->losses[worst].stuck_since : traffic->span.from;
    const char *text =
        transport->losses[worst].trimmed && !has_timeouts
            ? findings_format(findings,
                              "Full queues trimmed packets, and with %s each cost many more.%s Use "
                              "nic.recovery: selective.",
                              queue_pair_view(transport, worst).recovery, recovery_text(delay))
            : findings_format(
                  findings,
                  "Nothing was dropped on its paths, but %s that senders took their packets for "
                  "lost.%s %s",
                  has_timeouts ? "ACKs came so late" : "packets came so far out of order",
                  recovery_text(delay),
                  has_timeouts ? "Lengthen that timeout." : "Lengthen nic.reorder_timeout.");
    json_t *json = diagnosis_add_finding(delay->diagnosis, traffic, finding, text);
    findings_add_device(findings, json, transport->receivers[worst].from);
}

/* Returns the cause of the drops that ended a failed queue pair's retries, or DROP_CAUSES. */
static DropCause fatal_cause(const Delay *delay)
{
    const TrafficEntry *traffic = delay->traffic;
    const LossRecord *losses = &delay->diagnosis->transport->losses[traffic->failed_queue_pair];
    Selection since = {delay->diagnosis, delay, {losses->stuck_since, traffic->span.to}};
    Drops most = {DROP_CAUSES};
    for (DropCause cause = 0; cause < DROP_CAUSES; cause++) {
        Drops drops = count_drops(&since, cause);
        most = drops.on_paths > most.on_paths ? drops : most;
    }
    return most.cause;
}

static bool has_stalled_end(const Delay *delay, uint32_t queue_pair, Span span)
{
    const Transport *transport = delay->diagnosis->transport;
    return fmax(diagnosis_stalled_seconds(delay->diagnosis,
                                          transport_data_port(transport, queue_pair), span),
                diagnosis_stalled_seconds(delay->diagnosis,
                                          transport_reply_port(transport, queue_pair), span)) >
           seconds_of(span.to - span.from) / 2;
}

double delay_report_drops(const Delay *delay)
{
    TrafficEntry *traffic = delay->traffic;
    uint32_t failed = traffic->failed_queue_pair;
    if (delay->lost <= 0 && failed == NO_INDEX)
        return 0;
    Selection selection = {delay->diagnosis, delay, traffic->span};
    Drops drops[DROP_CAUSES];
    int64_t all = 0;
    for (DropCause cause = 0; cause < DROP_CAUSES; cause++)
        all += (drops[cause] = count_drops(&selection, cause)).on_paths;
    DropCause fatal = failed == NO_INDEX ? DROP_CAUSES : fatal_cause(delay);
    Time stuck =
        failed == NO_INDEX ? NEVER : delay->diagnosis->transport->losses[failed].stuck_since;
    traffic->has_failed_by_stall =
        failed != NO_INDEX &&
        (has_stalled_end(
             delay, failed,
             (Span){stuck, min_i64(stuck + delay->diagnosis->transport->losses[failed].waited,
                                   traffic->span.to)}) ||
         (delay->stalled > 0 &&
          (fatal == DROP_CAUSES ||
           drop_reason_of(delay->diagnosis, drops[fatal].worst, fatal).follows_stall)));
    bool ends_run = failed != NO_INDEX && !traffic->has_failed_by_stall;
    double on_down_links = 0, after_stall = 0;
    for (DropCause cause = 0; cause < DROP_CAUSES; cause++) {
        if (!drops[cause].worst)
            continue;
        double cost = delay->lost * (double)drops[cause].on_paths / (double)all;
        on_down_links += cause == DROP_LINK_DOWN || cause == DROP_NO_ROUTE ? cost : 0;
        after_stall +=
            drop_reason_of(delay->diagnosis, drops[cause].worst, cause).follows_stall ? cost : 0;
        report_drops(
            &selection, &drops[cause],
            ends_run && cause == fatal
                ? (Finding){.cost = INFINITY, .at = stuck}
                : (Finding){.cost = cost,
                            .at = max_i64(drops[cause].worst->first_drop, traffic->span.from)});
    }
    if (!all && delay->stalled > 0)
        after_stall += delay->lost;
    else if (ends_run ? fatal == DROP_CAUSES
                      : !all && delay->lost > SIGNIFICANT_FRACTION * traffic->elapsed)
        report_late_acks(
            delay, (Finding){FINDING_PACKET_LOSS, DROP_CAUSES, ends_run ? INFINITY : delay->lost});
    traffic->after_stall += after_stall;
    traffic->stalled += after_stall;
    return on_down_links;
}

void diagnose_other_drops(Diagnosis *diagnosis)
{
    Selection rest = {diagnosis};
    unsigned causes = 0;
    for (size_t i = 0; i < diagnosis->record->activity.count; i++)
        for (DropCause cause = 0; cause < DROP_CAUSES; cause++)
            causes |=
                (unsigned)(selected_drops(&rest, &diagnosis->record->activity.items[i], cause) > 0)
                << cause;
    FOR_EACH_BIT(cause, causes) {
        Drops drops = count_drops(&rest, cause);
        report_drops(&rest, &drops,
                     (Finding){.at = drops.worst->first_drop,
                               .span = diagnosis_interval_of(diagnosis, drops.worst)->span});
    }
}
