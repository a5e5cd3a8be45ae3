#include "run/workload_results.h"

#include "net/link/path_bdp.h"
#include "run/rank_results.h"
#include "workload/communicators/connections.h"
#include "workload/flows/ideal_fct.h"

bool workload_results_prepare(Results *results, const Workload *workload)
{
    results->flows.count = workload->flows.list.count;
    results->jobs.count = workload->jobs.jobs.count;
    for (size_t i = 0; i < results->jobs.count; i++)
        results->iterations.count += (size_t)workload->jobs.jobs.items[i].settings->iterations;
    results->flows.items = arena_array(&results->arena, FlowRecord, results->flows.count);
    results->jobs.items = arena_array(&results->arena, JobRecord, results->jobs.count);
    results->iterations.items =
        arena_array(&results->arena, IterationRow, results->iterations.count);
    for (size_t i = 0; results->jobs.items && i < results->jobs.count; i++)
        results->jobs.items[i].steps =
            arena_array(&results->arena, StepRecord, workload->jobs.jobs.items[i].steps.count);
    return !results->arena.failed;
}

Span workload_results_span(const Workload *workload, Time now)
{
    Span span = {NEVER, 0};
    for (size_t i = 0; i < workload->flows.list.count; i++) {
        const Flow *flow = &workload->flows.list.items[i];
        span = (Span){min_i64(span.from, flow->start), max_i64(span.to, flow->finish)};
    }
    for (size_t i = 0; i < workload->jobs.jobs.count; i++) {
        const Job *job = &workload->jobs.jobs.items[i];
        int64_t iterations = job->settings->iterations;
        Time end = graph_iterations_done(&job->graph) == iterations
                       ? job->graph.ends[iterations - 1]
                       : NEVER;
        span = (Span){min_i64(span.from, job->settings->start), max_i64(span.to, end)};
    }
    return (Span){min_i64(span.from, now), min_i64(span.to, now)};
}

static void count_payload(const Transport *transport, uint32_t queue_pair, Bytes delivered,
                          Bytes *network, Bytes *spine)
{
    *network += delivered;
    *spine += transport_crosses_spine(transport, queue_pair) ? delivered : 0;
}

static bool finish_flow(Results *results, const Workload *workload, uint32_t index)
{
    const Transport *transport = &workload->transport;
    const Flow *flow = &workload->flows.list.items[index];
    const FlowSettings *entry = &workload->flows.entries[flow->entry];
    bool is_finished = flow->finish != NEVER;
    /* A flow that still waits for its trigger has no start. */
    Time start = flow->waits && flow->start < results->end ? NEVER : flow->start;
    FlowRecord *record = &results->flows.items[index];
    Bytes delivered = transport->receivers[index].delivered;
    const Sender *sender = &transport->senders[index];
    PathMetrics path =
        path_measure(transport->routes, transport_data_port(transport, index), sender->to,
                     transport_hash_key(transport, index, false), sender->mtu);
    const Device *devices = transport->routes->fabric->devices;
    *record = (FlowRecord){
        .name = entry->name,
        .from_node = devices[flow->from].name,
        .to_node = devices[flow->to].name,
        .state = is_finished                      ? "finished"
                 : sender->state == SENDER_FAILED ? "failed"
                 : start >= results->end          ? "not-started"
                                                  : "unfinished",
        .entry = flow->entry,
        .from = flow->from,
        .to = flow->to,
        .priority = flow->priority,
        .dst_port = flow->dst_port,
        .size = is_finished ? delivered : flow->size,
        .delivered = delivered,
        .measured = record->measured,
        .start = start,
        .finish = flow->finish,
        .fct = is_finished ? flow->finish - flow->start : NEVER,
        .ideal = NEVER,
        .slowdown = NAN,
        .wire_bytes = UNSET,
        .base_rtt = path.base_rtt,
        .slowest_gbps = (double)path.slowest / (double)GBPS,
    };
    count_payload(transport, index, delivered, &results->network_bytes, &results->spine_bytes);
    if (record->size == UNSET)
        return true;
    record->ideal = ideal_fct_compute(transport, index, record->size);
    record->wire_bytes = write_wire_bytes(&transport->framing, record->size, sender->mtu);
    if (is_finished)
        record->slowdown = (double)record->fct / (double)record->ideal;
    return record->ideal != NEVER;
}

static void read_queue_pairs(JobRecord *record, const Communicators *communicators, const Job *job)
{
    const Transport *transport = communicators->transport;
    for (uint32_t i = job->first_queue_pair; i < job->end_queue_pair; i++) {
        if (!transport->senders[i].is_control)
            count_payload(transport, i, connections_payload_delivered(communicators, i),
                          &record->network_bytes, &record->spine_bytes);
        if (transport->senders[i].state == SENDER_FAILED && record->failed_from == UNSET) {
            record->failed_from = transport->receivers[i].from;
            record->failed_to = transport->senders[i].to;
        }
    }
}

static StepRecord read_step(const Job *job, size_t index)
{
    const Graph *graph = &job->graph;
    const JobStep *step = &job->steps.items[index];
    double done = 0, busy = 0, exposed = 0, planned = 0;
    for (uint32_t rank = 0; rank < graph->rank_count; rank++) {
        const StepTimes *times = &graph->step_times[rank * graph->step_count + index];
        done += (double)times->done;
        busy += seconds_of(times->busy);
        exposed += seconds_of(times->exposed);
    }
    if (done == 0)
        return (StepRecord){NAN, NAN};
    /* In an unfinished job, the calls that were done stand for those of an iteration. */
    for (size_t group = 0; group < step->calls.count; group++)
        planned += (double)step->calls.items[group].count * step->ranks;
    double iterations = graph_iterations_done(graph) == graph->iterations
                            ? (double)graph->iterations
                            : done / planned;
    return (StepRecord){busy / done, exposed / graph->rank_count / iterations};
}

/* An iteration lasts from the end of the previous one until its last rank is done. */
static IterationRow *finish_job(Results *results, const Workload *workload, size_t index,
                                IterationRow *row)
{
    const Job *job = &workload->jobs.jobs.items[index];
    JobRecord *record = &results->jobs.items[index];
    *record = (JobRecord){.ranks = job->graph.rank_count,
                          .finished = graph_iterations_done(&job->graph),
                          .end = job->settings->start,
                          .bounds = workload->bounds[index],
                          .steps = record->steps,
                          .failed_from = UNSET,
                          .failed_to = UNSET};
    read_queue_pairs(record, &workload->jobs.communicators, job);
    for (size_t i = 0; i < job->steps.count; i++)
        record->steps[i] = read_step(job, i);
    results->network_bytes += record->network_bytes;
    results->spine_bytes += record->spine_bytes;
    for (int64_t i = 0; i < job->settings->iterations; i++, row++) {
        *row = (IterationRow){job->settings->name, i, i <= record->finished ? record->end : NEVER,
                              NEVER, NEVER};
        if (i < record->finished) {
            record->end = row->end = job->graph.ends[i];
            row->duration = row->end - row->start;
        }
    }
    return row;
}

bool workload_results_finish(Results *results, const Workload *workload)
{
    for (uint32_t i = 0; i < results->flows.count; i++)
        if (!finish_flow(results, workload, i))
            return false;
    IterationRow *row = results->iterations.items;
    for (size_t i = 0; i < results->jobs.count; i++)
        row = finish_job(results, workload, i, row);
    return rank_results_collect(results, &workload->jobs);
}
