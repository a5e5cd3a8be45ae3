#include "apps/study/tune/pareto.h"

#include <math.h>
#include <stdlib.h>

#define TINY 1e-30              /* keeps the inverse of 0 finite */
#define COST_IF_BEST_IS_ZERO 10 /* the cost is a ratio, which is then undefined */

static double mean_in(const Candidate *candidate, size_t scenario, SeedRange seeds, size_t metric)
{
    Replications replications = {candidate->designs[scenario], seeds};
    return replications_all_completed(replications)
               ? replications_estimate(replications, metric).mean
               : NAN;
}

/* Applies the constraint `value` <= `maximum`. If either is NAN, the constraint is met. */
static void apply_constraint(ParetoScore *score, double value, double maximum,
                             const char *violation)
{
    double excess = value + maximum > 0 ? (value - maximum) / (value + maximum) : -1;
    if (excess > score->constraint_excess) {
        score->constraint_excess = excess;
        score->violation = excess > 0 ? violation : NULL;
        score->limit = NULL;
    }
}

/* A setting that lacks a figure which others have has not been shown to meet the limit. */
static void apply_limit(ParetoScore *score, const Limit *limit, size_t scenario, double value)
{
    double before = fmax(score->constraint_excess, 0);
    if (!isnan(value))
        apply_constraint(score, limit->is_minimum ? limit->bound : value,
                         limit->is_minimum ? value : limit->bound, "breaks a limit");
    else if (limit->has_value[scenario])
        apply_constraint(score, 1, 0, "has no value for a limit");
    if (score->constraint_excess > before)
        score->limit = limit;
}

static void apply_goal(ParetoScore *score, const Limit *goal, size_t scenario, double value)
{
    if (isnan(value) && goal->has_value[scenario])
        apply_constraint(score, 1, 0, "has no value for the goal");
    score->goal = fmax(score->goal, goal->is_minimum ? 1 / (value + TINY) : value);
}

static ParetoScore check_constraints(const Search *search, const Candidate *candidate,
                                     const Candidate *baseline, SeedRange seeds)
{
    ParetoScore score = {.constraint_excess = -1};
    for (size_t i = 0; i < search->study->sources.count; i++) {
        if (isnan(mean_in(candidate, i, seeds, search->primary_metrics[i])))
            return (ParetoScore){NAN, NAN, 1, "does not complete"};
        apply_constraint(&score, mean_in(candidate, i, seeds, METRIC_DROPS), 0, "drops packets");
        apply_constraint(&score, mean_in(candidate, i, seeds, METRIC_PAUSED),
                         mean_in(baseline, i, seeds, METRIC_PAUSED), "pauses more than yours");
        for (const Limit *limit = search->limits.items;
             limit < search->limits.items + search->limits.count; limit++)
            apply_limit(&score, limit, i, mean_in(candidate, i, seeds, limit->metric));
        apply_goal(&score, &search->goal, i, mean_in(candidate, i, seeds, search->goal.metric));
    }
    return score;
}

/* With several scenarios, the best compromise may be far from the best for one of them. This
 * constraint keeps any scenario from getting worse than its baseline by more than the tolerance. */
static void check_regressions(const Search *search, const Candidate *candidates,
                              ParetoRanking ranking, SeedRange seeds)
{
    const Study *study = search->study;
    size_t count = study->sources.count;
    for (size_t i = count;
         count > 1 && pareto_is_admissible(ranking.items) && i < ranking.count * count; i++) {
        size_t metric = search->primary_metrics[i % count];
        double old = mean_in(candidates, i % count, seeds, metric),
               new = mean_in(&candidates[i / count], i % count, seeds, metric);
        bool higher_is_better = metric_higher_is_better(study->metrics.items[metric].name);
        apply_constraint(&ranking.items[i / count], higher_is_better ? old : new,
                         (higher_is_better ? new : old) * (1 + study->request->tolerance),
                         TOLERANCE_VIOLATION);
    }
}

static void add_costs(const Search *search, const Candidate *candidates, ParetoRanking ranking,
                      size_t scenario, SeedRange seeds)
{
    size_t metric = search->primary_metrics[scenario];
    bool higher_is_better = metric_higher_is_better(search->study->metrics.items[metric].name);
    double best = NAN, best_of_all = NAN,
           (*better)(double, double) = higher_is_better ? fmax : fmin;
    for (size_t i = 0; i < ranking.count; i++) {
        double value = mean_in(&candidates[i], scenario, seeds, metric);
        best_of_all = better(best_of_all, value);
        best = pareto_is_admissible(&ranking.items[i]) ? better(best, value) : best;
    }
    best = isnan(best) ? best_of_all : best;
    for (size_t i = 0; i < ranking.count; i++) {
        double value = mean_in(&candidates[i], scenario, seeds, metric), cost = value == best ? 1
                                                                                : higher_is_better
                                                                                    ? best / value
                                                                                    : value / best;
        if (!isnan(ranking.items[i].cost))
            ranking.items[i].cost =
                fmax(ranking.items[i].cost, isfinite(cost) ? cost : COST_IF_BEST_IS_ZERO);
    }
}

ParetoRanking pareto_evaluate(const Search *search, const Candidate *candidates, size_t count,
                              SeedRange seeds)
{
    ParetoRanking ranking = {calloc(count, sizeof(ParetoScore)), count};
    if (!ranking.items)
        return (ParetoRanking){0};
    for (size_t i = 0; i < count; i++)
        ranking.items[i] = check_constraints(search, &candidates[i], candidates, seeds);
    check_regressions(search, candidates, ranking, seeds);
    for (size_t i = 0; i < search->study->sources.count; i++)
        add_costs(search, candidates, ranking, i, seeds);
    return ranking;
}

const ParetoScore *pareto_lowest_cost(ParetoRanking ranking)
{
    const ParetoScore *cheapest = NULL;
    for (const ParetoScore *each = ranking.items; each < ranking.items + ranking.count; each++)
        if (pareto_is_admissible(each) && (!cheapest || each->cost < cheapest->cost))
            cheapest = each;
    return cheapest;
}

double pareto_cost_limit(ParetoRanking ranking, double tolerance)
{
    const ParetoScore *cheapest = pareto_lowest_cost(ranking);
    return cheapest ? cheapest->cost * (1 + tolerance) : NAN;
}

const ParetoScore *pareto_best_goal(ParetoRanking ranking, double cost_limit)
{
    const ParetoScore *leader = NULL;
    for (const ParetoScore *each = ranking.items; each < ranking.items + ranking.count; each++)
        if (pareto_is_admissible(each) && each->cost <= cost_limit &&
            (!leader || each->goal < leader->goal ||
             (each->goal == leader->goal && each->cost < leader->cost)))
            leader = each;
    return leader;
}

bool pareto_on_front(ParetoRanking ranking, const ParetoScore *score)
{
    for (const ParetoScore *each = ranking.items; each < ranking.items + ranking.count; each++)
        if (each->cost <= score->cost && each->goal <= score->goal &&
            (each->cost < score->cost || each->goal < score->goal || each < score))
            return false;
    return !isnan(score->cost);
}

void pareto_smooth(ParetoRanking ranking, const Candidate *candidates)
{
    for (size_t i = 0; i < ranking.count; i++) {
        ranking.items[i].cost *= exp(-candidates[i].cost_residual);
        ranking.items[i].goal *= exp(-candidates[i].goal_residual);
    }
}
