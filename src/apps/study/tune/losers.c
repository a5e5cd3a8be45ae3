#include "apps/study/tune/losers.h"

#include "analysis/summary/summary.h"
#include "apps/study/run_cache.h"
#include "run/results/json.h"

#define WORTH_SAYING 0.05 /* the least loss that is listed */

/* The summaries of one scenario on each seed, with the baseline and with the candidate. */
typedef struct RunPairs {
    Study *study;
    const char *scenario;
    json_t *old[MAX_HOLDOUT_SEEDS], *new[MAX_HOLDOUT_SEEDS];
    size_t count;
    json_t *losers;
} RunPairs;

static bool comes_before(const json_t *one, const json_t *other)
{
    bool is_noise = json_is_true(json_object_get(one, "within_noise")),
         other_is_noise = json_is_true(json_object_get(other, "within_noise"));
    return is_noise != other_is_noise ? other_is_noise
                                      : number_at(one, "loss") >= number_at(other, "loss");
}

static void weigh(RunPairs *runs, const char *path, const char *title)
{
    double old[MAX_HOLDOUT_SEEDS], differences[MAX_HOLDOUT_SEEDS];
    for (size_t i = 0; i < runs->count; i++) {
        differences[i] =
            optional_number_at(runs->new[i], path) - optional_number_at(runs->old[i], path);
        old[i] = isnan(differences[i]) ? NAN : optional_number_at(runs->old[i], path);
    }
    Estimate difference = estimate_of(differences, runs->count);
    double before = estimate_of(old, runs->count).mean,
           loss = difference.mean / before * (metric_higher_is_better(path) ? -1 : 1);
    if (!(loss > WORTH_SAYING) || isinf(loss))
        return;
    json_t *loser =
        json_pack("{ss ss ss sf sf sf sb}", "scenario", runs->scenario, "path", path, "title",
                  title, "baseline", before, "recommended", before + difference.mean, "loss", loss,
                  "within_noise", estimate_is_noise(difference));
    size_t at = 0;
    while (loser && at < json_array_size(runs->losers) &&
           comes_before(json_array_get(runs->losers, at), loser))
        at++;
    if (json_array_insert_new(runs->losers, at, loser) != 0)
        runs->losers = append_or_fail(runs->losers, NULL);
}

static const char *path_in(RunPairs *runs, const char *list, size_t index, const char *field)
{
    const json_t *entry = json_array_get(json_object_get(runs->old[0], list), index);
    const char *path =
        metric_path(&runs->study->arena, list, string_at(entry, "name"), index, field);
    return path ? path : "";
}

static void weigh_flows(RunPairs *runs, size_t index, const json_t *entry, bool is_timed)
{
    Study *study = runs->study;
    const char *name = string_at(entry, "name");
    if (is_timed) {
        weigh(runs, path_in(runs, "flows", index, "goodput_Gbps"),
              study_printf(study, "the goodput of %s", name));
        return;
    }
    weigh(runs, path_in(runs, "flows", index, "fct_mean_s"),
          study_printf(study, "the mean completion time of %s", name));
    weigh(runs, path_in(runs, "flows", index, "fct_p99_s"),
          study_printf(study, "the p99 completion time of %s", name));
    const json_t *bins = json_object_get(entry, "slowdown_by_size");
    for (size_t i = 0; json_array_size(bins) > 1 && i < json_array_size(bins); i++)
        weigh(runs,
              path_in(runs, "flows", index, study_printf(study, "slowdown_by_size.%zu.p99", i)),
              study_printf(study, "the p99 slowdown of %s in the bin up to %s", name,
                           format_bytes(number_at(json_array_get(bins, i), "up_to_bytes")).text));
}

static void weigh_traffic(RunPairs *runs, const Source *source)
{
    Scenario scenario;
    bool is_resolved = scenario_resolve(&scenario, &source->raw, &(Error){0});
    size_t i;
    const json_t *entry;
    json_array_foreach(json_object_get(runs->old[0], "flows"), i, entry) {
        const FlowSettings *flows = is_resolved ? &scenario.settings.flows.items[i] : NULL;
        weigh_flows(runs, i, entry,
                    flows && flows->pattern != PATTERN_POISSON && flows->duration != UNSET);
    }
    json_array_foreach(json_object_get(runs->old[0], "jobs"), i, entry)
        weigh(runs, path_in(runs, "jobs", i, "jct_s"),
              study_printf(runs->study, "the time of job %s", string_at(entry, "name")));
    scenario_free(&scenario);
}

json_t *losers_json(const Search *search, const Candidate *candidate, SeedRange seeds)
{
    Study *study = search->study;
    json_t *losers = json_array();
    for (size_t n = 0; n < study->sources.count; n++) {
        RunPairs runs = {study, study->sources.items[n].label, .count = seeds.count,
                         .losers = losers};
        for (size_t i = 0; i < seeds.count; i++) {
            runs.old[i] = run_cache_load(
                study, (Replications){search->candidates.items->designs[n], {seeds.first + i, 1}});
            runs.new[i] =
                run_cache_load(study, (Replications){candidate->designs[n], {seeds.first + i, 1}});
        }
        weigh_traffic(&runs, &study->sources.items[n]);
        losers = runs.losers;
        for (size_t i = 0; i < seeds.count; i++) {
            json_decref(runs.old[i]);
            json_decref(runs.new[i]);
        }
    }
    return losers;
}
