/* Microbursts: reports the deepest queue of each interval of the record, if it filled and drained
 * too quickly for polling of a switch's counters to show it. */
#include "analysis/diagnosis/diagnosis.h"

/* A microburst takes at least MIN_DRAIN_S to drain, and stays above half its peak for at most
 * MAX_DURATION_S. */
#define MIN_DRAIN_S 20e-6
#define MAX_DURATION_S 1e-3

/* A burst is reported only if its queueing delay is at least this fraction of the communication
 * time of some traffic that crossed the queue. */
#define SIGNIFICANT_WAIT_FRACTION 0.2

/* Returns some traffic that waited in the queue for a significant share of its time, or NULL. */
static const TrafficEntry *delayed_traffic(Diagnosis *diagnosis, const PortActivity *row,
                                           double drain)
{
    diagnosis_view_state(diagnosis, diagnosis_interval_of(diagnosis, row)->state);
    for (const TrafficEntry *traffic = diagnosis->entries.items;
         traffic < diagnosis->entries.items + diagnosis->entries.count; traffic++) {
        if (!span_contains(traffic->span, row->peak_at) ||
            traffic_entry_delay(traffic) < drain / 2 ||
            drain * (traffic->job ? (double)traffic->job->settings->iterations : 1) <
                SIGNIFICANT_WAIT_FRACTION * (traffic->elapsed - traffic->compute))
            continue;
        for (uint32_t i = traffic->first_queue_pair; i < traffic->end_queue_pair; i++) {
            TrafficPath path;
            network_view_trace(&diagnosis->view, diagnosis->view.routes, i, false, &path);
            if (!diagnosis->transport->senders[i].is_control &&
                traffic_path_crosses(&path, row->port))
                return traffic;
        }
    }
    return NULL;
}

/* The port's bytes of the whole run, as a load over a polling period. */
static double percent_busy(const Diagnosis *diagnosis, uint32_t port, double period)
{
    PortLocation location = diagnosis_locate_port(diagnosis, port);
    Span traffic = diagnosis->sim->results.traffic;
    double bytes = 0;
    FOR_EACH_BIT(priority, diagnosis->sim->network.rules.in_use)
        bytes += (double)location.ports->tx_queues[priority][location.port].tx_bytes;
    return 100 * seconds_at(bytes, diagnosis->fabric->ports[port].rate) /
           fmax(period, seconds_of(traffic.to - traffic.from));
}

static void report_microburst(const Diagnosis *diagnosis, const TrafficEntry *traffic,
                              const PortActivity *row, double drain, double duration)
{
    Findings *findings = diagnosis->findings;
    uint32_t port = row->port;
    Bytes peak = row->peak;
    double in_second = percent_busy(diagnosis, port, 1),
           in_five_minutes = percent_busy(diagnosis, port, 300);
    json_t *json = diagnosis_add_finding(
        diagnosis, traffic, (Finding){FINDING_MICROBURST, 0, drain, row->peak_at},
        findings_format(findings,
                        "The queue from %s peaked at %s, a wait of %s, and was above half of that "
                        "for only %s. Polling would miss it: "
                        "all that the port sent in the run shows as %s%% load over 1 s and "
                        "%s%% over 5 min, and a "
                        "look at the queue each second has "
                        "%s%% odds of seeing it. Watch buffer watermarks instead; to flatten it, "
                        "stagger the senders or set nic.window.",
                        findings_link_name(findings, port), BYTES(peak), SECONDS(drain),
                        SECONDS(duration), format_digits(in_second, 2).text,
                        format_digits(in_five_minutes, 2).text,
                        format_digits(100 * duration, 2).text));
    findings_add_link(findings, json, port);
    findings_set(findings, json, "peak_bytes", json_integer(peak));
    findings_set(findings, json, "load_over_1s", json_real(in_second / 100));
    findings_set(findings, json, "load_over_5min", json_real(in_five_minutes / 100));
}

static void check_queue(Diagnosis *diagnosis, const PortActivity *row)
{
    PortLocation location = diagnosis_locate_port(diagnosis, row->port);
    const QueueGauge *gauge = &location.sw->egress[row->priority][location.port].gauge;
    double drain = seconds_at((double)row->peak, diagnosis->fabric->ports[row->port].rate),
           duration = seconds_of(gauge_time_above(gauge, row->peak / 2));
    /* A burst is not known to be brief if it has not drained yet, or if it peaked before the
     * measured span. */
    if (seconds_of(row->pauses.longest) > drain || drain < MIN_DRAIN_S ||
        duration > MAX_DURATION_S || gauge->depth >= row->peak / 2 ||
        row->peak_at < diagnosis->sim->scenario->settings.measure.from)
        return;
    const TrafficEntry *traffic = delayed_traffic(diagnosis, row, drain);
    if (traffic)
        report_microburst(diagnosis, traffic, row, drain, duration);
}

void diagnose_microbursts(Diagnosis *diagnosis)
{
    const PortActivity *rows = diagnosis->record->activity.items, *deepest = NULL;
    size_t count = diagnosis->record->activity.count;
    for (size_t i = 0; i < count; i++) {
        deepest = rows[i].peak > (deepest ? deepest->peak : 0) ? &rows[i] : deepest;
        if (deepest && (i + 1 == count || rows[i + 1].interval != rows[i].interval)) {
            check_queue(diagnosis, deepest);
            deepest = NULL;
        }
    }
}
