/* Tests of the estimate of a job's time on a perfect network. */
#include "support/scenarios.h"
#include "support/trial.h"
#include "workload/alone/job_alone.h"

#define STAR "topology: {kind: star, servers: 4, link_rate: 100G}\n"

static double iteration_alone(const Trial *trial)
{
    const Jobs *jobs = &trial->sim->workload.jobs;
    Arena arena = {0};
    JobAlone alone;
    require(job_alone_estimate(&jobs->communicators, jobs->jobs.items, &arena, &alone));
    arena_free(&arena);
    return alone.iteration;
}

TEST(a_large_ring_takes_its_bytes_and_its_compute)
{
    const Trial *trial =
        simulate(STAR "jobs: [{collective: all-reduce, size: 64MiB, compute: 1ms}]");
    assert_near(iteration_alone(trial), 1e-3 + wire_seconds(1.5 * 0x1p26, 100, 4096), 20e-6);
}

TEST(a_small_ring_takes_a_trip_for_each_hop_and_one_for_the_last_ack)
{
    const Trial *trial =
        simulate(STAR "jobs: [{collective: all-reduce, size: 16B}]", "topology.link_delay=50us");
    assert_near(iteration_alone(trial), (6 + 1) * 101e-6, 5e-6);
}

TEST(calls_that_overlap_share_the_nic)
{
    const Trial *trial =
        simulate(STAR "jobs: [{steps: [{collective: all-gather, size: 64MiB, overlap: true},\n"
                      "  {collective: all-gather, size: 64MiB, group: data}]}]");
    assert_near(iteration_alone(trial), wire_seconds(1.5 * 0x1p26, 100, 4096), 20e-6);
}

TEST(a_pipeline_keeps_its_bubble)
{
    const char *yaml = STAR "jobs: [{" TINY_MODEL ", pipeline_parallel: 4}]";
    const Trial *trial = simulate(yaml);
    double packets = trial_metric(trial, "jobs.0.jct_s");
    assert_near(iteration_alone(trial), packets, 0.03 * packets);
}

RUN_TESTS(CASE(a_large_ring_takes_its_bytes_and_its_compute),
          CASE(a_small_ring_takes_a_trip_for_each_hop_and_one_for_the_last_ack),
          CASE(calls_that_overlap_share_the_nic), CASE(a_pipeline_keeps_its_bubble))
