/* Tests that findings name the faulty part and the step, from the record of their own time. */
#include "support/scenarios.h"
#include "support/trial.h"

#define STRIPED "jobs.0.placement=striped"
#define BOND                                                                                       \
    "topology: {kind: custom, link_rate: 100G, links: [{a: gpu0, b: tor, count: 2}, {a: gpu1, b: " \
    "tor, count: 2}]}\n"                                                                           \
    "jobs: [{collective: all-reduce, size: 64MiB, channels: 1}]\n"

/* The wire time of one NIC's share of LEAF_SPINE's ring, at 400G. */
#define RING_S wire_seconds(2 * 15.0 / 16 * 0x1p25, 400, 4096)

static void expect_first(const Trial *trial, const char *kind, const char *origin, double cost)
{
    assert_string_equal(trial_string(trial, "findings.0.kind"), kind);
    assert_string_equal(trial_string(trial, "findings.0.where.0"), origin);
    if (isnan(cost))
        assert_true(isnan(trial_metric(trial, "findings.0.cost_s")));
    else
        assert_near(trial_metric(trial, "findings.0.cost_s"), cost, 0.06 * cost);
}

static const char *first_text(const Trial *trial)
{
    return trial_string(trial, "findings.0.text");
}

TEST(a_link_at_half_speed_costs_the_ring_its_time_again)
{
    const Trial *trial = simulate(LEAF_SPINE, "faults=[{kind: slow-link, node: gpu5, rate: 200G}]");
    expect_first(trial, "slow-link", "gpu5", RING_S);
    assert_contains(first_text(trial), "ran at 200 Gb/s, where like links run at 400 Gb/s");
    /* Spraying gives a slow uplink as much as the others. */
    expect_first(
        simulate(LEAF_SPINE, STRIPED, "faults=[{kind: slow-link, link: leaf2-spine1, rate: 200G}]"),
        "slow-link", "leaf2", RING_S);
}

TEST(a_link_that_was_built_slow_is_found_though_it_is_in_the_bound)
{
    const Trial *trial = simulate("topology: {kind: custom, link_rate: 100G, links: [{a: gpu0, b: "
                                  "sw}, {a: gpu1, b: sw, rate: 50G}, {a: gpu2, b: sw}]}\n"
                                  "flows: [{from: 1, to: 0, size: 10MB}]\n");
    assert_near(trial_metric(trial, "flows.0.slowdown_p99"), 1, 0.01);
    expect_first(trial, "slow-link", "gpu1", wire_seconds(10e6, 100, 4096));
}

TEST(an_uplink_that_is_down_leaves_three_for_four)
{
    const Trial *trial =
        simulate(LEAF_SPINE, STRIPED, "faults=[{kind: link-down, link: leaf1-spine0}]");
    expect_first(trial, "link-down", "leaf1", RING_S / 3);
    assert_null(finding_of(trial, "oversubscribed"));
}

TEST(what_ended_the_run_comes_first_and_is_dated_when_progress_stopped)
{
    const char *incast = "flows=[{from: 1-2, to: 3, size: 1MB}]", *job = "jobs.0.gpus=4-15";
    const Trial *trial = simulate(LEAF_SPINE, NO_PFC, incast, job,
                                  "faults=[{kind: nic-stall, node: gpu9, at: 500us}]");
    assert_string_equal(trial_string(trial, "outcome"), "failed");
    expect_first(trial, "nic-stall", "gpu9", NAN);
    assert_near(trial_metric(trial, "findings.0.at_s"), 500e-6, 20e-6);
    assert_non_null(finding_of(trial, "incast"));
    trial = simulate(LEAF_SPINE, incast, job, "faults=[{kind: link-down, node: gpu9, at: 500us}]");
    expect_first(trial, "packet-loss", "gpu9", NAN);
    assert_near(trial_metric(trial, "findings.0.at_s"), 500e-6, 20e-6);
}

TEST(drops_are_blamed_on_the_nic_that_did_not_pause)
{
    const char *const faults[][2] = {{"enabled: false", "gpu2 has PFC off"},
                                     {"response_time: 40us", "gpu2 takes 40 us"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const json_t *finding =
            finding_of(simulate(INCAST, NO_ECN, "pfc={xoff: 50KB, headroom: 100KB}",
                                "nic={ack_timeout: 1ms, retries: 255}",
                                textf("overrides=[{node: gpu2, pfc: {%s}}]", faults[i][0])),
                       "packet-loss");
        assert_string_equal(string_at(finding, "where.0"), "gpu2");
        assert_contains(string_at(finding, "text"), faults[i][1]);
    }
}

TEST(a_window_of_one_packet_costs_a_round_trip_for_each)
{
    const Trial *trial = simulate(ONE_FLOW, "nic.window=4096B", "flows.0.size=4096KB");
    expect_first(trial, "small-window", "gpu1", 1000 * (4e-6 + wire_seconds(4096, 100, 4096)));
    assert_contains(first_text(trial), "nic.window");
}

TEST(half_a_bond_idle_costs_half_the_time)
{
    expect_first(simulate(BOND), "idle-bond", "gpu0", wire_seconds(0x1p26, 200, 4096));
    assert_null(finding_of(simulate(BOND, "jobs.0.queue_pairs=2"), "idle-bond"));
}

TEST(other_traffic_from_the_same_nic_is_named)
{
    const Trial *trial = simulate(
        ONE_FLOW, "topology.servers=3",
        "flows=[{name: a, from: 0, to: 1, size: 10MB}, {name: b, from: 0, to: 2, size: 10MB}]");
    expect_first(trial, "shared-nic", "gpu0", wire_seconds(10e6, 100, 4096));
}

/* The send crosses the uplinks, and the all-reduce stays within a leaf. */
#define TWO_STEPS                                                                                  \
    "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 4, oversubscription: '4:1'}\n"       \
    "jobs: [{name: t, pipeline_parallel: 2, steps: [{collective: all-reduce, size: 64MiB, group: " \
    "data}, {collective: send-recv, size: 8MiB, group: pipeline}]}]\n"

TEST(each_step_has_its_own_bound_and_cause)
{
    const Trial *trial = simulate(TWO_STEPS, NO_ECN);
    double send = wire_seconds(0x1p23, 400, 4096);
    assert_string_equal(trial_string(trial, "jobs.0.steps.0.limit"), "nic");
    assert_string_equal(trial_string(trial, "jobs.0.steps.1.limit"), "uplinks");
    assert_string_equal(trial_string(trial, "jobs.0.limit"), "uplinks");
    assert_near(trial_metric(trial, "jobs.0.steps.1.ideal_s"), 4 * send, 1e-9);
    expect_first(trial, "oversubscribed", "leaf0", 3 * send);
    assert_contains(first_text(trial), "send-recv of job t (step 2, pipeline parallelism)");
    assert_contains(first_text(trial), "The uplinks of 2 leaves");
    assert_near(trial_metric(trial, "findings.0.steps.0.step"), 1, 0);
}

TEST(throttling_is_charged_to_what_caused_the_marks)
{
    const Trial *tight = simulate(TWO_STEPS),
                *wide = simulate(TWO_STEPS, "topology.oversubscription=1:1", "routing=spray");
    expect_first(tight, "oversubscribed", "leaf0",
                 trial_metric(tight, "completion_s") - trial_metric(wide, "completion_s"));
    assert_contains(first_text(tight), "DCQCN");
    assert_null(finding_of(tight, "over-throttled"));
    assert_null(strstr(first_text(simulate(TWO_STEPS, "cc.algorithm=none")), "DCQCN"));
}

TEST(a_step_that_compute_hides_costs_nothing)
{
    const Trial *trial = simulate(TWO_STEPS, NO_ECN,
                                  "jobs.0.steps=[{collective: send-recv, size: 8MiB, group: "
                                  "pipeline, overlap: true}, {compute: 1ms}]");
    assert_string_equal(trial_string(trial, "jobs.0.steps.0.limit"), "uplinks");
    assert_string_equal(optional_string_at(trial->summary, "findings.0.text"), "");
}

TEST(a_limit_behind_a_tighter_one_wins_nothing_yet)
{
    const Trial *trial = simulate(LEAF_SPINE, STRIPED, "topology.oversubscription=2:1",
                                  "faults=[{kind: slow-nic, node: gpu5, rate: 160G}]");
    expect_first(trial, "straggler", "gpu5", RING_S / 2);
    assert_near(number_at(finding_of(trial, "oversubscribed"), "cost_s"), 0, 0);
}

TEST(collisions_are_weighed_in_bytes)
{
    /* The small flows always crowd some link. Only the two large ones can collide to any effect. */
    int collisions = 0;
    for (int seed = 1; seed <= 16; seed++) {
        const Trial *trial = simulate(
            "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 4, link_rate: 100G}\n"
            "flows: [{name: a, from: 0, to: 4, size: 10MB}, {name: b, from: 1, to: 5, size: "
            "10MB},\n"
            "        {name: small, from: 2, to: 6, size: 1KB, count: 12}]\n",
            NO_ECN, textf("seed=%d", seed));
        bool collides = trial_metric(trial, "flows.a.slowdown_p99") > 1.5;
        assert_int_equal(finding_of(trial, "ecmp-collision") != NULL, collides);
        if (collides)
            assert_near(trial_metric(trial, "findings.0.cost_s"), wire_seconds(10e6, 100, 4096),
                        30e-6);
        collisions += collides;
    }
    assert_between(collisions, 1, 15);
}

TEST(later_events_change_no_earlier_finding)
{
    static const char *const later[] = {
        "faults=[{kind: link-down, link: leaf0-spine2, at: 30ms, reroute_after: 1ms}]",
        "faults=[{kind: slow-nic, node: gpu3, rate: 1G, at: 30ms}, {kind: nic-stall, node: gpu9, "
        "at: 31ms, for: 40ms}]",
        "flows=[{from: 1-15, to: 0, size: 5MB, start: 40ms}]",
        "changes=[{at: 30ms, set: {ecn.kmin: 1KB}}]"};
    const char *flow = "flows=[{from: 0, to: 9, size: 1KB, start: 50ms}]";
    for (int seed = 1; seed <= 3; seed++) {
#define COLLIDING                                                                                  \
    LEAF_SPINE, STRIPED, "routing=ecmp", "ecn={enabled: true, kmin: 100KB}", flow,                 \
        textf("seed=%d", seed)
        const json_t *alone = summary_find(simulate(COLLIDING)->summary, "findings.0");
        require(alone);
        for (size_t i = 0; i < COUNT_OF(later); i++)
            assert_true(json_equal(
                alone, finding_of(simulate(COLLIDING, later[i]), string_at(alone, "kind"))));
    }
}

TEST(a_fault_is_charged_for_the_time_that_it_lasted)
{
    /* At half speed for 1 ms, the ring falls half a millisecond behind. */
    expect_first(simulate(LEAF_SPINE, "jobs.0.size=128MiB",
                          "faults=[{kind: slow-link, node: gpu5, rate: 200G, at: 1ms, for: 1ms}]"),
                 "slow-link", "gpu5", 0.5e-3);
}

TEST(a_fast_run_names_the_same_cause)
{
    expect_first(simulate(LEAF_SPINE, "fidelity=fast", "jobs.0.iterations=40",
                          "faults=[{kind: slow-nic, node: gpu5, rate: 200G}]"),
                 "straggler", "gpu5", 40 * RING_S);
}

TEST(a_run_far_above_its_bound_says_where_the_time_went)
{
    const Trial *trial = simulate(LEAF_SPINE, "jobs.0.size=16B");
    expect_first(trial, "latency", "gpu0",
                 trial_metric(trial, "jobs.0.jct_s") - trial_metric(trial, "jobs.0.ideal_s"));
    assert_contains(first_text(trial), "spent in the all-reduce of job job");
    trial = simulate(ONE_FLOW, "flows.0.transport=tcp", "topology.link_delay=100us");
    assert_string_equal(trial_string(trial, "findings.0.kind"), "unexplained");
    assert_contains(first_text(trial), "slow start");
}

RUN_TESTS(CASE(a_link_at_half_speed_costs_the_ring_its_time_again),
          CASE(a_link_that_was_built_slow_is_found_though_it_is_in_the_bound),
          CASE(an_uplink_that_is_down_leaves_three_for_four),
          CASE(what_ended_the_run_comes_first_and_is_dated_when_progress_stopped),
          CASE(drops_are_blamed_on_the_nic_that_did_not_pause),
          CASE(a_window_of_one_packet_costs_a_round_trip_for_each),
          CASE(half_a_bond_idle_costs_half_the_time),
          CASE(other_traffic_from_the_same_nic_is_named),
          CASE(each_step_has_its_own_bound_and_cause),
          CASE(throttling_is_charged_to_what_caused_the_marks),
          CASE(a_step_that_compute_hides_costs_nothing),
          CASE(a_limit_behind_a_tighter_one_wins_nothing_yet),
          CASE(collisions_are_weighed_in_bytes), CASE(later_events_change_no_earlier_finding),
          CASE(a_fault_is_charged_for_the_time_that_it_lasted),
          CASE(a_fast_run_names_the_same_cause),
          CASE(a_run_far_above_its_bound_says_where_the_time_went))
