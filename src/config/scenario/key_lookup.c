/* Looks up keys in the key table, and suggests corrections for unknown ones. The functions are
 * declared in keys.h. */
#include "config/scenario/keys.h"
#include "core/base/spelling.h"

#include <stdio.h>
#include <string.h>

const Key *key_find(const KeyTable *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (!strcmp(table->keys[i].name, name))
            return &table->keys[i];
    return NULL;
}

const Key *key_at_path(const char *path)
{
    char components[256], *rest = components;
    snprintf(components, sizeof components, "%s", path);
    text_to_lower_case(components);
    const Key *key = key_find(&scenario_keys, strsep(&rest, "."));
    while (key && rest) {
        if (key->type == KEY_LIST)
            strsep(&rest, ".");
        key = key->table && rest ? key_find(key->table, strsep(&rest, ".")) : NULL;
    }
    return key;
}

static bool replaces(const Key *key, const Key *other)
{
    size_t length = strlen(other->name);
    for (const char *word = key->instead_of; word && *word; word += strspn(word, " ")) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && !strncmp(word, other->name, length))
            return true;
        word += word_length;
    }
    return false;
}

bool keys_are_alternatives(const Key *a, const Key *b)
{
    return replaces(a, b) || replaces(b, a);
}

/* Returns the name of the first top-level section that has a key called `name`, or NULL. */
static const char *find_section(const char *name)
{
    for (size_t i = 0; i < scenario_keys.count; i++) {
        const Key *section = &scenario_keys.keys[i];
        if (section->table && key_find(section->table, name))
            return section->name;
    }
    return NULL;
}

void key_suggest(const KeyTable *table, const char *name, bool is_indented, char *advice,
                 size_t size)
{
    Suggestion suggestion = {.typed = name};
    char names[400] = "";
    for (size_t i = 0; i < table->count; i++) {
        suggestion_offer(&suggestion, table->keys[i].name);
        word_list_add(names, sizeof names, table->keys[i].name);
    }
    const char *section_name = find_section(name);
    if (key_find(&scenario_keys, name) && suggestion.distance > 1)
        snprintf(advice, size, "it belongs at the top level%s; the keys here are: %s",
                 is_indented ? ", so check its indentation" : "", names);
    else if (section_name && suggestion.distance > 1)
        snprintf(advice, size, "did you mean %s.%s? The keys here are: %s", section_name, name,
                 names);
    else if (suggestion.distance <= 2)
        snprintf(advice, size, "did you mean '%s'?", suggestion.nearest);
    else
        snprintf(advice, size, "the nearest is '%s', and the keys here are: %s", suggestion.nearest,
                 names);
}
