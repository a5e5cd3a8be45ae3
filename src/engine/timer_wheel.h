/* The timers that fall within one node's window. An entry is an integer that sorts as its timer
 * should, and its top bits choose a slot. A zeroed wheel needs timer_wheel_init. */
#pragma once

#include "base/array.h"
#include "base/prefetch.h"

#include <stdint.h>

#define NO_ENTRY UINT64_MAX

enum { WHEEL_BITS = 12, WHEEL_SLOTS = 1 << WHEEL_BITS };

typedef struct WheelLink {
    uint64_t entry;
    uint32_t next;
} WheelLink;

typedef struct TimerWheel {
    uint64_t first; /* the least entry, or NO_ENTRY */
    int shift;
    uint32_t spare; /* a list of links; link 0 is never used, and ends it */
    ARRAY(WheelLink) links;
    uint64_t used_words, used_slots[WHEEL_SLOTS / 64];
    uint32_t last_in_slot[WHEEL_SLOTS]; /* of a sorted circle, so the next link is the first */
} TimerWheel;

/* Every entry will be below 2 to the power of `entry_bits`. */
static inline void timer_wheel_init(TimerWheel *wheel, int entry_bits)
{
    wheel->first = NO_ENTRY;
    wheel->shift = entry_bits - WHEEL_BITS;
}

bool timer_wheel_add_links(TimerWheel *wheel);
void timer_wheel_join_slot(TimerWheel *wheel, uint32_t slot, uint32_t link);

/* False if memory ran out. */
static ALWAYS_INLINE bool timer_wheel_add(TimerWheel *wheel, uint64_t entry)
{
    if (unlikely(!wheel->spare) && !timer_wheel_add_links(wheel))
        return false;
    uint32_t link = wheel->spare, slot = (uint32_t)(entry >> wheel->shift);
    wheel->spare = wheel->links.items[link].next;
    wheel->links.items[link] = (WheelLink){entry, link};
    wheel->first = entry < wheel->first ? entry : wheel->first;
    uint64_t bit = (uint64_t)1 << slot % 64;
    if (wheel->used_slots[slot / 64] & bit) {
        timer_wheel_join_slot(wheel, slot, link);
    } else {
        wheel->last_in_slot[slot] = link;
        wheel->used_slots[slot / 64] |= bit;
        wheel->used_words |= (uint64_t)1 << slot / 64;
    }
    return true;
}

static ALWAYS_INLINE void timer_wheel_drop_first(TimerWheel *wheel)
{
    WheelLink *links = wheel->links.items;
    uint32_t slot = (uint32_t)(wheel->first >> wheel->shift);
    uint32_t last = wheel->last_in_slot[slot], head = links[last].next;
    links[last].next = links[head].next;
    links[head].next = wheel->spare;
    wheel->spare = head;
    wheel->used_slots[slot / 64] ^= (uint64_t)(head == last) << slot % 64;
    wheel->used_words ^= (uint64_t)!wheel->used_slots[slot / 64] << slot / 64;
    if (!wheel->used_words) {
        wheel->first = NO_ENTRY;
        return;
    }
    int word = __builtin_ctzll(wheel->used_words);
    last = wheel->last_in_slot[64 * word + __builtin_ctzll(wheel->used_slots[word])];
    wheel->first = links[links[last].next].entry;
}
