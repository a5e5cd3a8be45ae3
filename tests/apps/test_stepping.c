/* Tests of stepping a run through the public C library. */
#include "rocesim/rocesim.h"
#include "support/program.h"
#include "support/scenarios.h"

static void release_scenario(void *scenario)
{
    rocesim_free_scenario(scenario);
}
static void release_simulation(void *simulation)
{
    rocesim_free_simulation(simulation);
}
static void release_summary(void *summary)
{
    rocesim_free_summary(summary);
}

static RocesimScenario *load(const char *path)
{
    RocesimScenario *scenario = rocesim_load(path, NULL);
    require(scenario);
    scratch_defer(release_scenario, scenario);
    return scenario;
}

static RocesimSimulation *start(const char *yaml)
{
    RocesimSimulation *simulation = rocesim_start(load(write_file("test.yaml", yaml)), NULL);
    require(simulation);
    scratch_defer(release_simulation, simulation);
    return simulation;
}

static const char *digest_of(RocesimSummary *summary)
{
    require(summary);
    scratch_defer(release_summary, summary);
    return rocesim_text(summary, "digest");
}

/* Returns false once the run has ended. */
static bool step(RocesimSimulation *simulation, double seconds)
{
    double until = rocesim_time(simulation) + seconds;
    RocesimStep state;
    while ((state = rocesim_advance(simulation, until, NULL)) == ROCESIM_WORKING)
        continue;
    require(state != ROCESIM_STEP_FAILED);
    return state == ROCESIM_ARRIVED;
}

static double read_port(const RocesimSimulation *simulation, const char *peer, const char *figure)
{
    double *values = arena_array(scratch_arena(), double, rocesim_port_count(simulation));
    require(rocesim_read_ports(simulation, figure, values, NULL));
    size_t row = 0;
    while (strcmp(rocesim_port(simulation, row).peer, peer) != 0 ||
           rocesim_port(simulation, row).priority != 3)
        row++;
    return values[row];
}

#define CHANGE(simulation, node, error, ...)                                                       \
    rocesim_change(simulation, (const char *[]){__VA_ARGS__},                                      \
                   COUNT_OF(((const char *[]){__VA_ARGS__})), node, error)

static void assert_replays(RocesimSimulation *simulation)
{
    const char *digest = digest_of(rocesim_finish(simulation, "run.h5", NULL));
    require(rocesim("export", "run.h5", "--as", "scenario", "-o", "replay.yaml") == 0);
    assert_string_equal(digest_of(rocesim_run(load("replay.yaml"), NULL, NULL)), digest);
}

TEST(stepping_changes_no_result)
{
    static const char *const scenarios[] = {
        INCAST, DEADLOCK, LEAF_SPINE, INCAST "stop: 1ms\nmeasure: {from: 100us}\n",
        INCAST "faults: [{kind: link-down, node: gpu1, at: 70us, for: 70us}]\nchanges: [{at: "
               "140us, set: {ecn.enabled: false}}]\n"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        RocesimSimulation *simulation = start(scenarios[i]);
        for (int n = 0; n < 2000 && step(simulation, n < 30 ? 7e-6 : 0.333e-6); n++)
            continue;
        assert_string_equal(digest_of(rocesim_finish(simulation, NULL, NULL)),
                            digest_of(rocesim_run(load("test.yaml"), NULL, NULL)));
    }
}

TEST(ports_are_read_as_they_are_now)
{
    /* Two senders fill one link, so its queue grows at the link's rate from 1.3 us on. */
    RocesimSimulation *simulation =
        start("topology: {kind: star, servers: 3, link_rate: 100Gbps, link_delay: 1us}\nswitch: "
              "{latency: 0s}\ncc: {algorithm: none}\nflows: [{from: 1-2, to: 0, size: 4MB}]\n");
    assert_true(step(simulation, 41.3e-6));
    assert_near(rocesim_time(simulation), 41.3e-6, 1e-15);
    assert_near(read_port(simulation, "gpu0", "queue_bytes"), 40e-6 * 100e9 / 8, 3 * 4178);
    assert_near(read_port(simulation, "gpu0", "tx_bytes"), 40e-6 * 100e9 / 8, 3 * 4178);
    assert_true(CHANGE(simulation, "sw0", NULL, "ecn.kmin=1KB", "ecn.kmax=2KB"));
    assert_near(read_port(simulation, "gpu0", "kmax_bytes"), 2000, 0);
    RocesimError error;
    assert_false(rocesim_read_ports(simulation, "depth", NULL, &error));
    assert_contains(error.message, "no figure 'depth'");
}

TEST(the_stored_scenario_replays_every_change)
{
    RocesimSimulation *simulation = start(
        "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 4}\nflows: [{from: 1-7, to: 0, "
        "size: 4MB}]\n"
        "changes: [{at: 200us, set: {ecn.pmax: 50%}}, {at: 333us, set: {pfc.alpha: 1/16}}]\n");
    assert_true(CHANGE(simulation, NULL, NULL, "ecn.pmax=1%"));
    for (int i = 0; step(simulation, 10e-6); i++) {
        assert_true(CHANGE(simulation, i % 3 ? NULL : "leaf0", NULL,
                           textf("ecn.kmin=%dKB", 5 + i % 40), textf("ecn.kmax=%dKB", 50 + i % 7)));
        if (i % 11 == 0)
            assert_true(CHANGE(simulation, NULL, NULL, textf("cc.additive_step=%dMbps", 10 + i),
                               i % 2 ? "ecn.enabled=false" : "ecn.enabled=true"));
    }
    assert_replays(simulation);
    assert_string_not_equal(digest_of(rocesim_open("run.h5", NULL)),
                            digest_of(rocesim_run(load("test.yaml"), NULL, NULL)));
}

TEST(a_refused_change_leaves_the_run_as_it_was)
{
    RocesimSimulation *simulation = start(INCAST);
    RocesimError error;
    assert_true(step(simulation, 50e-6) &&
                CHANGE(simulation, NULL, NULL, "ecn.kmin=10KB", "ecn.kmax=20KB"));
    static const char *const mistakes[][3] = {{"ecn.kmin=1MB", NULL, "above ecn.kmax"},
                                              {"ecn.kmin=lots", NULL, "lots"},
                                              {"ecn.kmn=1KB", NULL, "kmin"},
                                              {"seed=2", NULL, "seed"},
                                              {"ecn.kmin=1KB", "sw9", "sw9"},
                                              {"ecn.kmin", NULL, "as in"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_false(CHANGE(simulation, mistakes[i][1], &error, mistakes[i][0]));
        assert_contains(error.message, mistakes[i][2]);
        assert_near(read_port(simulation, "gpu0", "kmin_bytes"), 10e3, 0);
        assert_true(step(simulation, 5e-6));
    }
    assert_int_equal(rocesim_advance(simulation, NAN, &error), ROCESIM_STEP_FAILED);
    assert_replays(simulation);
    assert_false(CHANGE(simulation, NULL, &error, "ecn.kmin=1KB"));
    assert_contains(error.message, "has been finished");
}

TEST(a_run_that_could_not_be_stored_is_not_lost)
{
    RocesimSimulation *simulation = start(ONE_FLOW);
    assert_null(rocesim_finish(simulation, "missing/run.h5", NULL));
    assert_null(rocesim_finish(simulation, "test.yaml", NULL));
    assert_replays(simulation);
}

RUN_TESTS(CASE(stepping_changes_no_result), CASE(ports_are_read_as_they_are_now),
          CASE(the_stored_scenario_replays_every_change),
          CASE(a_refused_change_leaves_the_run_as_it_was),
          CASE(a_run_that_could_not_be_stored_is_not_lost))
