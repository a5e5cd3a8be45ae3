#include "analysis/summary/traffic_summary.h"

#include "analysis/summary/flow_stats.h"
#include "config/scenario/size_distribution.h"
#include "run/results/json.h"

#include <string.h>

enum { MAX_LISTED_PER_ENTRY = 20 };

/* Counts the consecutive flows, starting at `first`, that belong to item `entry` of the scenario's
 * `flows` list. */
static size_t count_in_entry(const Results *results, size_t first, size_t entry)
{
    size_t end = first;
    while (end < results->flows.count && results->flows.items[end].entry == (int64_t)entry)
        end++;
    return end - first;
}

/* Which bins are listed depends on the scenario and not on the seed, so that seeds can be averaged:
 * all of the user's, and then each tenfold one that the entry can have flows in. */
static json_t *by_size_json(const FlowSettings *entry, const FlowRecord *flows, size_t count,
                            Span span)
{
    json_t *list = json_array();
    Bytes above = 0, decade = 1000;
    for (size_t i = 0; list && above < (Bytes)1e15; i++) {
        while (decade <= above)
            decade *= 10;
        Bytes up_to = i < entry->size_bins.count ? entry->size_bins.items[i] : decade;
        SizeClass bin;
        if (!flow_stats_of_sizes(flows, count, span, above, up_to, &bin))
            return append_or_fail(list, NULL);
        if (i < entry->size_bins.count || bin.has_flows ||
            size_distribution_reaches(&entry->sizes, above, up_to))
            list = append_or_fail(
                list, json_pack("{sI sI so so so so}", "up_to_bytes", (json_int_t)up_to, "count",
                                (json_int_t)bin.count, "mean", real_or_null(bin.mean), "p50",
                                real_or_null(bin.p50), "p95", real_or_null(bin.p95), "p99",
                                real_or_null(bin.p99)));
        above = up_to;
    }
    return list;
}

static json_t *entry_json(const FlowSettings *entry, const FlowRecord *flows, size_t count,
                          Span span)
{
    FlowStats stats;
    if (!flow_stats(flows, count, span, &stats))
        return NULL;
    // clang-format off
    return json_pack("{ss sI sI so so so so so so so so so}",
                     "name", entry->name,
                     "count", (json_int_t)count,
                     "finished", (json_int_t)stats.finished,
                     "fct_min_s", real_or_null(stats.fct_min),
                     "fct_mean_s", real_or_null(stats.fct_mean),
                     "fct_p50_s", real_or_null(stats.fct_p50),
                     "fct_p99_s", real_or_null(stats.fct_p99),
                     "fct_max_s", real_or_null(stats.fct_max),
                     "slowdown_p99", real_or_null(stats.slowdown_p99),
                     "slowdown_by_size", by_size_json(entry, flows, count, span),
                     "goodput_Gbps", real_or_null(stats.goodput_gbps),
                     "fairness", real_or_null(stats.fairness));
    // clang-format on
}

json_t *traffic_summary_flows(const Settings *settings, const Results *results)
{
    Span span = {
        settings->measure.from,
        min_i64(settings->measure.to == UNSET ? NEVER : settings->measure.to, results->end)};
    json_t *list = json_array();
    for (size_t entry = 0, first = 0; list && entry < settings->flows.count; entry++) {
        size_t count = count_in_entry(results, first, entry);
        list = append_or_fail(list, entry_json(&settings->flows.items[entry],
                                               &results->flows.items[first], count, span));
        first += count;
    }
    return list;
}

static json_t *unfinished_item(const Fabric *fabric, const char *kind, const char *name,
                               const char *state, int64_t from, int64_t to, Bytes delivered,
                               Bytes size)
{
    return json_pack("{ss ss ss so so ss? ss? sI so}", "kind", kind, "name", name, "state", state,
                     "from", integer_or_null(from), "to", integer_or_null(to), "from_node",
                     from == UNSET ? NULL : fabric->devices[from].name, "to_node",
                     to == UNSET ? NULL : fabric->devices[to].name, "delivered_bytes",
                     (json_int_t)delivered, "size_bytes", integer_or_null(size));
}

static json_t *add_unfinished_flows(json_t *list, const Fabric *fabric, const FlowRecord *flows,
                                    size_t count)
{
    static const char *const states[] = {"failed", "unfinished", "not-started"};
    size_t listed = 0;
    for (size_t i = 0; i < COUNT_OF(states); i++)
        for (const FlowRecord *flow = flows;
             list && flow < flows + count && listed < MAX_LISTED_PER_ENTRY; flow++)
            if (flow->finish == NEVER && !strcmp(flow->state, states[i])) {
                list = append_or_fail(list, unfinished_item(fabric, "flow", flow->name, flow->state,
                                                            flow->from, flow->to, flow->delivered,
                                                            flow->size));
                listed++;
            }
    return list;
}

json_t *traffic_summary_unfinished(const Settings *settings, const Fabric *fabric,
                                   const Results *results)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < results->jobs.count; i++) {
        const JobSettings *job = &settings->jobs.items[i];
        const JobRecord *record = &results->jobs.items[i];
        const char *state = record->failed_from != UNSET ? "failed"
                            : job->start >= results->end ? "not-started"
                                                         : "unfinished";
        if (record->finished < job->iterations)
            list = append_or_fail(list, unfinished_item(fabric, "job", job->name, state,
                                                        record->failed_from, record->failed_to,
                                                        record->network_bytes, UNSET));
    }
    for (size_t entry = 0, first = 0; list && entry < settings->flows.count; entry++) {
        size_t count = count_in_entry(results, first, entry);
        list = add_unfinished_flows(list, fabric, &results->flows.items[first], count);
        first += count;
    }
    return list;
}
