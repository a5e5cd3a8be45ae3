/* One node's events in one window, in order. All the nodes that a thread runs reuse one agenda, so
 * it stays in cache. An entry is one integer that sorts as its event should:
 *
 *     timer:  time into the window | 0 | key
 *     mail:   time into the window | 1 | inlet rank | place in the chunks
 */
#pragma once

#include "engine/mailbox.h"
#include "engine/timer_wheel.h"

enum {
    AGENDA_AHEAD = 2, /* so many entries past the end of the mail can be looked up */
    AGENDA_SLOT_BITS = 4,
    AGENDA_PLACE_BITS = 24,
    AGENDA_MAIL_BIT = AGENDA_PLACE_BITS + INLET_BITS,
    AGENDA_TIME_SHIFT = AGENDA_MAIL_BIT + 1,
};

#define AGENDA_LONGEST_WINDOW (((Time)1 << (64 - AGENDA_TIME_SHIFT)) - 1)

typedef ARRAY(uint64_t) Entries;

typedef struct Agenda {
    ARRAY(Chunk *) chunks;
    Entries mail;   /* known when the window opens, so it is sorted once; NO_ENTRY follows it */
    Entries others; /* the places of timers, and of events for later windows */
    Entries spare;  /* room for the sort */
    int time_bits;
    int lockstep_sorts; /* how many more will expect many ties */
    TimerWheel timers;
} Agenda;

void agenda_init(Agenda *agenda, Time longest_window);
void agenda_free(Agenda *agenda);

static inline void agenda_clear(Agenda *agenda)
{
    agenda->chunks.count = agenda->mail.count = agenda->others.count = 0;
}

/* Takes over a mailbox's chunks, which must not be none. False if memory ran out. */
bool agenda_take(Agenda *agenda, Mailbox mailbox, Time window_start, Time window_end);

void agenda_sort_mail(Agenda *agenda);

/* For an entry of `mail` or of `others`. */
static inline const Event *agenda_event(const Agenda *agenda, uint64_t entry)
{
    uint32_t place = entry & ((1U << AGENDA_PLACE_BITS) - 1);
    return &agenda->chunks.items[place >> AGENDA_SLOT_BITS]
                ->events[place % (1U << AGENDA_SLOT_BITS)];
}
