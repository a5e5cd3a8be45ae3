#include "config/scenario/bind.h"

#include "config/scenario/bundled.h"
#include "config/scenario/fields.h"
#include "config/scenario/section_base.h"
#include "config/scenario/yaml_text.h"
#include "core/base/file.h"

#include <string.h>

typedef struct Binding {
    Arena *arena;
    const KeyTable *table;
    Value *map;
    char *target;
    bool is_partial;
    Error *error;
} Binding;

static bool bind(Binding *binding);

static bool check_names(const KeyTable *table, Value *map, Error *error)
{
    if (map->kind != VALUE_MAP)
        return fail_at(map, error, "this must be a map of keys, such as {%s: ...}",
                       table->keys[table->keys[0].type == KEY_FILE].name);
    for (Value *value = map->first; value; value = value->next) {
        if (!key_find(table, value->key)) {
            char advice[600];
            /* Only the last key of a block, on a line of its own, can be in it by mistake of
             * indentation. */
            bool is_indented = !value->next && value != map->first &&
                               value->origin.line > map->first->origin.line &&
                               value->origin.column == map->first->origin.column;
            key_suggest(table, value->key, is_indented, advice, sizeof advice);
            bool follows_comma = value->kind == VALUE_NULL && value != map->first &&
                                 value->origin.line == map->first->origin.line;
            return fail_at(value, error, "unknown key; %s%s",
                           follows_comma ? "a comma ends the value before it, so put a list in "
                                           "brackets and text in quotes. Otherwise, "
                                         : "",
                           advice);
        }
        if (value->kind == VALUE_UNSUPPORTED) {
            error_set(error, ERROR_INPUT, "%s", value->text);
            value_locate(value, false, error);
            return false;
        }
        if (value->kind == VALUE_NULL)
            value_remove(value);
    }
    return true;
}

/* Returns the value in the map whose key is an alternative to `key` (as `cable` is to
 * `link_delay`), or NULL. */
static Value *find_alternative(const Binding *binding, const Key *key)
{
    Value *value = binding->map->first;
    while (value && !keys_are_alternatives(key, key_find(binding->table, value->key)))
        value = value->next;
    return value;
}

/* Where the map has two keys that are alternatives, keeps the one from the higher layer. Two in the
 * same layer are an error. */
static bool resolve_alternatives(const Binding *binding)
{
    for (size_t i = 0; i < binding->table->count; i++) {
        const Key *key = &binding->table->keys[i];
        Value *value, *other;
        while ((value = value_child(binding->map, key->name)) &&
               (other = find_alternative(binding, key))) {
            if (value->origin.layer == other->origin.layer)
                return fail_at(value, binding->error,
                               "it cannot stand with %s; keep one of the two", other->key);
            value_remove(value->origin.layer < other->origin.layer ? value : other);
        }
    }
    return true;
}

static bool is_absent(const Binding *binding, const Key *key)
{
    return !value_child(binding->map, key->name) && !find_alternative(binding, key);
}

/* Copies into the map each key of `profile` that the map lacks and has no alternative for. */
static bool merge_profile(const Binding *binding, Value *profile)
{
    Value *description = value_child(profile, "description");
    if (description)
        value_remove(description);
    Binding profile_binding = {.table = binding->table, .map = profile, .error = binding->error};
    if (!check_names(binding->table, profile, binding->error) ||
        !resolve_alternatives(&profile_binding))
        return false;
    for (const Value *value = profile->first; value; value = value->next) {
        const Key *key = key_find(binding->table, value->key);
        Value *own = value_child(binding->map, key->name);
        /* A few keys of a server's `gpu` adjust the GPU that the server's profile names. */
        bool lacks_base = own && key->table && key->table->bases && own->kind == VALUE_MAP &&
                          value->kind == VALUE_TEXT && !value_child(own, "base") &&
                          !value_child(own, "name");
        if ((lacks_base && !value_add_copy(binding->arena, own, "base", value)) ||
            (is_absent(binding, key) &&
             !value_add_copy(binding->arena, binding->map, value->key, value)))
            return fail_memory(binding->error);
    }
    return true;
}

static bool add_base(const Binding *binding)
{
    Value *base = value_child(binding->map, "base");
    if (!base)
        return true;
    Value *keys = section_base_read(binding->arena, binding->table->bases, base, binding->error);
    if (!keys || !merge_profile(binding, keys))
        return false;
    /* A stored run must not need the file. */
    value_remove(base);
    return true;
}

/* A model that has no name of its own is called after its file. */
static bool name_after_profile(const Binding *binding, const Value *chosen)
{
    if (!key_find(binding->table, "name") || value_child(binding->map, "name"))
        return true;
    const char *slash = strrchr(chosen->text, '/'), *file = slash ? slash + 1 : chosen->text,
               *suffix = strstr(file, ".y");
    char *name = text_to_ascii(arena_printf(
        binding->arena, "%.*s", (int)(suffix ? (size_t)(suffix - file) : strlen(file)), file));
    return (name && value_add_text(binding->arena, binding->map, "name", name, (Origin){0})) ||
           fail_memory(binding->error);
}

static bool add_profiles(const Binding *binding, Value *chosen)
{
    const Key *key = &binding->table->keys[0];
    const char *folder = binding->table->profiles, *bundled_name = key->default_yaml;
    if (chosen && strcmp(chosen->text, key->default_yaml) != 0) {
        Value *profile = bundled_or_file_read(binding->arena, folder, chosen->text, chosen->origin,
                                              chosen->origin.layer, binding->error);
        if (!profile)
            value_locate(chosen, true, binding->error);
        if (!profile || !merge_profile(binding, profile) || !name_after_profile(binding, chosen))
            return false;
        /* The profile's keys have been copied into the map. Drop the reference to its file, so that
         * a stored run does not need the file. */
        value_remove(chosen);
    }
    if (binding->is_partial && !chosen)
        return true;
    Value *defaults = bundled_read(binding->arena, folder, bundled_name, 0, binding->error);
    return defaults && merge_profile(binding, defaults);
}

static bool add_default(const Binding *binding, const Key *key, Value **value)
{
    if (key->required)
        return fail_at(binding->map, binding->error, "%s is missing; add it (%s)", key->name,
                       key->help);
    const char *text = key->type == KEY_SECTION && !key->table->bases ? "{}" : key->default_yaml;
    if (!text || binding->is_partial)
        return true;
    const Value *parsed =
        yaml_text_read(binding->arena, text, (Origin){.source = "default"}, binding->error);
    if (!parsed)
        return false;
    *value = value_add_copy(binding->arena, binding->map, key->name, parsed);
    return *value || fail_memory(binding->error);
}

/* Whether `key` does not apply under the choice made by the table's selector, which is its first
 * key (such as `topology.kind`). */
static bool is_inapplicable(const Binding *binding, const Key *key)
{
    if (!key->only_for)
        return false;
    int choice = *(int *)(binding->target + binding->table->keys[0].offset);
    return choice == UNSET || !(key->only_for >> choice & 1);
}

/* Handles a key that does not apply. If the selector was set in a later layer than the key, the key
 * is a leftover and is dropped. Otherwise it is an error. */
static bool drop_inapplicable(const Binding *binding, Value *value)
{
    const Value *selector = value_child(binding->map, binding->table->keys[0].name);
    if (selector && selector->origin.layer <= value->origin.layer)
        return fail_at(value, binding->error, "it does not apply where %s is %s; remove it",
                       selector->key, selector->text);
    value_remove(value);
    return true;
}

/* Handles a key that lacks the key that it needs. It is a leftover if a later layer replaced that
 * one, and is then dropped. */
static bool drop_orphan(const Binding *binding, const Key *key, Value *value)
{
    const Value *other = find_alternative(binding, key_find(binding->table, key->needs));
    if (!other || other->origin.layer <= value->origin.layer)
        return fail_at(value, binding->error, "it applies only beside %s; add that, or remove it",
                       key->needs);
    value_remove(value);
    return true;
}

static bool bind_list(const Binding *binding, const Key *key, Value *list)
{
    if (list->kind != VALUE_LIST)
        return fail_at(list, binding->error,
                       "this must be a list; start each entry with '- ', or write [{...}]");
    LIST(char) entries = {arena_alloc(binding->arena, list->count, key->table->size), list->count};
    if (!entries.items)
        return fail_memory(binding->error);
    memcpy(binding->target + key->offset, &entries, sizeof entries);
    char *entry = entries.items;
    for (Value *map = list->first; map; map = map->next, entry += key->table->size)
        if (!bind_map(binding->arena, key->table, map, entry, binding->error))
            return false;
    return true;
}

static bool bind_key(const Binding *binding, const Key *key)
{
    char *field = binding->target + key->offset;
    Value *value = value_child(binding->map, key->name);
    field_clear(key, field);
    if (is_inapplicable(binding, key))
        return !value || drop_inapplicable(binding, value);
    if (key->needs && !value_child(binding->map, key->needs))
        return !value || drop_orphan(binding, key, value);
    if (is_absent(binding, key) && !add_default(binding, key, &value))
        return false;
    if (!value)
        return true;
    if (key->type == KEY_LIST)
        return bind_list(binding, key, value);
    if (key->type == KEY_SECTION && key->unset_word && value->kind == VALUE_TEXT &&
        !strcasecmp(value->text, key->unset_word))
        value->kind = VALUE_MAP;
    if (key->type == KEY_SECTION && key->table->bases &&
        !section_base_spell_out(binding->arena, value))
        return fail_memory(binding->error);
    if (key->type == KEY_SECTION)
        return bind(&(Binding){binding->arena, key->table, value, field, binding->is_partial,
                               binding->error});
    /* Parsing a flow's `file` key turns it into a `csv` key, which must not be parsed a second
     * time. */
    if (key->type == KEY_FLOW_CSV && ((FlowTable *)field)->source)
        return true;
    return field_parse(binding->arena, key, value, field, binding->error);
}

static bool bind(Binding *binding)
{
    const KeyTable *table = binding->table;
    if (!check_names(table, binding->map, binding->error) || !resolve_alternatives(binding) ||
        !bind_key(binding, &table->keys[0]))
        return false;
    if (table->profiles && !add_profiles(binding, value_child(binding->map, table->keys[0].name)))
        return false;
    if (table->bases && !add_base(binding))
        return false;
    for (size_t i = 1; i < table->count; i++)
        if (!bind_key(binding, &table->keys[i]))
            return false;
    return true;
}

bool bind_map(Arena *arena, const KeyTable *table, Value *map, void *target, Error *error)
{
    return bind(&(Binding){arena, table, map, target, table->is_partial, error});
}
