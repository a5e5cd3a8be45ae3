#include "sim/sim.h"

#include "sim/collect.h"
#include "sim/ending.h"
#include "sim/pause_table.h"

#include <stdlib.h>

enum { EVENTS_PER_ADVANCE = 200000 };

static bool build(Sim *sim, EngineOptions options, Error *error)
{
    const Scenario *scenario = sim->scenario;
    return topology_build(&sim->topology, scenario, error) &&
           workload_build(&sim->workload, scenario, &sim->topology, error) &&
           network_build(&sim->network, scenario, &sim->topology, &sim->workload, options, error) &&
           sampler_init(&sim->sampler, &sim->results, &sim->network, &sim->workload, scenario,
                        error) &&
           ((collect_prepare(&sim->results, &sim->network, &sim->workload) &&
             workload_start(&sim->workload, sim->network.hosts)) ||
            fail_memory(error));
}

Sim *sim_create(const Scenario *scenario, EngineOptions options, Error *error)
{
    Sim *sim = calloc(1, sizeof *sim);
    if (!sim) {
        (void)fail_memory(error);
        return NULL;
    }
    sim->scenario = scenario;
    if (!build(sim, options, error)) {
        sim_free(sim);
        return NULL;
    }
    sim->next_check = ending_next_check(&sim->workload, 0);
    return sim;
}

void sim_free(Sim *sim)
{
    if (!sim)
        return;
    arena_free(&sim->results.arena);
    network_free(&sim->network);
    workload_free(&sim->workload);
    topology_free(&sim->topology);
    free(sim);
}

static Time time_limit(const Sim *sim)
{
    return sim->scenario->settings.stop == UNSET ? LAST_TIME : sim->scenario->settings.stop;
}

static Time next_span_edge(const Sim *sim)
{
    Span measure = sim->scenario->settings.measure;
    return sim->span == SPAN_AHEAD                         ? measure.from
           : sim->span == SPAN_OPEN && measure.to != UNSET ? measure.to
                                                           : NEVER;
}

static void cross_span_edge(Sim *sim)
{
    if (sim->span++ == SPAN_AHEAD)
        collect_open_span(&sim->results, &sim->network, &sim->workload, sim->now);
    else
        collect_close_span(&sim->results, &sim->network, &sim->workload,
                           sim->scenario->settings.measure.from, sim->now);
}

static void check_for_end(Sim *sim)
{
    bool is_at_rest = ending_is_at_rest(&sim->network);
    sim->next_check = ending_next_check(&sim->workload, sim->now);
    sim->has_ended = is_at_rest || sim->now == time_limit(sim);
    if (!sim->has_ended)
        return;
    Outcome outcome = sim->results.outcome =
        ending_outcome(&sim->network, &sim->workload, is_at_rest);
    /* In a deadlock the pauses go on, so their counters close now. */
    sim->results.end =
        is_at_rest && outcome != OUTCOME_DEADLOCK ? ending_last_activity(&sim->network) : sim->now;
}

bool sim_advance(Sim *sim)
{
    Timeline *timeline = &sim->results.timeline;
    Time check = min_i64(sim->next_check, time_limit(sim));
    Time until = min_i64(min_i64(check, timeline_next_edge(timeline)), next_span_edge(sim));
    sim->now = engine_run(&sim->network.engine, until, EVENTS_PER_ADVANCE);
    if (engine_is_out_of_memory(&sim->network.engine))
        return false;
    pause_table_limit(&sim->network, sim->sampler.pause_rows);
    if (sim->now == next_span_edge(sim))
        cross_span_edge(sim);
    if (sim->now == check)
        check_for_end(sim);
    if (sim->now == timeline_next_edge(timeline) && !sim->has_ended) {
        sampler_take(&sim->sampler, sim->now);
        timeline_advance(timeline);
    }
    return !sim->has_ended;
}

double sim_progress(const Sim *sim)
{
    const Workload *workload = &sim->workload;
    double acked = 0;
    for (const Host *host = sim->network.hosts;
         host < sim->network.hosts + sim->topology.fabric.servers; host++)
        for (uint32_t port = 0; port < host->ports.count; port++)
            acked += (double)host->nics[port].acked_bytes;
    /* With nothing planned a quotient is infinite or NAN, and fmin passes over both. */
    Time origin = sim->results.timeline.origin;
    double elapsed = (double)max_i64(sim->now - origin, 0);
    double share = fmin(acked / workload->planned_bytes,
                        elapsed / (double)max_i64(workload->least_end - origin, 0));
    return fmax(fmin(share, 1), elapsed / (double)(time_limit(sim) - origin));
}

bool sim_finish(Sim *sim, Error *error)
{
    Results *results = &sim->results;
    if (engine_is_out_of_memory(&sim->network.engine))
        return fail_memory(error);
    if (!sim->has_ended) {
        results->outcome = OUTCOME_INTERRUPTED;
        results->end = sim->now;
    }
    if (sim->span == SPAN_OPEN)
        cross_span_edge(sim);
    sampler_take(&sim->sampler, sim->now);
    timeline_close(&results->timeline, results->end);
    return (collect_finish(results, &sim->network, &sim->workload) &&
            pause_table_collect(results, &sim->network, sim->sampler.pause_rows)) ||
           fail_memory(error);
}
