/* Swift: Kumar et al., "Swift: Delay is Simple and Effective for Congestion Control in the
 * Datacenter", SIGCOMM 2020. The window grows while the round trip is below a target, and is cut in
 * proportion to the excess. It may fall below one packet. This is the fabric's window only. */
#include "rocesim/plugin.h"

#include <math.h>

enum {
    BASE_TARGET,
    HOP_TARGET,
    SCALING_RANGE,
    SCALING_LOW,
    SCALING_HIGH,
    INCREASE,
    BETA,
    LARGEST_CUT,
    MIN_WINDOW,
    MAX_WINDOW,
    INITIAL_WINDOW
};
enum { TIMEOUTS_BEFORE_RESET = 5 };

/* The paper gives the rules, and few of the values. Those that it lacks are estimates. */
// clang-format off
static const RocesimParameter parameters[] = {
    [BASE_TARGET] = {"base_target", ROCESIM_TIME, "auto", "The target for the round trip, before the two parts below. `auto` is the path's base round trip and 10 us", "1ns", "10s", "auto"},
    [HOP_TARGET] = {"hop_target", ROCESIM_TIME, "1us", "Added to the target for each switch", NULL, "10s"},
    [SCALING_RANGE] = {"scaling_range", ROCESIM_TIME, "50us", "The most that is added to the target for a small window, which is a sign of many flows", NULL, "10s"},
    [SCALING_LOW] = {"scaling_low", ROCESIM_NUMBER, "0.1", "The window, in packets, at which all of that is added", "0.001", "1"},
    [SCALING_HIGH] = {"scaling_high", ROCESIM_NUMBER, "100", "The window at which none of it is", "2", "1000000"},
    [INCREASE] = {"increase", ROCESIM_NUMBER, "0.25", "Packets added each round trip or, below one packet, for each ACK", "0.0001", "1000"},
    [BETA] = {"beta", ROCESIM_SHARE, "0.8", "A cut takes this times the share of the round trip that is over the target"},
    [LARGEST_CUT] = {"largest_cut", ROCESIM_SHARE, "50%", "The most that one cut takes, and what a loss does", NULL, "99%"},
    [MIN_WINDOW] = {"min_window", ROCESIM_NUMBER, "0.001", "In packets", "0.000001", "1000000"},
    [MAX_WINDOW] = {"max_window", ROCESIM_NUMBER, "auto", "In packets. `auto` is what line rate sends in the base target", "1", "1000000", "auto"},
    [INITIAL_WINDOW] = {"initial_window", ROCESIM_NUMBER, "auto", "In packets. `auto` is the path's bandwidth-delay product", "0.001", "1000000", "auto"},
    {NULL},
};
// clang-format on

typedef struct Swift {
    double window; /* in packets */
    int64_t cut_at, rtt;
    int64_t timeouts; /* in a row */
} Swift;

static double packets_in(const RocesimSender *sender, double time)
{
    return sender->line_rate / 8 * time / ROCESIM_SECOND / sender->mtu;
}

static double base_target(const RocesimSender *sender)
{
    return sender->parameters[BASE_TARGET] == ROCESIM_UNSET
               ? (double)sender->base_rtt + 10e-6 * ROCESIM_SECOND
               : sender->parameters[BASE_TARGET];
}

static double target(const RocesimSender *sender, int64_t switches)
{
    const double *settings = sender->parameters;
    double none = 1 / sqrt(settings[SCALING_HIGH]),
           share = (1 / sqrt(((const Swift *)sender->state)->window) - none) /
                   (1 / sqrt(settings[SCALING_LOW]) - none);
    return base_target(sender) + (double)switches * settings[HOP_TARGET] +
           settings[SCALING_RANGE] * fmin(fmax(share, 0), 1);
}

static void set_window(RocesimSender *sender, double packets)
{
    Swift *swift = sender->state;
    double most = sender->parameters[MAX_WINDOW];
    if (most == ROCESIM_UNSET)
        most = fmax(packets_in(sender, base_target(sender)), 1);
    packets = fmin(fmax(packets, sender->parameters[MIN_WINDOW]), most);
    swift->cut_at = packets < swift->window ? sender->now : swift->cut_at;
    swift->window = packets;
    sender->window = packets * sender->mtu;
}

static void start(RocesimSender *sender)
{
    ((Swift *)sender->state)->rtt = sender->base_rtt;
    double initial = sender->parameters[INITIAL_WINDOW];
    set_window(sender, initial == ROCESIM_UNSET
                           ? fmax(packets_in(sender, (double)sender->base_rtt), 1)
                           : initial);
}

/* There is at most one cut in a round trip. */
static void cut(RocesimSender *sender, double share)
{
    const Swift *swift = sender->state;
    if (sender->now - swift->cut_at >= swift->rtt)
        set_window(sender, swift->window * (1 - fmin(share, sender->parameters[LARGEST_CUT])));
}

static void on_ack(RocesimSender *sender, const RocesimAck *ack)
{
    Swift *swift = sender->state;
    double rtt = (double)ack->rtt, excess = rtt - target(sender, ack->switches);
    swift->rtt = ack->rtt;
    swift->timeouts = 0;
    if (excess < 0)
        set_window(sender, swift->window + sender->parameters[INCREASE] * ack->bytes / sender->mtu /
                                               fmax(swift->window, 1));
    else
        cut(sender, sender->parameters[BETA] * excess / rtt);
}

static void on_loss(RocesimSender *sender, const RocesimLoss *loss)
{
    Swift *swift = sender->state;
    swift->timeouts = loss->kind == ROCESIM_TIMEOUT ? swift->timeouts + 1 : 0;
    if (swift->timeouts >= TIMEOUTS_BEFORE_RESET)
        set_window(sender, 0);
    else
        cut(sender, 1);
}

const RocesimCongestionControl swift_ops = {
    {"swift", parameters, sizeof(Swift)},
    "Swift",
    "Raise cc.base_target, or speed the recovery with a larger cc.increase.",
    .start = start,
    .on_ack = on_ack,
    .on_loss = on_loss};
