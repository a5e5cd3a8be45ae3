#include "apps/study/tune/search_space.h"

#include "config/scenario/algorithm_settings.h"
#include "config/scenario/keys.h"

#include <math.h>
#include <string.h>

enum { KMIN, KMAX, PMAX };

/* The default ranges, as transmission time at the link's rate. They run from the DCQCN paper's 5 KB
 * at 100G to well past any vendor's setting. */
static const Span default_spans[] = {
    [KMIN] = {400 * NANOSECOND, 640 * MICROSECOND}, [KMAX] = {2 * MICROSECOND, 640 * MICROSECOND}};

void search_space_init(SearchSpace *space)
{
    *space = (SearchSpace){{{"ecn.kmin", DIMENSION_BYTES, INFINITY, 0},
                            {"ecn.kmax", DIMENSION_BYTES, INFINITY, 0},
                            {"ecn.pmax", DIMENSION_PROBABILITY, 0.01, 1}},
                           PMAX + 1};
}

void search_space_fit_fabric(SearchSpace *space, const Fabric *fabric)
{
    for (const FabricPort *port = fabric->ports; port < fabric->ports + fabric->port_count;
         port++) {
        if (port->device < fabric->endpoints)
            continue;
        const EcnSettings *ecn = &port->settings->ecn;
        space->enables_ecn |= !ecn->enabled;
        for (int i = KMIN; i <= KMAX; i++) {
            SearchParameter *parameter = &space->items[i];
            Bytes least = max_i64(bytes_in(default_spans[i].from, port->rate), 1000),
                  most = max_i64(bytes_in(default_spans[i].to, port->rate), 100000),
                  given = i == KMIN ? ecn->kmin : ecn->kmax;
            parameter->low = fmin(parameter->low, (double)least);
            parameter->high = fmin(fmax(parameter->high, (double)max_i64(most, given)), 4e9);
        }
    }
}

static const char *value_text(Arena *arena, Dimension dimension, double value)
{
    Label label;
    if (dimension == DIMENSION_BYTES)
        label = format_bytes(value);
    else if (dimension == DIMENSION_RATE)
        label = format_rate(value);
    else if (dimension == DIMENSION_TIME)
        label = format_seconds(value / SECOND);
    else if (dimension == DIMENSION_PROBABILITY)
        return arena_printf(arena, "%g%%", 100 * value);
    else
        return arena_printf(arena, "%.15g%s", value, dimension == DIMENSION_LENGTH ? "m" : "");
    int digits = (int)strcspn(label.text, " ");
    return arena_printf(arena, "%.*s%s", digits, label.text, label.text + digits + 1);
}

/* An algorithm's keys exist only where a scenario chooses it. */
static bool find_key(const Study *study, const char *path, Key *key)
{
    Scenario scenario;
    bool is_found = false;
    if (key_at_path(path)) {
        *key = *key_at_path(path);
        return true;
    }
    for (size_t i = 0; !is_found && i < study->sources.count; i++) {
        is_found = scenario_resolve(&scenario, &study->sources.items[i].raw, &(Error){0}) &&
                   scenario_find_key(&scenario, path, key);
        scenario_free(&scenario);
    }
    return is_found;
}

static bool parse_range(SearchParameter *parameter, Study *study, const char *option, Error *error)
{
    char *rest = arena_printf(&study->arena, "%s", option);
    if (!rest)
        return fail_memory(error);
    const char *path = strsep(&rest, "=");
    char *dots = rest ? strstr(rest, "..") : NULL;
    if (!dots)
        return fail_input(error, "write KEY=LOW..HIGH, such as ecn.kmin=50KB..2MB");
    *dots = '\0';
    Key found;
    const Key *key = find_key(study, path, &found) ? &found : NULL;
    if (!key || !key_is_number(key) || !strcasecmp(path, "seed"))
        return fail_input(error,
                          "%s; docs/scenario-keys.md lists them, and `compare --vary` takes any",
                          key ? "it is not a key that can be tuned" : "there is no such key");
    *parameter =
        (SearchParameter){path, (Dimension)key->type, .low_text = rest, .high_text = dots + 2};
    return quantity_parse(parameter->low_text, parameter->dimension, &parameter->low, error) &&
           quantity_parse(parameter->high_text, parameter->dimension, &parameter->high, error) &&
           (parameter->low <= parameter->high ||
            fail_input(error, "the low end is above the high; swap them"));
}

/* Returns the parameter that a --range for `key` replaces, or a new one, or NULL if the space is
 * full. A range for an override's ECN threshold also replaces the default range of the general
 * threshold. */
static SearchParameter *slot_for(SearchSpace *space, const char *key)
{
    const char *general = strstr(key, ".ecn.");
    for (SearchParameter *parameter = space->items; parameter < space->items + space->count;
         parameter++)
        if (!strcasecmp(parameter->key, key) ||
            (general && !parameter->low_text && !strcmp(parameter->key, general + 1)))
            return parameter;
    return space->count < MAX_SEARCH_PARAMETERS ? &space->items[space->count++] : NULL;
}

bool search_space_parse_ranges(SearchSpace *space, Study *study, Error *error)
{
    Arena *arena = &study->arena;
    NameList ranges = study->request->ranges;
    for (size_t i = 0; i < ranges.count; i++) {
        SearchParameter parameter, *slot;
        if (!parse_range(&parameter, study, ranges.items[i], error))
            return fail_with_prefix(error, "--range %.200s: ", ranges.items[i]);
        slot = slot_for(space, parameter.key);
        if (!slot)
            return fail_input(error, "a search can turn %d keys; give fewer ranges",
                              MAX_SEARCH_PARAMETERS);
        if (slot->low_text)
            study_warn(study, "--range %s replaces the earlier %s..%s; give each key one range",
                       ranges.items[i], slot->low_text, slot->high_text);
        *slot = parameter;
    }
    for (SearchParameter *parameter = space->items; parameter < space->items + space->count;
         parameter++)
        if (!parameter->low_text) {
            parameter->low_text = value_text(arena, parameter->dimension, parameter->low);
            parameter->high_text = value_text(arena, parameter->dimension, parameter->high);
        }
    if (arena->failed)
        return fail_memory(error);
    return space->items[KMIN].low <= space->items[KMAX].high ||
           fail_input(error,
                      "--range: kmin starts at %s, above the %s at which kmax ends; widen one",
                      space->items[KMIN].low_text, space->items[KMAX].high_text);
}

/* Maps a coordinate to a value. The scale is logarithmic, or linear if the range starts at 0. */
static double parameter_value(const SearchParameter *parameter, double coordinate)
{
    return parameter->low > 0 ? parameter->low * pow(parameter->high / parameter->low, coordinate)
                              : parameter->high * coordinate;
}

static double coordinate_of(const SearchParameter *parameter, double value)
{
    return parameter->low == parameter->high ? 0
           : parameter->low > 0
               ? log(value / parameter->low) / log(parameter->high / parameter->low)
               : value / parameter->high;
}

/* Rounds to three significant digits, and pmax to a whole percent, which is what switches
 * accept. */
static double rounded_value(const SearchParameter *parameter, double coordinate)
{
    double value = parameter_value(parameter, coordinate), step = pow(10, floor(log10(value)) - 2);
    if (parameter->dimension == DIMENSION_COUNT || parameter->dimension >= DIMENSION_MTU)
        step = fmax(step, parameter->dimension == DIMENSION_LENGTH ? 0.01 : 1);
    if (strstr(parameter->key, "ecn.pmax") && value >= 0.01)
        step = 0.01;
    return fmin(fmax(step > 0 ? step * round(value / step) : 0, parameter->low), parameter->high);
}

bool search_space_allows(const SearchSpace *space, const SearchPosition *position)
{
    return rounded_value(&space->items[KMIN], position->at[KMIN]) <=
           rounded_value(&space->items[KMAX], position->at[KMAX]);
}

SettingList search_space_settings(const SearchSpace *space, Arena *arena, SearchPosition *position)
{
    SettingList settings = {arena_array(arena, Setting, space->count + 1)};
    for (size_t i = 0; settings.items && i < space->count; i++) {
        const SearchParameter *parameter = &space->items[i];
        double value = rounded_value(parameter, position->at[i]);
        position->at[i] = coordinate_of(parameter, value);
        settings.items[settings.count++] =
            (Setting){parameter->key, value == parameter->low ? parameter->low_text
                                      : value == parameter->high
                                          ? parameter->high_text
                                          : value_text(arena, parameter->dimension, value)};
    }
    if (settings.items && space->enables_ecn)
        settings.items[settings.count++] = (Setting){"ecn.enabled", "true"};
    return arena->failed ? (SettingList){0} : settings;
}
