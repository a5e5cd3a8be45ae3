/* Sorts the packets of an event list. event_list.h declares the function. */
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

/* A stable counting sort on `bits` bits from `shift` up. */
static ALWAYS_INLINE void sort_by_digit(EventList *list, int shift, int bits, bool is_top)
{
    SortKeys from = list->packets;
    uint64_t *to = list->scratch.items, mask = is_top ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
    uint32_t starts[1 << WIDEST_DIGIT], total = 0;
    size_t digits = (size_t)1 << bits;
    memset(starts, 0, digits * sizeof *starts);
#pragma GCC unroll 8
    for (size_t i = 0; i < from.count; i++)
        starts[from.items[i] >> shift & mask]++;
#pragma GCC unroll 8
    for (size_t digit = 0; digit < digits; digit++) {
        uint32_t here = starts[digit];
        starts[digit] = total;
        total += here;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < from.count; i++)
        to[starts[from.items[i] >> shift & mask]++] = from.items[i];
    list->packets = (SortKeys){to, from.count, list->scratch.capacity};
    list->scratch = from;
}

/* The keys must all differ. Gives up and returns false after `max_moves` moves. */
static bool sort_by_insertion(uint64_t *keys, size_t count, size_t max_moves)
{
    uint64_t *end = keys + count, *next = keys + 1;
    /* The last key is followed by one that is out of order, so the inner loop needs no other test.
     */
    *end = 0;
    for (size_t moves = 0; next < end; next++) {
        while (next[0] > next[-1])
            next++;
        if (next == end)
            break;
        uint64_t key = *next, *hole = next;
        if (unlikely(key < *keys)) {
            if (moves + (size_t)(next - keys) > max_moves)
                return false;
            hole = keys;
            memmove(keys + 1, keys, (size_t)(next - keys) * sizeof key);
        } else {
            for (; key < hole[-1]; hole--)
                hole[0] = hole[-1];
        }
        *hole = key;
        moves += (size_t)(next - hole);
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
