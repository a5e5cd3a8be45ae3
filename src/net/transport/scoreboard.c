#include "net/transport/scoreboard.h"

#include <stdlib.h>

enum { MIN_CAPACITY = 32 };

static void append(Scoreboard *scoreboard, uint32_t psn, PacketState state)
{
    SentPacket *packet = scoreboard_at(scoreboard, psn);
    packet->state = (uint8_t)state;
    if (state == STATE_ARRIVED)
        return;
    PacketList *list = &scoreboard->lists[state];
    *(list->count++ ? &scoreboard_at(scoreboard, list->last)->after : &list->first) = psn;
    packet->before = list->last;
    list->last = psn;
    list->bytes += packet->payload;
}

bool scoreboard_add(Scoreboard *scoreboard, int64_t acked, int64_t psn, SentPacket packet)
{
    if (psn - acked >= scoreboard->capacity) {
        Scoreboard old = *scoreboard;
        uint32_t capacity = old.capacity ? 2 * old.capacity : MIN_CAPACITY;
        SentPacket *larger = calloc(capacity, sizeof *larger);
        if (!larger)
            return false;
        scoreboard->packets = larger;
        scoreboard->capacity = capacity;
        for (int64_t at = acked; old.packets && at < psn; at++)
            *scoreboard_at(scoreboard, at) = *scoreboard_at(&old, at);
        free(old.packets);
    }
    *scoreboard_at(scoreboard, psn) = packet;
    append(scoreboard, (uint32_t)psn, STATE_IN_FLIGHT);
    return true;
}

Bytes scoreboard_move(Scoreboard *scoreboard, int64_t psn, PacketState state)
{
    const SentPacket *packet = scoreboard_at(scoreboard, psn);
    if (packet->state == STATE_ARRIVED)
        return 0;
    PacketList *list = &scoreboard->lists[packet->state];
    bool is_first = list->first == (uint32_t)psn, is_last = list->last == (uint32_t)psn;
    *(is_first ? &list->first : &scoreboard_at(scoreboard, packet->before)->after) = packet->after;
    *(is_last ? &list->last : &scoreboard_at(scoreboard, packet->after)->before) = packet->before;
    list->count--;
    list->bytes -= packet->payload;
    append(scoreboard, (uint32_t)psn, state);
    return packet->payload;
}

Bytes scoreboard_lose_before(Scoreboard *scoreboard, Time time)
{
    const PacketList *in_flight = &scoreboard->lists[STATE_IN_FLIGHT];
    Bytes lost = 0;
    while (in_flight->count && scoreboard_at(scoreboard, in_flight->first)->sent_at < time)
        lost += scoreboard_move(scoreboard, in_flight->first, STATE_LOST);
    return lost;
}

void scoreboard_clear(Scoreboard *scoreboard)
{
    free(scoreboard->packets);
    *scoreboard = (Scoreboard){0};
}
