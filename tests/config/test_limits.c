/* Tests that scenarios beyond a fixed limit, or beyond the machine's memory, are refused. */
#include "config/topology/memory_estimate.h"
#include "core/base/file.h"
#include "core/base/memory_limit.h"
#include "run/memory_check.h"
#include "support/scenarios.h"
#include "support/study.h"
#include "support/trial.h"

#include <stdlib.h>
#include <unistd.h>

static const char *repeated(const char *head, const char *part, size_t times)
{
    char *text = arena_alloc(scratch_arena(), strlen(head) + times * strlen(part) + 1, 1),
         *end = stpcpy(text, head);
    while (times--)
        end = stpcpy(end, part);
    return text;
}

TEST(input_over_a_limit_is_refused_naming_the_limit)
{
    assert_contains(refusal(repeated("flows: [", "a,", 2500001)), "over 2500000 values");
    assert_contains(
        refusal(repeated(ONE_FLOW "changes:\n", "- {at: 1us, set: {ecn.pmax: 5%}}\n", 250001)),
        "over 250000");
    assert_contains(refusal(repeated("topology: {kind: star, servers: 2}\nflows:\n",
                                     "- {from: 0-1000000, to: 0, size: 1B}\n", 200)),
                    "sets of GPUs take over");
    assert_contains(
        refusal(LEAF_SPINE, "topology={servers: 100000, leaf_downlinks: 4, leaf_uplinks: 1000}"),
        "links, over the limit");
    assert_contains(
        refusal(LEAF_SPINE, "topology={servers: 30000, gpus_per_server: 1, leaf_downlinks: 1}"),
        "too many routes");
    assert_contains(
        refusal(SMALL_INCAST, "topology.servers=8", "flows.0={from: 0-7, to: 0-7, count: 1000000}"),
        "flows, over the limit");
    write_file("huge.yaml", "");
    require(truncate("huge.yaml", 257000000) == 0);
    assert_refused("huge.yaml: it is above the limit of 256 MB", "check", "huge.yaml");
    assert_refused("the limit is 1000000", "compare", "first-run", "--seeds", "10000", "--vary",
                   (char *)repeated("stop=1s", ",1s", 100));
}

TEST(a_run_too_large_for_memory_is_refused_with_an_estimate)
{
    /* Twenty billion iterations, at 80 B each. */
    assert_contains(
        refusal(repeated("topology: {kind: star, servers: 2}\njobs:\n",
                         "- {collective: all-reduce, size: 1B, iterations: 1000000}\n", 20000)),
        "jobs: the run would need about 1.6 TB");
    Error error;
    const Fabric small = {.port_count = 2000, .memory_limit = 1e9};
    assert_true(memory_estimate_check(&small, (MemoryEstimate){.flows = 9e5}, &error));
    assert_false(memory_estimate_check(&small, (MemoryEstimate){.flows = 2e6}, &error));
    assert_contains(error.message, "this machine allows 1 GB");
}

/* The memory that a trial is estimated to need, found by halving the interval that it lies in. */
static double estimate_of(const Trial *trial)
{
    Fabric fabric = trial->sim->topology.fabric;
    double low = 0, high = 1e12;
    for (Error error; high - low > 1e3;) {
        fabric.memory_limit = (low + high) / 2;
        if (memory_check_run(&trial->scenario, &fabric, &trial->sim->workload, 0, &error))
            high = fabric.memory_limit;
        else
            low = fabric.memory_limit;
    }
    return high;
}

/* A link holds 1 ms x 100 GB/s / (918 + 82 B) = 100,000 packets, and a path has two links. */
#define LONG_LINKS                                                                                 \
    "topology: {kind: star, servers: 4, link_rate: 800Gbps, link_delay: 1ms}\n"                    \
    "pfc: {enabled: false}\nswitch: {latency: 0s}\n"                                               \
    "nic: {payload: 918B, latency: 0s, ack_every: 10, ack_timeout: 100s}\n"                        \
    "flows: [{from: 1, to: 0, size: 1TB}]\n"

TEST(the_estimate_counts_the_packets_that_can_be_in_flight)
{
    static const struct {
        const char *setting;
        double packets;
    } cases[] = {
        {"seed=1", 200000 * 1.1},
        {"nic.ack_every=1", 200000 * 2},
        {"flows.0.size=9.18MB", 10000},
        {"nic.window=9.18MB", 10000},
        {"stop=500us", 50000},
        {"flows=[{from: 1, to: 0, duration: 500us}]", 50000},
        {"flows.0.rate=80Gbps", 20000 * 1.1},
        {"flows.0.from=1-3", 400000 * 1.1}, /* three links in, and the one that they share */
        {"flows.0.count=2", 200000 * 1.1},
    };
    double base = estimate_of(build(LONG_LINKS, "flows.0.size=1B"));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(estimate_of(build(LONG_LINKS, cases[i].setting)) - base, 64 * cases[i].packets,
                    5000);
    assert_contains(refusal(LONG_LINKS, "topology={servers: 20000, link_delay: 1s}",
                            "flows=[{pattern: permutation, size: 1TB}]"),
                    "most is for packets in flight");
}

static void write_limit(const char *folder, const char *file, const char *text)
{
    Error error;
    require(folder_make(folder, &error));
    write_file(textf("%s/%s", folder, file), text);
}

static double limit_for(const char *membership)
{
    return memory_limit_of_cgroups(write_file("cgroup", membership), "mount");
}

TEST(the_tightest_cgroup_at_or_above_the_process_sets_its_limit)
{
    write_limit("mount/slurm", "memory.max", "8000000000\n");
    write_limit("mount/slurm/job", "memory.max", "2000000000\n");
    write_limit("mount/slurm/job/step", "memory.max", "max\n");
    write_limit("mount/slurm/other", "memory.max", "1000000\n");
    assert_near(limit_for("0::/slurm/job/step\n"), 2e9, 0);
    assert_near(limit_for("0::/slurm\n"), 8e9, 0);
    assert_true(isinf(limit_for("0::/\n")));
    assert_true(isinf(memory_limit_of_cgroups("absent", "mount")));

    write_limit("mount/memory", "memory.limit_in_bytes", "5000000000\n");
    write_limit("mount/memory/job", "memory.limit_in_bytes", "3000000000\n");
    assert_near(limit_for("5:cpu:/slurm/other\n4:memory:/job/step\n0::/\n"), 3e9, 0);
    /* A container may be told its group's full name, but see that group at the mount's root. */
    assert_near(limit_for("4:memory:/docker/abc\n"), 5e9, 0);
    write_limit("mount", "memory.max", "4000000000\n");
    assert_near(limit_for("0::/\n"), 4e9, 0);
}

#ifndef __SANITIZE_ADDRESS__
#define capped(megabytes, ...) program_run_in_memory(ARGV(__VA_ARGS__), (rlim_t)((megabytes)*1e6))

/* The routes take 4,096 x 4,096 x 8 B = 134 MB. */
TEST(a_ring_of_4096_switches_is_refused_or_fits)
{
    write_file("ring.yaml", "topology: {kind: ring, switches: 4096, servers: 4096}\n"
                            "flows: [{from: 0, to: 2, size: 1KB}]\n");
    assert_int_equal(capped(200, "run", "ring.yaml"), 2);
    assert_contains(read_file("err"), "this machine allows 200 MB");
    assert_int_equal(capped(350, "run", "ring.yaml"), 0);
    assert_contains(read_file("err"), "buffer-cycle");
}

static char *values_of(const char *key, const char *unit, int count)
{
    char *text = textf("%s=1%s", key, unit);
    for (int i = 2; i <= count; i++)
        text = textf("%s,%d%s", text, i, unit);
    return text;
}

TEST(a_study_too_large_for_memory_is_refused_before_any_run)
{
    write_file("a.yaml", SMALL_INCAST);
    assert_int_equal(capped(1000, "compare", "a.yaml", "--seeds", "1", "-o", "study", "--vary",
                            values_of("flows.0.size", "KB", 250), "--vary",
                            values_of("flows.0.start", "us", 400)),
                     2);
    assert_contains(read_file("err"), "a study of 100000 designs would need about");
    assert_int_equal(capped(200, "tune", "a.yaml", "--runs", "20000", "-o", "study"), 2);
    assert_contains(read_file("err"), "designs would need about");
    assert_int_equal(access("study", F_OK), -1);
    assert_int_equal(capped(200, "compare", "a.yaml", "--vary", "routing=ecmp,spray"), 0);
}
#define CAPPED_CASES                                                                               \
    CASE(a_ring_of_4096_switches_is_refused_or_fits),                                              \
        CASE(a_study_too_large_for_memory_is_refused_before_any_run)
#else
#define CAPPED_CASES
#endif

RUN_TESTS(CASE(input_over_a_limit_is_refused_naming_the_limit),
          CASE(a_run_too_large_for_memory_is_refused_with_an_estimate),
          CASE(the_estimate_counts_the_packets_that_can_be_in_flight),
          CASE(the_tightest_cgroup_at_or_above_the_process_sets_its_limit), CAPPED_CASES)
