#include "cli/command.h"

#include "base/quantity.h"
#include "cli/text.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CARRY_ON = -1, FIRST_OPTION = 256 };

typedef enum OptionKind { OPTION_FLAG, OPTION_TEXT, OPTION_LIST } OptionKind;

typedef struct Option {
    const char *name, *value;
    OptionKind kind;
    size_t field;
    const char *help;
} Option;

#define AT(field) offsetof(Arguments, field)

// clang-format off
static const Option options[] = {
    {"set", "KEY=VALUE", OPTION_LIST, AT(settings), "Override a key, as in ecn.kmin=400KB or jobs.0.size=1GiB; may be repeated"},
    {"vary", "KEY=A,B,...", OPTION_LIST, AT(varied), "Try each value; A+B=1+2,3+4 moves keys together; may be repeated"},
    {"seeds", "N", OPTION_TEXT, AT(seeds), "Seeds for each setting; by default 5 in compare and 1 in tune"},
    {"runs", "N", OPTION_TEXT, AT(runs), "The budget, confirmation included; by default 120 a scenario and seed"},
    {"range", "KEY=LOW..HIGH", OPTION_LIST, AT(ranges), "Bound kmin, kmax or pmax, or search another key too; may be repeated"},
    {"metric", "PATH", OPTION_LIST, AT(metrics), "Judge by this figure of the summary, as in jobs.train.jct_s"},
    {"limit", "PATH=MAX", OPTION_LIST, AT(limits), "Rule out more than this, as in totals.peak_queue_bytes=2MB; may be repeated"},
    {"tolerance", "SHARE", OPTION_TEXT, AT(tolerance), "How far from the best the metric may be; 5% by default"},
    {"workers", "N", OPTION_TEXT, AT(workers), "Runs at a time; one a core by default, or one a rank under MPI"},
    {"threads", "N", OPTION_TEXT, AT(threads), "Use at most N threads; by default, the cores that are allowed"},
    {"as", "FORMAT", OPTION_TEXT, AT(format), "What to write"},
    {"node", "NAME", OPTION_TEXT, AT(node), "The switch to configure; the first by default"},
    {"port", "N", OPTION_TEXT, AT(port), "8791 by default; 0 takes a free one"},
    {"host", "ADDRESS", OPTION_TEXT, AT(host), "Listen here and not on loopback; 0.0.0.0 opens it to a class"},
    {"output", "PATH", OPTION_TEXT, AT(output), "Where to write; -o for short"},
    {"json", "", OPTION_FLAG, AT(json), "Print one JSON object and nothing else"},
};
// clang-format on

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

bool read_count(const char *option, const char *text, size_t least, size_t most, size_t *count,
                Error *error)
{
    double value;
    if (!text)
        return true;
    if (!quantity_parse(text, DIMENSION_COUNT, &value, error) || value < (double)least ||
        value > (double)most)
        return fail_input(error, "%s %.60s: give a whole number from %zu to %zu", option, text,
                          least, most);
    *count = (size_t)value;
    return true;
}

void name_after_scenario(const char *scenario, const char *ending, char *path, size_t size)
{
    const char *slash = strrchr(scenario, '/'), *name = slash ? slash + 1 : scenario,
               *dot = strrchr(name, '.');
    snprintf(path, size, DEFAULT_FOLDER "/%.*s%s",
             (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name, ending);
}

static bool takes(const Command *command, const char *name)
{
    for (const char *word = command->options; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (length == strlen(name) && !strncmp(word, name, length))
            return true;
        word += length;
    }
    return false;
}

static int print_help(const Command *command)
{
    printf("usage: rocesim %s %s\n\n%s\n\n", command->name, command->usage, command->purpose);
    for (const Option *option = options; option < options + COUNT_OF(options); option++)
        if (takes(command, option->name))
            printf("  --%s %-*s%s\n", option->name, 20 - (int)strlen(option->name), option->value,
                   option->help);
    return EXIT_SUCCESS;
}

static int misused(const Command *command, const char *word, const char *problem)
{
    return complain(EXIT_INPUT, "%s %s\nusage: rocesim %s %s", word, problem, command->name,
                    command->usage);
}

/* No list can be longer than the arguments. */
static bool store(const Option *option, Arguments *arguments, Arena *arena, int argc)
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

static int take_operands(const Command *command, int argc, char **argv, Arguments *arguments)
{
    size_t count = (size_t)(argc - optind), most = !command->operand               ? 0
                                                   : command->rule == OPERAND_MANY ? count
                                                                                   : 1;
    if (command->operand && !count && command->rule != OPERAND_OPTIONAL)
        return misused(command, command->operand, "is missing");
    arguments->operands = (NameList){(const char **)argv + optind, count};
    arguments->operand = argv[optind];
    return count > most
               ? misused(command, arguments->operands.items[most], "is one argument too many")
               : CARRY_ON;
}

static int parse(const Command *command, int argc, char **argv, Arguments *arguments, Arena *arena)
{
    struct option taken[COUNT_OF(options) + 2] = {{"help", no_argument, NULL, 'h'}};
    int output = 0;
    for (int i = 0, count = 1; i < (int)COUNT_OF(options); i++)
        if (takes(command, options[i].name)) {
            taken[count++] = (struct option){
                options[i].name, options[i].kind == OPTION_FLAG ? no_argument : required_argument,
                NULL, FIRST_OPTION + i};
            output = options[i].field == AT(output) ? FIRST_OPTION + i : output;
        }
    for (int code; (code = getopt_long(argc, argv, output ? ":ho:" : ":h", taken, NULL)) != -1;) {
        if (code == 'h')
            return print_help(command);
        if (code == '?' || code == ':')
            return misused(command,
                           optopt && optopt < FIRST_OPTION && code == '?'
                               ? (char[]){'-', (char)optopt, '\0'}
                               : argv[optind - 1],
                           code == ':' ? "needs a value" : "is not an option of this command");
        const Option *option = &options[(code == 'o' ? output : code) - FIRST_OPTION];
        if (option->kind == OPTION_TEXT && !*optarg)
            return misused(command,
                           argv[optind - 1] == optarg ? argv[optind - 2] : argv[optind - 1],
                           "needs a value");
        if (!store(option, arguments, arena, argc))
            return complain(EXIT_SYSTEM, "out of memory");
    }
    return take_operands(command, argc, argv, arguments);
}

int command_main(const Command *command, int argc, char **argv)
{
    Arguments arguments = {0};
    Arena arena = {0};
    int status = parse(command, argc, argv, &arguments, &arena);
    if (status == CARRY_ON)
        status = command->run(&arguments);
    arena_free(&arena);
    return status;
}
