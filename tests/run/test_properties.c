/* Tests the invariants that every run must satisfy, on random scenarios. */
#include "support/random_scenario.h"
#include "support/trial.h"

static void check_bytes_are_conserved(const Trial *trial)
{
    const Workload *workload = &trial->sim->workload;
    const Results *results = &trial->sim->results;
    double timed_bytes = 0;
    for (uint32_t i = 0; i < workload->transport.count; i++)
        require_in_scenario(workload->transport.senders[i].acked_bytes ==
                            workload->transport.receivers[i].delivered);
    for (size_t i = 0; i < results->flows.count; i++) {
        Bytes size = workload->flows.list.items[i].size,
              delivered = results->flows.items[i].delivered;
        require_in_scenario(size == UNSET || size == delivered);
        timed_bytes += size == UNSET ? (double)delivered : 0;
    }
    require_in_scenario((double)results->network_bytes == workload->planned_bytes + timed_bytes);

    /* Every frame that reaches a switch leaves it or is counted as dropped. */
    int64_t balance = 0;
    for (const PortRow *row = results->ports.items;
         row < results->ports.items + results->ports.count; row++) {
        int64_t sent = row->counters.tx_packets - row->counters.tx_pause - row->counters.tx_credit;
        balance += (strncmp(row->name.peer, "gpu", 3) != 0) * sent -
                   (strncmp(row->name.node, "gpu", 3) != 0) * (sent + row->counters.drops);
    }
    require_in_scenario(balance == 0);
}

static void check_buffers_are_empty(const Trial *trial)
{
    const Network *network = &trial->sim->network;
    for (const Switch *sw = network->switches; sw < network->switches + network->fabric->switches;
         sw++) {
        require_in_scenario(sw->pool.free == sw->pool.size);
        for (uint32_t port = 0; port < sw->ports.count; port++) {
            require_in_scenario(!sw->ports.port[port].paused &&
                                !sw->ports.port[port].xoff_asserted);
            FOR_EACH_BIT(priority, network->rules.in_use)
                require_in_scenario(!ingress_bytes(&sw->ingress[priority][port]) &&
                                    !sw->egress[priority][port].gauge.depth);
        }
    }
    for (uint32_t server = 0; server < network->fabric->hosts; server++)
        require_in_scenario(!network->hosts[server].active_senders.count);
}

static void check_lossless_classes_never_drop(const Trial *trial)
{
    const Results *results = &trial->sim->results;
    for (const PortRow *row = results->ports.items;
         row < results->ports.items + results->ports.count; row++)
        require_in_scenario(
            !(trial->scenario.settings.device.pfc.priorities >> row->name.priority & 1) ||
            !row->counters.drops);
}

static void check_lower_bounds(const Trial *trial)
{
    const Results *results = &trial->sim->results;
    for (size_t i = 0; i < results->flows.count; i++)
        require_in_scenario(results->flows.items[i].fct >= results->flows.items[i].ideal);
    if (results->jobs.count) {
        require_in_scenario(trial_metric(trial, "jobs.0.jct_s") >=
                            trial_metric(trial, "jobs.0.ideal_s"));
        require_in_scenario(trial_metric(trial, "jobs.0.ideal_s") >=
                            trial_metric(trial, "jobs.0.nonblocking_s"));
    }
    for (const PortRow *row = results->ports.items;
         row < results->ports.items + results->ports.count; row++)
        require_in_scenario(8e-9 * (double)row->counters.tx_bytes / row->rate_gbps <=
                            seconds_of(results->end));
}

TEST(random_scenarios_keep_every_invariant)
{
    int seeds = seeds_to_try(300);
    int completed = 0, paused = 0, dropped = 0, slowed = 0;
    for (int seed = 1; seed <= seeds; seed++) {
        RandomScenario scenario = random_scenario(seed);
        Trial *trial = simulate(scenario.yaml);
        Trial *on_heap =
            simulate_on(scratch_oracle(), scenario.yaml, "trace={interval: 777ns, budget: 200KB}");
        require_in_scenario(json_equal(trial->summary, on_heap->summary));
        check_lossless_classes_never_drop(trial);
        /* Go-back-N in a lossy incast can use up any number of retries. */
        Outcome outcome = trial->sim->results.outcome;
        require_in_scenario(outcome == OUTCOME_COMPLETED ||
                            (outcome == OUTCOME_DEADLOCK && scenario.may_deadlock) ||
                            (outcome == OUTCOME_FAILED && counter_total(trial, drops) > 255));
        if (outcome == OUTCOME_COMPLETED) {
            completed++;
            check_bytes_are_conserved(trial);
            check_buffers_are_empty(trial);
            check_lower_bounds(trial);
        }
        paused += counter_total(trial, pauses) > 0;
        dropped += counter_total(trial, drops) > 0;
        slowed += counter_total(trial, rp_cnp_handled) > 0;
        trial_release(trial);
        trial_release(on_heap);
    }
    assert_between(completed, 0.98 * seeds, seeds);
    /* The scenarios must be hard enough for the checks to mean something. */
    assert_between(min_i64(paused, min_i64(dropped, slowed)), seeds / 10.0, seeds);
}

TEST(thousands_of_ports_in_lockstep_agree_with_the_oracle)
{
    const char *yaml = "topology: {kind: star, servers: 6000}\n"
                       "flows: [{pattern: permutation, from: 0-2999, size: 16KB},\n"
                       "        {pattern: permutation, from: 3000-5999, size: 16KB, start: 20ps}, "
                       "{from: 1-999, to: 0, size: 1KB}]\n";
    assert_true(json_equal(simulate(yaml)->summary, simulate_on(scratch_oracle(), yaml)->summary));
}

RUN_TESTS(CASE(random_scenarios_keep_every_invariant),
          CASE(thousands_of_ports_in_lockstep_agree_with_the_oracle))
