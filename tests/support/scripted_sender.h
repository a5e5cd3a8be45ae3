/* A congestion control with no network around it, which a test feeds by hand. */
#pragma once

#include "net/cc/cc.h"
#include "support/scenarios.h"
#include "support/trial.h"

/* At 100 Gb/s, with packets of 1000 B. Its path and the fabric both have a round trip of 10 us, so
 * the bandwidth-delay product is 125 packets. */
typedef struct ScriptedSender {
    CcProfile profile;
    CcState cc;
} ScriptedSender;

static inline ScriptedSender *scripted_sender_of(const AlgorithmSettings *settings, Rate rate)
{
    ScriptedSender *sender = arena_array(scratch_arena(), ScriptedSender, 1);
    require(sender);
    cc_profile_init(&sender->profile, settings, 10 * MICROSECOND);
    require(cc_start(&sender->profile, &sender->cc, scratch_arena(), rate, 1000, 10 * MICROSECOND));
    return sender;
}

#define scripted_sender(...)                                                                       \
    scripted_sender_of(build(ONE_FLOW, __VA_ARGS__)->scenario.settings.ccs.items, 100 * GBPS)

static inline Time us(double microseconds)
{
    return llround(microseconds * 1e6);
}

/* The arguments after the time are fields of RocesimAck or RocesimLoss. */
#define ack_at(sender, time, ...)                                                                  \
    cc_on_ack(&(sender)->profile, &(sender)->cc, &(RocesimAck){__VA_ARGS__}, us(time))
#define loss_at(sender, time, ...)                                                                 \
    cc_on_loss(&(sender)->profile, &(sender)->cc, &(RocesimLoss){__VA_ARGS__}, us(time))

#define assert_rate(sender, gbps) assert_near((double)(sender)->cc.rate / 1e9, gbps, 1e-6)
#define assert_window(sender, bytes) assert_near((sender)->cc.large->window, bytes, 1e-6)

/* A report from port 1, which runs at 100 Gb/s and so sends 12,500 B a microsecond. */
#define ONE_HOP(time, sent, queue)                                                                 \
    .hops = &(RocesimHop){us(time), sent, queue, 100 * GBPS, 1}, .hop_count = 1
