/* Tests of `rocesim check`: the sizing report, and the warnings that need no simulation. */
#include "analysis/summary/sizing.h"
#include "support/program.h"
#include "support/scenarios.h"
#include "support/trial.h"

static const Trial *with_sizing_report(Trial *trial)
{
    trial->summary = sizing_build_report(trial->sim);
    require(trial->summary);
    return trial;
}

#define check(...) with_sizing_report(build(__VA_ARGS__))
#define warns(kind, ...) (finding_of(check(__VA_ARGS__), kind) != NULL)
#define CLUSTER "extends: cluster-512"
#define CLOS "topology={kind: leaf-spine, servers: 8, leaf_downlinks: 2}"

TEST(the_512_port_cluster_adds_up)
{
    const Trial *trial = check(CLUSTER, "jobs.0={collective: all-to-all, size: 512MiB}");
    assert_near(trial_metric(trial, "fabric.host_ports"), 512, 0);
    assert_near(trial_metric(trial, "fabric.links"), 512 + 8 * 16, 0);
    assert_near(trial_metric(trial, "fabric.optics"), 2 * 640, 0);
    assert_near(trial_metric(trial, "fabric.bisection_Gbps"), 4 * 16 * 400, 0);
    assert_near(trial_metric(trial, "jobs.0.ideal_s"), 4 * 448 * wire_seconds(0x1p20, 400, 4096),
                1e-12);
    assert_contains(trial_string(trial, "findings.0.text"), "oversubscribed 4:1");
    assert_near(trial_metric(check(CLUSTER, "topology.leaf_uplinks=128"), "fabric.bisection_Gbps"),
                256 * 400, 0);
    assert_near(trial_metric(check(DEADLOCK), "fabric.bisection_Gbps"), 2 * 100, 0);
}

TEST(the_buffer_budget_follows_the_dynamic_threshold)
{
    const Trial *trial = check(INCAST, "switch.buffer=10MB", "pfc={headroom: 100KB, alpha: 1}");
    assert_near(trial_metric(trial, "buffers.sw0.shared_bytes"), 9.1e6, 0);
    assert_near(trial_metric(trial, "buffers.sw0.pause_alone_bytes"), 9.1e6 / 2, 1);
    assert_near(trial_metric(trial, "buffers.sw0.pause_crowded_bytes"), 9.1e6 / 10, 1);
}

TEST(the_defaults_give_no_warning_at_any_rate)
{
    static const char *const rates[] = {"1G", "25G", "400G", "1.6T"};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        assert_int_equal(
            json_array_size(summary_find(
                check(ONE_FLOW, CLOS, textf("topology.link_rate=%s", rates[i]))->summary,
                "findings")),
            0);
}

TEST(each_warning_has_its_threshold)
{
    assert_true(warns("pfc-without-ecn", INCAST, "cc.algorithm=none"));
    assert_true(warns("pfc-without-ecn", INCAST, "ecn.priorities=[4]"));
    assert_false(warns("pfc-without-ecn", INCAST, NO_ECN, NO_PFC));
    /* Two ports at 100 KB each make a queue of 200 KB. */
    assert_true(warns("ecn-above-pfc", INCAST, "pfc.xoff=100KB", "ecn.kmin=201KB"));
    assert_false(warns("ecn-above-pfc", INCAST, "pfc.xoff=100KB", "ecn.kmin=199KB"));
    assert_true(warns("mtu-mismatch", INCAST, "switch.mtu=4139"));
    assert_false(warns("mtu-mismatch", INCAST, "switch.mtu=4140"));
    assert_true(warns("mtu-mismatch", INCAST, "overrides=[{node: gpu3, nic: {mtu: 1500}}]"));
    assert_false(warns("headroom", INCAST, "pfc.headroom=100KB"));
    assert_true(warns("headroom", INCAST, "pfc.headroom=100KB", "topology.cable=2km"));
    assert_true(warns("oversubscribed", ONE_FLOW, CLOS,
                      "topology={tiers: 3, leaves_per_pod: 2, core_oversubscription: 2}"));
}

TEST(buffer_cycles_are_found_in_the_routes)
{
    assert_int_equal(
        json_array_size(json_object_get(finding_of(check(DEADLOCK), "buffer-cycle"), "ports")), 5);
    assert_false(warns("buffer-cycle", DEADLOCK, "topology.switches=3"));
    assert_false(warns("buffer-cycle", DEADLOCK, NO_PFC));
    /* After one link fails, spine0 has a detour to leaf0, but no traffic takes it. */
    assert_false(
        warns("buffer-cycle", ONE_FLOW, CLOS, "faults=[{kind: link-down, link: leaf0-spine0}]"));
    assert_true(warns("buffer-cycle", ONE_FLOW, CLOS,
                      "faults=[{kind: link-down, link: leaf0-spine0}, {kind: link-down, link: "
                      "leaf1-spine1, at: 5ms}]"));
    assert_true(warns("buffer-cycle", "extends: deadlock-loop"));
    assert_false(warns("buffer-cycle", "extends: paper-victim"));
}

TEST(run_prints_the_warnings_that_check_does)
{
    assert_int_equal(rocesim("check", "deadlock"), 0);
    assert_contains(read_file("out"), "buffer-cycle at sw0");
    assert_contains(read_file("out"), "30 optics");
    assert_int_equal(rocesim("run", "deadlock", "-o", "run.h5"), 3);
    assert_contains(read_file("err"), "warning: buffer-cycle: ");
    assert_contains(read_file("out"), "A cycle of 5 paused queues");
    assert_int_equal(rocesim("check", "deadlock", "--set", "ecn.kmin=1"), 2);
}

static const char *origin_of(const Trial *trial, const char *kind)
{
    return optional_string_at(finding_of(trial, kind), "where.0");
}

#define THREE_LINKS(odd)                                                                           \
    "topology: {kind: custom, link_rate: 100G, links: [{a: gpu0, b: sw}, {a: gpu1, b: sw, " odd    \
    "}, {a: gpu2, b: sw}]}\n"                                                                      \
    "jobs: [{collective: all-reduce, size: 64MiB, channels: 1}]\n"

TEST(the_odd_one_out_is_named)
{
    assert_string_equal(origin_of(check(THREE_LINKS("rate: 50G")), "slow-link"), "gpu1");
    assert_false(warns("slow-link", THREE_LINKS("rate: 200G")));
    assert_false(warns("slow-link", THREE_LINKS("rate: 50G, count: 2")));
    assert_string_equal(origin_of(check(THREE_LINKS("loss: 0.01%")), "odd-one-out"), "gpu1");
    assert_string_equal(
        origin_of(check(INCAST, "overrides=[{node: gpu4, pfc: {enabled: false}}]"), "pfc-mismatch"),
        "gpu4");
    assert_string_equal(
        origin_of(check(ONE_FLOW, CLOS, "overrides=[{node: leaf2, ecn: {pmax: 1%}}]"),
                  "odd-one-out"),
        "leaf2");
    assert_false(warns("odd-one-out", ONE_FLOW, CLOS, "overrides=[{tier: leaf, ecn: {pmax: 1%}}]"));
}

TEST(headroom_must_cover_the_slowest_peer)
{
    const char *late = "overrides=[{node: gpu4, pfc: {response_time: 10us}}]";
    /* 10 us at 100G are 125 KB. */
    assert_string_equal(
        string_at(finding_of(check(INCAST, late, "pfc.headroom=100KB"), "headroom"), "where.1"),
        "gpu4");
    assert_false(warns("headroom", INCAST, late));
}

TEST(a_window_must_fill_its_path_and_queue_pairs_their_bond)
{
    /* The round trip of 4 us holds 50 KB. */
    assert_true(warns("small-window", ONE_FLOW, "nic.window=32KB"));
    assert_false(warns("small-window", ONE_FLOW, "nic.window=100KB"));
    assert_false(warns("small-window", ONE_FLOW, "nic.window=32KB", "flows.0.rate=10G"));
    assert_false(warns("small-window", INCAST, "nic.window=32KB"));
    const char *bonds = "topology.links=[{a: gpu0, b: sw, count: 2}, {a: gpu1, b: sw, count: 2}]";
    assert_true(warns("idle-bond", THREE_LINKS("count: 1"), bonds));
    assert_false(warns("idle-bond", THREE_LINKS("count: 1"), bonds, "jobs.0.queue_pairs=2"));
}

RUN_TESTS(CASE(the_512_port_cluster_adds_up), CASE(the_buffer_budget_follows_the_dynamic_threshold),
          CASE(the_defaults_give_no_warning_at_any_rate), CASE(each_warning_has_its_threshold),
          CASE(buffer_cycles_are_found_in_the_routes),
          CASE(run_prints_the_warnings_that_check_does), CASE(the_odd_one_out_is_named),
          CASE(headroom_must_cover_the_slowest_peer),
          CASE(a_window_must_fill_its_path_and_queue_pairs_their_bond))
