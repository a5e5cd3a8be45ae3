#include "engine/agenda.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW_ENTRIES = 32,
    WIDEST_DIGIT = 12,
    RANK_DIGIT = 6,
    LOCKSTEP_SORTS = 16,
    MOST_MOVES_EACH = 32
};

static int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value);
}

void agenda_init(Agenda *agenda, Time longest_window)
{
    agenda->time_bits = bit_length((uint64_t)longest_window);
    timer_wheel_init(&agenda->timers, AGENDA_TIME_SHIFT + agenda->time_bits);
}

void agenda_free(Agenda *agenda)
{
    free(agenda->chunks.items);
    free(agenda->mail.items);
    free(agenda->others.items);
    free(agenda->spare.items);
    free(agenda->timers.links.items);
    free(agenda->timers.overflow.items);
}

static void list_events(Agenda *agenda, size_t chunk, size_t count, Time start, Time length)
{
    const Event *event = agenda->chunks.items[chunk]->events;
    uint64_t *mail = agenda->mail.items + agenda->mail.count;
    uint64_t place = (uint64_t)1 << AGENDA_MAIL_BIT | chunk << AGENDA_SLOT_BITS;
    for (uint64_t end = place + count; place < end; place++, event++) {
        uint64_t offset = (uint64_t)(event->time - start);
        if (unlikely(offset >= (uint64_t)length || event->key < EVENT_MAIL))
            agenda->others.items[agenda->others.count++] = place;
        else
            *mail++ = offset << AGENDA_TIME_SHIFT |
                      (uint64_t)event_inlet_rank(event) << AGENDA_PLACE_BITS | place;
    }
    agenda->mail.count = (size_t)(mail - agenda->mail.items);
}

bool agenda_take(Agenda *agenda, Mailbox mailbox, Time window_start, Time window_end)
{
    Chunk *chunk = mailbox_last_chunk(mailbox);
    size_t first = agenda->chunks.count, end = first + chunk->length,
           room = (end << AGENDA_SLOT_BITS) + AGENDA_AHEAD;
    if (room >> AGENDA_PLACE_BITS || !array_reserve(&agenda->chunks, end) ||
        !array_reserve(&agenda->mail, room) || !array_reserve(&agenda->others, room) ||
        !array_reserve(&agenda->spare, room))
        return false;
    uint32_t in_last = (uint32_t)(mailbox - chunk->events);
    for (int i = 0; i < CHUNK_LOOKBACK - 1 && chunk->earlier[i]; i++)
        prefetch_items(chunk->earlier[i], 1);
    for (size_t i = end; chunk; chunk = chunk->earlier[0]) {
        agenda->chunks.items[--i] = chunk;
        if (chunk->earlier[CHUNK_LOOKBACK - 1])
            prefetch_items(chunk->earlier[CHUNK_LOOKBACK - 1], 1);
    }
    agenda->chunks.count = end;
    /* Oldest first, since mail from one sender is then in order already. */
    for (size_t i = first; i < end; i++)
        list_events(agenda, i, i + 1 < end ? CHUNK_EVENTS : in_last, window_start,
                    window_end - window_start);
    return true;
}

/* A stable counting sort on `bits` bits from `shift` up. */
static ALWAYS_INLINE void sort_by_digit(Agenda *agenda, int shift, int bits, bool is_top)
{
    Entries from = agenda->mail;
    uint64_t *to = agenda->spare.items, mask = is_top ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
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
    agenda->mail = (Entries){to, from.count, agenda->spare.capacity};
    agenda->spare = from;
}

/* Gives up, and returns false, once it has made so many moves. */
static bool sort_by_insertion(uint64_t *entries, size_t count, size_t most_moves)
{
    size_t moves = 0;
    uint64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t entry = entries[i];
        if (entry >= greatest) {
            greatest = entry;
            continue;
        }
        size_t hole = i;
        for (; hole && entry < entries[hole - 1]; hole--)
            entries[hole] = entries[hole - 1];
        entries[hole] = entry;
        moves += i - hole;
        if (moves > most_moves)
            return false;
    }
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    uint64_t one = *(const uint64_t *)a, other = *(const uint64_t *)b;
    return (one > other) - (one < other);
}

/* Mail from one sender is in order already. Otherwise a counting pass on the time leaves little for
 * insertion to do, unless senders are in lockstep: then the top of the rank gets a pass before it.
 */
void agenda_sort_mail(Agenda *agenda)
{
    size_t count = agenda->mail.count;
    int bits = (int)min_i64(min_i64(bit_length(count | 1), WIDEST_DIGIT), agenda->time_bits);
    int shift = AGENDA_TIME_SHIFT + agenda->time_bits - bits;
    bool is_sorted =
        sort_by_insertion(agenda->mail.items, count, count > FEW_ENTRIES ? 0 : SIZE_MAX);
    if (!is_sorted && !agenda->lockstep_sorts) {
        sort_by_digit(agenda, shift, bits, true);
        is_sorted = sort_by_insertion(agenda->mail.items, count, count);
        agenda->lockstep_sorts = is_sorted ? 0 : LOCKSTEP_SORTS;
    }
    if (!is_sorted) {
        agenda->lockstep_sorts--;
        sort_by_digit(agenda, AGENDA_MAIL_BIT - RANK_DIGIT, RANK_DIGIT, false);
        sort_by_digit(agenda, shift, bits, true);
        if (!sort_by_insertion(agenda->mail.items, count, MOST_MOVES_EACH * count))
            qsort(agenda->mail.items, count, sizeof(uint64_t), compare_entries);
    }
    for (size_t i = 0; i < AGENDA_AHEAD; i++)
        agenda->mail.items[count + i] = NO_ENTRY;
}
