/* Tests of the switch: ECN marking, shared-buffer thresholds, PFC headroom and drops. */
#include "algorithms/built_in.h"
#include "core/base/random.h"
#include "support/scenarios.h"
#include "support/trial.h"

#define FRAME 4158

static double draw(RocesimQueue *queue)
{
    return gsl_rng_uniform(queue->random);
}

static double fraction_marked(const EcnSettings *ecn, Bytes depth)
{
    gsl_rng *rng = random_stream(1, RANDOM_MARKS, 0);
    int marked = 0;
    for (int i = 0; i < 100000; i++)
        marked += red_ops.should_mark(&(RocesimQueue){.depth = (double)depth,
                                                      .kmin = (double)ecn->kmin,
                                                      .kmax = (double)ecn->kmax,
                                                      .pmax = ecn->pmax,
                                                      .uniform = draw,
                                                      .random = rng});
    gsl_rng_free(rng);
    return marked / 1e5;
}

TEST(marking_rises_from_kmin_to_pmax_and_then_jumps)
{
    EcnSettings ramp = {.kmin = 1000, .kmax = 5000, .pmax = 0.2},
                step = {.kmin = 1000, .kmax = 1000, .pmax = 0.2};
    assert_near(fraction_marked(&ramp, 1000), 0, 0);
    assert_near(fraction_marked(&ramp, 2000), 0.05, 0.003);
    assert_near(fraction_marked(&ramp, 5000), 0.2, 0.005);
    assert_near(fraction_marked(&ramp, 5001), 1, 0);
    assert_near(fraction_marked(&step, 1000), 0, 0);
    assert_near(fraction_marked(&step, 1001), 1, 0);
}

TEST(marking_uses_the_queue_depth_at_dequeue_or_enqueue)
{
    /* All ten packets arrive before the first, which does not queue, has been transmitted. The
     * other nine find 0 to 8 packets in the queue at enqueue, and leave 8 to 0 behind at
     * dequeue. */
    const char *burst = "topology: {kind: custom, links: [{a: gpu0, b: x, rate: 1G}, {a: gpu1, b: "
                        "x, rate: 400G}]}\n"
                        "ecn: {kmin: 10KB, kmax: 10KB}\ncc: {cnp_interval: 1s}\nflows: [{from: 1, "
                        "to: 0, size: 40KiB}]\n";
    const Trial *early = simulate(burst), *late = simulate(burst, "ecn.mark_at=enqueue");
    assert_near(trial_metric(early, "totals.ecn_marks"), 6, 0);
    assert_near(trial_metric(late, "totals.ecn_marks"), 6, 0);
    assert_near(trial_metric(early, "totals.peak_queue_bytes"), 9 * FRAME, 0);
    /* The first mark is on the second packet when marking at dequeue. When marking at enqueue it is
     * on the fifth, which is three frame times at 1G later. */
    Time first_cnp[2];
    for (int i = 0; i < 2; i++)
        first_cnp[i] = (i ? late : early)->sim->workload.transport.receivers[0].cnp_allowed_at;
    assert_int_equal(first_cnp[1] - first_cnp[0], (Time)3 * 4178 * 8000);
}

TEST(saturated_ports_settle_at_alpha_over_one_plus_n_alpha)
{
    const Trial *trial = simulate(INCAST, NO_ECN, "pfc.alpha=0.25");
    const NodeRow *sw = &trial->sim->results.nodes.items[9];
    double each = 0.25 / (1 + 8 * 0.25) * (double)(sw->buffer - sw->headroom);
    assert_near(trial_metric(trial, "peak_ingress.threshold_bytes"), each, 2 * FRAME);
    assert_between(trial_metric(trial, "peak_ingress.bytes"), each,
                   each + FRAME + (double)sw->headroom / 9);
    assert_between(trial_metric(trial, "peak_queue.bytes"), 8 * each,
                   8 * each + (double)sw->headroom);
}

TEST(headroom_covers_the_pfc_round_trip_and_three_frames)
{
    const Trial *trial = simulate(INCAST);
    double in_flight = (2 * 1e-6 + 394 * 5.12e-9 + 500e-9) * 100e9 / 8;
    assert_near(port_between(trial, "sw0", "gpu1", 3)->headroom, in_flight + 3 * 4178 + 8 * 84, 1);
}

TEST(headroom_beyond_the_buffer_is_refused_with_both_sizes)
{
    const char *message =
        refusal(ONE_FLOW, "topology={servers: 128, link_rate: 800G}", "switch.buffer=16MiB");
    /* 128 x ((2 + 0.5792) us x 100 GB/s + 3 x 4178 + 8 x 84) */
    assert_contains(message, "(34704128 B) of PFC headroom");
    assert_contains(message, "(16777216 B)");
}

TEST(automatic_headroom_never_drops)
{
    static const char *const cases[][2] = {
        {"topology.cable=5m", "pfc.alpha=8"},
        {"topology.cable=2km", "pfc.xoff=20KB"},
        {"topology.link_rate=1.6T", "pfc.xoff=0"},
        {"flows.0={count: 125, size: 100KB}", "pfc.xoff=4MB"},
        {"flows=[{from: 0-8, to: 0-8, size: 300KB}, {from: 1-8, to: 0, size: 1MB}]",
         "pfc.xoff=10KB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Trial *trial = simulate(INCAST, NO_ECN, cases[i][0], cases[i][1]);
        assert_between(trial_metric(trial, "totals.pauses"), 8, INFINITY);
        assert_near(trial_metric(trial, "totals.drops"), 0, 0);
    }
}

TEST(too_little_headroom_drops_and_counts)
{
    const Trial *trial = simulate(INCAST, NO_ECN, "pfc.headroom=5KB",
                                  "nic={ack_timeout: 1ms, retries: 255}", "flows.0.size=1MB");
    assert_between(port_between(trial, "sw0", "gpu1", 3)->counters.drops, 1, INFINITY);
    assert_string_equal(trial_string(trial, "outcome"), "completed");
}

TEST(a_lossy_queue_drops_at_its_limit)
{
    const char *many_retries = "nic={ack_timeout: 1ms, retries: 255}";
    const Trial *dynamic = simulate(INCAST, NO_ECN, NO_PFC, many_retries, "switch.buffer=1MB");
    assert_between(trial_metric(dynamic, "totals.peak_queue_bytes"), 500e3 - FRAME, 500e3 + FRAME);
    const Trial *fixed =
        simulate(INCAST, NO_ECN, many_retries, "flows.0.priority=0", "switch.queue_limit=100KB");
    assert_between(trial_metric(fixed, "totals.peak_queue_bytes"), 100e3 - FRAME, 100e3);
    assert_between(port_between(fixed, "sw0", "gpu0", 0)->counters.drops, 1, INFINITY);
    assert_near(trial_metric(fixed, "totals.pauses"), 0, 0);
}

TEST(no_port_is_starved_in_a_synchronized_incast)
{
    /* Once the queue is full, it has room for only one of every eight frames that arrive
     * together. */
    Trial *trial = simulate(INCAST, NO_ECN, NO_PFC, "switch.queue_limit=50KB", "routing=spray",
                            "nic.reorder_timeout=1s", "flows.0.size=10MB", "stop=700us");
    double frames = 700e-6 / wire_seconds(4096, 100, 4096);
    for (size_t i = 0; i < 8; i++) {
        const Receiver *receiver = &trial->sim->workload.transport.receivers[i];
        assert_between(receiver->reorder->count, frames / 16, frames / 4);
    }
}

TEST(a_frame_over_the_mtu_is_dropped)
{
    assert_string_equal(
        trial_string(simulate(ONE_FLOW, "switch.mtu=1500", "nic.mtu=1500"), "outcome"),
        "completed");
    assert_string_equal(
        trial_string(simulate(ONE_FLOW, "switch.mtu=1500", "flows.0.size=1456B"), "outcome"),
        "completed");
    assert_string_equal(
        trial_string(simulate(ONE_FLOW, "switch.mtu=1500", "flows.0.size=1457B"), "outcome"),
        "failed");
}

TEST(a_switch_of_1025_ports_runs)
{
    const Trial *trial = simulate(INCAST, "topology.servers=1025", "switch.buffer=auto",
                                  "flows.0={from: 1-1024, size: 200KB}", NO_ECN);
    assert_near(trial_metric(trial, "flows.0.fct_max_s"), 1024 * wire_seconds(200e3, 100, 4096),
                10e-6);
    assert_near(trial_metric(trial, "totals.drops"), 0, 0);
}

RUN_TESTS(CASE(marking_rises_from_kmin_to_pmax_and_then_jumps),
          CASE(marking_uses_the_queue_depth_at_dequeue_or_enqueue),
          CASE(saturated_ports_settle_at_alpha_over_one_plus_n_alpha),
          CASE(headroom_covers_the_pfc_round_trip_and_three_frames),
          CASE(headroom_beyond_the_buffer_is_refused_with_both_sizes),
          CASE(automatic_headroom_never_drops), CASE(too_little_headroom_drops_and_counts),
          CASE(a_lossy_queue_drops_at_its_limit), CASE(no_port_is_starved_in_a_synchronized_incast),
          CASE(a_frame_over_the_mtu_is_dropped), CASE(a_switch_of_1025_ports_runs))
