/* Tests of the findings of a finished run: each problem is found, located and given its cost. */
#include "support/scenarios.h"
#include "support/trial.h"

#define FOUR_TO_ONE "topology.oversubscription=4:1"
#define STRIPED "jobs.0.placement=striped"

static void expect_first(const Trial *trial, const char *kind, const char *origin)
{
    assert_string_equal(trial_string(trial, "findings.0.kind"), kind);
    assert_int_equal(strncmp(trial_string(trial, "findings.0.where.0"), origin, strlen(origin)), 0);
}

static size_t finding_count(const Trial *trial)
{
    return json_array_size(json_object_get(trial->summary, "findings"));
}

TEST(a_healthy_run_has_no_findings)
{
    assert_int_equal(finding_count(simulate(ONE_FLOW)), 0);
    assert_int_equal(finding_count(simulate(ONE_FLOW, "flows.0.rate=1G")), 0);
    assert_int_equal(
        finding_count(simulate(INCAST, "flows.0={rate: 10G, duration: 2ms}", "stop=1ms")), 0);
    assert_int_equal(finding_count(simulate(LEAF_SPINE, STRIPED)), 0);
    assert_int_equal(finding_count(simulate(LEAF_SPINE, FOUR_TO_ONE)), 0);
    assert_int_equal(
        finding_count(
            simulate(LEAF_SPINE, "jobs.0={collective: all-to-all, compute: 1ms, iterations: 3}")),
        0);
    assert_int_equal(
        finding_count(
            simulate(INCAST, "flows=[{pattern: poisson, load: 20%, duration: 5ms, sizes: 100KB}]")),
        0);
}

TEST(a_fault_with_no_effect_gives_no_finding)
{
    assert_int_equal(finding_count(simulate(
                         INCAST, "flows.0.from=1",
                         "faults=[{kind: slow-nic, node: gpu5, rate: 1G}, {kind: link-down, node: "
                         "gpu6}, {kind: slow-gpu, node: gpu1, factor: 9},"
                         " {kind: packet-loss, node: gpu7, probability: 1}, {kind: nic-stall, "
                         "node: gpu0, at: 1s}]")),
                     0);
}

TEST(oversubscription_is_distinguished_from_a_collision)
{
    const Trial *trial = simulate(LEAF_SPINE, STRIPED, FOUR_TO_ONE);
    expect_first(trial, "oversubscribed", "leaf");
    assert_near(trial_metric(trial, "findings.0.cost_s") /
                    trial_metric(trial, "jobs.0.nonblocking_s"),
                3, 0.05);
    assert_null(finding_of(trial, "ecmp-collision"));

    const char *queue_pairs = "jobs.0.channels=1";
    trial = simulate(LEAF_SPINE, STRIPED, queue_pairs, "routing=ecmp");
    expect_first(trial, "ecmp-collision", "");
    assert_null(finding_of(trial, "oversubscribed"));
    /* Each extra queue pair on a link adds the job's non-blocking time once more. */
    double times =
        trial_metric(trial, "findings.0.cost_s") / trial_metric(trial, "jobs.0.nonblocking_s");
    assert_near(times, fmax(round(times), 1), 0.01);
}

TEST(jobs_that_fit_alone_can_oversubscribe_together)
{
    const Trial *trial = simulate(LEAF_SPINE, FOUR_TO_ONE,
                                  "jobs=[{collective: all-reduce, size: 32MiB, gpus: [0, 4]}, "
                                  "{collective: all-reduce, size: 32MiB, gpus: [1, 5]}]");
    assert_string_equal(trial_string(trial, "jobs.0.limit"), "nic");
    expect_first(trial, "oversubscribed", "");
}

TEST(an_incast_costs_the_other_senders_bytes)
{
    const Trial *trial = simulate(INCAST, NO_ECN);
    expect_first(trial, "incast", "gpu0");
    assert_near(trial_metric(trial, "findings.0.cost_s"), 7 * wire_seconds(4e6, 100, 4096), 10e-6);
    assert_int_equal(finding_count(trial), 1);
}

TEST(aggressive_dcqcn_is_blamed_for_idle_links)
{
    const Trial *trial =
        simulate(INCAST, "flows.0.from=1-2", "ecn={kmin: 0, kmax: 0}", "cc.increase_period=5ms");
    expect_first(trial, "over-throttled", "gpu");
    assert_near(trial_metric(trial, "findings.0.cost_s"),
                trial_metric(trial, "flows.0.fct_max_s") - 2 * wire_seconds(4e6, 100, 4096), 10e-6);
}

TEST(marks_are_blamed_only_where_the_senders_react_to_them)
{
    const char *marks = "ecn={kmin: 0, kmax: 0}";
    const Trial *trial = simulate(INCAST, "flows.0.from=1-2", marks, "cc.increase_period=5ms");
    assert_contains(trial_string(trial, "findings.0.text"), "ecn.kmin was 0");

    trial = simulate(INCAST, "flows.0.from=1-2", marks,
                     "cc={algorithm: hpcc, target_utilization: 30%}");
    expect_first(trial, "over-throttled", "gpu");
    assert_null(strstr(trial_string(trial, "findings.0.text"), "mark"));

    for (int is_marked = 0; is_marked < 2; is_marked++) {
        trial = simulate(LEAF_SPINE, STRIPED, FOUR_TO_ONE, "cc.algorithm=timely",
                         is_marked ? "ecn.enabled=true" : NO_ECN);
        assert_contains(trial_string(trial, "findings.0.text"), "The queues made TIMELY slow");
    }
}

TEST(stragglers_are_blamed_and_not_the_fabric)
{
    const Trial *trial = simulate(LEAF_SPINE, "faults=[{kind: slow-nic, node: gpu5, rate: 100G}]");
    expect_first(trial, "straggler", "gpu5");
    assert_contains(trial_string(trial, "findings.0.text"),
                    "not at fault: gpu5's NIC moved data at 100 Gb/s");
    trial = simulate(LEAF_SPINE, "jobs.0={compute: 1ms, iterations: 2}",
                     "faults=[{kind: slow-gpu, node: gpu9, factor: 2.5}]");
    expect_first(trial, "straggler", "gpu9");
    assert_near(trial_metric(trial, "findings.0.cost_s"), 3e-3, 1e-9);
    assert_int_equal(finding_count(trial), 1);
}

TEST(loss_is_traced_to_its_link_and_cause)
{
    const Trial *trial =
        simulate(LEAF_SPINE, "routing=ecmp", "nic.ack_timeout=1ms",
                 "faults=[{kind: packet-loss, link: gpu6-leaf1, probability: 1%}]");
    expect_first(trial, "packet-loss", "");
    assert_contains(trial_string(trial, "findings.0.text"), "gpu6");
    assert_contains(trial_string(trial, "findings.0.text"), "optics");
    trial = simulate(INCAST, NO_ECN, "nic={ack_timeout: 1ms, retries: 255}", "pfc.headroom=5KB");
    assert_contains(json_string_value(json_object_get(finding_of(trial, "packet-loss"), "text")),
                    "headroom of 5 KB");
    trial = simulate(ONE_FLOW, "nic.ack_timeout=1us", "flows.0.size=1KB", "nic.retries=1");
    assert_contains(trial_string(trial, "findings.0.text"), "Nothing was dropped");
}

TEST(a_storm_gives_its_tree_and_victims)
{
    const Trial *trial = simulate("extends: pause-storm");
    expect_first(trial, "pause-storm", "gpu16");
    assert_near(trial_metric(trial, "findings.0.at_s"), 1e-3, 0);
    assert_near(trial_metric(trial, "findings.0.cost_s"), 0.1, 1e-3);
    assert_string_equal(trial_string(trial, "findings.0.victims.1"), "bystanders");
    const json_t *tree = summary_find(trial->summary, "findings.0.ports");
    assert_string_equal(trial_string(trial, "findings.0.ports.0.peer"), "gpu16");
    /* Each later port in the tree has an earlier one as its parent, at the node that paused it. */
    for (size_t i = 1; i < json_array_size(tree); i++) {
        size_t parent = 0;
        while (parent < i && !json_equal(summary_find(tree, textf("%zu.port", parent)),
                                         summary_find(tree, textf("%zu.cause_port", i))))
            parent++;
        assert_true(parent < i && json_equal(summary_find(tree, textf("%zu.node", parent)),
                                             summary_find(tree, textf("%zu.peer", i))));
    }
    assert_contains(trial_string(trial, "findings.0.text"), "gpu16 > leaf2 > spine");
    assert_int_equal(finding_count(trial), 1);
}

TEST(a_contained_storm_is_the_only_cause_and_costs_no_more_than_it_lasted)
{
    const Trial *trial = simulate(
        "topology: {kind: leaf-spine, servers: 12, link_rate: 100G, leaf_downlinks: 4, "
        "leaf_uplinks: 2, uplink_rate: 200G}\n"
        "switch: {buffer: 4MiB}\n"
        "flows: [{from: [0, 4], to: 8, count: 4, rate: 11G, duration: 1s},\n"
        "  {pattern: permutation, from: [1-3, 5-7], to: [1-3, 9-11], rate: 50G, duration: 1s}]\n",
        "faults=[{kind: nic-stall, node: gpu8, at: 150us}]", "pfc.watchdog.detect=500us",
        "stop=1ms");
    expect_first(trial, "pause-storm", "gpu8");
    assert_between(trial_metric(trial, "findings.0.cost_s"), 500e-6, 850.001e-6);
    assert_null(finding_of(trial, "ecmp-collision"));
    assert_null(finding_of(trial, "incast"));
}

TEST(blocking_names_victims_and_culprits)
{
    const json_t *finding = finding_of(simulate("extends: victim-flow"), "head-of-line-blocking");
    assert_string_equal(json_string_value(summary_find(finding, "where.1")), "gpu8");
    assert_string_equal(json_string_value(summary_find(finding, "victims.0")), "victim");
    assert_string_equal(json_string_value(summary_find(finding, "culprits.0")), "incast");
    assert_null(finding_of(
        simulate("extends: victim-flow", "pfc.priorities=[3, 4]", "flows.victim.priority=4"),
        "head-of-line-blocking"));
}

TEST(a_microburst_is_compared_with_what_polling_shows)
{
    const Trial *trial = simulate("extends: microburst");
    expect_first(trial, "microburst", "sw0");
    /* The bytes of all the senders but one are queued. */
    assert_near(trial_metric(trial, "findings.0.peak_bytes"), 30 * (256e3 + 63 * 62), 5e3);
    assert_near(trial_metric(trial, "findings.0.load_over_1s"), 31 * wire_seconds(256e3, 400, 4096),
                1e-9);
    assert_near(trial_metric(trial, "findings.0.load_over_5min"),
                31 * wire_seconds(256e3, 400, 4096) / 300, 1e-9);
}

/* Runs a bundled scenario with the --set that its description gives as the cure, so that the
 * description is tested too. */
static const Trial *simulate_with_cure(const char *name)
{
    const char *yaml = textf("extends: %s", name),
               *text = build(yaml)->scenario.settings.description;
    text = strcasestr(text, "cure");
    require(text && (text = strstr(text, "--set ")));
    text += strlen("--set ");
    return simulate(yaml, textf("%.*s", (int)strcspn(text, " \n") - 1, text));
}

TEST(each_bundled_failure_happens_and_has_its_cure)
{
    static const char *const cases[][3] = {
        {"victim-flow", "head-of-line-blocking", "completed"},
        {"deadlock", "deadlock", "deadlock"},
        {"deadlock-bounce", "deadlock", "deadlock"},
        {"deadlock-loop", "deadlock", "deadlock"},
        {"mtu-mismatch", "mtu-mismatch", "failed"},
        {"straggler", "straggler", "completed"},
        {"microburst", "microburst", "completed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Trial *failing = simulate(textf("extends: %s", cases[i][0])),
                    *cured = simulate_with_cure(cases[i][0]);
        assert_non_null(finding_of(failing, cases[i][1]));
        assert_string_equal(trial_string(failing, "outcome"), cases[i][2]);
        assert_null(finding_of(cured, cases[i][1]));
        assert_string_equal(trial_string(cured, "outcome"), "completed");
    }
    const Trial *incast = simulate("extends: incast");
    expect_first(incast, "incast", "gpu0");
    assert_between(trial_metric(incast, "totals.pauses"), 1000, INFINITY);
    assert_near(trial_metric(simulate_with_cure("incast"), "totals.pauses"), 0, 0);

    assert_between(trial_metric(simulate("extends: pause-storm"), "flows.bystanders.slowdown_p99"),
                   40, INFINITY);
    assert_between(trial_metric(simulate_with_cure("pause-storm"), "flows.bystanders.slowdown_p99"),
                   1, 1.5);
}

TEST(a_cycle_that_keeps_moving_is_no_deadlock)
{
    const char *yaml = "extends: cycle-without-deadlock", *third = "flows.third.size=10MB";
    const Trial *trial = simulate(yaml);
    assert_string_equal(trial_string(trial, "outcome"), "completed");
    assert_null(finding_of(trial, "deadlock"));
    assert_true(port_between(trial, "sw1", "sw2", 3)->counters.pauses > 0);
    assert_int_equal(port_between(trial, "sw0", "sw1", 3)->counters.pauses, 0);
    assert_string_equal(trial_string(simulate(yaml, third), "outcome"), "deadlock");
    assert_string_equal(trial_string(simulate(yaml, third, "faults=[]"), "outcome"), "completed");
}

RUN_TESTS(CASE(a_healthy_run_has_no_findings), CASE(a_fault_with_no_effect_gives_no_finding),
          CASE(oversubscription_is_distinguished_from_a_collision),
          CASE(jobs_that_fit_alone_can_oversubscribe_together),
          CASE(an_incast_costs_the_other_senders_bytes),
          CASE(aggressive_dcqcn_is_blamed_for_idle_links),
          CASE(marks_are_blamed_only_where_the_senders_react_to_them),
          CASE(stragglers_are_blamed_and_not_the_fabric),
          CASE(loss_is_traced_to_its_link_and_cause), CASE(a_storm_gives_its_tree_and_victims),
          CASE(a_contained_storm_is_the_only_cause_and_costs_no_more_than_it_lasted),
          CASE(blocking_names_victims_and_culprits),
          CASE(a_microburst_is_compared_with_what_polling_shows),
          CASE(each_bundled_failure_happens_and_has_its_cure),
          CASE(a_cycle_that_keeps_moving_is_no_deadlock))
