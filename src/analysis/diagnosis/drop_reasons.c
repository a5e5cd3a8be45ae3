#include "analysis/diagnosis/drop_reasons.h"

#include "analysis/bottlenecks/bottlenecks.h"

static bool is_lossless(const Diagnosis *diagnosis, const PortActivity *row, uint32_t port)
{
    return diagnosis_settings_at(diagnosis, port, row->first_drop)->pfc.priorities >>
               row->priority &
           1;
}

static DropReason headroom_reason(const Diagnosis *diagnosis, const PortActivity *row)
{
    Findings *findings = diagnosis->findings;
    const Fabric *fabric = diagnosis->fabric;
    uint32_t peer = fabric->ports[row->port].peer;
    const char *name = findings_device_name(findings, peer);
    PortLocation far = diagnosis_locate_port(diagnosis, peer);
    if (!is_lossless(diagnosis, row, peer))
        return (DropReason){
            findings_format(findings,
                            "%s has PFC off in priority %u, so it ignored every pause and "
                            "overran the headroom. Turn PFC on at %s (pfc.enabled, pfc.priorities)",
                            name, row->priority, name),
            peer};
    if (ports_counters(far.ports, far.port, row->priority)->watchdog_trips)
        return (DropReason){
            "its headroom overflowed, since a watchdog had its peer send in spite of "
            "pauses. Cure what tripped that",
            row->port, true};
    Bytes frame = diagnosis->sim->network.rules.largest_frame;
    LikeParts responses = like_parts_compare_responses(fabric);
    bool is_peer_slow = like_parts_usual(&responses, peer) != NO_PORT;
    return (DropReason){
        findings_format(
            findings,
            "its headroom of %s overflowed after a pause. %s takes %s to answer one, so up to %s "
            "can arrive. Use pfc.headroom: auto%s",
            BYTES(headroom_allocated(fabric, row->port, frame)), name,
            TIME(fabric->ports[peer].settings->pfc.response_time),
            BYTES(headroom_needed(fabric, row->port, frame)),
            is_peer_slow
                ? findings_format(findings, ", or find why %s answers later than like parts", name)
                : ""),
        is_peer_slow ? peer : row->port};
}

static DropReason full_queue_reason(const Diagnosis *diagnosis, const PortActivity *row)
{
    Findings *findings = diagnosis->findings;
    if (row->priority == diagnosis->transport->cnp_priority && diagnosis->transport->trims)
        return (DropReason){"so many packets were trimmed that the queue for their headers was "
                            "full too. Start the senders with smaller windows, or "
                            "lengthen the queues (switch.queue_bdp, switch.queue_limit)",
                            row->port};
    bool is_odd = is_lossless(diagnosis, row, diagnosis->fabric->ports[row->port].peer);
    const char *marking = diagnosis_queue_advice(
        diagnosis, diagnosis_marks_at(diagnosis, row->port, row->priority, row->first_drop));
    return (DropReason){
        is_odd
            ? findings_format(findings,
                              "the queue was full, and %s has PFC off in priority %u, though its "
                              "peer has it on. "
                              "Turn it on there (pfc.enabled, pfc.priorities)",
                              findings_device_name(findings, row->port), row->priority)
            : findings_format(
                  findings,
                  "the queue was full, and priority %u is not lossless. %s, or turn PFC on for it "
                  "(pfc.enabled, pfc.priorities)",
                  row->priority, marking),
        row->port};
}

static DropReason no_route_reason(const Diagnosis *diagnosis, const PortActivity *row)
{
    const NetworkState *state =
        &diagnosis->record->states.items[diagnosis_interval_of(diagnosis, row)->state];
    for (size_t i = 0; i < state->conditions.count; i++)
        if (state->conditions.items[i].is_down)
            return (DropReason){
                findings_format(
                    diagnosis->findings,
                    "no route was left to their destination, with links down such as "
                    "that from %s. Mend a link, or add another path",
                    findings_link_name(diagnosis->findings, state->conditions.items[i].port)),
                state->conditions.items[i].port};
    return (DropReason){"the routes did not yet lead to their destination. Reroute sooner",
                        row->port};
}

static DropReason full_nic_reason(const Diagnosis *diagnosis, const PortActivity *row)
{
    if (diagnosis_stalled_seconds(diagnosis, row->port,
                                  diagnosis_interval_of(diagnosis, row)->span) > 0)
        return (DropReason){"the NIC had stalled, and did not pause them. Replace or reset it",
                            row->port, true};
    return (DropReason){
        is_lossless(diagnosis, row, row->port)
            ? "the NIC's own buffer was full. Check its host, and that the switch obeys pauses"
            : "the NIC's own buffer was full, and it has PFC off. Check its host, or turn PFC on",
        row->port};
}

DropReason drop_reason_of(const Diagnosis *diagnosis, const PortActivity *row, DropCause cause)
{
    const Fabric *fabric = diagnosis->fabric;
    uint32_t lower = port_at_lower_end(fabric, row->port);
    switch (cause) {
    case DROP_QUEUE_FULL:
        return full_queue_reason(diagnosis, row);
    case DROP_HEADROOM_FULL:
        return headroom_reason(diagnosis, row);
    case DROP_MTU:
        return (DropReason){
            findings_format(
                diagnosis->findings,
                "its MTU is %lld, and full packets need %lld. Small messages pass, so the link "
                "looks well. Raise switch.mtu there, or lower nic.mtu",
                (long long)fabric->ports[row->port].settings->sw.mtu,
                (long long)diagnosis->sim->network.rules.largest_frame - ETHERNET_BYTES +
                    fabric_overlay_on(fabric, row->port)),
            row->port};
    case DROP_LINK_ERROR:
        return (DropReason){"the link corrupted them. Replace its optics or its cable", lower};
    case DROP_LINK_DOWN:
        return (DropReason){
            "the link was down, and routes still led to it. Mend it, or reroute sooner", lower};
    case DROP_NO_ROUTE:
        return no_route_reason(diagnosis, row);
    case DROP_TTL:
        return (DropReason){
            "their TTL ran out in a routing loop. Remove the static route that closes it",
            row->port};
    case DROP_WATCHDOG:
        return (DropReason){
            "the PFC watchdog had shut the queue. Cure the storm or the deadlock that tripped it",
            row->port, true};
    default:
        return full_nic_reason(diagnosis, row);
    }
}
