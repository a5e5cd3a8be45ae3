/* Tests of the command line: its output, exit statuses, error messages and Ctrl-C. */
#include "support/program.h"
#include "support/scenarios.h"

#include <fcntl.h>
#include <jansson.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENDLESS "--set", "flows.0.duration=1000s"

TEST(a_run_is_summarized_stored_and_shown_again)
{
    assert_int_equal(rocesim("run", "first-run"), 0);
    const char *summary = read_file("out");
    assert_string_equal(read_file("err"), "");
    static const char *const parts[] = {
        "completed",       "4 of 4 finished", "sw0 to gpu0",         "kmin",
        "pause threshold", "0 drops",         "results/first-run.h5"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(summary, parts[i]);
    assert_int_equal(rocesim("show", "results/first-run.h5"), 0);
    assert_string_equal(read_file("out"), summary);
    assert_int_equal(rocesim("export", "results/first-run.h5", "--as", "flows", "-o", "flows.csv"),
                     0);
    assert_contains(read_file("flows.csv"), "incast,4,0,3,finished,50000000,");
}

TEST(the_summary_says_how_each_collective_ran)
{
    write_file("a.yaml",
               "topology: {kind: star, servers: 1}\nserver: {model: hgx-h100}\njobs:\n"
               "- {collective: all-reduce, size: 64MiB, algorithm: auto}\n"
               "- {start: 1ms, steps: [{collective: send-recv, size: 1KB, repeat: 2}]}\n");
    assert_int_equal(rocesim("run", "a.yaml"), 0);
    assert_contains(read_file("out"), "algorithm nvls, protocol simple, 16 channels\n");
    assert_contains(read_file("out"), "  protocol ll, 1 channel; bound ");
}

TEST(collectives_export_as_the_table_of_nccl_tests)
{
    assert_int_equal(rocesim("run", "all-gather", "--set", "jobs.0.size=80MB", "-o", "a.h5"), 0);
    assert_int_equal(rocesim("export", "a.h5", "--as", "nccl-tests"), 0);
    const char *start = "    80000000        250000     float    none      -1";
    char *row = strstr(read_file("out"), start);
    require(row);
    double time = strtod(row + strlen(start), &row), algbw = strtod(row, &row),
           busbw = strtod(row, &row);
    assert_near(algbw, 80e3 / time, 0.1);
    assert_near(busbw, algbw * 79 / 80, 0.02);
    assert_contains(row, "# Avg bus bandwidth");
    assert_int_equal(rocesim("run", "first-run", "-o", "a.h5"), 0);
    assert_int_equal(rocesim("export", "a.h5", "--as", "nccl-tests"), 2);
}

TEST(json_is_one_object_and_nothing_else)
{
    char **commands[] = {ARGV("run", "--json", "first-run", "-o", "a.h5"),
                         ARGV("show", "a.h5", "--json"), ARGV("list", "--json")};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_int_equal(program_finish(program_start(commands[i], -1, RLIM_INFINITY)), 0);
        json_t *object = json_loads(read_file("out"), 0, NULL);
        assert_true(json_is_object(object));
        json_decref(object);
    }
}

TEST(the_summary_says_whether_the_uplinks_were_the_limit)
{
    write_file("a.yaml", LEAF_SPINE);
    assert_int_equal(rocesim("run", "a.yaml", "--set", "topology.oversubscription=4:1", "--set",
                             "jobs.0.size=4MiB"),
                     0);
    assert_contains(read_file("out"), "the uplinks were not the limit");
    assert_contains(read_file("out"), "25% of the");
    assert_int_equal(rocesim("run", "a.yaml", "--set", "topology.oversubscription=4:1", "--set",
                             "jobs.0={size: 4MiB, placement: striped}"),
                     0);
    assert_contains(read_file("out"), "the uplinks set the bound");
    assert_int_equal(rocesim("run", "a.yaml", "--set", "routing=ecmp", "--set",
                             "jobs.0={size: 4MiB, placement: striped}"),
                     0);
    assert_contains(read_file("out"), "uneven paths or other traffic");
}

TEST(unfinished_traffic_is_status_3_with_results)
{
    write_file("a.yaml", DEADLOCK);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "a.h5"), 3);
    assert_contains(read_file("out"), "flow flow4, gpu4 to gpu1: ");
    assert_int_equal(rocesim("show", "a.h5"), 0);
    assert_contains(read_file("out"), "deadlock");
}

TEST(bad_input_is_status_2_before_anything_is_simulated_or_overwritten)
{
    write_file("a.yaml", ONE_FLOW);
    write_file("empty.yaml", "");
    write_file("kept.h5", "earlier");
    const struct {
        char **argv;
        const char *message;
    } cases[] = {
        {ARGV("run", "absent.yaml", "-o", "kept.h5"), "absent.yaml"},
        {ARGV("run", "empty.yaml", "-o", "kept.h5"), "empty"},
        {ARGV("run", "a.yaml", "--set", "swich.mtu=1500"), "'switch'"},
        {ARGV("run", "a.yaml", "--set", "switch.buffer=16KiB"), "headroom"},
        {ARGV("run", "a.yaml", ENDLESS, "-o", "absent/a.h5"), "cannot write absent/a.h5"},
        {ARGV("run", "a.yaml", ENDLESS, "-o", "."), "cannot write ."},
        {ARGV("run", "a.yaml", ENDLESS, "-o", "a.yaml"), "would be overwritten"},
        {ARGV("run", "a.yaml", "--sett", "x"), "--sett is not an option"},
        {ARGV("run", "a.yaml", "--threads", "0"), "1 to 256"},
        {ARGV("run", "a.yaml", "-o"), "needs a value"},
        {ARGV("run", "a.yaml", "b.yaml"), "too many"},
        {ARGV("run"), "SCENARIO is missing"},
        {ARGV("rnu"), "'run'"},
        {ARGV("show", "kept.h5"), "kept.h5"},
        {ARGV("export", "kept.h5"), "--as"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(program_finish(program_start(cases[i].argv, -1, RLIM_INFINITY)), 2);
        assert_contains(read_file("err"), cases[i].message);
        assert_string_equal(read_file("out"), "");
    }
    assert_string_equal(read_file("kept.h5"), "earlier");
    assert_string_equal(read_file("a.yaml"), ONE_FLOW);
    assert_int_equal(access("results", F_OK), -1);
}

TEST(common_mistakes_get_a_suggested_fix)
{
    assert_refused("did you mean 'first-run'", "run", "frist-run");
    assert_refused("write --set seed=VALUE", "run", "first-run", "--seed", "3");
    assert_refused("a report is HTML", "report", "run.h5", "-o", "page.pdf");
    write_file("a.yaml", LEAF_SPINE);
    assert_int_equal(rocesim("check", "a.yaml", "--set", "topology.oversubscription=1:4"), 0);
    assert_contains(read_file("err"), "write a ratio such as 4:1");
    assert_int_equal(
        rocesim("compare", "a.yaml", "--seeds", "1", "--vary", "topology.link_rate=50GBps"), 0);
    assert_contains(read_file("err"), "bytes a second");
}

TEST(a_peak_is_shown_with_the_thresholds_in_force_at_its_time)
{
    write_file("a.yaml", INCAST);
    assert_int_equal(rocesim("run", "a.yaml", "--set", "ecn.enabled=false", "--set",
                             "changes=[{at: 1us, set: {ecn.enabled: true, ecn.kmin: 77KB}}]"),
                     0);
    assert_contains(read_file("out"), "ECN kmin is 77 KB");
    assert_null(strstr(read_file("err"), "pfc-without-ecn"));
}

TEST(a_failed_write_is_status_1_and_keeps_the_earlier_run)
{
    write_file("a.yaml", ONE_FLOW);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "kept.h5"), 0);
    const char *earlier = read_file("out");
    assert_int_equal(
        program_finish(program_start(ARGV("run", "first-run", "-o", "kept.h5"), -1, 10000)), 1);
    assert_contains(read_file("err"), "kept.h5");
    assert_int_equal(rocesim("show", "kept.h5"), 0);
    assert_string_equal(read_file("out"), earlier);
}

TEST(a_terminal_shows_progress_and_ctrl_c_keeps_the_run)
{
    int screen, terminal;
    require(openpty(&screen, &terminal, NULL, NULL, NULL) == 0);
    pid_t child =
        program_start(ARGV("run", "first-run", ENDLESS, "-o", "a.h5"), terminal, RLIM_INFINITY);
    close(terminal);
    char text[400] = "";
    ssize_t length = 1;
    while (length > 0 && !strstr(text, "simulated in"))
        length = read(screen, text + strlen(text), sizeof text - 1 - strlen(text));
    kill(child, SIGINT);
    assert_int_equal(program_finish(child), 130);
    close(screen);
    assert_true(length > 0);
    assert_contains(text, "this run should take about");
    assert_int_equal(rocesim("show", "a.h5"), 0);
    assert_contains(read_file("out"), "interrupted");
}

RUN_TESTS(CASE(a_run_is_summarized_stored_and_shown_again),
          CASE(the_summary_says_how_each_collective_ran),
          CASE(collectives_export_as_the_table_of_nccl_tests),
          CASE(json_is_one_object_and_nothing_else), CASE(common_mistakes_get_a_suggested_fix),
          CASE(a_peak_is_shown_with_the_thresholds_in_force_at_its_time),
          CASE(the_summary_says_whether_the_uplinks_were_the_limit),
          CASE(unfinished_traffic_is_status_3_with_results),
          CASE(bad_input_is_status_2_before_anything_is_simulated_or_overwritten),
          CASE(a_failed_write_is_status_1_and_keeps_the_earlier_run),
          CASE(a_terminal_shows_progress_and_ctrl_c_keeps_the_run))
