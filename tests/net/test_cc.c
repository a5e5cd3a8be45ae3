/* Tests of congestion control: DCQCN as in the paper, and as ConnectX NICs implement it. The
 * expected rate curves are derived from each algorithm's rules, not from the simulator's output. */
#include "algorithms/dcqcn_rate.h"
#include "net/cc/cc.h"
#include "support/scenarios.h"
#include "support/trial.h"

#define FAST_INTO_SLOW                                                                             \
    "topology: {kind: custom, links: [{a: gpu0, b: x, rate: 25G}, {a: gpu1, b: x, rate: 100G}]}\n" \
    "ecn: {kmin: 100KB, kmax: 100KB}\n"                                                            \
    "flows: [{from: 1, to: 0, size: 3MB}]\n"

typedef struct ReactionPoint {
    CcProfile *profile;
    CcState cc;
} ReactionPoint;

#define reaction_point(gbps, ...) make_reaction_point(gbps, build(ONE_FLOW, __VA_ARGS__))

static ReactionPoint make_reaction_point(Rate gbps, const Trial *trial)
{
    ReactionPoint rp = {arena_array(scratch_arena(), CcProfile, 1)};
    cc_profile_init(rp.profile, trial->scenario.settings.ccs.items, 0);
    require(cc_start(rp.profile, &rp.cc, scratch_arena(), gbps * GBPS, 0, 0));
    return rp;
}

static Dcqcn state_of(const ReactionPoint *rp)
{
    Dcqcn state;
    memcpy(&state, rp->cc.state, sizeof state);
    return state;
}

static double gbps_at(ReactionPoint *rp, double microseconds)
{
    cc_advance(rp->profile, &rp->cc, llround(microseconds * 1e6));
    return (double)rp->cc.rate / 1e9;
}

static void cnp_at(ReactionPoint *rp, double microseconds)
{
    gbps_at(rp, microseconds);
    cc_on_cnp(rp->profile, &rp->cc, llround(microseconds * 1e6));
}

static double gbps_after(ReactionPoint *rp, Bytes bytes)
{
    cc_on_sent(rp->profile, &rp->cc, bytes, 0);
    return (double)rp->cc.rate / 1e9;
}

#define assert_gbps(value, expected) assert_near(value, expected, 1e-8)

TEST(the_paper_cuts_at_once_and_recovers_in_stages)
{
    ReactionPoint rp = reaction_point(40, "cc.algorithm=dcqcn-paper");
    assert_gbps(gbps_at(&rp, 1000), 40);
    cnp_at(&rp, 1000); /* alpha is 1, and (1 - g) + g keeps it there */
    assert_gbps(gbps_at(&rp, 1000), 20);
    cnp_at(&rp, 1050); /* the target becomes 20 */
    assert_gbps(gbps_at(&rp, 1104), 10);
    /* There are four steps of fast recovery, 55 us apart. After those, the target rate gains 40
     * Mb/s a step. */
    static const double curve[] = {15, 17.5, 18.75, 19.375, 19.7075, 19.89375};
    for (int step = 0; step < 6; step++)
        assert_gbps(gbps_at(&rp, 1105 + 55 * step), curve[step]);
    double alpha = pow(255.0 / 256, 6);
    assert_near(cc_read(rp.profile, &rp.cc, 1380 * MICROSECOND).alpha, alpha, 1e-15);
    cnp_at(&rp, 1380);
    assert_gbps(gbps_at(&rp, 1380), 19.89375 * (1 - alpha / 2));
    assert_near(state_of(&rp).alpha, alpha * 255 / 256 + 1.0 / 256, 1e-15);
}

TEST(the_paper_starts_hyper_increase_when_both_counters_pass_f)
{
    ReactionPoint rp = reaction_point(40, "cc={algorithm: dcqcn-paper, fast_recovery_steps: 1}");
    cnp_at(&rp, 0);
    cnp_at(&rp, 0);                        /* rate 10, target 20 */
    assert_gbps(gbps_at(&rp, 55), 15.02);  /* timer count 1: target 20.04 */
    assert_gbps(gbps_at(&rp, 110), 17.55); /* timer count 2: target 20.08 */
    assert_gbps(gbps_after(&rp, 9999999), 17.55);
    assert_gbps(gbps_after(&rp, 1), 18.835);         /* byte count 1: target 20.12 */
    assert_gbps(gbps_after(&rp, 10000000), 19.6775); /* byte count 2: target 20.12 + 2 x 0.2 */
}

TEST(connectx_cuts_on_its_timer_and_keeps_the_target)
{
    ReactionPoint rp = reaction_point(100, "cc.algorithm=dcqcn");
    double keep = 1019.0 / 1024, g = 5.0 / 1024;
    cnp_at(&rp, 100);
    assert_gbps(gbps_at(&rp, 103.9), 100);
    double alpha = 1023.0 / 1024 * pow(keep, 4), rate = 100 * (1 - alpha / 2);
    assert_gbps(gbps_at(&rp, 104), rate);
    /* Three CNPs in two alpha periods cause one rate cut, at 108 us. */
    cnp_at(&rp, 105.1);
    cnp_at(&rp, 105.2);
    cnp_at(&rp, 107.5);
    alpha = ((alpha * keep * keep + g) * keep) * keep + g;
    rate *= 1 - alpha / 2;
    assert_gbps(gbps_at(&rp, 407.9), rate);
    /* The target is still the line rate. */
    rate = (rate + 100) / 2;
    assert_gbps(gbps_at(&rp, 408), rate);

    /* A cut that follows a rate increase does lower the target rate. */
    double target = rate;
    cnp_at(&rp, 410.5);
    alpha = (alpha * pow(keep, 303) + g) * keep;
    rate *= 1 - alpha / 2;
    assert_gbps(gbps_at(&rp, 412), rate);
    rate = (rate + target) / 2; /* fast recovery */
    assert_gbps(gbps_at(&rp, 712), rate);
    rate = (rate + target + 0.005) / 2; /* additive increase */
    assert_gbps(gbps_at(&rp, 1012), rate);
    rate = (rate + target + 0.010) / 2; /* the byte counter has not passed F yet */
    assert_gbps(gbps_after(&rp, 2097088), rate);
    rate = (rate + target + 0.015) / 2;
    assert_gbps(gbps_after(&rp, 2097088), rate);
    assert_gbps(gbps_after(&rp, 2097088), (rate + target + 0.065) / 2); /* hyper increase */
}

TEST(connectx_settings_limit_the_cuts)
{
    ReactionPoint rp = reaction_point(
        100, "cc={g: 0, initial_alpha: 1, cut_factor: 1, largest_cut: 75%, min_rate: 5G, "
             "first_cnp_rate: 80G, clamp_target: true}");
    cnp_at(&rp, 0);
    assert_gbps(gbps_at(&rp, 0), 80);
    cnp_at(&rp, 4);
    assert_gbps(gbps_at(&rp, 4), 20);
    cnp_at(&rp, 8);
    assert_gbps(gbps_at(&rp, 12), 5);
    assert_gbps(gbps_at(&rp, 312), 5); /* the target was clamped to 5 too */

    rp = reaction_point(
        100, "cc={g: 0, initial_alpha: 1, clamp_target_after_timer: false, increase_bytes: none}");
    cnp_at(&rp, 0);
    cnp_at(&rp, 305); /* the rate is cut to 50, and recovers to 75 at 304 us */
    assert_gbps(gbps_at(&rp, 608), (37.5 + 100) / 2);
}

TEST(catching_up_late_gives_the_same_curve)
{
    const char *algorithms[] = {"cc.algorithm=dcqcn", "cc.algorithm=dcqcn-paper"};
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        ReactionPoint often = reaction_point(100, algorithms[i]);
        cnp_at(&often, 0);
        cnp_at(&often, 400);
        ReactionPoint once = often;
        for (int microseconds = 400; microseconds < 5000; microseconds++)
            gbps_at(&often, microseconds);
        assert_near(gbps_at(&once, 5000), gbps_at(&often, 5000), 0);
        assert_gbps(gbps_at(&once, 60e6), 100);
        assert_int_equal(once.cc.next_change, NEVER);
    }
}

TEST(a_delay_in_the_cnp_path_raises_the_first_peak)
{
    double prompt = trial_metric(simulate(FAST_INTO_SLOW), "totals.peak_queue_bytes");
    double late =
        trial_metric(simulate(FAST_INTO_SLOW, "nic.cnp_delay=55us"), "totals.peak_queue_bytes");
    assert_near(late - prompt, 55e-6 * 75e9 / 8, 10e3);
}

TEST(cnps_are_rate_limited)
{
    /* The sender's rate is never cut, so every packet is marked. One packet arrives every 1.337
     * us. */
    double seconds = 3e6 / 4096 * 1.337e-6;
    const Trial *connectx = simulate(FAST_INTO_SLOW, "cc.min_rate=100G", "ecn={kmin: 0, kmax: 0}");
    assert_near(trial_metric(connectx, "totals.cnps"), seconds / (3 * 1.337e-6), 2);
    assert_int_equal(counter_total(connectx, rp_cnp_handled), counter_total(connectx, np_cnp_sent));
    assert_int_equal(counter_total(connectx, np_ecn_marked_roce_packets),
                     counter_total(connectx, ecn_marks));
    const Trial *paper = simulate(FAST_INTO_SLOW, "cc={algorithm: dcqcn-paper, min_rate: 100G}",
                                  "ecn={kmin: 0, kmax: 0}");
    assert_near(trial_metric(paper, "totals.cnps"), ceil(seconds / 50e-6) + 1, 0);
    assert_near(trial_metric(simulate(FAST_INTO_SLOW, "cc.algorithm=none"), "totals.cnps"), 0, 0);
}

TEST(a_flow_cut_to_the_minimum_rate_resumes_when_the_rate_recovers)
{
    /* At 1 Mb/s the next packet would be 33 ms away, but the rate recovers within 300 us. */
    const Trial *trial = simulate(FAST_INTO_SLOW, "cc.first_cnp_rate=1Mbps", "cc.additive_step=50G",
                                  "flows.0.size=1MB");
    assert_between(trial_metric(trial, "flows.0.fct_max_s"), 600e-6, 3e-3);
}

TEST(dcqcn_reduces_pfc_pauses_in_an_incast)
{
    double alone = trial_metric(simulate(INCAST, NO_ECN), "totals.pauses");
    assert_between(alone, 50, INFINITY);
    assert_between(trial_metric(simulate(INCAST), "totals.pauses"), 0, alone / 5);
}

TEST(a_long_idle_time_gives_the_rate_of_one_increase_at_a_time)
{
    static const char *const settings[] = {
        "cc.algorithm=dcqcn",
        "cc={increase_bytes: none, hyper_step: 7777bps, increase_period: 1us}",
        "cc={algorithm: dcqcn-paper, additive_step: 333333bps}",
        "cc={algorithm: dcqcn-paper, increase_bytes: none}"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        ReactionPoint cut = reaction_point(100, settings[i]);
        for (int n = 0; n < 20; n++)
            cnp_at(&cut, 310 * n);
        ReactionPoint stepped = cut;
        for (Time end = 10 * MILLISECOND; end < 20 * SECOND; end = end * 3 + 1) {
            ReactionPoint skipped = cut;
            while (stepped.cc.next_change <= end)
                cc_advance(stepped.profile, &stepped.cc, stepped.cc.next_change);
            cc_advance(skipped.profile, &skipped.cc, end);
            assert_int_equal(skipped.cc.rate, stepped.cc.rate);
            assert_int_equal(state_of(&skipped).target, state_of(&stepped).target);
            assert_int_equal(state_of(&skipped).timer_stage, state_of(&stepped).timer_stage);
            assert_int_equal(skipped.cc.next_change, stepped.cc.next_change);
        }
    }
}

RUN_TESTS(CASE(the_paper_cuts_at_once_and_recovers_in_stages),
          CASE(the_paper_starts_hyper_increase_when_both_counters_pass_f),
          CASE(connectx_cuts_on_its_timer_and_keeps_the_target),
          CASE(connectx_settings_limit_the_cuts), CASE(catching_up_late_gives_the_same_curve),
          CASE(a_delay_in_the_cnp_path_raises_the_first_peak), CASE(cnps_are_rate_limited),
          CASE(a_flow_cut_to_the_minimum_rate_resumes_when_the_rate_recovers),
          CASE(dcqcn_reduces_pfc_pauses_in_an_incast),
          CASE(a_long_idle_time_gives_the_rate_of_one_increase_at_a_time))
