/* A scenario's layers merged into one tree: the files that it extends, itself, and overrides.
 * Its keys have not been checked yet. */
#pragma once

#include "scenario/tree.h"

typedef struct Draft {
    Arena arena;
    Value *root;
    uint32_t top_layer;
} Draft;

/* Reads a YAML file, or a bundled scenario by name. Free the draft even if this fails. */
bool draft_load(Draft *draft, const char *name, Error *error);

/* Applies "KEY=VALUE", where KEY is a dotted path and VALUE is YAML. A failure changes nothing. */
bool draft_set(Draft *draft, const char *setting, Error *error);

void draft_free(Draft *draft);
