/* DCTCP: Alizadeh et al., "Data Center TCP (DCTCP)", SIGCOMM 2010, acting on a RoCE queue pair's
 * rate as in HPCC's simulator. A mark cuts the rate in proportion to the share of packets that are
 * marked. */
#include "rocesim/plugin.h"

#include <math.h>

enum { G, ADDITIVE_STEP, MIN_RATE, SETS_WINDOW };

// clang-format off
static const RocesimParameter parameters[] = {
    [G] = {"g", ROCESIM_SHARE, "1/16", "Weight of the latest round in alpha"},
    [ADDITIVE_STEP] = {"additive_increase", ROCESIM_RATE, "auto", "Added after a round with no cut. `auto` is one packet a round trip", "1Kbps", "100Tbps", "auto"},
    [MIN_RATE] = {"min_rate", ROCESIM_RATE, "100Mbps", "Cuts stop here", "1Mbps", "100Tbps"},
    [SETS_WINDOW] = {"sets_window", ROCESIM_FLAG, "true", "Limit what is in flight to the rate times the fabric's longest round trip"},
    {NULL},
};
// clang-format on

/* Positions and counts are in packets. */
typedef struct Dctcp {
    double alpha;
    int64_t round_end; /* 0 before the first ACK */
    int64_t round_packets, round_marks;
    int64_t cut_until; /* there is one cut for each window of data */
    bool has_been_marked;
} Dctcp;

static void set_rate(RocesimSender *sender, double rate)
{
    sender->rate = fmin(fmax(rate, sender->parameters[MIN_RATE]), sender->line_rate);
    sender->window = sender->parameters[SETS_WINDOW] != 0
                         ? sender->mtu * ceil(sender->rate / 8 * (double)sender->fabric_rtt /
                                              ROCESIM_SECOND / sender->mtu)
                         : INFINITY;
}

static void start(RocesimSender *sender)
{
    ((Dctcp *)sender->state)->alpha = 1;
    set_rate(sender, sender->line_rate);
}

static void end_round(const RocesimSender *sender, const RocesimAck *ack)
{
    Dctcp *dctcp = sender->state;
    if (dctcp->round_end) {
        double marked = fmin((double)dctcp->round_marks / (double)dctcp->round_packets, 1);
        dctcp->alpha += sender->parameters[G] * (marked - dctcp->alpha);
        dctcp->round_marks = 0;
    }
    dctcp->round_packets = ack->sent_packets - (dctcp->round_end ? ack->acked_packets : 0) + 1;
    dctcp->round_end = ack->sent_packets;
}

static void on_ack(RocesimSender *sender, const RocesimAck *ack)
{
    Dctcp *dctcp = sender->state;
    dctcp->round_marks += ack->marks;
    dctcp->has_been_marked |= ack->marks > 0;
    bool ends_round = ack->acked_packets > dctcp->round_end;
    if (ends_round)
        end_round(sender, ack);
    if (ack->acked_packets <= dctcp->cut_until)
        return;
    double step = sender->parameters[ADDITIVE_STEP];
    if (ack->marks) {
        set_rate(sender, sender->rate * (1 - dctcp->alpha / 2));
        dctcp->cut_until = ack->sent_packets;
    } else if (ends_round) {
        set_rate(sender, sender->rate + (step == ROCESIM_UNSET ? 8 * sender->mtu * ROCESIM_SECOND /
                                                                     (double)sender->fabric_rtt
                                                               : step));
    }
}

static double alpha(const RocesimSender *sender)
{
    const Dctcp *dctcp = sender->state;
    return dctcp->has_been_marked ? dctcp->alpha : NAN;
}

const RocesimCongestionControl dctcp_ops = {
    {"dctcp", parameters, sizeof(Dctcp)},
    "DCTCP",
    "Raise ecn.kmin and ecn.kmax, or speed the recovery with a larger cc.additive_increase.",
    .uses_marks = true,
    .acks_each_packet = true,
    .start = start,
    .on_ack = on_ack,
    .alpha = alpha};
