#include "config/scenario/value_tree.h"

#include "core/base/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATH_DEPTH = 16 };

void value_append(Value *parent, Value *child)
{
    child->parent = parent;
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
}

Value *value_add(Arena *arena, Value *parent, const char *key, ValueKind kind, Origin origin)
{
    Value *value = arena_array(arena, Value, 1);
    if (!value)
        return NULL;
    *value = (Value){.kind = kind, .key = key, .origin = origin};
    if (parent)
        value_append(parent, value);
    return value;
}

Value *value_add_text(Arena *arena, Value *parent, const char *key, const char *text, Origin origin)
{
    Value *value = text ? value_add(arena, parent, key, VALUE_TEXT, origin) : NULL;
    if (value)
        value->text = text;
    return value;
}

Value *value_add_copy(Arena *arena, Value *parent, const char *key, const Value *original)
{
    Value *copy = value_add(arena, parent, key, original->kind, original->origin);
    if (!copy)
        return NULL;
    copy->text = original->text;
    for (const Value *child = original->first; child; child = child->next)
        if (!value_add_copy(arena, copy, child->key, child))
            return NULL;
    return copy;
}

void value_remove(Value *value)
{
    Value *parent = value->parent, *before = NULL;
    for (Value *child = parent->first; child != value; child = child->next)
        before = child;
    *(before ? &before->next : &parent->first) = value->next;
    if (parent->last == value)
        parent->last = before;
    parent->count--;
}

static bool texts_are_equal(const char *one, const char *other)
{
    return one && other ? !strcmp(one, other) : one == other;
}

bool value_equals(const Value *one, const Value *other)
{
    if (one->kind != other->kind || one->count != other->count ||
        !texts_are_equal(one->text, other->text))
        return false;
    for (const Value *a = one->first, *b = other->first; a; a = a->next, b = b->next)
        if (!texts_are_equal(a->key, b->key) || !value_equals(a, b))
            return false;
    return true;
}

static Value *member(const Value *map, const char *key)
{
    Value *child = map->kind == VALUE_MAP ? map->first : NULL;
    while (child && !(child->key && !strcmp(child->key, key)))
        child = child->next;
    return child;
}

Value *value_child(const Value *value, const char *component)
{
    if (value->kind != VALUE_LIST)
        return member(value, component);
    bool by_index = *component && !component[strspn(component, "0123456789")];
    size_t to_skip = strtoul(component, NULL, 10);
    for (Value *child = value->first; child; child = child->next) {
        const Value *name = by_index ? NULL : member(child, "name");
        if (by_index ? to_skip-- == 0 : name && name->text && !strcmp(name->text, component))
            return child;
    }
    return NULL;
}

const Value *value_nearest(const Value *root, const char *path)
{
    char components[256], *rest = components;
    snprintf(components, sizeof components, "%s", path);
    for (const Value *child; rest && (child = value_child(root, strsep(&rest, ".")));)
        root = child;
    return root;
}

void value_merge(Value *value, Value *patch)
{
    if (value->kind != VALUE_MAP || patch->kind != VALUE_MAP) {
        *value = (Value){.kind = patch->kind,
                         .key = value->key,
                         .text = patch->text,
                         .parent = value->parent,
                         .next = value->next,
                         .origin = patch->origin};
    }
    for (Value *child = patch->first, *next; child; child = next) {
        next = child->next;
        Value *existing = child->key ? member(value, child->key) : NULL;
        if (existing)
            value_merge(existing, child);
        else
            value_append(value, child);
    }
}

/* Like value_child, but also finds an unnamed list entry by the default name that it will get:
 * `flow3` is entry 3 of `flows`. */
static Value *find_child(const Value *parent, const char *component)
{
    Value *child = value_child(parent, component);
    size_t stem =
        parent->kind == VALUE_LIST && parent->key && *parent->key ? strlen(parent->key) - 1 : 0;
    if (child || !stem || strncmp(component, parent->key, stem) != 0)
        return child;
    child = value_child(parent, component + stem);
    return child && !value_child(child, "name") ? child : NULL;
}

/* Merges `value` in at the dotted `path` below `parent`, which is turned into a map if
 * necessary. */
static bool set_path(Arena *arena, Value *parent, char *path, Value *value, int depth, Error *error)
{
    char *component = strsep(&path, ".");
    if (parent->kind != VALUE_LIST)
        text_to_lower_case(component);
    if (!*component || depth > MAX_PATH_DEPTH)
        return fail_input(error, "the key is not a dotted path such as ecn.kmin");
    Value *child = find_child(parent, component);
    if (!child && parent->kind == VALUE_LIST)
        return fail_input(
            error, "the list has no entry '%.60s'; give an entry's name, or an index below %zu",
            component, parent->count);
    if (child && path)
        return set_path(arena, child, path, value, depth + 1, error);
    if (child) {
        value_merge(child, value);
        return true;
    }
    /* The new branch is built separately and merged last, so that a failure further down leaves the
     * tree unchanged. */
    Value *branch = value_add(arena, NULL, NULL, VALUE_MAP, value->origin);
    child = branch ? value_add(arena, branch, component, VALUE_NULL, value->origin) : NULL;
    if (!child)
        return fail_memory(error);
    if (!path)
        value_merge(child, value);
    else if (!set_path(arena, child, path, value, depth + 1, error))
        return false;
    value_merge(parent, branch);
    return true;
}

bool value_set_path(Arena *arena, Value *root, char *path, Value *value, Error *error)
{
    return set_path(arena, root, path, value, 0, error);
}

static void prefix_path(const Value *value, Error *error)
{
    for (const char *separator = ": "; value->parent; value = value->parent, separator = ".") {
        size_t index = 0;
        for (const Value *before = value->parent->first; before && before != value;
             before = before->next)
            index++;
        if (value->key)
            error_prefix(error, "%.80s%s", value->key, separator);
        else
            error_prefix(error, "%zu%s", index, separator);
    }
}

void value_locate(const Value *value, bool with_path, Error *error)
{
    if (with_path)
        prefix_path(value, error);
    while (!value->origin.layer && value->parent)
        value = value->parent;
    Origin origin = value->origin;
    if (origin.line)
        error_prefix(error, "%s:%u:%u: ", origin.source, origin.line, origin.column);
    else
        error_prefix(error, "%.200s: ", origin.source);
}
