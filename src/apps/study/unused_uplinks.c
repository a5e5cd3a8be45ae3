#include "apps/study/unused_uplinks.h"

#include "analysis/summary/summary.h"
#include "apps/study/design.h"

#include <string.h>

/* Oversubscription seems to cost nothing if the completion time is at most this multiple of a less
 * oversubscribed fabric's. */
#define NEGLIGIBLE_SLOWDOWN 1.1

static double oversubscription_of(const Replications *replications)
{
    const json_t *empty_summary = replications->design->empty_summary;
    return number_at(empty_summary, "fabric.oversubscription") *
           fmax(number_at(empty_summary, "fabric.core_oversubscription"), 1);
}

/* Returns a step whose bound the uplinks set, and sets `job` to its job; or NULL. */
static const json_t *step_bound_by_uplinks(const Design *design, const json_t **job)
{
    size_t i, n;
    const json_t *step;
    json_array_foreach(json_object_get(design->empty_summary, "jobs"), i, *job)
        json_array_foreach(json_object_get(*job, "steps"), n, step)
            if (!strcmp(optional_string_at(step, "limit"), "uplinks"))
                return step;
    return NULL;
}

/* A step that the uplinks bound gets a sentence of its own, and is never called free. */
static bool may_not_need_uplinks(const Replications *replications)
{
    size_t i;
    const json_t *job, *jobs = json_object_get(replications->design->empty_summary, "jobs");
    bool has_bound_step = step_bound_by_uplinks(replications->design, &job) != NULL;
    json_array_foreach(jobs, i, job)
        if (!has_bound_step && !strcmp(string_at(job, "limit"), "uplinks"))
            return false;
    for (i = 0; i < replications->seeds.count; i++)
        if (!strcmp(replications_get(*replications, i)->finding, "oversubscribed"))
            return false;
    return json_array_size(jobs) || replications_estimate(*replications, METRIC_SPINE_SHARE).mean *
                                            oversubscription_of(replications) <=
                                        1;
}

static bool has_same_traffic(const Design *one, const Design *other)
{
    for (size_t i = 0; i < one->settings.count; i++)
        if (strncasecmp(one->settings.items[i].key, "topology", strlen("topology")) != 0 &&
            strcmp(one->settings.items[i].value, other->settings.items[i].value) != 0)
            return false;
    double bound = number_at(one->empty_summary, "jobs.0.nonblocking_s");
    return one->workload_hash == other->workload_hash &&
           (isnan(bound) ||
            fabs(number_at(other->empty_summary, "jobs.0.nonblocking_s") / bound - 1) < 0.01);
}

/* Returns the most similar design that is less oversubscribed and has the same traffic, or NULL. */
static const Replications *find_reference(const Replications *subject, const Replications *sets,
                                          size_t count)
{
    const Design *design = subject->design;
    const Replications *reference = NULL;
    size_t most = 0;
    for (const Replications *each = sets; each < sets + count; each++) {
        if (!(oversubscription_of(each) < oversubscription_of(subject)) ||
            !replications_all_completed(*each) || !has_same_traffic(each->design, design))
            continue;
        size_t shared = 1 + (each->design->source == design->source);
        for (size_t i = 0; i < design->settings.count; i++)
            shared +=
                !strcmp(design->settings.items[i].value, each->design->settings.items[i].value);
        if (shared > most || (reference && shared == most &&
                              oversubscription_of(each) < oversubscription_of(reference))) {
            most = shared;
            reference = each;
        }
    }
    return reference;
}

static bool seems_cost_free(const Replications *subject, const Replications *sets, size_t count)
{
    const Replications *reference = oversubscription_of(subject) > 1 &&
                                            replications_all_completed(*subject) &&
                                            may_not_need_uplinks(subject)
                                        ? find_reference(subject, sets, count)
                                        : NULL;
    if (!reference)
        return false;
    Estimate difference = replications_difference(*subject, *reference, METRIC_COMPLETION);
    return difference.mean <= (NEGLIGIBLE_SLOWDOWN - 1) *
                                  replications_estimate(*reference, METRIC_COMPLETION).mean ||
           difference.mean <= difference.ci95;
}

/* Describes what would happen to a job's bound (the lower bound on its completion time) if every
 * job had the setting `change`. It reports the job that would suffer most, or returns "" if none
 * would suffer. */
static const char *bound_with(Study *study, const Design *design, Setting change)
{
    size_t jobs = json_array_size(json_object_get(design->empty_summary, "jobs"));
    SettingList settings = {arena_array(&study->arena, Setting, design->settings.count + jobs)};
    if (!settings.items)
        return "";
    for (size_t i = 0; i < design->settings.count; i++)
        settings.items[settings.count++] = design->settings.items[i];
    for (size_t i = 0; i < jobs; i++)
        settings.items[settings.count++] =
            (Setting){study_printf(study, "jobs.%zu.%s", i, change.key), change.value};
    Simulation simulation;
    Error error;
    const char *text = "";
    bool is_built =
        !design_build_simulation(&simulation, design->source, settings, "--vary", &error);
    double worst = NEGLIGIBLE_SLOWDOWN;
    for (size_t i = 0; is_built && i < jobs; i++) {
        JobBounds bounds = simulation.sim->workload.bounds[i];
        const JobSettings *job = &simulation.scenario.settings.jobs.items[i];
        if (bounds.ideal > worst * bounds.nonblocking) {
            worst = bounds.ideal / bounds.nonblocking;
            text = study_printf(
                study, "with %s=%s, the bound of job %s would be %s, and not %s", change.key,
                change.value, job->name,
                format_seconds(bounds.ideal * (double)job->iterations).text,
                format_seconds(
                    number_at(json_array_get(json_object_get(design->empty_summary, "jobs"), i),
                              "ideal_s"))
                    .text);
        }
    }
    simulation_free(&simulation);
    return text;
}

const char *unused_uplinks_text(Study *study, const Replications *sets, size_t count)
{
    /* A design at the least ratio has no reference, and looking for one takes a pass over all. */
    double to_beat = NAN;
    for (const Replications *each = sets; each < sets + count; each++)
        to_beat = fmin(to_beat, oversubscription_of(each));
    const Replications *most_oversubscribed = NULL;
    for (const Replications *each = sets; each < sets + count; each++)
        if (oversubscription_of(each) > to_beat && seems_cost_free(each, sets, count)) {
            most_oversubscribed = each;
            to_beat = oversubscription_of(each);
        }
    if (!most_oversubscribed)
        return "";
    const Design *design = most_oversubscribed->design;
    const json_t *job, *step = step_bound_by_uplinks(design, &job);
    if (step)
        return study_printf(
            study,
            "At %s, the uplinks limit the %s of job %s (%s). That costs little only because "
            "little of the job's time waits for it.",
            design->label, string_at(step, "collective"), string_at(job, "name"),
            string_at(step, "group"));
    const char *bound = bound_with(study, design, (Setting){"placement", "striped"});
    if (!*bound)
        bound = bound_with(study, design, (Setting){"topology_aware", "false"});
    if (!*bound)
        bound =
            study_printf(study, "traffic that all crossed them would take up to %s times as long",
                         format_digits(oversubscription_of(most_oversubscribed), 3).text);
    /* A model's traffic may fill the uplinks, and still be hidden behind its compute. */
    bool has_model = json_is_object(summary_find(design->empty_summary, "jobs.0.training"));
    return study_printf(
        study, "%s:1 looks free at %s because %s (%.0f%% crossed a spine); %s.",
        format_digits(oversubscription_of(most_oversubscribed), 3).text, design->label,
        has_model ? "little of the step waits for its traffic" : "this traffic avoided the uplinks",
        100 * replications_estimate(*most_oversubscribed, METRIC_SPINE_SHARE).mean, bound);
}
