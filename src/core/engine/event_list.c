#include "core/engine/event_list.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW_KEYS = 32,
    WIDEST_DIGIT = 12,
    CHANNEL_DIGIT = 6,
    LOCKSTEP_SORTS = 16,
    MAX_MOVES_PER_KEY = 32
};

static int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value);
}

void event_list_init(EventList *list, Time max_window)
{
    list->time_bits = bit_length((uint64_t)max_window);
    timer_wheel_init(&list->timers.wheel, EVENT_LIST_TIME_SHIFT + list->time_bits);
}

void event_list_free(EventList *list)
{
    free(list->blocks.items);
    free(list->packets.items);
    free(list->arrivals.items);
    free(list->others.items);
    free(list->scratch.items);
    free(list->timers.wheel.links.items);
    free(list->timers.wheel.overflow.items);
}

/* `blocks` grows last, so that its capacity stands for all. */
static bool reserve_blocks(EventList *list, size_t count)
{
    size_t most = 2 * count, events = most * BLOCK_EVENTS + 1;
    if (events >> EVENT_LIST_INDEX_BITS || !array_reserve(&list->packets, events) ||
        !array_reserve(&list->arrivals, events) || !array_reserve(&list->others, events) ||
        !array_reserve(&list->scratch, events) || !array_reserve(&list->blocks, most))
        return false;
    list->blocks.capacity = most;
    return true;
}

bool event_list_add_buffer(EventList *list, EventBuffer buffer)
{
    EventBlock *block = event_buffer_last_block(buffer);
    size_t end = list->blocks.count + block->length;
    if (unlikely(end > list->blocks.capacity) && !reserve_blocks(list, end))
        return false;
    block->unused = (uint32_t)(block->events + BLOCK_EVENTS - buffer);
    for (int i = 0; i < BLOCK_LOOKBACK - 1 && block->earlier[i]; i++)
        prefetch_items(block->earlier[i], 1);
    /* Oldest block first, because the packets from one sender are then already in order. */
    for (size_t i = end; block; block = block->earlier[0]) {
        list->blocks.items[--i] = block;
        if (block->earlier[BLOCK_LOOKBACK - 1])
            prefetch_items(block->earlier[BLOCK_LOOKBACK - 1], 1);
    }
    list->blocks.count = end;
    return true;
}

/* A stable counting sort on `bits` bits from `shift` up. */
static ALWAYS_INLINE void sort_by_digit(EventList *list, int shift, int bits, bool is_top)
{
    SortKeys from = list->packets;
    uint64_t *to = list->scratch.items, mask = is_top ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
    uint32_t starts[1 << WIDEST_DIGIT], total = 0;
    size_t digits = (size_t)1 << bits;
    memset(starts, 0, digits * sizeof *starts);
#pragma GCC unroll 4
    for (size_t i = 0; i < from.count; i++)
        starts[from.items[i] >> shift & mask]++;
#pragma GCC unroll 8
    for (size_t digit = 0; digit < digits; digit++) {
        uint32_t here = starts[digit];
        starts[digit] = total;
        total += here;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < from.count; i++)
        to[starts[from.items[i] >> shift & mask]++] = from.items[i];
    list->packets = (SortKeys){to, from.count, list->scratch.capacity};
    list->scratch = from;
}

/* Gives up and returns false after `max_moves` moves. */
static bool sort_by_insertion(uint64_t *keys, size_t count, size_t max_moves)
{
    size_t moves = 0;
    uint64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = keys[i];
        if (key >= greatest) {
            greatest = key;
            continue;
        }
        size_t hole = i;
        for (; hole && key < keys[hole - 1]; hole--)
            keys[hole] = keys[hole - 1];
        keys[hole] = key;
        moves += i - hole;
        if (moves > max_moves)
            return false;
    }
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t one = *(const uint64_t *)a, other = *(const uint64_t *)b;
    return (one > other) - (one < other);
}

/* Packets from a single sender are already in order. Otherwise a counting sort on the top bits of
 * the time leaves little for insertion sort to do. Senders in lockstep give many equal times, so
 * for them a pass on the top bits of the channel order comes first. */
void event_list_sort_packets(EventList *list)
{
    size_t count = list->packets.count;
    int bits = (int)min_i64(min_i64(bit_length(count | 1), WIDEST_DIGIT), list->time_bits);
    int shift = EVENT_LIST_TIME_SHIFT + list->time_bits - bits;
    bool is_sorted = sort_by_insertion(list->packets.items, count, count > FEW_KEYS ? 0 : SIZE_MAX);
    if (!is_sorted && !list->lockstep_sorts) {
        sort_by_digit(list, shift, bits, true);
        is_sorted = sort_by_insertion(list->packets.items, count, count);
        list->lockstep_sorts = is_sorted ? 0 : LOCKSTEP_SORTS;
    }
    if (!is_sorted) {
        list->lockstep_sorts--;
        sort_by_digit(list, EVENT_LIST_PACKET_BIT - CHANNEL_DIGIT, CHANNEL_DIGIT, false);
        sort_by_digit(list, shift, bits, true);
        if (!sort_by_insertion(list->packets.items, count, MAX_MOVES_PER_KEY * count))
            qsort(list->packets.items, count, sizeof(uint64_t), compare_keys);
    }
    list->packets.items[count] = NO_SORT_KEY;
}
