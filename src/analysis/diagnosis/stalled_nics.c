/* NICs that stalled and received nothing. Under flow control a tree of long pauses spreads from
 * such a NIC, which is a pause storm. Without it, only the NIC's own traffic stops. */
#include "analysis/diagnosis/diagnosis.h"
#include "net/nic/slow_nic.h"
#include "net/switch/pfc_watchdog.h"

#include <stdlib.h>

enum { MAX_PORTS_LISTED = 256, NODES_IN_TEXT = 6 };

/* A node of the pause tree. `cause` is the port, one hop nearer the origin, that caused the
 * pause. */
typedef struct PausedQueue {
    uint32_t port, cause;
    unsigned priority;
    Time paused_at;
} PausedQueue;

typedef struct Storm {
    uint32_t origin; /* the NIC's port */
    NicStalls stalls;
    ARRAY(PausedQueue) tree;
    json_t *victims;
    /* Queue pairs that were blocked, and those of them with neither end at the origin. */
    int64_t stopped, bystanders;
    double cost;
    Time failed_at; /* when traffic that it made fail stopped, or NEVER */
} Storm;

static int by_start(const void *a, const void *b)
{
    const PausedQueue *one = a, *other = b;
    if (one->paused_at != other->paused_at)
        return one->paused_at < other->paused_at ? -1 : 1;
    return one->port != other->port ? (one->port > other->port) - (one->port < other->port)
                                    : (int)one->priority - (int)other->priority;
}

static void build_pause_tree(const Diagnosis *diagnosis, Storm *storm)
{
    for (uint32_t port = 0; port < diagnosis->fabric->port_count; port++)
        FOR_EACH_BIT(priority, diagnosis->sim->network.rules.traffic) {
            const PauseHistory *first = NULL;
            FOR_EACH_ACTIVITY(row, diagnosis->record, port)
                if (row->priority == priority && row->pauses.longest &&
                    row->pauses.longest_cause.root == storm->origin &&
                    diagnosis_stalled_seconds(diagnosis, storm->origin,
                                              diagnosis_interval_of(diagnosis, row)->span) > 0)
                    first = &row->pauses;
            if (first)
                diagnosis->findings->failed |=
                    !array_push(&storm->tree, (PausedQueue){port, first->longest_cause.queue,
                                                            priority, first->longest_start});
        }
    if (storm->tree.count)
        qsort(storm->tree.items, storm->tree.count, sizeof(PausedQueue), by_start);
}

/* Returns how long the storm blocked a queue pair's data or its replies during `span`. */
static double seconds_blocked(const Diagnosis *diagnosis, const Storm *storm, uint32_t queue_pair,
                              Span span)
{
    double longest = 0;
    for (int is_reply = 0; is_reply < 2; is_reply++) {
        TrafficPath path;
        network_view_trace(&diagnosis->view, diagnosis->view.routes, queue_pair, is_reply, &path);
        if (path.ports[0] == storm->origin)
            longest = fmax(longest, diagnosis_stalled_seconds(diagnosis, storm->origin, span));
        for (uint32_t hop = 0; hop < path.count; hop++) {
            double paused = 0;
            FOR_EACH_ACTIVITY(row, diagnosis->record, path.ports[hop])
                paused += row->priority == path.priority
                              ? diagnosis_paused_by(row, storm->origin, span)
                              : 0;
            longest = fmax(longest, paused);
        }
    }
    return longest;
}

static void count_victims(const Diagnosis *diagnosis, Storm *storm)
{
    const Transport *transport = diagnosis->transport;
    uint32_t origin = diagnosis->fabric->ports[storm->origin].device;
    for (const TrafficEntry *traffic = diagnosis->entries.items;
         traffic < diagnosis->entries.items + diagnosis->entries.count; traffic++)
        for (uint32_t i = traffic->first_queue_pair;
             traffic->span.to > storm->stalls.first_stall && i < traffic->end_queue_pair; i++) {
            double stopped = seconds_blocked(diagnosis, storm, i, traffic->span),
                   delay = traffic_entry_delay(traffic);
            if (stopped > 0 && traffic->has_failed_by_stall && i == traffic->failed_queue_pair)
                storm->failed_at = min_i64(storm->failed_at, transport->losses[i].stuck_since);
            /* A sender with room in its window may not be delayed by blocked ACKs. */
            if (stopped <= 0 || delay < SIGNIFICANT_FRACTION * stopped ||
                transport->senders[i].is_control)
                continue;
            storm->stopped++;
            storm->bystanders +=
                transport->senders[i].to != origin && transport->receivers[i].from != origin;
            storm->cost = fmax(storm->cost, fmin(stopped + traffic->after_stall, traffic->stalled));
            findings_add_name(diagnosis->findings, storm->victims, traffic->name);
        }
}

/* Returns the queue that caused a queue's pause, or NULL next to the origin. */
static const PausedQueue *parent_of(const Storm *storm, const IndexMap *index,
                                    const PausedQueue *queue)
{
    uint32_t parent;
    return index_map_find(index, (uint64_t)queue->cause * PRIORITIES + queue->priority, &parent)
               ? &storm->tree.items[parent]
               : NULL;
}

/* Names the devices on a longest chain of pauses, starting next to the origin. */
static const char *longest_chain_text(const Diagnosis *diagnosis, const Storm *storm)
{
    Findings *findings = diagnosis->findings;
    const PausedQueue *tree = storm->tree.items, *deepest = NULL;
    IndexMap index = {0};
    for (uint32_t i = 0; i < storm->tree.count; i++)
        findings->failed |= !index_map_find_or_add(
            &index, (uint64_t)tree[i].port * PRIORITIES + tree[i].priority, &(uint32_t){i});
    int max_depth = 0;
    for (size_t i = 0; i < storm->tree.count; i++) {
        int depth = 0;
        for (const PausedQueue *queue = &tree[i]; queue && depth < NODES_IN_TEXT; depth++)
            queue = parent_of(storm, &index, queue);
        deepest = depth > max_depth ? &tree[i] : deepest;
        max_depth = (int)max_i64(depth, max_depth);
    }
    const char *text = "";
    for (; deepest && max_depth--; deepest = parent_of(storm, &index, deepest))
        text = findings_format(findings, " > %s%s", findings_device_name(findings, deepest->port),
                               text);
    index_map_free(&index);
    return text;
}

static const char *containment_text(const Diagnosis *diagnosis, const Storm *storm)
{
    PortLocation location =
        diagnosis_locate_port(diagnosis, diagnosis->fabric->ports[storm->origin].peer);
    FOR_EACH_BIT(priority, location.sw && location.sw->has_watchdog
                               ? diagnosis->sim->network.rules.traffic
                               : 0)
        if (ports_counters(location.ports, location.port, priority)->watchdog_trips)
            return findings_format(
                diagnosis->findings,
                "The switch's watchdog tripped at %s. Replace or reset that NIC.",
                TIME(location.sw->watchdogs[priority][location.port].first_trip));
    if (storm->stalls.timed_out_at != NEVER)
        return findings_format(diagnosis->findings,
                               "Its own stall timer ended them at %s. Replace or reset that NIC.",
                               TIME(storm->stalls.timed_out_at));
    if (diagnosis->fabric->credit_based)
        return "Replace or reset that NIC; a nic.stall_timeout shorter than the stall would keep "
               "it from others.";
    return "Replace or reset that NIC; a pfc.watchdog or nic.stall_timeout shorter than the stall "
           "would keep it from others.";
}

static const char *storm_text(const Diagnosis *diagnosis, const Storm *storm)
{
    Findings *findings = diagnosis->findings;
    const char *name = findings_device_name(findings, storm->origin),
               *flows =
                   findings_format(findings, "%s of %s",
                                   findings_format_count(findings, (double)storm->stopped, "flow"),
                                   findings_name_list(findings, storm->victims)),
               *failure = storm->failed_at == NEVER ? "" : " Senders retried until they gave up.";
    if (!storm->tree.count)
        return findings_format(findings,
                               ", not even ACKs. That stopped %s.%s Replace or reset that NIC.",
                               flows, failure);
    return findings_format(
        findings, ", and %s. They reached %s, as far as %s%s. %s%s %s",
        diagnosis->fabric->credit_based ? "its peer's waits for credit spread" : "sent pauses",
        findings_format_count(findings, (double)storm->tree.count, "queue"), name,
        longest_chain_text(diagnosis, storm),
        storm->stopped
            ? findings_format(findings, "They stopped %s, %lld of them with no end at %s.", flows,
                              (long long)storm->bystanders, name)
            : "No traffic was in their way.",
        failure, containment_text(diagnosis, storm));
}

static void report_storm(const Diagnosis *diagnosis, const Storm *storm)
{
    Findings *findings = diagnosis->findings;
    uint32_t gpu = diagnosis->fabric->ports[storm->origin].device;
    bool is_still_stalled = diagnosis_locate_port(diagnosis, storm->origin).nic->slow->is_stalled;
    bool is_fatal =
        storm->failed_at != NEVER ||
        (is_still_stalled && storm->stopped && diagnosis->sim->results.outcome == OUTCOME_STALLED);
    const char *length =
        storm->stalls.count > 1
            ? findings_format(findings, "%lld times, for %s in all", (long long)storm->stalls.count,
                              TIME(storm->stalls.stalled))
        : is_still_stalled ? "to the end"
                           : findings_format(findings, "for %s", TIME(storm->stalls.stalled));
    Time first = storm->stalls.first_stall;
    json_t *json = findings_add(
        findings,
        (Finding){storm->tree.count ? FINDING_PAUSE_STORM : FINDING_NIC_STALL, gpu,
                  is_fatal ? INFINITY
                           : fmin(storm->cost, seconds_of(diagnosis->sim->results.end - first)),
                  storm->failed_at == NEVER ? first : max_i64(storm->failed_at, first)},
        findings_format(findings, "%s's NIC took nothing in from %s, %s%s",
                        findings_device_name(findings, storm->origin), TIME(first), length,
                        storm_text(diagnosis, storm)));
    findings_add_device(findings, json, gpu);
    findings_set(findings, json, "victims", json_incref(storm->victims));
    for (size_t i = 0; i < storm->tree.count && i < MAX_PORTS_LISTED; i++) {
        PausedQueue queue = storm->tree.items[i];
        findings_add_device(findings, json, diagnosis->fabric->ports[queue.port].device);
        json_t *port = findings_add_port(findings, json, queue.port, queue.priority);
        findings_set(findings, port, "paused_at_s", json_real(seconds_of(queue.paused_at)));
        findings_set(findings, port, "cause_port", json_integer(queue.cause));
    }
}

/* The paths of the victims are those of the time when the stall began. */
static void view_start(Diagnosis *diagnosis, Time start)
{
    const Interval *interval = diagnosis->record->intervals.items,
                   *last = interval + diagnosis->record->intervals.count - 1;
    while (interval < last && interval->span.to <= start)
        interval++;
    diagnosis_view_state(diagnosis, interval->state);
}

void diagnose_stalled_nics(Diagnosis *diagnosis)
{
    const Fabric *fabric = diagnosis->fabric;
    for (uint32_t port = 0; port < fabric_first_port_of_node(fabric, fabric->hosts); port++) {
        const SlowNic *nic = diagnosis_locate_port(diagnosis, port).nic->slow;
        if (!nic || !nic->stalls.count)
            continue;
        Storm storm = {port, slow_nic_stalls(nic, diagnosis->sim->results.end),
                       .victims = json_array(), .failed_at = NEVER};
        view_start(diagnosis, storm.stalls.first_stall);
        build_pause_tree(diagnosis, &storm);
        count_victims(diagnosis, &storm);
        if (storm.tree.count || storm.stopped || storm.failed_at != NEVER)
            report_storm(diagnosis, &storm);
        json_decref(storm.victims);
        free(storm.tree.items);
    }
}
