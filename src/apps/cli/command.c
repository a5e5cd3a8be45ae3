#include "apps/cli/command.h"

#include "apps/cli/options.h"
#include "apps/cli/text.h"
#include "config/scenario/keys.h"
#include "config/scenario/plugin_loader.h"
#include "core/base/quantity.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PARSED_OK = -1, FIRST_OPTION = 256 };

int report_failure(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("rocesim: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

int report_error(const Error *error)
{
    return report_failure(error->kind == ERROR_INPUT ? EXIT_INPUT : EXIT_SYSTEM, "%s",
                          error->message);
}

void print_warning(void *context, const char *text)
{
    (void)context;
    fputs("rocesim: warning: ", stderr);
    for (; *text; text++)
        fputc(sanitize_char(*text), stderr);
    fputc('\n', stderr);
}

void print_config_warnings(const RawConfig *raw)
{
    for (const Value *note = raw->notes.first; note; note = note->next)
        print_warning(NULL, note->text);
}

bool apply_settings(RawConfig *raw, const Arguments *arguments, Error *error)
{
    raw->plugins = &arguments->plugins;
    for (size_t i = 0; i < arguments->settings.count; i++)
        if (!raw_config_set(raw, arguments->settings.items[i], error))
            return false;
    return true;
}

bool parse_count_option(const char *option, const char *text, size_t minimum, size_t maximum,
                        size_t *count, Error *error)
{
    double value;
    if (!text)
        return true;
    if (!quantity_parse(text, DIMENSION_COUNT, &value, error) || value < (double)minimum ||
        value > (double)maximum)
        return fail_input(error, "%s %.60s: give a whole number from %zu to %zu", option, text,
                          minimum, maximum);
    *count = (size_t)value;
    return true;
}

void default_output_path(const char *scenario, const char *suffix, char *path, size_t size)
{
    const char *slash = strrchr(scenario, '/'), *name = slash ? slash + 1 : scenario,
               *dot = strrchr(name, '.');
    snprintf(path, size, DEFAULT_FOLDER "/%.*s%s",
             (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name, suffix);
}

static int print_help(const Command *command)
{
    printf("usage: rocesim %s %s\n\n%s\n\n", command->name, command->usage, command->purpose);
    for (const Option *option = options; option < options + OPTION_COUNT; option++)
        if (command_takes(command, option->name))
            printf("  --%s %-*s%s\n", option->name, 20 - (int)strlen(option->name), option->value,
                   option->help);
    return EXIT_SUCCESS;
}

static int usage_error(const Command *command, const char *word, const char *problem)
{
    return report_failure(EXIT_INPUT, "%s %s\nusage: rocesim %s %s", word, problem, command->name,
                          command->usage);
}

/* A list is allocated with `argc` entries, which is the most that it can need. */
static bool store_option(const Option *option, Arguments *arguments, Arena *arena, int argc)
{
    void *field = (char *)arguments + option->field;
    NameList *list = field;
    if (option->kind == OPTION_FLAG)
        *(bool *)field = true;
    else if (option->kind == OPTION_TEXT)
        *(const char **)field = optarg;
    else if (list->items || (list->items = arena_array(arena, const char *, (size_t)argc)))
        list->items[list->count++] = optarg;
    return !arena->failed;
}

static int parse_operands(const Command *command, int argc, char **argv, Arguments *arguments)
{
    size_t count = (size_t)(argc - optind), maximum = !command->operand               ? 0
                                                      : command->rule == OPERAND_MANY ? count
                                                                                      : 1;
    if (command->operand && !count && command->rule != OPERAND_OPTIONAL)
        return usage_error(command, command->operand, "is missing");
    arguments->operands = (NameList){(const char **)argv + optind, count};
    arguments->operand = argv[optind];
    return count > maximum ? usage_error(command, arguments->operands.items[maximum],
                                         "is one argument too many")
                           : PARSED_OK;
}

static int parse(const Command *command, int argc, char **argv, Arguments *arguments, Arena *arena)
{
    struct option accepted[OPTION_COUNT + 2] = {{"help", no_argument, NULL, 'h'}};
    int output = 0;
    for (int i = 0, count = 1; i < (int)OPTION_COUNT; i++)
        if (command_takes(command, options[i].name)) {
            accepted[count++] = (struct option){
                options[i].name, options[i].kind == OPTION_FLAG ? no_argument : required_argument,
                NULL, FIRST_OPTION + i};
            output = !strcmp(options[i].name, "output") ? FIRST_OPTION + i : output;
        }
    for (int code;
         (code = getopt_long(argc, argv, output ? ":ho:" : ":h", accepted, NULL)) != -1;) {
        if (code == 'h')
            return print_help(command);
        if (code == '?' && !optopt && command_takes(command, "set") &&
            key_find(&scenario_keys, argv[optind - 1] + 2))
            return report_failure(EXIT_INPUT,
                                  "%s is not an option, but a scenario's key; write --set %s=VALUE",
                                  argv[optind - 1], argv[optind - 1] + 2);
        if (code == '?' || code == ':')
            return usage_error(command,
                               optopt && optopt < FIRST_OPTION && code == '?'
                                   ? (char[]){'-', (char)optopt, '\0'}
                                   : argv[optind - 1],
                               code == ':' ? "needs a value" : "is not an option of this command");
        const Option *option = &options[(code == 'o' ? output : code) - FIRST_OPTION];
        if (option->kind == OPTION_TEXT && !*optarg)
            return usage_error(command,
                               argv[optind - 1] == optarg ? argv[optind - 2] : argv[optind - 1],
                               "needs a value");
        if (!store_option(option, arguments, arena, argc))
            return report_failure(EXIT_SYSTEM, "out of memory");
    }
    return parse_operands(command, argc, argv, arguments);
}

int command_main(const Command *command, int argc, char **argv)
{
    Arguments arguments = {0};
    Arena arena = {0};
    int status = parse(command, argc, argv, &arguments, &arena);
    Error error;
    for (size_t i = 0;
         status == PARSED_OK && !command->shares_plugins && i < arguments.plugin_paths.count; i++)
        if (!plugins_load(&arguments.plugins, arguments.plugin_paths.items[i], &error))
            status = report_error(&error);
    if (status == PARSED_OK)
        status = command->run(&arguments);
    plugins_free(&arguments.plugins);
    arena_free(&arena);
    return status;
}
