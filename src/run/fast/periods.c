#include "run/fast/periods.h"

#include <stdlib.h>

static int compare_starts(const void *a, const void *b)
{
    const Flow *one = *(const Flow *const *)a, *other = *(const Flow *const *)b;
    return one->start != other->start ? (one->start > other->start) - (one->start < other->start)
                                      : (one > other) - (one < other);
}

static bool list_flows(FastRun *run)
{
    const Flows *flows = &run->parts.workload->flows;
    run->flows.items = arena_array(&run->calls.arena, const Flow *, flows->list.count);
    if (!run->flows.items)
        return false;
    for (; run->flows.count < flows->list.count; run->flows.count++)
        run->flows.items[run->flows.count] = &flows->list.items[run->flows.count];
    qsort(run->flows.items, run->flows.count, sizeof(const Flow *), compare_starts);
    if (run->flows.count)
        fast_timers_set(&run->calls.timers, run->flows.items[0]->start, FAST_FLOW_START, 0);
    return true;
}

bool periods_init(FastRun *run)
{
    const Jobs *jobs = &run->parts.workload->jobs;
    run->jobs = arena_array(&run->calls.arena, JobProgress, jobs->jobs.count);
    for (size_t i = 0; run->jobs && i < jobs->jobs.count; i++)
        run->jobs[i] = (JobProgress){sampling_payload_of(&jobs->jobs.items[i]),
                                     .has_started = jobs->jobs.items[i].graph.start ==
                                                    run->parts.workload->first_start};
    return run->jobs && list_flows(run);
}

void periods_on_flow_start(FastRun *run, Time now)
{
    while (run->next_start < run->flows.count && run->flows.items[run->next_start]->start <= now)
        run->next_start++;
    if (run->next_start < run->flows.count)
        fast_timers_set(&run->calls.timers, run->flows.items[run->next_start]->start,
                        FAST_FLOW_START, 0);
}

static bool has_flows_in_flight(FastRun *run, Time now)
{
    while (run->first_unfinished < run->flows.count &&
           run->flows.items[run->first_unfinished]->finish != NEVER)
        run->first_unfinished++;
    return run->first_unfinished < run->flows.count &&
           run->flows.items[run->first_unfinished]->start <= now;
}

/* Whether packets have been dropped, or paused where that could become a deadlock, since the last
 * look. */
static bool has_new_trouble(FastRun *run)
{
    const Fabric *fabric = &run->parts.topology->fabric;
    int64_t drops = 0, pauses = 0;
    for (uint32_t node = 0; node < fabric->hosts + fabric->switches; node++) {
        const Ports *ports = run->parts.ports[node];
        for (uint32_t port = 0; port < ports->count; port++)
            FOR_EACH_BIT(priority, ports->config->in_use) {
                const Counters *counters = ports_counters(ports, port, priority);
                drops += counters->drops;
                pauses += counters->pauses + counters->credit_waits;
            }
    }
    bool is_new = drops > run->drops || (run->parts.may_deadlock && pauses > run->pauses);
    run->drops = drops;
    run->pauses = pauses;
    return is_new;
}

/* Whether a job or the flows have started or ended, which changes what the others meet. */
static bool traffic_has_changed(FastRun *run, Time now)
{
    bool has_flows = has_flows_in_flight(run, now), has_changed = has_flows != run->had_flows;
    run->had_flows = has_flows;
    for (size_t i = 0; i < run->parts.workload->jobs.jobs.count; i++) {
        JobProgress *job = &run->jobs[i], before = *job;
        job->has_started |= run->parts.workload->jobs.jobs.items[i].graph.start <= now;
        job->has_ended = run->calls.done[i] >= job->planned * (1 - 1e-9);
        has_changed |= job->planned > 0 && (job->has_started != before.has_started ||
                                            job->has_ended != before.has_ended);
    }
    return has_changed;
}

static void restart(FastRun *run, const Routes *routes, Time now)
{
    sampling_restart(&run->calls.sampling);
    run->calls.sampling.is_held = run->has_fault || run->had_flows;
    fast_calls_stop_skipping(&run->calls, routes, now);
}

static Time next_known_change(const FastRun *run)
{
    Time next =
        run->next_start < run->flows.count ? run->flows.items[run->next_start]->start : NEVER;
    for (size_t i = 0; i < run->parts.workload->jobs.jobs.count; i++)
        if (!run->jobs[i].has_started)
            next = min_i64(next, run->parts.workload->jobs.jobs.items[i].graph.start);
    return min_i64(next, run->next_injection);
}

/* Whether the period already stands for all the traffic until the next epoch. */
static bool reaches_next_epoch(const FastRun *run, Time now)
{
    double speedup = run->calls.sampling.speedup;
    for (size_t i = 0; i < run->parts.workload->jobs.jobs.count; i++) {
        const JobProgress *job = &run->jobs[i];
        if (!job->has_ended &&
            speedup * (run->calls.done[i] - job->period_start) >= job->planned - job->period_start)
            return true;
    }
    return speedup * (double)(now - run->period_start) >=
           (double)(next_known_change(run) - run->period_start);
}

static void close_if_spent(FastRun *run, Time now)
{
    Sampling *sampling = &run->calls.sampling;
    if (sampling_is_settling(sampling) || (sampling->spent < sampling->period_bytes &&
                                           (sampling->is_held || !reaches_next_epoch(run, now))))
        return;
    bool was_held = sampling->is_held;
    sampling->is_held = run->has_fault || run->had_flows || has_new_trouble(run);
    sampling->is_open = sampling->is_held || was_held;
    if (sampling->is_open) {
        sampling->spent = sampling->balance = 0;
        sampling->period++;
    }
}

static bool has_throttled(const FastCalls *calls)
{
    for (size_t i = 0; i < calls->profiles.communicators.count; i++)
        if (congestion_state_has_throttled(&calls->congestion,
                                           &calls->profiles.communicators.items[i]))
            return true;
    return false;
}

void periods_update(FastRun *run, Time now)
{
    Sampling *sampling = &run->calls.sampling;
    if (traffic_has_changed(run, now)) {
        restart(run, NULL, now);
    } else if (!sampling->is_open && sampling->balance >= 0) {
        sampling->is_open = true;
        sampling->spent = sampling->balance = 0;
        sampling->period++;
    } else if (sampling->is_open && run->noted_period == sampling->period) {
        close_if_spent(run, now);
    }
    if (run->noted_period != sampling->period) {
        run->noted_period = sampling->period;
        run->period_start = now;
        if (!sampling_is_settling(sampling))
            sampling_set_halved(sampling, !has_throttled(&run->calls));
        for (size_t i = 0; i < run->parts.workload->jobs.jobs.count; i++)
            run->jobs[i].period_start = run->calls.done[i];
    }
    if (!run->has_drift_timer && run->calls.models) {
        run->has_drift_timer = true;
        fast_timers_set(&run->calls.timers, now - now % DRIFT_INTERVAL + DRIFT_INTERVAL, FAST_DRIFT,
                        0);
    }
}

void periods_on_drift(FastRun *run, Time now)
{
    const CallProfiles *profiles = &run->calls.profiles;
    run->has_drift_timer = false;
    for (size_t i = 0; i < profiles->communicators.count; i++) {
        CommunicatorState *communicator = &profiles->communicators.items[i];
        if (communicator->model_scale > 0)
            congestion_state_hasten(&run->calls.congestion, communicator, communicator->model_scale,
                                    now);
    }
}

void periods_on_injection(FastRun *run, const Routes *routes, Time now)
{
    const Faults *faults = &run->parts.topology->faults;
    bool links_change = routes_change_at(faults, now);
    run->has_fault = false;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        int kind = fault->settings->kind;
        /* A slow part, or a link that the routes avoid, is a steady state like any other. */
        bool is_steady = kind == FAULT_SLOW_NIC || kind == FAULT_SLOW_GPU ||
                         kind == FAULT_SLOW_LINK ||
                         (kind == FAULT_LINK_DOWN && span_contains(fault->routing_span, now));
        run->has_fault |= span_contains(fault->span, now) && !is_steady;
        links_change |=
            kind == FAULT_SLOW_LINK && (fault->span.from == now || fault->span.to == now);
    }
    restart(run, links_change ? routes : NULL, now);
}
