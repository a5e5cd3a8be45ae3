/* Tests of the warnings about settings that have no effect, are adjusted or may be misread. */
#include "config/scenario/bundled.h"
#include "config/scenario/yaml_text.h"
#include "support/scenarios.h"
#include "support/trial.h"

#include <stdlib.h>

#define RAILS                                                                                      \
    "topology: {kind: rail-only, servers: 2, gpus_per_server: 2}\n"                                \
    "jobs: [{name: job, collective: all-reduce, size: 1MiB}]\n"

static const char *stored_text(const Trial *trial)
{
    Error error;
    char *stored = yaml_text_write(trial->scenario.tree, &error);
    scratch_defer(free, stored);
    return stored;
}

TEST(a_key_that_is_said_to_have_no_effect_has_none)
{
    static const char *const cases[][3] = {
        {INCAST, NO_ECN, "ecn.kmin=1KB"},
        {INCAST, "ecn.priorities=[1]", "ecn.pmax=90%"},
        {INCAST, NO_PFC, "pfc.xoff=20KB"},
        {INCAST, NO_PFC, "pfc.response_time=9us"},
        {INCAST, "credits.enabled=true", "pfc.alpha=1/64"},
        {INCAST, "seed=1", "credits.buffer=20KB"},
        {INCAST, "cc.algorithm=none", "cc.min_rate=1G"},
        {INCAST, "seed=1", "tcp.initial_window=1"},
        {INCAST, "seed=1", "switch.flowlet_gap=1us"},
        {INCAST, "seed=1", "nic.reorder_timeout=1us"},
        {INCAST, "seed=1", "nic.window_follows_rate=true"},
        {INCAST, "seed=1", "server.remote_share=10%"},
        {INCAST, "seed=1", "framing.ttl=1"},
        {INCAST, "seed=1", "trace.capture_frames=1"},
        {INCAST, "seed=1", "flows.0.rate=101G"},
        {INCAST, "nic.pacing=none", "flows.0.rate=1G"},
        {INCAST, "overrides=[{tier: leaf, ecn: {pmax: 9%}}]", "pfc.watchdog.action=forward"},
        {INCAST, "overrides=[{tier: gpu, nic: {ack_every: 2}}]", "overrides.0.pfc.reserved=1MB"},
        {INCAST, "seed=1", "faults=[{kind: slow-gpu, node: gpu1, factor: 9}]"},
        {RAILS, "seed=1", "topology.oversubscription=4:1"},
        {RAILS, "seed=1", "topology.uplink_rate=1G"},
        {LEAF_SPINE, "jobs.0={topology_aware: false, size: 1MiB}", "jobs.0.placement=striped"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trial *without = simulate(cases[i][0], cases[i][1]),
              *with = simulate(cases[i][0], cases[i][1], cases[i][2]);
        assert_contains(warnings_of(with), textf("--set %s: ", cases[i][2]));
        assert_contains(warnings_of(with), "it has no effect");
        assert_string_equal(trial_string(with, "digest"), trial_string(without, "digest"));
    }
}

TEST(adjusted_and_doubtful_values_are_named)
{
    static const char *const cases[][3] = {
        {RAILS, "server.nics=4", "a server has 2 and not 4"},
        {LEAF_SPINE, "topology.kind=rail", "set topology.gpus_per_server"},
        {LEAF_SPINE, "topology.oversubscription=8:1", "whole links make it 4:1, not 8:1"},
        {LEAF_SPINE, "topology.oversubscription=1:4", "1:4 adds uplinks"},
        {LEAF_SPINE, "topology.link_rate=50 GB/S", "so it is 400 Gb/s"},
        {LEAF_SPINE, "server.nvlink=450GBPS", "is read as bits"},
        {LEAF_SPINE, "jobs.0.iterations=1.000", "1.000 is read as 1;"},
        {LEAF_SPINE, "jobs.0={collective: all-to-all, channels: 16}", "only 15 peers"},
        {LEAF_SPINE, "jobs.0.steps=[{collective: all-gather, size: 1MB, group: tensor}]",
         "each tensor group has one rank"},
        {LEAF_SPINE, "jobs.0={expert_parallel: 2, steps: [{compute: 1ms}]}", "no step has group"},
        {LEAF_SPINE,
         "jobs=[{name: a, collective: all-reduce, size: 1MB, gpus: 0-3},"
         " {name: b, collective: all-reduce, size: 1MB, gpus: 3-5}]",
         "a and b both run on gpu3"},
        {INCAST, "credits={enabled: true, buffer: 1KB}", "raised to two frames, 8.316 KB"},
        {INCAST, "cc.min_rate=100G", "no rate can be cut"},
        {INCAST, "faults=[{kind: slow-nic, node: gpu0, rate: 100G}]", "it slows nothing"},
        {INCAST "stop: 1ms\n", "flows.0.start=1s", "the run stops at 1 ms"},
        {INCAST "stop: 1ms\n", "changes=[{at: 2ms, set: {ecn.pmax: 1%}}]", "it never comes"},
        {INCAST, "flows=[{csv: \"from,to,size_bytes,start_s,Prio\\n1,0,5,0,4\"}]",
         "did you mean 'priority'"},
        {INCAST, "flows=[{csv: \"from,to,size_bytes\\n1,0,250.000\"}]", "its text:2: size_bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(warnings_of(build(cases[i][0], cases[i][1])), cases[i][2]);
}

TEST(keys_of_a_feature_that_was_turned_off_on_purpose_pass)
{
    assert_string_equal(warnings_of(build(INCAST "ecn: {kmin: 1KB}\n", NO_ECN)), "");
    assert_string_equal(warnings_of(build(INCAST "ecn: {enabled: false, kmin: 1KB}\n")), "");
    assert_string_equal(warnings_of(build(INCAST, NO_ECN, "ecn.kmin=1KB",
                                          "changes=[{at: 1us, set: {ecn.enabled: true}}]")),
                        "");
}

TEST(bundled_scenarios_have_no_warning_and_gain_none_when_stored)
{
    for (const BundledFile *file = bundled_files; file->name; file++) {
        if (strcmp(file->folder, "scenarios") != 0)
            continue;
        Trial *trial = build(textf("extends: %s", file->name)), *stored = build(stored_text(trial));
        /* That one keeps the fabric that it was released with. */
        if (!strcmp(file->name, "oversubscription")) {
            assert_contains(warnings_of(trial), "topology.spines: auto");
        } else {
            assert_string_equal(warnings_of(trial), "");
            assert_string_equal(warnings_of(stored), "");
        }
        trial_release(trial);
        trial_release(stored);
    }
}

RUN_TESTS(CASE(a_key_that_is_said_to_have_no_effect_has_none),
          CASE(adjusted_and_doubtful_values_are_named),
          CASE(keys_of_a_feature_that_was_turned_off_on_purpose_pass),
          CASE(bundled_scenarios_have_no_warning_and_gain_none_when_stored))
