/* What both forms of DCQCN share: their state, and the rate cut and the rate increase, which they
 * take from QCN (IEEE 802.1Qau). Rates are whole bits a second. */
#pragma once

#include "rocesim/plugin.h"

#include <math.h>

/* Both forms declare these first. */
enum {
    G,
    ALPHA_PERIOD,
    INITIAL_ALPHA,
    MIN_RATE,
    INCREASE_PERIOD,
    INCREASE_BYTES,
    FAST_RECOVERY_STEPS,
    ADDITIVE_STEP,
    HYPER_STEP,
    DCQCN_PARAMETERS
};

// clang-format off
#define DCQCN_PERIOD "1ns", "10s"
#define DCQCN_DECLARE(g, alpha_period, initial_alpha, increase_period, increase_bytes, steps, additive_step, hyper_step) \
    [G] = {"g", ROCESIM_SHARE, g, "Weight of the latest period in alpha"}, \
    [ALPHA_PERIOD] = {"alpha_period", ROCESIM_TIME, alpha_period, "How often alpha is updated", DCQCN_PERIOD}, \
    [INITIAL_ALPHA] = {"initial_alpha", ROCESIM_SHARE, initial_alpha, "Alpha at the first CNP"}, \
    [MIN_RATE] = {"min_rate", ROCESIM_RATE, "1Mbps", "Cuts stop here", "1Mbps", "100Tbps"}, \
    [INCREASE_PERIOD] = {"increase_period", ROCESIM_TIME, increase_period, "The timer that raises the rate", DCQCN_PERIOD}, \
    [INCREASE_BYTES] = {"increase_bytes", ROCESIM_BYTES, increase_bytes, "The byte counter that raises the rate", "1KB", NULL, "none"}, \
    [FAST_RECOVERY_STEPS] = {"fast_recovery_steps", ROCESIM_COUNT, steps, "F: increases before the target itself rises; one fewer in `dcqcn-paper`", NULL, "1000"}, \
    [ADDITIVE_STEP] = {"additive_step", ROCESIM_RATE, additive_step, "What the target then gains", "1Kbps", "100Tbps"}, \
    [HYPER_STEP] = {"hyper_step", ROCESIM_RATE, hyper_step, \
        "What it gains once both the timer and the byte counter are past F. `dcqcn-paper` multiplies it by how far past", "1Kbps", "100Tbps"}
// clang-format on

#define DCQCN_ADVICE                                                                               \
    "Raise ecn.kmin and ecn.kmax, or speed the recovery with a shorter cc.increase_period or a "   \
    "larger cc.additive_step."

typedef struct Dcqcn {
    int64_t target;
    double alpha;
    int64_t alpha_at; /* the start of the period that alpha does not include yet */
    int64_t cut_at, increase_at;
    int64_t sent; /* towards the byte counter */
    uint16_t timer_stage, byte_stage;
    bool has_had_cnp, cnp_in_alpha_period, cut_is_due;
} Dcqcn;

static inline int64_t whole(const RocesimSender *sender, int parameter)
{
    return (int64_t)sender->parameters[parameter];
}

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline void dcqcn_start(RocesimSender *sender)
{
    *(Dcqcn *)sender->state =
        (Dcqcn){.target = (int64_t)sender->line_rate, .increase_at = ROCESIM_NEVER};
}

/* Cuts the rate to `share` of itself, and starts the recovery again. */
static inline void dcqcn_cut_rate(RocesimSender *sender, double share, int64_t now)
{
    Dcqcn *cc = sender->state;
    sender->rate = (double)lesser(greater(llround(sender->rate * share), whole(sender, MIN_RATE)),
                                  (int64_t)sender->line_rate);
    cc->timer_stage = cc->byte_stage = 0;
    cc->sent = 0;
    cc->increase_at = now + whole(sender, INCREASE_PERIOD);
}

/* Raises the target rate by `step`, and the rate halfway to the target. At line rate the timer
 * stops. */
static inline void dcqcn_increase_rate(RocesimSender *sender, int64_t step)
{
    Dcqcn *cc = sender->state;
    cc->target = lesser(cc->target + step, (int64_t)sender->line_rate);
    int64_t halfway = ((int64_t)sender->rate + cc->target + 1) / 2;
    sender->rate = (double)halfway;
    if (sender->rate == sender->line_rate)
        cc->increase_at = ROCESIM_NEVER;
}

/* Applies at once the timer's increases up to now, so that a long idle time costs nothing. Each
 * of them must raise the target by the same `step`. The rate then settles one step behind the
 * target (or 1 b/s less, by rounding), and from there the two rise together. Before it has settled
 * this does nothing, so the result is exactly that of applying them one by one. */
static inline void dcqcn_skip_increases(RocesimSender *sender, int64_t step)
{
    Dcqcn *cc = sender->state;
    int64_t lag = cc->target - (int64_t)sender->rate, period = whole(sender, INCREASE_PERIOD);
    if (!step || cc->increase_at > sender->now || (lag != step && lag != step - 1))
        return;
    /* The increase that reaches line rate is left out, because it may stop the timer. */
    int64_t count = lesser((sender->now - cc->increase_at) / period + 1,
                           ((int64_t)sender->line_rate - cc->target - 1) / step);
    if (count <= 0)
        return;
    cc->target += count * step;
    sender->rate += (double)(count * step);
    cc->increase_at += count * period;
    cc->timer_stage = (uint16_t)lesser(cc->timer_stage + count, UINT16_MAX);
}

/* Counts bytes, and is true when the byte counter expires. */
static inline bool dcqcn_count_bytes(const RocesimSender *sender, double bytes)
{
    Dcqcn *cc = sender->state;
    cc->sent += (int64_t)bytes;
    if (whole(sender, INCREASE_BYTES) == ROCESIM_UNSET || cc->sent < whole(sender, INCREASE_BYTES))
        return false;
    cc->sent = 0;
    return true;
}

static inline void dcqcn_next_stage(uint16_t *stage)
{
    *stage += *stage < UINT16_MAX;
}

/* The lesser of the two stages. Without a byte counter, the timer's stands for both. */
static inline int64_t dcqcn_min_stage(const RocesimSender *sender)
{
    const Dcqcn *cc = sender->state;
    return whole(sender, INCREASE_BYTES) == ROCESIM_UNSET ? cc->timer_stage
                                                          : lesser(cc->timer_stage, cc->byte_stage);
}

static inline bool dcqcn_is_in_fast_recovery(const RocesimSender *sender)
{
    const Dcqcn *cc = sender->state;
    return greater(cc->timer_stage, cc->byte_stage) < whole(sender, FAST_RECOVERY_STEPS);
}

/* Alpha after `periods` without a CNP. It multiplies, because pow differs between C libraries. */
static inline double dcqcn_decay_alpha(double alpha, double g, int64_t periods)
{
    for (double factor = 1 - g; periods; periods >>= 1) {
        alpha *= periods & 1 ? factor : 1;
        factor *= factor;
    }
    return alpha;
}

extern const RocesimDrift dcqcn_drift;
