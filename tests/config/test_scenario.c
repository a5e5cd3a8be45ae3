/* Tests of reading a scenario: error messages, layers, profiles and the resolved form. */
#include "config/scenario/algorithm_settings.h"
#include "config/scenario/bundled.h"
#include "config/scenario/yaml_text.h"
#include "support/scenarios.h"
#include "support/trial.h"

#include <stdlib.h>
#include <sys/stat.h>

#define settings_of(...) (&build(__VA_ARGS__)->scenario.settings)

TEST(a_mistake_names_file_line_key_and_the_nearest_key)
{
    assert_string_equal(refusal(ONE_FLOW "ecn:\n  kmni: 1KB\n"),
                        "test.yaml:6:3: ecn.kmni: unknown key; did you mean 'kmin'?");
    assert_contains(refusal(ONE_FLOW "kmin: 1KB\n"), "ecn.kmin");
    assert_contains(refusal(ONE_FLOW, "nic.seed=2"), "top level");
    assert_contains(refusal(ONE_FLOW, "routing=spary"), "did you mean 'spray'");
    assert_contains(refusal(ONE_FLOW "ecn: {kmin: 4MB, kmax: 3MB}\n"),
                    "test.yaml:5:7: ecn.kmin (4 MB) is above ecn.kmax (3 MB)");
}

TEST(bad_values_are_refused_with_advice)
{
    static const char *const cases[][2] = {
        {"ecn.kmin=400", "no unit"},
        {"ecn.pmax=20", "20%"},
        {"ecn.enabled=maybe", "true"},
        {"ecn=off", "map of keys"},
        {"flows={from: 1}", "list"},
        {"flows=[]", "no traffic"},
        {"flows.0.size=[1MB]", "one value"},
        {"flows.0.size=", "size or a duration"},
        {"flows.0.size=1e30GB", "out of range"},
        {"flows.0.priority=8", "0 to 7"},
        {"flows.0.from=3-1", "set of GPUs"},
        {"flows.0.to=99", "no GPU 99"},
        {"flows.0.load=50%", "does not apply where pattern is listed"},
        {"flows.1.size=1MB", "no entry '1'"},
        {"flows=[{name: a, from: 0, to: 1, size: 1B}, {name: a, from: 1, to: 0, size: 1B}]",
         "named 'a' too"},
        {"pfc.priorities=[3, 9]", "not a priority"},
        {"pfc.xon=10KB", "needs pfc.xoff"},
        {"pfc={xoff: 1KB, xon: 2KB}", "lower xon or raise xoff"},
        {"pfc={xoff: 1KB, alpha: 1}", "keep one"},
        {"qos={strict: [3], weights: {3: 10}}", "is strict"},
        {"measure={from: 2ms, to: 1ms}", "span is empty"},
        {"topology.kind=", "kind is missing"},
        {"topology.servers=4000000000", "out of range"},
        {"topology.leaf_uplinks=4", "does not apply where kind is star"},
        {"cc={algorithm: dcqcn-paper, cut_period: 4us}", "does not apply"},
        {"nic.model=nonesuch", "generic"},
        {"seed", "KEY=VALUE"},
        {"ecn..kmin=1KB", "dotted path"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal(ONE_FLOW, cases[i][0]), cases[i][1]);
}

TEST(broken_files_are_refused_by_name)
{
    assert_contains(refusal(""), "test.yaml:1:1: the file is empty");
    assert_contains(refusal("- a\n"), "not a map");
    assert_contains(refusal("seed: 1\nflows: [\n"), "test.yaml:3:1: this is not valid YAML");
    assert_contains(refusal(ONE_FLOW "nic: {}\n"), "test.yaml:5:");
    assert_contains(refusal(ONE_FLOW "nic: {}\n"), "appears twice");
    assert_contains(refusal(ONE_FLOW "---\nseed: 2\n"), "second document");
    assert_contains(refusal("name: caf\xe9 noir\n"), "UTF-8");
    assert_contains(refusal("extends: test.yaml\n"), "circle");
    assert_contains(refusal("extends: absent.yaml\n"), "cannot read absent.yaml");
    assert_contains(refusal("a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[\n"), "nested");
    const char *bomb = "a0: &a0 [x, x]\n";
    for (int i = 1; i < 30; i++)
        bomb = textf("%sa%d: &a%d [*a%d, *a%d, *a%d]\n", bomb, i, i, i - 1, i - 1, i - 1);
    assert_contains(refusal(bomb), "aliases");
}

TEST(the_last_setting_wins_maps_merge_and_lists_are_replaced)
{
    require(mkdir("shared", 0700) == 0);
    write_file("shared/rows.csv", "from,to,size_bytes\n0,1,5\n");
    write_file("shared/base.yaml",
               "topology: {kind: star, servers: 4}\nseed: 5\necn: {kmin: 1KB, kmax: 2KB}\n"
               "pfc: {priorities: [3, 4]}\nflows: [{name: rows, file: rows.csv}]\n");
    const Settings *settings =
        settings_of("extends: shared/base.yaml\necn: {kmax: 3KB}\npfc: {priorities: [5]}\n",
                    "seed=6", "seed=7", "flows.rows.priority=5", "ecn={pmax: 1%}");
    assert_int_equal(settings->seed, 7);
    assert_int_equal(settings->device.ecn.kmin, 1000);
    assert_int_equal(settings->device.ecn.kmax, 3000);
    assert_near(settings->device.ecn.pmax, 0.01, 0);
    assert_int_equal(settings->device.pfc.priorities, 1 << 5);
    assert_int_equal(settings->flows.items[0].priority, 5);
    assert_int_equal(settings->flows.items[0].table.rows.items[0].size, 5);
}

TEST(a_later_setting_replaces_its_alternative)
{
    const Settings *settings =
        settings_of("extends: cluster-512\n", "topology.oversubscription=2:1", "pfc.xoff=100KB",
                    "pfc.alpha=1", "jobs.0.gpus=0-1");
    assert_int_equal(settings->topology.leaf_uplinks, UNSET);
    assert_int_equal(settings->device.pfc.xoff, UNSET);
    assert_int_equal(settings_of(LEAF_SPINE, "topology.kind=star")->topology.leaf_downlinks, UNSET);
    assert_int_equal(settings_of(ONE_FLOW, "flows.0.duration=1us")->flows.items[0].size, UNSET);
}

TEST(aliases_copy_their_anchor)
{
    const Settings *settings =
        settings_of("topology: {kind: star, servers: 4}\n"
                    "flows: [&f {from: [0, 2-3], to: gpu1, size: 1KB}, *f]\n",
                    "flows.flow1.size=2KB");
    assert_int_equal(settings->flows.items[0].size, 1000);
    assert_int_equal(settings->flows.items[1].size, 2000);
    assert_int_equal(settings->flows.items[1].from.count, 3);
    assert_string_equal(settings->flows.items[1].name, "flow1");
}

TEST(profiles_give_defaults_and_keys_beside_them_win)
{
    write_file("mine.yaml", "description: mine\nmtu: 1500\nack_every: 2\n");
    const NicSettings *nic =
        &settings_of(INCAST, "nic={model: mine.yaml, ack_every: 3}")->device.nic;
    assert_int_equal(nic->mtu, 1500);
    assert_int_equal(nic->ack_every, 3);
    assert_int_equal(nic->retries, 7);
    assert_int_equal(algorithm_settings_get(settings_of(INCAST)->ccs.items, "increase_period"),
                     300 * MICROSECOND);
    assert_int_equal(
        algorithm_settings_get(settings_of(INCAST, "cc.algorithm=dcqcn-paper")->ccs.items,
                               "increase_period"),
        55 * MICROSECOND);
    write_file("mine.yaml", "mut: 1500\n");
    assert_contains(refusal(INCAST, "nic.model=mine.yaml"),
                    "mine.yaml:1:1: mut: unknown key; did you mean 'mtu'?");
}

TEST(the_resolved_scenario_needs_no_other_file)
{
    write_file("rows.csv", "# caf\xe9\r\nfrom,to,size_bytes,start_s\r\n0,1,50000,0.00001\r\n");
    write_file("sizes.txt", "0 0\n1000 50\n90000 100\n");
    write_file("nic.yaml", "mtu: 1500\n");
    Trial *first = simulate(INCAST, "name='null'", "nic.model=nic.yaml", "cc.algorithm=dcqcn-paper",
                            "overrides=[{node: sw0, pfc: {xoff: 20KB}}]",
                            "jobs=[{collective: all-to-all, size: 1MB}]",
                            "flows=[{file: rows.csv}, {pattern: poisson, load: 0.3, duration: "
                            "50us, sizes: sizes.txt}]");
    char *resolved = yaml_text_write(first->scenario.tree, &first->error);
    scratch_defer(free, resolved);
    require(remove("rows.csv") + remove("sizes.txt") + remove("nic.yaml") == 0);
    Trial *again = simulate(resolved);
    assert_string_equal(trial_string(again, "digest"), trial_string(first, "digest"));
    assert_string_equal(trial_string(again, "name"), "null");
    assert_contains(resolved, "ack_timeout:");
}

TEST(every_bundled_scenario_builds)
{
    int scenarios = 0;
    for (const BundledFile *file = bundled_files; file->name; file++)
        if (!strcmp(file->folder, "scenarios")) {
            assert_non_null(settings_of(textf("extends: %s\n", file->name))->description);
            scenarios++;
        }
    assert_between(scenarios, 2, INFINITY);
}

TEST(keys_units_and_names_may_be_in_any_case)
{
    const char *digest =
        trial_string(simulate("topology: {kind: star, servers: 5, link_rate: 100Gbps}\n"
                              "ecn: {kmin: 20KB, kmax: 400KB, pmax: 20%}\n"
                              "flows: [{from: 1-4, to: 0, size: 1MB}]\n",
                              "switch.model=tomahawk-5"),
                     "digest");
    static const char typed[] = "Topology: {Kind: STAR, SERVERS: 5, Link_Rate: 100\u00a0Gb}\r\n\r\n"
                                "ECN: {Kmin: 20 kb, KMAX: 0.4\u202fMB, pmax: 20 %}\r\n"
                                "Flows: [{Name: In, From: GPU1-GPU4, To: 0, Size: 1B}]\r\n";
    assert_string_equal(
        trial_string(simulate(typed, "Switch.Model=Tomahawk-5", "FLOWS.In.SIZE=1000KB"), "digest"),
        digest);
    assert_contains(refusal(ONE_FLOW, "topology.link_rate=100GB"), "is not a rate");
    assert_contains(refusal("ecn: {kmin: 1KB, Kmin: 2KB}\n"), "appears twice");
    assert_contains(refusal("ecn:\n\u00a0\u00a0kmin: 1KB\n"), "no-break spaces");
    assert_contains(refusal("name:\u00a0a\nseed: 1\n"), "no-break spaces");
}

TEST(a_merge_key_supplies_the_keys_that_a_map_lacks)
{
    const FlowSettings *flows = build("topology: {kind: star, servers: 4}\n"
                                      "flows:\n"
                                      "- &a {from: 1, to: 0, size: 1KB}\n"
                                      "- &b {from: 2, <<: *a, size: 2KB, count: 3}\n"
                                      "- {<<: [*a, *b], to: 3}\n")
                                    ->scenario.settings.flows.items;
    assert_true(flows[1].from.items[0] == 2 && flows[1].to.items[0] == 0 && flows[1].size == 2000);
    assert_true(flows[2].from.items[0] == 1 && flows[2].to.items[0] == 3 && flows[2].size == 1000 &&
                flows[2].count == 3);
    assert_contains(refusal(INCAST, "ecn={<<: 5}"), "it merges maps");
}

TEST(a_comma_in_braces_is_named)
{
    assert_contains(refusal(INCAST, "flows=[{from: 1, to: 0, size: 1,5MB}]"),
                    "the comma after '1'");
    assert_contains(refusal(INCAST, "flows=[{from: 1,2, to: 3,2}]"), "put a list in brackets");
    assert_contains(refusal(INCAST, "qos={weights: {3: 1,5}}"), "the comma after '1'");
    assert_contains(refusal(INCAST, "faults=[{kind: nic-stall, node: gpu1, gpu2}]"),
                    "a comma ends the value before it");
}

TEST(a_capital_b_in_a_rate_is_bytes)
{
    static const char *const rates[] = {"450 GB/S",     "450GB/s",   "450 GBps", "450 GB/sec",
                                        "450 gbytes/s", "3600 Gb/S", "3600GBPS", "3600 GBit/s"};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        assert_int_equal(
            build(INCAST, textf("server.nvlink=%s", rates[i]))->scenario.settings.server.nvlink,
            3600 * GBPS);
}

RUN_TESTS(CASE(keys_units_and_names_may_be_in_any_case),
          CASE(a_mistake_names_file_line_key_and_the_nearest_key),
          CASE(bad_values_are_refused_with_advice), CASE(broken_files_are_refused_by_name),
          CASE(the_last_setting_wins_maps_merge_and_lists_are_replaced),
          CASE(a_later_setting_replaces_its_alternative), CASE(aliases_copy_their_anchor),
          CASE(profiles_give_defaults_and_keys_beside_them_win),
          CASE(the_resolved_scenario_needs_no_other_file), CASE(every_bundled_scenario_builds),
          CASE(a_merge_key_supplies_the_keys_that_a_map_lacks), CASE(a_comma_in_braces_is_named),
          CASE(a_capital_b_in_a_rate_is_bytes))
