/* What the commands share: their arguments, and how they end. */
#pragma once

#include "base/array.h"
#include "scenario/draft.h"

enum { EXIT_SYSTEM = 1, EXIT_INPUT = 2, EXIT_UNFINISHED = 3, EXIT_INTERRUPTED = 130 };

typedef struct Arguments {
    const char *operand;
    const char *output, *format, *threads;
    LIST(const char *) settings;
    bool json;
} Arguments;

typedef struct Command {
    const char *name, *usage, *purpose;
    const char *operand; /* what its one operand is called; NULL if it takes none */
    const char *options; /* the letters, in command.c, of those that it takes */
    int (*run)(const Arguments *arguments);
} Command;

extern const Command run_command, check_command, show_command, import_command, export_command,
    list_command;

/* Parses what follows the command's name, and runs it. */
int command_main(const Command *command, int argc, char **argv);

/* Prints to standard error, and returns `status`. */
int complain(int status, const char *format, ...) PRINTF_LIKE(2);
int complain_of(const Error *error);

/* A RocesimWarning that prints to standard error. */
void warn_of(void *context, const char *text);
void warn_of_notes(const Draft *draft);

/* Applies each --set. */
bool apply_settings(Draft *draft, const Arguments *arguments, Error *error);
