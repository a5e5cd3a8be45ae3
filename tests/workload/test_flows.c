/* Tests flows: their patterns, their slowdown, and the measurement interval. */
#include "config/scenario/size_distribution.h"
#include "support/scenarios.h"
#include "support/trial.h"

#define MIXED_RATES                                                                                \
    "topology: {kind: custom, links: [{a: gpu0, b: a, rate: 100G}, {a: a, b: b, rate: 25G, "       \
    "delay: 3us},\n"                                                                               \
    "           {a: b, b: c, rate: 1.6T}, {a: c, b: gpu1, rate: 50G}]}\n"                          \
    "flows: [{from: 0, to: 1, size: 1B}]\n"

TEST(a_lone_flow_has_a_slowdown_of_exactly_one)
{
    static const int sizes[] = {1, 4095, 4096, 4097, 32769, 50000};
    for (size_t i = 0; i < 4 * COUNT_OF(sizes); i++) {
        const Trial *trial = simulate(MIXED_RATES, textf("flows.0.size=%dB", sizes[i / 4]),
                                      i & 1 ? "flows.0={from: 1, to: 0}" : "seed=1",
                                      i & 2 ? "nic.ack_every=1" : "seed=1");
        assert_near(trial_metric(trial, "flows.0.slowdown_p99"), 1, 0);
    }
}

TEST(a_sprayed_flow_is_measured_against_all_its_links)
{
    const Trial *trial =
        simulate("topology: {kind: leaf-spine, servers: 2, leaf_downlinks: 1, uplink_rate: 100G}\n"
                 "routing: spray\nflows: [{from: 0, to: 1, size: 4MB}]\n");
    assert_between(trial_metric(trial, "flows.0.fct_max_s"), wire_seconds(4e6, 400, 4096),
                   1.2 * wire_seconds(4e6, 400, 4096));
    assert_between(trial_metric(trial, "flows.0.slowdown_p99"), 1, 1.02);
}

TEST(listed_sets_give_every_pair_but_self)
{
    assert_int_equal(
        build(INCAST, "flows.0={from: 0-3, to: 2-5, count: 2}")->sim->workload.flows.list.count,
        2 * (16 - 2));
    assert_int_equal(build(INCAST, "flows.0.from=all")->sim->workload.flows.list.count, 8);
}

TEST(a_permutation_pairs_each_gpu_with_another)
{
    for (int seed = 1; seed <= 20; seed++) {
        const Flows *flows =
            &build(INCAST, "flows=[{pattern: permutation, size: 1KB}]", textf("seed=%d", seed))
                 ->sim->workload.flows;
        unsigned senders = 0, receivers = 0;
        assert_int_equal(flows->list.count, 9);
        for (const Flow *flow = flows->list.items; flow < flows->list.items + 9; flow++) {
            assert_int_not_equal(flow->from, flow->to);
            senders |= 1U << flow->from;
            receivers |= 1U << flow->to;
        }
        assert_int_equal(senders & receivers, 0x1ff);
    }
    assert_contains(refusal(INCAST, "flows.0.pattern=permutation"), "from has 8 and to has 1");
}

TEST(poisson_traffic_offers_its_load)
{
    const Trial *trial = simulate(INCAST, "flows=[{pattern: poisson, load: 30%, duration: 2ms, "
                                          "start: 1ms, sizes: [[0, 0], [20KB, 1]]}]");
    /* 6750 flows are expected; four standard deviations are 5% of the count and 6% of the bytes. */
    double bytes = 9 * 0.3 * 12.5e9 * 2e-3;
    assert_near(trial_metric(trial, "flows.0.count"), bytes / 10e3, 0.05 * bytes / 10e3);
    assert_near(trial_metric(trial, "totals.network_bytes"), bytes, 0.06 * bytes);
    assert_near(trial_metric(trial, "flows.0.finished"), trial_metric(trial, "flows.0.count"), 0);
    assert_between(trial_metric(trial, "simulated_s"), 2.99e-3, 3.05e-3);
}

TEST(timed_flows_give_goodput_and_fairness_while_measured)
{
    const Trial *trial =
        simulate(INCAST, NO_ECN, "flows.0.duration=2ms", "measure={from: 1ms, to: 2ms}");
    assert_string_equal(trial_string(trial, "outcome"), "completed");
    assert_near(trial_metric(trial, "flows.0.goodput_Gbps"), 100.0 * 4096 / 4178, 0.04);
    assert_between(trial_metric(trial, "flows.0.fairness"), 0.995, 1);

    /* One sender has three of the four flows, and PFC shares by port: 1/2, and 1/6 three times. */
    write_file("rows.csv",
               "from,to,size_bytes\n1,0,30000000\n2,0,10000000\n2,0,10000000\n2,0,10000000\n");
    trial = simulate(INCAST, NO_ECN, "flows=[{file: rows.csv}]", "measure={from: 1ms, to: 4ms}");
    assert_near(trial_metric(trial, "flows.0.fairness"), 1 / (4 * (0.25 + 3.0 / 36)), 0.02);
}

TEST(the_measurement_interval_excludes_earlier_traffic)
{
    const char *flows =
        "flows=[{from: 1-8, to: 0, size: 200KB}, {from: 1, to: 0, duration: 1ms, start: 1ms}]";
    assert_between(trial_metric(simulate(INCAST, NO_ECN, flows), "totals.queue_p99_bytes"), 1e6,
                   1.4e6);
    const Trial *late = simulate(INCAST, NO_ECN, flows, "measure.from=1ms");
    assert_near(trial_metric(late, "totals.queue_p99_bytes"), 0, 0);
    assert_true(isnan(trial_metric(late, "flows.0.fct_mean_s")));
    assert_true(
        isnan(trial_metric(simulate(INCAST, flows, "measure.from=1s"), "flows.1.goodput_Gbps")));
}

TEST(too_many_flows_are_refused_before_they_are_made)
{
    assert_contains(
        refusal(INCAST, "flows=[{pattern: poisson, load: 1, duration: 100s, sizes: 1KB}]"),
        "over the limit");
    assert_contains(refusal(INCAST, "flows.0={to: 0-8, count: 1000000}"), "over the limit");
}

TEST(bundled_distributions_have_their_means_and_bins_do_not_move_with_the_seed)
{
    static const struct {
        const char *name;
        double mean;
    } bundled[] = {{"websearch", 1.7e6}, {"hadoop", 120e3}, {"storage", 41e3}, {"rpc", 3e3}};
    const char *yaml = "topology: {kind: star, servers: 2}\nflows: [{pattern: poisson, load: 10%, "
                       "duration: 100us, sizes: websearch}]\n";
    for (size_t i = 0; i < COUNT_OF(bundled); i++)
        assert_near(size_distribution_mean(&build(yaml, textf("flows.0.sizes=%s", bundled[i].name))
                                                ->scenario.settings.flows.items->sizes),
                    bundled[i].mean, 0.03 * bundled[i].mean);
    for (int seed = 1; seed <= 3; seed++) {
        const Trial *trial = simulate(yaml, textf("seed=%d", seed));
        assert_int_equal(json_array_size(summary_find(trial->summary, "flows.0.slowdown_by_size")),
                         6);
        assert_int_equal(trial_metric(trial, "flows.0.slowdown_by_size.10KB.up_to_bytes"), 10000);
    }
    assert_contains(refusal(yaml, "flows.0.size_bins=[1MB, 1KB]"), "above the one before");
}

TEST(each_incast_draws_its_own_receiver_and_senders)
{
#define INCASTS                                                                                    \
    "topology: {kind: star, servers: 16}\nflows: [{pattern: incast, senders: 5, size: 1KB, "       \
    "repeat: 40, every: 10us}]\n"
    const Flows *flows = &build(INCASTS)->sim->workload.flows;
    assert_int_equal(flows->list.count, 200);
    unsigned receivers = 0;
    for (size_t i = 0; i < 200; i += 5) {
        unsigned ends = 1U << flows->list.items[i].to;
        receivers |= ends;
        for (const Flow *flow = &flows->list.items[i]; flow < &flows->list.items[i + 5]; flow++) {
            assert_true(flow->to == flows->list.items[i].to &&
                        flow->start == (Time)i * 2 * MICROSECOND);
            ends |= 1U << flow->from;
        }
        assert_int_equal(__builtin_popcount(ends), 6);
    }
    assert_true(__builtin_popcount(receivers) > 8);
    assert_contains(refusal(INCASTS, "flows.0.senders=16"), "only 15 GPUs besides");
    assert_contains(refusal(ONE_FLOW, "flows.0.repeat=2"), "needs every");
}

RUN_TESTS(CASE(a_lone_flow_has_a_slowdown_of_exactly_one),
          CASE(a_sprayed_flow_is_measured_against_all_its_links),
          CASE(listed_sets_give_every_pair_but_self),
          CASE(a_permutation_pairs_each_gpu_with_another), CASE(poisson_traffic_offers_its_load),
          CASE(timed_flows_give_goodput_and_fairness_while_measured),
          CASE(the_measurement_interval_excludes_earlier_traffic),
          CASE(too_many_flows_are_refused_before_they_are_made),
          CASE(bundled_distributions_have_their_means_and_bins_do_not_move_with_the_seed),
          CASE(each_incast_draws_its_own_receiver_and_senders))
