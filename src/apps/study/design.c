#include "apps/study/design.h"

#include "analysis/summary/run_time.h"
#include "analysis/summary/summary.h"
#include "analysis/warnings/warnings.h"
#include "apps/study/workload_identity.h"
#include "config/scenario/yaml_text.h"
#include "core/base/hash.h"
#include "core/base/memory_limit.h"
#include "run/results/json.h"

#include <stdlib.h>
#include <string.h>

/* What a study holds at its peak, as it writes its files. A design has a row of results and each
 * run has another. JSON values take about ten times the room of their text. */
enum { DESIGN_BYTES = 5000, DESIGN_METRIC_BYTES = 700, RUN_BYTES = 300, RUN_METRIC_BYTES = 40 };
enum { JSON_EXPANSION = 10 };

static double least_design_bytes(const Study *study)
{
    double metrics = (double)study->metrics.count;
    return DESIGN_BYTES + DESIGN_METRIC_BYTES * metrics +
           (double)study->seed_count * (RUN_BYTES + RUN_METRIC_BYTES * metrics);
}

bool designs_check_memory(const Study *study, size_t like_last, size_t others, Error *error)
{
    double limit = memory_limit_bytes(),
           bytes = PROGRAM_BYTES + study->design_bytes +
                   (double)like_last * study->designs.items[study->designs.count - 1]->bytes +
                   (double)others * least_design_bytes(study);
    return bytes <= limit ||
           fail_input(error,
                      "a study of %zu designs would need about %s of memory, and this machine "
                      "allows %s; make it smaller, or use a larger machine",
                      study->designs.count + like_last + others, format_bytes(bytes).text,
                      format_bytes(limit).text);
}

static Refusal classify_error(Refusal refusal, const Error *error)
{
    return error->kind == ERROR_INPUT ? refusal : REFUSED_FATAL;
}

static bool apply_design_settings(RawConfig *raw, SettingList settings, const char *flag,
                                  Error *error)
{
    for (const Setting *each = settings.items; each < settings.items + settings.count; each++) {
        const char *text = arena_printf(&raw->arena, "%s=%s", each->key, each->value);
        if (!(text ? raw_config_set_from_flag(raw, flag, text, error) : fail_memory(error)))
            return false;
    }
    return true;
}

Refusal design_build_simulation(Simulation *simulation, const Source *source, SettingList settings,
                                const char *flag, Error *error)
{
    *simulation = (Simulation){0};
    if (!raw_config_copy(&simulation->raw, &source->raw, error) ||
        !apply_design_settings(&simulation->raw, settings, flag, error) ||
        !scenario_resolve(&simulation->scenario, &simulation->raw, error))
        return classify_error(REFUSED_KEYS, error);
    simulation->sim = simulator_create(&simulation->scenario, (EngineOptions){.threads = 1}, error);
    return simulation->sim ? REFUSED_NOTHING : classify_error(REFUSED_FABRIC, error);
}

static const char *last_component(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

const char *setting_short_key(SettingList settings, size_t index)
{
    const char *key = settings.items[index].key, *last = last_component(key);
    bool is_unambiguous = strcmp(last, "enabled") != 0 && strcmp(last, "model") != 0;
    for (size_t i = 0; i < settings.count; i++)
        is_unambiguous &= i == index || strcmp(last_component(settings.items[i].key), last) != 0;
    return is_unambiguous ? last : key;
}

static const char *label_of(Study *study, const Source *source, SettingList settings,
                            LabelParts parts)
{
    const char *label =
        parts & 1 && (study->sources.count > 1 || !settings.count) ? source->label : "";
    for (size_t i = 0; i < settings.count; i++)
        if (parts >> (i + 1) & 1)
            label = study_printf(study, "%s%s%s=%s", label, *label ? " " : "",
                                 setting_short_key(settings, i), settings.items[i].value);
    return study_utf8_text(study, label);
}

const char *design_label(Study *study, const Design *design, LabelParts parts)
{
    return label_of(study, design->source, design->settings, parts);
}

LabelParts designs_differ_in(const Design *one, const Design *other)
{
    LabelParts parts = one->source != other->source;
    for (size_t i = 0; i < one->settings.count; i++)
        if (strcmp(one->settings.items[i].value, other->settings.items[i].value) != 0)
            parts |= (LabelParts)2 << i;
    return parts;
}

static bool is_job_alone(const Design *design)
{
    return design->settings.count &&
           !strcmp(design->settings.items[design->settings.count - 1].key, "only_job");
}

/* Fills in a design from its simulation. The seed is removed from the design's YAML, because each
 * run sets its own; studies that start from different seeds can then share cached runs. */
static bool init_design(Study *study, Design *design, Simulation *simulation, Error *error)
{
    /* Each finished run has an array of metric values, so no metric can be added after the first
     * run. */
    if (!study->finished && !study->request->metrics.count && !is_job_alone(design) &&
        !metrics_add_default(&study->metrics, &study->arena, &simulation->scenario.settings,
                             simulation->sim->workload.first_start, &design->default_metric, error))
        return false;
    /* Designs mostly share their warnings, so only the first design that has any gives them. */
    if (!study->has_warned)
        study->has_warned =
            warnings_report(simulation->sim, study->executor.warn, study->executor.self) > 0;
    RunTime time = run_time_estimate(simulation->sim);
    if (run_time_is_long(time) && !study->has_given_run_time) {
        study->has_given_run_time = true;
        study_warn(study, "each run should take %s", run_time_text(time).text);
    }
    if (!simulator_finish(simulation->sim, error))
        return false;
    design->empty_summary = summary_build(simulation->sim, 0);
    value_remove(value_child(simulation->scenario.tree, "seed"));
    char *yaml = yaml_text_write(simulation->scenario.tree, error);
    if (!yaml)
        return false;
    design->yaml = study_printf(study, "%s", yaml);
    design->fingerprint = hash_text(hash_text(0, program_identity), yaml);
    free(yaml);
    if (study->first_seed == UNSET)
        study->first_seed = simulation->scenario.settings.seed;
    design->start_seconds = seconds_of(simulation->sim->workload.first_start);
    design->workload_hash = workload_identity_hash(simulation->sim);
    design->label = label_of(study, design->source, design->settings, ALL_PARTS);
    design->runs = arena_array(&study->arena, Run, study->seed_count);
    design->bytes =
        least_design_bytes(study) + (double)strlen(design->yaml) +
        JSON_EXPANSION * (double)json_dumpb(design->empty_summary, NULL, 0, JSON_COMPACT);
    study->design_bytes += design->bytes;
    return (design->empty_summary && !study->arena.failed) || fail_memory(error);
}

Refusal design_create(Study *study, const Source *source, SettingList settings, const char *flag,
                      Design **design, Error *error)
{
    if (!study->executor.poll_events(study->executor.self, error))
        return REFUSED_FATAL;
    Simulation simulation;
    Refusal refusal = design_build_simulation(&simulation, source, settings, flag, error);
    if (!refusal) {
        *design = arena_copy(&study->arena, &(Design){source, settings}, 1, sizeof(Design));
        bool is_kept = (*design && array_push(&study->designs, *design)) || fail_memory(error);
        refusal =
            is_kept && init_design(study, *design, &simulation, error) ? refusal : REFUSED_FATAL;
    }
    simulation_free(&simulation);
    return refusal;
}

json_t *settings_json(SettingList settings)
{
    json_t *json = json_object();
    for (size_t i = 0; i < settings.count; i++)
        json = set_or_fail(json, settings.items[i].key, json_string(settings.items[i].value));
    return json;
}

void design_skip(Study *study, const Source *source, SettingList settings, const char *reason)
{
    study->skipped = append_or_fail(
        study->skipped,
        json_pack("{ss ss so ss}", "label", label_of(study, source, settings, ALL_PARTS),
                  "scenario", source->label, "settings", settings_json(settings), "reason",
                  study_utf8_text(study, reason)));
}

bool designs_check_metrics(const Study *study, Error *error)
{
    for (size_t metric = STANDARD_METRICS; metric < study->metrics.count; metric++) {
        bool is_found = false;
        for (size_t i = study->designs.count; !is_found && i--;)
            is_found = metric_check(&study->metrics.items[metric],
                                    study->designs.items[i]->empty_summary, error);
        if (!is_found)
            return false;
    }
    return true;
}
