/* The table of all commands, in the order in which --help lists them. It ends with NULL. */
#pragma once

#include "apps/cli/command.h"

extern const Command run_command, check_command, compare_command, tune_command, calibrate_command,
    show_command, explain_command, report_command, serve_command, import_command, export_command,
    list_command;

static const Command *const commands[] = {&run_command,
                                          &check_command,
                                          &compare_command,
                                          &tune_command,
                                          &calibrate_command,
                                          &show_command,
                                          &explain_command,
                                          &report_command,
                                          &serve_command,
                                          &import_command,
                                          &export_command,
                                          &list_command,
                                          NULL};
