/* Explains why traffic took longer than it would alone. This covers each job, and the most delayed
 * flow of each item of the scenario's `flows` list. */
#include "analysis/diagnosis/delay.h"

#include <stdlib.h>

enum { MAX_FLOWS_EXPLAINED = 16 };

/* Open-loop flows, which arrive at random, always overlap now and then. They are reported only if
 * their overall slowdown exceeds this factor, or if they met a fault. */
#define SIGNIFICANT_OPEN_LOOP_SLOWDOWN 2

static void explain(const Delay *blank, TrafficEntry *traffic)
{
    Delay delay = *blank;
    delay.traffic = traffic;
    memset(delay.uses, 0, delay.diagnosis->fabric->port_count);
    delay_measure_steps(&delay);
    if (delay.diagnosis->findings->arena.failed)
        return;
    delay_add_evidence(&delay);
    delay_charge(&delay);
    delay_report_causes(&delay, delay_report_drops(&delay));
    delay_report_slow_gpus(&delay);
    delay_report_unexplained(&delay);
}

/* A link that was built slow is part of the ideal time, so the traffic on it does not look late. */
static double hidden_delay(const Diagnosis *diagnosis, const TrafficEntry *traffic)
{
    const NetworkView *view = &diagnosis->view;
    if (!view->has_odd_links || traffic->job)
        return view->has_odd_links ? traffic->ideal : 0;
    TrafficPath path;
    network_view_trace(view, diagnosis->transport->routes, traffic->first_queue_pair, false, &path);
    for (uint32_t hop = 0; hop < path.count; hop++) {
        uint32_t faster = like_parts_faster(&view->rates, path.ports[hop]);
        if (faster != NO_PORT)
            return traffic->ideal * (1 - (double)diagnosis->fabric->ports[path.ports[hop]].rate /
                                             (double)diagnosis->fabric->ports[faster].rate);
    }
    return 0;
}

typedef struct Candidate {
    TrafficEntry *traffic;
    double delay; /* INFINITY if it failed */
} Candidate;

static Candidate candidate_of(const Diagnosis *diagnosis, TrafficEntry *traffic)
{
    return (Candidate){traffic,
                       traffic->failed_queue_pair != NO_INDEX
                           ? INFINITY
                           : traffic_entry_delay(traffic) + hidden_delay(diagnosis, traffic)};
}

static bool is_late(Candidate candidate)
{
    return candidate.traffic && candidate.delay > traffic_entry_significant(candidate.traffic);
}

/* `is_slow` is by GPU: its NIC or its link was ever slow. */
static bool has_met_fault(const Diagnosis *diagnosis, const bool *is_slow, uint32_t flow)
{
    const Sender *sender = &diagnosis->transport->senders[flow];
    return sender->has_resent || sender->state == SENDER_FAILED || is_slow[sender->to] ||
           is_slow[diagnosis->transport->receivers[flow].from];
}

/* Returns the most delayed of the flows, starting at `*first`, that come from one item of `flows`.
 * Advances `*first` past those flows. */
static Candidate most_delayed_flow(const Diagnosis *diagnosis, const bool *is_slow, size_t *first)
{
    const FlowRecord *flows = diagnosis->sim->results.flows.items;
    Candidate worst = {0}, worst_with_fault = {0};
    double elapsed = 0, ideal = 0;
    bool is_open_loop = false;
    for (size_t start = *first;
         *first < diagnosis->sim->results.flows.count && flows[*first].entry == flows[start].entry;
         ++*first) {
        Candidate each = candidate_of(diagnosis, &diagnosis->entries.items[*first]);
        worst = each.delay > worst.delay ? each : worst;
        elapsed += each.traffic->elapsed;
        ideal += each.traffic->ideal;
        is_open_loop |= flows[*first].start != flows[start].start;
        if (each.delay > worst_with_fault.delay &&
            has_met_fault(diagnosis, is_slow, (uint32_t)*first))
            worst_with_fault = each;
    }
    return is_open_loop && elapsed <= SIGNIFICANT_OPEN_LOOP_SLOWDOWN * ideal ? worst_with_fault
                                                                             : worst;
}

static void mark_slow_gpus(const Diagnosis *diagnosis, bool *is_slow)
{
    const Fabric *fabric = diagnosis->fabric;
    const Record *record = diagnosis->record;
    for (uint32_t port = 0; port < fabric_first_port_of_node(fabric, fabric->hosts); port++)
        is_slow[fabric->ports[port].device] |=
            like_parts_faster(&diagnosis->view.rates, port) != NO_PORT;
    for (size_t i = 0; i < record->states.count; i++)
        for (size_t n = 0; n < record->states.items[i].conditions.count; n++) {
            PortCondition condition = record->states.items[i].conditions.items[n];
            if (fabric->ports[condition.port].device < fabric->endpoints)
                is_slow[fabric->ports[condition.port].device] |=
                    condition.link_rate || condition.nic_rate;
        }
}

static int by_delay(const void *a, const void *b)
{
    const Candidate *one = a, *other = b;
    if (one->delay != other->delay)
        return one->delay > other->delay ? -1 : 1;
    return (one->traffic > other->traffic) - (one->traffic < other->traffic);
}

/* Fills `late`, which has room for each job and each item of `flows`. Returns their number. */
static size_t list_late(Diagnosis *diagnosis, bool *is_slow, Candidate *late)
{
    size_t flows = diagnosis->sim->results.flows.count, count = 0;
    mark_slow_gpus(diagnosis, is_slow);
    for (size_t first = 0; first < flows;)
        count += is_late(late[count] = most_delayed_flow(diagnosis, is_slow, &first));
    qsort(late, count, sizeof *late, by_delay);
    count = (size_t)min_i64((int64_t)count, MAX_FLOWS_EXPLAINED);
    for (size_t i = flows; i < diagnosis->entries.count; i++)
        count += is_late(late[count] = candidate_of(diagnosis, &diagnosis->entries.items[i]));
    return count;
}

void diagnose_slowdown(Diagnosis *diagnosis)
{
    Arena *arena = &diagnosis->findings->arena;
    const Settings *settings = &diagnosis->sim->scenario->settings;
    Candidate *late = arena_array(arena, Candidate, settings->flows.count + settings->jobs.count);
    bool *is_slow = arena_array(arena, bool, diagnosis->fabric->endpoints);
    size_t count = arena->failed ? 0 : list_late(diagnosis, is_slow, late);
    if (!count)
        return;
    Bottlenecks bottlenecks;
    Delay blank = {diagnosis, .bottlenecks = &bottlenecks,
                   .uses = arena_array(arena, uint8_t, diagnosis->fabric->port_count),
                   .scratch = arena_array(arena, double, diagnosis->fabric->port_count)};
    if (bottlenecks_init(&bottlenecks, &diagnosis->view, arena))
        for (size_t i = 0; i < count && !arena->failed; i++)
            explain(&blank, late[i].traffic);
}
