/* Prints a JSON Schema of scenarios, from the key table. It is for an editor's hints, so no key is
 * required: a file may extend another that has it. */
#include "config/scenario/algorithm_keys.h"
#include "run/results/json.h"

#include <stdlib.h>
#include <string.h>

static json_t *table_schema(const KeyTable *table);

static json_t *quantity_schema(const Key *key)
{
    char pattern[100];
    snprintf(pattern, sizeof pattern, "^\\s*[0-9.]%s%s%s", key->unset_word ? "|^" : "",
             key->unset_word ? key->unset_word : "", key->unset_word ? "$" : "");
    /* The only size, rate or time that may be written without a unit is 0. */
    bool needs_unit = key->type >= KEY_BYTES;
    return json_pack("{s[sss] ss si so*}", "type", "string", "number", "null", "pattern", pattern,
                     "minimum", 0, "maximum", needs_unit ? json_integer(0) : NULL);
}

/* It has the keys of every built-in algorithm, and allows others, which may be a plug-in's. */
static json_t *algorithm_schema(const Key *section)
{
    json_t *properties = json_object();
    for (AlgorithmKind kind = 0; kind < ALGORITHM_KINDS; kind++)
        for (size_t i = 0;
             !strcmp(algorithm_sections[kind], section->name) && algorithm_at(NULL, kind, i); i++) {
            AlgorithmKeys keys;
            algorithm_keys_make(&keys, kind, algorithm_at(NULL, kind, i));
            json_t *own = table_schema(&keys.table);
            json_object_update_missing(properties, json_object_get(own, "properties"));
            json_decref(own);
        }
    return json_pack("{s[ss] so}", "type", "object", "null", "properties", properties);
}

static json_t *value_schema(const Key *key)
{
    if (key->type == KEY_ALGORITHM)
        return algorithm_schema(key);
    if (key_is_number(key))
        return quantity_schema(key);
    if (key->type == KEY_LIST)
        return json_pack("{s[ss] so}", "type", "array", "null", "items", table_schema(key->table));
    if (key->table && key->unset_word)
        return json_pack("{s[o{ss}]}", "anyOf", table_schema(key->table), "const", key->unset_word);
    if (key->table && key->table->bases)
        return json_pack("{s[o{ss}]}", "anyOf", table_schema(key->table), "type", "string");
    if (key->table)
        return table_schema(key->table);
    if (key->type == KEY_FLAG)
        return json_pack("{s[bbssss]}", "enum", true, false, "on", "off", "yes", "no");
    json_t *choices = key->choices ? json_array() : NULL;
    for (size_t i = 0; choices && key->choices[i]; i++)
        choices = append_or_fail(choices, json_string(key->choices[i]));
    return json_pack("{so*}", "enum", choices);
}

static json_t *table_schema(const KeyTable *table)
{
    json_t *properties = json_object();
    for (const Key *key = table->keys; key < table->keys + table->count; key++)
        properties =
            set_or_fail(properties, key->name,
                        set_or_fail(value_schema(key), "description",
                                    key->default_yaml ? json_sprintf("%s. Default: %s", key->help,
                                                                     key->default_yaml)
                                                      : json_string(key->help)));
    return json_pack("{s[ss] so sb}", "type", "object", "null", "properties", properties,
                     "additionalProperties", false);
}

int main(void)
{
    json_t *schema = json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#",
                               "title", "A rocesim scenario");
    bool is_printed = json_object_update_new(schema, table_schema(&scenario_keys)) == 0 &&
                      json_dumpf(schema, stdout, JSON_INDENT(2)) == 0;
    json_decref(schema);
    return is_printed && putchar('\n') != EOF ? EXIT_SUCCESS : EXIT_FAILURE;
}
