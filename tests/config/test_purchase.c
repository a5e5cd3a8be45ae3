/* Tests the parts that a fabric is built from, their bill, and how a shared cluster is divided. */
#include "support/trial.h"

#define RAILS                                                                                      \
    "topology: {kind: rail, servers: 128, gpus_per_server: 8, leaf_downlinks: 64, spines: "        \
    "auto}\nswitch: {model: tomahawk-5}\nflows: [{from: 0, to: 8, size: 1KB}]\n"
#define SMALL "topology: {kind: leaf-spine, servers: 16, gpus_per_server: 2, leaf_downlinks: 8}\n"
#define ONE_JOB "jobs: [{collective: all-reduce, size: 1MiB}]\n"

static uint32_t switches_of(const Trial *trial)
{
    return trial->sim->topology.fabric.switches;
}

TEST(auto_takes_the_fewest_spines_that_have_the_ports)
{
    /* A Tomahawk 5 has 128 links of 400G. 16 leaves have 1,024 uplinks at 1:1, and 256 at 4:1. */
    assert_int_equal(switches_of(build(RAILS)), 16 + 8);
    assert_int_equal(switches_of(build(RAILS, "topology.oversubscription=4:1")), 16 + 2);
    /* A spine has room for 5 links from each of 24 leaves, and a leaf has 64. */
    assert_int_equal(switches_of(build(RAILS, "topology.servers=192")), 24 + 13);
    assert_int_equal(
        switches_of(build(RAILS, "overrides=[{tier: spine, switch: {model: tomahawk-6}}]")),
        16 + 4);
    /* Two pods of 8 leaves each need 8 spines, with 64 links down and 64 up. The two spines of a
     * number fill one core. */
    assert_int_equal(switches_of(build(RAILS, "topology={tiers: 3, leaves_per_pod: 8}")),
                     16 + 16 + 8);
    assert_contains(refusal(RAILS, "switch.model=generic"),
                    "`auto` needs a switch with a port count");
}

TEST(mostly_empty_switches_are_pointed_out)
{
    assert_string_equal(warnings_of(build(RAILS, "prices={switch: 1, optic: 1, nic: 1}")), "");
    assert_contains(warnings_of(build(RAILS, "topology.spines=")),
                    "each of the 64 spines has only 16 links, with room for 128");
    assert_contains(warnings_of(build(RAILS, "topology.servers=16", "prices.switch=1")),
                    "NICs fill only 25% of the leaves' downlinks");
}

TEST(the_bill_has_each_part_at_its_own_price)
{
    Trial *trial = simulate(RAILS, "topology={uplink_rate: 800G, cable: 2m, uplink_cable: 30m}",
                            "prices={switch: {tomahawk-5: 1000}, optic: {400G: 7, 800Gbps: 10}, "
                            "copper: 3, nic: 50, gpu: 100}");
    assert_near(trial_metric(trial, "fabric.cost"), 24 * 1000 + 2 * 512 * 10 + 1024 * 3 + 1024 * 50,
                0);
    assert_near(trial_metric(trial, "fabric.optics"), 1024, 0);
    assert_string_equal(trial_string(trial, "fabric.bill.2.item"), "400 Gb/s copper cable");
    assert_near(trial_metric(trial, "fabric.gpu_cost"), 102400, 0);
    assert_true(isnan(trial_metric(simulate(SMALL ONE_JOB), "fabric.cost")));
}

TEST(a_missing_or_doubtful_price_is_not_passed_over)
{
    assert_contains(refusal(RAILS, "prices.optic={800G: 10}"), "no price for the 400 Gb/s optic");
    assert_contains(refusal(RAILS, "prices.switch=30.000"), "may separate thousands");
    assert_contains(warnings_of(build(RAILS, "prices={switch: 1, nic: 1}")),
                    "optic has no price, so the cost leaves out 4096");
    assert_contains(warnings_of(build(RAILS, "prices.copper=1")), "no link is as short as 3 m");
}

TEST(a_job_pays_for_its_gpus_and_their_share_of_the_fabric)
{
    Trial *trial = simulate(
        SMALL "prices: {nic: 10, gpu: 90}\njobs: [{servers: 1, sequence: 64, global_batch: 2, "
              "model: {layers: 1, hidden: 64, ffn: 64, heads: 1, vocab: 64}}]");
    double tokens = trial_metric(trial, "jobs.0.training.tokens_per_s");
    assert_near(trial_metric(trial, "jobs.0.training.tokens_per_s_per_cost"), tokens / 200,
                1e-9 * tokens);
}

#define SHARED                                                                                     \
    SMALL "jobs:\n- {name: a, servers: 6, placement: fragmented, collective: all-reduce, size: "   \
          "1MiB}\n"                                                                                \
          "- {name: b, servers: 3, collective: all-reduce, size: 1MiB}\n- {name: c, gpus: 2-3, "   \
          "collective: all-reduce, size: 1MiB}\n"                                                  \
          "- {name: d, servers: 5, placement: fragmented, collective: all-reduce, size: 1MiB}\n"

static GpuSet gpus_of(const Trial *trial, size_t job)
{
    return trial->sim->workload.jobs.jobs.items[job].gpus;
}

static uint32_t mask_of(GpuSet gpus)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < gpus.count; i++)
        mask |= 1U << gpus.items[i];
    return mask;
}

TEST(fragmented_jobs_draw_free_servers_by_the_seed)
{
    uint32_t ever = 0;
    for (int seed = 1; seed <= 20; seed++) {
        const Trial *trial = build(SHARED, textf("seed=%d", seed));
        uint32_t a = mask_of(gpus_of(trial, 0)), d = mask_of(gpus_of(trial, 3));
        /* Job c has server 1, so b takes 0, 2 and 3. */
        assert_int_equal(mask_of(gpus_of(trial, 1)), 0xf3);
        assert_int_equal(__builtin_popcount(a), 12);
        assert_int_equal(__builtin_popcount(a | d | 0xff), 12 + 10 + 8);
        ever |= a;
        GpuSet alone = gpus_of(build(SHARED, textf("seed=%d", seed), "only_job=d"), 0);
        assert_memory_equal(alone.items, gpus_of(trial, 3).items, 10 * sizeof *alone.items);
    }
    assert_int_equal(ever, 0xffffff00);
    assert_contains(refusal(SHARED, "jobs.d.servers=7"), "only 6 of the 16 servers are free");
    assert_contains(refusal(SHARED, "only_job=e"), "choose from: a, b, c, d");
}

static FaultTargets drawn(const char *fraction, int seed)
{
    return build(SMALL ONE_JOB, textf("faults=[{kind: link-down, fraction: %s}]", fraction),
                 textf("seed=%d", seed))
        ->sim->topology.faults.items->ports;
}

TEST(a_fraction_of_the_links_between_switches_is_drawn_by_the_seed)
{
    /* There are 32 such links, and the hosts' ports and the leaves' come first. */
    FaultTargets tenth = drawn("10%", 1), half = drawn("50%", 1), other = drawn("10%", 2);
    assert_int_equal(tenth.count, 2 * 3);
    assert_int_equal(half.count, 2 * 16);
    assert_memory_equal(tenth.items, half.items, 3 * sizeof *half.items);
    assert_memory_not_equal(tenth.items, other.items, 3 * sizeof *half.items);
    for (size_t i = 0; i < 16; i++)
        assert_between(half.items[i + 16], 32 + 64, 32 + 64 + 31);
    assert_contains(warnings_of(build(SMALL ONE_JOB, "faults=[{kind: link-down, fraction: 1%}]")),
                    "it takes none");
}

TEST(a_checkpoint_goes_to_storage_beside_a_job)
{
    Trial *trial = simulate(
        SMALL ONE_JOB
        "routing: spray\necn: {enabled: false}\nflows: [{from: all, to: storage, size: 1MB}]",
        "topology.storage_nodes=2");
    assert_near(trial_metric(trial, "jobs.0.gpus"), 32, 0);
    assert_near(trial_metric(trial, "flows.0.finished"), 64, 0);
    assert_between(trial_metric(trial, "flows.0.fct_max_s") / (32 * wire_seconds(1e6, 400, 4096)),
                   1, 1.1);
    assert_string_equal(trial->sim->results.flows.items[63].to_node, "storage1");
    assert_contains(refusal(SMALL "flows: [{from: 0, to: storage, size: 1MB}]"),
                    "there is no storage0");
    assert_contains(refusal(SMALL ONE_JOB, "topology.storage_nodes=1", "jobs.0.gpus=[0, storage0]"),
                    "a storage node has no GPU");
    assert_contains(
        refusal(SMALL "flows: [{from: 0, to: 32, size: 1MB}]", "topology.storage_nodes=1"),
        "there is no GPU 32");
}

TEST(an_nvlink_domain_spans_servers)
{
    const char *racks = "topology: {kind: rail, servers: 18, leaf_downlinks: 40}\nserver: {model: "
                        "gb200-nvl72}\njobs: [{collective: all-to-all, size: 7200KB}]";
    Trial *rack = simulate(racks);
    assert_near(trial_metric(rack, "fabric.gpus"), 72, 0);
    assert_near(trial_metric(rack, "fabric.leaves"), 4, 0);
    assert_near(trial_metric(rack, "totals.network_bytes"), 0, 0);
    /* A second rack has 8 GPUs, and each rank sends each other 90 KB. */
    assert_near(trial_metric(simulate(racks, "topology.servers=20"), "totals.network_bytes"),
                2 * 72 * 8 * 90e3, 0);
    assert_contains(refusal(racks, "topology.gpus_per_server=5"), "whole servers of 5");
}

RUN_TESTS(CASE(auto_takes_the_fewest_spines_that_have_the_ports),
          CASE(mostly_empty_switches_are_pointed_out),
          CASE(the_bill_has_each_part_at_its_own_price),
          CASE(a_missing_or_doubtful_price_is_not_passed_over),
          CASE(a_job_pays_for_its_gpus_and_their_share_of_the_fabric),
          CASE(fragmented_jobs_draw_free_servers_by_the_seed),
          CASE(a_fraction_of_the_links_between_switches_is_drawn_by_the_seed),
          CASE(a_checkpoint_goes_to_storage_beside_a_job), CASE(an_nvlink_domain_spans_servers))
