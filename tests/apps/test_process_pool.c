/* Tests of how a study's runs are executed: worker crashes, interrupts and MPI ranks. */
#include "support/mpirun.h"
#include "support/study.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* The first design finishes at once. The second is still running when the test stops the study. */
#define QUICK_THEN_ENDLESS                                                                         \
    "compare", "a.yaml", "--vary", "flows.in.size=1KB,1TB", "--workers", "1", "-o", "study",       \
        "--json"

static size_t count_files(const char *pattern)
{
    glob_t found;
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* Returns a live process that is a child of `parent` or has the pid `wanted`, or 0 if there is
 * none. */
static pid_t find_process(pid_t parent, pid_t wanted)
{
    glob_t found;
    glob("/proc/[0-9]*/stat", 0, NULL, &found);
    pid_t match = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char line[512] = "";
        FILE *stream = fopen(found.gl_pathv[i], "r");
        const char *state = stream && fgets(line, sizeof line, stream) ? strrchr(line, ')') : NULL;
        pid_t pid = (pid_t)strtol(line, NULL, 10);
        if (state && state[2] != 'Z' && (pid == wanted || strtol(state + 3, NULL, 10) == parent))
            match = pid;
        if (stream)
            fclose(stream);
    }
    globfree(&found);
    return match;
}

#define WAIT_UNTIL(condition)                                                                      \
    for (int tries = 0; !(condition); usleep(2000))                                                \
    require(tries++ < 20000)

static pid_t endless_worker(pid_t coordinator, size_t quick_runs)
{
    pid_t worker;
    WAIT_UNTIL(count_files("study/runs/*.json") == quick_runs &&
               (worker = find_process(coordinator, 0)));
    return worker;
}

TEST(a_crashed_worker_costs_one_run)
{
    write_file("a.yaml", SMALL_INCAST);
    pid_t coordinator =
        program_start(ARGV("compare", "a.yaml", "--vary", "flows.in.size=1KB,1TB,2KB", "--seeds",
                           "1", "--workers", "1", "-o", "study", "--json"),
                      -1, RLIM_INFINITY);
    kill(endless_worker(coordinator, 1), SIGKILL);
    assert_int_equal(program_finish(coordinator), 0);
    assert_contains(read_file("err"),
                    "lost the run of size=1TB on seed 1: its worker crashed on signal 9");
    const json_t *study = printed_json();
    assert_int_equal(number_at(study, "points.1.outcomes.crashed"), 1);
    assert_int_equal(number_at(study, "points.2.outcomes.completed"), 1);
    assert_string_equal(string_at(study, "lost.0.label"), "size=1TB");
    assert_int_equal(count_files("study/runs/*.json"), 2);
}

TEST(stopping_loses_only_the_runs_in_progress)
{
    static const int signals[] = {SIGINT, SIGKILL};
    write_file("a.yaml", SMALL_INCAST);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        pid_t coordinator = program_start(ARGV(QUICK_THEN_ENDLESS), -1, RLIM_INFINITY),
              worker = endless_worker(coordinator, 5);
        kill(coordinator, signals[i]);
        assert_int_equal(program_finish(coordinator), i ? -SIGKILL : 130);
        assert_contains(read_file("err"), i ? "" : "5 finished runs are kept in study");
        WAIT_UNTIL(!find_process(-1, worker));
    }
    assert_int_equal(number_at(run_for_json("compare", "a.yaml", "--vary", "flows.in.size=1KB,2KB",
                                            "-o", "study"),
                               "reused"),
                     5);
}

TEST(ranks_and_workers_change_no_result)
{
    /* The scenario is long enough that MPI waits for the receiver before sending it. */
    write_file("a.yaml", textf("%sdescription: %0200000d\n", SMALL_INCAST, 0));
    const json_t *alone = run_for_json("compare", "a.yaml", "--vary", "ecn.kmin=5KB,50KB",
                                       "--seeds", "12", "--workers", "1", "-o", "one");
    assert_true(json_equal(alone, run_for_json("compare", "a.yaml", "--vary", "ecn.kmin=5KB,50KB",
                                               "--seeds", "12", "--workers", "3", "-o", "three")));
    int status =
        mpirun("compare a.yaml --vary ecn.kmin=5KB,50KB --seeds 12 --workers 2 -o ranks --json");
    if (!HAS_MPI) {
        assert_contains(read_file("err"), "built without MPI");
        return;
    }
    assert_int_equal(status, 0);
    assert_true(json_equal(alone, printed_json()));
    assert_int_equal(mpirun("compare a.yaml --vary ecn.kmni=5KB"), 2);
    assert_contains(read_file("err"), "did you mean 'kmin'");
}

/* Rank 0 takes the endless run, so the other two runs can only finish on other ranks. */
TEST(other_ranks_do_the_work)
{
    write_file("a.yaml", SMALL_INCAST);
    mpirun("compare a.yaml --vary flows.in.size=1TB,1KB,2KB --seeds 1 -o study & "
           "until [ $(ls study/runs | grep -c 'json$') = 2 ] || ! kill -0 $!; do sleep 0.05; done "
           "2>&-; kill $!; wait");
    assert_int_equal(count_files("study/runs/*.json"), HAS_MPI ? 2 : 0);
}

RUN_TESTS(CASE(other_ranks_do_the_work), CASE(a_crashed_worker_costs_one_run),
          CASE(stopping_loses_only_the_runs_in_progress), CASE(ranks_and_workers_change_no_result))
