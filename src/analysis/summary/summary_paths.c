#include "analysis/summary/summary_paths.h"

#include "core/base/quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool matches_segment(const char *name, const char *segment, size_t length)
{
    return name && strlen(name) == length && !strncmp(name, segment, length);
}

static bool is_bin_up_to(const json_t *item, const char *segment, size_t length)
{
    const json_t *edge = json_object_get(item, "up_to_bytes");
    char text[64];
    double bytes;
    return edge && snprintf(text, sizeof text, "%.*s", (int)length, segment) == (int)length &&
           quantity_parse(text, DIMENSION_BYTES, &bytes, &(Error){0}) &&
           bytes == json_number_value(edge);
}

static const json_t *find_child(const json_t *parent, const char *segment, size_t length)
{
    /* json_object_getn would do this, but it is newer than Ubuntu 22.04's Jansson 2.13. */
    const char *key;
    const json_t *member;
    json_object_foreach((json_t *)parent, key, member)
        if (matches_segment(key, segment, length))
            return member;
    if (length && strspn(segment, "0123456789") == length)
        return json_array_get(parent, strtoul(segment, NULL, 10));
    for (size_t i = 0; i < json_array_size(parent); i++)
        if (matches_segment(json_string_value(json_object_get(json_array_get(parent, i), "name")),
                            segment, length) ||
            is_bin_up_to(json_array_get(parent, i), segment, length))
            return json_array_get(parent, i);
    return NULL;
}

const json_t *summary_find(const json_t *summary, const char *path)
{
    size_t length = strcspn(path, ".");
    const json_t *found = find_child(summary, path, length);
    return found && path[length] ? summary_find(found, path + length + 1) : found;
}

bool summary_has_path(const json_t *summary, const char *path)
{
    size_t length = strcspn(path, ".");
    const json_t *found = json_is_null(summary) ? summary : find_child(summary, path, length);
    return found && (!path[length] || summary_has_path(found, path + length + 1));
}

double optional_number_at(const json_t *object, const char *path)
{
    const json_t *value = summary_find(object, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *optional_string_at(const json_t *object, const char *path)
{
    const char *text = json_string_value(summary_find(object, path));
    return text ? text : "";
}
