/* The table of all command-line options. It drives parsing, --help, the manual page and shell
 * completion. */
#pragma once

#include "apps/cli/command.h"

typedef enum OptionKind { OPTION_FLAG, OPTION_TEXT, OPTION_LIST } OptionKind;

typedef struct Option {
    const char *name, *value;
    OptionKind kind;
    size_t field; /* offset in Arguments */
    const char *help;
} Option;

enum { OPTION_COUNT = 23 };

extern const Option options[OPTION_COUNT];

bool command_takes(const Command *command, const char *name);
