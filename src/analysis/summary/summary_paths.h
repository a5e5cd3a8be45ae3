/* Reads a summary, or any other JSON, by dotted paths such as "jobs.train.jct_s". */
#pragma once

#include <assert.h>
#include <jansson.h>
#include <stdbool.h>

/* Returns the value at a dotted path, or NULL if there is none. An item of a list is selected by
 * its index, by its "name" field, or as in "10KB" by its "up_to_bytes". */
const json_t *summary_find(const json_t *summary, const char *path);

/* For a path that may lead nowhere, such as one that a user typed. These return NAN and "" if there
 * is no number or string at the path. */
double optional_number_at(const json_t *object, const char *path);
const char *optional_string_at(const json_t *object, const char *path);

/* Whether the path leads to a value, or to a null on the way. */
bool summary_has_path(const json_t *summary, const char *path);

/* For a path that our own code wrote, where a missing field is a mistake in that code. The debug
 * and sanitizer builds stop there, and name the path and the line. A release does not, because a
 * stored summary that someone has edited must not crash the program that reads it. */
#ifdef CHECK_JSON_PATHS
#define with_path(object, path)                                                                    \
    ({                                                                                             \
        const json_t *searched = (object);                                                         \
        assert(summary_has_path(searched, path));                                                  \
        searched;                                                                                  \
    })
#else
#define with_path(object, path) (object)
#endif
#define number_at(object, path) optional_number_at(with_path(object, path), path)
#define string_at(object, path) optional_string_at(with_path(object, path), path)
