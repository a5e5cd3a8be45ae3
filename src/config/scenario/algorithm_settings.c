#include "config/scenario/algorithm_settings.h"

#include "config/scenario/algorithm_keys.h"
#include "config/scenario/bind.h"
#include "core/base/spelling.h"

#include <stdio.h>
#include <string.h>

typedef struct Resolver {
    Scenario *scenario;
    const Plugins *plugins;
    bool may_lack_plugins;
    Error *error;
} Resolver;

static bool fail_unknown(const Resolver *resolver, AlgorithmKind kind, const Value *chosen)
{
    Suggestion suggestion = {.typed = chosen->text};
    char choices[400] = "";
    for (size_t i = 0; algorithm_at(resolver->plugins, kind, i); i++) {
        suggestion_offer(&suggestion, algorithm_at(resolver->plugins, kind, i)->name);
        word_list_add(choices, sizeof choices, algorithm_at(resolver->plugins, kind, i)->name);
    }
    bool is_near = suggestion.distance <= 2;
    return fail_at(chosen, resolver->error,
                   "'%.60s' is unknown; %s%s%s from: %s. A plug-in's needs --plugin PATH",
                   chosen->text, is_near ? "did you mean '" : "", is_near ? suggestion.nearest : "",
                   is_near ? "'? Choose" : "choose", choices);
}

/* A key of another algorithm is a leftover if the algorithm was chosen in a later layer, and is
 * then dropped. */
static bool drop_leftovers(const Resolver *resolver, AlgorithmKind kind, const KeyTable *table,
                           Value *map, const Value *chosen)
{
    for (Value *value = map->first, *next; value; value = next) {
        next = value->next;
        Key other;
        if (!chosen || key_find(table, value->key) ||
            !algorithm_keys_find(resolver->plugins, kind, value->key, &other))
            continue;
        if (chosen->origin.layer <= value->origin.layer && value->kind != VALUE_NULL)
            return fail_at(value, resolver->error, "it does not apply where %s is %s; remove it",
                           chosen->key, chosen->text);
        value_remove(value);
    }
    return true;
}

/* Binds `map`, and adds the defaults to it. `chosen` is NULL for the default algorithm. */
static bool bind_algorithm(const Resolver *resolver, AlgorithmKind kind, Value *map,
                           const Value *chosen, AlgorithmSettings *settings)
{
    if (chosen && chosen->kind == VALUE_UNSUPPORTED) {
        error_set(resolver->error, ERROR_INPUT, "%s", chosen->text);
        value_locate(chosen, false, resolver->error);
        return false;
    }
    if (chosen && chosen->kind > VALUE_TEXT)
        return fail_at(chosen, resolver->error, "give one value here, not a list or a map");
    chosen = chosen && chosen->text ? chosen : NULL;
    *settings = (AlgorithmSettings){chosen ? algorithm_find(resolver->plugins, kind, chosen->text)
                                           : algorithm_at(NULL, kind, 0)};
    if (!settings->algorithm)
        return resolver->may_lack_plugins || !chosen || fail_unknown(resolver, kind, chosen);
    AlgorithmKeys keys;
    AlgorithmFields fields = {0};
    algorithm_keys_make(&keys, kind, settings->algorithm);
    if (!drop_leftovers(resolver, kind, &keys.table, map, chosen))
        return false;
    if (!keys.table.count)
        return !map->count || fail_at(map->first, resolver->error,
                                      "%s has no parameters; remove it", settings->algorithm->name);
    if (!bind_map(&resolver->scenario->arena, &keys.table, map, &fields, resolver->error))
        return false;
    settings->feedback = fields.feedback;
    settings->cnp_interval = fields.cnp_interval;
    for (size_t i = 0; i < algorithm_parameter_count(settings->algorithm); i++) {
        RocesimUnit unit = settings->algorithm->parameters[i].unit;
        settings->parameters[i] = unit == ROCESIM_FLAG ? fields.parameters[i].flag
                                  : unit == ROCESIM_NUMBER || unit == ROCESIM_SHARE
                                      ? fields.parameters[i].real
                                      : (double)fields.parameters[i].whole;
    }
    return true;
}

static Value *section_of(const Resolver *resolver, AlgorithmKind kind)
{
    return value_child(resolver->scenario->tree, algorithm_sections[kind]);
}

/* An entry's keys go over the general ones, unless it names another algorithm. */
static bool bind_entry(const Resolver *resolver, const Value *entry, AlgorithmSettings *settings)
{
    Arena *arena = &resolver->scenario->arena;
    const Value *general = section_of(resolver, CONGESTION_CONTROL),
                *own = value_child(entry, "algorithm");
    Value *map = value_add_copy(arena, NULL, entry->key, entry);
    if (!map)
        return fail_memory(resolver->error);
    map->parent = entry->parent;
    if (!own || !own->text || !strcasecmp(own->text, value_child(general, "algorithm")->text))
        for (const Value *value = general->first; value; value = value->next)
            if (!value_child(map, value->key) && !value_add_copy(arena, map, value->key, value))
                return fail_memory(resolver->error);
    return bind_algorithm(resolver, CONGESTION_CONTROL, map, value_child(map, "algorithm"),
                          settings);
}

static bool bind_ccs(const Resolver *resolver, const Scenario *start)
{
    Scenario *scenario = resolver->scenario;
    size_t count = start->cc_entries.count + 1;
    AlgorithmSettings *ccs = scenario->settings.ccs.items =
        arena_array(&scenario->arena, AlgorithmSettings, count);
    if (!ccs)
        return fail_memory(resolver->error);
    scenario->settings.ccs.count = count;
    Value *general = section_of(resolver, CONGESTION_CONTROL);
    bool is_bound = bind_algorithm(resolver, CONGESTION_CONTROL, general,
                                   value_child(general, "algorithm"), ccs);
    for (size_t i = 1; is_bound && i < count; i++)
        is_bound = bind_entry(resolver, start->cc_entries.items[i - 1], &ccs[i]);
    return is_bound;
}

/* Sets `*index` to the place in `settings.ccs` for an entry. Equal entries share one. */
static bool list_entry(const Resolver *resolver, const Value *entry, int64_t *index)
{
    Scenario *scenario = resolver->scenario;
    const Value *cc = value_child(entry, "cc");
    if (!cc)
        return true;
    size_t at = 0;
    while (at < scenario->cc_entries.count && !value_equals(scenario->cc_entries.items[at], cc))
        at++;
    if (at + 1 == MAX_CCS)
        return fail_at(cc, resolver->error,
                       "a scenario may have %d different cc sections; use fewer", MAX_CCS);
    scenario->cc_entries.items[at] = cc;
    scenario->cc_entries.count += at == scenario->cc_entries.count;
    *index = (int64_t)at + 1;
    return true;
}

static const Value *first_of(const Resolver *resolver, const char *list)
{
    const Value *value = value_child(resolver->scenario->tree, list);
    return value ? value->first : NULL;
}

static bool list_entries(const Resolver *resolver)
{
    Settings *settings = &resolver->scenario->settings;
    resolver->scenario->cc_entries.items =
        arena_array(&resolver->scenario->arena, const Value *, MAX_CCS);
    bool is_listed = resolver->scenario->cc_entries.items || fail_memory(resolver->error);
    size_t i = 0;
    for (const Value *entry = first_of(resolver, "overrides"); is_listed && entry;
         entry = entry->next, i++) {
        const Value *nic = value_child(entry, "nic"),
                    *balancer = nic ? value_child(nic, "load_balancer") : NULL;
        if (balancer && balancer->origin.layer)
            return fail_at(balancer, resolver->error,
                           "all NICs have the same one; set nic.load_balancer instead");
        is_listed = list_entry(resolver, entry, &settings->overrides.items[i].device.nic.cc);
    }
    i = 0;
    for (const Value *entry = first_of(resolver, "jobs"); is_listed && entry; entry = entry->next)
        is_listed = list_entry(resolver, entry, &settings->jobs.items[i++].cc);
    i = 0;
    for (const Value *entry = first_of(resolver, "flows"); is_listed && entry;
         entry = entry->next, i++)
        is_listed =
            (settings->flows.items[i].transport != TRANSPORT_TCP || !value_child(entry, "cc") ||
             fail_at(value_child(entry, "cc"), resolver->error,
                     "TCP has its own congestion control; set the keys of tcp instead")) &&
            list_entry(resolver, entry, &settings->flows.items[i].cc);
    return is_listed;
}

static void list_plugin(const Resolver *resolver, const Value *before, Value *list,
                        const RocesimAlgorithm *algorithm)
{
    Scenario *scenario = resolver->scenario;
    const Plugin *plugin = plugin_of(resolver->plugins, algorithm);
    if (!plugin || value_child(list, algorithm->name))
        return;
    const Value *earlier = before ? value_child(before, algorithm->name) : NULL;
    if (earlier && strcmp(value_child(earlier, "hash")->text, plugin->hash) != 0)
        scenario->other_build = algorithm->name;
    Value *entry = value_add(&scenario->arena, list, NULL, VALUE_MAP, (Origin){0});
    value_add_text(&scenario->arena, entry, "name", algorithm->name, (Origin){0});
    value_add_text(&scenario->arena, entry, "hash",
                   arena_printf(&scenario->arena, "%s", plugin->hash), (Origin){0});
}

static bool list_plugins(const Resolver *resolver)
{
    Scenario *scenario = resolver->scenario;
    Value *before = value_child(scenario->tree, "plugins");
    if (resolver->may_lack_plugins)
        return true;
    if (before)
        value_remove(before);
    Value *list = value_add(&scenario->arena, scenario->tree, "plugins", VALUE_LIST, (Origin){0});
    if (!list)
        return fail_memory(resolver->error);
    for (size_t i = 0; i < scenario->settings.ccs.count; i++)
        list_plugin(resolver, before, list, scenario->settings.ccs.items[i].algorithm);
    list_plugin(resolver, before, list, scenario->settings.load_balancer.algorithm);
    list_plugin(resolver, before, list, scenario->settings.marking.algorithm);
    if (!list->count)
        value_remove(list);
    return !scenario->arena.failed || fail_memory(resolver->error);
}

bool algorithm_settings_resolve(Scenario *scenario, const RawConfig *raw, Error *error)
{
    Resolver resolver = {scenario, raw->plugins, raw->may_lack_plugins, error};
    scenario->plugins = raw->plugins;
    scenario->may_lack_plugins = raw->may_lack_plugins;
    Value *marking = section_of(&resolver, MARKING);
    return list_entries(&resolver) && bind_ccs(&resolver, scenario) &&
           bind_algorithm(&resolver, LOAD_BALANCER, section_of(&resolver, LOAD_BALANCER),
                          scenario_key(scenario, "nic.load_balancer"),
                          &scenario->settings.load_balancer) &&
           bind_algorithm(&resolver, MARKING, marking, value_child(marking, "algorithm"),
                          &scenario->settings.marking) &&
           list_plugins(&resolver);
}

bool algorithm_settings_change(Scenario *after, const Scenario *start, Error *error)
{
    return bind_ccs(&(Resolver){after, start->plugins, start->may_lack_plugins, error}, start);
}

double algorithm_settings_get(const AlgorithmSettings *settings, const char *name)
{
    for (size_t i = 0; settings->algorithm && i < algorithm_parameter_count(settings->algorithm);
         i++)
        if (!strcmp(settings->algorithm->parameters[i].name, name))
            return settings->parameters[i];
    return UNSET;
}

bool scenario_find_key(const Scenario *scenario, const char *path, Key *key)
{
    char section[256];
    snprintf(section, sizeof section, "%s", path);
    text_to_lower_case(section);
    char *name = strrchr(section, '.');
    const Key *fixed = key_at_path(path);
    if (fixed)
        *key = *fixed;
    if (fixed || !name)
        return fixed != NULL;
    *name++ = '\0';
    const Key *parent = key_at_path(section);
    for (AlgorithmKind kind = 0; parent && kind < ALGORITHM_KINDS; kind++) {
        if (strcmp(parent->name, algorithm_sections[kind]) != 0)
            continue;
        const Value *chosen = kind == LOAD_BALANCER
                                  ? scenario_key(scenario, "nic.load_balancer")
                                  : scenario_key(scenario, "%s.algorithm", section);
        chosen = chosen->text ? chosen : scenario_key(scenario, "cc.algorithm");
        const RocesimAlgorithm *algorithm = algorithm_find(scenario->plugins, kind, chosen->text);
        AlgorithmKeys keys;
        if (algorithm)
            algorithm_keys_make(&keys, kind, algorithm);
        const Key *own = algorithm ? key_find(&keys.table, name) : NULL;
        if (own)
            *key = *own;
        return own != NULL;
    }
    return false;
}
