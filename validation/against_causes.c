#include "against_causes.h"

#include "analysis/summary/summary.h"
#include "planted_causes.h"

#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The diagnosis was developed on seeds below this, so those would flatter it. */
enum { FIRST_SEED = 10001, TRIALS_PER_CAUSE = 25, MAX_DRAWS = 400 };

#define LEAST_EFFECT 0.1
#define MOST_OWN_DELAY 0.03
#define COST_TOLERANCE 0.3
#define NAMED_TARGET 0.95
#define COST_TARGET 0.9

static bool names_cause(const json_t *finding, const PlantedCause *cause)
{
    const char *kind = optional_string_at(finding, "kind"), *part = cause->part.text;
    return (!strcmp(kind, cause->kinds[0]) ||
            (cause->kinds[1] && !strcmp(kind, cause->kinds[1]))) &&
           (!*part || !strcmp(optional_string_at(finding, "where.0"), part)) &&
           strstr(string_at(finding, "text"), cause->advice);
}

/* The time that the run takes with the size that the finding's text advises. */
static double seconds_as_advised(const PlantedCause *cause, const json_t *finding)
{
    const char *size = strstr(string_at(finding, "text"), cause->advice) + strlen(cause->advice);
    return experiment_metric_and_free(
        experiment_of_text(cause->yaml,
                           formatted("%s=%.*s", cause->advised_key, (int)strcspn(size, ","), size)),
        "completion_s");
}

static void describe(const char *problem, const PlantedCause *cause, const json_t *finding)
{
    fprintf(stderr, "%s: %s. The first finding is %s, at a cost of %g s: %s\n%s# with %s %s\n\n",
            cause->name, problem, optional_string_at(finding, "kind"),
            optional_number_at(finding, "cost_s"), optional_string_at(finding, "text"), cause->yaml,
            cause->planted[0].text, cause->planted[1].text);
}

static void judge(CauseTrial *trial, const PlantedCause *cause, const Experiment *faulty,
                  double healthy_seconds)
{
    const json_t *finding = summary_find(faulty->summary, "findings.0");
    double seconds = experiment_metric(faulty, "completion_s"),
           cost = experiment_metric(faulty, "findings.0.cost_s");
    trial->has_effect = isnan(seconds) || seconds - healthy_seconds >= LEAST_EFFECT * seconds;
    if (!trial->has_effect)
        return;
    trial->is_named = names_cause(finding, cause);
    double won =
        seconds - (trial->is_named && cause->advised_key ? seconds_as_advised(cause, finding)
                                                         : healthy_seconds);
    trial->cost_error = cost / won - 1;
    trial->is_cost_right =
        trial->is_named &&
        (isnan(seconds) ? isnan(cost) : fabs(trial->cost_error) <= COST_TOLERANCE);
    if (!trial->is_cost_right)
        describe(formatted("%s; the advice wins %g s of %g s",
                           trial->is_named ? "wrong cost" : "not named", won, seconds),
                 cause, finding);
}

/* DCQCN, pauses or adaptive routing slow some jobs on a sound fabric. That would be a second cause.
 */
static bool has_own_cause(const PlantedCause *cause, const Experiment *healthy)
{
    bool is_adaptive = healthy->scenario.settings.routing == ROUTING_ADAPTIVE;
    if (!is_adaptive &&
        experiment_metric(healthy, "totals.cnps") + experiment_metric(healthy, "totals.pauses") ==
            0)
        return false;
    Experiment *unhindered =
        experiment_of_text(cause->yaml, "cc={algorithm: none}", "pfc.xoff=100MB",
                           "switch.buffer=4GB", is_adaptive ? "routing=spray" : NULL);
    return experiment_metric_and_free(unhindered, "completion_s") <
           (1 - MOST_OWN_DELAY) * experiment_metric(healthy, "completion_s");
}

CauseTrial cause_trial_run(int number, int seed)
{
    PlantedCause cause = planted_causes_draw(number, seed);
    const char *overrides[MAX_PLANTED_SETTINGS + 1] = {0};
    for (int i = 0; i < MAX_PLANTED_SETTINGS && *cause.planted[i].text; i++)
        overrides[i] = cause.planted[i].text;
    Experiment *healthy = experiment_of_text(cause.yaml, NULL);
    const json_t *finding = summary_find(healthy->summary, "findings.0");
    const char *kind = optional_string_at(finding, "kind");
    CauseTrial trial = {.is_healthy = !has_own_cause(&cause, healthy),
                        .is_healthy_unexplained =
                            !strcmp(kind, "unexplained") || !strcmp(kind, "latency")};
    trial.is_healthy_blamed = finding && !trial.is_healthy_unexplained;
    if (trial.is_healthy) {
        Experiment *faulty = experiment_finish(experiment_build(cause.yaml, overrides));
        judge(&trial, &cause, faulty, experiment_metric(healthy, "completion_s"));
        experiment_free(faulty);
    }
    if (trial.is_healthy_blamed && trial.has_effect)
        describe("the healthy run has a finding", &cause, finding);
    experiment_free(healthy);
    free(cause.yaml);
    return trial;
}

typedef struct Tally {
    int drawn, trials, named, right_costs, blamed, unexplained;
    ARRAY(double) errors;
} Tally;

static void count(Tally *tally, CauseTrial trial)
{
    tally->drawn++;
    if (!trial.has_effect)
        return;
    tally->trials++;
    tally->named += trial.is_named;
    tally->right_costs += trial.is_cost_right;
    tally->blamed += trial.is_healthy_blamed;
    tally->unexplained += trial.is_healthy_unexplained;
    if (trial.is_named && !isnan(trial.cost_error) &&
        !array_push(&tally->errors, fabs(trial.cost_error)))
        abort();
}

static void print_row(const char *name, Tally *tally)
{
    printf("| %s | %d | %d | %d | %d | %s |\n", name, tally->drawn, tally->trials, tally->named,
           tally->right_costs,
           tally->errors.count ? formatted("%.0f%%", 100 * gsl_stats_median(tally->errors.items, 1,
                                                                            tally->errors.count))
                               : "");
    free(tally->errors.items);
}

bool against_causes(void)
{
    Tally all = {0};
    puts("| Cause | Drawn | Had an effect | Named first | Cost within 30% | Median error of the "
         "cost |\n"
         "|---|--:|--:|--:|--:|--:|");
    for (int cause = 0; cause < planted_causes_count(); cause++) {
        Tally tally = {0};
        for (int seed = FIRST_SEED; tally.trials < TRIALS_PER_CAUSE && tally.drawn < MAX_DRAWS;
             seed++) {
            CauseTrial trial = cause_trial_run(cause, seed);
            count(&tally, trial);
            count(&all, trial);
        }
        print_row(planted_causes_name(cause), &tally);
    }
    print_row("All", &all);
    printf("\nThat is %.1f%% named, and %.1f%% with the right cost. Of the same %d scenarios "
           "without their cause, %d have a "
           "finding that blames something, and %d more are far above their bound, and say why.\n",
           100.0 * all.named / all.trials, 100.0 * all.right_costs / all.trials, all.trials,
           all.blamed, all.unexplained);
    return all.named >= NAMED_TARGET * all.trials && all.right_costs >= COST_TARGET * all.trials;
}
