/* PowerTCP as a plug-in: Addanki, Michel and Schmid, "PowerTCP: Pushing the Performance Limits of
 * Datacenter Networks", NSDI 2022, Algorithm 1. A link's *power* is the rate that arrives at it
 * times the bytes that it holds, so it rises both with a queue and with that queue's growth.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags rocesim) powertcp.c -o powertcp.so -lm
 *     rocesim run first-run --plugin ./powertcp.so --set cc.algorithm=powertcp
 */
#include <rocesim/plugin.h>

#include <math.h>

enum { GAMMA, EXPECTED_FLOWS };

static const RocesimParameter parameters[] = {
    [GAMMA] = {"gamma", ROCESIM_SHARE, "0.9", "Weight of each new window in the moving average",
               "0.01"},
    [EXPECTED_FLOWS] = {"expected_flows", ROCESIM_NUMBER, "100",
                        "The paper's N. Each update adds the bandwidth-delay product over this",
                        "1"},
    {NULL},
};

typedef struct PowerTcp {
    RocesimHop hops[ROCESIM_MAX_HOPS]; /* from the ACK before */
    double power;                      /* as a share of a full link's with no queue; smoothed */
    double window, old_window;         /* now, and when this round began */
    int64_t round_end;                 /* in packets */
} PowerTcp;

static double bytes_in(double rate, int64_t time)
{
    return rate / 8 * (double)time / ROCESIM_SECOND;
}

/* The rate does the pacing, so the sender's window need not go below a packet. */
static void set_window(RocesimSender *sender, double window)
{
    double most = bytes_in(sender->line_rate, sender->fabric_rtt);
    ((PowerTcp *)sender->state)->window = window = fmin(window, most);
    sender->window = fmax(window, sender->mtu);
    sender->rate = fmax(sender->line_rate * window / most, 1e6);
}

static void start(RocesimSender *sender)
{
    PowerTcp *tcp = sender->state;
    set_window(sender, INFINITY);
    tcp->old_window = tcp->window;
    tcp->power = 1;
}

static double power_of(RocesimHop before, RocesimHop now, int64_t rtt)
{
    double arrived =
               (double)(now.sent_bytes - before.sent_bytes + now.queue_bytes - before.queue_bytes),
           current = arrived / bytes_in((double)now.rate, now.time - before.time),
           voltage = 1 + (double)now.queue_bytes / bytes_in((double)now.rate, rtt);
    return current * voltage;
}

static void on_ack(RocesimSender *sender, const RocesimAck *ack)
{
    PowerTcp *tcp = sender->state;
    double most = 0, weight = 0;
    for (size_t i = 0; i < ack->hop_count; i++) {
        RocesimHop before = tcp->hops[i], now = ack->hops[i];
        tcp->hops[i] = now;
        /* Two reports can be compared only if they are of one port, and in order. */
        double power = before.rate && before.port == now.port && before.time < now.time
                           ? power_of(before, now, sender->fabric_rtt)
                           : 0;
        if (power > most) {
            most = power;
            weight = fmin((double)(now.time - before.time) / (double)sender->fabric_rtt, 1);
        }
    }
    if (weight == 0)
        return;
    tcp->power += weight * (most - tcp->power);
    double gamma = sender->parameters[GAMMA],
           step =
               bytes_in(sender->line_rate, sender->fabric_rtt) / sender->parameters[EXPECTED_FLOWS];
    set_window(sender, gamma * (tcp->old_window / tcp->power + step) + (1 - gamma) * tcp->window);
    if (ack->acked_packets > tcp->round_end) {
        tcp->old_window = tcp->window;
        tcp->round_end = ack->sent_packets;
    }
}

static const RocesimCongestionControl powertcp = {
    .about = {"powertcp", parameters, sizeof(PowerTcp)},
    .title = "PowerTCP",
    .advice = "Lower cc.expected_flows, so that windows grow faster.",
    .needs_telemetry = true,
    .acks_each_packet = true,
    .data_bytes = 42,
    .ack_bytes = 42,
    .start = start,
    .on_ack = on_ack,
};

const RocesimPlugin rocesim_plugin = {ROCESIM_PLUGIN_ABI, &powertcp};
