#include "apps/study/tune/search.h"

#include "apps/study/design.h"
#include "apps/study/run_cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool add_figure(Study *study, Limit *limit, const char *name, Error *error)
{
    limit->has_value = arena_array(&study->arena, bool, study->sources.count);
    return (limit->has_value || fail_memory(error)) &&
           metrics_find_or_add(&study->metrics, &study->arena, name, &limit->metric, error);
}

static bool parse_limit(Search *search, const char *text, bool is_minimum, Error *error)
{
    Study *study = search->study;
    Limit *limit = &search->limits.items[search->limits.count++];
    *limit = (Limit){
        .option = study_printf(study, "--%s %.200s", is_minimum ? "at-least" : "limit", text),
        .is_minimum = is_minimum};
    size_t length = strcspn(text, "=");
    if (!text[length])
        return fail_input(error, "%s: write %s", limit->option,
                          is_minimum ? "PATH=MIN, such as flows.0.goodput_Gbps=90"
                                     : "PATH=MAX, such as totals.peak_queue_bytes=2MB");
    const char *name = study_printf(study, "%.*s", (int)length, text);
    return (add_figure(study, limit, name, error) &&
            metric_parse(name, text + length + 1, &limit->bound, error)) ||
           fail_with_prefix(error, "%s: ", limit->option);
}

static bool parse_goal_and_limits(Search *search, Error *error)
{
    Study *study = search->study;
    const StudyRequest *request = study->request;
    if (request->minimized && request->maximized)
        return fail_input(error, "a search has one goal; give the other as --limit or --at-least");
    const char *name = request->maximized   ? request->maximized
                       : request->minimized ? request->minimized
                                            : study->metrics.items[METRIC_QUEUE].name;
    search->goal =
        (Limit){.option = study_printf(study, "--%s %.200s",
                                       request->maximized ? "maximize" : "minimize", name),
                .is_minimum = request->maximized};
    bool is_parsed = add_figure(study, &search->goal, name, error);
    for (size_t i = 0; is_parsed && i < request->limits.count; i++)
        is_parsed = parse_limit(search, request->limits.items[i], false, error);
    for (size_t i = 0; is_parsed && i < request->minimums.count; i++)
        is_parsed = parse_limit(search, request->minimums.items[i], true, error);
    return is_parsed;
}

/* Returns each limit, and then the goal. */
static const Limit *figure_at(const Search *search, size_t index)
{
    return index < search->limits.count ? &search->limits.items[index] : &search->goal;
}

static bool check_paths(const Search *search, Error *error)
{
    const Study *study = search->study;
    for (size_t i = 0; i <= search->limits.count; i++) {
        const Limit *figure = figure_at(search, i);
        bool is_found = figure->metric < STANDARD_METRICS;
        for (size_t n = 0; !is_found && n < study->designs.count; n++)
            is_found = metric_check(&study->metrics.items[figure->metric],
                                    study->designs.items[n]->empty_summary, error);
        if (!is_found)
            return fail_with_prefix(error, "%.*s ", (int)strcspn(figure->option, " "),
                                    figure->option);
    }
    return true;
}

static bool inspect_scenario(Search *search, size_t index, const Simulation *simulation,
                             Error *error)
{
    Study *study = search->study;
    const Settings *settings = &simulation->scenario.settings;
    const Fabric *fabric = &simulation->sim->topology.fabric;
    const char *label = study->sources.items[index].label;
    if (!fabric->switches)
        return fail_input(error, "%s has no switch, so nothing marks; add one", label);
    if (!any_cc(settings, cc_reacts_to_marks) && !fabric->carries_tcp &&
        !study->request->ranges.count)
        return fail_input(error,
                          "in %s no sender heeds marks, so no threshold could matter; add "
                          "--set cc.algorithm=dcqcn",
                          label);
    search_space_fit_fabric(&search->space, fabric);
    for (size_t i = 0; i < settings->overrides.count && !study->request->ranges.count; i++)
        if (value_child(scenario_key(&simulation->scenario, "overrides.%zu", i), "ecn"))
            study->executor.warn(
                study->executor.self,
                study_printf(
                    study,
                    "in %s, the ports of overrides.%zu keep what it sets of ecn; to search "
                    "that, add --range overrides.%zu.ecn.kmin=LOW..HIGH and the like",
                    label, i, i));
    return true;
}

static bool choose_metric(Search *search, size_t index, const Design *design, Error *error)
{
    Study *study = search->study;
    size_t *metric = &search->primary_metrics[index];
    *metric = design->default_metric;
    return !study->request->metrics.count ||
           (metrics_find_or_add(&study->metrics, &study->arena, study->request->metrics.items[0],
                                metric, error) &&
            (metric_check(&study->metrics.items[*metric], design->empty_summary, error) ||
             fail_with_prefix(error, "in %s, --metric ", design->source->label)));
}

static bool make_baseline(Search *search, Error *error)
{
    Study *study = search->study;
    Design **designs = arena_array(&study->arena, Design *, study->sources.count);
    search->candidates.items[search->candidates.count++].designs = designs;
    size_t settings = search->capacity / study->request->seeds;
    bool is_made = designs || fail_memory(error);
    for (size_t i = 0; is_made && i < study->sources.count; i++) {
        const Source *source = &study->sources.items[i];
        Simulation simulation;
        is_made =
            !design_build_simulation(&simulation, source, (SettingList){0}, "", error) &&
            inspect_scenario(search, i, &simulation, error) &&
            !design_create(study, source, (SettingList){0}, "", &designs[i], error) &&
            designs_check_memory(study, settings, settings * (study->sources.count - 1), error) &&
            choose_metric(search, i, designs[i], error);
        simulation_free(&simulation);
    }
    return is_made;
}

/* Checks both ends of each range. An end may be impossible in combination with the other keys, but
 * it must be a valid value for its own key. */
static bool check_ranges(const Search *search, Error *error)
{
    const Study *study = search->study;
    Refusal refusal = REFUSED_NOTHING;
    for (size_t i = 0; i < study->sources.count * search->space.count * 2; i++) {
        const SearchParameter *parameter = &search->space.items[i / 2 % search->space.count];
        Setting end = {parameter->key, i % 2 ? parameter->high_text : parameter->low_text};
        Simulation simulation;
        refusal =
            design_build_simulation(&simulation, &study->sources.items[i / 2 / search->space.count],
                                    (SettingList){&end, 1}, "--range", error);
        simulation_free(&simulation);
        if (refusal == REFUSED_KEYS || refusal == REFUSED_FATAL)
            return false;
    }
    return true;
}

static bool record_baseline_settings(Search *search, Error *error)
{
    Study *study = search->study;
    const char *texts[MAX_SEARCH_PARAMETERS] = {0};
    bool is_built = true;
    for (size_t i = 0; is_built && i < study->sources.count; i++) {
        Scenario scenario;
        is_built = scenario_resolve(&scenario, &study->sources.items[i].raw, error);
        for (size_t k = 0; is_built && k < search->space.count; k++) {
            const char *text = scenario_key(&scenario, "%s", search->space.items[k].key)->text;
            bool agrees = text && (!i || (texts[k] && !strcmp(texts[k], text)));
            texts[k] = agrees ? study_printf(study, "%s", text) : NULL;
        }
        scenario_free(&scenario);
    }
    search->baseline_settings.items = arena_array(&study->arena, Setting, search->space.count);
    for (size_t k = 0; search->baseline_settings.items && k < search->space.count; k++)
        if (texts[k])
            search->baseline_settings.items[search->baseline_settings.count++] =
                (Setting){search->space.items[k].key, texts[k]};
    return is_built;
}

bool search_open(Search *search, Study *study, Error *error)
{
    const StudyRequest *request = study->request;
    *search =
        (Search){study, {0, request->seeds}, .capacity = request->runs / study->sources.count + 1};
    study->seed_count = request->seeds + FINALIST_SEEDS + MAX_HOLDOUT_SEEDS;
    study->planned = request->runs;
    search->primary_metrics = arena_array(&study->arena, size_t, study->sources.count);
    search->limits.items =
        arena_array(&study->arena, Limit, request->limits.count + request->minimums.count);
    search->candidates.items = arena_array(&study->arena, Candidate, search->capacity);
    if (study->arena.failed)
        return fail_memory(error);
    if (request->metrics.count > 1)
        return fail_input(error, "a search has one --metric; give the others as --limit PATH=MAX");
    search_space_init(&search->space);
    return parse_goal_and_limits(search, error) && make_baseline(search, error) &&
           check_paths(search, error) && search_space_parse_ranges(&search->space, study, error) &&
           check_ranges(search, error) && record_baseline_settings(search, error);
}

size_t search_find(const Search *search, const SearchPosition *position)
{
    for (size_t i = 1; i < search->candidates.count; i++) {
        size_t same = 0;
        while (same < search->space.count &&
               search->candidates.items[i].position.at[same] == position->at[same])
            same++;
        if (same == search->space.count)
            return i;
    }
    return 0;
}

bool search_add(Search *search, SearchPosition position, Error *error)
{
    Study *study = search->study;
    if (search->candidates.count == search->capacity ||
        !search_space_allows(&search->space, &position))
        return true;
    SettingList settings = search_space_settings(&search->space, &study->arena, &position);
    Design **designs = arena_array(&study->arena, Design *, study->sources.count);
    if (study->arena.failed)
        return fail_memory(error);
    if (search_find(search, &position))
        return true;
    for (size_t i = 0; i < study->sources.count; i++) {
        const Source *source = &study->sources.items[i];
        Refusal refusal = design_create(study, source, settings, "--range", &designs[i], error);
        if (refusal == REFUSED_FATAL)
            return false;
        if (refusal) {
            search->last_refusal = study_printf(study, "%s", error->message);
            design_skip(study, source, settings, error->message);
            return true;
        }
    }
    search->candidates.items[search->candidates.count++] = (Candidate){designs, position};
    return true;
}

static bool check_figure(Study *study, const Limit *figure, bool is_goal, Error *error)
{
    const char *name = study->metrics.items[figure->metric].name;
    /* A healthy run has no findings, and that is no mistake. */
    bool is_usable = !is_goal && !strncmp(name, "findings.", strlen("findings."));
    for (size_t i = 0; i < study->sources.count; i++)
        is_usable |= figure->has_value[i];
    if (!is_usable)
        return fail_input(error,
                          "%s: no run has a value for that; `rocesim run --json` shows the figures "
                          "that there are",
                          figure->option);
    for (size_t i = 0; i < study->sources.count; i++)
        if (!figure->has_value[i])
            study_warn(study,
                       "%s was not applied to %s, because none of its runs has a value for that; "
                       "`rocesim run --json` shows the figures that it has",
                       figure->option, study->sources.items[i].label);
    return true;
}

bool search_check_figures(const Search *search, Error *error)
{
    for (size_t i = 0; search->has_completed_run && i <= search->limits.count; i++)
        if (!check_figure(search->study, figure_at(search, i), i == search->limits.count, error))
            return false;
    return true;
}

bool search_run(Search *search, const Candidate *candidates, size_t count, SeedRange seeds,
                Error *error)
{
    size_t each = search->study->sources.count;
    Replications *sets = calloc(count * each + 1, sizeof *sets);
    if (!sets)
        return fail_memory(error);
    for (size_t i = 0; i < count * each; i++)
        sets[i] = (Replications){candidates[i / each].designs[i % each], seeds};
    bool is_done = run_cache_execute(search->study, sets, count * each, error);
    for (size_t i = 0; is_done && i < count * each; i++) {
        search->has_completed_run |= replications_count_outcome(sets[i], "completed") > 0;
        for (size_t n = 0; n <= search->limits.count; n++)
            figure_at(search, n)->has_value[i % each] |=
                !isnan(replications_estimate(sets[i], figure_at(search, n)->metric).mean);
    }
    free(sets);
    return is_done;
}
