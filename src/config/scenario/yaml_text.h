/* Converts between YAML text and value trees. */
#pragma once

#include "config/scenario/value_tree.h"

enum { MAX_YAML_VALUES = 2500000 };

/* Parses YAML, converting keys to lower case. Every value gets the source and layer of `origin`,
 * and also its line number unless `origin.line` is 0. Text with no document gives a null value.
 * Returns NULL on error. */
Value *yaml_text_read(Arena *arena, const char *text, Origin origin, Error *error);

/* Like yaml_text_read, but with no limit on the number of values. It is for a resolved scenario,
 * whose defaults can add many values. */
Value *yaml_text_read_resolved(Arena *arena, const char *text, Origin origin, Error *error);

/* Returns the tree as YAML, which the caller frees, or NULL on error. */
char *yaml_text_write(const Value *root, Error *error);
