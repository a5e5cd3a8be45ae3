/* DCQCN's reaction point, which cuts a queue pair's rate on CNPs and raises it again, as NVIDIA
 * documents it for ConnectX-4 and later. It differs from the paper in three ways. Alpha is updated
 * on a timer of its own. Rate cuts come on a timer too, one for any number of CNPs. And cuts in a
 * row leave the target rate alone. The first CNP starts both timers. */
#include "algorithms/dcqcn_rate.h"

enum {
    CUT_PERIOD = DCQCN_PARAMETERS,
    CUT_FACTOR,
    LARGEST_CUT,
    FIRST_CNP_RATE,
    CLAMP_TARGET,
    CLAMP_TARGET_AFTER_TIMER
};

/* The defaults are from NVIDIA's documentation of DCQCN's parameters, and from published mlxconfig
 * listings. docs/transports.md gives NVIDIA's name for each. */
// clang-format off
static const RocesimParameter parameters[] = {
    DCQCN_DECLARE("5/1024", "1us", "1023/1024", "300us", "2097088B", "1", "5Mbps", "50Mbps"),
    [CUT_PERIOD] = {"cut_period", ROCESIM_TIME, "4us", "At most one cut in each", DCQCN_PERIOD},
    [CUT_FACTOR] = {"cut_factor", ROCESIM_SHARE, "1/2", "A cut takes alpha times this off the rate"},
    [LARGEST_CUT] = {"largest_cut", ROCESIM_SHARE, "50%", "The most that one cut takes"},
    [FIRST_CNP_RATE] = {"first_cnp_rate", ROCESIM_RATE, "none", "Rate and target set by the first CNP", "1Mbps", "100Tbps", "none"},
    [CLAMP_TARGET] = {"clamp_target", ROCESIM_FLAG, "false", "Every cut sets the target to the rate, not only the first after an increase"},
    [CLAMP_TARGET_AFTER_TIMER] = {"clamp_target_after_timer", ROCESIM_FLAG, "true", "An increase by the timer counts for that, as well as one by the byte counter"},
    {NULL},
};
// clang-format on

static int64_t alpha_periods(const RocesimSender *sender, int64_t now)
{
    return (now - ((const Dcqcn *)sender->state)->alpha_at) / whole(sender, ALPHA_PERIOD);
}

static double alpha_at(const RocesimSender *sender, int64_t now)
{
    const Dcqcn *cc = sender->state;
    int64_t periods = alpha_periods(sender, now);
    if (!periods)
        return cc->alpha;
    double g = sender->parameters[G];
    return dcqcn_decay_alpha((1 - g) * cc->alpha + (cc->cnp_in_alpha_period ? g : 0), g,
                             periods - 1);
}

static double alpha(const RocesimSender *sender)
{
    return ((const Dcqcn *)sender->state)->has_had_cnp ? alpha_at(sender, sender->now) : NAN;
}

static void update_alpha(const RocesimSender *sender, int64_t now)
{
    Dcqcn *cc = sender->state;
    int64_t periods = alpha_periods(sender, now);
    cc->alpha = alpha_at(sender, now);
    cc->alpha_at += periods * whole(sender, ALPHA_PERIOD);
    cc->cnp_in_alpha_period &= !periods;
}

static void cut_rate(RocesimSender *sender)
{
    Dcqcn *cc = sender->state;
    update_alpha(sender, cc->cut_at);
    if (whole(sender, CLAMP_TARGET) || cc->byte_stage ||
        (cc->timer_stage && whole(sender, CLAMP_TARGET_AFTER_TIMER)))
        cc->target = (int64_t)sender->rate;
    dcqcn_cut_rate(
        sender,
        1 - fmin(cc->alpha * sender->parameters[CUT_FACTOR], sender->parameters[LARGEST_CUT]),
        cc->cut_at);
    cc->cut_is_due = false;
}

/* The stages count the timer or byte-counter expiries before this one, so the first F expiries are
 * fast recovery. */
static int64_t increase_step(const RocesimSender *sender)
{
    if (dcqcn_is_in_fast_recovery(sender))
        return 0;
    return whole(sender, dcqcn_min_stage(sender) > whole(sender, FAST_RECOVERY_STEPS)
                             ? HYPER_STEP
                             : ADDITIVE_STEP);
}

static void increase_rate(RocesimSender *sender, uint16_t *stage)
{
    dcqcn_increase_rate(sender, increase_step(sender));
    dcqcn_next_stage(stage);
}

static void find_next_change(RocesimSender *sender)
{
    const Dcqcn *cc = sender->state;
    sender->next_change = lesser(cc->cut_is_due ? cc->cut_at : ROCESIM_NEVER, cc->increase_at);
}

static void on_time(RocesimSender *sender)
{
    Dcqcn *cc = sender->state;
    for (; sender->next_change <= sender->now; find_next_change(sender)) {
        if (cc->cut_is_due && cc->cut_at == sender->next_change) {
            cut_rate(sender);
        } else {
            cc->increase_at += whole(sender, INCREASE_PERIOD);
            increase_rate(sender, &cc->timer_stage);
            /* Past fast recovery, the timer alone never changes the step. */
            if (cc->timer_stage > whole(sender, FAST_RECOVERY_STEPS) && !cc->cut_is_due)
                dcqcn_skip_increases(sender, increase_step(sender));
        }
    }
}

static void on_cnp(RocesimSender *sender)
{
    Dcqcn *cc = sender->state;
    if (cc->has_had_cnp) {
        update_alpha(sender, sender->now);
        cc->cnp_in_alpha_period = true;
    } else {
        cc->has_had_cnp = true;
        cc->alpha = sender->parameters[INITIAL_ALPHA];
        cc->alpha_at = cc->cut_at = sender->now;
        if (whole(sender, FIRST_CNP_RATE) != ROCESIM_UNSET) {
            sender->rate = fmin(sender->parameters[FIRST_CNP_RATE], sender->line_rate);
            cc->target = (int64_t)sender->rate;
        }
    }
    int64_t period = whole(sender, CUT_PERIOD);
    if (!cc->cut_is_due)
        cc->cut_at += ((sender->now - cc->cut_at) / period + 1) * period;
    cc->cut_is_due = true;
    find_next_change(sender);
}

static void on_sent(RocesimSender *sender, double bytes)
{
    if (dcqcn_count_bytes(sender, bytes)) {
        increase_rate(sender, &((Dcqcn *)sender->state)->byte_stage);
        find_next_change(sender);
    }
}

const RocesimCongestionControl dcqcn_ops = {{"dcqcn", parameters, sizeof(Dcqcn)},
                                            "DCQCN",
                                            DCQCN_ADVICE,
                                            .uses_marks = true,
                                            .cnp_interval = "4us",
                                            .start = dcqcn_start,
                                            .on_cnp = on_cnp,
                                            .on_sent = on_sent,
                                            .on_time = on_time,
                                            .alpha = alpha,
                                            .drift = &dcqcn_drift};

/* No congestion control. It takes DCQCN's keys and does nothing with them, so that a scenario can
 * turn DCQCN off with one key. */
const RocesimCongestionControl no_cc_ops = {{"none", parameters}, .cnp_interval = "4us"};
