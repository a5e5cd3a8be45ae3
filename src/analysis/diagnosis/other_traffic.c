/* The bytes of other traffic that met a traffic entry. Within an interval of the record, each other
 * entry is taken to have sent at an even rate. Links are shared fairly, so no other flow or job
 * counts for more time on its NICs than the entry needed on its own. */
#include "analysis/diagnosis/delay.h"

#include <stdlib.h>

/* The seconds that a flow's bytes or a step's iterations need on their NICs. */
static double nic_seconds(const Diagnosis *diagnosis, const TrafficEntry *traffic, size_t part,
                          double amount)
{
    if (traffic->job)
        return amount *
               bounds_network(traffic->job->steps.items[part - traffic->first_part].bounds);
    uint32_t port = transport_data_port(diagnosis->transport, traffic->first_queue_pair);
    return seconds_at(amount, diagnosis->fabric->ports[port].rate * diagnosis->fabric->planes);
}

static double all_nic_seconds(const Diagnosis *diagnosis, const TrafficEntry *traffic,
                              const double *amounts)
{
    double seconds = 0;
    for (size_t part = traffic->first_part; part < traffic->end_part; part++)
        seconds += nic_seconds(diagnosis, traffic, part, amounts[part]);
    return seconds;
}

/* Adds to `amounts`, by part, what each entry got done in an interval while `span` lasted. */
static void add_interval(const Diagnosis *diagnosis, const Interval *interval, Span span,
                         double *amounts)
{
    const TrafficEntry *other = diagnosis->entries.items;
    for (size_t i = interval->first_progress; i < interval->end_progress; i++) {
        const ProgressRow *row = &diagnosis->record->progress.items[i];
        while (row->part >= other->end_part)
            other++;
        Span ran = {max_i64(other->span.from, interval->span.from),
                    min_i64(other->span.to, interval->span.to)};
        if (ran.from < ran.to)
            amounts[row->part] +=
                row->amount * overlap_seconds(ran, span) / seconds_of(ran.to - ran.from);
    }
}

/* The share of its time for which the entry communicated. */
static double duty_of(const Delay *delay)
{
    double busy = 0;
    for (size_t i = 0; i < delay->steps.count; i++)
        busy += delay->steps.items[i].busy;
    return fmin(busy / delay->traffic->elapsed, 1);
}

/* Whether both are flows of one item of `flows`, from one NIC. */
static bool shares_item_and_sender(const Diagnosis *diagnosis, const TrafficEntry *one,
                                   const TrafficEntry *other)
{
    const FlowRecord *flows = diagnosis->sim->results.flows.items;
    const Receiver *receivers = diagnosis->transport->receivers;
    return !one->job && !other->job &&
           flows[one->first_part].entry == flows[other->first_part].entry &&
           receivers[one->first_part].from == receivers[other->first_part].from;
}

double delay_load_others(Delay *delay, uint32_t state)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    const Record *record = diagnosis->record;
    const TrafficEntry *traffic = delay->traffic, *entries = diagnosis->entries.items;
    Loads *loads = bottlenecks_reset(&delay->bottlenecks->others);
    double *amounts = calloc(entries[diagnosis->entries.count - 1].end_part + 1, sizeof *amounts);
    if (!amounts) {
        diagnosis->findings->failed = true;
        return 0;
    }
    for (size_t i = 0; i < record->intervals.count; i++)
        if (record->intervals.items[i].state == state &&
            overlap_seconds(record->intervals.items[i].span, traffic->span) > 0)
            add_interval(diagnosis, &record->intervals.items[i], traffic->span, amounts);
    double own = all_nic_seconds(diagnosis, traffic, amounts), duty = duty_of(delay), beside = 0;
    for (const TrafficEntry *other = entries; other < entries + diagnosis->entries.count; other++) {
        double seconds = all_nic_seconds(diagnosis, other, amounts);
        if (seconds > 0 && !other->job && !traffic->job &&
            diagnosis->transport->senders[other->first_part].to ==
                diagnosis->transport->senders[traffic->first_part].to)
            delay->receiver_busy += seconds;
        if (seconds == 0 || other == traffic)
            continue;
        /* Jobs that start together may stay in step, so one may meet all of another's bytes. */
        double share = fmin(own / seconds, other->job ? 1 : duty);
        for (size_t i = 0; other->job && i < other->job->steps.count; i++)
            loads_add_step(loads, &diagnosis->sim->workload.jobs.communicators,
                           &other->job->steps.items[i], share * amounts[other->first_part + i]);
        if (!other->job)
            loads_add_payload(loads, diagnosis->transport, other->first_queue_pair,
                              share * amounts[other->first_part]);
        if (shares_item_and_sender(diagnosis, traffic, other))
            beside += loads->bytes[other->first_queue_pair];
    }
    free(amounts);
    if (beside == 0)
        return 0;
    /* With several links, the flow itself already has one of them. */
    uint32_t nic = diagnosis->transport->receivers[traffic->first_queue_pair].from;
    double planes = diagnosis->fabric->planes,
           links = diagnosis->fabric->devices[nic].port_count / planes;
    Rate rate = network_view_healthy_usable_rate(&diagnosis->view,
                                                 diagnosis->fabric->devices[nic].first_port);
    return fmax((seconds_at(beside / planes, rate) + own) / links - own, 0);
}
