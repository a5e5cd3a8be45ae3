/* Runs the experiments in htsim/, and compares the results with those that htsim_uec gave on five
 * seeds. */
#include "comparison.h"
#include "experiment.h"

#include <string.h>

enum { SEEDS = 5 };

static void compare_case(const Validation *validation, const char *name, const json_t *theirs)
{
    double mean = 0, last = 0, trims = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        Experiment *run =
            experiment_of_htsim(formatted("%s/htsim/%s", validation->folder, name), seed);
        const Results *results = &run->sim->results;
        for (size_t i = 0; i < results->flows.count; i++)
            mean += 1e6 * seconds_of(results->flows.items[i].finish) /
                    (double)results->flows.count / SEEDS;
        last += 1e6 * experiment_metric(run, "completion_s") / SEEDS;
        trims += experiment_metric_and_free(run, "totals.trims") / SEEDS;
    }
    compare(validation, formatted("`%s`: mean end, µs", name), "htsim",
            reference_mean(theirs, "end_mean_us"), mean, 0.06);
    compare(validation, formatted("`%s`: last end, µs", name), "htsim",
            reference_mean(theirs, "end_max_us"), last, 0.1);
    if (trims > 0 || reference_mean(theirs, "trims") > 0)
        compare(validation, formatted("`%s`: trims", name), "htsim",
                reference_mean(theirs, "trims"), trims, 0.5,
                reference_mean(theirs, "packets") / 200);
}

void against_htsim(const Validation *validation)
{
    json_t *reference =
               json_load_file(formatted("%s/htsim/reference.json", validation->folder), 0, NULL),
           *runs;
    const char *name;
    json_object_foreach(reference, name, runs)
        if (!validation->is_quick || strcmp(name, "permutation-400g") != 0)
            compare_case(validation, name, runs);
    json_decref(reference);
}
