#include "apps/web/value_json.h"

#include "run/results/json.h"

#include <string.h>

json_t *value_json(const Value *value, size_t max_items, size_t max_bytes)
{
    if (!value || value->kind == VALUE_TEXT)
        return json_string(value && strlen(value->text) <= max_bytes ? value->text : "");
    json_t *json = value->kind == VALUE_LIST ? json_array() : json_object();
    for (const Value *child = value->first; child && json_array_size(json) < max_items;
         child = child->next) {
        json_t *item = value_json(child, max_items, max_bytes);
        json = child->key ? set_or_fail(json, child->key, item) : append_or_fail(json, item);
    }
    return json;
}
