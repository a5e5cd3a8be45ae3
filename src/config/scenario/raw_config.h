/* The raw configuration: a scenario whose keys have not been checked yet. It is one tree, merged
 * from layers: the files that the scenario extends, the scenario's own file, and settings such as
 * those of --set. A higher layer takes precedence. */
#pragma once

#include "config/scenario/plugins.h"
#include "config/scenario/value_tree.h"

typedef struct RawConfig {
    Arena arena;
    Value *root;
    uint32_t top_layer;
    const Plugins *plugins; /* those that its algorithms may come from, or NULL */
    bool may_lack_plugins;  /* it is a stored run's, to be read and not run */
    bool may_lack_traffic;  /* it is to be sized or written, and not run */
    Value notes;            /* a list of texts that say what was skipped or assumed while reading */
} RawConfig;

/* Reads a YAML file, or a bundled scenario by name. The caller frees `raw` even on failure. */
bool raw_config_load(RawConfig *raw, const char *name, Error *error);

/* Like raw_config_load, but reads only bundled scenarios. */
bool raw_config_load_bundled(RawConfig *raw, const char *name, Error *error);

/* Loads a bundled profile into layer 1, and leaves the layers above it for an importer to fill. */
bool raw_config_load_profile(RawConfig *raw, const char *name, Error *error);

/* Parses the YAML of a resolved scenario, which refers to no other file. Error messages give
 * `source` as the file name. */
bool raw_config_parse(RawConfig *raw, const char *yaml, const char *source, Error *error);

/* The same, for a scenario that will be read and not run, and so needs none of its plug-ins. */
static inline bool raw_config_parse_to_read(RawConfig *raw, const char *yaml, const char *source,
                                            Error *error)
{
    bool is_parsed = raw_config_parse(raw, yaml, source, error);
    raw->may_lack_plugins = true;
    return is_parsed;
}

/* Makes a copy that can be changed independently. `original` must outlive the copy, because they
 * share strings. */
bool raw_config_copy(RawConfig *raw, const RawConfig *original, Error *error);

/* Appends `text` to the notes. If memory runs out, the arena of `raw` is marked as failed. */
void raw_config_add_note(RawConfig *raw, const char *text);

/* Applies "KEY=VALUE", where KEY is a dotted path and VALUE is YAML. A failure changes nothing. */
bool raw_config_set(RawConfig *raw, const char *setting, Error *error);

/* Like raw_config_set, but error messages attribute the setting to `flag` instead of --set. */
bool raw_config_set_from_flag(RawConfig *raw, const char *flag, const char *setting, Error *error);

void raw_config_free(RawConfig *raw);
