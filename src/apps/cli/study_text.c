#include "apps/cli/study_text.h"

#include "analysis/summary/summary.h"
#include "apps/cli/table.h"
#include "apps/cli/text.h"
#include "apps/study/design.h"

#include <string.h>

enum { MAX_LISTED = 10, MAX_ON_FRONT = 12 };

/* The metrics and the varied keys that have a column, in order. */
typedef struct Columns {
    const char *names[MAX_METRICS];
    size_t count;
    Setting keys[MAX_KEYS];
    size_t key_count;
} Columns;

static void add_column(Columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->count; i++)
        if (!strcmp(columns->names[i], name))
            return;
    if (*name && columns->count < MAX_METRICS)
        columns->names[columns->count++] = name;
}

/* The columns are the study's primary metric, then the user's other metrics, and then the standard
 * metrics that `standard` lists. */
static Columns choose_columns(const json_t *summary, const size_t *standard, size_t count)
{
    Columns columns = {0};
    const json_t *points = json_object_get(summary, "points"),
                 *last = json_array_get(points, json_array_size(points) - 1);
    add_column(&columns, string_at(summary, "metric"));
    const char *key;
    json_t *value;
    size_t index = 0;
    json_object_foreach(json_object_get(last, "metrics"), key, value)
        if (index++ >= STANDARD_METRICS)
            add_column(&columns, key);
    MetricSet metrics;
    metrics_init(&metrics);
    for (size_t i = 0; i < count; i++)
        add_column(&columns, metrics.items[standard[i]].name);
    json_object_foreach(json_object_get(last, "settings"), key, value)
        if (columns.key_count < MAX_KEYS)
            columns.keys[columns.key_count++].key = key;
    return columns;
}

/* This function and the add_ functions below it add a point's cells, or the headings if `point` is
 * NULL. */
static void add_settings(TextTable *table, Columns *columns, const json_t *point)
{
    for (size_t i = 0; i < columns->key_count; i++) {
        const char *value = json_string_value(
            json_object_get(json_object_get(point, "settings"), columns->keys[i].key));
        table_add(table, "%s",
                  !point  ? setting_short_key((SettingList){columns->keys, columns->key_count}, i)
                  : value ? value
                          : "-");
    }
}

static void add_metric(TextTable *table, const json_t *point, const char *name, bool with_interval)
{
    const json_t *estimate = json_object_get(json_object_get(point, "metrics"), name);
    double mean = optional_number_at(estimate, "mean"), ci95 = optional_number_at(estimate, "ci95");
    if (!point)
        table_add(table, "%s", metric_title(name));
    else if (with_interval && ci95 > mean && mean > 0)
        table_add(table, "%s (0 to %s)", metric_format(name, mean).text,
                  metric_format(name, mean + ci95).text);
    else if (with_interval && !isnan(ci95) && mean != 0)
        table_add(table, "%s ± %.1f%%", metric_format(name, mean).text, 100 * ci95 / mean);
    else
        table_add(table, "%s", metric_format(name, mean).text);
}

static void add_outcomes(TextTable *table, const json_t *point)
{
    const char *outcome, *text = "";
    json_t *count;
    json_object_foreach(json_object_get(point, "outcomes"), outcome, count)
        if (text && strcmp(outcome, "completed") != 0)
            text = arena_printf(&table->arena, "%s%s%lld/%.0f %s", text, *text ? ", " : "",
                                json_integer_value(count), number_at(point, "runs"), outcome);
    table_add(table, "%s", !point ? "not averaged" : text && *text ? text : "-");
}

static void add_text(TextTable *table, const json_t *point, const char *heading, const char *path)
{
    table_add(table, "%s",
              !point                             ? heading
              : *optional_string_at(point, path) ? optional_string_at(point, path)
                                                 : "-");
}

static void add_count(TextTable *table, const json_t *point, const char *heading, const char *path)
{
    table_add(table, "%s", point ? metric_format("", number_at(point, path)).text : heading);
}

static void add_ratio(TextTable *table, const json_t *point, const char *heading, const char *path)
{
    if (!point || isnan(optional_number_at(point, path)))
        table_add(table, "%s", point ? "-" : heading);
    else
        table_add(table, "%.2f%s", number_at(point, path),
                  json_is_true(json_object_get(point, "within_noise")) ? "~" : "");
}

static void add_cost(TextTable *table, const json_t *point)
{
    double cost = optional_number_at(point, "fabric.cost");
    table_add(table, "%s%s",
              !point        ? "fabric cost"
              : isnan(cost) ? "-"
                            : format_whole(cost).text,
              json_is_true(json_object_get(point, "on_front")) ? " *" : "");
}

static void print_comparison(const json_t *summary)
{
    static const size_t standard[] = {METRIC_SLOWDOWN, METRIC_BUSBW,  METRIC_SPINE_SHARE,
                                      METRIC_QUEUE,    METRIC_PAUSED, METRIC_DROPS};
    Columns columns = choose_columns(summary, standard, COUNT_OF(standard));
    const json_t *points = json_object_get(summary, "points");
    size_t count = json_array_size(points);
    bool names_scenarios =
        !columns.key_count || strcmp(string_at(points, "0.scenario"),
                                     string_at(json_array_get(points, count - 1), "scenario")) != 0;
    TextTable table = {0};
    for (size_t row = 0; row <= count; row++) {
        const json_t *point = row ? json_array_get(points, row - 1) : NULL;
        if (names_scenarios)
            add_text(&table, point, "scenario", "scenario");
        add_settings(&table, &columns, point);
        if (isnan(optional_number_at(point, "built_as")))
            table_add(&table, point ? "-" : "built as");
        else
            table_add(&table, "%s:1", format_digits(number_at(point, "built_as"), 3).text);
        add_outcomes(&table, point);
        for (size_t i = 0; i < columns.count; i++) {
            add_metric(&table, point, columns.names[i], !i || strchr(columns.names[i], '.'));
            if (i)
                continue;
            add_ratio(&table, point, "ratio", "ratio");
            add_cost(&table, point);
        }
        add_count(&table, point, "switches", "fabric.switches");
        add_count(&table, point, "optics", "fabric.optics");
        add_text(&table, point, "finding", "finding.kind");
        table_end_row(&table);
    }
    table_print(&table);
    size_t seeds = json_array_size(json_object_get(summary, "seeds"));
    if (seeds > 1)
        printf("Means of %zu seeds, ± their 95%% interval. Ratios are to the first row%s; ~ is "
               "within the noise.\n",
               seeds, summary_find(points, "0.metrics.mfu") ? " of each model" : "");
    if (*optional_string_at(summary, "front_metric"))
        printf("* Under the same conditions, no design beats it on both cost and %s.\n",
               metric_title(string_at(summary, "front_metric")));
}

static void add_tuned_row(TextTable *table, Columns *columns, const char *name, const json_t *point)
{
    if (name)
        table_add(table, "%s", name);
    add_settings(table, columns, point);
    add_outcomes(table, point);
    for (size_t i = 0; i < columns->count; i++)
        add_metric(table, point, columns->names[i], true);
    if (!name)
        add_ratio(table, point, "cost", "cost");
    add_text(table, point, "ruled out as it", "breach");
    table_end_row(table);
}

static void print_ranges(json_t *ranges)
{
    const char *key, *before = "Searched ";
    json_t *range;
    json_object_foreach(ranges, key, range) {
        fputs(before, stdout);
        print_sanitized(key);
        putchar('=');
        print_sanitized(json_is_string(range) ? json_string_value(range) : "");
        before = ", ";
    }
    puts(".");
}

static void print_tuning(const json_t *summary)
{
    static const size_t standard[] = {METRIC_QUEUE, METRIC_PAUSED, METRIC_DROPS};
    Columns columns = choose_columns(summary, standard, COUNT_OF(standard));
    const json_t *front = json_object_get(summary, "front");
    size_t count = json_array_size(front), shown = count < MAX_ON_FRONT ? count : MAX_ON_FRONT;
    print_ranges(json_object_get(summary, "ranges"));
    printf("The front of %zu settings (%zu of its %zu points), each",
           json_array_size(json_object_get(summary, "points")), shown, count);
    print_count(" on ", (double)json_array_size(json_object_get(summary, "search_seeds")), "seed",
                "seeds");
    puts(". Cost is the metric over the best allowed.");
    TextTable table = {0};
    add_tuned_row(&table, &columns, NULL, NULL);
    for (size_t i = 0; i < shown; i++)
        add_tuned_row(&table, &columns, NULL,
                      json_array_get(front, i ? i * (count - 1) / (shown - 1) : 0));
    table_print(&table);
    printf("\nOn %zu seeds that the search did not use, ± their 95%% interval:\n",
           json_array_size(json_object_get(summary, "seeds")));
    table = (TextTable){0};
    add_tuned_row(&table, &columns, "", NULL);
    add_tuned_row(&table, &columns, "yours", json_object_get(summary, "baseline"));
    if (json_is_true(json_object_get(summary, "improved")))
        add_tuned_row(&table, &columns, "recommended", json_object_get(summary, "recommended"));
    table_print(&table);
}

static void print_list(const json_t *list, const char *heading, const char *field)
{
    for (size_t i = 0; i < json_array_size(list) && i < MAX_LISTED; i++) {
        printf("%s %s: ", heading, text_at(json_array_get(list, i), "label").text);
        print_sanitized(string_at(json_array_get(list, i), field));
        putchar('\n');
    }
    if (json_array_size(list) > MAX_LISTED)
        printf("%s %zu more, which --json lists\n", heading, json_array_size(list) - MAX_LISTED);
}

static void print_flags(const json_t *summary)
{
    const char *key;
    json_t *value, *settings = json_object_get(json_object_get(summary, "recommended"), "settings");
    fputs("\nFor `rocesim run`:", stdout);
    json_object_foreach(settings, key, value) {
        fputs(" --set ", stdout);
        print_sanitized(key);
        putchar('=');
        print_sanitized(json_is_string(value) ? json_string_value(value) : "");
    }
}

void study_print(const json_t *summary, bool as_json, const char *path)
{
    if (as_json) {
        print_json(summary);
        return;
    }
    if (text_equals(summary, "study", "tune"))
        print_tuning(summary);
    else
        print_comparison(summary);
    print_list(json_object_get(summary, "skipped"), "Skipped", "reason");
    print_list(json_object_get(summary, "lost"), "Lost a run of", "error");
    print_paragraph(string_at(summary, "verdict"));
    if (json_is_true(json_object_get(summary, "improved")))
        print_flags(summary);
    print_count("\n\n", number_at(summary, "runs"), "run", "runs");
    printf(", %.0f of them reused; stored in %s\n", number_at(summary, "reused"), path);
}
