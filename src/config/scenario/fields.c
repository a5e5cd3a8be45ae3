#include "config/scenario/fields.h"

#include "config/scenario/flow_table.h"
#include "config/scenario/gpu_set.h"
#include "config/scenario/size_distribution.h"
#include "config/scenario/workload_files.h"
#include "core/base/spelling.h"

#include <math.h>
#include <string.h>

static bool is_double(const Key *key)
{
    return key->type == KEY_NUMBER || key->type == KEY_PROBABILITY || key->type == KEY_RATIO ||
           key->type == KEY_LENGTH;
}

static void store_number(const Key *key, double number, void *field)
{
    if (is_double(key))
        *(double *)field = number;
    else
        *(int64_t *)field = llround(number);
}

void field_clear(const Key *key, void *field)
{
    if (key_is_number(key))
        store_number(key, UNSET, field);
    else if (key->type == KEY_CHOICE)
        *(int *)field = UNSET;
}

static bool expect_text(const Value *value, Error *error)
{
    return value->kind == VALUE_TEXT ||
           fail_at(value, error, "give one value here, not %s",
                   value->kind == VALUE_NULL ? "nothing" : "a list or a map");
}

static bool parse_number(const Key *key, const Value *value, void *field, Error *error)
{
    if (key->unset_word && !strcasecmp(value->text, key->unset_word)) {
        field_clear(key, field);
        return true;
    }
    /* The default maximums keep sums of picoseconds and of bytes far from overflow. */
    const char *max_text = key->max                 ? key->max
                           : key->type == KEY_TIME  ? "86400s"
                           : key->type == KEY_BYTES ? "1000TB"
                           : key->type == KEY_COUNT ? "1e15"
                                                    : "1";
    Dimension dimension = (Dimension)key->type;
    double number, min_value, max_value;
    if (!quantity_parse(value->text, dimension, &number, error) ||
        !quantity_parse(key->min ? key->min : "0", dimension, &min_value, error) ||
        !quantity_parse(max_text, dimension, &max_value, error)) {
        value_locate(value, true, error);
        return false;
    }
    if (number < min_value || number > max_value)
        return fail_at(value, error, "%.60s is out of range; give %s to %s%s%s", value->text,
                       key->min ? key->min : "0", max_text, key->unset_word ? ", or " : "",
                       key->unset_word ? key->unset_word : "");
    store_number(key, number, field);
    return true;
}

static bool parse_flag(const Value *value, bool *flag, Error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(value->text, words[i])) {
            *flag = i % 2;
            return true;
        }
    return fail_at(value, error, "'%.60s' is neither true nor false", value->text);
}

static bool parse_choice(const Key *key, const Value *value, int *choice, Error *error)
{
    Suggestion suggestion = {.typed = value->text};
    char choices[200] = "";
    for (int i = 0; key->choices[i]; i++) {
        if (!strcasecmp(value->text, key->choices[i])) {
            *choice = i;
            return true;
        }
        suggestion_offer(&suggestion, key->choices[i]);
        word_list_add(choices, sizeof choices, key->choices[i]);
    }
    if (suggestion.distance <= 2)
        return fail_at(value, error, "'%.60s' is unknown; did you mean '%s'? Choose from: %s",
                       value->text, suggestion.nearest, choices);
    return fail_at(value, error, "'%.60s' is unknown; choose from: %s", value->text, choices);
}

static bool parse_names(Arena *arena, const Value *value, NameList *names, Error *error)
{
    names->items = arena_array(arena, const char *, value->count + 1);
    if (!names->items)
        return fail_memory(error);
    for (const Value *item = value_first_item(value); item; item = value_next_item(value, item)) {
        if (!expect_text(item, error))
            return false;
        names->items[names->count++] = item->text;
    }
    return names->count || fail_at(value, error, "the list is empty; name a node");
}

static bool parse_priority(const Value *value, const char *text, int *priority, Error *error)
{
    *priority = text[0] - '0';
    return (*priority >= 0 && *priority < PRIORITIES && !text[1]) ||
           fail_at(value, error, "'%.60s' is not a priority; give 0 to 7, or a list such as [3, 4]",
                   text);
}

static bool parse_priorities(const Value *value, PriorityMask *mask, Error *error)
{
    for (const Value *item = value_first_item(value); item; item = value_next_item(value, item)) {
        int priority;
        if (!expect_text(item, error) || !parse_priority(item, item->text, &priority, error))
            return false;
        *mask |= 1U << priority;
    }
    return true;
}

static bool parse_weights(const Value *value, double *weights, Error *error)
{
    static const Key weight = {.type = KEY_NUMBER, .min = "0.001", .max = "1000000"};
    if (value->kind != VALUE_MAP)
        return fail_at(value, error, "give a map from priority to share, such as {3: 75, 4: 25}");
    for (const Value *item = value->first; item; item = item->next) {
        int priority;
        if (!parse_priority(item, item->key, &priority, error) || !expect_text(item, error) ||
            !parse_number(&weight, item, &weights[priority], error))
            return false;
        /* 75% and 75 are the same share. */
        if (strchr(item->text, '%'))
            weights[priority] *= 100;
    }
    return true;
}

static bool parse_price(const Value *value, double *price, Error *error)
{
    static const Key key = {.type = KEY_NUMBER, .max = "1e15"};
    if (!expect_text(value, error))
        return false;
    if (quantity_may_have_thousands_point(value->text))
        return fail_at(value, error,
                       "the point in %.60s may separate thousands; write the price without it",
                       value->text);
    return parse_number(&key, value, price, error);
}

static bool parse_prices(Arena *arena, const Value *value, PriceList *prices, Error *error)
{
    prices->items = arena_array(arena, Price, value->count + 1);
    if (!prices->items)
        return fail_memory(error);
    if (value->kind != VALUE_MAP)
        return parse_price(value, &prices->items[prices->count++].each, error);
    for (const Value *item = value->first; item; item = item->next) {
        prices->items[prices->count].model = item->key;
        if (!parse_price(item, &prices->items[prices->count++].each, error))
            return false;
    }
    return true;
}

bool field_parse(Arena *arena, const Key *key, Value *value, void *field, Error *error)
{
    switch (key->type) {
    case KEY_NAMES:
        return parse_names(arena, value, field, error);
    case KEY_GPUS:
        return gpu_set_parse(arena, value, field, error);
    case KEY_PRIORITIES:
        return parse_priorities(value, field, error);
    case KEY_WEIGHTS:
        return parse_weights(value, field, error);
    case KEY_PRICES:
        return parse_prices(arena, value, field, error);
    case KEY_SIZES:
        return size_distribution_parse(arena, value, field, error);
    case KEY_SIZE_BINS:
        return size_bins_parse(arena, value, field, error);
    case KEY_ALGORITHM:
        return value->kind == VALUE_MAP ||
               fail_at(value, error, "this must be a map of keys%s",
                       strcmp(key->name, "load_balancer") != 0
                           ? ", such as {algorithm: ...}"
                           : "; choose the algorithm with nic.load_balancer");
    case KEY_SETTINGS:
        return (value->kind == VALUE_MAP && value->count) ||
               fail_at(value, error, "give keys and values, such as {ecn.enabled: false}");
    default:
        break;
    }
    if (!expect_text(value, error))
        return false;
    switch (key->type) {
    case KEY_FLAG:
        return parse_flag(value, field, error);
    case KEY_CHOICE:
        return parse_choice(key, value, field, error);
    case KEY_TEXT:
        *(const char **)field = value->text;
        return true;
    case KEY_FLOW_FILE:
        return flow_table_read(arena, value, field, error);
    case KEY_FLOW_CSV:
        return flow_table_parse(arena, value, field, error);
    case KEY_WORKLOAD_FILE:
        return workload_files_read(arena, value, field, error);
    case KEY_WORKLOAD_DATA:
        /* A `workload` key that has just been read has become this one. */
        return ((WorkloadFiles *)field)->name || workload_files_parse(arena, value, field, error);
    case KEY_FILE:
        return true;
    default:
        return parse_number(key, value, field, error);
    }
}
