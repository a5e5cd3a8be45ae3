/* Tests `calibrate` on logs that are made from a server whose settings are known. */
#include "io/formats/nccl_log.h"
#include "support/study.h"

#include <stdlib.h>

#define CLUSTER                                                                                    \
    "topology: {kind: star, servers: 2, gpus_per_server: 4}\nserver: {model: hgx-h100}\n"
#define RANKS                                                                                      \
    "#  Rank  0 Group  0 Pid 1 on a device  0 [0] H100\n#  Rank  1 Group  0 Pid 2 on a device  1 " \
    "[0] H100\n"                                                                                   \
    "#  Rank  2 Group  0 Pid 3 on a device  2 [0] H100\n#  Rank  3 Group  0 Pid 4 on a device  3 " \
    "[0] H100\n"

/* An all-gather in one server, of 1 MiB to 128 MiB. The time of the largest is multiplied. */
static char *write_log(const char *server, double last_factor)
{
    const char *text = "# Collective test starting: all_gather_perf\n" RANKS;
    write_file("a.yaml", CLUSTER);
    for (long size = MIB; size <= 128 * MIB; size *= 2) {
        const json_t *run = run_for_json(
            "run", "a.yaml", "--set", textf("server={%s}", server), "--set",
            textf("jobs=[{collective: all-gather, gpus: 0-3, algorithm: auto, size: %ldB}]", size));
        double time = 1e6 * number_at(run, "jobs.0.jct_s") * (size == 128 * MIB ? last_factor : 1);
        text =
            textf("%s %ld 1 float none -1 %.2f 1.0 1.0 0 %.2f 1.0 1.0 0\n", text, size, time, time);
    }
    return (char *)write_file("a.log", text);
}

TEST(the_fit_finds_the_settings_that_made_the_log)
{
    char *log = write_log("nvlink: 250GB/s, launch_latency: 40us", 1);
    const json_t *report = run_for_json("calibrate", "a.yaml", log, "--fit", "server.nvlink",
                                        "--fit", "server.launch_latency", "-o", "b.yaml");
    assert_near(strtod(string_at(report, "settings.0.after"), NULL), 250, 3);
    assert_near(strtod(string_at(report, "settings.1.after"), NULL), 40, 1);
    assert_near(number_at(report, "held_out.rows"), 4, 0);
    assert_between(number_at(report, "held_out.worst_after"), 0, 0.02);
    assert_between(number_at(report, "held_out.median_before"), 0.2, 0.6);
    assert_contains(read_file("b.yaml"), "extends: a.yaml\n");
    const json_t *run =
        run_for_json("run", "b.yaml", "--set",
                     "jobs=[{collective: all-gather, gpus: 0-3, algorithm: auto, size: 1MiB}]");
    assert_near(number_at(run, "jobs.0.jct_s"), number_at(report, "rows.0.after_s"), 1e-12);
}

TEST(what_the_logs_cannot_decide_is_said)
{
    char *log = write_log("launch_latency: 40us", 1);
    const json_t *report = run_for_json("calibrate", "a.yaml", log, "--fit",
                                        "server.launch_latency", "--fit", "server.proxy_latency");
    assert_contains(read_file("err"), "the logs say little of server.proxy_latency,");
    assert_string_equal(string_at(report, "settings.1.after"), "20us");
    /* A slow channel spends both on each slice, and in a large collective the slices are all of one
     * size. */
    write_file("b.yaml", "extends: a.yaml\nserver: {channel_rate: 5GB/s, slice_time: 50us}");
    write_file("b.log", "# Collective test starting: all_gather_perf\n" RANKS
                        "268435456 1 float none -1 2600.0 1.0 1.0 0 2600.0 1.0 1.0 0\n536870912 1 "
                        "float none -1 5200.0 1.0 1.0 0 5200.0 1.0 1.0 0\n"
                        "1073741824 1 float none -1 10400.0 1.0 1.0 0 10400.0 1.0 1.0 "
                        "0\n2147483648 1 float none -1 20800.0 1.0 1.0 0 20800.0 1.0 1.0 0\n");
    run_for_json("calibrate", "b.yaml", "b.log", "--fit", "server.channel_rate", "--fit",
                 "server.slice_time");
    assert_contains(read_file("err"), "cannot tell server.channel_rate from server.slice_time");
}

TEST(a_faulty_cluster_is_suspected)
{
    run_for_json("calibrate", "a.yaml", write_log("nvlink: 354GB/s", 1), "--fit", "server.nvlink");
    assert_string_equal(read_file("err"), "");
    run_for_json("calibrate", "a.yaml", write_log("nvlink: 354GB/s", 3), "--fit", "server.nvlink");
    assert_contains(read_file("err"),
                    "a.log:13: this looks like a faulty or busy cluster: the bandwidth falls");
    run_for_json("calibrate", "a.yaml", write_log("nvlink: 80GB/s", 1), "--fit", "server.nvlink");
    assert_contains(read_file("err"), "times as long as the scenario's hardware needs");
}

static void free_logs(void *logs)
{
    nccl_logs_free(logs);
}

static const NcclTest *read_log(const char *text)
{
    NcclLogs *logs = arena_array(scratch_arena(), NcclLogs, 1);
    Error error;
    require(logs);
    scratch_defer(free_logs, logs);
    if (!nccl_logs_read(logs, write_file("a.log", text), &error))
        fail_msg("%s", error.message);
    require(logs->tests.count == 1);
    return logs->tests.items;
}

TEST(an_older_log_shows_its_collective_by_its_columns)
{
    static const struct {
        const char *row;
        int collective;
    } logs[] = {{"sum -1 100.0 10.0 15.0 0 1006 10.0 15.0 0", COLLECTIVE_ALL_REDUCE},
                {"sum 100.0 10.0 7.5 1e-07 100.0 10.0 7.5 1e-07", COLLECTIVE_REDUCE_SCATTER},
                {"100.0 10.0 7.5 0e+00 100.0 10.0 7.5 0e+00", COLLECTIVE_ALL_GATHER},
                {"none -1 100.0 10.0 7.5 0 100.0 10.0 7.5 N/A", COLLECTIVE_ALL_TO_ALL},
                {"sum -1 100.0 10.0 10.0 0 100.0 10.0 10.0 N/A", COLLECTIVE_SEND_RECV},
                {"none 0 100.0 10.0 10.0 0 100.0 10.0 10.0 0", COLLECTIVE_BROADCAST},
                {"sum 0 100.0 10.0 10.0 0 100.0 10.0 10.0 0", COLLECTIVE_REDUCE}};
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        const NcclTest *test = read_log(textf(RANKS "1000000 250000 float %s\n", logs[i].row));
        assert_int_equal(test->collective, logs[i].collective);
        assert_near(test->rows.items->seconds, 100e-6, 1e-12);
        assert_false(test->rows.items->has_wrong_values);
    }
}

TEST(a_launchers_tags_and_debug_lines_are_skipped)
{
    const NcclTest *test = read_log(
        "[1,0]<stdout>:#  Rank  0 Pid 1 on a device  0 [0] A100\r\n 0: #  Rank  1 Pid 2 on a "
        "device  0 [0] A100\r\n"
        "#  Rank  2 Pid 3 on b device  0 [0] A100\r\na:1:1 [0] NCCL INFO Channel 00/02 : 0 1\r\n"
        "0:  1024 256 float sum -1 30.0 0.03 0.04 2 30.0 0.03 0.04 0\r\n2048 512 float sum -1 31");
    assert_int_equal(test->servers, 2);
    assert_int_equal(test->ranks.items[1].device, 1);
    assert_int_equal(test->rows.count, 1);
    assert_true(test->rows.items->has_wrong_values);
}

TEST(bad_input_is_refused_and_loses_nothing)
{
    char *log = write_log("nvlink: 354GB/s", 1);
    assert_refused("LOG is missing", "calibrate", "a.yaml");
    assert_refused("has no times", "calibrate", "a.yaml", "a.yaml");
    assert_refused("it cannot be fitted", "calibrate", "a.yaml", log, "--fit", "ecn.kmin");
    assert_int_equal(rocesim("calibrate", "a.yaml", log, "-o", log), 2);
    assert_contains(read_file(log), "all_gather_perf");
    write_file("small.yaml", "topology: {kind: star, servers: 8}");
    assert_refused("a.log:6: a rank is on GPU 1 of its server", "calibrate", "small.yaml", log);
    write_file("b.log", "1024 256 float sum -1 30.0 0.03 0.04 0 30.0 0.03 0.04 0\n");
    assert_refused("b.log:1: no '#  Rank' lines", "calibrate", "a.yaml", "b.log");
}

RUN_TESTS(CASE(the_fit_finds_the_settings_that_made_the_log),
          CASE(what_the_logs_cannot_decide_is_said), CASE(a_faulty_cluster_is_suspected),
          CASE(an_older_log_shows_its_collective_by_its_columns),
          CASE(a_launchers_tags_and_debug_lines_are_skipped),
          CASE(bad_input_is_refused_and_loses_nothing))
