/* Runs the experiments in ns3/ and ns3-cc/, and compares the results with those that ns-3 gave. */
#include "comparison.h"
#include "experiment.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

/* ns-3 truncates serialization times to whole nanoseconds. In `mixed-4to1` it sends 1048 B in 83 ns
 * instead of 83.84 at 100G, and in 41 ns instead of 41.92 at 200G. These are the resulting
 * rates. */
#define MIXED "mixed-4to1"
#define TRUE_100G "101.012048Gbps"
#define TRUE_200G "204.487805Gbps"

enum { SEEDS = 5, MANY_FLOWS = 100, VICTIM_BYTES = 4000000 };
enum { FINISHED, MEAN, MEDIAN, P99, LONGEST, VICTIM, QUEUE, PAUSES, METRICS };

static const struct {
    const char *key, *name;
    double relative_tolerance, absolute_tolerance;
} metrics[METRICS] = {
    [FINISHED] = {"done", "flows finished", 0, 0},
    [MEAN] = {"fct_mean_us", "mean time, µs", 0.05, 0},
    [MEDIAN] = {"fct_p50_us", "median, µs", 0.10, 0},
    [P99] = {"fct_p99_us", "99th percentile, µs", 0.12, 0},
    [LONGEST] = {"fct_max_us", "longest, µs", 0.12, 0},
    [VICTIM] = {"victim_fct_us", "victim's time, µs", 0.10, 250},
    [QUEUE] = {"peak_queue_kb", "peak queue, KB", 0.20, 10},
    [PAUSES] = {"pauses", "pauses", 0.50, 20},
};

static void add_run(Experiment *run, double *sums)
{
    const Results *results = &run->sim->results;
    double *times = calloc(results->flows.count + 1, sizeof *times);
    size_t count = 0;
    for (size_t i = 0; times && i < results->flows.count; i++) {
        const FlowRecord *flow = &results->flows.items[i];
        if (flow->finish != NEVER)
            times[count++] = 1e6 * seconds_of(flow->fct);
        sums[VICTIM] += flow->size == VICTIM_BYTES ? 1e6 * seconds_of(flow->fct) : 0;
    }
    if (count) {
        gsl_sort(times, 1, count);
        sums[MEAN] += gsl_stats_mean(times, 1, count);
        sums[MEDIAN] += times[count / 2];
        sums[P99] += times[count * 99 / 100];
        sums[LONGEST] += times[count - 1];
    }
    sums[FINISHED] += (double)count;
    sums[QUEUE] += experiment_metric(run, "totals.peak_queue_bytes") / 1e3;
    sums[PAUSES] += experiment_metric_and_free(run, "totals.pauses");
    free(times);
}

static void compare_case(const Validation *validation, const char *folder, const char *name,
                         const json_t *theirs, bool at_true_rates)
{
    double sums[METRICS] = {0}, deadlocks = 0, flows = reference_mean(theirs, "flows");
    for (int seed = 1; seed <= SEEDS; seed++) {
        Experiment *run = experiment(
            formatted("%s/%s/%s/config.txt", validation->folder, folder, name),
            formatted("seed=%d", seed), at_true_rates ? "topology.link_rate=" TRUE_100G : NULL,
            "overrides.0.link_rate=" TRUE_100G, "overrides.1.link_rate=" TRUE_200G,
            "topology.links.32.rate=" TRUE_200G, "topology.links.33.rate=" TRUE_200G,
            "topology.links.34.rate=" TRUE_200G, "topology.links.35.rate=" TRUE_200G);
        deadlocks += run->sim->results.outcome == OUTCOME_DEADLOCK;
        add_run(run, sums);
    }
    for (int i = 0; i < METRICS; i++) {
        double their = reference_mean(theirs, metrics[i].key), our = sums[i] / SEEDS;
        /* Skip two kinds of row: the longest time among many flows, which is a matter of chance,
         * and a count on which both sides agree trivially (all flows finished, or zero). */
        bool is_skipped = (i == LONGEST && flows > MANY_FLOWS) ||
                          (their == our && their == (i == FINISHED ? flows : 0));
        if (!isnan(their) && !is_skipped)
            compare(validation,
                    formatted("`%s`%s: %s", name, at_true_rates ? " at ns-3's true rates" : "",
                              metrics[i].name),
                    "ns-3", their, our, metrics[i].relative_tolerance,
                    metrics[i].absolute_tolerance,
                    .known_gap = i == QUEUE && !strcmp(name, MIXED) && !at_true_rates ? "a" : NULL);
    }
    if (reference_mean(theirs, "done") == 0)
        compare(validation, formatted("`%s`: runs that deadlock", name), "ns-3", SEEDS, deadlocks);
}

/* `quick` names the cases that a quick validation keeps, each between spaces. */
static void compare_folder(const Validation *validation, const char *folder, const char *quick)
{
    json_t *reference = json_load_file(
               formatted("%s/%s/reference.json", validation->folder, folder), 0, NULL),
           *runs;
    const char *name;
    json_object_foreach(reference, name, runs) {
        if (validation->is_quick && !strstr(quick, formatted(" %s ", name)))
            continue;
        compare_case(validation, folder, name, runs, false);
        if (!strcmp(name, MIXED))
            compare_case(validation, folder, name, runs, true);
    }
    json_decref(reference);
}

void against_ns3(const Validation *validation)
{
    compare_folder(
        validation, "ns3",
        " one-flow incast-8-window mixed-4to1 ring-pfc-only victim-pfc-only victim-dcqcn ");
}

void against_ns3_algorithms(const Validation *validation)
{
    compare_folder(validation, "ns3-cc", " hpcc-incast-16 timely-incast-16 dctcp-incast-16 ");
}
