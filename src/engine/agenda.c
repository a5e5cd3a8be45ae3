#include "engine/agenda.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_ENTRIES = 32, WIDEST_DIGIT = 11, RANK_DIGIT = 6 };

bool agenda_open(Agenda *agenda, size_t events)
{
    if (events >> AGENDA_INDEX_BITS || !array_reserve(&agenda->mail, events + 1) ||
        !array_reserve(&agenda->spare, events + 1) || !array_reserve(&agenda->timers, 1))
        return false;
    agenda->mail.count = agenda->timers.count = 0;
    agenda->timers.items[0] = AGENDA_END;
    return true;
}

void agenda_free(Agenda *agenda)
{
    free(agenda->mail.items);
    free(agenda->spare.items);
    free(agenda->timers.items);
}

static int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value);
}

/* A stable counting sort on `bits` bits from `shift` up. */
static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift, int bits)
{
    uint32_t starts[1 << WIDEST_DIGIT], mask = (1U << bits) - 1, total = 0;
    memset(starts, 0, sizeof *starts << bits);
    for (size_t i = 0; i < count; i++)
        starts[from[i] >> shift & mask]++;
    for (uint32_t digit = 0; digit <= mask; digit++) {
        uint32_t here = starts[digit];
        starts[digit] = total;
        total += here;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & mask]++] = from[i];
}

static void sort_by_insertion(uint64_t *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t entry = entries[i];
        size_t hole = i;
        for (; hole && entry < entries[hole - 1]; hole--)
            entries[hole] = entries[hole - 1];
        entries[hole] = entry;
    }
}

const uint64_t *agenda_sort_mail(Agenda *agenda, Time window)
{
    uint64_t *mail = agenda->mail.items;
    size_t count = agenda->mail.count;
    if (count > FEW_ENTRIES) {
        /* Two counting passes leave little for insertion to do. The pass on rank is for senders
         * in lockstep, whose mail shares a time. */
        int time_bits = bit_length((uint64_t)window);
        int digit = (int)min_i64(min_i64(bit_length(count), WIDEST_DIGIT), time_bits);
        sort_by_digit(mail, agenda->spare.items, count, AGENDA_MAIL_BIT - RANK_DIGIT, RANK_DIGIT);
        sort_by_digit(agenda->spare.items, mail, count, AGENDA_TIME_SHIFT + time_bits - digit,
                      digit);
    }
    sort_by_insertion(mail, count);
    mail[count] = AGENDA_END;
    return mail;
}
