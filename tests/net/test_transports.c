/* Tests of the transports and algorithms in whole runs. */
#include "support/random_scenario.h"
#include "support/scenario_builder.h"
#include "support/scenarios.h"
#include "support/trial.h"

static const char *const algorithms[] = {"hpcc", "timely", "dctcp", "swift", "nscc"};

static const char *random_transport(int seed)
{
    ScenarioBuilder builder = {random_stream(seed, RANDOM_FLOWS, 0), textf("seed: %d\n", seed)};
    builder_append(
        &builder,
        "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: <2|4>, oversubscription: "
        "<1:1|2:1>, link_rate: 100G, planes: <1|1|2>, link_loss: <0|0|0.2%>}\n"
        "routing: <ecmp|spray|adaptive|flowlet|entropy|entropy>\n"
        "cc: {algorithm: <hpcc|timely|dctcp|swift|nscc|dcqcn, min_rate: 1G|none>}\n"
        "nic: {recovery: <selective|selective|go-back-n>, ack_every: <1|4|20>, ack_queue: "
        "<data|cnp|control>, window: <none|none|30KB>,\n"
        "      ack_timeout: <100us|1ms>, retries: 255, load_balancer: <oblivious|reps>, mtu: "
        "<1500|9000>}\n"
        "switch: {queue_limit: <30KB|200KB>, trim: <true|false>}\n"
        "pfc: {enabled: <true|false|false>, xoff: 40KB}\necn: {kmin: 10KB, kmax: 25KB}\n"
        "faults: [<||{kind: link-down, link: leaf0-spine0, count: 1, at: 20us, for: 50us}|{kind: "
        "slow-nic, node: gpu0, rate: 10G}>]\n"
        "flows: [{from: 1-7, to: 0, size: <1B|9KB|300KB><||, cc: {algorithm: swift}|, cc: "
        "{algorithm: hpcc}>}, {pattern: permutation, size: 200KB<||, rate: 5G>}]\n"
        "jobs: [<||{collective: all-reduce, size: 1MiB}|{collective: all-to-all, size: 1MiB}>]\n");
    gsl_rng_free(builder.rng);
    return builder.yaml;
}

static size_t extensions_in_use(const Trial *trial)
{
    const ExtensionPool *pool = &trial->sim->workload.transport.extensions;
    size_t count = ((size_t)pool->chunk_count << EXTENSION_CHUNK_BITS) - pool->free.count;
    for (uint32_t node = 0; pool->chunks && node < network_node_count(&trial->sim->network); node++)
        count -= network_ports(&trial->sim->network, node)->extensions->count;
    return count;
}

TEST(any_mix_delivers_everything_and_is_the_same_on_any_scheduler)
{
    int seeds = seeds_to_try(200), trimmed = 0, timed_out = 0;
    for (int seed = 1; seed <= seeds; seed++) {
        const char *yaml = random_transport(seed);
        Trial *trial = simulate(yaml),
              *other = seed % 2 ? simulate_on(scratch_oracle(), yaml) : simulate_threaded(3, yaml);
        bool has_lost = counter_total(trial, drops) + counter_total(trial, trims) > 0;
        if (trial->sim->results.outcome != OUTCOME_COMPLETED ||
            !json_equal(trial->summary, other->summary) || extensions_in_use(trial) ||
            (double)trial->sim->results.network_bytes != trial->sim->workload.planned_bytes ||
            (!has_lost && trial->scenario.settings.device.nic.ack_timeout == MILLISECOND &&
             counter_total(trial, local_ack_timeout_err)))
            check_failed(textf("%s%s", yaml, trial_string(trial, "outcome")), __FILE__, __LINE__);
        trimmed += counter_total(trial, trims) > 0;
        timed_out += counter_total(trial, local_ack_timeout_err) > 0;
        trial_release(trial);
        trial_release(other);
    }
    assert_between(min_i64(trimmed, timed_out), seeds / 10.0, seeds);
}

/* TIMELY cuts too far at the start, and takes milliseconds to recover, as it does in ns-3. */
TEST(each_algorithm_fills_a_shared_link)
{
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        const Trial *trial = simulate(INCAST, textf("cc.algorithm=%s", algorithms[i]));
        assert_between(trial_metric(trial, "completion_s") / (8 * wire_seconds(4e6, 100, 4096)), 1,
                       strcmp(algorithms[i], "timely") ? 1.15 : INFINITY);
    }
}

TEST(each_algorithm_runs_a_job_in_a_fast_run_as_with_packets)
{
    const char *yaml = "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 2, "
                       "oversubscription: 2:1}\nrouting: spray\n"
                       "jobs: [{collective: all-to-all, size: 16MiB, iterations: 12}]\n";
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        const char *chosen = textf("cc.algorithm=%s", algorithms[i]);
        double packets = trial_metric(simulate(yaml, chosen), "jobs.0.jct_s");
        assert_near(trial_metric(simulate(yaml, chosen, "fidelity=fast"), "jobs.0.jct_s"), packets,
                    0.1 * packets);
    }
}

TEST(hpcc_keeps_a_link_at_its_target_and_is_named_for_it)
{
    const Trial *trial =
        simulate(ONE_FLOW, "flows.0.size=20MB",
                 "cc={algorithm: hpcc, target_utilization: 50%, additive_step: 1Kbps}");
    assert_near(trial_metric(trial, "completion_s") / wire_seconds(20e6, 100, 4096),
                2 * (4178.0 + 42) / 4178, 0.02);
    assert_contains(trial_string(trial, "findings.0.text"), "HPCC held senders back");
    assert_contains(trial_string(trial, "findings.0.text"), "cc.target_utilization");
}

TEST(with_trimming_each_lost_packet_is_sent_again_once_with_no_timeout)
{
    const Trial *trial = simulate("extends: ultra-ethernet\n" INCAST);
    assert_between(counter_total(trial, trims), 100, INFINITY);
    assert_int_equal(counter_total(trial, retransmitted_packets), counter_total(trial, trims));
    assert_int_equal(counter_total(trial, drops) + counter_total(trial, local_ack_timeout_err) +
                         counter_total(trial, pauses),
                     0);
    assert_between(trial_metric(trial, "completion_s") / (8 * wire_seconds(4e6, 100, 4096)), 1,
                   1.05);
    /* Go-back-N hears of a trimmed last packet too. */
    trial = simulate("extends: ultra-ethernet\n" INCAST, "nic.recovery=go-back-n", "routing=ecmp",
                     "flows.0.size=100KB");
    assert_between(counter_total(trial, trims), 10, INFINITY);
    assert_int_equal(counter_total(trial, local_ack_timeout_err), 0);
}

TEST(a_change_sets_a_parameter_during_the_run)
{
    const Trial *trial = simulate(ONE_FLOW, "flows=[{from: 1, to: 0, duration: 4ms}]",
                                  "cc={algorithm: hpcc, additive_step: 1Kbps}",
                                  "changes=[{at: 1ms, set: {cc.target_utilization: 30%}}]",
                                  "measure={from: 2ms, to: 4ms}");
    assert_near(trial_metric(trial, "flows.0.goodput_Gbps"), 30 * 4096 / (4178.0 + 42), 0.5);
    assert_contains(refusal(ONE_FLOW, "changes=[{at: 1ms, set: {cc.algorithm: hpcc}}]"),
                    "cannot change during a run");
}

TEST(keys_of_another_algorithm_are_refused_unless_they_are_left_over)
{
    assert_contains(refusal(ONE_FLOW, "cc={algorithm: hpcc, g: 0.5}"),
                    "does not apply where algorithm is hpcc");
    assert_contains(refusal(ONE_FLOW, "cc.algorithm=hpc"), "did you mean 'hpcc'");
    assert_string_equal(warnings_of(build(ONE_FLOW, "cc.g=0.5", "cc.algorithm=hpcc")), "");
    assert_contains(warnings_of(build(ONE_FLOW, "cc.algorithm=swift", "ecn.kmin=5KB")),
                    "no congestion control in use heeds marks");
    assert_contains(warnings_of(build(ONE_FLOW, "switch.trim=true")), "only a lossy queue trims");
}

TEST(headers_leave_data_a_share_of_the_link)
{
    /* The headers of 200 senders with no window would fill the link three times. */
    const Trial *trial =
        simulate("extends: ultra-ethernet\n" INCAST, "cc.algorithm=none", "topology.servers=201",
                 "flows.0={from: 1-200, to: 0, size: 40KB}", "nic.retries=255");
    assert_between(trial_metric(trial, "completion_s") / (200 * wire_seconds(40e3, 100, 4096)), 1,
                   11 + 3);
}

TEST(flows_that_take_turns_on_their_sender_are_not_unexplained)
{
    const Trial *trial = simulate(INCAST, "flows.0.from=0", "flows.0.to=1-8");
    assert_contains(trial_string(trial, "findings.0.text"),
                    "took turns with the other flows of incast that left from gpu0");
    assert_near(trial_metric(trial, "findings.0.cost_s"), 7 * wire_seconds(4e6, 100, 4096), 20e-6);
}

RUN_TESTS(CASE(any_mix_delivers_everything_and_is_the_same_on_any_scheduler),
          CASE(each_algorithm_fills_a_shared_link),
          CASE(each_algorithm_runs_a_job_in_a_fast_run_as_with_packets),
          CASE(hpcc_keeps_a_link_at_its_target_and_is_named_for_it),
          CASE(with_trimming_each_lost_packet_is_sent_again_once_with_no_timeout),
          CASE(a_change_sets_a_parameter_during_the_run),
          CASE(keys_of_another_algorithm_are_refused_unless_they_are_left_over),
          CASE(headers_leave_data_a_share_of_the_link),
          CASE(flows_that_take_turns_on_their_sender_are_not_unexplained))
