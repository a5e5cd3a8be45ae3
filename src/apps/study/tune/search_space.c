#include "apps/study/tune/search_space.h"

#include "apps/study/design.h"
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

static SearchParameter *find_parameter(SearchSpace *space, const char *key)
{
    for (size_t i = 0; i < space->count; i++)
        if (!strcasecmp(space->items[i].key, key))
            return &space->items[i];
    return NULL;
}

/* Returns the parameter that a --range for `key` replaces, or a new one, or NULL if the space is
 * full. */
static SearchParameter *slot_for(SearchSpace *space, const char *key)
{
    SearchParameter *found = find_parameter(space, key);
    return found || space->count == MAX_SEARCH_PARAMETERS ? found : &space->items[space->count++];
}

/* Whether overrides set this general key on every port of some scenario. That is the only reason
 * for which a key's own value can be refused. */
static bool is_hidden(const Study *study, const SearchParameter *parameter)
{
    bool is_refused = false;
    for (size_t i = 0; !is_refused && i < study->sources.count; i++) {
        Scenario scenario;
        Simulation simulation = {0};
        Error ignored;
        Setting setting = {parameter->key,
                           scenario_resolve(&scenario, &study->sources.items[i].raw, &ignored)
                               ? scenario_key(&scenario, "%s", parameter->key)->text
                               : NULL};
        is_refused = setting.value &&
                     design_build_simulation(&simulation, &study->sources.items[i],
                                             (SettingList){&setting, 1}, "--range", &ignored);
        simulation_free(&simulation);
        scenario_free(&scenario);
    }
    return is_refused;
}

/* The general thresholds stay in the search beside those of overrides, as long as some port has
 * them. */
static void drop_hidden_defaults(SearchSpace *space, Study *study)
{
    for (size_t i = PMAX + 1; study->request->ranges.count && i--;) {
        SearchParameter *parameter = &space->items[i];
        if (parameter->low_text || !is_hidden(study, parameter))
            continue;
        study_warn(study, "%s is not searched, because overrides set it on every port",
                   parameter->key);
        memmove(parameter, parameter + 1, (--space->count - i) * sizeof *parameter);
    }
}

static bool is_threshold(const SearchParameter *parameter, const char *name)
{
    const char *found = strcasestr(parameter->key, name);
    return found && !found[strlen(name)];
}

static bool find_partner(SearchSpace *space, Study *study, const Scenario *scenario,
                         SearchParameter *parameter, Error *error)
{
    bool is_kmin = is_threshold(parameter, "ecn.kmin");
    parameter->fixed_partner = NAN;
    if (!is_kmin && !is_threshold(parameter, "ecn.kmax"))
        return true;
    const char *general = is_kmin ? "ecn.kmax" : "ecn.kmin",
               *key = study_printf(study, "%.*s%s", (int)(strlen(parameter->key) - strlen(general)),
                                   parameter->key, general);
    const Value *given = scenario_key(scenario, "%s", key);
    parameter->partner = find_parameter(space, key);
    if (!parameter->partner && given->kind == VALUE_TEXT)
        quantity_parse(given->text, DIMENSION_BYTES, &parameter->fixed_partner, &(Error){0});
    else if (!parameter->partner)
        parameter->partner = find_parameter(space, general);
    return !is_kmin || !parameter->partner || parameter->low <= parameter->partner->high ||
           fail_input(error,
                      "--range: kmin starts at %s, above the %s at which kmax ends; widen one",
                      parameter->low_text, parameter->partner->high_text);
}

static bool find_partners(SearchSpace *space, Study *study, Error *error)
{
    Scenario scenario;
    bool is_found = scenario_resolve(&scenario, &study->sources.items->raw, error);
    for (size_t i = 0; is_found && i < space->count; i++)
        is_found = find_partner(space, study, &scenario, &space->items[i], error);
    scenario_free(&scenario);
    return is_found;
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
    drop_hidden_defaults(space, study);
    for (SearchParameter *parameter = space->items; parameter < space->items + space->count;
         parameter++)
        if (!parameter->low_text) {
            parameter->low_text = value_text(arena, parameter->dimension, parameter->low);
            parameter->high_text = value_text(arena, parameter->dimension, parameter->high);
        }
    if (arena->failed)
        return fail_memory(error);
    return find_partners(space, study, error);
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
    for (size_t i = 0; i < space->count; i++) {
        const SearchParameter *parameter = &space->items[i], *partner = parameter->partner;
        if (!partner && isnan(parameter->fixed_partner))
            continue;
        double value = rounded_value(parameter, position->at[i]),
               other = partner ? rounded_value(partner, position->at[partner - space->items])
                               : parameter->fixed_partner;
        if (is_threshold(parameter, "ecn.kmin") ? value > other : value < other)
            return false;
    }
    return true;
}

/* At a step pmax does nothing, so all steps get the same one, and none is tried twice. */
static void pin_pmax(const SearchSpace *space, const SearchParameter *kmin,
                     SearchPosition *position)
{
    size_t prefix = strlen(kmin->key) - strlen("kmin");
    for (size_t i = 0; i < space->count; i++)
        if (is_threshold(&space->items[i], "ecn.pmax") &&
            !strncasecmp(space->items[i].key, kmin->key, prefix) &&
            space->items[i].low < space->items[i].high)
            position->at[i] = 1;
}

void search_space_mend(const SearchSpace *space, SearchPosition *position)
{
    for (size_t i = 0; i < space->count; i++) {
        const SearchParameter *kmin = &space->items[i], *kmax = kmin->partner;
        if (!kmax || kmax->partner != kmin || !is_threshold(kmin, "ecn.kmin"))
            continue;
        double *at_kmax = &position->at[kmax - space->items],
               low = parameter_value(kmin, position->at[i]), high = parameter_value(kmax, *at_kmax);
        if (low < high)
            continue;
        double step =
            fmin(fmax(sqrt(low * high), fmax(kmin->low, kmax->low)), fmin(kmin->high, kmax->high));
        position->at[i] = coordinate_of(kmin, step);
        *at_kmax = coordinate_of(kmax, rounded_value(kmin, position->at[i]));
        pin_pmax(space, kmin, position);
    }
}

const char *search_space_edge(const SearchSpace *space, const SearchPosition *position,
                              size_t index)
{
    const double margin = 0.02;
    const SearchParameter *parameter = &space->items[index];
    bool is_share = parameter->dimension == DIMENSION_PROBABILITY;
    if (parameter->low == parameter->high)
        return NULL;
    /* Switches take pmax in whole percents. */
    if (position->at[index] <= margin)
        return parameter->low > 0 &&
                       !(is_threshold(parameter, "ecn.pmax") && parameter->low <= 0.01)
                   ? "bottom"
                   : NULL;
    return position->at[index] >= 1 - margin && !(is_share && parameter->high >= 1) ? "top" : NULL;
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
