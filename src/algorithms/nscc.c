/* NSCC, the sender's congestion control of the Ultra Ethernet Specification 1.0, which comes from
 * SMaRTT (Bonato et al., arXiv 2404.01630). It sets a window from two signals. A mark comes early,
 * and says that a queue is building; delay comes late, and says how long the queue is.
 *
 *                  below the target delay      above it
 *   not marked     proportional increase       fair increase
 *   marked         wait                        multiplicative decrease
 *
 * Trims or a very long delay bring on *quick adapt*, which sets the window to what was delivered.
 */
#include "rocesim/plugin.h"

#include <math.h>

enum {
    TARGET_DELAY,
    MAX_WINDOW,
    GAMMA,
    FAIR_INCREASE,
    PROPORTIONAL_INCREASE,
    ROUND_INCREASE,
    FAST_INCREASE,
    DELAY_WEIGHT,
    QUICK_ADAPT_BELOW
};

// clang-format off
static const RocesimParameter parameters[] = {
    [TARGET_DELAY] = {"target_delay", ROCESIM_TIME, "auto", "Of queueing. `auto` is three quarters of the fabric's longest round trip", "1ns", "10s", "auto"},
    [MAX_WINDOW] = {"max_window_bdp", ROCESIM_NUMBER, "1.5", "The largest window, and the first, in bandwidth-delay products", "0.01", "1000"},
    [GAMMA] = {"gamma", ROCESIM_SHARE, "0.8", "A cut takes this times the share of the average delay that is over the target"},
    [FAIR_INCREASE] = {"fair_increase", ROCESIM_NUMBER, "5", "Packets a window. This and the next three are for a product of 150 KB, and scale with the fabric's", NULL, "1000"},
    [PROPORTIONAL_INCREASE] = {"proportional_increase", ROCESIM_NUMBER, "4", "Packets a window, for each 12 us by which the delay is under the target", NULL, "1000"},
    [ROUND_INCREASE] = {"round_increase", ROCESIM_NUMBER, "0.15", "Packets each round trip, whatever the signals", NULL, "1000"},
    [FAST_INCREASE] = {"fast_increase", ROCESIM_NUMBER, "0.25", "Bytes for each byte acknowledged, after a whole window has met no queue", NULL, "1000"},
    [DELAY_WEIGHT] = {"delay_weight", ROCESIM_SHARE, "0.0125", "Of each ACK in the average delay"},
    [QUICK_ADAPT_BELOW] = {"quick_adapt_below", ROCESIM_SHARE, "1/8", "Quick adapt acts only if less than this share of the largest window was delivered"},
    {NULL},
};
// clang-format on

/* The network that the increases are given for: 100 Gb/s, with a round trip of 12 us. */
#define REFERENCE_RTT (12e-6 * ROCESIM_SECOND)
#define REFERENCE_BDP 150e3
#define NO_QUEUE (1e-6 * ROCESIM_SECOND)

enum { PACKETS_PER_ADJUSTMENT = 8, QUICK_ADAPT_TARGETS = 4 };

typedef struct Nscc {
    double base_rtt, average_delay;
    /* Increases are saved up as bytes squared, and added over the window every few packets. */
    double saved_increase, bytes_since_adjustment;
    double unqueued_bytes;
    int64_t adjusted_at, cut_at;
    /* For quick adapt. Afterwards, marks and trims of the bytes that were in flight are old news.
     */
    int64_t period_end;
    double delivered, stale_bytes;
    bool was_trimmed, is_increasing_fast;
} Nscc;

static double bdp_of(const RocesimSender *sender, double rtt)
{
    return sender->line_rate / 8 * rtt / ROCESIM_SECOND;
}

static double scale_of(const RocesimSender *sender)
{
    return bdp_of(sender, (double)sender->fabric_rtt) / REFERENCE_BDP;
}

static double target_delay(const RocesimSender *sender)
{
    return sender->parameters[TARGET_DELAY] == ROCESIM_UNSET ? 0.75 * (double)sender->fabric_rtt
                                                             : sender->parameters[TARGET_DELAY];
}

static double largest_window(const RocesimSender *sender)
{
    return sender->parameters[MAX_WINDOW] * bdp_of(sender, ((const Nscc *)sender->state)->base_rtt);
}

static void set_window(RocesimSender *sender, double window)
{
    sender->window = fmax(fmin(window, largest_window(sender)), sender->mtu);
}

static void start(RocesimSender *sender)
{
    ((Nscc *)sender->state)->base_rtt = (double)sender->fabric_rtt;
    set_window(sender, INFINITY);
}

/* A long delay with no mark is of one bad path, or of a queue that has gone, so it counts for
 * little. */
static void average_in(const RocesimSender *sender, double delay, bool is_marked)
{
    Nscc *nscc = sender->state;
    double sample = !is_marked && delay > target_delay(sender) ? nscc->base_rtt / 4 : delay;
    nscc->average_delay += sender->parameters[DELAY_WEIGHT] * (sample - nscc->average_delay);
}

/* Returns true if the signal needs no other response. */
static bool quick_adapt(RocesimSender *sender, bool is_marked, bool is_severe, double in_flight)
{
    Nscc *nscc = sender->state;
    bool is_handled = nscc->stale_bytes > 0 && is_marked;
    if (!is_handled && sender->now > nscc->period_end) {
        is_handled =
            nscc->period_end && (nscc->was_trimmed || is_severe) &&
            nscc->delivered < sender->parameters[QUICK_ADAPT_BELOW] * largest_window(sender);
        if (is_handled) {
            set_window(sender, nscc->delivered);
            nscc->stale_bytes = in_flight;
            nscc->was_trimmed = false;
        }
        nscc->delivered = 0;
        nscc->period_end = sender->now + llround(nscc->base_rtt + target_delay(sender));
    }
    if (is_handled)
        nscc->saved_increase = nscc->bytes_since_adjustment = 0;
    return is_handled;
}

static void increase_proportionally(RocesimSender *sender, double bytes, double delay)
{
    Nscc *nscc = sender->state;
    nscc->unqueued_bytes = delay < NO_QUEUE ? nscc->unqueued_bytes + bytes : 0;
    nscc->is_increasing_fast =
        delay < NO_QUEUE && (nscc->is_increasing_fast || nscc->unqueued_bytes > sender->window);
    if (nscc->is_increasing_fast)
        set_window(sender,
                   sender->window + sender->parameters[FAST_INCREASE] * scale_of(sender) * bytes);
    else
        nscc->saved_increase += sender->parameters[PROPORTIONAL_INCREASE] * sender->mtu *
                                scale_of(sender) * bytes * (target_delay(sender) - delay) /
                                REFERENCE_RTT;
}

static void decrease(RocesimSender *sender)
{
    Nscc *nscc = sender->state;
    double excess = nscc->average_delay - target_delay(sender);
    nscc->is_increasing_fast = false;
    nscc->unqueued_bytes = 0;
    if (excess <= 0 || (double)(sender->now - nscc->cut_at) <= nscc->base_rtt)
        return;
    set_window(sender, sender->window *
                           fmax(1 - sender->parameters[GAMMA] * excess / nscc->average_delay, 0.5));
    nscc->cut_at = sender->now;
}

static void adjust_window(RocesimSender *sender)
{
    Nscc *nscc = sender->state;
    bool ends_round = sender->now - nscc->adjusted_at > sender->fabric_rtt;
    if (!ends_round && nscc->bytes_since_adjustment <= PACKETS_PER_ADJUSTMENT * sender->mtu)
        return;
    set_window(
        sender,
        sender->window + nscc->saved_increase / sender->window +
            (ends_round ? sender->parameters[ROUND_INCREASE] * sender->mtu * scale_of(sender) : 0));
    nscc->adjusted_at = ends_round ? sender->now : nscc->adjusted_at;
    nscc->saved_increase = nscc->bytes_since_adjustment = 0;
}

static void on_ack(RocesimSender *sender, const RocesimAck *ack)
{
    Nscc *nscc = sender->state;
    nscc->base_rtt = fmin(nscc->base_rtt, (double)ack->rtt);
    double delay = (double)ack->rtt - nscc->base_rtt, target = target_delay(sender);
    bool is_marked = ack->marks > 0;
    nscc->delivered += ack->bytes;
    nscc->bytes_since_adjustment += ack->bytes;
    nscc->stale_bytes -= ack->bytes;
    average_in(sender, delay, is_marked);
    if (quick_adapt(sender, is_marked, delay > QUICK_ADAPT_TARGETS * target, ack->in_flight))
        return;
    if (!is_marked && delay >= target)
        nscc->saved_increase +=
            sender->parameters[FAIR_INCREASE] * sender->mtu * scale_of(sender) * ack->bytes;
    else if (!is_marked)
        increase_proportionally(sender, ack->bytes, delay);
    else if (delay >= target)
        decrease(sender);
    set_window(sender, sender->window);
    adjust_window(sender);
}

/* A trimmed packet met a full queue, which holds about a round trip. */
static void on_loss(RocesimSender *sender, const RocesimLoss *loss)
{
    Nscc *nscc = sender->state;
    if (loss->kind == ROCESIM_TRIM) {
        nscc->base_rtt = fmin(nscc->base_rtt, (double)loss->rtt);
        average_in(sender, (double)sender->fabric_rtt, true);
    }
    nscc->stale_bytes -= loss->bytes;
    nscc->was_trimmed = true;
    if (!quick_adapt(sender, true, true, loss->in_flight))
        set_window(sender, sender->window - loss->bytes);
}

const RocesimCongestionControl nscc_ops = {
    {"nscc", parameters, sizeof(Nscc)},
    "NSCC",
    "Raise the ECN thresholds, cc.target_delay or cc.max_window_bdp.",
    .uses_marks = true,
    .start = start,
    .on_ack = on_ack,
    .on_loss = on_loss};
