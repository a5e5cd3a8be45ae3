/* Scores a tuning's candidates against each other, on the same seeds. There are two objectives,
 * cost and goal. A candidate is admissible if it meets the constraints, and is on the Pareto front
 * if no other candidate is as good in both objectives. */
#pragma once

#include "apps/study/tune/search.h"

typedef struct ParetoScore {
    /* The candidate's metric relative to the best that an admissible candidate reached, in the
     * scenario where that ratio is worst. It is at least 1 for an admissible candidate. Both `cost`
     * and `goal` are NAN unless every run completed. */
    double cost;
    /* The goal's figure in the worst scenario, or its inverse if it is maximized, so lower is
     * always better. */
    double goal;
    /* How far the worst constraint is exceeded, from -1 to 1. Above 0 the candidate is not
     * admissible: for example it drops packets, pauses more than the baseline, or breaks a
     * --limit. */
    double constraint_excess;
    const char *violation; /* the violated constraint in words, or NULL */
    const Limit *limit;    /* the user's limit that is violated, or NULL */
} ParetoScore;

#define TOLERANCE_VIOLATION "misses the tolerance"

typedef LIST(ParetoScore) ParetoRanking;

/* Returns a score for each candidate, in the same order. The first candidate must be the baseline.
 * The caller frees the items, which are NULL if memory ran out. */
ParetoRanking pareto_evaluate(const Search *search, const Candidate *candidates, size_t count,
                              SeedRange seeds);

static inline bool pareto_is_admissible(const ParetoScore *score)
{
    return score->constraint_excess <= 0;
}

/* Returns the highest cost that is within the tolerance of the best, or NAN if no candidate is
 * admissible. */
double pareto_cost_limit(ParetoRanking ranking, double tolerance);

/* Returns the admissible score with the best goal among those that cost at most `cost_limit`, or
 * NULL. */
const ParetoScore *pareto_best_goal(ParetoRanking ranking, double cost_limit);

/* Returns the admissible score with the lowest cost, or NULL. */
const ParetoScore *pareto_lowest_cost(ParetoRanking ranking);

/* Whether `score` is on the Pareto front. Of equal scores, only the first is. */
bool pareto_on_front(ParetoRanking ranking, const ParetoScore *score);

/* Replaces each score on the first seeds by the models' fit to it, which has less luck in it. */
void pareto_smooth(ParetoRanking ranking, const Candidate *candidates);
