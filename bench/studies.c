/* usage: studies ROCESIM REPEATS SCENARIO...
 * Compares the tuner's search with a grid search and a random search of the same budget, and then
 * times a 100-run study on one worker and on two. Scratch files go to the working folder. */
#include "apps/process_pool/dispatcher.h"
#include "apps/study/run_cache.h"
#include "apps/study/tune/acquisition.h"
#include "apps/study/tune/recommendation.h"
#include "core/base/random.h"
#include "process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GRID, RANDOM, TUNE, METHODS };
enum { GRID_STEPS = 7, PMAX_STEPS = 4, REPEATS = 10, JUDGING_SEEDS = 10 };

#define TOLERANCE 0.05

/* What one search chose, and the setting with the best metric that it saw. */
typedef struct Picks {
    SearchPosition positions[2];
    bool is_baseline[2];
    size_t judged; /* the choice's index among the candidates that are judged */
} Picks;

static bool add_grid(Search *search, Error *error)
{
    for (int cell = 0; cell < GRID_STEPS * GRID_STEPS * PMAX_STEPS; cell++) {
        int kmin = cell % GRID_STEPS, kmax = cell / GRID_STEPS % GRID_STEPS,
            pmax = cell / GRID_STEPS / GRID_STEPS;
        SearchPosition point = {
            {kmin / (GRID_STEPS - 1.0), kmax / (GRID_STEPS - 1.0), pmax / (PMAX_STEPS - 1.0)}};
        if (!search_add(search, point, error))
            return false;
    }
    return true;
}

static bool add_random(Search *search, size_t count, Error *error)
{
    gsl_rng *rng = random_stream(search->study->first_seed, RANDOM_SEARCH, 1);
    bool ok = rng || fail_memory(error);
    while (ok && search->candidates.count < count)
        ok = search_add(
            search,
            (SearchPosition){{gsl_rng_uniform(rng), gsl_rng_uniform(rng), gsl_rng_uniform(rng)}},
            error);
    gsl_rng_free(rng);
    return ok;
}

/* The grid and the random search spend the whole budget on one seed, and take the best that they
 * saw. The tuner pays for its confirmation from the same budget. */
static bool pick(Search *search, int method, size_t budget, Picks *picks, Error *error)
{
    Recommendation recommendation = {0};
    Budget split = budget_split(budget, 1);
    if (!(method == GRID     ? add_grid(search, error)
          : method == RANDOM ? add_random(search, budget, error)
                             : acquisition_run(search, split.settings, error) &&
                                   recommendation_make(&recommendation, search, split, error)) ||
        !search_run(search, search->candidates.items, search->candidates.count, search->first_seeds,
                    error))
        return false;
    ParetoRanking ranking = pareto_evaluate(search, search->candidates.items,
                                            search->candidates.count, search->first_seeds);
    const ParetoScore *best[] = {pareto_best_goal(ranking, 1 + TOLERANCE),
                                 pareto_lowest_cost(ranking)};
    for (size_t i = 0; i < COUNT_OF(best); i++) {
        const Candidate *chosen = method == TUNE && !i ? recommendation.recommended
                                  : best[i] ? &search->candidates.items[best[i] - ranking.items]
                                            : NULL;
        picks->is_baseline[i] = !chosen || chosen == search->candidates.items;
        picks->positions[i] = chosen ? chosen->position : (SearchPosition){0};
    }
    free(ranking.items);
    return ranking.items || fail_memory(error);
}

/* The grid goes first, because its number of valid points is the budget of the others. */
static bool search_once(const char *scenario, Executor executor, int repeat, Picks *picks,
                        size_t *budget, Error *error)
{
    char text[32];
    snprintf(text, sizeof text, "seed=%d", 100 * (repeat + 1));
    const char *setting = text;
    StudyRequest request = {{&scenario, 1}, {&setting, 1}, .folder = "searches",
                            .seeds = 1,     .runs = 1000,  .tolerance = TOLERANCE};
    bool ok = true;
    for (int method = 0; ok && method < METHODS; method++) {
        Study study;
        Search search;
        ok = study_open(&study, &request, executor, error) && search_open(&search, &study, error) &&
             run_cache_prepare(&study, error) &&
             pick(&search, method, *budget, &picks[method], error);
        *budget = ok && method == GRID ? search.candidates.count : *budget;
        study_free(&study);
    }
    return ok;
}

static bool add_picks(Search *judge, Picks *picks, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(picks->positions); i++)
        if (!picks->is_baseline[i] && !search_add(judge, picks->positions[i], error))
            return false;
    picks->judged = picks->is_baseline[0] ? 0 : search_find(judge, &picks->positions[0]);
    return true;
}

/* A choice is beaten if another has a queue that is lower by more than a histogram's bin, and is
 * within the tolerance or no worse in the metric. */
static bool is_beaten(const ParetoScore *own, const ParetoScore *other)
{
    return pareto_is_admissible(other) && other->goal < 0.94 * own->goal &&
           other->cost <= fmax(own->cost, 1 + TOLERANCE);
}

static void print_scores(const char *scenario, size_t budget, Picks (*picks)[METHODS],
                         const ParetoScore *scores)
{
    static const char *const names[] = {"grid", "random", "tune"};
    for (int method = 0; method < METHODS; method++) {
        double cost = 0, queue = 0;
        int within = 0, beaten = 0;
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            const ParetoScore *own = &scores[picks[repeat][method].judged];
            cost += log(own->cost) / REPEATS;
            queue += log(own->goal + 1) / REPEATS;
            within += pareto_is_admissible(own) && own->cost <= 1 + TOLERANCE;
            beaten += is_beaten(own, &scores[picks[repeat][(method + 1) % METHODS].judged]) ||
                      is_beaten(own, &scores[picks[repeat][(method + 2) % METHODS].judged]);
        }
        printf("| %s | %s | %zu | %.3f | %s | %d | %d |\n", basename(scenario), names[method],
               budget, exp(cost), format_bytes(exp(queue) - 1).text, within, beaten);
    }
    fflush(stdout);
}

/* Every choice is judged on the same seeds, which no search has seen, because the best of many
 * settings on one seed has had luck. */
static bool compare_searches(const char *scenario, Executor executor, Error *error)
{
    Picks picks[REPEATS][METHODS];
    size_t budget = budget_minimum(1);
    for (int repeat = 0; repeat < REPEATS; repeat++)
        if (!search_once(scenario, executor, repeat, picks[repeat], &budget, error))
            return false;
    const char *setting = "seed=1";
    StudyRequest request = {{&scenario, 1},         {&setting, 1}, .folder = "searches",
                            .seeds = JUDGING_SEEDS, .runs = 1000,  .tolerance = TOLERANCE};
    Study study;
    Search judge;
    bool ok = study_open(&study, &request, executor, error) && search_open(&judge, &study, error);
    for (int i = 0; ok && i < REPEATS * METHODS; i++)
        ok = add_picks(&judge, &picks[i / METHODS][i % METHODS], error);
    ok = ok && search_run(&judge, judge.candidates.items, judge.candidates.count, judge.first_seeds,
                          error);
    ParetoRanking ranking = ok ? pareto_evaluate(&judge, judge.candidates.items,
                                                 judge.candidates.count, judge.first_seeds)
                               : (ParetoRanking){0};
    if (ranking.items)
        print_scores(scenario, budget, picks, ranking.items);
    ok = ok && (ranking.items || fail_memory(error));
    free(ranking.items);
    study_free(&study);
    return ok;
}

static bool time_workers(const char *rocesim, long repeats, Error *error)
{
    Arena arena = {0};
    Costs costs[2] = {0};
    bool is_timed = true;
    for (long repeat = 0; is_timed && repeat < 2 * repeats; repeat++) {
        const char *folder = arena_printf(&arena, "workers/%d-%ld", (int)getpid(), repeat);
        const char *argv[] = {rocesim,
                              "compare",
                              "ecn-tuning",
                              "--vary",
                              "ecn.kmin=100KB,200KB,400KB,800KB",
                              "--seeds",
                              "25",
                              "--workers",
                              repeat % 2 ? "2" : "1",
                              "-o",
                              folder,
                              NULL};
        is_timed = process_measure(&arena, argv, &costs[repeat % 2], error);
    }
    arena_free(&arena);
    double one = samples_median(costs[0].seconds), two = samples_median(costs[1].seconds);
    if (is_timed)
        printf("\n100 runs take %.1f s on one worker and %.1f s on two: %.2f times as fast.\n", one,
               two, one / two);
    return is_timed;
}

static void warn(void *self, const char *text)
{
    (void)self;
    fprintf(stderr, "%s\n", text);
}

int main(int argc, char **argv)
{
    long repeats = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    if (repeats < 1 || repeats > MAX_REPEATS) {
        fprintf(stderr, "usage: studies ROCESIM REPEATS SCENARIO..., with at most %d repeats\n",
                MAX_REPEATS);
        return 2;
    }
    Dispatcher dispatcher;
    Error error;
    bool is_interrupted = false,
         ok = dispatcher_open(&dispatcher, EV_DEFAULT, &is_interrupted, 2, 1, &error);
    printf("| Scenario | Search | Runs | Metric over the best | p99 queue | Within tolerance, of "
           "%d | Beaten, of %d |\n|---|---|--:|--:|--:|--:|--:|\n",
           REPEATS, REPEATS);
    for (int i = 3; ok && i < argc; i++)
        ok = compare_searches(argv[i], dispatcher_executor(&dispatcher, warn), &error);
    dispatcher_close(&dispatcher);
    if (ok && time_workers(argv[1], repeats, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
