#include "apps/study/task.h"

#include "analysis/summary/summary.h"
#include "core/base/file.h"
#include "run/simulation.h"

#include <time.h>

char *task_failure_result(const char *outcome, const char *cause)
{
    Error error;
    snprintf(error.message, sizeof error.message, "%s", cause);
    json_t *failure =
        json_pack("{ss ss}", "outcome", outcome, "error", text_to_ascii(error.message));
    char *text = json_dumps(failure, 0);
    json_decref(failure);
    return text;
}

static char *simulate(Simulator *sim, volatile double *done, Error *error)
{
    while (simulator_advance(sim))
        *done = simulator_progress(sim);
    if (!simulator_finish(sim, error))
        return NULL;
    json_t *summary = summary_build(sim, (double)clock() / CLOCKS_PER_SEC);
    char *text = json_dumps(summary, SUMMARY_STYLE);
    json_decref(summary);
    if (!text)
        (void)fail_memory(error);
    return text;
}

static bool build(Simulation *simulation, Task task, Error *error)
{
    char seed[32];
    snprintf(seed, sizeof seed, "seed=%lld", (long long)task.seed);
    if (!raw_config_parse(&simulation->raw, task.scenario, "the scenario", error))
        return false;
    simulation->raw.plugins = task.plugins;
    return raw_config_set(&simulation->raw, seed, error) && simulation_build(simulation, error);
}

char *task_run(Task task, volatile double *done)
{
    Simulation simulation = {0};
    Error error;
    char *result = build(&simulation, task, &error) ? simulate(simulation.sim, done, &error) : NULL;
    simulation_free(&simulation);
    return result ? result : task_failure_result("error", error.message);
}
