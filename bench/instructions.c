/* usage: instructions ROCESIM CASES
 * Counts the instructions of a hop with valgrind. Unlike time, that does not move with whatever
 * else the machine is doing. Each case runs at two sizes, whose difference leaves out start-up and
 * output. Scratch files go to the working folder. */
#include "analysis/summary/summary.h"
#include "core/base/file.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>

#define PROFILE "callgrind.out"

typedef struct Count {
    double instructions, hops;
} Count;

static bool count_run(Arena *arena, const char *rocesim, const char *path, const char *setting,
                      Count *count, Error *error)
{
    const char *argv[] = {"/usr/bin/env",
                          "valgrind",
                          "-q",
                          "--tool=callgrind",
                          arena_printf(arena, "--callgrind-out-file=%s", PROFILE),
                          rocesim,
                          "run",
                          path,
                          "--set",
                          setting,
                          "--threads",
                          "1",
                          "-o",
                          "counted.h5",
                          "--json",
                          NULL};
    remove("counted.h5");
    const char *output = process_measure(arena, argv, &(Costs){0}, error),
               *profile = output ? file_read_text(arena, PROFILE, error) : NULL,
               *total = profile ? strstr(profile, "\nsummary: ") : NULL;
    if (!total)
        return fail_system(
            error, "cannot count the instructions of %s; check that valgrind is installed", path);
    json_t *summary = json_loads(output, 0, NULL);
    *count = (Count){strtod(total + strlen("\nsummary: "), NULL),
                     number_at(summary, "totals.packet_hops")};
    json_decref(summary);
    return true;
}

int main(int argc, char **argv)
{
    static const char *const cases[][3] = {{"perm-256", "flows.0.size=4MB", "flows.0.size=12MB"},
                                           {"perm-512", "flows.0.size=4MB", "flows.0.size=12MB"},
                                           {"ring-32", "jobs.0.size=64MiB", "jobs.0.size=256MiB"},
                                           {"poisson-320", "stop=1ms", "stop=3ms"},
                                           {"incast-64", "stop=20ms", "stop=60ms"}};
    if (argc != 3) {
        fputs("usage: instructions ROCESIM CASES\n", stderr);
        return EXIT_FAILURE;
    }
    Arena arena = {0};
    Error error;
    bool ok = true;
    puts("\n| Case | Instructions a hop |\n|---|--:|");
    for (size_t i = 0; ok && i < COUNT_OF(cases); i++) {
        const char *path = arena_printf(&arena, "%s/%s.yaml", argv[2], cases[i][0]);
        Count small, large;
        ok = count_run(&arena, argv[1], path, cases[i][1], &small, &error) &&
             count_run(&arena, argv[1], path, cases[i][2], &large, &error);
        if (ok)
            printf("| %s | %.0f |\n", cases[i][0],
                   (large.instructions - small.instructions) / (large.hops - small.hops));
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
