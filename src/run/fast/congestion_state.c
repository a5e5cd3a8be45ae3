#include "run/fast/congestion_state.h"

#include <math.h>

/* A larger step would overshoot before the marks could answer it. Both are logarithms. */
#define MOST_LOSS_PER_MILLISECOND 0.1
#define MOST_LOSS 0.4

/* Targets that change this much in an interval find their level unaided, and are not hastened. */
#define MOST_TYPICAL_CHANGE 0.25

/* How a communicator's targets changed in the last two intervals. */
typedef struct Changes {
    double typical; /* the root mean square */
    /* The correlation between the intervals, or 0 if it is negative. It is near 1 for a drift, and
     * near 0 for chance. */
    double persistence;
} Changes;

static Sender *senders_of(const CongestionState *state, uint32_t set, uint32_t *count)
{
    const QueuePairSet *queue_pairs = &state->communicators->queue_pair_sets.items[set];
    *count = queue_pairs->queue_pairs;
    return &state->communicators->transport->senders[queue_pairs->first_queue_pair];
}

static CcProfile *profile_of(const CongestionState *state, const Sender *sender)
{
    return &state->communicators->transport->ccs[sender->profile];
}

/* Only an algorithm that drifts, and has met congestion, has anything to age. */
static bool is_drifting(const CongestionState *state, Sender *sender)
{
    return cc_last_signal(profile_of(state, sender), &sender->cc) != UNSET;
}

/* Plays the timer and the byte counter, for bytes that were sent evenly over the span. */
static void recover(CcProfile *profile, CcState *cc, Span span, double bytes)
{
    Bytes counter = cc_byte_counter(profile, cc);
    double step = (double)counter;
    for (int64_t n = 1; step > 0 && (double)n * step <= bytes && cc->rate < cc->max_rate; n++) {
        Time at = span.from + llround((double)(span.to - span.from) * (double)n * step / bytes);
        cc_advance(profile, cc, at);
        if (cc->rate < cc->max_rate)
            cc_on_sent(profile, cc, counter, at);
    }
}

static void resume(CcProfile *profile, CcState *cc, const CommunicatorState *communicator,
                   double bytes, Time now)
{
    const SkippedTraffic *skipped = &communicator->skipped;
    Time signal = cc_last_signal(profile, cc), from = min_i64(max_i64(skipped->since, signal), now),
         length = now - from;
    Time frozen =
        signal >= communicator->packets_since ? length : min_i64(skipped->prepaid, length);
    cc_postpone(profile, cc, frozen);
    if (frozen < length)
        recover(profile, cc, (Span){from + frozen, now},
                bytes * (double)(length - frozen) / (double)length);
}

void congestion_state_resume(const CongestionState *state, const CallProfile *profile,
                             int64_t period, Time now)
{
    CommunicatorState *communicator = profile->communicator;
    const SkippedTraffic *skipped = &communicator->skipped;
    communicator->has_resumed = skipped->has_skipped || (communicator->has_resumed &&
                                                         communicator->packets_period == period);
    communicator->packets_period = period;
    communicator->packets_since = min_i64(communicator->packets_since, now);
    if (!skipped->has_skipped)
        return;
    for (size_t i = 0; i < profile->sets.count; i++) {
        uint32_t count;
        Sender *senders = senders_of(state, profile->sets.items[i].set, &count);
        double bytes =
            (double)profile->sets.items[i].payload / count * skipped->payload / profile->payload;
        for (Sender *sender = senders; sender < senders + count; sender++)
            if (is_drifting(state, sender))
                resume(profile_of(state, sender), &sender->cc, communicator, bytes, now);
    }
    communicator->skipped = (SkippedTraffic){0};
    communicator->packets_since = now;
}

void congestion_state_skip(const CallProfile *profile, double share, Time now)
{
    SkippedTraffic *skipped = &profile->communicator->skipped;
    skipped->since = skipped->has_skipped ? skipped->since : now;
    skipped->has_skipped = true;
    skipped->payload += share * profile->payload;
}

static double target_change(const CongestionState *state, const TargetDrift *drift, Sender *sender)
{
    return is_drifting(state, sender)
               ? log(cc_target(profile_of(state, sender), &sender->cc) / drift->target)
               : 0;
}

/* Also brings the rates up to `now`. */
static Changes changes_of(const CongestionState *state, const CommunicatorState *communicator,
                          bool has_targets, Time now)
{
    const Transport *transport = state->communicators->transport;
    double products = 0, squares = 0, earlier_squares = 0, changed = 0;
    for (size_t i = 0; i < communicator->sets.count; i++) {
        uint32_t count;
        Sender *senders = senders_of(state, communicator->sets.items[i], &count);
        for (Sender *sender = senders; sender < senders + count; sender++) {
            const TargetDrift *drift = &state->drifts[sender - transport->senders];
            if (is_drifting(state, sender))
                cc_advance(profile_of(state, sender), &sender->cc, now);
            double change = has_targets ? target_change(state, drift, sender) : 0;
            products += change * drift->change;
            squares += change * change;
            changed += change != 0;
            earlier_squares += drift->change * drift->change;
        }
    }
    return (Changes){sqrt((squares + earlier_squares) / 2 / fmax(changed, 1)),
                     products > 0 ? fmin(products / sqrt(squares * earlier_squares), 1) : 0};
}

static bool may_drift(const Transport *transport)
{
    for (uint32_t i = 0; i < transport->cc_count; i++)
        if (transport->ccs[i].ops->drift)
            return true;
    return false;
}

void congestion_state_hasten(const CongestionState *state, CommunicatorState *communicator,
                             double speedup, Time now)
{
    const Transport *transport = state->communicators->transport;
    Time interval = now - communicator->drift_at;
    /* Rates swing in the first interval after a skip, so it is left out. */
    bool has_targets = communicator->drift_at > communicator->packets_since;
    if (!may_drift(transport) || (has_targets && interval < DRIFT_INTERVAL))
        return;
    Changes changes = changes_of(state, communicator, has_targets, now);
    double factor = speedup * changes.typical > MOST_TYPICAL_CHANGE
                        ? fmax(MOST_TYPICAL_CHANGE / changes.typical, 1)
                        : speedup,
           most_loss = fmin(MOST_LOSS_PER_MILLISECOND * (double)interval / MILLISECOND, MOST_LOSS);
    for (size_t i = 0; i < communicator->sets.count; i++) {
        uint32_t count;
        Sender *senders = senders_of(state, communicator->sets.items[i], &count);
        for (Sender *sender = senders; sender < senders + count; sender++) {
            CcProfile *profile = profile_of(state, sender);
            CcState *cc = &sender->cc;
            TargetDrift *drift = &state->drifts[sender - transport->senders];
            /* Gains come steadily, from a timer. Losses come by chance too, and multiplying those
             * would make the slowest queue pair far too slow. */
            double change = has_targets ? target_change(state, drift, sender) : 0,
                   more = (factor - 1) * change * (change < 0 ? changes.persistence : 1);
            if (more != 0 && cc->rate < cc->max_rate)
                cc_scale(profile, cc, exp(fmax(more, -most_loss)));
            *drift = (TargetDrift){profile->ops->drift ? (float)cc_target(profile, cc) : 0,
                                   (float)change};
        }
    }
    communicator->drift_at = now;
    if (has_targets)
        communicator->skipped.prepaid += llround((speedup - 1) * (double)interval);
}

bool congestion_state_has_throttled(const CongestionState *state,
                                    const CommunicatorState *communicator)
{
    for (size_t i = 0; i < communicator->sets.count; i++) {
        uint32_t count;
        Sender *senders = senders_of(state, communicator->sets.items[i], &count);
        for (Sender *sender = senders; sender < senders + count; sender++)
            if (is_drifting(state, sender))
                return true;
    }
    return false;
}
