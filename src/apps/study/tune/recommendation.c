#include "apps/study/tune/recommendation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FINALISTS = 12 };

#define DEFAULT_TOLERANCE 0.05
#define WITHIN_NOISE "is no better beyond the noise"

typedef struct Finalists {
    Candidate candidates[MAX_FINALISTS];
    size_t indexes[MAX_FINALISTS], count;
} Finalists;

/* The p99 queue comes from histogram bins that are up to 6% wide. */
static bool is_clearly_better(const Search *search, double goal, double other)
{
    return goal < (search->goal.metric == METRIC_QUEUE ? 0.94 : 0.995) * other;
}

/* The baseline and three other candidates run on the first seeds, and then the baseline and one
 * challenger run on two holdout seeds. */
size_t budget_minimum(size_t first_seeds)
{
    return 4 * first_seeds + 4;
}

Budget budget_split(size_t runs, size_t first_seeds)
{
    int64_t scale = (int64_t)(runs - budget_minimum(first_seeds) + budget_minimum(1));
    Budget budget = {.finalists =
                         scale < 40 ? 0 : (size_t)min_i64(max_i64(scale / 13, 5), MAX_FINALISTS),
                     .holdout_seeds = (size_t)min_i64(max_i64(scale / 12, 2), HOLDOUT_SEEDS),
                     .attempts = scale < 24    ? 1
                                 : scale < 100 ? 2
                                               : 3};
    budget.settings =
        (runs - budget.finalists * FINALIST_SEEDS - (1 + budget.attempts) * budget.holdout_seeds) /
        first_seeds;
    return budget;
}

static void add_finalist(Finalists *finalists, const Search *search, ParetoRanking ranking,
                         const ParetoScore *finalist)
{
    size_t index = finalist ? (size_t)(finalist - ranking.items) : 0;
    for (size_t i = 0; i < finalists->count; i++)
        if (finalists->indexes[i] == index)
            return;
    finalists->indexes[finalists->count] = index;
    finalists->candidates[finalists->count++] = search->candidates.items[index];
}

/* The finalists are the baseline, and the candidate with the lowest queue under each of several
 * cost limits. `widths` gives the limits, in multiples of the tolerance above the lowest cost. A
 * NAN means the next candidate along the Pareto front towards lower cost, which leaves room for bad
 * luck in the metric. Wide limits give lower queues, which are further from triggering PFC. */
static void choose_finalists(Finalists *finalists, const Search *search, ParetoRanking ranking,
                             size_t count)
{
    static const double widths[] = {1, 0, NAN, 3, NAN, 8, 0.5, 1, 20, NAN, 2, 1};
    double tolerance = search->study->request->tolerance, least = pareto_cost_limit(ranking, 0),
           next_cost_limit = NAN;
    add_finalist(finalists, search, ranking, NULL);
    for (size_t i = 0; finalists->count < count && i < COUNT_OF(widths); i++) {
        double width = widths[i], step = width > 1 ? fmax(tolerance, DEFAULT_TOLERANCE) : tolerance;
        const ParetoScore *finalist =
            pareto_best_goal(ranking, isnan(width) ? next_cost_limit : least * (1 + step * width));
        add_finalist(finalists, search, ranking, finalist);
        if (!finalist)
            continue;
        next_cost_limit = !i || isnan(width) ? nextafter(finalist->cost, 0) : next_cost_limit;
        ranking.items[finalist - ranking.items].constraint_excess = 1;
    }
}

static Estimate difference_in(const Candidate *pair, size_t scenario, SeedRange seeds,
                              size_t metric)
{
    return replications_difference((Replications){pair[1].designs[scenario], seeds},
                                   (Replications){pair[0].designs[scenario], seeds}, metric);
}

/* `pair` is the baseline and a challenger. Returns why the challenger does not beat the baseline,
 * or NULL if it does. */
static const char *rejection_reason(const Search *search, const Candidate *pair,
                                    const Recommendation *recommendation)
{
    const ParetoScore *old = &recommendation->baseline_score,
                      *new = &recommendation->challenger_score;
    double tolerance = search->study->request->tolerance;
    if (!pareto_is_admissible(new))
        return new->violation;
    if (!pareto_is_admissible(old))
        return NULL;
    if (new->cost > old->cost *(1 + tolerance))
        return TOLERANCE_VIOLATION;
    for (size_t i = 0; i < search->study->sources.count; i++) {
        Estimate goal = difference_in(pair, i, recommendation->holdout, search->goal.metric),
                 metric =
                     difference_in(pair, i, recommendation->holdout, search->primary_metrics[i]);
        if ((is_clearly_better(search, new->goal, old->goal) &&
             (goal.mean > 0) == search->goal.is_minimum && !estimate_is_noise(goal)) ||
            (old->cost > new->cost *(1 + tolerance) && !estimate_is_noise(metric)))
            return NULL;
    }
    return WITHIN_NOISE;
}

static bool test_on_holdout(Recommendation *recommendation, Search *search,
                            const Candidate *challenger, Error *error)
{
    Candidate pair[] = {search->candidates.items[0],
                        challenger ? *challenger : search->candidates.items[0]};
    if (!search_run(search, pair, challenger ? 2 : 1, recommendation->holdout, error))
        return false;
    ParetoRanking ranking = pareto_evaluate(search, pair, 2, recommendation->holdout);
    if (!ranking.items)
        return fail_memory(error);
    recommendation->baseline_score = ranking.items[0];
    recommendation->challenger_score = ranking.items[1];
    free(ranking.items);
    recommendation->challenger = challenger;
    recommendation->rejection = challenger ? rejection_reason(search, pair, recommendation) : NULL;
    recommendation->recommended = challenger && !recommendation->rejection ? challenger
                                  : pareto_is_admissible(&recommendation->baseline_score)
                                      ? search->candidates.items
                                      : NULL;
    return true;
}

/* Excludes a challenger that failed. If some finalists are safer in the way that it failed (a lower
 * cost if it missed the tolerance, and otherwise a lower queue), all the others are excluded
 * too. */
static void exclude_failed(const Search *search, ParetoRanking ranking, size_t index,
                           const char *rejection)
{
    ParetoScore failed = ranking.items[index];
    bool was_slow = !strcmp(rejection, TOLERANCE_VIOLATION);
    ranking.items[index].constraint_excess = 1;
    for (int pass = 0, has_safer = false; pass < 2; pass++)
        for (ParetoScore *each = ranking.items + 1; each < ranking.items + ranking.count; each++) {
            bool is_safer = was_slow ? each->cost < failed.cost
                                     : is_clearly_better(search, each->goal, failed.goal);
            has_safer |= !pass && is_safer && pareto_is_admissible(each);
            each->constraint_excess = pass && has_safer && !is_safer ? 1 : each->constraint_excess;
        }
}

/* Whether the challenger would have won, but for the noise. */
static bool needs_more_seeds(const Search *search, const Recommendation *recommendation)
{
    const ParetoScore *old = &recommendation->baseline_score,
                      *new = &recommendation->challenger_score;
    return recommendation->rejection && !strcmp(recommendation->rejection, WITHIN_NOISE) &&
           (is_clearly_better(search, new->goal, old->goal) ||
            old->cost > new->cost *(1 + search->study->request->tolerance));
}

static bool confirm(Recommendation *recommendation, Search *search, const Finalists *finalists,
                    ParetoRanking ranking, size_t attempts, Error *error)
{
    for (size_t attempt = 0; attempt < attempts; attempt++) {
        const ParetoScore *leader = pareto_best_goal(
            ranking, pareto_cost_limit(ranking, search->study->request->tolerance));
        size_t index = leader ? (size_t)(leader - ranking.items) : 0;
        if (!index && attempt)
            break;
        if (!test_on_holdout(recommendation, search,
                             index ? &search->candidates.items[finalists->indexes[index]] : NULL,
                             error))
            return false;
        if (!recommendation->rejection)
            break;
        size_t more_seeds = (attempts - 1 - attempt) * recommendation->holdout.count / 2;
        if (more_seeds && needs_more_seeds(search, recommendation)) {
            recommendation->holdout.count += more_seeds;
            return test_on_holdout(recommendation, search, recommendation->challenger, error);
        }
        exclude_failed(search, ranking, index, recommendation->rejection);
    }
    return true;
}

bool recommendation_make(Recommendation *recommendation, Search *search, Budget budget,
                         Error *error)
{
    size_t searched = search->first_seeds.count + (budget.finalists ? FINALIST_SEEDS : 0);
    *recommendation = (Recommendation){{0, searched}, {searched, budget.holdout_seeds}};
    ParetoRanking ranking = pareto_evaluate(search, search->candidates.items,
                                            search->candidates.count, search->first_seeds);
    if (!ranking.items)
        return fail_memory(error);
    double cost_limit = pareto_cost_limit(ranking, search->study->request->tolerance);
    recommendation->baseline_missed_tolerance = ranking.items->cost > cost_limit;
    recommendation->had_other_leader =
        !isnan(cost_limit) && pareto_best_goal(ranking, cost_limit) != ranking.items;
    Finalists finalists = {0};
    pareto_smooth(ranking, search->candidates.items);
    choose_finalists(&finalists, search, ranking,
                     budget.finalists ? budget.finalists : MAX_FINALISTS);
    free(ranking.items);
    if (!search_run(search, finalists.candidates, finalists.count, recommendation->searched, error))
        return false;
    ranking =
        pareto_evaluate(search, finalists.candidates, finalists.count, recommendation->searched);
    bool is_made =
        ranking.items ? confirm(recommendation, search, &finalists, ranking, budget.attempts, error)
                      : fail_memory(error);
    free(ranking.items);
    return is_made;
}
