/* Tests that every scenario key has the effect that the model gives it. A new key needs a row in
 * support/key_cases.c or in a table beside it. */
#include "config/scenario/keys.h"
#include "support/figures.h"
#include "support/key_cases.h"
#include "support/scenarios.h"

/* What one run of a case showed. */
typedef struct Reading {
    uint64_t digest;
    double number;    /* NAN unless the figure is a number */
    const char *text; /* empty unless it is a text */
} Reading;

/* Numbers the cases of all the tables. Returns NULL after the last. */
static const KeyCase *case_at(size_t index)
{
    if (index < key_case_count)
        return &key_cases[index];
    index -= key_case_count;
    if (index < training_key_case_count)
        return &training_key_cases[index];
    index -= training_key_case_count;
    if (index < purchase_key_case_count)
        return &purchase_key_cases[index];
    index -= purchase_key_case_count;
    return index < transport_key_case_count ? &transport_key_cases[index] : NULL;
}

/* Returns the key that a case sets, without list indices: flows.rate for "flows.0.rate=1Gbps". */
static const char *key_of(const KeyCase *row)
{
    char *rest = textf("%.*s", (int)strcspn(row->setting, "="), row->setting);
    const char *path = strsep(&rest, ".");
    for (const char *step; (step = strsep(&rest, "."));)
        if (step[strspn(step, "0123456789")])
            path = textf("%s.%s", path, step);
    return path;
}

/* Whether a case sets the key at `path`, or one within it. */
static bool has_case(const char *path)
{
    size_t length = strlen(path);
    for (size_t i = 0; case_at(i); i++) {
        const char *key = key_of(case_at(i));
        if (!strncmp(key, path, length) && (!key[length] || key[length] == '.'))
            return true;
    }
    return false;
}

static int count_keys_with_no_case(const KeyTable *table, const char *prefix)
{
    int missing = 0;
    for (const Key *key = table->keys; key < table->keys + table->count; key++) {
        const char *path = textf("%s%s", prefix, key->name);
        /* These two need a plug-in, and so are in apps/test_plugins.c. */
        if (!strcmp(path, "marking") || !strcmp(path, "plugins"))
            continue;
        /* An override's sections repeat those of the top level, so one case per section is
         * enough. */
        if (key->table && !table->is_partial) {
            missing += count_keys_with_no_case(key->table, textf("%s.", path));
        } else if (!has_case(path)) {
            print_error("%s has no case; add one to tests/support/key_cases.c\n", path);
            missing++;
        }
    }
    return missing;
}

static const char *const *arguments_of(const KeyCase *row, bool with_setting)
{
    const char **arguments = arena_array(scratch_arena(), const char *, MAX_CONTEXT_SETTINGS + 3);
    require(arguments);
    size_t count = 0;
    arguments[count++] = row->base;
    for (size_t i = 0; i < MAX_CONTEXT_SETTINGS && row->context[i]; i++)
        arguments[count++] = row->context[i];
    /* Only a file can extend another. */
    if (with_setting && !strcmp(key_of(row), "extends"))
        arguments[0] = textf("extends: %s\n%s", row->setting + strlen("extends="), row->base);
    else if (with_setting)
        arguments[count] = row->setting;
    return arguments;
}

static Reading run_and_read(const KeyCase *row, bool with_setting)
{
    Trial *trial = trial_run(trial_build(arguments_of(row, with_setting), (EngineOptions){0}));
    json_t *figures = figures_of(trial);
    const char *unit = strrchr(row->figure, '_');
    double scale = unit && !strcmp(unit, "_s") ? 1e6 : 1;
    Reading reading = {trial->sim->results.digest, scale * optional_number_at(figures, row->figure),
                       textf("%s", optional_string_at(figures, row->figure))};
    json_decref(figures);
    trial_release(trial);
    return reading;
}

static bool fits(Reading reading, Expected expected)
{
    double rounding = 1e-9 * fabs(reading.number);
    return expected.text ? strstr(reading.text, expected.text) != NULL
                         : reading.number >= expected.low - rounding &&
                               reading.number <= expected.high + rounding;
}

static bool overlap(Expected one, Expected other)
{
    return one.text && other.text ? strstr(one.text, other.text) || strstr(other.text, one.text)
                                  : one.low <= other.high && other.low <= one.high;
}

static const char *describe(const char *figure, Reading reading, Expected expected)
{
    return expected.text ? textf("%s lacks '%s' in '%s'", figure, expected.text, reading.text)
                         : textf("%s is %.10g, outside %.10g to %.10g", figure, reading.number,
                                 expected.low, expected.high);
}

static const char *check_values(const KeyCase *row, Reading without, Reading with)
{
    if (overlap(row->without, row->with))
        return "the two values overlap, so the case would pass if the key were ignored";
    if (!fits(without, row->without))
        return textf("without it, %s", describe(row->figure, without, row->without));
    if (!fits(with, row->with))
        return textf("with it, %s", describe(row->figure, with, row->with));
    return NULL;
}

/* Returns what is wrong with a case, or NULL if its setting has the effect that it claims. */
static const char *check_case(const KeyCase *row)
{
    Reading without = run_and_read(row, false);
    if (!strcmp(row->figure, REFUSED)) {
        /* A bad value is refused too, but that message quotes the setting. */
        const char *message = trial_refusal(arguments_of(row, true));
        /* A message spells the path to a key in a list in another way. */
        const char *key = key_of(row);
        key = strstr(row->setting, key) ? key : strrchr(key, '.') + 1;
        return strstr(message, key) && !strstr(message, row->setting)
                   ? NULL
                   : textf("it is refused for another reason: %s", message);
    }
    Reading with = run_and_read(row, true);
    if (strcmp(row->figure, DIFFERS) != 0) {
        const char *problem = check_values(row, without, with);
        if (problem)
            return problem;
    } else if (strcmp(key_of(row), "seed") != 0) {
        return "it needs a figure, and that figure's value in each run";
    }
    if (row->keeps_digest == (with.digest == without.digest))
        return NULL;
    return row->keeps_digest ? "it changes the digest, though its case says that it cannot"
                             : "it does not change the digest";
}

TEST(every_key_has_a_case)
{
    assert_int_equal(count_keys_with_no_case(&scenario_keys, ""), 0);
}

TEST(every_case_shows_its_effect)
{
    key_cases_write_files();
    training_key_cases_write_files();
    int failures = 0;
    for (size_t i = 0; case_at(i); i++) {
        const KeyCase *row = case_at(i);
        const char *problem = check_case(row);
        if (problem) {
            print_error("%s: %s\n", row->setting, problem);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

TEST(a_case_that_is_wrong_or_proves_nothing_fails)
{
    static const struct {
        const char *problem;
        KeyCase row;
    } wrong[] = {
        {"without it", {"topology.servers=3", ONE_FLOW, "fabric.gpus", IS(1), IS(3)}},
        {"with it", {"topology.servers=3", ONE_FLOW, "fabric.gpus", IS(2), IS(4)}},
        {"is nan", {"topology.servers=3", ONE_FLOW, "fabric.nothing", IS(0), IS(3)}},
        {"overlap", {"topology.servers=3", ONE_FLOW, "fabric.gpus", ABOUT(2, 1), IS(3)}},
        {"lacks", {"name=other", ONE_FLOW, "name", SAYS("test"), SAYS("third")}},
        {"not change the digest", {"name=other", ONE_FLOW, "name", SAYS("test"), SAYS("other")}},
        {"not change the digest", {"seed=2", ONE_FLOW, DIFFERS, .context = {"seed=2"}}},
        {"changes the digest",
         {"flows.0.to=2", ONE_FLOW, "/flows.0.to", IS(0), IS(2), .context = {"topology.servers=3"},
          .keeps_digest = true}},
        {"needs a figure", {"nic.mtu=1500", ONE_FLOW, DIFFERS}},
        {"another reason", {"nic.port_rate=fast", ONE_FLOW, REFUSED}},
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_contains(check_case(&wrong[i].row), wrong[i].problem);
}

RUN_TESTS(CASE(every_key_has_a_case), CASE(every_case_shows_its_effect),
          CASE(a_case_that_is_wrong_or_proves_nothing_fails))
