#include "analysis/traffic_summary.h"

#include "analysis/flow_stats.h"
#include "analysis/json.h"

#include <string.h>

enum { LISTED_PER_ENTRY = 20 };

/* Uplinks that exactly keep up, as at 1:1, are not what limits a job. */
static const char *limit_of(Bounds bounds)
{
    if (bounds.uplinks > 1.001 * fmax(bounds.nic, bounds.nvlink))
        return "uplinks";
    return bounds.nic >= bounds.nvlink ? "nic" : "nvlink";
}

json_t *job_bounds_json(const JobSettings *job, int64_t ranks, Bounds bounds)
{
    double iterations = (double)job->iterations, compute = seconds_of(job->compute);
    // clang-format off
    return json_pack("{ss sI sI sf sf ss sf}",
                     "name", job->name,
                     "gpus", (json_int_t)ranks,
                     "iterations", (json_int_t)job->iterations,
                     "ideal_s", iterations * (compute + bounds_highest(bounds)),
                     "nonblocking_s", iterations * (compute + fmax(bounds.nic, bounds.nvlink)),
                     "limit", limit_of(bounds),
                     "uplink_demand", bounds.uplinks / fmax(bounds.nic, bounds.nvlink));
    // clang-format on
}

static json_t *job_json(const JobSettings *job, const JobRecord *record)
{
    double elapsed = seconds_of(record->end - job->start);
    double iteration = record->finished ? elapsed / (double)record->finished : NAN;
    double algbw = (double)job->size / (iteration - seconds_of(job->compute)) / 1e9;
    // clang-format off
    json_t *measured = json_pack("{sI so so so so sI sI}",
                                 "finished", (json_int_t)record->finished,
                                 "jct_s", real_or_null(record->finished == job->iterations ? elapsed : NAN),
                                 "iteration_s", real_or_null(iteration),
                                 "algbw_GBps", real_or_null(algbw),
                                 "busbw_GBps", real_or_null(algbw * record->bus_factor),
                                 "network_bytes", (json_int_t)record->network_bytes,
                                 "spine_bytes", (json_int_t)record->spine_bytes);
    // clang-format on
    json_t *json = job_bounds_json(job, record->ranks, record->bounds);
    if (json_object_update_new(json, measured) == 0)
        return json;
    json_decref(json);
    return NULL;
}

json_t *jobs_json(const Settings *settings, const Results *results)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < results->jobs.count; i++)
        list = append_or_fail(list, job_json(&settings->jobs.items[i], &results->jobs.items[i]));
    return list;
}

/* How many flows from `first` on belong to `entry`. */
static size_t count_in_entry(const Results *results, size_t first, size_t entry)
{
    size_t end = first;
    while (end < results->flows.count && results->flows.items[end].entry == (int64_t)entry)
        end++;
    return end - first;
}

static json_t *by_size_json(const FlowRecord *flows, size_t count, Span span)
{
    SizeClass classes[SIZE_CLASSES];
    json_t *list = flow_stats_by_size(flows, count, span, classes) ? json_array() : NULL;
    for (const SizeClass *group = classes; list && group < classes + SIZE_CLASSES; group++)
        if (group->count)
            list = append_or_fail(
                list, json_pack("{sI sI sf sf sf sf}", "up_to_bytes", (json_int_t)group->up_to,
                                "count", (json_int_t)group->count, "mean", group->mean, "p50",
                                group->p50, "p95", group->p95, "p99", group->p99));
    return list;
}

static json_t *entry_json(const char *name, const FlowRecord *flows, size_t count, Span span)
{
    FlowStats stats;
    if (!flow_stats(flows, count, span, &stats))
        return NULL;
    // clang-format off
    return json_pack("{ss sI sI so so so so so so so so so}",
                     "name", name,
                     "count", (json_int_t)count,
                     "finished", (json_int_t)stats.finished,
                     "fct_min_s", real_or_null(stats.fct_min),
                     "fct_mean_s", real_or_null(stats.fct_mean),
                     "fct_p50_s", real_or_null(stats.fct_p50),
                     "fct_p99_s", real_or_null(stats.fct_p99),
                     "fct_max_s", real_or_null(stats.fct_max),
                     "slowdown_p99", real_or_null(stats.slowdown_p99),
                     "slowdown_by_size", by_size_json(flows, count, span),
                     "goodput_Gbps", real_or_null(stats.goodput_gbps),
                     "fairness", real_or_null(stats.fairness));
    // clang-format on
}

json_t *flows_json(const Settings *settings, const Results *results)
{
    Span span = {
        settings->measure.from,
        min_i64(settings->measure.to == UNSET ? NEVER : settings->measure.to, results->end)};
    json_t *list = json_array();
    for (size_t entry = 0, first = 0; list && entry < settings->flows.count; entry++) {
        size_t count = count_in_entry(results, first, entry);
        list = append_or_fail(list, entry_json(settings->flows.items[entry].name,
                                               &results->flows.items[first], count, span));
        first += count;
    }
    return list;
}

static json_t *unfinished_item(const char *kind, const char *name, const char *state, int64_t from,
                               int64_t to, Bytes delivered, Bytes size)
{
    return json_pack("{ss ss ss so so sI so}", "kind", kind, "name", name, "state", state, "from",
                     integer_or_null(from), "to", integer_or_null(to), "delivered_bytes",
                     (json_int_t)delivered, "size_bytes", integer_or_null(size));
}

static json_t *add_unfinished_flows(json_t *list, const FlowRecord *flows, size_t count)
{
    static const char *const states[] = {"failed", "unfinished", "not-started"};
    size_t listed = 0;
    for (size_t i = 0; i < COUNT_OF(states); i++)
        for (const FlowRecord *flow = flows;
             list && flow < flows + count && listed < LISTED_PER_ENTRY; flow++)
            if (flow->finish == NEVER && !strcmp(flow->state, states[i])) {
                list = append_or_fail(list,
                                      unfinished_item("flow", flow->name, flow->state, flow->from,
                                                      flow->to, flow->delivered, flow->size));
                listed++;
            }
    return list;
}

json_t *unfinished_json(const Settings *settings, const Results *results)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < results->jobs.count; i++) {
        const JobSettings *job = &settings->jobs.items[i];
        const JobRecord *record = &results->jobs.items[i];
        const char *state = record->failed_from != UNSET ? "failed"
                            : job->start >= results->end ? "not-started"
                                                         : "unfinished";
        if (record->finished < job->iterations)
            list = append_or_fail(list,
                                  unfinished_item("job", job->name, state, record->failed_from,
                                                  record->failed_to, record->network_bytes, UNSET));
    }
    for (size_t entry = 0, first = 0; list && entry < settings->flows.count; entry++) {
        size_t count = count_in_entry(results, first, entry);
        list = add_unfinished_flows(list, &results->flows.items[first], count);
        first += count;
    }
    return list;
}
