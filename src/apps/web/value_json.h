/* Gives a page part of a scenario or a lesson, as JSON in which every value is text. */
#pragma once

#include "config/scenario/value_tree.h"

#include <jansson.h>

/* It keeps the first `max_items` of each list, and leaves out texts of over `max_bytes`. A NULL
 * value becomes an empty text. Returns NULL if memory ran out. */
json_t *value_json(const Value *value, size_t max_items, size_t max_bytes);
