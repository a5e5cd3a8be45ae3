#include "net/cc/cc.h"

#include "config/scenario/plugins.h"
#include "core/base/hints.h"

#include <math.h>
#include <string.h>

/* A packet then takes seconds, and far less would overflow the clock. */
#define LEAST_RATE 1e3

void cc_profile_init(CcProfile *profile, const AlgorithmSettings *settings, Time fabric_rtt)
{
    const RocesimCongestionControl *ops = cc_of(settings);
    *profile = (CcProfile){ops, settings, fabric_rtt,
                           ops->on_ack || ops->about.state_size > sizeof((CcState){0}.state)};
}

static ALWAYS_INLINE RocesimSender load(const CcProfile *profile, CcState *cc, Time now)
{
    RocesimSender sender = {profile->settings->parameters,
                            cc->state,
                            now,
                            (double)cc->max_rate,
                            .rate = (double)cc->rate,
                            .window = INFINITY,
                            .next_change = cc->next_change};
    if (profile->has_large_state) {
        sender.state = cc->large->state;
        sender.mtu = cc->large->mtu;
        sender.base_rtt = cc->large->base_rtt;
        sender.fabric_rtt = profile->ops->on_ack ? profile->fabric_rtt : 0;
        sender.rate = cc->large->rate;
        sender.window = cc->large->window;
    }
    return sender;
}

static Rate rate_of_window(double window, Time rtt, Rate most)
{
    return (Rate)fmax(fmin(8 * window / seconds_of(rtt), (double)most), LEAST_RATE);
}

static const char *fault_of(const RocesimSender *sender)
{
    return isnan(sender->rate)         ? "set a rate that is not a number"
           : sender->rate < LEAST_RATE ? "set a rate below 1 Kb/s"
           : isnan(sender->window)     ? "set a window that is not a number"
           : sender->window <= 0       ? "set a window of 0 or less"
                                       : "set a window, which needs on_ack";
}

static ALWAYS_INLINE void store(CcProfile *profile, CcState *cc, const RocesimSender *sender)
{
    if (unlikely(!(sender->rate >= LEAST_RATE &&
                   (profile->ops->on_ack ? sender->window > 0 : sender->window == INFINITY)))) {
        profile->fault = fault_of(sender);
        cc->next_change = NEVER;
        return;
    }
    double rate = sender->rate < (double)cc->max_rate ? sender->rate : (double)cc->max_rate;
    cc->rate = (Rate)rate;
    cc->next_change = sender->next_change;
    if (profile->has_large_state) {
        cc->large->rate = rate;
        cc->large->window = sender->window;
        if (sender->window < cc->large->mtu)
            cc->rate = rate_of_window(sender->window, cc->large->last_rtt, cc->rate);
    }
}

bool cc_start(CcProfile *profile, CcState *cc, Arena *arena, Rate max_rate, Bytes mtu,
              Time base_rtt)
{
    *cc = (CcState){max_rate, NEVER, max_rate};
    if (profile->has_large_state) {
        /* The arena aligns by size, and a plug-in's state may hold any type. */
        size_t size = sizeof *cc->large + profile->ops->about.state_size;
        cc->large = arena_alloc(arena, 1, size + (-size & (alignof(CcLargeState) - 1)));
        if (!cc->large)
            return false;
        *cc->large = (CcLargeState){(double)max_rate, INFINITY,
                                    profile->ops->on_ack ? (double)mtu : 0, base_rtt, base_rtt};
    }
    if (profile->ops->start) {
        RocesimSender sender = load(profile, cc, 0);
        profile->ops->start(&sender);
        store(profile, cc, &sender);
    }
    return true;
}

void cc_on_time(CcProfile *profile, CcState *cc, Time now)
{
    RocesimSender sender = load(profile, cc, now);
    if (profile->ops->on_time)
        profile->ops->on_time(&sender);
    if (sender.next_change <= now) {
        profile->fault = "left next_change in the past, which on_time must move on";
        sender.next_change = NEVER;
    }
    store(profile, cc, &sender);
}

void cc_on_ack(CcProfile *profile, CcState *cc, const RocesimAck *ack, Time now)
{
    if (!profile->ops->on_ack)
        return;
    RocesimSender sender = load(profile, cc, now);
    profile->ops->on_ack(&sender, ack);
    cc->large->last_rtt = ack->rtt;
    store(profile, cc, &sender);
}

void cc_on_loss(CcProfile *profile, CcState *cc, const RocesimLoss *loss, Time now)
{
    if (!profile->ops->on_loss)
        return;
    RocesimSender sender = load(profile, cc, now);
    profile->ops->on_loss(&sender, loss);
    store(profile, cc, &sender);
}

void cc_on_cnp(CcProfile *profile, CcState *cc, Time now)
{
    if (!profile->ops->on_cnp)
        return;
    RocesimSender sender = load(profile, cc, now);
    profile->ops->on_cnp(&sender);
    store(profile, cc, &sender);
}

void cc_on_sent(CcProfile *profile, CcState *cc, Bytes wire_bytes, Time now)
{
    if (!profile->ops->on_sent)
        return;
    RocesimSender sender = load(profile, cc, now);
    profile->ops->on_sent(&sender, (double)wire_bytes);
    store(profile, cc, &sender);
    /* The caller may set a timer for the next change, which must not lie in the past. */
    cc_advance(profile, cc, now);
}

Rate cc_allowed_rate(const CcProfile *profile, const CcState *cc)
{
    return profile->ops->on_ack ? rate_of_window(cc->large->window, cc->large->base_rtt, cc->rate)
                                : cc->rate;
}

static ALWAYS_INLINE CcReading read_copy(const CcProfile *profile, CcState *copy, Time now)
{
    RocesimSender sender = load(profile, copy, now);
    if (copy->next_change <= now && profile->ops->on_time)
        profile->ops->on_time(&sender);
    Rate rate = sender.rate < (double)copy->max_rate ? (Rate)sender.rate : copy->max_rate;
    if (profile->ops->on_ack)
        rate = rate_of_window(
            sender.window,
            sender.window < sender.mtu ? copy->large->last_rtt : copy->large->base_rtt, rate);
    return (CcReading){rate, profile->ops->alpha ? profile->ops->alpha(&sender) : NAN,
                       sender.window};
}

/* Not inlined, so that only this case pays for its stack frame. */
static __attribute__((noinline)) CcReading read_large_copy(const CcProfile *profile, CcState copy,
                                                           Time now)
{
    alignas(max_align_t) unsigned char room[sizeof(CcLargeState) + MAX_ALGORITHM_STATE];
    copy.large = memcpy(room, copy.large, sizeof(CcLargeState) + profile->ops->about.state_size);
    return read_copy(profile, &copy, now);
}

CcReading cc_read(const CcProfile *profile, const CcState *cc, Time now)
{
    CcState copy = *cc;
    return profile->has_large_state && cc->next_change <= now ? read_large_copy(profile, copy, now)
                                                              : read_copy(profile, &copy, now);
}

Time cc_last_signal(const CcProfile *profile, CcState *cc)
{
    RocesimSender sender = load(profile, cc, 0);
    return profile->ops->drift ? profile->ops->drift->last_signal(&sender) : UNSET;
}

double cc_target(const CcProfile *profile, CcState *cc)
{
    RocesimSender sender = load(profile, cc, 0);
    return profile->ops->drift->target(&sender);
}

Bytes cc_byte_counter(const CcProfile *profile, CcState *cc)
{
    RocesimSender sender = load(profile, cc, 0);
    return (Bytes)profile->ops->drift->byte_counter(&sender);
}

void cc_scale(CcProfile *profile, CcState *cc, double factor)
{
    RocesimSender sender = load(profile, cc, 0);
    profile->ops->drift->scale(&sender, factor);
    store(profile, cc, &sender);
}

void cc_postpone(CcProfile *profile, CcState *cc, Time time)
{
    RocesimSender sender = load(profile, cc, 0);
    profile->ops->drift->postpone(&sender, time);
    store(profile, cc, &sender);
}
