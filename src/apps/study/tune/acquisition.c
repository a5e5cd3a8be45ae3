#include "apps/study/tune/acquisition.h"

#include "apps/study/run_cache.h"
#include "apps/study/tune/pareto.h"
#include "apps/study/tune/surrogate.h"
#include "core/base/random.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_qrng.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROPOSALS = 1200, MAX_MISSES = 40, MAX_DRAWS = 100000, QUEUE_BIN = 4096 };

/* A random position that may become a candidate, with the models' predictions for it. */
typedef struct Proposal {
    SearchPosition position;
    Prediction cost, goal;
    /* The probability that the position is admissible, reduced for each correlated position that is
     * already in the batch. */
    double weight;
} Proposal;

typedef struct Optimizer {
    Search *search;
    gsl_rng *rng;
    ParetoRanking ranking;
    double lowest_seen;             /* the lowest cost that a run had */
    double lowest_cost, cost_limit; /* as the model has them */
    double goal_floor; /* differences in the goal that are much smaller than this do not matter */
    Surrogate cost, goal, constraint_excess;
    Proposal proposals[PROPOSALS];
} Optimizer;

/* Adds the initial candidates from a Sobol sequence, with a random shift that depends on the
 * seed. */
static bool add_sobol_sample(Optimizer *optimizer, size_t count, Error *error)
{
    Search *search = optimizer->search;
    size_t dimensions = search->space.count;
    gsl_qrng *sobol = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)dimensions);
    bool ok = sobol || fail_memory(error);
    SearchPosition shift, position;
    for (size_t i = 0; i < dimensions; i++)
        shift.at[i] = gsl_rng_uniform(optimizer->rng);
    for (size_t draws = 0, misses = 0;
         ok && search->candidates.count < count && draws < MAX_DRAWS && misses < MAX_MISSES;
         draws++) {
        gsl_qrng_get(sobol, position.at);
        for (size_t i = 0; i < dimensions; i++)
            position.at[i] = fmod(position.at[i] + shift.at[i], 1);
        search_space_mend(&search->space, &position);
        size_t before = search->candidates.count;
        ok = search_add(search, position, error);
        misses = search->candidates.count > before
                     ? 0
                     : misses + search_space_allows(&search->space, &position);
    }
    gsl_qrng_free(sobol);
    if (ok && search->candidates.count == 1)
        return fail_input(error, "no setting in the ranges is possible: %s",
                          search->last_refusal ? search->last_refusal : "kmin is above kmax");
    return ok;
}

static double cost_floor(const Optimizer *optimizer)
{
    return fmax(optimizer->search->study->request->tolerance, 0.01);
}

/* The model is fitted to a logarithm of the cost. Costs near the tolerance must be resolved finely,
 * and costs far above it need not be. */
static double warp_cost(const Optimizer *optimizer, double cost)
{
    return log(fmax(cost / optimizer->lowest_seen - 1, 0) + cost_floor(optimizer));
}

static double warp_goal(const Optimizer *optimizer, double goal)
{
    return log(goal + optimizer->goal_floor);
}

/* Maps an observation of the model to a candidate. If there are too many candidates to fit, the
 * model gets the latest ones and an evenly spaced subset of the rest. */
static size_t observed_index(size_t observation, size_t tried)
{
    size_t half = MAX_OBSERVATIONS / 2;
    return 1 + (tried <= MAX_OBSERVATIONS ? observation
                : observation < half      ? observation * (tried - half) / half
                                          : tried - MAX_OBSERVATIONS + observation);
}

static void fit_models(Optimizer *optimizer)
{
    const Search *search = optimizer->search;
    ParetoScore worst = {optimizer->lowest_seen, 0};
    for (size_t i = 0; i < optimizer->ranking.count; i++)
        worst = (ParetoScore){fmax(worst.cost, optimizer->ranking.items[i].cost),
                              fmax(worst.goal, optimizer->ranking.items[i].goal)};
    optimizer->goal_floor =
        !strcmp(metric_unit(search->study->metrics.items[search->goal.metric].name), "bytes") &&
                !search->goal.is_minimum
            ? QUEUE_BIN
            : 1e-4 * fmin(worst.goal, optimizer->ranking.items->goal) + DBL_MIN;
    size_t tried = search->candidates.count - 1;
    Surrogate *models[] = {&optimizer->cost, &optimizer->goal, &optimizer->constraint_excess};
    for (size_t m = 0; m < COUNT_OF(models); m++) {
        Surrogate *model = models[m];
        model->dimensions = search->space.count;
        model->count = tried < MAX_OBSERVATIONS ? tried : MAX_OBSERVATIONS;
        for (size_t i = 0; i < model->count; i++) {
            const ParetoScore *score = &optimizer->ranking.items[observed_index(i, tried)],
                              *known = isnan(score->cost) ? &worst : score;
            model->positions[i] = search->candidates.items[observed_index(i, tried)].position;
            model->values[i] = model == &optimizer->cost   ? warp_cost(optimizer, known->cost)
                               : model == &optimizer->goal ? warp_goal(optimizer, known->goal)
                                                           : score->constraint_excess;
        }
        surrogate_fit(model);
    }
}

/* Where runs are noisy, the best of many owes much to luck. The models pool each run with its
 * neighbours, so their fit ranks the candidates better than the runs themselves do. */
static void record_residuals(Optimizer *optimizer)
{
    for (size_t i = 1; i < optimizer->ranking.count; i++) {
        Candidate *candidate = &optimizer->search->candidates.items[i];
        const ParetoScore *score = &optimizer->ranking.items[i];
        double excess = exp(surrogate_predict(&optimizer->cost, &candidate->position).mean) -
                        cost_floor(optimizer),
               goal = exp(surrogate_predict(&optimizer->goal, &candidate->position).mean) -
                      optimizer->goal_floor;
        candidate->cost_residual =
            log(score->cost / (optimizer->lowest_seen * (1 + fmax(excess, 0))));
        candidate->goal_residual = goal > 0 && score->goal > 0 ? log(score->goal / goal) : 0;
    }
}

static double lowest_cost_of(ParetoRanking ranking)
{
    const ParetoScore *cheapest = pareto_lowest_cost(ranking);
    return cheapest ? cheapest->cost : 1;
}

static void learn(Optimizer *optimizer)
{
    const Search *search = optimizer->search;
    optimizer->lowest_seen = lowest_cost_of(optimizer->ranking);
    fit_models(optimizer);
    record_residuals(optimizer);
    pareto_smooth(optimizer->ranking, search->candidates.items);
    optimizer->lowest_cost = lowest_cost_of(optimizer->ranking);
    optimizer->cost_limit = optimizer->lowest_cost * (1 + search->study->request->tolerance);
}

/* Draws a position uniformly or, if `is_near`, close to the candidate that has the lowest queue
 * under a random cost limit. */
static SearchPosition draw_position(Optimizer *optimizer, bool is_near)
{
    const Search *search = optimizer->search;
    gsl_rng *rng = optimizer->rng;
    ParetoRanking tried = {optimizer->ranking.items + 1, optimizer->ranking.count - 1};
    double excess = (optimizer->cost_limit - optimizer->lowest_cost) * 2 * gsl_rng_uniform(rng);
    const ParetoScore *near =
        is_near ? pareto_best_goal(tried, optimizer->lowest_cost + excess) : NULL;
    double spread = 0.02 * pow(10, gsl_rng_uniform(rng));
    SearchPosition position = {0};
    for (size_t i = 0; i < search->space.count; i++) {
        double at = near
                        ? search->candidates.items[near - optimizer->ranking.items].position.at[i] +
                              gsl_ran_gaussian(rng, spread)
                        : gsl_rng_uniform(rng);
        const SearchParameter *parameter = &search->space.items[i];
        position.at[i] = parameter->low < parameter->high ? fmin(fmax(at, 0), 1) : 0;
    }
    search_space_mend(&search->space, &position);
    return position;
}

static double probability_below(Prediction prediction, double threshold)
{
    return gsl_cdf_ugaussian_P((threshold - prediction.mean) / prediction.deviation);
}

static double expected_improvement(Prediction prediction, double incumbent)
{
    double z = (incumbent - prediction.mean) / prediction.deviation;
    return prediction.deviation * (z * gsl_cdf_ugaussian_P(z) + gsl_ran_ugaussian_pdf(z));
}

static void draw_proposals(Optimizer *optimizer)
{
    for (size_t i = 0; i < PROPOSALS; i++) {
        SearchPosition position = draw_position(optimizer, i % 2);
        Proposal *proposal = &optimizer->proposals[i];
        *proposal = (Proposal){position};
        if (search_space_allows(&optimizer->search->space, &position))
            *proposal = (Proposal){
                position, surrogate_predict(&optimizer->cost, &position),
                surrogate_predict(&optimizer->goal, &position),
                1e-9 + probability_below(
                           surrogate_predict(&optimizer->constraint_excess, &position), 0)};
    }
}

/* Picks by constrained expected improvement (Gardner et al., ICML 2014). The objective is the
 * queue, subject to `cost_limit`; if `cost_limit` is NAN, the objective is the cost. */
static Proposal *best_proposal(Optimizer *optimizer, double cost_limit)
{
    const ParetoScore *leader = pareto_best_goal(optimizer->ranking, cost_limit);
    Proposal *best = NULL;
    double most = -1;
    for (Proposal *each = optimizer->proposals; each < optimizer->proposals + PROPOSALS; each++) {
        if (each->weight <= 0)
            continue;
        double improvement =
            leader ? expected_improvement(each->goal, warp_goal(optimizer, leader->goal)) *
                         probability_below(each->cost, warp_cost(optimizer, cost_limit))
                   : expected_improvement(each->cost, warp_cost(optimizer, optimizer->lowest_cost));
        if (improvement * each->weight > most) {
            most = improvement * each->weight;
            best = each;
        }
    }
    return best;
}

/* Of every four candidates, one aims at the tolerance and one at half of it, because a setting at
 * the very limit often misses it on other seeds. One aims at the lowest cost, and one at a random
 * part of the Pareto front. */
static double cost_limit_for(Optimizer *optimizer, size_t index)
{
    switch (index % 4) {
    case 0:
        return optimizer->cost_limit;
    case 1:
        return NAN;
    case 2:
        return (optimizer->cost_limit + optimizer->lowest_cost) / 2;
    default:
        return optimizer->lowest_cost * (1 + 0.01 * pow(100, gsl_rng_uniform(optimizer->rng)));
    }
}

static bool add_batch(Optimizer *optimizer, size_t count, Error *error)
{
    Search *search = optimizer->search;
    draw_proposals(optimizer);
    for (size_t misses = 0; search->candidates.count < count && misses < MAX_MISSES;) {
        size_t before = search->candidates.count;
        const Proposal *chosen = best_proposal(optimizer, cost_limit_for(optimizer, before));
        if (!chosen)
            break;
        if (!search_add(search, chosen->position, error))
            return false;
        misses += search->candidates.count == before;
        for (Proposal *each = optimizer->proposals; each < optimizer->proposals + PROPOSALS; each++)
            each->weight *=
                1 - surrogate_correlation(&optimizer->goal, &each->position, &chosen->position);
    }
    return true;
}

static bool refine(Optimizer *optimizer, size_t count, Error *error)
{
    Search *search = optimizer->search;
    /* There are about eight rounds whatever the budget, so a larger one keeps more workers busy.
     * The number of workers has no say, so that it cannot change the result. */
    size_t batch = 4 * (1 + count / 48);
    for (size_t tried = 0; tried < search->candidates.count;) {
        tried = search->candidates.count;
        if (!search_run(search, search->candidates.items, tried, search->first_seeds, error))
            return false;
        optimizer->ranking =
            pareto_evaluate(search, search->candidates.items, tried, search->first_seeds);
        if (!optimizer->ranking.items)
            return fail_memory(error);
        learn(optimizer);
        bool is_added = tried >= count ||
                        add_batch(optimizer, tried + batch < count ? tried + batch : count, error);
        free(optimizer->ranking.items);
        if (!is_added)
            return false;
    }
    return true;
}

bool acquisition_run(Search *search, size_t count, Error *error)
{
    Optimizer *optimizer = calloc(1, sizeof *optimizer);
    gsl_rng *rng = random_stream(search->study->first_seed, RANDOM_SEARCH, 0);
    bool is_done = (optimizer && rng) || fail_memory(error);
    if (is_done) {
        optimizer->search = search;
        optimizer->rng = rng;
        size_t initial_count =
            (size_t)max_i64((int64_t)count / 4, 2 * (int64_t)search->space.count + 2);
        is_done =
            add_sobol_sample(optimizer, initial_count < count ? initial_count : count, error) &&
            run_cache_prepare(search->study, error) &&
            search_run(search, search->candidates.items, search->candidates.count,
                       search->first_seeds, error) &&
            search_check_figures(search, error) && refine(optimizer, count, error);
    }
    gsl_rng_free(rng);
    free(optimizer);
    return is_done;
}
