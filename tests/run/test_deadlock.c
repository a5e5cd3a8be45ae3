/* Tests deadlock detection, on known deadlocks and against longer runs of random scenarios. */
#include "support/random_scenario.h"
#include "support/scenarios.h"
#include "support/trial.h"

#include "net/nic/slow_nic.h"

#define WATCHDOG "pfc.watchdog={detect: 100us}"

static const json_t *cycle_of(const Trial *trial)
{
    return json_object_get(finding_of(trial, "deadlock"), "ports");
}

TEST(a_cycle_is_given_port_by_port_with_the_moment_it_closed)
{
    const Trial *trial = simulate(DEADLOCK);
    const json_t *cycle = cycle_of(trial);
    assert_int_equal(json_array_size(cycle), 5);
    double latest = 0;
    for (size_t i = 0; i < 5; i++) {
        assert_true(json_equal(summary_find(cycle, textf("%zu.peer", i)),
                               summary_find(cycle, textf("%zu.node", (i + 1) % 5))));
        latest = fmax(latest, json_number_value(summary_find(cycle, textf("%zu.paused_at_s", i))));
    }
    assert_near(trial_metric(trial, "findings.0.at_s"), latest, 0);
    /* The pause table agrees that the cycle closed with the last pause between switches. */
    Time last_start = 0;
    for (size_t i = 0; i < trial->sim->results.pauses.count; i++)
        if (trial->sim->results.pauses.items[i].name.node[0] == 's')
            last_start = trial->sim->results.pauses.items[i].start;
    assert_near(latest, seconds_of(last_start), 0);
    assert_between(trial_metric(trial, "simulated_s"), latest, latest + 100e-6);
}

TEST(a_deadlock_ends_the_run_though_other_traffic_could_continue)
{
    const Trial *trial =
        simulate(DEADLOCK, "jobs=[{collective: all-reduce, size: 10GB, priority: 0}]");
    assert_string_equal(trial_string(trial, "outcome"), "deadlock");
    assert_between(trial_metric(trial, "simulated_s"), 0, 1e-3);
}

TEST(the_run_continues_while_something_could_clear_the_deadlock)
{
    const Trial *trial = simulate(DEADLOCK, "changes=[{at: 3ms, set: {ecn.pmax: 1}}]");
    assert_string_equal(trial_string(trial, "outcome"), "deadlock");
    assert_between(trial_metric(trial, "simulated_s"), 3e-3, 3.3e-3);
    trial = simulate(DEADLOCK, "pfc.watchdog.detect=5ms", "stop=1ms");
    assert_string_equal(trial_string(trial, "outcome"), "time-limit");
    assert_non_null(cycle_of(trial));
}

TEST(a_deadlock_that_a_watchdog_broke_is_still_a_finding)
{
    /* This late in a run, the regular checks are far more than 100 us apart. */
    const Trial *trial = simulate(DEADLOCK "jobs: [{collective: all-gather, size: 1KB}]\n",
                                  "nic={ack_timeout: 1ms, retries: 255}", "stop=1.0005s", WATCHDOG,
                                  "flows.0.start=1s", "flows.1.start=1s", "flows.2.start=1s",
                                  "flows.3.start=1s", "flows.4.start=1s");
    assert_between(trial_metric(trial, "totals.watchdog_trips"), 1, INFINITY);
    assert_between(json_number_value(json_object_get(finding_of(trial, "deadlock"), "at_s")), 1,
                   1.0005);
}

TEST(a_long_pause_storm_is_not_a_deadlock)
{
    const Trial *trial = simulate(DEADLOCK, "flows=[{from: 0, to: 2, size: 20MB}]",
                                  "faults=[{kind: nic-stall, node: gpu2}]");
    assert_string_equal(trial_string(trial, "outcome"), "stalled");
    assert_null(finding_of(trial, "deadlock"));
}

static int64_t packets_queued(const Network *network)
{
    int64_t queued = 0;
    for (const Switch *sw = network->switches; sw < network->switches + network->fabric->switches;
         sw++)
        FOR_EACH_BIT(priority, network->rules.in_use)
            for (uint32_t port = 0; port < sw->ports.count; port++)
                queued += sw->ports.tx_queues[priority][port].packets.count;
    return queued;
}

/* Continues the run for far longer than any timeout or fault of these scenarios. */
static void run_without_detector(Simulator *sim)
{
    Time end = sim->now + 300 * MILLISECOND;
    while (sim->now < end) {
        Time next = fault_injection_next_time(&sim->injector);
        sim->now = engine_run(&sim->network.engine, min_i64(next, end), SIZE_MAX);
        if (sim->now == next)
            require(fault_injection_apply(&sim->injector, &sim->network, &sim->workload.transport));
    }
}

static bool clear_stalls(Simulator *sim)
{
    bool had_one = false;
    for (Host *host = sim->network.hosts; host < sim->network.hosts + sim->topology.fabric.hosts;
         host++)
        for (uint32_t port = 0; port < host->ports.count; port++) {
            had_one |= host->nics[port].slow && host->nics[port].slow->is_stalled;
            host->ports.thread = sim->network.engine.threads;
            slow_nic_set(host, port, false, 0, sim->now);
            host_update_port(host, port, sim->now);
        }
    return had_one;
}

/* A deadlock is real if packets stay queued even though no NIC is stalled. */
static void check_against_longer_run(Simulator *sim)
{
    Outcome outcome = sim->results.outcome;
    run_without_detector(sim);
    require_in_scenario(!workload_is_finished(&sim->workload));
    if (outcome == OUTCOME_DEADLOCK) {
        const Cycle *cycle = &sim->termination.deadlocks.latest;
        clear_stalls(sim);
        run_without_detector(sim);
        require_in_scenario(packets_queued(&sim->network) > 0);
        for (size_t i = 0; i < cycle->queues.count; i++) {
            const Ports *ports =
                &network_switch_of(&sim->network,
                                   sim->topology.fabric.ports[cycle->queues.items[i].port].device)
                     ->ports;
            uint32_t port = cycle->queues.items[i].port - ports->first;
            require_in_scenario(ports->port[port].paused >> cycle->priority & 1 &&
                                ports->tx_state[cycle->priority][port].paused_since ==
                                    cycle->queues.items[i].paused_since);
        }
    } else if (!clear_stalls(sim)) {
        require_in_scenario(outcome == OUTCOME_FAILED && packets_queued(&sim->network) == 0);
    }
}

TEST(the_outcome_is_deadlock_exactly_when_the_run_could_never_finish)
{
    int seeds = seeds_to_try(250), count[OUTCOME_COMPLETED + 1] = {0}, survived = 0;
    for (int seed = 1; seed <= seeds; seed++) {
        const char *yaml = random_fault_scenario(seed);
        Trial *trial = simulate(yaml, "stop=20s");
        Trial *on_heap =
            simulate_on(scratch_oracle(), yaml, "stop=20s", "trace={interval: 7us, budget: 100KB}");
        require_in_scenario(json_equal(trial->summary, on_heap->summary));
        Outcome outcome = trial->sim->results.outcome;
        require_in_scenario(outcome != OUTCOME_TIME_LIMIT);
        count[outcome]++;
        survived += outcome == OUTCOME_COMPLETED && finding_of(trial, "deadlock");
        if (outcome != OUTCOME_COMPLETED) {
            require_in_scenario(json_array_size(json_object_get(trial->summary, "findings")) > 0);
            check_against_longer_run(trial->sim);
        }
        trial_release(trial);
        trial_release(on_heap);
    }
    print_message("%d deadlocked, %d completed (%d after a deadlock), %d failed, %d stalled\n",
                  count[OUTCOME_DEADLOCK], count[OUTCOME_COMPLETED], survived,
                  count[OUTCOME_FAILED], count[OUTCOME_STALLED]);
    assert_between(count[OUTCOME_DEADLOCK], seeds / 20.0, seeds);
    assert_between(count[OUTCOME_COMPLETED], seeds / 4.0, seeds);
    assert_between(survived, seeds / 50.0, seeds);
}

RUN_TESTS(CASE(a_cycle_is_given_port_by_port_with_the_moment_it_closed),
          CASE(a_deadlock_ends_the_run_though_other_traffic_could_continue),
          CASE(the_run_continues_while_something_could_clear_the_deadlock),
          CASE(a_deadlock_that_a_watchdog_broke_is_still_a_finding),
          CASE(a_long_pause_storm_is_not_a_deadlock),
          CASE(the_outcome_is_deadlock_exactly_when_the_run_could_never_finish))
