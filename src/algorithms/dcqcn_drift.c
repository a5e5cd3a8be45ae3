/* How a fast run ages either form of DCQCN. */
#include "algorithms/dcqcn_rate.h"

/* To within an alpha period. */
static int64_t last_signal(const RocesimSender *sender)
{
    const Dcqcn *cc = sender->state;
    return cc->has_had_cnp ? cc->alpha_at : ROCESIM_UNSET;
}

static double target(const RocesimSender *sender)
{
    return (double)((const Dcqcn *)sender->state)->target;
}

static double byte_counter(const RocesimSender *sender)
{
    return sender->parameters[INCREASE_BYTES];
}

static void scale(RocesimSender *sender, double factor)
{
    Dcqcn *cc = sender->state;
    cc->target = lesser(greater((int64_t)((double)cc->target * factor), whole(sender, MIN_RATE)),
                        (int64_t)sender->line_rate);
    sender->rate = (double)lesser(
        greater((int64_t)(sender->rate * factor), whole(sender, MIN_RATE)), cc->target);
}

static void postpone(RocesimSender *sender, int64_t time)
{
    Dcqcn *cc = sender->state;
    cc->alpha_at += time;
    cc->cut_at += time;
    cc->increase_at += cc->increase_at == ROCESIM_NEVER ? 0 : time;
    sender->next_change += sender->next_change == ROCESIM_NEVER ? 0 : time;
}

const RocesimDrift dcqcn_drift = {last_signal, target, byte_counter, scale, postpone};
