/* Tests the effect of each kind of fault, of the PFC watchdog, and of changes during a run. */
#include "support/scenarios.h"
#include "support/trial.h"

#define TWO_LEAVES "topology={kind: leaf-spine, servers: 4, leaf_downlinks: 2}"
#define STALL "faults=[{kind: nic-stall, node: gpu0, at: 10us, for: 20ms}]"
#define LONG_FLOW "flows.0.size=10MB"
#define QUICK_RETRIES "nic={ack_timeout: 1ms, retries: 255}"

static double max_fct(const Trial *trial)
{
    return trial_metric(trial, "flows.0.fct_max_s");
}

TEST(a_stalled_nic_pauses_for_as_long_as_it_is_stalled)
{
    const Trial *trial = simulate(ONE_FLOW, NO_ECN, STALL);
    assert_near(max_fct(trial), 20e-3 + wire_seconds(1e6, 100, 4096), 15e-6);
    const Counters *at_switch = &port_between(trial, "sw0", "gpu0", 3)->counters;
    assert_int_equal(at_switch->pauses, 1);
    assert_near(seconds_of(at_switch->rx_pause_duration), 20e-3, 5e-6);
    /* XOFF is refreshed after half of 65,535 quanta, which is 167.8 us at 100G. The last frame is
     * the XON. */
    assert_int_equal(at_switch->rx_pause, 120 + 1);
    assert_int_equal(counter_total(trial, drops), 0);
}

TEST(a_nics_stall_timeout_ends_its_pauses)
{
    const Trial *trial = simulate(ONE_FLOW, STALL, QUICK_RETRIES, "nic.stall_timeout=2ms");
    assert_near(seconds_of(port_between(trial, "sw0", "gpu0", 3)->counters.rx_pause_duration), 2e-3,
                1e-6);
    assert_true(counter_total(trial, drops_by[DROP_NIC_FULL]) > 0);
    assert_string_equal(trial_string(trial, "outcome"), "completed");
}

TEST(a_slow_nic_is_slow_both_ways_and_loses_nothing)
{
    for (int gpu = 0; gpu < 2; gpu++) {
        const Trial *trial = simulate(ONE_FLOW, NO_ECN, LONG_FLOW,
                                      textf("faults=[{kind: slow-nic, node: %d, rate: 20G}]", gpu));
        assert_near(max_fct(trial), wire_seconds(10e6, 20, 4096), 10e-6);
        assert_int_equal(counter_total(trial, pauses) > 0, gpu == 0);
        assert_int_equal(counter_total(trial, drops), 0);
    }
    /* In its 1 ms at the slow rate, the NIC sends what would have taken 0.2 ms. */
    assert_near(max_fct(simulate(ONE_FLOW, LONG_FLOW,
                                 "faults=[{kind: slow-nic, node: gpu1, rate: 20G, for: 1ms}]")),
                wire_seconds(10e6, 100, 4096) + 0.8e-3, 10e-6);
}

TEST(a_slow_gpu_stretches_the_compute_that_it_overlaps)
{
    const char *job = "jobs.0={size: 1KB, compute: 4ms}";
    double healthy = trial_metric(simulate(LEAF_SPINE, job), "jobs.0.jct_s");
    assert_near(
        trial_metric(simulate(LEAF_SPINE, job, "faults=[{kind: slow-gpu, node: gpu3, factor: 3}]"),
                     "jobs.0.jct_s"),
        healthy + 8e-3, 10e-6);
    assert_near(trial_metric(
                    simulate(LEAF_SPINE, job,
                             "faults=[{kind: slow-gpu, node: gpu3, factor: 4, at: 1ms, for: 2ms}]"),
                    "jobs.0.jct_s"),
                healthy + 1.5e-3, 10e-6);
}

TEST(a_link_that_is_down_loses_packets_until_routes_settle)
{
    const char *flows = "flows=[{from: 0, to: 2, duration: 3ms, count: 16, rate: 2G}]";
    const Trial *trial =
        simulate(ONE_FLOW, TWO_LEAVES, flows, QUICK_RETRIES,
                 "faults=[{kind: link-down, link: leaf0-spine0, at: 1ms, reroute_after: 500us}]");
    assert_string_equal(trial_string(trial, "outcome"), "completed");
    const Counters *dead = &port_between(trial, "leaf0", "spine0", 3)->counters;
    /* The link carried its flows for 1 ms, and then dropped their packets for half as long. */
    assert_near(dead->drops_by[DROP_LINK_DOWN], dead->tx_packets / 2.0,
                0.05 * (double)dead->tx_packets);
    assert_between(dead->first_drop, MILLISECOND, MILLISECOND + 20 * MICROSECOND);

    trial =
        simulate(ONE_FLOW, TWO_LEAVES, flows, "faults=[{kind: link-down, link: [leaf0, spine0]}]");
    assert_int_equal(counter_total(trial, drops), 0);
    assert_int_equal(port_between(trial, "spine0", "leaf1", 3)->counters.tx_packets, 0);
}

TEST(traffic_detours_and_comes_back)
{
    const char *ring = "topology={kind: ring, switches: 4, servers: 4}";
    const Trial *trial =
        simulate(ONE_FLOW, ring, QUICK_RETRIES, "flows.0={duration: 3ms, rate: 10G}",
                 "faults=[{kind: link-down, link: sw0-sw1, at: 1ms, for: 1ms, reroute_after: 0s}]");
    double around = (double)port_between(trial, "sw2", "sw3", 3)->counters.tx_bytes;
    assert_near(8 * around / 10e9, 1e-3, 20e-6);
    assert_string_equal(trial_string(trial, "outcome"), "completed");
}

TEST(a_gpu_with_two_links_moves_to_the_other)
{
    const char *twice = "topology={kind: custom, links: [{a: gpu0, b: a-1}, {a: gpu1, b: a-1}, {a: "
                        "gpu0, b: b}, {a: gpu1, b: b}]}";
    const Trial *trial =
        simulate(ONE_FLOW, twice, QUICK_RETRIES, "flows.0.count=8",
                 "faults=[{kind: link-down, link: a-1-gpu1, at: 20us, reroute_after: 10us}]");
    assert_string_equal(trial_string(trial, "outcome"), "completed");
    assert_true(counter_total(trial, drops) > 0);
}

TEST(a_flow_from_an_unreachable_gpu_fails)
{
    const Trial *trial = simulate(ONE_FLOW, TWO_LEAVES, "flows.0.from=2",
                                  "faults=[{kind: link-down, node: [spine0, spine1]}]");
    assert_string_equal(trial_string(trial, "outcome"), "failed");
    assert_int_equal(counter_total(trial, drops), counter_total(trial, drops_by[DROP_NO_ROUTE]));
}

TEST(only_some_parallel_links_can_fail)
{
    const Trial *trial =
        simulate(ONE_FLOW, TWO_LEAVES, "topology={spines: 1, leaf_uplinks: 4, uplink_rate: 20G}",
                 "routing=spray", NO_ECN, LONG_FLOW, "flows.0.from=2",
                 "faults=[{kind: link-down, link: leaf1-spine0, count: 2}]");
    assert_near(max_fct(trial), wire_seconds(10e6, 40, 4096), 20e-6);
}

TEST(loss_is_confined_to_its_link_and_time)
{
    const Trial *trial = simulate(
        ONE_FLOW, QUICK_RETRIES, "flows.0={duration: 3ms, rate: 10G}",
        "faults=[{kind: packet-loss, link: gpu1-sw0, probability: 100%, at: 1ms, for: 100us}]");
    assert_near(port_between(trial, "sw0", "gpu1", 3)->counters.drops, 100e-6 * 10e9 / 8 / 4178, 1);
    assert_int_equal(port_between(trial, "gpu0", "sw0", 3)->counters.drops, 0);
}

TEST(a_packet_goes_round_a_loop_until_its_ttl_runs_out)
{
    const Trial *trial = simulate(ONE_FLOW, TWO_LEAVES, "flows.0={from: 2, size: 1KB}",
                                  "nic.retries=0", "framing.ttl=10",
                                  "faults=[{kind: route, node: leaf1, to: 0, via: spine0}, {kind: "
                                  "route, node: spine0, to: 0, via: leaf1}]");
    assert_int_equal(counter_total(trial, drops_by[DROP_TTL]), 1);
    assert_int_equal(counter_total(trial, tx_packets), 1 + 9);
    /* A loop on the route to gpu0 does not affect gpu1, on the same leaf. */
    assert_string_equal(
        trial_string(simulate(ONE_FLOW, TWO_LEAVES, "flows.0={from: 2, to: 1}",
                              "faults=[{kind: route, node: [spine0, spine1], to: 0, via: leaf1}]"),
                     "outcome"),
        "completed");
}

TEST(one_long_storm_is_one_trip_and_one_restore)
{
    static const char *const actions[] = {"drop", "forward", "alert"};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        const Trial *trial =
            simulate(ONE_FLOW, STALL, QUICK_RETRIES, LONG_FLOW, "flows.0.rate=1G",
                     textf("pfc.watchdog={detect: 1ms, restore: 50us, action: %s}", actions[i]));
        const Counters *port = &port_between(trial, "sw0", "gpu0", 3)->counters;
        assert_int_equal(counter_total(trial, watchdog_trips), 1);
        assert_int_equal(port->watchdog_restores, 1);
        assert_near(seconds_of(port->rx_pause_duration), i == 2 ? 20e-3 : 1e-3, 5e-6);
        assert_int_equal(port->drops > 0, i == 0);
        assert_int_equal(counter_total(trial, drops_by[DROP_NIC_FULL]) > 0, i == 1);
        assert_string_equal(trial_string(trial, "outcome"), "completed");
    }
}

TEST(congestion_that_drains_does_not_trip_the_watchdog)
{
    const Trial *trial =
        simulate(INCAST, NO_ECN, "topology={kind: leaf-spine, leaf_downlinks: 3, leaf_uplinks: 1}",
                 "pfc.watchdog.detect=100us");
    assert_between(
        seconds_of(port_between(trial, "leaf1", "spine0", 3)->counters.rx_pause_duration), 500e-6,
        1);
    assert_int_equal(counter_total(trial, watchdog_trips), 0);
}

TEST(a_watchdog_can_be_for_some_switches_or_none)
{
    const char *on = "pfc.watchdog.detect=1ms";
    assert_int_equal(
        counter_total(simulate(ONE_FLOW, STALL, on, "pfc.watchdog=none"), watchdog_trips), 0);
    assert_int_equal(counter_total(simulate(ONE_FLOW, STALL, on,
                                            "overrides=[{node: sw0, pfc: {watchdog: none}}]"),
                                   watchdog_trips),
                     0);
    assert_int_equal(
        counter_total(simulate(ONE_FLOW, STALL, on,
                               "overrides=[{node: sw0, pfc: {watchdog: {action: alert}}}]"),
                      watchdog_trips),
        1);
}

TEST(changes_take_effect_at_their_time)
{
    const char *flows = "flows.0={duration: 4ms}";
    const Trial *before = simulate(INCAST, NO_ECN, flows, "stop=1ms");
    const char *changes = "changes=[{at: 2ms, set: {ecn: {enabled: false}}}, {at: 1ms, set: "
                          "{ecn.enabled: true, ecn.kmin: 1KB}}]";
    assert_string_equal(
        trial_string(simulate(INCAST, NO_ECN, flows, changes, "stop=1ms"), "digest"),
        trial_string(before, "digest"));
    int64_t marks = counter_total(simulate(INCAST, NO_ECN, flows, changes, "stop=2ms"), ecn_marks);
    assert_true(marks > 0);
    assert_int_equal(counter_total(simulate(INCAST, NO_ECN, flows, changes), ecn_marks), marks);
}

TEST(pfc_can_be_turned_on_and_off)
{
    const char *flows = "flows.0={duration: 2ms}";
    const Trial *trial = simulate(INCAST, NO_ECN, NO_PFC, flows, QUICK_RETRIES,
                                  "changes=[{at: 5us, set: {pfc.enabled: true}}]");
    assert_int_equal(counter_total(trial, drops), 0);
    assert_true(counter_total(trial, pauses) > 0);
    trial = simulate(INCAST, NO_ECN, flows, QUICK_RETRIES,
                     "changes=[{at: 1ms, set: {pfc.enabled: false}}]");
    assert_between(port_between(trial, "sw0", "gpu0", 3)->counters.first_drop, MILLISECOND,
                   1.1 * MILLISECOND);
    const Results *results = &trial->sim->results;
    assert_between(results->pauses.items[results->pauses.count - 1].end, 0, MILLISECOND);
    /* Each of eight ports fills to the static threshold, plus what arrives in its headroom. */
    trial =
        simulate(INCAST, NO_ECN, "pfc.xoff=50KB", "changes=[{at: 100us, set: {pfc.xoff: 500KB}}]");
    assert_between(trial_metric(trial, "totals.peak_queue_bytes"), 8 * 500e3, 8 * 570e3);
}

TEST(invalid_faults_and_changes_are_refused)
{
    static const char *const cases[][2] = {
        {"faults=[{kind: nic-stall, node: sw0}]", "sw0 is a switch"},
        {"faults=[{kind: nic-stall, node: gpu9}]", "no node 'gpu9'"},
        {"faults=[{kind: nic-stall}]", "say where it is"},
        {"faults=[{kind: slow-nic, node: gpu0}]", "rate is missing"},
        {"faults=[{kind: slow-gpu, node: gpu0, factor: 0.5}]", "out of range"},
        {"faults=[{kind: link-down, link: gpu0-gpu1}]", "gpu0 has no link to gpu1"},
        {"faults=[{kind: link-down, link: gpu0}]", "name its two ends"},
        {"faults=[{kind: link-down, link: gpu0-sw0, count: 2}]", "only 1 such"},
        {"faults=[{kind: route, node: sw0, to: 0, via: gpu1}]", "GPUs do not forward"},
        {"faults=[{kind: route, node: sw0, to: 7, via: gpu1}]", "no GPU 7"},
        {"pfc.watchdog={restore: 1ms}", "off without detect"},
        {"changes=[{at: 1ms, set: {nic.mtu: 1500}}]", "cannot change during a run"},
        {"changes=[{at: 1ms, set: {pfc: {headroom: 1KB}}}]", "cannot change during a run"},
        {"changes=[{at: 1ms, set: {ecn.kmni: 1KB}}]", "did you mean 'kmin'"},
        {"changes=[{at: 1ms, set: {ecn.kmin: 9MB}}]", "is above ecn.kmax"},
        {"changes=[{at: 1ms, set: 5}]", "give keys and values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal(ONE_FLOW, cases[i][0]), cases[i][1]);
}

TEST(the_trace_interval_does_not_move_a_watchdog_drop)
{
    const char *scenario = "topology: {kind: star, servers: 2}\n"
                           "pfc: {watchdog: {detect: 20us}}\n"
                           "flows: [{from: 1, to: 0, size: 100MB}]\n"
                           "faults: [{kind: nic-stall, node: gpu0, at: 10us}]\n"
                           "stop: 100us\n";
    const Trial *on_oracle = simulate_on(scratch_oracle(), scenario);
    assert_true(trial_metric(on_oracle, "totals.drops") > 0);
    for (int interval = 50; interval < 6000; interval *= 3)
        assert_string_equal(
            trial_string(simulate(scenario, textf("trace.interval=%dns", interval)), "digest"),
            trial_string(on_oracle, "digest"));
}

TEST(a_slow_link_runs_at_its_rate_for_as_long_as_it_is_slow)
{
    const Trial *trial =
        simulate(ONE_FLOW, NO_ECN, LONG_FLOW,
                 "faults=[{kind: slow-link, link: sw0-gpu0, rate: 25G, at: 100us, for: 400us}]");
    assert_near(max_fct(trial), wire_seconds(10e6, 100, 4096) + 300e-6, 10e-6);
    assert_int_equal(counter_total(trial, drops), 0);
    assert_contains(refusal(ONE_FLOW, "faults=[{kind: slow-link, node: gpu0, rate: 100G}]"),
                    "runs at 100 Gb/s already");
}

RUN_TESTS(CASE(a_stalled_nic_pauses_for_as_long_as_it_is_stalled),
          CASE(a_nics_stall_timeout_ends_its_pauses),
          CASE(a_slow_nic_is_slow_both_ways_and_loses_nothing),
          CASE(a_slow_gpu_stretches_the_compute_that_it_overlaps),
          CASE(a_link_that_is_down_loses_packets_until_routes_settle),
          CASE(traffic_detours_and_comes_back), CASE(a_gpu_with_two_links_moves_to_the_other),
          CASE(a_flow_from_an_unreachable_gpu_fails), CASE(only_some_parallel_links_can_fail),
          CASE(loss_is_confined_to_its_link_and_time),
          CASE(a_packet_goes_round_a_loop_until_its_ttl_runs_out),
          CASE(one_long_storm_is_one_trip_and_one_restore),
          CASE(congestion_that_drains_does_not_trip_the_watchdog),
          CASE(a_watchdog_can_be_for_some_switches_or_none),
          CASE(changes_take_effect_at_their_time), CASE(pfc_can_be_turned_on_and_off),
          CASE(invalid_faults_and_changes_are_refused),
          CASE(the_trace_interval_does_not_move_a_watchdog_drop),
          CASE(a_slow_link_runs_at_its_rate_for_as_long_as_it_is_slow))
