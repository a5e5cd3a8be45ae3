#include "run/fast/calls.h"

#include "run/fast/portions.h"
#include "workload/communicators/channels.h"

/* What is left of a call after this is rounding. */
#define NOTHING_LEFT 1e-9

Host *fast_calls_host_of(const FastCalls *calls, uint32_t gpu)
{
    Host *host = &calls->hosts[fabric_host_of(calls->communicators->fabric, gpu)];
    /* Between windows, only the first thread context can set timers. */
    if (!calls->is_in_engine)
        host->ports.thread = calls->engine->threads;
    return host;
}

static void launch_packets(FastCalls *calls, const Call *call, uint32_t member, bool ends_call,
                           Time now)
{
    uint32_t gpu = call->collective.layout->places[member - call->first_member].gpu;
    calls->members.states[member].ends_call = ends_call;
    channels_launch(calls->communicators, fast_calls_host_of(calls, gpu), member, call,
                    max_i64(now, calls->engine_time));
}

static void release_member(FastCalls *calls, uint32_t member, Time now)
{
    calls->members.states[member].execution = NULL;
    calls->on_call_done(calls->graph, calls->hosts, member, now);
}

static bool is_local(const CallProfile *profile)
{
    return !profile->sets.count;
}

static bool lacks_sample(const FastCalls *calls, const CallProfile *profile)
{
    return profile->measurement->origin.epoch != calls->sampling.epoch;
}

static bool has_model(const FastCalls *calls, const Execution *execution)
{
    return execution->model_ratio > 0 && execution->origin.epoch == calls->sampling.epoch;
}

static bool needs_sample(const FastCalls *calls, const Execution *execution)
{
    return lacks_sample(calls, execution->profile) ||
           (calls->sampling.is_open && !has_model(calls, execution));
}

static double next_share(const Execution *execution)
{
    double portion = execution->profile->portion;
    return execution->left < 1.5 * portion ? execution->left : portion;
}

static bool is_last_portion(const Execution *execution)
{
    return execution->left - execution->portion < NOTHING_LEFT;
}

/* Makes the next portion, to go as packets. `is_wanted` says whether it is to be a sample. */
static void prepare_packets(FastCalls *calls, Execution *execution, bool is_wanted, Time now)
{
    const CallProfile *profile = execution->profile;
    Sampling *sampling = &calls->sampling;
    double share = next_share(execution);
    bool is_model = is_wanted && share < execution->left && !sampling->is_held;
    if (is_model)
        share = fmax(share, sampling->share * execution->left);
    double made = portion_make(profile->call, share, &execution->call);
    execution->portion = share == execution->left ? share : fmin(made, execution->left);
    execution->is_measured =
        is_wanted && fabs(execution->portion / made - 1) < 0.02 && made > profile->portion / 2;
    execution->is_model = is_model && execution->is_measured;
    if (execution->is_model)
        profile->communicator->model_scale = execution->left / execution->portion;
    calls->models += execution->is_model;
    if (execution->left < 1)
        execution->call.costs.launch = 0;
    execution->state = EXECUTION_PACKETS;
    execution->members_left = execution_ranks(execution);
    congestion_state_resume(&calls->congestion, profile, sampling->period, now);
    if (!is_local(profile) && !is_model && sampling->is_open && !sampling->is_held)
        congestion_state_hasten(&calls->congestion, profile->communicator,
                                sampling_is_scaled(sampling) ? sampling->speedup : 1, now);
    if (execution->origin.epoch != sampling->epoch)
        execution->model_ratio = 0;
    execution->origin =
        (SampleOrigin){sampling->epoch, sampling->period, sampling_is_settling(sampling),
                       profile->communicator->has_resumed && profile->portion == 1};
    sampling_spend(sampling, execution->portion * profile->payload);
    if (is_local(profile))
        sampling->local_slices -= profile->local_slices;
}

static void activate(FastCalls *calls, Execution *execution, Time now)
{
    execution->progress = 0;
    execution->stretch = 1;
    execution->began = execution->since = now;
    link_sharing_add(&calls->sharing, execution);
}

static bool is_sample(const Execution *execution)
{
    return execution->state == EXECUTION_PACKETS && execution->is_measured;
}

static bool is_sample_but_no_model(const Execution *execution)
{
    return is_sample(execution) && !execution->is_model;
}

/* One that has nearly ended is left to end. */
static bool is_worth_stopping(const Execution *execution)
{
    return execution->state == EXECUTION_SKIPPED && !execution->is_ending;
}

static void stop_skipping(FastCalls *calls, Execution *execution, Time now);

/* A sample must meet its rivals as packets too. */
static void activate_packets(FastCalls *calls, Execution *execution, Time now)
{
    activate(calls, execution, max_i64(now, calls->engine_time));
    for (Execution *rival; execution->is_measured &&
                           (rival = link_sharing_find_rival(&calls->sharing, execution->profile,
                                                            true, is_worth_stopping));)
        stop_skipping(calls, rival, now);
}

/* All the members must have arrived. */
static void start_packets(FastCalls *calls, Execution *execution, bool is_wanted, Time now)
{
    prepare_packets(calls, execution, is_wanted, now);
    uint32_t first = execution->call.first_member;
    for (uint32_t member = first; member < first + execution_ranks(execution); member++)
        launch_packets(calls, &execution->call, member, is_last_portion(execution), now);
    activate_packets(calls, execution, now);
}

static void start_portion(FastCalls *calls, Execution *execution, bool is_wanted, Time now)
{
    CallProfile *profile = execution->profile;
    bool is_modelled = has_model(calls, execution);
    /* To the models that ran beside its own, this call has ended. */
    if (is_wanted || link_sharing_find_rival(&calls->sharing, profile, false,
                                             is_modelled ? is_sample_but_no_model : is_sample)) {
        start_packets(calls, execution, is_wanted, now);
        return;
    }
    execution->state = EXECUTION_SKIPPED;
    execution->is_ending = false;
    execution->portion = next_share(execution);
    double nominal = execution->portion * profile->nominal;
    execution->length = (execution->left == 1 ? profile->startup : 0) +
                        (is_modelled ? execution->model_ratio * nominal
                                     : measurement_replay(profile->measurement, nominal));
    execution->least = profile->least;
    if (is_modelled)
        profile->measurement->all_skipped += execution->length;
    congestion_state_skip(profile, execution->portion, now);
    calls->waiting_timers++;
    activate(calls, execution, now);
}

/* Counts the portion, or the share of it that was done. */
static void end_portion(FastCalls *calls, Execution *execution, double share)
{
    CallProfile *profile = execution->profile;
    link_sharing_remove(&calls->sharing, execution);
    if (execution->state == EXECUTION_SKIPPED) {
        link_loads_add(calls->loads.skipped[profile->priority].ended, profile, share);
        calls->waiting_timers--;
    } else {
        calls->simulated[profile->job] += share * profile->payload;
        calls->models -= execution->is_model;
        profile->communicator->model_scale = 0;
    }
    execution->state = EXECUTION_WAITING;
    execution->timer_at = NEVER;
    execution->left -= share;
    profile->done += share;
    calls->done[profile->job] += share * profile->payload;
    sampling_earn(&calls->sampling, share * profile->payload);
}

static void stop_skipping(FastCalls *calls, Execution *execution, Time now)
{
    double share = execution_skipped_share(execution, now);
    execution->is_ending = execution->left - share < 0.05 * execution->profile->portion;
    if (execution->is_ending)
        return;
    congestion_state_skip(execution->profile, share - execution->portion, now);
    end_portion(calls, execution, share);
    start_packets(calls, execution,
                  execution->profile->portion < 1 && needs_sample(calls, execution), now);
}

void fast_calls_stop_skipping(FastCalls *calls, const Routes *routes, Time now)
{
    LinkSharing *sharing = &calls->sharing;
    for (size_t i = 0; i < calls->members.executions.count; i++)
        if (is_worth_stopping(calls->members.executions.items[i]))
            stop_skipping(calls, calls->members.executions.items[i], now);
    if (!routes)
        return;
    /* The list of active ones keeps its items as it is emptied from the end. */
    size_t active = sharing->active.count;
    while (sharing->active.count)
        link_sharing_remove(sharing, sharing->active.items[sharing->active.count - 1]);
    link_loads_set_routes(&calls->loads, routes, now);
    for (size_t i = 0; i < calls->profiles.count; i++)
        if (!is_local(&calls->profiles.items[i]))
            (void)link_loads_of_call(&calls->loads, &calls->arena, &calls->profiles.items[i]);
    for (size_t i = 0; i < active; i++)
        link_sharing_add(sharing, sharing->active.items[i]);
}

static void set_timer(FastCalls *calls, Execution *execution, Time time)
{
    execution->timer_at = time;
    fast_timers_set(&calls->timers, time, FAST_SKIP_END, execution->number);
}

/* Whether a call that no member has reached before starts as packets at once, on each member as it
 * arrives. Nothing that this reads changes while the engine runs, so all the members agree. */
static bool starts_early(const FastCalls *calls, const CallProfile *profile)
{
    return is_local(profile)
               ? sampling_is_opening(&calls->sampling)
               : profile->portion == 1 && (calls->sampling.is_open || lacks_sample(calls, profile));
}

MemberEvent fast_calls_reach(FastCalls *calls, uint32_t member, const Call *call, Time now)
{
    const Execution *execution = members_next_execution(&calls->members, member);
    bool starts = execution ? execution->state == EXECUTION_PACKETS
                            : starts_early(calls, &calls->profiles.items[call->number]);
    calls->members.states[member].unbooked++;
    if (starts)
        launch_packets(calls, call, member, true, now);
    return (MemberEvent){now, call, member, .has_started = starts};
}

static void book_arrival(FastCalls *calls, const MemberEvent *event)
{
    CallProfile *profile = &calls->profiles.items[event->call->number];
    calls->members.states[event->member].unbooked--;
    Execution *execution = members_join(&calls->members, event->member, profile);
    if (!execution)
        return;
    if (execution->arrived == 1 && event->has_started)
        prepare_packets(calls, execution, !is_local(profile), event->time);
    if (execution->arrived < execution_ranks(execution))
        return;
    /* A receiver may wait long for its sender, so their call is a sample by the sender's time. */
    bool is_send = event->call->collective.is_chain;
    if (event->has_started) {
        if (is_send && execution->is_measured)
            execution->is_measured = needs_sample(calls, execution);
        activate_packets(calls, execution, event->time);
    } else if (is_local(profile)) {
        calls->waiting_timers++;
        set_timer(calls, execution, event->time + profile->local_time);
    } else {
        /* A small call whose members have waited for each other is not typical. */
        start_portion(calls, execution,
                      is_send || profile->portion < 1 ? needs_sample(calls, execution)
                                                      : lacks_sample(calls, profile),
                      event->time);
    }
}

static void measure(FastCalls *calls, Execution *execution, Time end)
{
    CallProfile *profile = execution->profile;
    double startup =
        profile->startup - seconds_of(profile->call->costs.launch - execution->call.costs.launch);
    double progress = execution_progress(execution, end);
    double ratio = fmax((progress - startup) / (execution->portion * profile->nominal), 0.01);
    if (!execution->is_measured || execution->origin.epoch != calls->sampling.epoch)
        return;
    profile->least = fmin(profile->least, seconds_of(end - execution->began));
    calls->arena.failed |= !measurement_add(profile->measurement, ratio, execution->origin);
    if (execution->is_model)
        execution->model_ratio = ratio;
    if (profile->portion == 1)
        members_record_ends(&calls->members, execution, end);
}

static void book_end(FastCalls *calls, const MemberEvent *event)
{
    MemberState *member = &calls->members.states[event->member];
    Execution *execution = member->execution;
    member->done_in = execution;
    member->done_at = event->time;
    if (--execution->members_left)
        return;
    bool is_last = is_last_portion(execution);
    measure(calls, execution, event->time);
    end_portion(calls, execution, execution->portion);
    if (is_last)
        members_retire(&calls->members, execution);
    else
        start_portion(calls, execution, needs_sample(calls, execution), event->time);
}

void fast_calls_book(FastCalls *calls, const MemberEvent *event)
{
    (event->call ? book_arrival : book_end)(calls, event);
}

/* The members of a small call end in the order, and as far apart, as in its last sample. That
 * matters where those that are early overlap their next call with this one. Returns NULL if they
 * end together. */
static const MemberEnd *ends_of(const Execution *execution)
{
    return execution->profile->portion == 1 ? execution->profile->measurement->ends : NULL;
}

/* When a skipped portion ends for the next of its members. */
static Time next_end(const Execution *execution)
{
    const MemberEnd *ends = ends_of(execution);
    double share = ends ? ends[execution->released].share : 1,
           left = fmax(share * execution->length - execution->progress, 0) * execution->stretch;
    /* A sample's correction for shared links is an estimate, and may be too large. */
    return max_i64(execution->since + (Time)ceil(left * (double)SECOND),
                   execution->began + (Time)(share * execution->least * (double)SECOND));
}

/* Releases the members that are left. */
static void finish(FastCalls *calls, Execution *execution, const MemberEnd *ends, Time now)
{
    uint32_t first = execution->profile->call->first_member, next = execution->released,
             ranks = execution_ranks(execution);
    members_retire(&calls->members, execution);
    for (; next < ranks; next++)
        release_member(calls, first + (ends ? ends[next].rank : next), now);
}

void fast_calls_on_skip_end(FastCalls *calls, uint32_t number, Time now)
{
    Execution *execution = calls->members.executions.items[number];
    if (execution->timer_at != now)
        return;
    if (is_local(execution->profile)) {
        calls->waiting_timers--;
        execution->profile->has_skipped = true;
        finish(calls, execution, NULL, now);
        return;
    }
    const MemberEnd *ends = ends_of(execution);
    uint32_t first = execution->profile->call->first_member;
    while (ends && execution->released + 1 < execution_ranks(execution) &&
           next_end(execution) <= now) {
        execution->is_ending = true;
        release_member(calls, first + ends[execution->released++].rank, now);
    }
    if (next_end(execution) > now) {
        set_timer(calls, execution, next_end(execution));
        return;
    }
    end_portion(calls, execution, execution->portion);
    if (execution->left < NOTHING_LEFT)
        finish(calls, execution, ends, now);
    else
        start_portion(calls, execution, needs_sample(calls, execution), now);
}

void fast_calls_update(FastCalls *calls, Time now)
{
    LinkSharing *sharing = &calls->sharing;
    link_sharing_update(sharing);
    for (size_t i = 0; i < sharing->stale.count; i++) {
        Execution *execution = sharing->stale.items[i];
        execution->is_stale = false;
        if (!execution->is_active)
            continue;
        execution->progress = execution_progress(execution, now);
        execution->since = max_i64(execution->since, now);
        execution->stretch = link_sharing_stretch(sharing, execution);
        /* A timer that comes too early sets a later one. */
        if (execution->state == EXECUTION_SKIPPED && next_end(execution) < execution->timer_at)
            set_timer(calls, execution, next_end(execution));
    }
    sharing->stale.count = 0;
}
