#include "config/scenario/overrides.h"

#include "config/scenario/keys.h"

#include <string.h>

static const char *const device_sections[] = {"switch", "nic", "pfc", "ecn"};

static size_t offset_in_device(const Key *section, const Key *key)
{
    return section->offset - offsetof(Settings, device) + key->offset;
}

/* Marks the fields that `map` sets. A key also sets its alternatives, to UNSET. An empty section
 * sets all of its fields, which turns the feature off. */
static void mark_given(const Value *map, const KeyTable *table, bool *is_set)
{
    for (const Value *value = map->first; value; value = value->next) {
        const Key *key = key_find(table, value->key);
        if (key->type == KEY_SECTION) {
            mark_given(value, key->table, is_set + key->offset);
            memset(is_set + key->offset, true, value->count ? 0 : key->size);
            continue;
        }
        for (const Key *other = table->keys; other < table->keys + table->count; other++)
            if (other == key || keys_are_alternatives(key, other))
                memset(is_set + other->offset, true, other->size);
    }
}

static bool prepare(const Value *entry, Override *override, Error *error)
{
    if (!override->nodes.count && override->tier == UNSET && override->link_rate == UNSET &&
        !override->peer && !override->port && !override->priorities)
        return fail_at(entry, error, "say which ports this is for, with node, tier or link_rate");
    for (size_t i = 0; i < COUNT_OF(device_sections); i++) {
        const Value *map = value_child(entry, device_sections[i]);
        const Key *section = key_find(&scenario_keys, device_sections[i]);
        if (map)
            mark_given(map, section->table,
                       override->given.is_set + (section->offset - offsetof(Settings, device)));
    }
    if (value_child(entry, "cc"))
        memset(override->given.is_set + offsetof(DeviceSettings, nic.cc), true,
               sizeof override->device.nic.cc);
    if (override->priorities && memchr(override->given.is_set, true, offsetof(DeviceSettings, ecn)))
        return fail_at(
            value_child(entry, "priority"), error,
            "only the keys of ecn can differ by priority; give the others an entry of their own");
    if (!memchr(override->given.is_set, true, sizeof override->given))
        return fail_at(entry, error, "it sets nothing; add keys under switch, nic, pfc, ecn or cc");
    if ((override->link_rate != UNSET || override->peer || override->port) &&
        override->given.is_set[offsetof(DeviceSettings, sw.buffer)])
        return fail_at(
            entry, error,
            "switch.buffer belongs to a whole switch; choose by node or tier, not link_rate");
    return true;
}

bool overrides_prepare(const Value *tree, Settings *settings, Error *error)
{
    const Value *list = value_child(tree, "overrides");
    Override *override = settings->overrides.items;
    for (const Value *entry = list ? list->first : NULL; entry; entry = entry->next)
        if (!prepare(entry, override++, error))
            return false;
    return true;
}

void override_apply(const Override *override, DeviceSettings *device, DeviceMask *applied)
{
    for (size_t i = 0; i < sizeof *device; i++)
        if (override->given.is_set[i]) {
            ((char *)device)[i] = ((const char *)&override->device)[i];
            applied->is_set[i] = true;
        }
}

bool overrides_check_hidden(const Value *tree, const DeviceMask *on_switches,
                            const DeviceMask *on_nics, Error *error)
{
    const Value *list = value_child(tree, "overrides");
    for (size_t i = 0; list && i < COUNT_OF(device_sections); i++) {
        const Key *section = key_find(&scenario_keys, device_sections[i]);
        const DeviceMask *hidden = strcmp(section->name, "nic") != 0 ? on_switches : on_nics;
        for (const Value *value = value_child(tree, section->name)->first; value;
             value = value->next) {
            const Key *key = key_find(section->table, value->key);
            if (key->size && value->origin.layer > list->origin.layer &&
                hidden->is_set[offset_in_device(section, key)])
                return fail_at(value, error,
                               "it would change nothing, because overrides or changes at a node "
                               "set it for every "
                               "port; set it there (overrides.N.%s.%s), or give overrides=[]",
                               section->name, key->name);
        }
    }
    return true;
}
