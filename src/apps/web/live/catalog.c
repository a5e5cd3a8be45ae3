#include "apps/web/live/catalog.h"

#include "analysis/summary/summary.h"
#include "apps/web/value_json.h"
#include "config/scenario/bundled.h"
#include "run/results/json.h"

#include <string.h>

#define LESSONS "lessons"

static json_t *whole_json(const Value *value)
{
    return value_json(value, SIZE_MAX, SIZE_MAX);
}

static json_t *entry_json(const Value *root, const char *kind, const char *name)
{
    json_t *entry = strcmp(kind, LESSONS) != 0
                        ? json_pack("{so so}", "title", whole_json(value_child(root, "name")),
                                    "explanation", whole_json(value_child(root, "description")))
                        : whole_json(root);
    json_object_del(entry, "scenario");
    return set_or_fail(set_or_fail(entry, "kind", json_string(kind)), "name", json_string(name));
}

bool catalog_init(Catalog *catalog, const RawConfig *user_scenario, Error *error)
{
    static const char *const folders[] = {LESSONS, "scenarios"};
    *catalog = (Catalog){json_array(), user_scenario};
    if (user_scenario)
        catalog->entries =
            append_or_fail(catalog->entries, entry_json(user_scenario->root, "own", "scenario"));
    Arena arena = {0};
    bool is_read = true;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (const BundledFile *file = bundled_files; is_read && file->name; file++)
            if (!strcmp(file->folder, folders[i])) {
                const Value *root = bundled_read(&arena, file->folder, file->name, 1, error);
                is_read = root != NULL;
                if (root)
                    catalog->entries =
                        append_or_fail(catalog->entries, entry_json(root, folders[i], file->name));
            }
    arena_free(&arena);
    return is_read && (catalog->entries || fail_memory(error));
}

static bool open_lesson(const char *name, const json_t *setup, RawConfig *raw, Error *error)
{
    raw->top_layer = 1;
    const Value *lesson = bundled_read(&raw->arena, LESSONS, name, 1, error);
    if (!lesson)
        return false;
    raw->root = value_child(lesson, "scenario");
    raw->root->parent = NULL;
    raw->root->key = NULL;
    size_t i;
    const json_t *setting;
    json_array_foreach(json_object_get(setup, "set"), i, setting)
        if (!raw_config_set(raw, json_string_value(setting), error))
            return false;
    return true;
}

bool catalog_open(const Catalog *catalog, size_t entry, size_t setup, RawConfig *raw, Error *error)
{
    const json_t *chosen = json_array_get(catalog->entries, entry),
                 *setups = json_object_get(chosen, "setups");
    *raw = (RawConfig){0};
    if (!chosen || (setup && setup >= json_array_size(setups)))
        return fail_input(error, "there is no such lesson or scenario; choose one from the list");
    const char *kind = optional_string_at(chosen, "kind"),
               *name = optional_string_at(chosen, "name");
    return !strcmp(kind, "own")     ? raw_config_copy(raw, catalog->user_scenario, error)
           : !strcmp(kind, LESSONS) ? open_lesson(name, json_array_get(setups, setup), raw, error)
                                    : raw_config_load_bundled(raw, name, error);
}
