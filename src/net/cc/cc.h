/* Runs a queue pair's congestion control, through the table of operations in rocesim/plugin.h. It
 * sets no periodic timers: the state is brought up to date when the queue pair is next touched. */
#pragma once

#include "config/scenario/settings.h"
#include "core/base/arena.h"

#include <stdalign.h>

/* One of the scenario's `cc` sections, which many queue pairs share. */
typedef struct CcProfile {
    const RocesimCongestionControl *ops;
    const AlgorithmSettings *settings; /* those in force */
    Time fabric_rtt;
    bool has_large_state;
    _Atomic(const char *)
        fault; /* NULL, or what the algorithm did that the run cannot go on from */
} CcProfile;

/* For an algorithm that hears of ACKs, or whose state does not fit in the sender. */
typedef struct CcLargeState {
    double rate, window, mtu; /* as in RocesimSender */
    Time base_rtt, last_rtt;
    alignas(max_align_t) unsigned char state[];
} CcLargeState;

typedef struct CcState {
    Rate rate;        /* what the queue pair is paced at now */
    Time next_change; /* when `rate` would next move by itself; NEVER if it would not */
    Rate max_rate;    /* where the rate starts, and the most it reaches */
    union {
        unsigned char state[56]; /* enough for DCQCN */
        CcLargeState *large;
    };
} CcState;

void cc_profile_init(CcProfile *profile, const AlgorithmSettings *settings, Time fabric_rtt);

/* `base_rtt` matters only to an algorithm that hears of ACKs. False if memory ran out. */
bool cc_start(CcProfile *profile, CcState *cc, Arena *arena, Rate max_rate, Bytes mtu,
              Time base_rtt);

/* Applies the timed steps that have fallen due by `now`. Call it before the others. */
void cc_on_time(CcProfile *profile, CcState *cc, Time now);

static inline void cc_advance(CcProfile *profile, CcState *cc, Time now)
{
    if (cc->next_change <= now)
        cc_on_time(profile, cc, now);
}

/* Each does nothing if the algorithm lacks the operation. */
void cc_on_ack(CcProfile *profile, CcState *cc, const RocesimAck *ack, Time now);
void cc_on_loss(CcProfile *profile, CcState *cc, const RocesimLoss *loss, Time now);
void cc_on_cnp(CcProfile *profile, CcState *cc, Time now);
void cc_on_sent(CcProfile *profile, CcState *cc, Bytes wire_bytes, Time now);

/* Whether the window has room for a full packet. One packet may always be in flight. */
static inline bool cc_window_has_room(const CcProfile *profile, const CcState *cc, Bytes in_flight)
{
    return !profile->ops->on_ack || !in_flight ||
           (double)in_flight + cc->large->mtu <= cc->large->window;
}

/* The most that the rate and the window allow on an idle path. */
Rate cc_allowed_rate(const CcProfile *profile, const CcState *cc);

typedef struct CcReading {
    Rate allowed_rate;
    double alpha;  /* NAN if it has none */
    double window; /* INFINITY if it has none */
} CcReading;

/* What the state would be at `now`. It changes nothing, so that tracing cannot change a result. */
CcReading cc_read(const CcProfile *profile, const CcState *cc, Time now);

/* The operations of RocesimDrift. The first is UNSET for an algorithm with no drift, and the others
 * may be called only if it is not. */
Time cc_last_signal(const CcProfile *profile, CcState *cc);
double cc_target(const CcProfile *profile, CcState *cc);
Bytes cc_byte_counter(const CcProfile *profile, CcState *cc);
void cc_scale(CcProfile *profile, CcState *cc, double factor);
void cc_postpone(CcProfile *profile, CcState *cc, Time time);
