#include "run/fast/periods.h"

#include <stdlib.h>

/* The engine and the fast run's timers take turns of this length, on a fixed grid, so that nothing
 * depends on threads or on where the traces' intervals end. */
#define TURN (2 * MICROSECOND)

/* About what an active node handles in a turn. */
enum { EVENTS_PER_NODE = 50 };

/* A rank that runs packets stays in the engine, as it would in a packet run. */
static void start_compute(void *state, uint32_t stream, Time end)
{
    FastRun *run = state;
    FastCalls *calls = &run->calls;
    const GraphExecutor *executor = &run->parts.workload->jobs.executor;
    if (calls->is_in_engine || sampling_is_opening(&calls->sampling)) {
        uint32_t gpu = executor->ranks.items[executor->streams.items[stream].rank].gpu;
        host_set_timer(fast_calls_host_of(calls, gpu), max_i64(end, calls->engine_time),
                       TIMER_COMPUTE, stream);
    } else {
        run->computing++;
        fast_timers_set(&calls->timers, end, FAST_COMPUTE, stream);
    }
}

static void note_event(FastRun *run, Host *host, MemberEvent event)
{
    host->ports.thread->out_of_memory |=
        !member_events_add(&run->events, (uint32_t)(host - run->parts.hosts), event);
}

static void launch_call(void *state, uint32_t member, const Call *call, Time now)
{
    FastRun *run = state;
    MemberEvent event = fast_calls_reach(&run->calls, member, call, now);
    uint32_t gpu = call->collective.layout->places[member - call->first_member].gpu;
    if (run->calls.is_in_engine)
        note_event(run, fast_calls_host_of(&run->calls, gpu), event);
    else
        fast_calls_book(&run->calls, &event);
}

/* This runs in the engine, on the member's server. */
static void on_packets_done(void *state, Host *host, uint32_t member, Time now)
{
    FastRun *run = state;
    note_event(run, host, (MemberEvent){now, .member = member});
    if (run->calls.members.states[member].ends_call)
        run->calls.on_call_done(run->calls.graph, host, member, now);
}

FastRun *fast_run_create(FastParts parts)
{
    FastRun *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    Jobs *jobs = &parts.workload->jobs;
    Communicators *all = &jobs->communicators;
    const Fabric *fabric = &parts.topology->fabric;
    FastCalls *calls = &run->calls;
    Arena *arena = &calls->arena;
    run->parts = parts;
    *calls = (FastCalls){all,
                         parts.hosts,
                         parts.engine,
                         .sampling = sampling_plan(jobs),
                         .on_call_done = all->on_call_done,
                         .graph = all->state};
    calls->members = (Members){arena_array(arena, MemberState, all->members.count), .arena = arena};
    calls->congestion =
        (CongestionState){all, arena_array(arena, TargetDrift, parts.workload->transport.count)};
    calls->simulated = arena_array(arena, double, jobs->jobs.count);
    calls->done = arena_array(arena, double, jobs->jobs.count);
    calls->sharing.links.items = arena_array(arena, SharedLink, fabric->port_count);
    calls->sharing.links.count = calls->sharing.links.items ? fabric->port_count : 0;
    if (!member_events_init(&run->events, arena, fabric->hosts) ||
        !link_loads_init(&calls->loads, arena, parts.topology, all) ||
        !profiling_run(&calls->profiles, arena, jobs, &calls->loads, &calls->sampling) ||
        !periods_init(run)) {
        fast_run_free(run);
        return NULL;
    }
    run->driver = (GraphDriver){run, start_compute, launch_call};
    jobs->executor.driver = &run->driver;
    all->on_call_done = on_packets_done;
    all->state = run;
    return run;
}

void fast_run_free(FastRun *run)
{
    if (!run)
        return;
    profiling_free(&run->calls.profiles);
    member_events_free(&run->events);
    link_sharing_free(&run->calls.sharing);
    free(run->calls.timers.heap.items);
    free(run->calls.members.executions.items);
    arena_free(&run->calls.arena);
    free(run);
}

bool fast_run_is_out_of_memory(const FastRun *run)
{
    return run->calls.arena.failed || run->calls.sharing.is_out_of_memory ||
           run->calls.timers.is_out_of_memory;
}

static void handle_timer(FastRun *run, FastTimer timer)
{
    uint32_t index = (uint32_t)timer.key;
    switch ((FastTimerKind)(timer.key >> 32)) {
    case FAST_SKIP_END:
        fast_calls_on_skip_end(&run->calls, index, timer.time);
        break;
    case FAST_COMPUTE:
        run->computing--;
        executor_on_timer(&run->parts.workload->jobs.executor, run->parts.hosts, index, timer.time);
        break;
    case FAST_FLOW_START:
        periods_on_flow_start(run, timer.time);
        break;
    case FAST_DRIFT:
        periods_on_drift(run, timer.time);
    }
}

static void update(FastRun *run)
{
    periods_update(run, run->clock);
    fast_calls_update(&run->calls, run->clock);
}

/* Books what the engine has done, and handles the timers before `end`. Returns their number. */
static size_t take_turn(FastRun *run, Time end)
{
    FastCalls *calls = &run->calls;
    Host *first = run->parts.hosts;
    first->ports.thread = run->parts.engine->threads;
    calls->engine_time = end;
    run->turn_end = 0;
    calls->arena.failed |= !member_events_collect(&run->events);
    size_t count = 0;
    for (; count < run->events.sorted.count && !calls->arena.failed; count++) {
        run->clock = max_i64(run->clock, run->events.sorted.items[count].time);
        fast_calls_book(calls, &run->events.sorted.items[count]);
    }
    if (count)
        update(run);
    while (fast_timers_next(&calls->timers) < end) {
        for (; fast_timers_next(&calls->timers) < end; count++) {
            FastTimer timer = fast_timers_take(&calls->timers);
            int64_t pending = run->computing + calls->waiting_timers;
            run->clock = max_i64(run->clock, timer.time);
            handle_timer(run, timer);
            if (pending > run->computing + calls->waiting_timers)
                first->ports.last_activity = max_i64(first->ports.last_activity, run->clock);
        }
        update(run);
    }
    return count;
}

/* The run ends when no server has a timer pending, so the first server stands in for ours. */
static void keep_alive(FastRun *run)
{
    bool has_work = run->computing + run->calls.waiting_timers + run->events.server_count > 0;
    run->parts.hosts->pending_timers += (int)has_work - (int)run->keeps_alive;
    run->keeps_alive = has_work;
}

Time fast_run_advance(FastRun *run, Time until, Time next_injection, size_t effort)
{
    Engine *engine = run->parts.engine;
    Time reached = until;
    run->next_injection = next_injection;
    /* The graphs have launched their first calls since the run was created. */
    if (!run->noted_period)
        update(run);
    for (size_t events = 0; !fast_run_is_out_of_memory(run) && !engine_is_out_of_memory(engine);) {
        Time start = min_i64(fast_timers_next(&run->calls.timers), engine_next_time(engine));
        if (start >= until && !run->turn_end)
            break;
        Time end = run->turn_end ? run->turn_end : start - start % TURN + TURN;
        run->turn_end = end;
        if (engine_next_time(engine) < min_i64(end, until)) {
            run->calls.is_in_engine = true;
            engine_run(engine, min_i64(end, until), SIZE_MAX);
            run->calls.is_in_engine = false;
            events += (size_t)engine->active_count * EVENTS_PER_NODE;
        }
        if (end > until)
            break;
        events += take_turn(run, end);
        if (events >= effort) {
            reached = end;
            break;
        }
    }
    keep_alive(run);
    return reached;
}

void fast_run_on_injection(FastRun *run, const Routes *routes, Time now)
{
    (void)take_turn(run, now);
    run->clock = max_i64(run->clock, now);
    periods_on_injection(run, routes, now);
    update(run);
    keep_alive(run);
}
