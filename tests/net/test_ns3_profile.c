/* Tests each of the settings that together reproduce the behaviour of the ns-3 RDMA simulator. */
#include "support/scenarios.h"
#include "support/trial.h"

#define MARK_ALL "ecn={kmin: 0, kmax: 0}"

static const Sender *first_sender(const Trial *trial)
{
    return trial->sim->workload.transport.senders;
}

TEST(framing_sets_the_time_on_the_wire)
{
    Trial *trial =
        simulate(ONE_FLOW, "framing={header: 48B, ack: 60B, gap: 0B}", "nic.payload=1000B");
    assert_near(trial_metric(trial, "flows.0.fct_max_s"), (1001 * 1048 + 2 * 60) * 8 / 100e9 + 4e-6,
                1e-12);
    assert_near(trial_metric(trial, "flows.0.slowdown_p99"), 1, 1e-9);
}

TEST(an_echo_on_acks_slows_senders_without_cnps)
{
    Trial *trial = simulate(INCAST, "cc={feedback: ack, cnp_interval: 0s}");
    assert_true(trial_metric(trial, "totals.ecn_marks") > 0);
    assert_int_equal(counter_total(trial, rp_cnp_handled), counter_total(trial, ecn_marks));
    assert_int_equal(port_between(trial, "gpu0", "sw0", 6)->counters.tx_packets, 0);
    assert_true(counter_total(trial, pauses) < counter_total(simulate(INCAST, NO_ECN), pauses) / 2);
}

TEST(only_listed_priorities_are_marked)
{
    assert_int_equal(counter_total(simulate(INCAST, MARK_ALL, "ecn.priorities=[4]"), ecn_marks), 0);
}

TEST(a_window_can_be_the_bandwidth_delay_product)
{
    const char *two_leaves = "topology={kind: leaf-spine, servers: 4, leaf_downlinks: 2}";
    /* On two hops the window is a round trip of 4 us plus 2 x 4096 B. On four hops it is twice
     * that. */
    assert_int_equal(first_sender(build(ONE_FLOW, two_leaves, "nic.window_bdp=path"))->window,
                     50000 + 2 * 4096);
    assert_int_equal(first_sender(build(ONE_FLOW, two_leaves, "nic.window_bdp=largest"))->window,
                     100000 + 4 * 4096);
    const char *two_paths = "topology={kind: custom, links: [{a: gpu0, b: near}, {a: gpu1, b: "
                            "near}, {a: gpu0, b: far, delay: 5us}, {a: gpu1, b: far, delay: 5us}]}";
    for (int seed = 1; seed <= 4; seed++)
        assert_int_equal(first_sender(build(ONE_FLOW, two_paths, "nic.window_bdp=largest",
                                            textf("seed=%d", seed)))
                             ->window,
                         250000 + 2 * 4096);
}

TEST(a_window_can_follow_the_rate)
{
    /* A quarter of the window is three packets. A round trip is 4 us plus the serialization times
     * of two packets and two ACKs. */
    Trial *trial =
        simulate(ONE_FLOW, "flows.0={rate: 25G, size: 12MB}",
                 "nic={window: 48KiB, window_follows_rate: true, pacing: none, ack_every: 1}");
    assert_near(trial_metric(trial, "flows.0.goodput_Gbps"),
                3 * 4096 * 8 / (4000 + 2 * (4178 + 86) * 0.08), 0.05);
    trial = simulate(INCAST, MARK_ALL, "flows.0.size=400KB",
                     "nic={window: 100KB, window_follows_rate: true, ack_every: 64}");
    assert_string_equal(trial_string(trial, "outcome"), "completed");
}

TEST(a_fixed_gap_outlasts_a_rise_in_the_rate)
{
    /* The first CNP cuts the rate to 1 Mb/s, at which the gap between packets is 33 ms. The rate
     * recovers within 1 ms. */
    const char *cc =
        "cc={first_cnp_rate: 1Mbps, increase_period: 1us, additive_step: 1G, hyper_step: 1G}";
    const char *flows = "flows.0={from: 1-2, size: 200KB}";
    assert_between(trial_metric(simulate(INCAST, MARK_ALL, cc, flows), "flows.0.fct_max_s"), 0,
                   0.002);
    assert_between(trial_metric(simulate(INCAST, MARK_ALL, cc, flows, "nic.pacing=fixed"),
                                "flows.0.fct_max_s"),
                   0.033, 1);
}

TEST(headroom_can_be_shared_by_a_ports_priorities)
{
    const char *pfc = "pfc={priorities: [3, 4, 5], headroom_bdp: 3, reserved: 4KB}";
    assert_int_equal(build(ONE_FLOW, pfc)->sim->results.nodes.items[2].headroom,
                     2 * (3 * 37500 + 4000));
    assert_int_equal(
        build(ONE_FLOW, pfc, "pfc.headroom_per=port")->sim->results.nodes.items[2].headroom,
        2 * (37500 + 4000));
}

TEST(a_pause_that_never_expires_is_never_renewed)
{
    /* Draining the resume offset at an eighth of 100G takes twice as long as the 168 us after which
     * a pause is renewed. */
    const char *pfc = "pfc={xoff: 600KB, resume_offset: 550KB}";
    Trial *renewed = simulate(INCAST, NO_ECN, pfc),
          *endless = simulate(INCAST, NO_ECN, pfc, "pfc.expires=false");
    assert_true(counter_total(renewed, tx_pause) > 2 * counter_total(renewed, pauses));
    assert_int_equal(counter_total(endless, tx_pause), 2 * counter_total(endless, pauses));
    assert_int_equal(counter_total(endless, drops), 0);
}

TEST(acks_can_leave_a_paused_nic)
{
    /* gpu1 is paused nearly all the time, and its ACKs are what the small flow waits for. */
    const char *flows = "flows=[{from: 1-7, to: 0, size: 4MB}, {name: small, from: 8, to: 1, size: "
                        "40KB, start: 500us}]";
    const char *pfc = "pfc={xoff: 400KB, xon: 0}",
               *window = "overrides=[{node: gpu8, nic: {window: 1B}}]";
    assert_between(
        trial_metric(simulate(INCAST, NO_ECN, pfc, flows, window), "flows.small.fct_max_s"), 200e-6,
        1);
    assert_between(trial_metric(simulate(INCAST, NO_ECN, pfc, flows, window, "nic.ack_queue=cnp"),
                                "flows.small.fct_max_s"),
                   0, 100e-6);
}

TEST(a_lossy_link_loses_its_share)
{
    Trial *trial = simulate(ONE_FLOW, "topology.link_loss=1%", "flows.0.size=40MB",
                            "nic={ack_timeout: 50us, retries: 255}");
    double expected = 0.01 * trial_metric(trial, "totals.packet_hops");
    assert_near(counter_total(trial, drops_by[DROP_LINK_ERROR]), expected, 4 * sqrt(expected));
    assert_string_equal(trial_string(trial, "outcome"), "completed");
}

TEST(queue_pairs_can_be_round_robin_whatever_their_priority)
{
    const char *flows =
        "flows=[{from: 1, to: 0, size: 1MB, count: 3}, {from: 1, to: 2, size: 1MB, priority: 4}]";
    assert_near(trial_metric(simulate(INCAST, flows), "flows.1.fct_max_s"),
                2 * wire_seconds(1e6, 100, 4096), 8e-6);
    assert_near(
        trial_metric(simulate(INCAST, flows, "nic.arbitration=queue-pair"), "flows.1.fct_max_s"),
        4 * wire_seconds(1e6, 100, 4096), 8e-6);
}

TEST(an_uncounted_priority_outgrows_the_buffer)
{
    Trial *trial = simulate(INCAST, NO_ECN, "flows.0.priority=0", "switch.uncounted=[0]");
    assert_int_equal(counter_total(trial, drops), 0);
    assert_near(trial_metric(trial, "totals.peak_queue_bytes"), 7 * 4e6 * 4158 / 4096, 1e4);
}

TEST(the_automatic_timeout_suits_the_links)
{
    const char *yaml = "extends: ns3-hpcc\n" ONE_FLOW;
    assert_int_equal(build(yaml)->sim->network.hosts->nics->settings->ack_timeout,
                     67032 * MICROSECOND);
    assert_int_equal(
        build(yaml, "topology.link_loss=1e-6")->sim->network.hosts->nics->settings->ack_timeout,
        2032 * MICROSECOND);
}

TEST(slowdown_is_given_by_size)
{
    Trial *trial = simulate(
        INCAST, NO_ECN,
        "flows=[{csv: \"from,to,size_bytes,start_s\\n1,0,1000,0\\n1,0,4e6,1\\n2,0,4e6,1\"}]");
    assert_int_equal(trial_metric(trial, "flows.0.slowdown_by_size.0.up_to_bytes"), 1000);
    assert_near(trial_metric(trial, "flows.0.slowdown_by_size.0.p99"), 1, 1e-9);
    assert_int_equal(trial_metric(trial, "flows.0.slowdown_by_size.1.up_to_bytes"), 10000000);
    assert_int_equal(trial_metric(trial, "flows.0.slowdown_by_size.1.count"), 2);
    assert_near(trial_metric(trial, "flows.0.slowdown_by_size.1.mean"), 2, 0.03);
}

TEST(traces_begin_with_the_traffic)
{
    Trial *early = simulate(INCAST, NO_ECN), *late = simulate(INCAST, NO_ECN, "flows.0.start=2s");
    assert_int_equal(late->sim->results.time_series.origin, 2 * SECOND);
    assert_int_equal(late->sim->results.time_series.interval,
                     early->sim->results.time_series.interval);
}

TEST(external_node_ids_must_be_distinct)
{
    assert_contains(
        refusal(
            ONE_FLOW,
            "topology={kind: custom, links: [{a: gpu0, b: gpu1}], nodes: [{name: gpu0, id: 1}]}"),
        "both have the id 1");
}

TEST(alpha_doubles_with_a_ports_rate_unless_it_is_given)
{
#define FASTER_UPLINKS                                                                             \
    "extends: ns3-hpcc\ntopology: {kind: leaf-spine, servers: 8, leaf_downlinks: 4, link_rate: "   \
    "100G, uplink_rate: 400G}\nflows: [{from: 0, to: 7, size: 1KB}]\n"
    const Fabric *scaled = &build(FASTER_UPLINKS)->sim->topology.fabric,
                 *given = &build(FASTER_UPLINKS, "pfc.alpha=1/4")->sim->topology.fabric;
    for (uint32_t i = 0; i < scaled->port_count; i++) {
        assert_near(scaled->ports[i].settings->pfc.alpha,
                    scaled->ports[i].rate == 400 * GBPS ? 0.5 : 0.125, 0);
        assert_near(given->ports[i].settings->pfc.alpha, 0.25, 0);
    }
}

RUN_TESTS(CASE(framing_sets_the_time_on_the_wire), CASE(an_echo_on_acks_slows_senders_without_cnps),
          CASE(only_listed_priorities_are_marked),
          CASE(a_window_can_be_the_bandwidth_delay_product), CASE(a_window_can_follow_the_rate),
          CASE(a_fixed_gap_outlasts_a_rise_in_the_rate),
          CASE(headroom_can_be_shared_by_a_ports_priorities),
          CASE(a_pause_that_never_expires_is_never_renewed), CASE(acks_can_leave_a_paused_nic),
          CASE(a_lossy_link_loses_its_share),
          CASE(queue_pairs_can_be_round_robin_whatever_their_priority),
          CASE(an_uncounted_priority_outgrows_the_buffer),
          CASE(the_automatic_timeout_suits_the_links), CASE(slowdown_is_given_by_size),
          CASE(traces_begin_with_the_traffic), CASE(external_node_ids_must_be_distinct),
          CASE(alpha_doubles_with_a_ports_rate_unless_it_is_given))
