/* DCQCN's reaction point as published: Zhu et al., "Congestion Control for Large-Scale RDMA
 * Deployments", SIGCOMM 2015. Every CNP cuts the rate at once and restarts both timers. */
#include "algorithms/dcqcn_rate.h"

/* The paper's, for 40G links. It gives no hyper step, which is from its authors' simulator, and no
 * least rate, which is ConnectX's. */
static const RocesimParameter parameters[] = {
    DCQCN_DECLARE("1/256", "55us", "1", "55us", "10MB", "5", "40Mbps", "200Mbps"), {NULL}};

static double alpha(const RocesimSender *sender)
{
    const Dcqcn *cc = sender->state;
    return cc->has_had_cnp
               ? dcqcn_decay_alpha(cc->alpha, sender->parameters[G],
                                   (sender->now - cc->alpha_at) / whole(sender, ALPHA_PERIOD))
               : NAN;
}

/* The stages include this expiry. The hyper step grows with them, as in QCN. */
static int64_t increase_step(const RocesimSender *sender)
{
    int64_t past_recovery = dcqcn_min_stage(sender) - whole(sender, FAST_RECOVERY_STEPS);
    if (dcqcn_is_in_fast_recovery(sender))
        return 0;
    return past_recovery > 0 ? whole(sender, HYPER_STEP) * (past_recovery + 1)
                             : whole(sender, ADDITIVE_STEP);
}

static void increase_rate(RocesimSender *sender, uint16_t *stage)
{
    dcqcn_next_stage(stage);
    dcqcn_increase_rate(sender, increase_step(sender));
    sender->next_change = ((const Dcqcn *)sender->state)->increase_at;
}

static void on_time(RocesimSender *sender)
{
    Dcqcn *cc = sender->state;
    while (sender->next_change <= sender->now) {
        cc->increase_at += whole(sender, INCREASE_PERIOD);
        increase_rate(sender, &cc->timer_stage);
        /* Once the byte counter has the lesser stage, the timer alone never changes the step. */
        if (whole(sender, INCREASE_BYTES) != ROCESIM_UNSET &&
            cc->timer_stage >= greater(cc->byte_stage, whole(sender, FAST_RECOVERY_STEPS))) {
            dcqcn_skip_increases(sender, increase_step(sender));
            sender->next_change = cc->increase_at;
        }
    }
}

static void on_cnp(RocesimSender *sender)
{
    Dcqcn *cc = sender->state;
    double before = cc->has_had_cnp ? alpha(sender) : sender->parameters[INITIAL_ALPHA],
           g = sender->parameters[G];
    cc->target = (int64_t)sender->rate;
    dcqcn_cut_rate(sender, 1 - before / 2, sender->now);
    cc->alpha = (1 - g) * before + g;
    cc->alpha_at = sender->now;
    cc->has_had_cnp = true;
    sender->next_change = cc->increase_at;
}

static void on_sent(RocesimSender *sender, double bytes)
{
    if (dcqcn_count_bytes(sender, bytes))
        increase_rate(sender, &((Dcqcn *)sender->state)->byte_stage);
}

const RocesimCongestionControl dcqcn_paper_ops = {{"dcqcn-paper", parameters, sizeof(Dcqcn)},
                                                  "DCQCN",
                                                  DCQCN_ADVICE,
                                                  .uses_marks = true,
                                                  .cnp_interval = "50us",
                                                  .defers_cnps = true,
                                                  .start = dcqcn_start,
                                                  .on_cnp = on_cnp,
                                                  .on_sent = on_sent,
                                                  .on_time = on_time,
                                                  .alpha = alpha,
                                                  .drift = &dcqcn_drift};
