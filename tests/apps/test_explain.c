/* Tests of `explain`, and of the flow trace that it rests on. */
#include "support/scenarios.h"
#include "support/study.h"
#include "support/trial.h"

#define FRAME_S wire_seconds(4096, 100, 4096)
#define TWO_TO_ONE                                                                                 \
    "topology: {kind: star, servers: 4, link_rate: 100Gbps, link_delay: 1us}\nswitch: {latency: "  \
    "0s}\nnic: {latency: 0s}\ncc: {algorithm: none}\n"                                             \
    "flows: [{name: bulk, from: 1-2, to: 0, size: 409600B}, {name: small, from: 3, to: 0, size: "  \
    "4096B, start: 20us}]\n"

static const json_t *explain(const char *yaml, char *flow)
{
    write_file("a.yaml", yaml);
    int status = rocesim("run", "a.yaml", "-o", "a.h5");
    require(status == 0 || status == 3);
    return run_for_json("explain", "a.h5", "--flow", flow);
}

TEST(a_lone_flow_waits_nowhere)
{
    const json_t *flow = explain(ONE_FLOW, "0");
    assert_int_equal(json_array_size(summary_find(flow, "path")), 2);
    assert_string_equal(string_at(flow, "path.1.from"), "sw0");
    assert_near(number_at(flow, "path.0.wait_s"), 0, 1e-9);
    /* The short last packet catches up with the one before it. */
    assert_near(number_at(flow, "path.1.wait_s"), FRAME_S - wire_seconds(1000000 % 4096, 100, 4096),
                1e-9);
    assert_contains(string_at(flow, "text"), "to itself");
}

TEST(a_small_flow_waits_behind_the_queue_that_others_built)
{
    /* Two senders at the link's rate have built 20 us of queue after 20 us. */
    const json_t *flow = explain(TWO_TO_ONE, "worst");
    assert_string_equal(string_at(flow, "name"), "small");
    assert_near(number_at(flow, "path.1.wait_s"), 20e-6, 2 * FRAME_S);
    assert_near(number_at(flow, "path.0.wait_s") + number_at(flow, "path.1.wait_s"),
                number_at(flow, "fct_s") - number_at(flow, "ideal_s"), 1e-9);
    assert_int_equal(number_at(flow, "worst_queue.sharer_count"), 2);
    assert_string_equal(string_at(flow, "worst_queue.sharers.1.name"), "bulk");
    assert_near(number_at(flow, "worst_queue.sharers.0.share"), 0.49, 0.02);
}

TEST(a_victim_is_told_where_its_pauses_began)
{
    require(rocesim("run", "victim-flow", "--set", NO_ECN, "-o", "a.h5") == 0);
    const json_t *flow = run_for_json("explain", "a.h5", "--flow", "12");
    assert_string_equal(string_at(flow, "name"), "victim");
    assert_string_equal(string_at(flow, "pause_root.to"), "gpu8");
    assert_contains(string_at(flow, "text"), "which it does not use");
    assert_between(number_at(flow, "path.0.paused_s"), 0.5 * number_at(flow, "fct_s"),
                   number_at(flow, "fct_s"));
    assert_int_equal(rocesim("explain", "a.h5"), 0);
    assert_refused("a row from 0 to 12", "explain", "a.h5", "--flow", "13");
}

TEST(a_flow_that_never_ends_is_explained_too)
{
    assert_contains(string_at(explain(DEADLOCK, "worst"), "text"), "did not finish");
    const json_t *flow = explain(ONE_FLOW "faults: [{kind: link-down, node: gpu1}]\n", "0");
    assert_int_equal(json_array_size(summary_find(flow, "path")), 1);
    write_file("b.yaml", LEAF_SPINE);
    require(rocesim("run", "b.yaml", "--set", "jobs.0.size=1MiB", "-o", "b.h5") == 0);
    assert_refused("no flows", "explain", "b.h5");
}

TEST(a_trace_has_the_round_trip_and_the_path)
{
    /* A full frame and an ACK each cross two links. */
    static const char *const algorithms[] = {"cc.algorithm=none", "cc.algorithm=swift"};
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        const Results *results =
            &simulate(ONE_FLOW, "trace.flows=[only]", algorithms[i])->sim->results;
        const FlowTraceRow *first = results->flow_trace.items;
        assert_near(seconds_of(first->rtt), 4e-6 + 2 * FRAME_S, 0.03e-6);
        assert_string_equal(first->path, "gpu1 > sw0 > gpu0");
        assert_int_equal(first[results->flow_trace.count - 1].acked, 1000000);
        assert_int_equal(!isnan(first->window), i);
    }
}

TEST(a_trace_agrees_with_the_counters_and_changes_nothing)
{
#define LOSSY INCAST, "topology.link_loss=0.1%", "ecn={kmin: 20KB, kmax: 100KB}"
    const Trial *traced = simulate_threaded(2, LOSSY, "trace.flows=[0-7]", "trace.capture=[gpu0]");
    assert_string_equal(trial_string(traced, "digest"), trial_string(simulate(LOSSY), "digest"));
    FlowTraceRow last[8] = {0};
    const Results *results = &traced->sim->results;
    double lowest = INFINITY, cnps = 0, resent = 0;
    for (size_t i = 0; i < results->flow_trace.count; i++) {
        last[results->flow_trace.items[i].flow] = results->flow_trace.items[i];
        lowest = fmin(lowest, results->flow_trace.items[i].rate_gbps);
    }
    for (size_t i = 0; i < COUNT_OF(last); i++) {
        cnps += (double)last[i].cnps;
        resent += (double)last[i].resent;
    }
    assert_true(resent > 0 && lowest < 100.0 / 8);
    assert_near(resent, counter_total(traced, retransmitted_packets), 0);
    assert_near(cnps, counter_total(traced, rp_cnp_handled), 0);
}

TEST(a_trace_or_a_capture_says_when_it_was_cut_short)
{
    write_file("a.yaml",
               ONE_FLOW "trace: {flows: [0], flow_rows: 3, capture: [gpu0], capture_frames: 3}\n");
    assert_int_equal(rocesim("run", "a.yaml", "-o", "a.h5"), 0);
    assert_contains(read_file("err"), "the capture was cut short at");
    assert_contains(read_file("err"), "the flow trace was cut short at");
    assert_int_equal(rocesim("export", "a.h5", "--as", "flow-trace"), 0);
    assert_contains(read_file("out"), "time_s,flow,kind,rate_Gbps,");
    assert_contains(refusal(ONE_FLOW, "trace.flows=[1]"), "a row from 0 to 0");
    assert_contains(refusal(INCAST, "flows.0.count=40", "trace.flows=[incast]"), "more than 256");
    assert_contains(refusal(ONE_FLOW, "trace={capture: [gpu0], capture_kinds: [acks]}"),
                    "no kind of frame");
}

RUN_TESTS(CASE(a_lone_flow_waits_nowhere),
          CASE(a_small_flow_waits_behind_the_queue_that_others_built),
          CASE(a_victim_is_told_where_its_pauses_began),
          CASE(a_flow_that_never_ends_is_explained_too),
          CASE(a_trace_has_the_round_trip_and_the_path),
          CASE(a_trace_agrees_with_the_counters_and_changes_nothing),
          CASE(a_trace_or_a_capture_says_when_it_was_cut_short))
