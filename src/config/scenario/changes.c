#include "config/scenario/changes.h"

#include "config/scenario/bind.h"
#include "config/scenario/overrides.h"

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

bool change_apply(Scenario *after, const Scenario *before, const Value *change, Error *error)
{
    *after = (Scenario){0};
    after->tree = value_add(&after->arena, NULL, NULL, VALUE_MAP, change->origin);
    for (const Value *value = before->tree->first; after->tree && value; value = value->next)
        if (key_find(&port_keys, value->key))
            value_add_copy(&after->arena, after->tree, value->key, value);
    if (!after->tree || after->arena.failed)
        return fail_memory(error);
    return apply(after, value_child(change, "set"), "", top_layer(after->tree) + 1, error) &&
           bind_map(&after->arena, &port_keys, after->tree, &after->settings, error) &&
           overrides_prepare(after->tree, &after->settings, error);
}
