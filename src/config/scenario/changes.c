#include "config/scenario/changes.h"

#include "config/scenario/algorithm_settings.h"
#include "config/scenario/bind.h"
#include "config/scenario/fields.h"
#include "config/scenario/overrides.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keys of `pfc` that start with one of these prefixes cannot change during a run, because they
 * decide the buffer's layout or a pause frame's timing. */
static const char *const fixed_pfc_keys[] = {"headroom", "reserved", "expires", "response_time"};

static uint32_t top_layer(const Value *value)
{
    uint32_t top = value->origin.layer;
    for (const Value *child = value->first; child; child = child->next)
        top = (uint32_t)max_i64(top, top_layer(child));
    return top;
}

static void set_layer(Value *value, uint32_t layer)
{
    value->origin.layer = layer;
    for (Value *child = value->first; child; child = child->next)
        set_layer(child, layer);
}

static bool may_change(const char *path)
{
    if (!strncmp(path, "cc.", strlen("cc.")))
        return strcmp(path, "cc.algorithm") != 0;
    if (!strncmp(path, "overrides.", strlen("overrides."))) {
        path = strchr(path + strlen("overrides."), '.');
        return path && strncmp(path, ".cc.", strlen(".cc.")) != 0 && may_change(path + 1);
    }
    if (strncmp(path, "pfc.", strlen("pfc.")) != 0)
        return !strncmp(path, "ecn.", strlen("ecn."));
    /* An unknown key is accepted here, so that bind_map can reject it and suggest the right one. */
    for (size_t i = 0; i < COUNT_OF(fixed_pfc_keys); i++)
        if (!strncmp(path + strlen("pfc."), fixed_pfc_keys[i], strlen(fixed_pfc_keys[i])))
            return false;
    return true;
}

/* Applies the keys of `map` to the tree of `after`. They may be dotted, nested, or both. */
static bool apply(Scenario *after, const Value *map, const char *prefix, uint32_t layer,
                  Error *error)
{
    for (const Value *value = map->first; value; value = value->next) {
        char *path = arena_printf(&after->arena, "%s%s%s", prefix, *prefix ? "." : "", value->key);
        Value *copy = value_add_copy(&after->arena, NULL, NULL, value);
        if (!path || !copy)
            return fail_memory(error);
        if (value->kind == VALUE_MAP && !may_change(path)) {
            if (!apply(after, value, path, layer, error))
                return false;
            continue;
        }
        if (!may_change(path))
            return fail_at(value, error,
                           "it cannot change during a run; those that can are the keys of ecn, the "
                           "general cc's parameters, and pfc's "
                           "enabled, priorities, alpha, xoff, xon, resume_offset and watchdog");
        set_layer(copy, layer);
        if (!value_set_path(&after->arena, after->tree, path, copy, error)) {
            value_locate(value, true, error);
            return false;
        }
    }
    return true;
}

static void free_scenario(Scenario *scenario)
{
    if (scenario)
        scenario_free(scenario);
    free(scenario);
}

/* Returns the place among the added overrides of the one for `node`, or their count. */
static size_t find_node(const ChangedSettings *changed, const Value *node)
{
    size_t i = 0;
    while (i < changed->nodes.count && !value_equals(changed->nodes.items[i], node))
        i++;
    return i;
}

/* A change for some nodes goes in an override of its own. Returns the prefix for its keys. */
static const char *prefix_for(ChangedSettings *changed, Scenario *after, const Value *node)
{
    if (!node)
        return "";
    size_t place = find_node(changed, node);
    if (place == changed->nodes.count &&
        (changed->has_added_node = array_push(&changed->nodes, node))) {
        Value *list = value_child(after->tree, "overrides");
        list = list ? list
                    : value_add(&after->arena, after->tree, "overrides", VALUE_LIST, node->origin);
        value_add_copy(&after->arena, value_add(&after->arena, list, NULL, VALUE_MAP, node->origin),
                       "node", node);
    }
    return place < changed->nodes.count
               ? arena_printf(&after->arena, "overrides.%zu",
                              changed->start->settings.overrides.count + place)
               : NULL;
}

/* Strings may live in the arena of the scenario before, which is freed, so the copy needs its own.
 */
static void own_strings(Arena *arena, Value *value)
{
    value->key = value->key ? arena_printf(arena, "%s", value->key) : NULL;
    value->text = value->text ? arena_printf(arena, "%s", value->text) : NULL;
    value->origin.source =
        value->origin.source ? arena_printf(arena, "%s", value->origin.source) : NULL;
    value->origin.base = "";
    for (Value *child = value->first; child; child = child->next)
        own_strings(arena, child);
}

static bool rebind(ChangedSettings *changed, const Value *change, Error *error)
{
    const Scenario *before = changed->latest ? changed->latest : changed->start;
    Scenario *after = calloc(1, sizeof *after);
    if (!after)
        return fail_memory(error);
    changed->before = changed->latest;
    changed->latest = after;
    changed->has_rebound = true;
    after->tree = value_add(&after->arena, NULL, NULL, VALUE_MAP, change->origin);
    for (const Value *value = before->tree->first; after->tree && value; value = value->next)
        if (key_find(&port_keys, value->key))
            value_add_copy(&after->arena, after->tree, value->key, value);
    const char *prefix =
        after->arena.failed ? NULL : prefix_for(changed, after, value_child(change, "node"));
    if (!prefix || !after->tree || after->arena.failed)
        return fail_memory(error);
    own_strings(&after->arena, after->tree);
    uint32_t layer = top_layer(after->tree) + 1;
    changed->start_layer = changed->before ? changed->start_layer : layer - 1;
    /* It comes after every general setting so far, which it may therefore hide. */
    if (*prefix)
        value_child(after->tree, "overrides")->origin.layer = layer;
    return apply(after, value_child(change, "set"), prefix, layer, error) &&
           bind_map(&after->arena, &port_keys, after->tree, &after->settings, error) &&
           overrides_prepare(after->tree, &after->settings, error) &&
           algorithm_settings_change(after, changed->start, error);
}

/* Finds where a key such as ecn.kmin has its value and its field. False unless an earlier change
 * has set it. `override` is an index, or UNSET. */
static bool find_movable(const ChangedSettings *changed, int64_t override, const Value *given,
                         MovedValue *moved)
{
    Settings *settings = &changed->latest->settings;
    const char *dot = strchr(given->key, '.');
    char name[32];
    if (given->kind != VALUE_TEXT || !dot ||
        snprintf(name, sizeof name, "%.*s", (int)(dot - given->key), given->key) >=
            (int)sizeof name)
        return false;
    const Value *map = override == UNSET
                           ? changed->latest->tree
                           : scenario_key(changed->latest, "overrides.%zu", (size_t) override),
                *section = value_child(map, name);
    Value *value = section && section->kind == VALUE_MAP ? value_child(section, dot + 1) : NULL;
    if (!value || value->kind != VALUE_TEXT || value->origin.layer <= changed->start_layer)
        return false;
    const Key *section_key = key_find(&port_keys, name),
              *key = section_key->table ? key_find(section_key->table, dot + 1) : NULL;
    char *device = (char *)(override == UNSET ? &settings->device
                                              : &settings->overrides.items[override].device);
    *moved = (MovedValue){
        value, value->text, key,
        key ? device + (section_key->offset - offsetof(Settings, device)) + key->offset : NULL};
    return !key || key_is_number(key) || key->type == KEY_FLAG;
}

static bool find_all_movable(ChangedSettings *changed, const Value *change)
{
    const Value *node = value_child(change, "node"), *set = value_child(change, "set");
    size_t place = node ? find_node(changed, node) : 0, count = 0;
    if (!changed->latest || set->count > MAX_MOVED_VALUES ||
        (node && place == changed->nodes.count))
        return false;
    for (const Value *given = set->first; given; given = given->next)
        if (!find_movable(
                changed, node ? (int64_t)(changed->start->settings.overrides.count + place) : UNSET,
                given, &changed->moved[count++]))
            return false;
    changed->moved_count = count;
    return true;
}

static bool parse_moved(const ChangedSettings *changed, Error *error)
{
    bool has_cc = false;
    for (const MovedValue *moved = changed->moved; moved < changed->moved + changed->moved_count;
         moved++) {
        has_cc |= !moved->key;
        if (moved->key &&
            !field_parse(&changed->latest->arena, moved->key, moved->value, moved->field, error))
            return false;
    }
    return !has_cc || algorithm_settings_change(changed->latest, changed->start, error);
}

static ChangeKind move_values(ChangedSettings *changed, const Value *change)
{
    size_t in_ecn = 0, in_cc = 0;
    MovedValue *moved = changed->moved;
    for (const Value *given = value_child(change, "set")->first; given;
         given = given->next, moved++) {
        uint32_t layer = moved->value->origin.layer;
        moved->value->text = given->text;
        moved->value->origin = given->origin;
        moved->value->origin.layer = layer;
        in_ecn += !strcmp(moved->value->parent->key, "ecn");
        in_cc += !moved->key;
    }
    return in_ecn == changed->moved_count  ? CHANGE_MOVES_ECN
           : in_cc == changed->moved_count ? CHANGE_MOVES_CC
                                           : CHANGE_MOVES_OTHERS;
}

bool changed_settings_apply(ChangedSettings *changed, const Value *change, ChangeKind *kind,
                            Error *error)
{
    *kind = find_all_movable(changed, change) ? move_values(changed, change) : CHANGE_REBINDS;
    if (*kind == CHANGE_REBINDS ? rebind(changed, change, error) : parse_moved(changed, error))
        return true;
    changed_settings_undo(changed);
    return false;
}

void changed_settings_keep(ChangedSettings *changed)
{
    free_scenario(changed->before);
    changed->before = NULL;
    changed->has_added_node = changed->has_rebound = false;
    changed->moved_count = 0;
}

void changed_settings_undo(ChangedSettings *changed)
{
    for (size_t i = 0; i < changed->moved_count; i++)
        changed->moved[i].value->text = changed->moved[i].old_text;
    parse_moved(changed, &(Error){0});
    changed->nodes.count -= changed->has_added_node;
    if (changed->has_rebound) {
        Scenario *refused = changed->latest;
        changed->latest = changed->before;
        changed->before = refused;
    }
    changed_settings_keep(changed);
}

void changed_settings_free(ChangedSettings *changed)
{
    free_scenario(changed->latest);
    free(changed->nodes.items);
}
