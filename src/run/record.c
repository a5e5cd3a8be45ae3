#include "run/record.h"

#include "net/flow_control/pfc.h"
#include "net/nic/slow_nic.h"
#include "run/credit_wait_causes.h"
#include "run/step_progress.h"

#include <gsl/gsl_sort_long.h>
#include <stdlib.h>

/* Ending an interval reads every port and queue pair. Traffic alone ends intervals only until this
 * many have been read in all, but at least MIN_OPTIONAL_ENDS times. */
enum { READ_BUDGET = 4000000, MIN_OPTIONAL_ENDS = 8 };

/* Bursts of a few packets make queues less deep than this, and explain nothing. */
#define LEAST_PEAK (64 * KIB)

static void list_starts(Record *record)
{
    const Workload *workload = record->workload;
    const Flow *flows = workload->flows.list.items;
    for (size_t i = 0; i < workload->flows.list.count; i++) {
        if (!i || flows[i].entry != flows[i - 1].entry) {
            record->first_unfinished[flows[i].entry] = i;
            record->starts.items[record->starts.count++] = NEVER;
        }
        Time *start = &record->starts.items[record->starts.count - 1];
        *start = min_i64(*start, flows[i].start);
    }
    for (size_t i = 0; i < workload->jobs.jobs.count; i++)
        record->starts.items[record->starts.count++] = workload->jobs.jobs.items[i].graph.start;
    gsl_sort_long(record->starts.items, 1, record->starts.count);
    for (; record->starts.count && record->starts.items[0] <= workload->first_start;
         record->starts.count--)
        record->starts.items++;
}

bool record_init(Record *record, const Network *network, const Workload *workload,
                 const Faults *faults, const FastRun *fast)
{
    *record = (Record){network, workload, faults, fast};
    Arena *arena = &record->arena;
    size_t jobs = workload->jobs.jobs.count, flows = workload->flows.list.count,
           entries = flows ? workload->flows.list.items[flows - 1].entry + 1 : 0;
    record->last_activity = arena_array(arena, uint32_t, network->fabric->port_count);
    record->first_step_part = arena_array(arena, size_t, jobs + 1);
    record->first_unfinished = arena_array(arena, size_t, entries);
    record->starts.items = arena_array(arena, Time, entries + jobs);
    if (arena->failed)
        return false;
    record->first_step_part[0] = flows;
    for (size_t i = 0; i < jobs; i++)
        record->first_step_part[i + 1] =
            record->first_step_part[i] + workload->jobs.jobs.items[i].steps.count;
    record->done = arena_array(arena, double, record->first_step_part[jobs]);
    record->optional_ends = (size_t)max_i64(
        READ_BUDGET / ((int64_t)network->fabric->port_count + workload->transport.count + 1),
        MIN_OPTIONAL_ENDS);
    list_starts(record);
    return record->done && record_note_state(record, UNSET);
}

void record_free(Record *record)
{
    free(record->intervals.items);
    free(record->states.items);
    free(record->activity.items);
    free(record->progress.items);
    index_map_free(&record->state_of_hash);
    arena_free(&record->arena);
}

static PortCondition condition_of(const Network *network, uint32_t node, uint32_t index)
{
    const Ports *ports = network_ports(network, node);
    const SlowNic *nic =
        node < network->fabric->hosts ? network->hosts[node].nics[index].slow : NULL;
    return (PortCondition){ports->first + index, ports->health[index].slow_rate,
                           nic ? nic->slow_rate : 0, ports->health[index].is_down,
                           nic && nic->is_stalled};
}

/* Returns 0 for the routes with no fault. */
static uint64_t hash_of_routes(const Faults *faults, Time now)
{
    uint64_t hash = 0;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (size_t i = 0; span_contains(fault->routing_span, now) && i < fault->ports.count; i++)
            hash = hash_add(hash_add(hash, 1 + fault->ports.items[i]),
                            fault->settings->to.count ? 1 + (uint64_t)(fault - faults->items) : 0);
    return hash;
}

bool record_note_state(Record *record, Time now)
{
    const Network *network = record->network;
    uint64_t hash = hash_of_routes(record->faults, now);
    NetworkState state = {hash ? now : UNSET};
    ARRAY(PortCondition) conditions = {0};
    bool has_memory = true;
    for (uint32_t node = 0; record->faults->count && node < network_node_count(network); node++)
        for (uint32_t i = 0; i < network_ports(network, node)->count; i++) {
            PortCondition port = condition_of(network, node, i);
            if (!port.link_rate && !port.nic_rate && !port.is_down && !port.is_stalled)
                continue;
            has_memory &= array_push(&conditions, port);
            hash = hash_add(hash, (uint64_t)port.port << 2 | port.is_down << 1 | port.is_stalled);
            hash = hash_add(hash_add(hash, (uint64_t)port.link_rate), (uint64_t)port.nic_rate);
        }
    record->state = (uint32_t)record->states.count;
    has_memory &= index_map_find_or_add(&record->state_of_hash, hash, &record->state);
    if (has_memory && record->state == record->states.count) {
        state.conditions.count = conditions.count;
        state.conditions.items =
            arena_copy(&record->arena, conditions.items, conditions.count, sizeof(PortCondition));
        has_memory = state.conditions.items && array_push(&record->states, state);
    }
    free(conditions.items);
    return has_memory;
}

static bool record_port(Record *record, uint32_t node, uint32_t index, unsigned priority, Time now)
{
    const Network *network = record->network;
    const Ports *ports = network_ports(network, node);
    const TxQueue *queue = &ports->tx_queues[priority][index];
    const Counters *counters = ports_counters(ports, index, priority);
    uint32_t port = ports->first + index;
    PortActivity row = {port,
                        priority,
                        (uint32_t)record->intervals.count,
                        record->last_activity[port] - 1,
                        pfc_take_pause_history(ports, index, priority, now),
                        queue->ecn_marks,
                        .first_drop = max_i64(counters->first_drop, record->since),
                        .peak_at = queue->peak_at};
    if (node >= network->fabric->hosts && queue->peak_at >= record->since)
        row.peak =
            network->switches[node - network->fabric->hosts].egress[priority][index].gauge.peak;
    memcpy(row.drops, counters->drops_by, sizeof row.drops);
    int64_t drops = counters->drops;
    FOR_EACH_ACTIVITY(earlier, record, port) {
        row.marks -= earlier->priority == priority ? earlier->marks : 0;
        for (int cause = 0; earlier->priority == priority && cause < DROP_CAUSES; cause++) {
            row.drops[cause] -= earlier->drops[cause];
            drops -= earlier->drops[cause];
        }
    }
    if (!row.pauses.paused && !row.marks && !drops && row.peak < LEAST_PEAK)
        return true;
    if (!array_push(&record->activity, row))
        return false;
    record->last_activity[port] = (uint32_t)record->activity.count;
    return true;
}

static bool record_part(Record *record, size_t part, double done)
{
    double amount = done - record->done[part];
    if (amount <= 0)
        return true;
    record->done[part] = done;
    return array_push(&record->progress, (ProgressRow){part, amount});
}

static bool record_progress(Record *record)
{
    const Workload *workload = record->workload;
    bool has_memory = true;
    for (size_t i = 0; i < workload->flows.list.count; i++)
        has_memory &= record_part(record, i, (double)workload->transport.receivers[i].delivered);
    for (size_t i = 0; has_memory && i < workload->jobs.jobs.count; i++) {
        const Job *job = &workload->jobs.jobs.items[i];
        double *done = calloc(job->steps.count + 1, sizeof *done);
        if (done)
            step_progress_read(&workload->jobs, job,
                               record->fast ? fast_run_payload_done(record->fast, i) : NAN, done);
        has_memory = done != NULL;
        for (size_t step = 0; done && step < job->steps.count; step++)
            has_memory &= record_part(record, record_part_of_step(record, i, step), done[step]);
        free(done);
    }
    return has_memory;
}

static bool end_interval(Record *record, Time now)
{
    const Network *network = record->network;
    Interval interval = {{record->since, now}, record->state, record->progress.count};
    credit_wait_causes_resolve(network);
    bool has_memory = record_progress(record);
    for (uint32_t node = 0; node < network_node_count(network); node++)
        for (uint32_t i = 0; i < network_ports(network, node)->count; i++)
            FOR_EACH_BIT(priority, network->rules.in_use)
                has_memory &= record_port(record, node, i, priority, now);
    interval.end_progress = record->progress.count;
    record->since = now;
    return has_memory && array_push(&record->intervals, interval);
}

/* Counts the jobs and the entries of `flows` that have finished. */
static size_t count_finished(Record *record)
{
    const Workload *workload = record->workload;
    const Flow *flows = workload->flows.list.items;
    size_t count = workload->flows.list.count, finished = 0;
    for (uint32_t entry = 0; count && entry <= flows[count - 1].entry; entry++) {
        size_t *next = &record->first_unfinished[entry];
        while (*next < count && flows[*next].entry == entry && flows[*next].finish != NEVER)
            ++*next;
        finished += *next == count || flows[*next].entry != entry;
    }
    for (size_t i = 0; i < workload->jobs.jobs.count; i++) {
        const Graph *graph = &workload->jobs.jobs.items[i].graph;
        finished += graph_iterations_done(graph) == graph->iterations;
    }
    return finished;
}

static bool faults_change_at(const Faults *faults, Time time)
{
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        if (fault->span.from == time || fault->span.to == time)
            return true;
    return routes_change_at(faults, time);
}

bool record_update(Record *record, Time now)
{
    size_t finished = count_finished(record);
    bool has_traffic_changed = finished != record->finished || record_next_start(record) <= now;
    record->finished = finished;
    for (; record_next_start(record) <= now; record->starts.count--)
        record->starts.items++;
    if (now == record->since)
        return true;
    if (faults_change_at(record->faults, now))
        return end_interval(record, now);
    if (!has_traffic_changed || !record->optional_ends)
        return true;
    record->optional_ends--;
    return end_interval(record, now);
}

bool record_finish(Record *record, Time end)
{
    return end_interval(record, max_i64(end, record->since));
}
