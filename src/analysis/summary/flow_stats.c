#include "analysis/summary/flow_stats.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

static Span overlap(const FlowRecord *flow, Span span)
{
    return (Span){max_i64(flow->start, span.from), min_i64(flow->finish, span.to)};
}

static bool has_fct_in_span(const FlowRecord *flow, Span span)
{
    Span active = overlap(flow, span);
    return flow->finish != NEVER && active.from < active.to;
}

static void measure_goodput(const FlowRecord *flows, size_t count, Span span, FlowStats *stats)
{
    Span any_active = {NEVER, 0};
    double bytes = 0, sum = 0, sum_of_squares = 0, running = 0;
    for (const FlowRecord *flow = flows; flow < flows + count; flow++) {
        Span active = overlap(flow, span);
        if (active.from >= active.to)
            continue;
        any_active =
            (Span){min_i64(any_active.from, active.from), max_i64(any_active.to, active.to)};
        double rate = (double)flow->measured / seconds_of(active.to - active.from);
        bytes += (double)flow->measured;
        sum += rate;
        sum_of_squares += rate * rate;
        running++;
    }
    stats->goodput_gbps =
        running > 0 ? 8 * bytes / seconds_of(any_active.to - any_active.from) / (double)GBPS : NAN;
    stats->fairness = sum > 0 ? fmin(sum * sum / (running * sum_of_squares), 1) : NAN;
}

bool flow_stats(const FlowRecord *flows, size_t count, Span span, FlowStats *stats)
{
    *stats = (FlowStats){0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    double *times = calloc(2 * count + 1, sizeof *times), *slowdowns = times + count;
    if (!times)
        return false;
    size_t fct_count = 0;
    for (const FlowRecord *flow = flows; flow < flows + count; flow++) {
        stats->finished += flow->finish != NEVER;
        if (has_fct_in_span(flow, span)) {
            times[fct_count] = seconds_of(flow->fct);
            slowdowns[fct_count++] = flow->slowdown;
        }
    }
    if (fct_count) {
        gsl_sort(times, 1, fct_count);
        gsl_sort(slowdowns, 1, fct_count);
        stats->fct_min = times[0];
        stats->fct_mean = gsl_stats_mean(times, 1, fct_count);
        stats->fct_p50 = gsl_stats_median_from_sorted_data(times, 1, fct_count);
        stats->fct_p99 = gsl_stats_quantile_from_sorted_data(times, 1, fct_count, 0.99);
        stats->fct_max = times[fct_count - 1];
        stats->slowdown_p99 = gsl_stats_quantile_from_sorted_data(slowdowns, 1, fct_count, 0.99);
    }
    free(times);
    measure_goodput(flows, count, span, stats);
    return true;
}

bool flow_stats_of_sizes(const FlowRecord *flows, size_t count, Span span, Bytes above, Bytes up_to,
                         SizeClass *bin)
{
    double *slowdowns = calloc(count + 1, sizeof *slowdowns);
    if (!slowdowns)
        return false;
    *bin = (SizeClass){0, NAN, NAN, NAN, NAN};
    for (const FlowRecord *flow = flows; flow < flows + count; flow++) {
        bool is_in_bin = flow->size > above && flow->size <= up_to;
        bin->has_flows |= is_in_bin;
        if (is_in_bin && has_fct_in_span(flow, span))
            slowdowns[bin->count++] = flow->slowdown;
    }
    if (bin->count) {
        gsl_sort(slowdowns, 1, bin->count);
        bin->mean = gsl_stats_mean(slowdowns, 1, bin->count);
        bin->p50 = gsl_stats_median_from_sorted_data(slowdowns, 1, bin->count);
        bin->p95 = gsl_stats_quantile_from_sorted_data(slowdowns, 1, bin->count, 0.95);
        bin->p99 = gsl_stats_quantile_from_sorted_data(slowdowns, 1, bin->count, 0.99);
    }
    free(slowdowns);
    return true;
}
