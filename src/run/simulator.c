#include "run/simulator.h"

#include "run/collect_results.h"
#include "run/memory_check.h"
#include "run/pause_table.h"

#include <stdlib.h>

enum { EVENTS_PER_ADVANCE = 200000 };

static bool start_fast_run(Simulator *sim)
{
    const Settings *settings = &sim->scenario->settings;
    Network *network = &sim->network;
    if (settings->fidelity != FIDELITY_FAST)
        return true;
    Ports **ports = arena_array(&network->arena, Ports *, network_node_count(network));
    for (uint32_t node = 0; ports && node < network_node_count(network); node++)
        ports[node] = network_ports(network, node);
    return ports && (sim->fast = fast_run_create((FastParts){
                         &sim->topology, &sim->workload, &network->engine, network->hosts, ports,
                         topology_may_cycle(&sim->topology, &settings->topology)}));
}

static bool build(Simulator *sim, EngineOptions options, Error *error)
{
    const Scenario *scenario = sim->scenario;
    return topology_build(&sim->topology, scenario, error) &&
           workload_build(&sim->workload, scenario, &sim->topology, error) &&
           network_build(&sim->network, scenario, &sim->topology, &sim->workload, options, error) &&
           sampler_init(&sim->sampler, &sim->results, &sim->network, &sim->workload, scenario,
                        error) &&
           memory_check_run(scenario, &sim->topology.fabric, &sim->workload,
                            (double)sim->results.arena.total_bytes, error) &&
           capture_start(&sim->capture, &sim->network, &sim->workload.flows, scenario, error) &&
           flow_trace_start(&sim->flow_trace, &sim->network, &sim->workload, scenario, error) &&
           ((collect_prepare(&sim->results, &sim->network, &sim->workload) &&
             fault_injection_plan(&sim->injector, &sim->network, &sim->topology,
                                  scenario->settings.seed) &&
             start_fast_run(sim) &&
             record_init(&sim->record, &sim->network, &sim->workload, &sim->topology.faults,
                         sim->fast) &&
             workload_start(&sim->workload, sim->network.hosts, sim->network.engine.lookahead)) ||
            fail_memory(error));
}

Simulator *simulator_create(const Scenario *scenario, EngineOptions options, Error *error)
{
    Simulator *sim = calloc(1, sizeof *sim);
    if (!sim) {
        (void)fail_memory(error);
        return NULL;
    }
    sim->scenario = scenario;
    if (!build(sim, options, error)) {
        simulator_free(sim);
        return NULL;
    }
    termination_init(&sim->termination, &sim->network, &sim->workload, &sim->injector,
                     &scenario->settings);
    return sim;
}

void simulator_free(Simulator *sim)
{
    if (!sim)
        return;
    arena_free(&sim->results.arena);
    record_free(&sim->record);
    fast_run_free(sim->fast);
    capture_free(&sim->capture);
    flow_trace_free(&sim->flow_trace);
    termination_free(&sim->termination);
    fault_injection_free(&sim->injector);
    network_free(&sim->network);
    workload_free(&sim->workload);
    topology_free(&sim->topology);
    free(sim);
}

static Time next_measurement_boundary(const Simulator *sim)
{
    Span measure = sim->scenario->settings.measure;
    return sim->measurement == MEASUREMENT_PENDING                         ? measure.from
           : sim->measurement == MEASUREMENT_ACTIVE && measure.to != UNSET ? measure.to
                                                                           : NEVER;
}

static void cross_measurement_boundary(Simulator *sim)
{
    if (sim->fast)
        fast_run_count_bytes(sim->fast, sim->now);
    if (sim->measurement++ == MEASUREMENT_PENDING)
        collect_begin_measurement(&sim->results, &sim->network, &sim->workload, sim->now);
    else
        collect_end_measurement(&sim->results, &sim->network, &sim->workload, sim->fast,
                                (Span){sim->scenario->settings.measure.from, sim->now});
}

static bool inject(Simulator *sim)
{
    if (!fault_injection_apply(&sim->injector, &sim->network, &sim->workload.transport))
        return false;
    if (sim->fast)
        fast_run_on_injection(sim->fast, sim->network.routes, sim->now);
    return record_note_state(&sim->record, sim->now);
}

/* Checks for termination, updates the record and injects faults, as each is due. Returns false if
 * memory ran out. */
static bool check_and_inject(Simulator *sim)
{
    bool has_injection = sim->now == fault_injection_next_time(&sim->injector);
    if (sim->now != sim->termination.next_check && !has_injection)
        return sim->now != record_next_start(&sim->record) || record_update(&sim->record, sim->now);
    if (!termination_check(&sim->termination, sim->now) ||
        (!sim->termination.has_ended &&
         (!record_update(&sim->record, sim->now) || (has_injection && !inject(sim)))))
        return false;
    termination_schedule_check(&sim->termination, sim->now);
    return true;
}

static void sample(Simulator *sim)
{
    if (sim->fast)
        fast_run_count_bytes(sim->fast, sim->now);
    sampler_sample(&sim->sampler, sim->now);
}

/* Does what is due at `now`, between two windows. Returns false if the run cannot go on. */
static bool cross_boundary(Simulator *sim)
{
    TimeSeries *time_series = &sim->results.time_series;
    sim->is_out_of_memory = sim->is_out_of_memory || !check_and_inject(sim);
    if (sim->is_out_of_memory || !transport_check_ccs(&sim->workload.transport, &(Error){0}))
        return false;
    pause_table_limit(&sim->network, sim->sampler.pause_rows);
    capture_limit(&sim->capture);
    if (sim->now == next_measurement_boundary(sim))
        cross_measurement_boundary(sim);
    if (sim->now == time_series_interval_end(time_series) && !sim->termination.has_ended) {
        sample(sim);
        time_series_advance(time_series);
    }
    return !sim->termination.has_ended;
}

bool simulator_step(Simulator *sim, Time limit)
{
    if (sim->is_at_limit && !cross_boundary(sim))
        return false;
    Time until =
        min_i64(min_i64(sim->termination.next_check, fault_injection_next_time(&sim->injector)),
                min_i64(time_series_interval_end(&sim->results.time_series),
                        next_measurement_boundary(sim)));
    until = min_i64(until, min_i64(record_next_start(&sim->record), limit));
    sim->now = sim->fast
                   ? fast_run_advance(sim->fast, until, fault_injection_next_time(&sim->injector),
                                      EVENTS_PER_ADVANCE)
                   : engine_run(&sim->network.engine, until, EVENTS_PER_ADVANCE);
    sim->is_out_of_memory = engine_is_out_of_memory(&sim->network.engine) ||
                            (sim->fast && fast_run_is_out_of_memory(sim->fast)) ||
                            !flow_trace_update(&sim->flow_trace);
    sim->is_at_limit = sim->now == limit && !sim->is_out_of_memory;
    return sim->is_at_limit || cross_boundary(sim);
}

bool simulator_advance(Simulator *sim)
{
    return simulator_step(sim, NEVER);
}

bool simulator_advance_to(Simulator *sim, Time limit)
{
    sim->termination.next_check = min_i64(sim->termination.next_check, limit);
    return simulator_advance(sim);
}

double simulator_progress(const Simulator *sim)
{
    const Workload *workload = &sim->workload;
    double acked = 0;
    for (const Host *host = sim->network.hosts;
         host < sim->network.hosts + sim->topology.fabric.hosts; host++)
        for (uint32_t port = 0; port < host->ports.count; port++)
            acked += (double)host->nics[port].acked_bytes;
    /* If no bytes or no time are planned, that quotient is infinite or NAN, and fmin ignores it. */
    Time origin = sim->results.time_series.origin;
    double elapsed = (double)max_i64(sim->now - origin, 0);
    double share = fmin(acked / workload->planned_bytes,
                        elapsed / (double)max_i64(workload->earliest_end - origin, 0));
    return fmax(fmin(share, 1), elapsed / (double)(sim->termination.limit - origin));
}

bool simulator_finish(Simulator *sim, Error *error)
{
    Results *results = &sim->results;
    if (sim->is_out_of_memory)
        return fail_memory(error);
    if (!transport_check_ccs(&sim->workload.transport, error))
        return false;
    results->outcome = sim->termination.has_ended ? sim->termination.outcome : OUTCOME_INTERRUPTED;
    results->end = sim->termination.has_ended ? sim->termination.end : sim->now;
    FastFigures figures =
        sim->fast ? fast_run_finish(sim->fast, results->end) : (FastFigures){1, 0};
    results->simulated_share = figures.simulated_share;
    results->error = figures.error;
    if (sim->fast && fast_run_is_out_of_memory(sim->fast))
        return fail_memory(error);
    if (sim->measurement == MEASUREMENT_ACTIVE)
        cross_measurement_boundary(sim);
    flow_trace_collect(&sim->flow_trace, results);
    sample(sim);
    time_series_close(&results->time_series, results->end);
    return (record_finish(&sim->record, results->end) &&
            collect_finish(results, &sim->network, &sim->topology.epochs, &sim->workload) &&
            capture_collect(&sim->capture, &sim->workload.transport, results) &&
            pause_table_collect(results, &sim->network, sim->sampler.pause_rows)) ||
           fail_memory(error);
}
