/* Tests of each algorithm by scripted feedback. The curves are worked out by hand from the rules in
 * docs/transports.md. DCQCN's are in test_cc.c. */
#include "algorithms/built_in.h"
#include "support/scripted_sender.h"

TEST(hpcc_scales_its_reference_by_the_load_once_a_round)
{
    ScriptedSender *hpcc = scripted_sender("cc={algorithm: hpcc, additive_step: 1G}");
    ack_at(hpcc, 10, .acked_packets = 1, .sent_packets = 100, ONE_HOP(5, 0, 125000));
    assert_rate(hpcc, 100); /* the first only records */
    /* A full link, and the lesser queue is one product: a load of 2, for half a round trip. */
    ack_at(hpcc, 15, .acked_packets = 50, .sent_packets = 150, ONE_HOP(10, 62500, 250000));
    assert_rate(hpcc, 100 * 0.95 / 1.5 + 1);
    /* A load of 3 for a whole round trip, from the same reference. This ends the round. */
    ack_at(hpcc, 25, .acked_packets = 101, .sent_packets = 200, ONE_HOP(20, 187500, 250000));
    double reference = 100 * 0.95 / 3 + 1;
    assert_rate(hpcc, reference);
    assert_window(hpcc, 41000); /* 40,833 B, in whole packets */
    ack_at(hpcc, 35, .acked_packets = 150, .sent_packets = 220, ONE_HOP(30, 250000, 0));
    assert_rate(hpcc, reference * 0.95 / 0.5 + 1);
}

TEST(hpcc_only_adds_for_some_rounds_below_its_target)
{
    ScriptedSender *hpcc =
        scripted_sender("cc={algorithm: hpcc, additive_step: 1G, additive_rounds: 2, "
                        "target_utilization: 80%, fast_react: false, sets_window: false}");
    ack_at(hpcc, 10, .acked_packets = 1, .sent_packets = 10, ONE_HOP(0, 0, 375000));
    ack_at(hpcc, 20, .acked_packets = 11, .sent_packets = 20, ONE_HOP(10, 125000, 375000));
    assert_rate(hpcc, 100 * 0.8 / 4 + 1);
    ack_at(hpcc, 25, .acked_packets = 15, .sent_packets = 25, ONE_HOP(15, 130000, 0));
    assert_rate(hpcc, 21); /* within the round */
    static const double curve[] = {22, 23, 23 * 0.8 / 0.4 + 1};
    for (int i = 0; i < 3; i++) {
        ack_at(hpcc, 30 + 10 * i, .acked_packets = 21 + 10 * i, .sent_packets = 30 + 10 * i,
               ONE_HOP(20 + 10 * i, 175000 + 50000 * i, 0));
        assert_rate(hpcc, curve[i]);
    }
    assert_true(isinf(hpcc->cc.large->window));
}

TEST(timely_follows_the_gradient_between_its_thresholds)
{
    ScriptedSender *timely =
        scripted_sender("cc={algorithm: timely, additive_step: 1G, hyper_step: 3G}");
    int64_t round = 0;
#define ROUND(rtt_us)                                                                              \
    (round++, ack_at(timely, 0, .rtt = us(rtt_us), .acked_packets = 10 * round,                    \
                     .sent_packets = 10 * round + 5))
    ROUND(100);
    assert_rate(timely, 100);
    ROUND(110); /* a change of 8.75 us, over 20 */
    assert_rate(timely, 100 * (1 - 0.8 * 0.4375));
    ack_at(timely, 0, .rtt = us(900), .acked_packets = 25, .sent_packets = 29);
    assert_rate(timely, 65); /* within the round */
    ROUND(1000);
    assert_rate(timely, 65 * (1 - 0.8 * 0.5));
    static const double curve[] = {40, 41, 42, 43, 44, 47, 50};
    for (size_t i = 0; i < COUNT_OF(curve); i++) {
        ROUND(i ? 10 + 5 * (double)i : 400); /* falling at first, and then rising but low */
        assert_rate(timely, curve[i]);
    }
}

TEST(dctcp_cuts_once_a_window_by_the_share_that_is_marked)
{
    ScriptedSender *dctcp = scripted_sender("cc={algorithm: dctcp, g: 1/2, additive_increase: 2G}");
    ack_at(dctcp, 0, .marks = 1, .acked_packets = 1, .sent_packets = 9);
    assert_rate(dctcp, 50); /* alpha starts at 1 */
    assert_window(dctcp, 63000);
    ack_at(dctcp, 0, .marks = 1, .acked_packets = 5, .sent_packets = 12);
    assert_rate(dctcp, 50);
    /* Two of the round's ten were marked, so alpha is 0.6. */
    ack_at(dctcp, 0, .acked_packets = 10, .sent_packets = 19);
    assert_rate(dctcp, 52);
    ack_at(dctcp, 0, .marks = 1, .acked_packets = 11, .sent_packets = 20);
    assert_rate(dctcp, 52 * (1 - 0.6 / 2));
}

TEST(swift_adds_below_its_target_and_cuts_by_the_excess)
{
    ScriptedSender *swift = scripted_sender("cc={algorithm: swift, base_target: 18us, "
                                            "scaling_range: 0s, increase: 1, initial_window: 10}");
    ack_at(swift, 100, .bytes = 5000, .rtt = us(19), .switches = 2);
    assert_window(swift, 10500);
    ack_at(swift, 200, .bytes = 1000, .rtt = us(40), .switches = 2);
    assert_window(swift, 10500 * (1 - 0.8 * 20 / 40));
    ack_at(swift, 239, .bytes = 1000, .rtt = us(40), .switches = 2);
    assert_window(swift, 6300); /* one cut in a round trip */
    ack_at(swift, 400, .bytes = 1000, .rtt = us(200), .switches = 2);
    assert_window(swift, 3150);
    loss_at(swift, 600, ROCESIM_GAP);
    assert_window(swift, 1575);
    loss_at(swift, 800, ROCESIM_GAP);
    /* Below one packet it is paced, at a window for each round trip. */
    assert_window(swift, 787.5);
    assert_rate(swift, 787.5 * 8 / 200e3);
    for (int i = 0; i < 5; i++)
        loss_at(swift, 900, ROCESIM_TIMEOUT);
    assert_window(swift, 1);
}

TEST(swift_allows_a_small_window_a_longer_queue)
{
    /* A window of 1 lies (1 - 0.1) / (2 - 0.1) of the way, which adds 18 us of the 38. */
    const char *keys = "cc={algorithm: swift, base_target: 12us, scaling_range: 38us, scaling_low: "
                       "0.25, initial_window: 1}";
    ScriptedSender *below = scripted_sender(keys), *above = scripted_sender(keys);
    ack_at(below, 100, .bytes = 1000, .rtt = us(29.9));
    assert_window(below, 1250);
    ack_at(above, 100, .bytes = 1000, .rtt = us(40));
    assert_window(above, 1000 * (1 - 0.8 * 10 / 40));
}

/* The increases are for a product of 150 KB, and this one is 125 KB. */
#define SCALE (125.0 / 150)

static ScriptedSender *nscc_after_trims(const char *keys)
{
    ScriptedSender *nscc =
        scripted_sender("cc={algorithm: nscc, round_increase: 0, delay_weight: 1}", keys);
    assert_window(nscc, 187500);
    loss_at(nscc, 1, ROCESIM_TRIM, 87500, 187500, us(10));
    assert_window(nscc, 100000);
    return nscc;
}

TEST(nscc_answers_each_pair_of_mark_and_delay)
{
    ScriptedSender *nscc = nscc_after_trims("cc.target_delay=8us");
    ack_at(nscc, 2, .bytes = 9000, .rtt = us(12), .marks = 1);
    assert_window(nscc, 100000);
    ack_at(nscc, 3, .bytes = 10000, .rtt = us(12));
    double window = 100000 + 4000 * SCALE * (6.0 / 12) * 10000 / 100000;
    assert_window(nscc, window);
    ack_at(nscc, 4, .bytes = 10000, .rtt = us(19));
    window += 5000 * SCALE * 10000 / window;
    assert_window(nscc, window);
    ack_at(nscc, 11, .bytes = 1000, .rtt = us(20), .marks = 1);
    assert_window(nscc, window * (1 - 0.8 * 2 / 10));
}

TEST(nscc_adapts_at_once_to_what_was_delivered)
{
    ScriptedSender *nscc = nscc_after_trims("cc.target_delay=8us");
    ack_at(nscc, 5, .bytes = 7000, .rtt = us(12), .marks = 1);
    ack_at(nscc, 20, .bytes = 2000, .in_flight = 50000, .rtt = us(12), .marks = 1);
    assert_window(nscc, 9000);
    /* These were in flight already. */
    loss_at(nscc, 21, ROCESIM_TRIM, 1000, 50000, us(10));
    assert_window(nscc, 9000);
}

TEST(nscc_speeds_up_after_a_window_with_no_queue)
{
    ScriptedSender *nscc = nscc_after_trims("cc.proportional_increase=0");
    ack_at(nscc, 2, .bytes = 100000, .rtt = us(10));
    assert_window(nscc, 100000);
    ack_at(nscc, 3, .bytes = 6000, .rtt = us(10));
    assert_window(nscc, 100000 + 0.25 * SCALE * 6000);
}

static RocesimPaths paths_for(const RocesimLoadBalancer *balancer)
{
    static const double parameters[] = {4, 1000};
    return (RocesimPaths){parameters, arena_alloc(scratch_arena(), 1, balancer->about.state_size),
                          .random = 2};
}

static void assert_entropies(const RocesimLoadBalancer *balancer, RocesimPaths *paths,
                             const char *expected)
{
    for (; *expected; expected++)
        assert_int_equal(balancer->next_entropy(paths), *expected - '0');
}

TEST(oblivious_spraying_takes_every_value_in_each_round)
{
    RocesimPaths paths = paths_for(&oblivious_ops);
    assert_entropies(&oblivious_ops, &paths, "2301");
    paths.random = 7;
    assert_entropies(&oblivious_ops, &paths, "3012");
}

TEST(reps_uses_good_values_again_and_keeps_to_them_after_a_timeout)
{
    RocesimPaths paths = paths_for(&reps_ops);
    reps_ops.on_news(&paths, 7, ROCESIM_PATH_GOOD);
    reps_ops.on_news(&paths, 8, ROCESIM_PATH_MARKED);
    reps_ops.on_news(&paths, 9, ROCESIM_PATH_GOOD);
    assert_entropies(&reps_ops, &paths, "7923");
    reps_ops.on_news(&paths, 0, ROCESIM_PATH_TIMEOUT);
    assert_entropies(&reps_ops, &paths, "7979");
    paths.now = 1001;
    reps_ops.on_news(&paths, 9, ROCESIM_PATH_GOOD);
    assert_entropies(&reps_ops, &paths, "01230123012301239");
}

RUN_TESTS(CASE(hpcc_scales_its_reference_by_the_load_once_a_round),
          CASE(hpcc_only_adds_for_some_rounds_below_its_target),
          CASE(timely_follows_the_gradient_between_its_thresholds),
          CASE(dctcp_cuts_once_a_window_by_the_share_that_is_marked),
          CASE(swift_adds_below_its_target_and_cuts_by_the_excess),
          CASE(swift_allows_a_small_window_a_longer_queue),
          CASE(nscc_answers_each_pair_of_mark_and_delay),
          CASE(nscc_adapts_at_once_to_what_was_delivered),
          CASE(nscc_speeds_up_after_a_window_with_no_queue),
          CASE(oblivious_spraying_takes_every_value_in_each_round),
          CASE(reps_uses_good_values_again_and_keeps_to_them_after_a_timeout))
