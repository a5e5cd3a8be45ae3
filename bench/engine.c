/* usage: engine SCENARIO
 * Times a scenario on the windowed engine and on the heap oracle, in turns, and prints the ratio.
 */
#include "sim/sim.h"
#include "support/oracle.h"

#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { REPEATS = 5 };

static bool time_run(const Scenario *scenario, Scheduler *substitute, double *seconds,
                     uint64_t *digest, Error *error)
{
    clock_t start = clock();
    Sim *sim = sim_create(scenario, (EngineOptions){1, substitute}, error);
    while (sim && sim_advance(sim))
        continue;
    bool ran = sim && sim_finish(sim, error);
    *seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    *digest = ran ? sim->results.digest : 0;
    sim_free(sim);
    return ran;
}

static bool compare(const Scenario *scenario, Error *error)
{
    double windowed[REPEATS], on_heap[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        Oracle oracle = oracle_make();
        uint64_t ours, theirs;
        bool ran = time_run(scenario, NULL, &windowed[i], &ours, error) &&
                   time_run(scenario, &oracle.scheduler, &on_heap[i], &theirs, error);
        oracle_free(&oracle);
        if (!ran)
            return false;
        if (ours != theirs)
            return fail_system(error, "the two schedulers gave different digests");
    }
    double fast = gsl_stats_median(windowed, 1, REPEATS),
           slow = gsl_stats_median(on_heap, 1, REPEATS);
    printf("%s\n  windowed engine %.2f s, heap oracle %.2f s (medians of %d): %.2f times as fast\n",
           scenario->settings.name, fast, slow, REPEATS, slow / fast);
    return true;
}

int main(int argc, char **argv)
{
    Draft draft = {0};
    Scenario scenario = {0};
    Error error;
    bool done = (argc == 2 || fail_input(&error, "usage: engine SCENARIO")) &&
                draft_load(&draft, argv[1], &error) &&
                scenario_resolve(&scenario, &draft, &error) && compare(&scenario, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    scenario_free(&scenario);
    draft_free(&draft);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
