/* A selective sender's record of the packets that are not yet acknowledged in order. Those in
 * flight are listed in the order of sending, so that losses are found by time, as in RACK (RFC
 * 8985). That finds a lost resend as it finds any other. */
#pragma once

#include "core/base/units.h"

typedef enum PacketState { STATE_IN_FLIGHT, STATE_LOST, STATE_ARRIVED } PacketState;

typedef struct SentPacket {
    Time sent_at;
    uint32_t before, after; /* in its state's list, as the low bits of PSNs */
    uint16_t payload;
    uint8_t state;
    bool is_last; /* of its message */
} SentPacket;

typedef struct PacketList {
    uint32_t first, last, count;
    Bytes bytes;
} PacketList;

/* A zeroed one is empty. */
typedef struct Scoreboard {
    SentPacket *packets; /* by PSN, wrapping round */
    uint32_t capacity;   /* a power of two */
    PacketList lists[STATE_ARRIVED];
} Scoreboard;

static inline SentPacket *scoreboard_at(const Scoreboard *scoreboard, int64_t psn)
{
    return &scoreboard->packets[psn & (scoreboard->capacity - 1)];
}

/* Records a new packet as in flight. All before `acked` are done with. False if memory ran out. */
bool scoreboard_add(Scoreboard *scoreboard, int64_t acked, int64_t psn, SentPacket packet);

/* Puts a packet last among those of `state`. Returns its payload, or 0 if it had already arrived.
 */
Bytes scoreboard_move(Scoreboard *scoreboard, int64_t psn, PacketState state);

/* Counts as lost the packets in flight that were sent before `time`, and returns their payload. */
Bytes scoreboard_lose_before(Scoreboard *scoreboard, Time time);

/* Frees it, and leaves it empty. */
void scoreboard_clear(Scoreboard *scoreboard);
