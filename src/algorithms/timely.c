/* TIMELY: Mittal et al., "TIMELY: RTT-based Congestion Control for the Datacenter", SIGCOMM 2015,
 * as HPCC's simulator runs it. Once a round trip, the rate follows the gradient of the round trip.
 */
#include "rocesim/plugin.h"

#include <math.h>

enum { LOW_RTT, HIGH_RTT, MIN_RTT, WEIGHT, BETA, ADDITIVE_STEP, HYPER_STEP, MIN_RATE };
enum { INCREASES_BEFORE_HYPER = 5 };

// clang-format off
static const RocesimParameter parameters[] = {
    [LOW_RTT] = {"low_rtt", ROCESIM_TIME, "50us", "Below this the rate always rises", NULL, "10s"},
    [HIGH_RTT] = {"high_rtt", ROCESIM_TIME, "500us", "Above this it is always cut", NULL, "10s"},
    [MIN_RTT] = {"min_rtt", ROCESIM_TIME, "20us", "The gradient is the change in the round trip over this", "1ns", "10s"},
    [WEIGHT] = {"weight", ROCESIM_SHARE, "0.875", "Of the latest change, in the average of the changes"},
    [BETA] = {"beta", ROCESIM_SHARE, "0.8", "A cut takes this times the gradient off the rate"},
    [ADDITIVE_STEP] = {"additive_step", ROCESIM_RATE, "auto", "An increase. `auto` is 100 Mb/s for each 100G of line rate", "1Kbps", "100Tbps", "auto"},
    [HYPER_STEP] = {"hyper_step", ROCESIM_RATE, "auto", "An increase after five in a row. `auto` is five additive steps", "1Kbps", "100Tbps", "auto"},
    [MIN_RATE] = {"min_rate", ROCESIM_RATE, "100Mbps", "Cuts stop here", "1Mbps", "100Tbps"},
    {NULL},
};
// clang-format on

typedef struct Timely {
    int64_t round_end; /* in packets; 0 before the first ACK */
    int64_t last_rtt, increases;
    double change; /* of the round trip, as a moving average */
} Timely;

static void update_rate(RocesimSender *sender, double rtt)
{
    Timely *timely = sender->state;
    const double *settings = sender->parameters;
    timely->change += settings[WEIGHT] * (rtt - (double)timely->last_rtt - timely->change);
    double gradient = timely->change / settings[MIN_RTT],
           step = settings[ADDITIVE_STEP] == ROCESIM_UNSET ? 0.001 * sender->line_rate
                                                           : settings[ADDITIVE_STEP],
           hyper_step = settings[HYPER_STEP] == ROCESIM_UNSET ? 5 * step : settings[HYPER_STEP];
    bool is_high = rtt > settings[HIGH_RTT];
    if (rtt < settings[LOW_RTT] || (!is_high && gradient <= 0)) {
        sender->rate += timely->increases++ < INCREASES_BEFORE_HYPER ? step : hyper_step;
        return;
    }
    timely->increases = 0;
    sender->rate = fmax(
        sender->rate * (1 - settings[BETA] * (is_high ? 1 - settings[HIGH_RTT] / rtt : gradient)),
        settings[MIN_RATE]);
}

static void on_ack(RocesimSender *sender, const RocesimAck *ack)
{
    Timely *timely = sender->state;
    if (ack->acked_packets <= timely->round_end)
        return;
    if (timely->round_end)
        update_rate(sender, (double)ack->rtt);
    timely->round_end = ack->sent_packets;
    timely->last_rtt = ack->rtt;
}

const RocesimCongestionControl timely_ops = {
    {"timely", parameters, sizeof(Timely)},
    "TIMELY",
    "Raise cc.low_rtt, or speed the recovery with a larger cc.additive_step.",
    .data_bytes = 8,
    .on_ack = on_ack};
