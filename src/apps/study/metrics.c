#include "apps/study/metrics.h"

#include "analysis/summary/summary.h"
#include "core/base/quantity.h"
#include "core/base/spelling.h"

#include <string.h>

static const struct {
    const char *name, *title, *path;
} standard[STANDARD_METRICS] = {
    {"completion_s", "completion time", "completion_s"},
    {"queue_p99_bytes", "p99 queue", "totals.queue_p99_bytes"},
    {"paused_s", "paused time", "totals.paused_s"},
    {"drops", "drops", "totals.drops"},
    {"slowdown", "slowdown"},
    {"busbw_GBps", "bus bandwidth"},
    {"spine_share", "via spine"},
};

/* Figures of a model's step. Each is named by its path in a job's `training`, and is taken over all
 * the jobs that have a model. */
#define MFU "mfu"
static const struct {
    const char *name, *title;
} training[] = {
    {THROUGHPUT, "throughput"},
    {THROUGHPUT_PER_COST, "tokens/s per million"},
    {MFU, "MFU"},
    {"compute_s", "compute"},
    {"bubble_s", "bubble"},
    {"exposed_s.tensor", "exposed tensor"},
    {"exposed_s.context", "exposed context"},
    {"exposed_s.expert", "exposed expert"},
    {"exposed_s.pipeline", "exposed pipeline"},
    {"exposed_s.data", "exposed data"},
};

/* Returns NULL for any other metric. */
static const char *training_title(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(training); i++)
        if (!strcmp(training[i].name, name))
            return training[i].title;
    return NULL;
}

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    return length >= tail && !strcmp(name + length - tail, suffix);
}

static bool is_mfu(const char *name)
{
    return !strcmp(name, MFU) || ends_with(name, "." MFU);
}

bool metric_is_interference(const char *name)
{
    return ends_with(name, INTERFERENCE);
}

void metrics_init(MetricSet *metrics)
{
    for (metrics->count = 0; metrics->count < STANDARD_METRICS; metrics->count++)
        metrics->items[metrics->count] = (Metric){standard[metrics->count].name};
}

static bool find_or_add(MetricSet *metrics, Metric metric, size_t *index, Error *error)
{
    for (*index = 0; *index < metrics->count; ++*index)
        if (!strcmp(metrics->items[*index].name, metric.name))
            return true;
    if (metrics->count == MAX_METRICS)
        return fail_input(error, "a study can have %d metrics and limits; name fewer",
                          MAX_METRICS - STANDARD_METRICS);
    metrics->items[metrics->count++] = metric;
    return true;
}

bool metrics_find_or_add(MetricSet *metrics, Arena *arena, const char *name, size_t *index,
                         Error *error)
{
    /* A run gives the job's time, which alone.c then divides by its time alone. */
    const char *source = metric_is_interference(name)
                             ? arena_printf(arena, "%.*s.jct_s",
                                            (int)(strlen(name) - strlen(INTERFERENCE)), name)
                             : name,
               **path = arena_copy(arena, &source, 1, sizeof source);
    return source && path ? find_or_add(metrics, (Metric){name, {path, 1}}, index, error)
                          : fail_memory(error);
}

const char *metric_path(Arena *arena, const char *list, const char *name, size_t index,
                        const char *field)
{
    return strchr(name, '.') || !name[strspn(name, "0123456789")]
               ? arena_printf(arena, "%s.%zu.%s", list, index, field)
               : arena_printf(arena, "%s.%s.%s", list, name, field);
}

static bool add_paths(Metric *metric, Arena *arena, NameList more)
{
    NameList all = {arena_array(arena, const char *, metric->paths.count + more.count)};
    for (size_t i = 0; all.items && i < metric->paths.count + more.count; i++) {
        const char *path =
            i < metric->paths.count ? metric->paths.items[i] : more.items[i - metric->paths.count];
        size_t slot = i < metric->paths.count ? all.count : 0;
        while (slot < all.count && strcmp(all.items[slot], path) != 0)
            slot++;
        if (slot == all.count)
            all.items[all.count++] = path;
    }
    metric->paths = all;
    return all.items != NULL;
}

bool metrics_add_default(MetricSet *metrics, Arena *arena, const Settings *settings, Time start,
                         size_t *index, Error *error)
{
    size_t beside;
    for (size_t i = 0; i < settings->jobs.count; i++)
        if (job_has_model(&settings->jobs.items[i]))
            return metrics_find_or_add(metrics, arena, THROUGHPUT, index, error) &&
                   (!settings->prices.gpu.count ||
                    metrics_find_or_add(metrics, arena, THROUGHPUT_PER_COST, &beside, error)) &&
                   metrics_find_or_add(metrics, arena, MFU, &beside, error);
    const FlowSettings *flows = settings->flows.items;
    bool has_poisson = false, has_duration = false;
    for (size_t i = 0; i < settings->flows.count; i++) {
        has_poisson |= flows[i].pattern == PATTERN_POISSON;
        has_duration |= flows[i].duration != UNSET;
    }
    /* If any traffic runs for a fixed duration, the completion time would only reflect that
     * duration. */
    if (!has_duration)
        return metrics_find_or_add(metrics, arena, start ? "traffic_s" : "completion_s", index,
                                   error);
    const char *list = settings->jobs.count ? "jobs" : "flows",
               *field = settings->jobs.count ? "jct_s"
                        : has_poisson        ? "slowdown_p99"
                                             : "goodput_Gbps";
    NameList paths = {
        arena_array(arena, const char *, settings->jobs.count + settings->flows.count)};
    for (size_t i = 0; paths.items && i < settings->jobs.count; i++)
        paths.items[paths.count++] =
            metric_path(arena, list, settings->jobs.items[i].name, i, field);
    for (size_t i = 0; paths.items && !settings->jobs.count && i < settings->flows.count; i++)
        if (has_poisson ? flows[i].pattern == PATTERN_POISSON : flows[i].duration != UNSET)
            paths.items[paths.count++] = metric_path(arena, list, flows[i].name, i, field);
    const char *name =
        paths.count == 1 ? paths.items[0] : arena_printf(arena, "%s.*.%s", list, field);
    if (arena->failed)
        return fail_memory(error);
    /* Another scenario may give the metric the same name but have other jobs or flows, so merge the
     * paths. */
    return find_or_add(metrics, (Metric){name, paths}, index, error) &&
           (add_paths(&metrics->items[*index], arena, paths) || fail_memory(error));
}

static void suggest_children(const json_t *parent, Suggestion *suggestion, char *list, size_t size)
{
    const char *key;
    json_t *value;
    size_t i;
    json_object_foreach((json_t *)parent, key, value) {
        suggestion_offer(suggestion, key);
        word_list_add(list, size, key);
    }
    json_array_foreach(parent, i, value) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        double edge = optional_number_at(value, "up_to_bytes");
        Label bin = format_bytes(edge);
        memmove(strchr(bin.text, ' '), strchr(bin.text, ' ') + 1, strlen(strchr(bin.text, ' ')));
        word_list_add(list, size,
                      *optional_string_at(value, "name") ? optional_string_at(value, "name")
                      : isnan(edge)                      ? index
                                                         : bin.text);
    }
}

/* `is_fixed` says that `parent` is a list whose entries are the same in every run. */
static bool check_path(const json_t *parent, const char *path, bool is_fixed, Error *error)
{
    /* A part that only a run can fill in, such as a finding, has no structure to check yet. */
    if (json_is_null(parent) ||
        (json_is_array(parent) && !is_fixed && strtoul(path, NULL, 10) >= json_array_size(parent)))
        return true;
    char component[128], choices[600] = "";
    size_t length = strcspn(path, ".");
    snprintf(component, sizeof component, "%.*s", (int)length, path);
    const json_t *child = summary_find(parent, component);
    if (child && path[length] && !json_is_null(child))
        return check_path(child, path + length + 1,
                          !strcmp(component, "jobs") || !strcmp(component, "flows") ||
                              (!strcmp(component, "slowdown_by_size") && json_array_size(child)),
                          error);
    if (json_is_number(child) || json_is_null(child))
        return true;
    Suggestion suggestion = {.typed = component};
    suggest_children(child ? child : parent, &suggestion, choices, sizeof choices);
    if (child)
        return fail_input(error, "it is not a number%s%s", *choices ? "; go on with one of: " : "",
                          choices);
    if (suggestion.nearest && suggestion.distance <= 3)
        return fail_input(error, "the summary has no '%s'; did you mean '%s'?", component,
                          suggestion.nearest);
    return fail_input(error, "the summary has no '%s' there, %s%s", component,
                      *choices ? "but has: " : "nor anything else; see `rocesim run --json`",
                      choices);
}

static bool has_model(const json_t *summary)
{
    size_t i;
    const json_t *job;
    json_array_foreach(json_object_get(summary, "jobs"), i, job)
        if (json_is_object(json_object_get(job, "training")))
            return true;
    return false;
}

bool metric_check(const Metric *metric, const json_t *summary, Error *error)
{
    if (training_title(metric->name))
        return has_model(summary) ||
               fail_input(error, "%s: no job has a model; give one, or choose another metric",
                          metric->name);
    if (!strncmp(metric->name, "exposed_s", strlen("exposed_s")))
        return fail_input(error,
                          "%.200s: after 'exposed_s.' comes one of: tensor, context, expert, "
                          "pipeline, data",
                          metric->name);
    /* Only a metric with one path needs checking. Those with several are generated, not typed by
     * the user. */
    return metric->paths.count != 1 || check_path(summary, metric->paths.items[0], false, error) ||
           fail_with_prefix(error, "%.200s: ", metric->name);
}

/* Returns the bus bandwidth or the slowdown of the worst job. */
static double read_jobs(size_t index, const json_t *summary)
{
    double worst = NAN;
    size_t i;
    const json_t *job;
    json_array_foreach(json_object_get(summary, "jobs"), i, job)
        worst = index == METRIC_BUSBW
                    ? fmin(worst, number_at(job, "busbw_GBps"))
                    : fmax(worst, number_at(job, "jct_s") / number_at(job, "nonblocking_s"));
    return isfinite(worst) ? worst : NAN;
}

/* Returns the jobs' throughput together, or any other figure of the worst job. */
static double read_training(const char *name, const json_t *summary)
{
    double combined = NAN;
    size_t i;
    const json_t *job;
    json_array_foreach(json_object_get(summary, "jobs"), i, job) {
        double part = optional_number_at(json_object_get(job, "training"), name);
        if (!strcmp(name, THROUGHPUT) && !isnan(combined + part))
            combined += part;
        else
            combined = is_mfu(name) ? fmin(combined, part) : fmax(combined, part);
    }
    return combined;
}

/* The throughput of all the jobs, over the cost of all their GPUs. */
static double read_throughput_per_cost(const json_t *summary)
{
    double cost = 0;
    size_t i;
    const json_t *job;
    json_array_foreach(json_object_get(summary, "jobs"), i, job)
        if (json_is_object(json_object_get(job, "training")))
            cost += number_at(job, "training." THROUGHPUT) /
                    optional_number_at(job, "training." THROUGHPUT_PER_COST);
    return read_training(THROUGHPUT, summary) / cost;
}

double metric_read(const MetricSet *metrics, size_t index, const json_t *summary)
{
    if (index == METRIC_SLOWDOWN || index == METRIC_BUSBW)
        return read_jobs(index, summary);
    if (index == METRIC_SPINE_SHARE)
        return number_at(summary, "fabric.spines") > 0
                   ? number_at(summary, "totals.spine_bytes") /
                         number_at(summary, "totals.network_bytes")
                   : NAN;
    if (index < STANDARD_METRICS)
        return number_at(summary, standard[index].path);
    const Metric *metric = &metrics->items[index];
    if (!strcmp(metric->name, THROUGHPUT_PER_COST))
        return read_throughput_per_cost(summary);
    if (training_title(metric->name))
        return read_training(metric->name, summary);
    double combined = NAN;
    for (size_t i = 0; i < metric->paths.count; i++) {
        double part = optional_number_at(summary, metric->paths.items[i]);
        combined = metric_higher_is_better(metric->name) && !isnan(combined + part)
                       ? combined + part
                       : fmax(combined, part);
    }
    return combined;
}

bool metric_higher_is_better(const char *name)
{
    return ends_with(name, "_Gbps") || ends_with(name, "_GBps") || ends_with(name, ".fairness") ||
           ends_with(name, ".finished") || ends_with(name, THROUGHPUT) ||
           ends_with(name, THROUGHPUT_PER_COST) || is_mfu(name);
}

const char *metric_unit(const char *name)
{
    return ends_with(name, THROUGHPUT)                           ? "tokens/s"
           : ends_with(name, "_s") || strstr(name, "exposed_s.") ? "s"
           : ends_with(name, "bytes")                            ? "bytes"
           : ends_with(name, "_Gbps")                            ? "Gb/s"
           : ends_with(name, "_GBps")                            ? "GB/s"
                                                                 : "";
}

Label metric_format(const char *name, double value)
{
    const char *unit = metric_unit(name);
    Label label = {"-"};
    if (isnan(value))
        return label;
    if (value != 0 && !strcmp(unit, "s"))
        return format_seconds(value);
    if (!strcmp(unit, "bytes"))
        return format_bytes(value);
    if (ends_with(name, "_share"))
        snprintf(label.text, sizeof label.text, "%.0f%%", 100 * value);
    else if (!strcmp(name, THROUGHPUT_PER_COST))
        return value >= 1e-3 ? format_whole(1e6 * value) : metric_format("", 1e6 * value);
    else if (is_mfu(name))
        snprintf(label.text, sizeof label.text, "%.1f%%", 100 * value);
    else if (ends_with(name, THROUGHPUT) && value >= 1000)
        snprintf(label.text, sizeof label.text, "%s %s", format_whole(value).text, unit);
    else if (fabs(value) >= 1000 || value == 0)
        snprintf(label.text, sizeof label.text, "%.0f%s%s", value, value && *unit ? " " : "",
                 value ? unit : "");
    else
        snprintf(label.text, sizeof label.text, "%.4g%s%s", value, *unit ? " " : "", unit);
    return label;
}

bool metric_parse(const char *name, const char *text, double *value, Error *error)
{
    static const struct {
        const char *unit;
        Dimension dimension;
        double size;
    } units[] = {{"s", DIMENSION_TIME, SECOND},
                 {"bytes", DIMENSION_BYTES, 1},
                 {"Gb/s", DIMENSION_RATE, GBPS},
                 {"GB/s", DIMENSION_RATE, 8 * GBPS}};
    if (is_mfu(name))
        return quantity_parse(text, DIMENSION_PROBABILITY, value, error);
    if (quantity_parse(text, DIMENSION_NUMBER, value, error))
        return true;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strcmp(units[i].unit, metric_unit(name)) &&
            quantity_parse(text, units[i].dimension, value, error)) {
            *value /= units[i].size;
            return true;
        }
    return false;
}

const char *metric_title(const char *name)
{
    for (size_t i = 0; i < STANDARD_METRICS; i++)
        if (!strcmp(standard[i].name, name))
            return standard[i].title;
    if (training_title(name))
        return training_title(name);
    return !strcmp(name, "traffic_s") ? "traffic time" : name;
}
