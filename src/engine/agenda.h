/* One node's events in one window, in order. Every node reuses the same agenda, so it stays in
 * cache. An entry is one integer that sorts as its event should:
 *
 *     timer:  time into the window | 0 | key
 *     mail:   time into the window | 1 | inlet rank | index in the mailbox
 */
#pragma once

#include "base/array.h"
#include "engine/event.h"

enum {
    AGENDA_INDEX_BITS = 24,
    AGENDA_MAIL_BIT = AGENDA_INDEX_BITS + INLET_BITS,
    AGENDA_TIME_SHIFT = AGENDA_MAIL_BIT + 1,
};

#define AGENDA_LONGEST_WINDOW (((Time)1 << (64 - AGENDA_TIME_SHIFT)) - 1)
#define AGENDA_END UINT64_MAX

typedef ARRAY(uint64_t) Entries;

typedef struct Agenda {
    Entries mail;   /* known when the window opens, so it is sorted once */
    Entries spare;  /* room for that sort */
    Entries timers; /* a heap, since the node adds to it as it runs; AGENDA_END follows the last */
} Agenda;

/* Empties the agenda and makes room for `events`; false if memory ran out. */
bool agenda_open(Agenda *agenda, size_t events);
void agenda_free(Agenda *agenda);

static inline void agenda_add_mail(Agenda *agenda, Time offset, const Event *event, uint32_t index)
{
    agenda->mail.items[agenda->mail.count++] =
        (uint64_t)offset << AGENDA_TIME_SHIFT | (uint64_t)1 << AGENDA_MAIL_BIT |
        (uint64_t)event_inlet_rank(event) << AGENDA_INDEX_BITS | index;
}

/* The mail in order, closed by AGENDA_END. Every offset is below `window`. */
const uint64_t *agenda_sort_mail(Agenda *agenda, Time window);

static inline bool agenda_add_timer(Agenda *agenda, Time offset, uint32_t key)
{
    if (!array_reserve(&agenda->timers, agenda->timers.count + 2))
        return false;
    uint64_t *heap = agenda->timers.items, entry = (uint64_t)offset << AGENDA_TIME_SHIFT | key;
    size_t hole = agenda->timers.count++;
    heap[hole + 1] = AGENDA_END;
    for (; hole && entry < heap[(hole - 1) / 2]; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = entry;
    return true;
}

static inline uint64_t agenda_first_timer(const Agenda *agenda)
{
    return agenda->timers.items[0];
}

static inline void agenda_drop_first_timer(Agenda *agenda)
{
    uint64_t *heap = agenda->timers.items;
    size_t count = --agenda->timers.count, hole = 0;
    uint64_t last = heap[count];
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += heap[child + 1] < heap[child];
        if (heap[child] >= last)
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = last;
    heap[count] = AGENDA_END;
}
