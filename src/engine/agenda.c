#include "engine/agenda.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_ENTRIES = 32, WIDEST_DIGIT = 12, RANK_DIGIT = 6 };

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
}

/* It writes each event to both lists and counts it in one, which spares a branch. */
static void list_events(Agenda *agenda, size_t chunk, uint32_t count, Time start, Time length)
{
    const Event *events = agenda->chunks.items[chunk]->events;
    uint64_t *mail = agenda->mail.items + agenda->mail.count,
             *others = agenda->others.items + agenda->others.count;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t place = chunk << AGENDA_SLOT_BITS | i, offset = (uint64_t)(events[i].time - start);
        bool is_due_mail = (offset < (uint64_t)length) & (events[i].key >= EVENT_MAIL);
        *mail = offset << AGENDA_TIME_SHIFT | (uint64_t)1 << AGENDA_MAIL_BIT |
                (uint64_t)event_inlet_rank(&events[i]) << AGENDA_PLACE_BITS | place;
        *others = place;
        mail += is_due_mail;
        others += !is_due_mail;
    }
    agenda->mail.count = (size_t)(mail - agenda->mail.items);
    agenda->others.count = (size_t)(others - agenda->others.items);
}

bool agenda_take(Agenda *agenda, Mailbox mailbox, Time window_start, Time window_end)
{
    Chunk *chunk = mailbox_last_chunk(mailbox);
    size_t first = agenda->chunks.count, end = first + chunk->length,
           room = end << AGENDA_SLOT_BITS;
    if (room >> AGENDA_PLACE_BITS || !array_reserve(&agenda->chunks, end) ||
        !array_reserve(&agenda->mail, room) || !array_reserve(&agenda->others, room) ||
        !array_reserve(&agenda->spare, room))
        return false;
    uint32_t in_last = (uint32_t)(mailbox - chunk->events);
    for (int i = 0; i < CHUNK_LOOKBACK - 1 && chunk->earlier[i]; i++)
        prefetch_items(chunk->earlier[i], 1);
    for (size_t i = end; i-- > first; chunk = chunk->earlier[0]) {
        agenda->chunks.items[i] = chunk;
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

static void sum_counts(uint32_t *counts, int bits)
{
    for (uint32_t digit = 0, total = 0; digit < 1U << bits; digit++) {
        uint32_t here = counts[digit];
        counts[digit] = total;
        total += here;
    }
}

/* Two counting passes, which leave little for insertion to do. The first, on the top of the rank,
 * is for senders in lockstep, whose mail shares a time. */
static void sort_roughly(Agenda *agenda)
{
    enum { RANK_SHIFT = AGENDA_MAIL_BIT - RANK_DIGIT, RANK_MASK = (1 << RANK_DIGIT) - 1 };
    uint64_t *mail = agenda->mail.items, *spare = agenda->spare.items;
    size_t count = agenda->mail.count;
    int bits = (int)min_i64(min_i64(bit_length(count), WIDEST_DIGIT), agenda->time_bits);
    int shift = AGENDA_TIME_SHIFT + agenda->time_bits - bits;
    uint32_t by_rank[1 << RANK_DIGIT] = {0}, by_time[1 << WIDEST_DIGIT];
    memset(by_time, 0, sizeof *by_time << bits);
    for (size_t i = 0; i < count; i++) {
        by_rank[mail[i] >> RANK_SHIFT & RANK_MASK]++;
        by_time[mail[i] >> shift]++;
    }
    sum_counts(by_rank, RANK_DIGIT);
    sum_counts(by_time, bits);
    for (size_t i = 0; i < count; i++)
        spare[by_rank[mail[i] >> RANK_SHIFT & RANK_MASK]++] = mail[i];
    for (size_t i = 0; i < count; i++)
        mail[by_time[spare[i] >> shift]++] = spare[i];
}

void agenda_sort_mail(Agenda *agenda)
{
    uint64_t *mail = agenda->mail.items;
    size_t count = agenda->mail.count;
    if (count > FEW_ENTRIES)
        sort_roughly(agenda);
    for (size_t i = 1; i < count; i++) {
        uint64_t entry = mail[i];
        size_t hole = i;
        for (; hole && entry < mail[hole - 1]; hole--)
            mail[hole] = mail[hole - 1];
        mail[hole] = entry;
    }
    mail[count] = NO_ENTRY;
}
