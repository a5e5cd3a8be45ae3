/* What the commands share: argument parsing, error reporting and exit statuses. */
#pragma once

#include "config/scenario/raw_config.h"
#include "config/scenario/settings.h"

enum { EXIT_SYSTEM = 1, EXIT_INPUT = 2, EXIT_UNFINISHED = 3, EXIT_INTERRUPTED = 130 };

#define DEFAULT_FOLDER "results"

/* A parsed command line. A string is NULL if its option was not given. */
typedef struct Arguments {
    const char *operand; /* the first of `operands` */
    NameList operands, settings, varied, metrics, ranges, limits, minimums, fitted, plugin_paths;
    Plugins plugins; /* loaded from `plugin_paths` */
    const char *output, *format, *node, *threads, *workers, *seeds, *runs, *tolerance, *port, *host,
        *flow, *minimized, *maximized;
    bool json, alone;
} Arguments;

typedef enum OperandRule { OPERAND_ONE, OPERAND_OPTIONAL, OPERAND_MANY } OperandRule;

typedef struct Command {
    const char *name, *usage, *purpose;
    const char *operand; /* the operand's name in messages; NULL if the command takes none */
    OperandRule rule;
    const char *options; /* the names of the options that it accepts, separated by spaces */
    bool shares_plugins; /* it loads them itself, because an MPI rank may not have the files */
    int (*run)(const Arguments *arguments);
} Command;

/* Parses the arguments that follow the command's name, runs the command, and returns the exit
 * status. */
int command_main(const Command *command, int argc, char **argv);

/* Both functions print a message to standard error, and return an exit status: `status`, or the one
 * for the error's kind. */
int report_failure(int status, const char *format, ...) PRINTF_LIKE(2);
int report_error(const Error *error);

/* A RocesimWarning that prints to standard error. */
void print_warning(void *context, const char *text);
void print_config_warnings(const RawConfig *raw);

/* Applies each --plugin and --set. */
bool apply_settings(RawConfig *raw, const Arguments *arguments, Error *error);

/* Parses an option's value as a whole number within the limits. Leaves `count` unchanged if `text`
 * is NULL. */
bool parse_count_option(const char *option, const char *text, size_t minimum, size_t maximum,
                        size_t *count, Error *error);

/* Sets `path` to results/NAME followed by `suffix`. NAME is the scenario's file name without its
 * extension. */
void default_output_path(const char *scenario, const char *suffix, char *path, size_t size);
