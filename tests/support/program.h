/* Runs the program that ROCESIM names, as a user would. */
#pragma once

#include "support/check.h"

#include <sys/resource.h>
#include <sys/types.h>

#define ARGV(...) ((char *[]){"rocesim", __VA_ARGS__, NULL})

/* Gives the exit status. */
#define rocesim(...) program_finish(program_start(ARGV(__VA_ARGS__), -1, RLIM_INFINITY))

/* Standard output goes to the file "out", and standard error to `terminal` or else to "err". */
pid_t program_start(char **argv, int terminal, rlim_t largest_file);

/* The exit status, or minus the signal that ended it. */
int program_finish(pid_t child);

#define assert_refused(words, ...)                                                                 \
    (assert_int_equal(rocesim(__VA_ARGS__), 2), assert_contains(read_file("err"), words))
