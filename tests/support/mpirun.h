/* Runs the program under mpirun. */
#pragma once

#include "support/program.h"

#include <unistd.h>

#ifdef WITH_MPI
enum { HAS_MPI = true };
#else
enum { HAS_MPI = false };
#endif

/* Open MPI does not free all its memory, so leak detection is off in its ranks. */
static inline int mpirun_ranks(int ranks, const char *arguments)
{
    pid_t child = fork();
    require(child >= 0);
    if (child)
        return program_finish(child);
    execlp(
        "sh", "sh", "-c",
        textf("ASAN_OPTIONS=detect_leaks=0 timeout 100 mpirun -n %d --oversubscribe %s --mca pml "
              "ob1 --mca btl self,tcp "
              "--mca btl_tcp_if_include lo --mca oob_tcp_if_include lo \"$ROCESIM\" >out 2>err "
              "</dev/null %s",
              ranks, geteuid() ? "" : "--allow-run-as-root", arguments),
        NULL);
    _exit(127);
}

#define mpirun(arguments) mpirun_ranks(3, arguments)
