/* One run of a call by all the members of its communicator, in a fast run. */
#pragma once

#include "run/fast/call_profile.h"

#include <math.h>

typedef enum ExecutionState {
    EXECUTION_WAITING, /* for its members to arrive */
    EXECUTION_SKIPPED,
    EXECUTION_PACKETS,
} ExecutionState;

struct Execution {
    CallProfile *profile;
    Execution *next; /* on the same communicator, or in the free list */
    uint32_t number; /* its place among all that were ever allocated, by which its timers name it */
    uint32_t arrived, members_left;
    uint32_t released; /* the members that are done, while it is skipped */
    uint32_t active_index;
    ExecutionState state;
    bool is_active; /* a portion is under way, and is counted on its links */
    bool is_measured, is_stale;
    bool is_ending;       /* it is skipped, and too near its end to go over to packets */
    double left, portion; /* shares of the call; `left` includes the portion */
    /* A scale model is a portion that stands for all the rest of a long call. The rest is then
     * skipped at the model's own ratio, which is 0 until there is one. */
    bool is_model;
    double model_ratio;
    /* The portion's progress, in the seconds that it would have taken with its links to itself. It
     * gains one for every `stretch` seconds that pass. */
    double progress, stretch;
    double length; /* the progress at which a skipped portion ends */
    double least;  /* the seconds before which it cannot end */
    Time began;    /* when the portion did, on the last member */
    Time since;    /* `progress` is that at this time */
    Time timer_at; /* NEVER if it has none */
    SampleOrigin origin;
    Call call; /* of a portion that goes as packets */
};

static inline uint32_t execution_ranks(const Execution *execution)
{
    return execution->profile->call->collective.layout->ranks;
}

static inline double execution_progress(const Execution *execution, Time now)
{
    return execution->progress +
           seconds_of(max_i64(now - execution->since, 0)) / execution->stretch;
}

/* The share of its call that a skipped portion has done so far. */
static inline double execution_skipped_share(const Execution *execution, Time now)
{
    return execution->portion * fmin(execution_progress(execution, now) / execution->length, 1);
}
