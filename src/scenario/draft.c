#include "scenario/draft.h"

#include "scenario/bundled.h"
#include "scenario/yaml_text.h"

#include <string.h>

enum { LONGEST_CHAIN = 16, LONGEST_PATH = 16 };

/* A file takes the layer below that of the file which extends it. */
static Value *load_chain(Arena *arena, const char *name, const Value *named_by, uint32_t layer,
                         Error *error)
{
    Origin named_at = named_by ? named_by->origin : (Origin){0};
    Value *root = bundled_or_file_read(arena, "scenarios", name, named_at, layer, error);
    if (!root && named_by)
        value_locate(named_by, true, error);
    Value *extends = root ? value_child(root, "extends") : NULL;
    if (!extends)
        return root;
    if (extends->kind != VALUE_TEXT || layer == 1) {
        (void)fail_at(extends, error, "%s",
                      layer == 1 ? "the chain of files is a circle, or over 16 long; break it"
                                 : "name one file or bundled scenario");
        return NULL;
    }
    Value *base = load_chain(arena, extends->text, extends, layer - 1, error);
    if (base) {
        value_remove(extends);
        base->origin = root->origin;
        value_merge(base, root);
    }
    return base;
}

bool draft_load(Draft *draft, const char *name, Error *error)
{
    *draft = (Draft){.top_layer = LONGEST_CHAIN};
    draft->root = load_chain(&draft->arena, name, NULL, draft->top_layer, error);
    return draft->root != NULL;
}

bool draft_start_from_bundled(Draft *draft, const char *name, Error *error)
{
    *draft = (Draft){.top_layer = LONGEST_CHAIN};
    draft->root = bundled_read(&draft->arena, "scenarios", name, 1, error);
    return draft->root != NULL;
}

void draft_note(Draft *draft, const char *text)
{
    value_add_text(&draft->arena, &draft->notes, NULL, text, (Origin){0});
}

/* An entry with no name will be called after its list: `flow3` is entry 3 of `flows`. */
static Value *find_child(const Value *parent, const char *step)
{
    Value *child = value_child(parent, step);
    size_t stem =
        parent->kind == VALUE_LIST && parent->key && *parent->key ? strlen(parent->key) - 1 : 0;
    if (child || !stem || strncmp(step, parent->key, stem) != 0)
        return child;
    child = value_child(parent, step + stem);
    return child && !value_child(child, "name") ? child : NULL;
}

/* Lays `value` at the dotted `path` below `parent`, which is made into a map if need be. */
static bool place(Arena *arena, Value *parent, char *path, Value *value, int depth, Error *error)
{
    const char *step = strsep(&path, ".");
    if (!*step || depth > LONGEST_PATH)
        return fail_input(error, "the key is not a dotted path such as ecn.kmin");
    Value *child = find_child(parent, step);
    if (!child && parent->kind == VALUE_LIST)
        return fail_input(
            error, "the list has no entry '%.60s'; give an entry's name, or an index below %zu",
            step, parent->count);
    if (child && path)
        return place(arena, child, path, value, depth + 1, error);
    if (child) {
        value_merge(child, value);
        return true;
    }
    /* Built aside and merged last, so that a failure further down leaves no trace. */
    Value *branch = value_add(arena, NULL, NULL, VALUE_MAP, value->origin);
    child = branch ? value_add(arena, branch, step, VALUE_NULL, value->origin) : NULL;
    if (!child)
        return fail_memory(error);
    if (!path)
        value_merge(child, value);
    else if (!place(arena, child, path, value, depth + 1, error))
        return false;
    value_merge(parent, branch);
    return true;
}

bool draft_set(Draft *draft, const char *setting, Error *error)
{
    Arena *arena = &draft->arena;
    Origin origin = {.source = arena_printf(arena, "--set %s", setting),
                     .base = draft->root->origin.base,
                     .layer = ++draft->top_layer};
    char *text = arena_printf(arena, "%s", setting);
    if (!origin.source || !text)
        return fail_memory(error);
    char *path = strsep(&text, "=");
    if (!text)
        return fail_input(error, "%.200s: write KEY=VALUE, such as ecn.kmin=400KB", origin.source);
    if (!strcmp(path, "extends"))
        return fail_input(error, "%.200s: only a file can extend another; put it there",
                          origin.source);
    Value *value = yaml_text_read(arena, text, origin, error);
    return value && (place(arena, draft->root, path, value, 0, error) ||
                     fail_within(error, "%.200s: ", origin.source));
}

void draft_free(Draft *draft)
{
    arena_free(&draft->arena);
}
