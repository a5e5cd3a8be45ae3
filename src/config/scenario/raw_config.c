#include "config/scenario/raw_config.h"

#include "config/scenario/bundled.h"
#include "config/scenario/keys.h"
#include "config/scenario/section_base.h"
#include "config/scenario/yaml_text.h"

#include <string.h>

#define PROFILES "models/profile"

enum { MAX_EXTENDS_DEPTH = 16 };

/* Loads a file and the chain of files that it extends. Each file goes in the layer below the file
 * that extends it. */
static Value *load_chain(Arena *arena, const char *name, const Value *named_by, uint32_t layer,
                         bool is_bundled, Error *error)
{
    Origin named_at = named_by ? named_by->origin : (Origin){0};
    const char *folder = named_by && bundled_has(PROFILES, name) ? PROFILES : "scenarios";
    Value *root = is_bundled ? bundled_read(arena, folder, name, layer, error)
                             : bundled_or_file_read(arena, folder, name, named_at, layer, error);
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
    Value *base = load_chain(arena, extends->text, extends, layer - 1, is_bundled, error);
    if (base) {
        value_remove(extends);
        base->origin = root->origin;
        value_merge(base, root);
    }
    return base;
}

bool raw_config_load(RawConfig *raw, const char *name, Error *error)
{
    *raw = (RawConfig){.top_layer = MAX_EXTENDS_DEPTH};
    raw->root = load_chain(&raw->arena, name, NULL, raw->top_layer, false, error);
    return raw->root != NULL;
}

bool raw_config_load_bundled(RawConfig *raw, const char *name, Error *error)
{
    *raw = (RawConfig){.top_layer = MAX_EXTENDS_DEPTH};
    raw->root = load_chain(&raw->arena, name, NULL, raw->top_layer, true, error);
    return raw->root != NULL;
}

bool raw_config_load_profile(RawConfig *raw, const char *name, Error *error)
{
    *raw = (RawConfig){.top_layer = MAX_EXTENDS_DEPTH};
    raw->root = bundled_read(&raw->arena, PROFILES, name, 1, error);
    return raw->root != NULL;
}

bool raw_config_parse(RawConfig *raw, const char *yaml, const char *source, Error *error)
{
    *raw = (RawConfig){.top_layer = 1};
    raw->root =
        yaml_text_read_resolved(&raw->arena, yaml, (Origin){source, source, 1, 1, 1}, error);
    return raw->root && (raw->root->kind == VALUE_MAP ||
                         fail_input(error, "%s does not hold a scenario", source));
}

bool raw_config_copy(RawConfig *raw, const RawConfig *original, Error *error)
{
    *raw = (RawConfig){.top_layer = original->top_layer,
                       .plugins = original->plugins,
                       .may_lack_plugins = original->may_lack_plugins};
    raw->root = value_add_copy(&raw->arena, NULL, NULL, original->root);
    return raw->root || fail_memory(error);
}

void raw_config_add_note(RawConfig *raw, const char *text)
{
    value_add_text(&raw->arena, &raw->notes, NULL, text, (Origin){0});
}

bool raw_config_set(RawConfig *raw, const char *setting, Error *error)
{
    return raw_config_set_from_flag(raw, "--set", setting, error);
}

/* Lets `jobs.0.model.layers=8` adjust a model that was given by name, rather than replace it. */
static bool keep_base(RawConfig *raw, const char *path)
{
    const char *dot = strrchr(path, '.');
    const char *section = arena_printf(&raw->arena, "%.*s", dot ? (int)(dot - path) : 0, path);
    const Key *key = section && *section ? key_at_path(section) : NULL;
    if (!key || !key->table || !key->table->bases)
        return section != NULL;
    Value *value = (Value *)value_nearest(raw->root, section);
    return section_base_spell_out(&raw->arena, value);
}

bool raw_config_set_from_flag(RawConfig *raw, const char *flag, const char *setting, Error *error)
{
    Arena *arena = &raw->arena;
    Origin origin = {.source = arena_printf(arena, "%s %s", flag, setting),
                     .base = raw->root->origin.base,
                     .layer = ++raw->top_layer};
    char *text = arena_printf(arena, "%s", setting);
    if (!origin.source || !text)
        return fail_memory(error);
    char *path = strsep(&text, "=");
    if (!text)
        return fail_input(error, "%.200s: write KEY=VALUE, such as ecn.kmin=400KB", origin.source);
    if (!strcasecmp(path, "extends"))
        return fail_input(error, "%.200s: only a file can extend another; put it there",
                          origin.source);
    Value *value = yaml_text_read(arena, text, origin, error);
    return value && (keep_base(raw, path) || fail_memory(error)) &&
           (value_set_path(arena, raw->root, path, value, error) ||
            fail_with_prefix(error, "%.200s: ", origin.source));
}

void raw_config_free(RawConfig *raw)
{
    arena_free(&raw->arena);
}
