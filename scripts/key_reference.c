/* Prints docs/scenario-keys.md from the key table and the default profiles. */
#include "config/scenario/algorithm_keys.h"
#include "config/scenario/bundled.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const type_names[] = {
    [KEY_COUNT] = "whole number",
    [KEY_MTU] = "bytes",
    [KEY_BYTES] = "size",
    [KEY_RATE] = "rate",
    [KEY_TIME] = "time",
    [KEY_NUMBER] = "number",
    [KEY_PROBABILITY] = "probability",
    [KEY_RATIO] = "ratio",
    [KEY_LENGTH] = "length",
    [KEY_FLAG] = "`true`, `false`",
    [KEY_CHOICE] = "",
    [KEY_TEXT] = "text",
    [KEY_NAMES] = "names",
    [KEY_GPUS] = "GPUs",
    [KEY_PRIORITIES] = "priorities",
    [KEY_WEIGHTS] = "map",
    [KEY_PRICES] = "number or map",
    [KEY_SIZES] = "sizes",
    [KEY_SIZE_BINS] = "list of sizes",
    [KEY_FLOW_FILE] = "path",
    [KEY_FLOW_CSV] = "text",
    [KEY_WORKLOAD_FILE] = "path",
    [KEY_WORKLOAD_DATA] = "text",
    [KEY_FILE] = "name or path",
    [KEY_SETTINGS] = "map",
    [KEY_ALGORITHM] = "section",
    [KEY_SECTION] = "section",
    [KEY_LIST] = "list",
};

static void print_values(const Key *key)
{
    fputs(type_names[key->type], stdout);
    for (size_t i = 0; key->choices && key->choices[i]; i++)
        printf("%s`%s`", i ? ", " : "", key->choices[i]);
    if (key->max)
        printf(", %s to %s", key->min ? key->min : "0", key->max);
    else if (key->min)
        printf(", from %s", key->min);
    if (key->unset_word)
        printf(", or `%s`", key->unset_word);
}

static void print_conditions(const KeyTable *table, const Key *key)
{
    const Key *selector = &table->keys[0];
    int shown = 0;
    for (size_t i = 0; key->only_for && selector->choices[i]; i++)
        if (key->only_for >> i & 1)
            printf("%s`%s`", shown++ ? ", " : ". For ", selector->choices[i]);
    if (key->needs)
        printf(". Beside `%s`", key->needs);
    shown = 0;
    for (const Key *other = table->keys; other < table->keys + table->count; other++)
        if (keys_are_alternatives(key, other))
            printf("%s`%s`", shown++ ? ", " : ". Not with ", other->name);
}

static void print_table(Arena *arena, const KeyTable *table, const char *prefix)
{
    Error error;
    const Value *profile = table->profiles ? bundled_read(arena, table->profiles,
                                                          table->keys[0].default_yaml, 0, &error)
                                           : NULL;
    puts("| Key | Values | Default | Meaning |\n|---|---|---|---|");
    for (const Key *key = table->keys; key < table->keys + table->count; key++) {
        const Value *in_profile = profile ? value_child(profile, key->name) : NULL;
        const char *default_text = in_profile ? in_profile->text : key->default_yaml;
        printf("| `%s` | ", key->name);
        print_values(key);
        if (default_text)
            printf(" | `%s` | %s", default_text, key->help);
        else
            printf(" | %s | %s", key->required ? "required" : "", key->help);
        print_conditions(table, key);
        puts(" |");
    }
    /* An override has the same sections as the top level, so they are not printed again. */
    for (const Key *key = table->keys; !table->is_partial && key < table->keys + table->count;
         key++)
        if (key->table) {
            const char *path =
                arena_printf(arena, "%s%s%s", prefix, key->name, key->type == KEY_LIST ? "[]" : "");
            printf("\n## `%s`\n\n", path);
            print_table(arena, key->table, arena_printf(arena, "%s.", path));
        }
}

static void print_algorithms(Arena *arena, AlgorithmKind kind)
{
    const RocesimAlgorithm *algorithm;
    for (size_t i = 0; (algorithm = algorithm_at(NULL, kind, i)); i++) {
        AlgorithmKeys keys;
        algorithm_keys_make(&keys, kind, algorithm);
        size_t first = kind != LOAD_BALANCER; /* leaves out `algorithm` */
        if (keys.table.count == first || !keys.keys[first].default_yaml)
            continue;
        printf("\n## `%s`, for `%s`\n\n", algorithm_sections[kind], algorithm->name);
        print_table(arena, &(KeyTable){keys.keys + first, keys.table.count - first}, "");
    }
}

int main(void)
{
    Arena arena = {0};
    puts("# Scenario keys\n\n"
         "`make docs` writes this page from `src/config/scenario/keys.c`, `src/algorithms/` and "
         "the default profiles "
         "in "
         "`models/`.\n"
         "[Scenarios](scenarios.md) explains units, sets of GPUs and overrides.\n\n## Top level\n");
    print_table(&arena, &scenario_keys, "");
    for (AlgorithmKind kind = 0; kind < ALGORITHM_KINDS; kind++)
        print_algorithms(&arena, kind);
    bool failed = arena.failed;
    arena_free(&arena);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
