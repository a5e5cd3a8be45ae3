/* usage: uec ROCESIM HTSIM_UEC REPEATS
 * Times Ultra Ethernet here and in htsim_uec, on the same files: a permutation over two tiers of
 * 400G links. All paths are absolute, and scratch files go to the working folder. */
#include "analysis/summary/summary.h"
#include "core/base/file.h"
#include "core/base/random.h"
#include "process.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

#define TRAFFIC "uec.cm"
#define FABRIC "uec.topo"
#define FINISHED "finished at "

typedef struct Case {
    int hosts, radix, bytes;
    Costs ours[2], theirs; /* `ours` is on one thread and on two */
    double our_end_us, their_end_us;
} Case;

static bool write_fabric(Arena *arena, const Case *test, Error *error)
{
    static const char tier[] =
        "Downlink_speed_Gbps 400\nDownlink_Latency_ns 1000\nSwitch_Latency_ns 0";
    return file_write_text(
        FABRIC,
        arena_printf(arena,
                     "Nodes %d\nTiers 2\nPodsize %d\n\nTier 0\n%s\nRadix_Down %d\nRadix_Up "
                     "%d\nOversubscribed 1\n\nTier 1\n%s\nRadix_Down %d\n",
                     test->hosts, test->hosts, tier, test->radix, test->radix, tier,
                     test->hosts / test->radix),
        error);
}

/* Each host sends to the next in a shuffled order, so none sends to itself. */
static bool write_traffic(Arena *arena, const Case *test, Error *error)
{
    int *order = arena_array(arena, int, (size_t)test->hosts);
    gsl_rng *rng = random_stream(1, RANDOM_SEARCH, 0);
    Output output;
    bool is_open = ((order && rng) || fail_memory(error)) && output_open(&output, TRAFFIC, error);
    if (is_open) {
        for (int i = 0; i < test->hosts; i++)
            order[i] = i;
        gsl_ran_shuffle(rng, order, (size_t)test->hosts, sizeof *order);
        fprintf(output.stream, "Nodes %d\nConnections %d\n", test->hosts, test->hosts);
        for (int i = 0; i < test->hosts; i++)
            fprintf(output.stream, "%d->%d id %d start 0 size %d\n", order[i],
                    order[(i + 1) % test->hosts], i + 1, test->bytes);
    }
    gsl_rng_free(rng);
    return is_open && output_commit(&output, error);
}

static bool measure_theirs(Arena *arena, const char *program, Case *test, Error *error)
{
    const char *argv[] = {program, "-sender_cc_only", "-linkspeed", "400000", "-seed", "1", "-tm",
                          TRAFFIC, "-topo",           FABRIC,       "-end",   "1000",  NULL};
    const char *output = process_measure(arena, argv, &test->theirs, error);
    if (!output)
        return false;
    int finished = 0;
    for (; (output = strstr(output, FINISHED)); finished++) {
        output += strlen(FINISHED);
        test->their_end_us = fmax(test->their_end_us, strtod(output, NULL));
    }
    return finished == test->hosts ||
           fail_system(error, "htsim_uec finished %d of %d flows; give it longer", finished,
                       test->hosts);
}

static bool measure_ours(Arena *arena, const char *rocesim, Case *test, int threads, Error *error)
{
    const char *argv[] = {rocesim, "run",    "uec.yaml", "--threads", threads == 1 ? "1" : "2",
                          "-o",    "uec.h5", "--json",   NULL};
    remove("uec.h5");
    const char *output = process_measure(arena, argv, &test->ours[threads - 1], error);
    json_t *summary = output ? json_loads(output, 0, NULL) : NULL;
    test->our_end_us = 1e6 * optional_number_at(summary, "completion_s");
    json_decref(summary);
    return output != NULL;
}

static bool measure(Arena *arena, char **programs, long repeats, Case *test, Error *error)
{
    const char *import[] = {programs[0], "import", TRAFFIC, FABRIC, "-o", "uec.yaml", NULL};
    remove("uec.yaml");
    bool ok = write_fabric(arena, test, error) && write_traffic(arena, test, error) &&
              process_measure(arena, import, &(Costs){0}, error);
    for (long round = 0; ok && round < repeats; round++)
        ok = measure_ours(arena, programs[0], test, 1, error) &&
             measure_ours(arena, programs[0], test, 2, error) &&
             measure_theirs(arena, programs[1], test, error);
    return ok;
}

int main(int argc, char **argv)
{
    long repeats = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (repeats < 1 || repeats > MAX_REPEATS) {
        fprintf(stderr, "usage: uec ROCESIM HTSIM_UEC REPEATS, with 1 to %d repeats\n",
                MAX_REPEATS);
        return EXIT_FAILURE;
    }
    Case cases[] = {{256, 16, 8000000}, {1024, 32, 4000000}};
    Arena arena = {0};
    Error error;
    bool ok = true;
    puts("\n| Hosts | htsim_uec, s | 1 thread, s | 2 threads, s | Ratio on 1 thread | Ratio on 2 "
         "threads | Its last flow, µs | Ours, µs |\n|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (Case *test = cases; ok && test < cases + COUNT_OF(cases); test++) {
        if (!(ok = measure(&arena, argv + 1, repeats, test, &error)))
            break;
        double theirs = samples_median(test->theirs.seconds),
               one = samples_median(test->ours[0].seconds),
               two = samples_median(test->ours[1].seconds);
        printf("| %d | %.1f | %.2f | %.2f | %.1f | %.1f | %.1f | %.1f |\n", test->hosts, theirs,
               one, two, theirs / one, theirs / two, test->their_end_us, test->our_end_us);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
