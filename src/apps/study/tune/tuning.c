#include "apps/study/tune/tuning.h"

#include "analysis/summary/summary.h"
#include "apps/study/design.h"
#include "apps/study/tune/acquisition.h"
#include "apps/study/tune/losers.h"
#include "apps/study/tune/tuning_verdict.h"
#include "run/results/json.h"

/* Combines a metric over the scenarios, seed by seed. Completion time, paused time and drops are
 * summed, and any other metric takes its worst value. */
static Estimate combine_scenarios(const Search *search, const Candidate *candidate, SeedRange seeds,
                                  size_t metric)
{
    bool is_additive =
             metric == METRIC_COMPLETION || metric == METRIC_PAUSED || metric == METRIC_DROPS,
         higher_is_better =
             metric == search->goal.metric
                 ? search->goal.is_minimum
                 : metric_higher_is_better(search->study->metrics.items[metric].name);
    double values[MAX_FIRST_SEEDS + MAX_HOLDOUT_SEEDS];
    for (size_t seed = 0; seed < seeds.count; seed++) {
        double sum = 0, worst = NAN, ended = 0;
        for (size_t i = 0; i < search->study->sources.count; i++) {
            const double *metrics =
                replications_get((Replications){candidate->designs[i], seeds}, seed)->metrics;
            sum += metrics[metric];
            ended += metrics[METRIC_COMPLETION];
            worst = (higher_is_better ? fmin : fmax)(worst, metrics[metric]);
        }
        values[seed] = isnan(ended) ? NAN : is_additive ? sum : worst;
    }
    return estimate_of(values, seeds.count);
}

static json_t *combined_json(const Search *search, const Candidate *candidate, SeedRange seeds)
{
    Study *study = search->study;
    json_t *parts = json_array(), *outcomes = json_object(), *metrics = json_object();
    const char *names = "";
    for (size_t i = 0; i < study->sources.count; i++) {
        Replications replications = {candidate->designs[i], seeds};
        parts = append_or_fail(
            parts, set_or_fail(replications_json(study, replications), "metric",
                               json_string(study->metrics.items[search->primary_metrics[i]].name)));
        outcomes = replications_add_outcomes(outcomes, replications);
        names = study_printf(study, "%s%s%s", names, i ? ", " : "", study->sources.items[i].label);
    }
    for (size_t i = 0; i < study->metrics.count; i++)
        metrics = set_or_fail(metrics, study->metrics.items[i].name,
                              estimate_json(combine_scenarios(search, candidate, seeds, i)));
    return json_pack("{ss so sI so so so so}", "scenario", names, "settings",
                     settings_json(candidate->designs[0]->settings), "runs",
                     (json_int_t)seeds.count * (json_int_t)study->sources.count, "outcomes",
                     outcomes, "metrics", metrics, "fidelity",
                     designs_fidelity_json(candidate->designs, study->sources.count, seeds),
                     "scenarios", parts);
}

/* Returns the settings as numbers, in bytes, seconds and bits per second. A word such as `auto`
 * becomes null. */
static json_t *values_json(const SearchSpace *space, const json_t *settings)
{
    json_t *values = json_object();
    for (const SearchParameter *parameter = space->items; parameter < space->items + space->count;
         parameter++) {
        const char *text = json_string_value(json_object_get(settings, parameter->key));
        double value = NAN;
        Error ignored;
        if (text)
            quantity_parse(text, parameter->dimension, &value, &ignored);
        values = set_or_fail(
            values, parameter->key,
            real_or_null(parameter->dimension == DIMENSION_TIME ? value / SECOND : value));
    }
    return values;
}

static json_t *point_json(const Search *search, const Candidate *candidate, SeedRange seeds,
                          const ParetoScore *score)
{
    json_t *point =
        search->study->sources.count > 1
            ? combined_json(search, candidate, seeds)
            : replications_json(search->study, (Replications){candidate->designs[0], seeds});
    if (candidate == search->candidates.items)
        point = set_or_fail(point, "settings", settings_json(search->baseline_settings));
    point = set_or_fail(point, "values",
                        values_json(&search->space, json_object_get(point, "settings")));
    point = set_or_fail(point, "cost", real_or_null(score->cost));
    point = set_or_fail(point, "admissible", json_boolean(pareto_is_admissible(score)));
    point =
        set_or_fail(point, "limit", score->limit ? json_string(score->limit->option) : json_null());
    return set_or_fail(point, "breach",
                       score->violation ? json_string(score->violation) : json_null());
}

static json_t *points_json(const Search *search)
{
    ParetoRanking ranking = pareto_evaluate(search, search->candidates.items,
                                            search->candidates.count, search->first_seeds);
    json_t *points = ranking.items ? json_array() : NULL;
    for (size_t i = 0; ranking.items && i < ranking.count; i++) {
        json_t *point =
            set_or_fail(point_json(search, &search->candidates.items[i], search->first_seeds,
                                   &ranking.items[i]),
                        "on_front", json_boolean(pareto_on_front(ranking, &ranking.items[i])));
        points = append_or_fail(points, point);
    }
    free(ranking.items);
    return points;
}

/* Returns the points on the Pareto front, from the best goal to the lowest cost. */
static json_t *front_json(const json_t *points)
{
    json_t *front = json_array(), *point;
    size_t i;
    json_array_foreach(points, i, point) {
        if (!json_is_true(json_object_get(point, "on_front")))
            continue;
        size_t at = 0;
        while (at < json_array_size(front) &&
               number_at(json_array_get(front, at), "cost") > number_at(point, "cost"))
            at++;
        if (json_array_insert(front, at, point) != 0)
            return append_or_fail(front, NULL);
    }
    return front;
}

static json_t *ranges_json(Study *study, const SearchSpace *space)
{
    json_t *ranges = json_object();
    for (const SearchParameter *parameter = space->items; parameter < space->items + space->count;
         parameter++)
        ranges = set_or_fail(
            ranges, parameter->key,
            json_string(study_printf(study, "%s..%s", parameter->low_text, parameter->high_text)));
    return ranges;
}

static json_t *edges_json(const Search *search, const Candidate *chosen)
{
    json_t *keys = json_array();
    for (size_t i = 0; chosen && chosen != search->candidates.items && i < search->space.count; i++)
        if (search_space_edge(&search->space, &chosen->position, i))
            keys = append_or_fail(keys, json_string(search->space.items[i].key));
    return keys;
}

static json_t *summary_json(const Search *search, const Recommendation *recommendation)
{
    Study *study = search->study;
    const Candidate *baseline = search->candidates.items, *chosen = recommendation->recommended;
    json_t *points = points_json(search),
           *losers = chosen ? losers_json(search, chosen, recommendation->holdout) : json_array();
    // clang-format off
    return json_pack("{ss ss ss? s{ss sb} sf so so so so so sb so so so so}",
        "study", "tune",
        "verdict", study_printf(study, "%s%s", tuning_verdict(search, recommendation, losers),
                                fast_runs_text(study)),
        "metric", study->sources.count == 1
                      ? study->metrics.items[search->primary_metrics[0]].name : NULL,
        "goal", "metric", study->metrics.items[search->goal.metric].name, "maximized", search->goal.is_minimum,
        "tolerance", study->request->tolerance,
        "ranges", ranges_json(study, &search->space),
        "at_edge", edges_json(search, chosen),
        "losers", losers,
        "search_seeds", seeds_json(study, search->first_seeds),
        "seeds", seeds_json(study, recommendation->holdout),
        "improved", chosen && chosen != baseline,
        "baseline", point_json(search, baseline, recommendation->holdout,
                               &recommendation->baseline_score),
        "recommended", !chosen ? json_null()
            : point_json(search, chosen, recommendation->holdout,
                         chosen == baseline ? &recommendation->baseline_score
                                            : &recommendation->challenger_score),
        "front", front_json(points),
        "points", points);
    // clang-format on
}

static bool check_budget(Study *study, Error *error)
{
    const StudyRequest *request = study->request;
    size_t least = budget_minimum(request->seeds) * study->sources.count;
    if (least > MAX_TUNING_RUNS)
        return fail_input(
            error,
            "that takes at least %zu runs, and the limit is %d; give fewer scenarios, "
            "or lower --seeds",
            least, MAX_TUNING_RUNS);
    if (request->runs < least)
        return fail_input(error,
                          "--runs %zu is too few to search and then confirm; give at least %zu",
                          request->runs, least);
    if (request->uncapped_runs)
        study_warn(
            study,
            "the default budget would be %zu runs, and is cut to the limit of %d; to try more "
            "settings, give fewer scenarios or lower --seeds",
            request->uncapped_runs, MAX_TUNING_RUNS);
    return true;
}

json_t *tuning_run(Study *study, Error *error)
{
    size_t scenarios = study->sources.count;
    if (!check_budget(study, error))
        return NULL;
    Budget budget = budget_split(study->request->runs / scenarios, study->request->seeds);
    Search search;
    Recommendation recommendation;
    if (!search_open(&search, study, error) || !acquisition_run(&search, budget.settings, error) ||
        !recommendation_make(&recommendation, &search, budget, error))
        return NULL;
    study->recommended = recommendation.recommended ? recommendation.recommended->designs[0] : NULL;
    json_t *summary = summary_json(&search, &recommendation);
    if (!summary)
        (void)fail_memory(error);
    return summary;
}
