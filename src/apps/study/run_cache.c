#include "apps/study/run_cache.h"

#include "analysis/summary/summary.h"
#include "core/base/file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct PendingRuns {
    Study *study;
    ARRAY(Task) tasks;
    ARRAY(Replications) owners; /* for each task, its design and its one seed */
} PendingRuns;

typedef struct CachePath {
    char text[PATH_MAX];
} CachePath;

static CachePath cache_path(const Study *study, Replications replications, bool is_result)
{
    char suffix[32] = ".yaml";
    if (is_result)
        snprintf(suffix, sizeof suffix, "-%" PRId64 ".json",
                 study->first_seed + (int64_t)replications.seeds.first);
    CachePath path;
    snprintf(path.text, sizeof path.text, "%s/runs/%016" PRIx64 "%s", study->request->folder,
             replications.design->fingerprint, suffix);
    return path;
}

json_t *run_cache_load(const Study *study, Replications replications)
{
    return json_load_file(cache_path(study, replications, true).text, 0, NULL);
}

bool run_cache_prepare(Study *study, Error *error)
{
    const char *folder = study->request->folder;
    Output output;
    if (!folder_make(study_printf(study, "%s/runs", folder), error) ||
        !output_open(&output, study_printf(study, "%s/study.json", folder), error))
        return false;
    output_discard(&output);
    return true;
}

/* Some parts of a summary have no structure until there has been a run, so a mistake in a metric's
 * path may first be detected here. */
static bool check_metrics(const Study *study, const Design *design, const json_t *result,
                          Error *error)
{
    Error ignored;
    for (const Metric *metric = study->metrics.items;
         metric < study->metrics.items + study->metrics.count; metric++)
        if (metric_check(metric, design->empty_summary, &ignored) &&
            !metric_check(metric, result, error))
            return false;
    return true;
}

static bool record_result(Study *study, Replications owner, const json_t *result, Error *error)
{
    Run *run = replications_get(owner, 0);
    if (*optional_string_at(result, "digest") && !check_metrics(study, owner.design, result, error))
        return false;
    *run = (Run){study_printf(study, "%s", optional_string_at(result, "outcome")),
                 study_printf(study, "%s", optional_string_at(result, "digest")),
                 study_printf(study, "%s", optional_string_at(result, "findings.0.kind")),
                 study_printf(study, "%s", optional_string_at(result, "error")),
                 arena_array(&study->arena, double, study->metrics.count),
                 optional_number_at(result, "fidelity.simulated_share"),
                 optional_number_at(result, "fidelity.error")};
    if (study->arena.failed)
        return fail_memory(error);
    for (size_t i = 0; i < study->metrics.count; i++)
        run->metrics[i] =
            !strcmp(run->outcome, "completed") ? metric_read(&study->metrics, i, result) : NAN;
    study->finished++;
    return true;
}

static bool on_result(void *context, size_t task, const char *text, Error *error)
{
    PendingRuns *pending = context;
    Study *study = pending->study;
    Replications owner = pending->owners.items[task];
    Run *run = replications_get(owner, 0);
    json_t *result = json_loads(text, 0, NULL);
    bool is_recorded = result ? record_result(study, owner, result, error) : fail_memory(error);
    json_decref(result);
    if (!is_recorded || !*run->error)
        return is_recorded && file_write_text(cache_path(study, owner, true).text, text, error);
    study->lost++;
    study->executor.warn(study->executor.self,
                         study_printf(study, "lost the run of %s on seed %" PRId64 ": %s",
                                      owner.design->label, pending->tasks.items[task].seed,
                                      run->error));
    return true;
}

/* A stored result that cannot be read is run again. */
static bool reuse_or_enqueue(PendingRuns *pending, Replications owner, Error *error)
{
    Study *study = pending->study;
    json_t *stored = run_cache_load(study, owner);
    bool is_cached =
        *optional_string_at(stored, "digest") && *optional_string_at(stored, "outcome");
    Task task = {owner.design->yaml, study->first_seed + (int64_t)owner.seeds.first,
                 study->request->plugins};
    bool is_done =
        is_cached ? record_result(study, owner, stored, error)
                  : (array_push(&pending->tasks, task) && array_push(&pending->owners, owner)) ||
                        fail_memory(error);
    study->reused += is_cached;
    json_decref(stored);
    return is_done;
}

static bool add_replications(PendingRuns *pending, Replications replications, Error *error)
{
    Study *study = pending->study;
    size_t before = pending->tasks.count;
    for (size_t i = 0; i < replications.seeds.count; i++)
        if (!replications_get(replications, i)->outcome &&
            !reuse_or_enqueue(
                pending, (Replications){replications.design, {replications.seeds.first + i, 1}},
                error))
            return false;
    return study->executor.poll_events(study->executor.self, error) &&
           (pending->tasks.count == before ||
            file_write_text(cache_path(study, replications, false).text, replications.design->yaml,
                            error));
}

bool run_cache_execute(Study *study, const Replications *sets, size_t count, Error *error)
{
    PendingRuns pending = {study};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_replications(&pending, sets[i], error);
    Batch batch = {pending.tasks.items, pending.tasks.count, on_result, &pending};
    ok = ok && study->executor.execute(study->executor.self, &batch, error);
    free(pending.tasks.items);
    free(pending.owners.items);
    return ok;
}
