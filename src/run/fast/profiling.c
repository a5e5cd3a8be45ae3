#include "run/fast/profiling.h"

#include "run/fast/portions.h"
#include "workload/alone/call_alone.h"

#include <math.h>
#include <stdlib.h>

/* Above this size, a call's time is taken to be in proportion to its size. */
#define BANDWIDTH_BOUND_BYTES (16 * MIB)

/* Timing a call of more slices alone would cost too much. */
enum { MAX_SLICES_ALONE = 1000000 };

typedef struct Profiler {
    Arena *arena;
    const Communicators *all;
    Bytes *set_payload; /* by set; zero between calls */
    bool *is_listed;    /* by set: its communicator has it */
    ARRAY(uint32_t) sets, communicator_sets;
    LinkLoads *loads;
    double longest_whole; /* see portion_of_call */
    CallTimes local_times;
} Profiler;

static bool list_sets(Profiler *profiler, CallProfile *profile)
{
    const Call *call = profile->call;
    size_t count = call->schedule->connection_count(&call->collective);
    profiler->sets.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Bytes bytes = call->schedule->plan_connection(&call->collective, i).bytes;
        uint32_t set = bytes ? profiler->all->connections.items[call->connections[i]].queue_pair_set
                             : NO_INDEX;
        profile->local_slices += ceil((double)bytes / (double)call->collective.slice_bytes);
        if (set == NO_INDEX)
            continue;
        if (!profiler->is_listed[set] && !array_push(&profiler->communicator_sets, set))
            return false;
        profiler->is_listed[set] = true;
        if (!profiler->set_payload[set] && !array_push(&profiler->sets, set))
            return false;
        profiler->set_payload[set] += bytes;
        profile->payload += (double)bytes;
    }
    profile->sets.items = arena_array(profiler->arena, SetLoad, profiler->sets.count);
    for (size_t i = 0; profile->sets.items && i < profiler->sets.count; i++) {
        uint32_t set = profiler->sets.items[i];
        profile->sets.items[profile->sets.count++] = (SetLoad){set, profiler->set_payload[set]};
        profiler->set_payload[set] = 0;
    }
    return profile->sets.items != NULL;
}

static bool time_local_call(Profiler *profiler, const Communicator *communicator,
                            CallProfile *profile)
{
    profile->local_time =
        call_alone_time(&profiler->local_times, profiler->all, communicator->job, profile->call);
    return profile->local_time != UNSET;
}

static bool are_alike(const Call *one, const Call *other)
{
    const Collective *a = &one->collective, *b = &other->collective;
    double smaller = (double)min_i64(a->size, b->size), larger = (double)max_i64(a->size, b->size);
    return one->schedule == other->schedule && a->protocol == b->protocol &&
           a->channels == b->channels && a->is_backward == b->is_backward &&
           larger <= (smaller >= BANDWIDTH_BOUND_BYTES ? 2 : 1.1) * smaller;
}

static Measurement *measurement_for(Arena *arena, CommunicatorState *communicator, const Call *call)
{
    Measurement **link = &communicator->measurements;
    while (*link && !are_alike((*link)->like, call))
        link = &(*link)->next;
    if (!*link && (*link = arena_array(arena, Measurement, 1)))
        (*link)->like = call;
    return *link;
}

/* The launch, and the first slice's way to the NIC. */
static double startup_seconds(const Call *call)
{
    const CallCosts *costs = &call->costs;
    const Collective *collective = &call->collective;
    Bytes slice = min_i64(collective->slice_bytes,
                          collective->size / collective->channels / collective->layout->ranks / 2);
    return seconds_of(costs->launch + costs->slice + costs->proxy_latency +
                      wire_time(costs->copy, slice));
}

static bool profile_network_call(Profiler *profiler, const Communicator *communicator,
                                 CallProfile *profile)
{
    if (!link_loads_of_call(profiler->loads, profiler->arena, profile))
        return false;
    profile->portion = portion_of_call(profile->call, profile->nic_bytes, profiler->longest_whole);
    profile->measurement = measurement_for(profiler->arena, profile->communicator, profile->call);
    Time alone = profile->portion == 1 && profile->local_slices <= MAX_SLICES_ALONE
                     ? call_alone_time(&profiler->local_times, profiler->all, communicator->job,
                                       profile->call)
                     : 0;
    profile->least = profile->alone = seconds_of(alone);
    return profile->measurement && alone != UNSET;
}

static bool profile_communicator(Profiler *profiler, const Communicator *communicator, uint32_t job,
                                 CallProfile *profiles, CommunicatorState *state)
{
    profiler->communicator_sets.count = 0;
    for (const Call *call = communicator->calls; call; call = call->next) {
        CallProfile *profile = &profiles[call->number];
        *profile = (CallProfile){call,
                                 state,
                                 job,
                                 (unsigned)communicator->job->priority,
                                 .startup = startup_seconds(call),
                                 .portion = 1};
        if (!list_sets(profiler, profile) ||
            !(profile->sets.count ? profile_network_call(profiler, communicator, profile)
                                  : time_local_call(profiler, communicator, profile)))
            return false;
    }
    state->packets_since = NEVER;
    state->sets.items = arena_array(profiler->arena, uint32_t, profiler->communicator_sets.count);
    for (; state->sets.items && state->sets.count < profiler->communicator_sets.count;
         state->sets.count++)
        state->sets.items[state->sets.count] = profiler->communicator_sets.items[state->sets.count];
    return state->sets.items != NULL;
}

bool profiling_run(CallProfiles *profiles, Arena *arena, const Jobs *jobs, LinkLoads *loads,
                   const Sampling *sampling)
{
    const Communicators *all = &jobs->communicators;
    size_t sets = all->queue_pair_sets.count + 1;
    Profiler profiler = {arena,
                         all,
                         calloc(sets, sizeof(Bytes)),
                         calloc(sets, sizeof(bool)),
                         .loads = loads,
                         .longest_whole = sampling->longest_whole};
    CallProfiles made = {arena_array(arena, CallProfile, all->call_count),
                         all->call_count,
                         {arena_array(arena, CommunicatorState, all->list.count), all->list.count}};
    bool is_done = profiler.set_payload && profiler.is_listed && !arena->failed;
    if (is_done)
        *profiles = made;
    for (size_t i = 0; is_done && i < all->list.count; i++) {
        const Communicator *communicator = all->list.items[i];
        is_done = profile_communicator(&profiler, communicator,
                                       (uint32_t)(communicator->job - jobs->jobs.items[0].settings),
                                       profiles->items, &profiles->communicators.items[i]);
    }
    free(profiler.set_payload);
    free(profiler.is_listed);
    free(profiler.sets.items);
    free(profiler.communicator_sets.items);
    call_alone_free(&profiler.local_times);
    return is_done;
}

void profiling_free(CallProfiles *profiles)
{
    for (size_t i = 0; i < profiles->communicators.count; i++)
        for (Measurement *measurement = profiles->communicators.items[i].measurements; measurement;
             measurement = measurement->next)
            measurement_free(measurement);
}
