/* The value tree: a scenario as it was written, in texts, lists and maps. Each value records its
 * origin, so that an error can name the file and line. */
#pragma once

#include "core/base/arena.h"

#include <stdint.h>

typedef struct Origin {
    /* A file, or the text of a setting such as a --set; NULL for a default. */
    const char *source;
    const char *base;      /* relative paths start in this file's directory */
    uint32_t line, column; /* line is 0 outside a file */
    uint32_t layer;        /* later settings have higher layers; defaults have 0 */
} Origin;

typedef enum ValueKind {
    VALUE_NULL,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_MAP,
    VALUE_UNSUPPORTED, /* a key that an importer could not translate; the text says why */
} ValueKind;

typedef struct Value Value;
struct Value {
    ValueKind kind;
    const char *key; /* in a map */
    const char *text;
    Value *parent, *first, *last, *next;
    size_t count;
    Origin origin;
};

/* These three append a new value to `parent`, which may be NULL. Strings are shared, not copied.
 * They return NULL if memory ran out. */
Value *value_add(Arena *arena, Value *parent, const char *key, ValueKind kind, Origin origin);
Value *value_add_text(Arena *arena, Value *parent, const char *key, const char *text,
                      Origin origin);
Value *value_add_copy(Arena *arena, Value *parent, const char *key, const Value *original);

/* `value` must have no parent. */
void value_append(Value *parent, Value *value);

void value_remove(Value *value);

/* Whether two values hold the same texts in the same order, wherever they were written. */
bool value_equals(const Value *one, const Value *other);

/* Returns a map's member by key, or a list's entry by index or by its `name`; NULL if there is
 * none. */
Value *value_child(const Value *value, const char *component);

/* The deepest value that exists along a dotted path. */
const Value *value_nearest(const Value *root, const char *path);

/* Merges `patch` into `value`: two maps merge key by key, and anything else replaces `value`. The
 * children of `patch` are moved, so it cannot be used afterwards. */
void value_merge(Value *value, Value *patch);

/* Merges `value` into the tree at a dotted path. The `path` string is modified. On failure the tree
 * is unchanged, and the error has no location. */
bool value_set_path(Arena *arena, Value *root, char *path, Value *value, Error *error);

/* Prefixes the error message with where the value was written and, if `with_path` is true, with its
 * dotted path. */
void value_locate(const Value *value, bool with_path, Error *error);

#define fail_at(value, error, ...)                                                                 \
    (error_set(error, ERROR_INPUT, __VA_ARGS__), value_locate(value, true, error), false)

/* These two iterate over a list's items. A value that is not a list counts as a list of one. */
static inline const Value *value_first_item(const Value *value)
{
    return value->kind == VALUE_LIST ? value->first : value;
}

static inline const Value *value_next_item(const Value *value, const Value *item)
{
    return item == value ? NULL : item->next;
}
