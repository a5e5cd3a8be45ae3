/* HPCC: Li et al., "HPCC: High Precision Congestion Control", SIGCOMM 2019, as its authors'
 * simulator runs it. Each switch reports its load in every packet, and the sender keeps the fullest
 * link just under its capacity. The rate follows each ACK, from a reference that moves once a round
 * trip. */
#include "rocesim/plugin.h"

#include <math.h>

enum {
    TARGET,
    ADDITIVE_STEP,
    ADDITIVE_ROUNDS,
    MIN_RATE,
    FAST_REACT,
    PER_HOP,
    SKIP_EMPTY,
    OWN_RTT,
    SETS_WINDOW
};

// clang-format off
static const RocesimParameter parameters[] = {
    [TARGET] = {"target_utilization", ROCESIM_SHARE, "95%", "The paper's eta: the load to keep the fullest link at", "1%"},
    [ADDITIVE_STEP] = {"additive_step", ROCESIM_RATE, "auto", "Added at each update, for fairness. `auto` is 40 Mb/s for each 100G of line rate", "1Kbps", "100Tbps", "auto"},
    [ADDITIVE_ROUNDS] = {"additive_rounds", ROCESIM_COUNT, "0", "The paper's maxStage: rounds below the target that only add, before one multiplies", NULL, "1000"},
    [MIN_RATE] = {"min_rate", ROCESIM_RATE, "100Mbps", "Cuts stop here", "1Mbps", "100Tbps"},
    [FAST_REACT] = {"fast_react", ROCESIM_FLAG, "true", "Every ACK sets the rate, and not only the first of a round"},
    [PER_HOP] = {"rate_per_hop", ROCESIM_FLAG, "false", "Keep a rate for each hop, and send at the least"},
    [SKIP_EMPTY] = {"skip_empty_hops", ROCESIM_FLAG, "false", "Within a round, pass over the hops that report no queue"},
    [OWN_RTT] = {"own_rtt", ROCESIM_FLAG, "false", "The base round trip is that of its own path, and not the fabric's longest"},
    [SETS_WINDOW] = {"sets_window", ROCESIM_FLAG, "true", "Limit what is in flight to the rate times the base round trip"},
    {NULL},
};
// clang-format on

/* The control of one hop, or of the whole path. */
typedef struct Loop {
    double load; /* U: a moving average, as a share of the link */
    double reference;
    int64_t additive_rounds;
} Loop;

typedef struct Hpcc {
    int64_t round_end; /* in packets; 0 before the first ACK */
    RocesimHop hops[ROCESIM_MAX_HOPS];
    Loop loops[ROCESIM_MAX_HOPS];
} Hpcc;

static double base_rtt(const RocesimSender *sender)
{
    return (double)(sender->parameters[OWN_RTT] != 0 ? sender->base_rtt : sender->fabric_rtt);
}

static void set_rate(RocesimSender *sender, double rate)
{
    sender->rate = rate;
    /* The rate does the pacing, so the window is rounded up to whole packets. */
    sender->window =
        sender->parameters[SETS_WINDOW] != 0
            ? sender->mtu * ceil(rate / 8 * base_rtt(sender) / ROCESIM_SECOND / sender->mtu)
            : INFINITY;
}

static void start(RocesimSender *sender)
{
    Hpcc *hpcc = sender->state;
    for (size_t i = 0; i < ROCESIM_MAX_HOPS; i++)
        hpcc->loops[i] = (Loop){1, sender->line_rate};
    set_rate(sender, sender->line_rate);
}

/* What a hop has sent between two reports, and has kept waiting, over what it could carry. */
static double load_of(const RocesimSender *sender, RocesimHop before, RocesimHop now)
{
    double sent = (double)(now.sent_bytes - before.sent_bytes) / (double)(now.time - before.time),
           waiting = fmin((double)now.queue_bytes, (double)before.queue_bytes) / base_rtt(sender);
    return 8 * ROCESIM_SECOND * (sent + waiting) / (double)now.rate;
}

/* Returns the loop's rate. */
static double update(const RocesimSender *sender, Loop *loop, double load, int64_t interval,
                     bool ends_round)
{
    const double *settings = sender->parameters;
    double step = settings[ADDITIVE_STEP] == ROCESIM_UNSET ? 0.0004 * sender->line_rate
                                                           : settings[ADDITIVE_STEP];
    loop->load += (load - loop->load) * fmin((double)interval / base_rtt(sender), 1);
    bool multiplies = loop->load >= settings[TARGET] ||
                      (double)loop->additive_rounds >= settings[ADDITIVE_ROUNDS];
    double rate = loop->reference * (multiplies ? settings[TARGET] / loop->load : 1) + step;
    rate = fmin(fmax(rate, settings[MIN_RATE]), sender->line_rate);
    if (ends_round)
        *loop = (Loop){loop->load, rate, multiplies ? 0 : loop->additive_rounds + 1};
    return rate;
}

static void react(RocesimSender *sender, const RocesimAck *ack, bool ends_round)
{
    Hpcc *hpcc = sender->state;
    bool is_per_hop = sender->parameters[PER_HOP] != 0;
    double fullest = -1, least_rate = sender->line_rate;
    int64_t its_interval = 0;
    for (size_t i = 0; i < ack->hop_count; i++) {
        RocesimHop before = hpcc->hops[i], now = ack->hops[i];
        bool is_skipped = sender->parameters[SKIP_EMPTY] != 0 && !ends_round && !now.queue_bytes;
        hpcc->hops[i] = is_skipped ? before : now;
        /* Packets that take several paths may report from another port, or out of order. */
        if (is_skipped || now.port != before.port || now.time <= before.time || !before.rate) {
            least_rate = fmin(least_rate, hpcc->loops[i].reference);
            continue;
        }
        double load = load_of(sender, before, now);
        its_interval = load > fullest ? now.time - before.time : its_interval;
        fullest = fmax(fullest, load);
        if (is_per_hop)
            least_rate = fmin(least_rate, update(sender, &hpcc->loops[i], load,
                                                 now.time - before.time, ends_round));
    }
    if (fullest >= 0)
        set_rate(sender, is_per_hop
                             ? least_rate
                             : update(sender, hpcc->loops, fullest, its_interval, ends_round));
}

static void on_ack(RocesimSender *sender, const RocesimAck *ack)
{
    Hpcc *hpcc = sender->state;
    if (!ack->hop_count)
        return;
    bool ends_round = ack->acked_packets > hpcc->round_end;
    if (ends_round || sender->parameters[FAST_REACT] != 0)
        react(sender, ack, ends_round);
    if (ends_round && ack->sent_packets > hpcc->round_end)
        hpcc->round_end = ack->sent_packets;
}

const RocesimCongestionControl hpcc_ops = {{"hpcc", parameters, sizeof(Hpcc)},
                                           "HPCC",
                                           "It leaves part of each link unused by design: raise "
                                           "cc.target_utilization, or cc.additive_step.",
                                           .needs_telemetry = true,
                                           .acks_each_packet = true,
                                           .data_bytes = 42,
                                           .ack_bytes = 42,
                                           .start = start,
                                           .on_ack = on_ack};
