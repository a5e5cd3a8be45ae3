#include "cli/command.h"

#include "cli/text.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CARRY_ON = -1 };

static const struct {
    struct option option;
    const char *help;
} options[] = {
    {{"set", required_argument, NULL, 's'},
     "--set KEY=VALUE    Override a key, as in ecn.kmin=400KB or jobs.0.size=1GiB; may be "
     "repeated"},
    {{"threads", required_argument, NULL, 't'},
     "--threads N        Use at most N threads; by default, the cores that are allowed"},
    {{"as", required_argument, NULL, 'a'}, "--as FORMAT        What to write"},
    {{"output", required_argument, NULL, 'o'}, "-o, --output FILE  Where to write"},
    {{"json", no_argument, NULL, 'j'}, "--json             Print one JSON object and nothing else"},
    {{"help", no_argument, NULL, 'h'}, "-h, --help         Print this"},
};

int complain(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("rocesim: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

int complain_of(const Error *error)
{
    return complain(error->kind == ERROR_INPUT ? EXIT_INPUT : EXIT_SYSTEM, "%s", error->message);
}

void warn_of(void *context, const char *text)
{
    (void)context;
    fputs("rocesim: warning: ", stderr);
    for (; *text; text++)
        fputc(harmless(*text), stderr);
    fputc('\n', stderr);
}

void warn_of_notes(const Draft *draft)
{
    for (const Value *note = draft->notes.first; note; note = note->next)
        warn_of(NULL, note->text);
}

bool apply_settings(Draft *draft, const Arguments *arguments, Error *error)
{
    for (size_t i = 0; i < arguments->settings.count; i++)
        if (!draft_set(draft, arguments->settings.items[i], error))
            return false;
    return true;
}

static bool takes(const Command *command, int letter)
{
    return letter == 'h' || strchr(command->options, letter);
}

static int print_help(const Command *command)
{
    printf("usage: rocesim %s %s\n\n%s\n\n", command->name, command->usage, command->purpose);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (takes(command, options[i].option.val))
            printf("  %s\n", options[i].help);
    return EXIT_SUCCESS;
}

static int misused(const Command *command, const char *word, const char *problem)
{
    return complain(EXIT_INPUT, "%s %s\nusage: rocesim %s %s", word, problem, command->name,
                    command->usage);
}

static int parse(const Command *command, int argc, char **argv, Arguments *arguments)
{
    struct option taken[COUNT_OF(options) + 1] = {0};
    for (size_t i = 0, count = 0; i < COUNT_OF(options); i++)
        if (takes(command, options[i].option.val))
            taken[count++] = options[i].option;
    for (int letter; (letter = getopt_long(argc, argv, takes(command, 'o') ? ":ho:" : ":h", taken,
                                           NULL)) != -1;) {
        if (letter == 'h')
            return print_help(command);
        if (letter == '?' || letter == ':')
            return misused(command,
                           optopt && letter == '?' ? (char[]){'-', (char)optopt, '\0'}
                                                   : argv[optind - 1],
                           letter == ':' ? "needs a value" : "is not an option of this command");
        if (letter == 's')
            arguments->settings.items[arguments->settings.count++] = optarg;
        else if (letter == 't')
            arguments->threads = optarg;
        else if (letter == 'j')
            arguments->json = true;
        else if (!*optarg)
            return misused(command, letter == 'o' ? "-o" : "--as", "needs a value");
        else
            *(letter == 'o' ? &arguments->output : &arguments->format) = optarg;
    }
    if (command->operand && optind == argc)
        return misused(command, command->operand, "is missing");
    if (command->operand)
        arguments->operand = argv[optind++];
    return optind < argc ? misused(command, argv[optind], "is one argument too many") : CARRY_ON;
}

int command_main(const Command *command, int argc, char **argv)
{
    Arguments arguments = {.settings.items = calloc((size_t)argc, sizeof(const char *))};
    if (!arguments.settings.items)
        return complain(EXIT_SYSTEM, "out of memory");
    int status = parse(command, argc, argv, &arguments);
    if (status == CARRY_ON)
        status = command->run(&arguments);
    free(arguments.settings.items);
    return status;
}
