/* Tests NICs that have a port in each of several planes. */
#include "support/trial.h"

#define PLANES                                                                                     \
    "topology: {kind: leaf-spine, servers: 8, gpus_per_server: 2, leaf_downlinks: 4, link_rate: "  \
    "200G, planes: 2}\n"
#define FLOW PLANES "flows: [{from: 0, to: 9, size: 20MB}]\n"

static double rate_of(const Trial *trial)
{
    return wire_seconds(20e6, 1, 4096) / trial_metric(trial, "flows.0.fct_max_s");
}

TEST(one_queue_pair_fills_all_the_planes)
{
    Trial *two = simulate(FLOW);
    assert_between(rate_of(two), 390, 400);
    assert_near(trial_metric(two, "flows.0.slowdown_p99"), 1, 0.002);
    assert_near(port_between(two, "gpu0", "leaf0-plane1", 3)->counters.tx_packets,
                ceil(20e6 / 4096) / 2, 1);
    assert_between(
        rate_of(simulate(FLOW, "routing=adaptive", "topology={planes: 8, link_rate: 50G}")), 385,
        400);
    assert_between(rate_of(simulate(FLOW, "flows.0.rate=300G")), 290, 300);
    assert_between(rate_of(simulate(FLOW, "flows.0.transport=tcp")), 150, 200);
}

TEST(the_planes_share_the_nic_and_its_pcie_link)
{
    assert_between(rate_of(simulate(FLOW, "server.pcie=100Gbps")), 95, 102);
    assert_contains(refusal(FLOW, "nic.model=connectx-7", "topology.link_rate=400G"),
                    "2 planes of 400 Gb/s are more than the 400 Gb/s");
    assert_near(trial_metric(simulate(FLOW, "prices={nic: {400G: 1}, switch: 100}"), "fabric.cost"),
                16 + 2 * 8 * 100, 0);
}

TEST(a_plane_that_does_not_reach_the_receiver_is_left_out)
{
    Trial *trial = simulate(FLOW, "faults=[{kind: link-down, link: [gpu9, leaf2-plane1]}]");
    assert_between(rate_of(trial), 195, 200);
    assert_near(trial_metric(trial, "totals.drops"), 0, 0);
    assert_string_equal(trial_string(trial, "findings.0.kind"), "link-down");
}

TEST(throttled_senders_finish_alike_on_any_number_of_threads)
{
    Trial *trial = simulate(FLOW, "flows.0.from=[0, 2, 4, 6]");
    assert_string_equal(trial_string(trial, "outcome"), "completed");
    assert_true(trial_metric(trial, "totals.cnps") > 0);
    assert_contains(trial_string(trial, "findings.0.text"), "whose planes carry 400 Gb/s. Flow");
    assert_int_equal(simulate_threaded(3, FLOW, "flows.0.from=[0, 2, 4, 6]")->sim->results.digest,
                     trial->sim->results.digest);
}

TEST(a_fast_run_loads_every_plane)
{
    const char *job =
        PLANES "routing: spray\njobs: [{collective: all-to-all, size: 16MiB, iterations: 20}]";
    Trial *fast = simulate(job, "fidelity=fast");
    assert_between(trial_metric(fast, "fidelity.simulated_share"), 0, 0.5);
    assert_between(trial_metric(fast, "jobs.0.jct_s") / trial_metric(fast, "jobs.0.ideal_s"), 1,
                   1.06);
    assert_between(trial_metric(fast, "busiest_link.load"), 0.9, 1);
}

TEST(a_custom_plane_has_one_link_for_each_nic)
{
    const char *custom = "topology: {kind: custom, planes: 2, link_rate: 200G, links: [{a: gpu0, "
                         "b: x}, {a: gpu1, b: x}]}\nflows: [{from: 0, to: 1, size: 20MB}]";
    assert_between(rate_of(simulate(custom)), 390, 400);
    assert_contains(refusal(custom, "topology.links.1.count=2"), "gpu1 does not");
}

RUN_TESTS(CASE(one_queue_pair_fills_all_the_planes),
          CASE(the_planes_share_the_nic_and_its_pcie_link),
          CASE(a_plane_that_does_not_reach_the_receiver_is_left_out),
          CASE(throttled_senders_finish_alike_on_any_number_of_threads),
          CASE(a_fast_run_loads_every_plane), CASE(a_custom_plane_has_one_link_for_each_nic))
