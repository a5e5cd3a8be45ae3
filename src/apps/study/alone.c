#include "apps/study/alone.h"

#include "analysis/summary/summary_paths.h"
#include "apps/study/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const json_t *jobs_of(const Design *design)
{
    return json_object_get(design->empty_summary, "jobs");
}

static bool add_job_alone(Study *study, const Design *shared, size_t index, Error *error)
{
    const json_t *name = json_object_get(json_array_get(jobs_of(shared), index), "name");
    const char *path =
        metric_path(&study->arena, "jobs", json_string_value(name), index, &INTERFERENCE[1]);
    SettingList settings = {arena_array(&study->arena, Setting, shared->settings.count + 1),
                            shared->settings.count + 1};
    /* A JSON string is also YAML. */
    char *quoted = json_dumps(name, JSON_ENCODE_ANY);
    const char *value = quoted ? study_printf(study, "%s", quoted) : NULL;
    free(quoted);
    if (!path || !settings.items || !value)
        return fail_memory(error);
    for (size_t i = 0; i < shared->settings.count; i++)
        settings.items[i] = shared->settings.items[i];
    settings.items[shared->settings.count] = (Setting){"only_job", value};
    Design *alone;
    size_t metric;
    if (!metrics_find_or_add(&study->metrics, &study->arena, path, &metric, error) ||
        design_create(study, shared->source, settings, "--alone", &alone, error) != REFUSED_NOTHING)
        return false;
    alone->shared = shared;
    alone->interference_metric = metric;
    return designs_check_memory(study, 0, 0, error);
}

bool alone_plan(Study *study, Error *error)
{
    for (size_t i = 0; !study->request->alone && i < study->metrics.count; i++)
        if (metric_is_interference(study->metrics.items[i].name))
            return fail_input(error, "--metric %.200s needs the job's time alone; add --alone",
                              study->metrics.items[i].name);
    size_t shared = study->designs.count;
    for (size_t i = 0; study->request->alone && i < shared; i++)
        for (size_t job = 0; job < json_array_size(jobs_of(study->designs.items[i])); job++)
            if (!add_job_alone(study, study->designs.items[i], job, error))
                return false;
    study->planned = study->designs.count * study->seed_count;
    return !study->request->alone || study->designs.count > shared ||
           fail_input(error, "--alone runs each job by itself, and there is no job; remove it");
}

void alone_divide(Study *study, size_t shared)
{
    for (size_t i = shared; i < study->designs.count; i++) {
        const Design *alone = study->designs.items[i];
        for (size_t seed = 0; seed < study->seed_count; seed++) {
            double *own = alone->runs[seed].metrics;
            alone->shared->runs[seed].metrics[alone->interference_metric] /=
                own[METRIC_COMPLETION] - alone->start_seconds;
            for (size_t metric = 0; metric < study->metrics.count; metric++)
                own[metric] =
                    metric_is_interference(study->metrics.items[metric].name) ? NAN : own[metric];
        }
    }
}
