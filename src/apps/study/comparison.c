#include "apps/study/comparison.h"

#include "analysis/summary/summary.h"
#include "apps/study/alone.h"
#include "apps/study/comparison_verdict.h"
#include "apps/study/design.h"
#include "apps/study/run_cache.h"
#include "apps/study/varied_keys.h"
#include "core/base/quantity.h"
#include "run/results/json.h"

#include <stdlib.h>
#include <string.h>

/* The result of trying to create one design. */
typedef struct Attempt {
    Refusal refusal;
    const char *reason;
} Attempt;

typedef struct Grid {
    Study *study;
    VariedKeys axes;
    Attempt *attempts; /* by source, then by combination */
} Grid;

static bool create_designs(Grid *grid, Error *error)
{
    Study *study = grid->study;
    size_t each = grid->axes.combinations, count = study->sources.count * each;
    for (size_t i = 0; i < count; i++) {
        const Source *source = &study->sources.items[i / each];
        SettingList settings = varied_keys_settings(&grid->axes, &study->arena, i % each);
        if (!settings.items)
            return fail_memory(error);
        Design *design;
        Refusal refusal = design_create(study, source, settings, "--vary", &design, error);
        size_t left_of_source = each - 1 - i % each;
        if (refusal == REFUSED_FATAL ||
            (!refusal &&
             !designs_check_memory(study, left_of_source, count - 1 - i - left_of_source, error)))
            return false;
        if (refusal) {
            grid->attempts[i] = (Attempt){refusal, study_printf(study, "%s", error->message)};
            design_skip(study, source, settings, error->message);
        }
    }
    return true;
}

/* An impossible combination is only skipped. But it is the user's mistake, and an error, if a
 * scenario is refused in every combination, or if a value gives REFUSED_KEYS in every combination
 * that has it. */
static bool check_mistakes(const Grid *grid, Error *error)
{
    size_t each = grid->axes.combinations, count = grid->study->sources.count * each;
    for (size_t first = 0; first < count; first += each) {
        size_t refused = 0;
        while (refused < each && grid->attempts[first + refused].refusal)
            refused++;
        if (refused == each)
            return fail_input(error, "%s", grid->attempts[first].reason);
    }
    for (size_t axis = 0; axis < grid->axes.list.count; axis++)
        for (size_t step = 0; step < grid->axes.list.items[axis].steps.count; step++) {
            const Attempt *best_attempt = NULL;
            for (size_t i = 0;
                 i < count && (!best_attempt || best_attempt->refusal == REFUSED_KEYS); i++)
                if (varied_keys_step(&grid->axes, i % each, axis) == step &&
                    (!best_attempt || grid->attempts[i].refusal != REFUSED_KEYS))
                    best_attempt = &grid->attempts[i];
            if (best_attempt && best_attempt->refusal == REFUSED_KEYS)
                return fail_input(error, "%s", best_attempt->reason);
        }
    return true;
}

static void warn_of_duplicates(Study *study)
{
    enum { MAX_LOOKBACK = 1000 };
    Design **designs = study->designs.items;
    for (size_t i = 0; i < study->designs.count; i++)
        for (size_t before = i > MAX_LOOKBACK ? i - MAX_LOOKBACK : 0; before < i; before++)
            if (designs[before]->fingerprint == designs[i]->fingerprint) {
                study->executor.warn(
                    study->executor.self,
                    study_printf(study,
                                 "%s and %s are the same scenario; a value is repeated, or a later "
                                 "key replaces one that is varied",
                                 designs[before]->label, designs[i]->label));
                return;
            }
}

static bool plan_runs(Study *study, Error *error)
{
    Grid grid = {study};
    study->seed_count = study->request->seeds;
    if (!varied_keys_parse(&grid.axes, &study->arena, study->request->varied, error))
        return false;
    size_t count = study->sources.count * grid.axes.combinations;
    if (count * study->seed_count > MAX_RUNS)
        return fail_input(error,
                          "that is %zu runs, and the limit is %d; vary less, or lower --seeds",
                          count * study->seed_count, MAX_RUNS);
    grid.attempts = arena_array(&study->arena, Attempt, count);
    if (!grid.attempts)
        return fail_memory(error);
    if (!create_designs(&grid, error) || !check_mistakes(&grid, error))
        return false;
    warn_of_duplicates(study);
    return true;
}

/* Returns the oversubscription as built if whole links could not give the ratio that was asked for,
 * and otherwise NAN. */
static double ratio_as_built(const Design *design)
{
    double built = number_at(design->empty_summary, "fabric.oversubscription"), asked = built;
    Error ignored;
    for (size_t i = 0; i < design->settings.count; i++)
        if (!strcasecmp(design->settings.items[i].key, "topology.oversubscription"))
            quantity_parse(design->settings.items[i].value, DIMENSION_RATIO, &asked, &ignored);
    return fabs(built / asked - 1) > 0.01 ? built : NAN;
}

/* Returns the leading findings of a design's first run. */
static json_t *findings_json(const Study *study, Replications replications)
{
    enum { MAX_FINDINGS = 3, MAX_DESIGNS = 1000 };
    json_t *summary =
               study->designs.count <= MAX_DESIGNS ? run_cache_load(study, replications) : NULL,
           *findings = summary ? json_array() : json_null();
    const json_t *all = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(all) && i < MAX_FINDINGS; i++) {
        const json_t *finding = json_array_get(all, i);
        findings = append_or_fail(
            findings, json_pack("{ss ss so}", "kind", optional_string_at(finding, "kind"), "text",
                                optional_string_at(finding, "text"), "cost_s",
                                real_or_null(optional_number_at(finding, "cost_s"))));
    }
    json_decref(summary);
    return findings;
}

static json_t *point_json(const Study *study, Replications replications, Replications first,
                          size_t metric)
{
    Estimate difference = replications_difference(replications, first, metric);
    json_t *point = set_or_fail(replications_json(study, replications), "ratio",
                                real_or_null(replications_estimate(replications, metric).mean /
                                             replications_estimate(first, metric).mean));
    point = set_or_fail(point, "findings", findings_json(study, replications));
    point = set_or_fail(point, "built_as", real_or_null(ratio_as_built(replications.design)));
    return set_or_fail(point, "within_noise",
                       replications.design == first.design || isnan(difference.ci95)
                           ? json_null()
                           : json_boolean(estimate_is_noise(difference)));
}

static double parameters_of(const Design *design)
{
    return fmax(optional_number_at(design->empty_summary, "jobs.0.training.parameters"), 0);
}

/* A ratio is to the first design. Two models' tokens are not alike, so a model's ratio is to the
 * first design that trains it. */
static Replications reference_of(const Replications *sets, size_t index)
{
    double parameters = parameters_of(sets[index].design);
    size_t first = 0;
    while (parameters > 0 && parameters_of(sets[first].design) != parameters)
        first++;
    return sets[first];
}

/* Returns the designs' default metric if they all have the same one, and otherwise completion time.
 * The default is preferred because completion time says little about traffic that starts late or
 * runs for a fixed duration. */
static size_t common_default_metric(const Study *study)
{
    for (size_t i = 1; i < study->designs.count; i++)
        if (study->designs.items[i]->default_metric != study->designs.items[0]->default_metric)
            return METRIC_COMPLETION;
    return study->designs.items[0]->default_metric;
}

static json_t *summary_json(Study *study, const Replications *sets, size_t count, size_t metric)
{
    Purchases purchases;
    if (!purchases_compare(&purchases, study, sets, count, metric))
        return NULL;
    json_t *points = json_array();
    for (size_t i = 0; i < count; i++) {
        Purchase purchase = purchases.by_design[i];
        points = append_or_fail(
            points,
            set_or_fail(point_json(study, sets[i], reference_of(sets, i), metric), "on_front",
                        purchase.is_in_choice ? json_boolean(purchase.is_on_front) : json_null()));
    }
    // clang-format off
    return json_pack("{ss ss ss ss? so so}",
                     "study", "compare",
                     "verdict", study_printf(study, "%s%s", comparison_verdict(study, sets, count, &purchases),
                                             fast_runs_text(study)),
                     "metric", study->metrics.items[metric].name,
                     "front_metric", purchases.choices.count ? study->metrics.items[purchases.value].name : NULL,
                     "seeds", seeds_json(study, sets[0].seeds),
                     "points", points);
    // clang-format on
}

json_t *comparison_run(Study *study, Error *error)
{
    size_t metric = METRIC_COMPLETION;
    for (size_t i = 0, index; i < study->request->metrics.count; i++) {
        if (!metrics_find_or_add(&study->metrics, &study->arena, study->request->metrics.items[i],
                                 &index, error))
            return NULL;
        metric = i ? metric : index;
    }
    if (!plan_runs(study, error) ||
        !(designs_check_metrics(study, error) || fail_with_prefix(error, "--metric ")))
        return NULL;
    size_t count = study->designs.count;
    metric = study->request->metrics.count ? metric : common_default_metric(study);
    if (!alone_plan(study, error))
        return NULL;
    Replications *sets = arena_array(&study->arena, Replications, study->designs.count);
    for (size_t i = 0; sets && i < study->designs.count; i++)
        sets[i] = (Replications){study->designs.items[i], {0, study->seed_count}};
    if (!(sets || fail_memory(error)) || !run_cache_prepare(study, error) ||
        !run_cache_execute(study, sets, study->designs.count, error))
        return NULL;
    alone_divide(study, count);
    json_t *summary = summary_json(study, sets, count, metric);
    if (!summary)
        (void)fail_memory(error);
    return summary;
}
