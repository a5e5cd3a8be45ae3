/* Resolves a scenario: binds its keys, and checks those that depend on each other. scenario.h
 * declares it. */
#include "config/scenario/scenario.h"

#include "config/scenario/algorithm_settings.h"
#include "config/scenario/bind.h"
#include "config/scenario/overrides.h"
#include "config/scenario/steps.h"
#include "core/base/file.h"
#include "core/base/spelling.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 100 };

const Value *scenario_job_key(const Scenario *scenario, const JobSettings *job)
{
    return scenario_key(scenario, "jobs.%td", job - scenario->settings.listed_jobs.items);
}

/* Of two keys that conflict, returns the one that was set later, which is the likelier mistake. */
static const Value *scenario_later_key(const Scenario *scenario, const char *path,
                                       const char *other_path)
{
    const Value *one = value_nearest(scenario->tree, path);
    const Value *other = value_nearest(scenario->tree, other_path);
    return other->origin.layer > one->origin.layer ? other : one;
}

/* If `*name` is NULL, sets it to `suggested` and adds that name to `map`. */
static bool ensure_name(Scenario *scenario, Value *map, const char **name, const char *suggested,
                        Error *error)
{
    if (*name)
        return true;
    *name = suggested;
    return value_add_text(&scenario->arena, map, "name", suggested, (Origin){0}) ||
           fail_memory(error);
}

static bool name_after_file(Scenario *scenario, Error *error)
{
    const char *source = scenario->tree->origin.source, *slash = strrchr(source, '/');
    char *name = text_to_ascii(arena_printf(&scenario->arena, "%s", slash ? slash + 1 : source));
    return ensure_name(scenario, scenario->tree, &scenario->settings.name, name, error);
}

static int compare_names(const void *a, const void *b)
{
    const Value *one = *(const Value *const *)a, *other = *(const Value *const *)b;
    int order = strcmp(one->text, other->text);
    return order
               ? order
               : (one->origin.line > other->origin.line) - (one->origin.line < other->origin.line);
}

static bool check_names(Scenario *scenario, const Value *list, Error *error)
{
    const Value **names = arena_array(&scenario->arena, const Value *, list->count);
    if (!names)
        return fail_memory(error);
    size_t count = 0;
    for (const Value *entry = list->first; entry; entry = entry->next)
        names[count++] = value_child(entry, "name");
    qsort(names, count, sizeof(const Value *), compare_names);
    for (size_t i = 0; i < count; i++) {
        if (strlen(names[i]->text) > MAX_NAME_LENGTH)
            return fail_at(names[i], error, "the name is over %d bytes long; shorten it",
                           MAX_NAME_LENGTH);
        if (i && !strcmp(names[i - 1]->text, names[i]->text))
            return fail_at(names[i], error, "another entry is named '%s' too; rename one",
                           names[i]->text);
    }
    return true;
}

static bool check_flow(const FlowSettings *flow, const Value *map, Error *error)
{
    if (flow->table.source)
        return true;
    if (flow->pattern == PATTERN_LISTED && !(value_child(map, "from") && value_child(map, "to")))
        return fail_at(map, error, "give both from and to, or a pattern, or a file");
    if (flow->duration == UNSET && flow->size == UNSET)
        return fail_at(map, error, "%s",
                       flow->pattern == PATTERN_POISSON
                           ? "duration is missing; say how long flows arrive"
                           : "give a size or a duration");
    if (flow->repeat > 1 && flow->every == UNSET)
        return fail_at(map, error,
                       "repeat needs every; say how far apart the starts are, such as every: 1ms");
    if (flow->every != UNSET && flow->repeat == UNSET)
        return fail_at(map, error, "every needs repeat; say how many times the flows start");
    if ((double)flow->repeat * (double)flow->every > 1e6 * (double)SECOND)
        return fail_at(map, error, "its repeats last over 1,000,000 s; lower repeat or every");
    return true;
}

static bool check_traffic(Scenario *scenario, bool may_be_none, Error *error)
{
    Settings *settings = &scenario->settings;
    Arena *arena = &scenario->arena;
    if (!settings->jobs.count && !settings->flows.count && !may_be_none)
        return fail_at(scenario->tree, error, "there is no traffic; add jobs or flows");
    const Value *jobs = value_child(scenario->tree, "jobs"),
                *flows = value_child(scenario->tree, "flows");
    size_t i = 0;
    for (Value *map = jobs ? jobs->first : NULL; map; map = map->next, i++) {
        JobSettings *job = &settings->jobs.items[i];
        if (!ensure_name(scenario, map, &job->name, arena_printf(arena, "job%zu", i), error))
            return false;
        if (!steps_prepare(map, job, error))
            return false;
    }
    i = 0;
    for (Value *map = flows ? flows->first : NULL; map; map = map->next, i++) {
        FlowSettings *flow = &settings->flows.items[i];
        if (!ensure_name(scenario, map, &flow->name, arena_printf(arena, "flow%zu", i), error) ||
            !check_flow(flow, map, error))
            return false;
    }
    return (!jobs || check_names(scenario, jobs, error)) &&
           (!flows || check_names(scenario, flows, error));
}

static bool choose_jobs(Scenario *scenario, Error *error)
{
    Settings *settings = &scenario->settings;
    settings->listed_jobs = settings->jobs;
    if (!settings->only_job)
        return true;
    char names[300] = "";
    for (size_t i = 0; i < settings->jobs.count; i++) {
        word_list_add(names, sizeof names, settings->jobs.items[i].name);
        if (strcmp(settings->jobs.items[i].name, settings->only_job) != 0)
            continue;
        settings->jobs.items += i;
        settings->jobs.count = 1;
        settings->flows.count = 0;
        return true;
    }
    return fail_at(scenario_key(scenario, "only_job"), error, "no job has that name; %s%s",
                   *names ? "choose from: " : "remove it", names);
}

static bool check_qos(const Scenario *scenario, Error *error)
{
    const QosSettings *qos = &scenario->settings.qos;
    FOR_EACH_BIT(priority, qos->strict | 1U << qos->cnp_priority)
        if (qos->weights[priority] > 0)
            return fail_at(
                scenario_key(scenario, "qos.weights.%u", priority), error,
                "priority %u is strict, so it has no weight; remove this, or change qos.%s",
                priority, priority == qos->cnp_priority ? "cnp_priority" : "strict");
    return true;
}

static bool check_measure(const Scenario *scenario, Error *error)
{
    Span measure = scenario->settings.measure;
    return measure.to == UNSET || measure.from < measure.to ||
           fail_at(scenario_later_key(scenario, "measure.to", "measure.from"), error,
                   "the span is empty; make measure.to later than measure.from");
}

static bool check_stop(const Scenario *scenario, Error *error)
{
    return scenario->settings.stop_when_stuck || scenario->settings.stop != UNSET ||
           fail_at(scenario_key(scenario, "stop_when_stuck"), error,
                   "a stuck run would never end; set stop too");
}

static bool check_server(Scenario *scenario, Error *error)
{
    ServerSettings *server = &scenario->settings.server;
    int64_t *gpus = &scenario->settings.topology.gpus_per_server;
    if (*gpus == UNSET)
        *gpus = server->gpus == UNSET ? 1 : server->gpus;
    if (server->gpus != UNSET && *gpus > max_i64(server->gpus, server->nvlink_domain))
        return fail_at(
            scenario_key(scenario, "topology.gpus_per_server"), error,
            "this server holds %d GPUs; use that many and more servers, or raise server.gpus",
            (int)server->gpus);
    if (server->nvlink_domain == UNSET)
        server->nvlink_domain = *gpus;
    if (server->nvlink_domain % *gpus || (server->nvlink_domain > *gpus && server->nvlink == UNSET))
        return fail_at(
            scenario_later_key(scenario, "server.nvlink_domain", "topology.gpus_per_server"), error,
            "an NVLink domain of %d GPUs needs server.nvlink, and whole servers of %d; change one",
            (int)server->nvlink_domain, (int)*gpus);
    server->nics = server->nics == UNSET ? *gpus : min_i64(server->nics, *gpus);
    return server_internal_rate(server) != UNSET ||
           fail_at(
               scenario_later_key(scenario, "server.nvlink", "server.pcie"), error,
               "with no NVLink the GPUs talk over PCIe; give server.pcie a rate, such as 25GB/s");
}

bool scenario_resolve(Scenario *scenario, const RawConfig *raw, Error *error)
{
    *scenario = (Scenario){0};
    scenario->tree = value_add_copy(&scenario->arena, NULL, NULL, raw->root);
    if (!scenario->tree)
        return fail_memory(error);
    return bind_map(&scenario->arena, &scenario_keys, scenario->tree, &scenario->settings, error) &&
           algorithm_settings_resolve(scenario, raw, error) && name_after_file(scenario, error) &&
           check_traffic(scenario, raw->may_lack_traffic, error) && choose_jobs(scenario, error) &&
           check_server(scenario, error) && check_qos(scenario, error) &&
           check_measure(scenario, error) && check_stop(scenario, error) &&
           overrides_prepare(scenario->tree, &scenario->settings, error);
}
