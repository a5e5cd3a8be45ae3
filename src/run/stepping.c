#include "run/stepping.h"

#include "config/scenario/yaml_text.h"
#include "core/base/spelling.h"

#include <ctype.h>
#include <inttypes.h>

void stepping_free(Stepping *stepping)
{
    epoch_maker_free(&stepping->maker);
}

/* Once the caller has made a change, each of the scenario's own is made when its time comes, on top
 * of the caller's. */
bool stepping_advance(Stepping *stepping, Time until, bool *has_ended, Error *error)
{
    Simulator *sim = stepping->sim;
    EpochMaker *maker = &stepping->maker;
    if (!epoch_maker_catch_up(maker, &sim->topology.epochs, sim->now, error))
        return false;
    *has_ended = !simulator_step(
        sim, maker->planned.count ? min_i64(until, maker->planned.items->at) : until);
    return true;
}

static bool start_changing(Stepping *stepping, Error *error)
{
    Simulator *sim = stepping->sim;
    if (sim->fast)
        return fail_input(error, "a fast run must know its changes from the start; set "
                                 "fidelity=packet, or list them under changes");
    if (!stepping->maker.fabric) {
        if (!epoch_maker_init(&stepping->maker, &sim->topology.fabric, stepping->scenario, error))
            return false;
        stepping->maker.keeps_headroom = true;
        sim->topology.epochs.count = 0;
    }
    return epoch_maker_catch_up(&stepping->maker, &sim->topology.epochs, sim->now, error);
}

/* Most values are one word, for which YAML's parser would take longer than all the rest. */
static bool is_word(const char *text)
{
    return isdigit((unsigned char)*text) &&
           !text[strspn(text,
                        "0123456789.%+-/abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")];
}

static bool add_setting(Arena *arena, Value *set, const char *setting, Error *error)
{
    char *text = arena_copy(arena, setting, strlen(setting) + 1, 1),
         *key = text_to_lower_case(strsep(&text, "="));
    if (!key)
        return fail_memory(error);
    if (!text || value_child(set, key))
        return fail_input(error, "%.200s: give each key once, as in ecn.kmin=400KB", setting);
    if (is_word(text))
        return value_add_text(arena, set, key, text, set->origin) || fail_memory(error);
    const Value *value = yaml_text_read(arena, text, set->origin, error);
    return value && (value_add_copy(arena, set, key, value) || fail_memory(error));
}

static Value *make_entry(Stepping *stepping, NameList settings, const char *node, Error *error)
{
    Arena *arena = &stepping->scenario->arena;
    Origin origin = {"set", "", .layer = 1};
    Time now = stepping->sim->now;
    Value *entry = value_add(arena, NULL, NULL, VALUE_MAP, origin);
    value_add_text(arena, entry, "at",
                   arena_printf(arena, now % NANOSECOND ? "%" PRId64 "ps" : "%" PRId64 "ns",
                                now % NANOSECOND ? now : now / NANOSECOND),
                   origin);
    if (node)
        value_add_text(arena, entry, "node", arena_printf(arena, "%s", node), origin);
    Value *set = value_add(arena, entry, "set", VALUE_MAP, origin);
    bool is_made =
        (!arena->failed || fail_memory(error)) &&
        (settings.count || fail_input(error, "give keys and values, such as ecn.kmin=400KB"));
    for (size_t i = 0; is_made && i < settings.count; i++)
        is_made = add_setting(arena, set, settings.items[i], error);
    return is_made ? entry : NULL;
}

static bool record_entry(Scenario *scenario, Value *entry)
{
    Value *list = value_child(scenario->tree, "changes");
    list = list ? list
                : value_add(&scenario->arena, scenario->tree, "changes", VALUE_LIST, entry->origin);
    if (list)
        value_append(list, entry);
    return list != NULL;
}

bool stepping_change(Stepping *stepping, NameList settings, const char *node, Error *error)
{
    Simulator *sim = stepping->sim;
    size_t values = 3 + (node != NULL) + settings.count;
    /* The stored scenario must stay small enough to be read again. */
    if (stepping->values + values > MAX_YAML_VALUES - MAX_YAML_VALUES / 5)
        return fail_input(error, "the run's changes have reached the limit on a scenario's size; "
                                 "set fewer keys, or set them less often");
    Value *entry =
        start_changing(stepping, error) ? make_entry(stepping, settings, node, error) : NULL;
    if (!entry || !epoch_maker_add(&stepping->maker, &sim->topology.epochs,
                                   (TimedChange){sim->now, .entry = entry}, error))
        return false;
    stepping->values += values;
    sim->injector.last_unblocking = max_i64(sim->injector.last_unblocking, sim->now);
    for (uint32_t i = 0;
         !sim->topology.epochs.items[sim->topology.epochs.count - 1].only_moves_values &&
         i < sim->topology.fabric.switches;
         i++)
        switch_allocate_watchdogs(&sim->network.switches[i], &sim->network.arena, &sim->topology);
    return (record_entry(stepping->scenario, entry) && !sim->network.arena.failed) ||
           fail_memory(error);
}
