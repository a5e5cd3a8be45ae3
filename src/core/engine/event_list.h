/* The event list: one node's events in one window, in the order in which they happen. All the nodes
 * that a thread runs reuse one list, so it stays in cache. The list holds sort keys, which are
 * integers that sort as their events should:
 *
 *     timer:   time into the window | 0 | timer key
 *     packet:  time into the window | 1 | order of its rx channel | index in `arrivals`
 */
#pragma once

#include "core/engine/event_buffer.h"
#include "core/engine/timer_queue.h"

enum {
    EVENT_LIST_INDEX_BITS = 24,
    EVENT_LIST_PACKET_BIT = EVENT_LIST_INDEX_BITS + RX_CHANNEL_BITS,
    EVENT_LIST_TIME_SHIFT = EVENT_LIST_PACKET_BIT + 1,
};

#define EVENT_LIST_MAX_WINDOW (((Time)1 << (64 - EVENT_LIST_TIME_SHIFT)) - 1)

typedef ARRAY(uint64_t) SortKeys;

typedef struct EventList {
    ARRAY(EventBlock *) blocks;
    /* All known when the window opens, so sorted once. NO_SORT_KEY follows the last. */
    SortKeys packets;
    ARRAY(const Event *) arrivals; /* their events, unsorted */
    ARRAY(const Event *) others;   /* timers, and events for later windows */
    SortKeys scratch;              /* working space for the sort */
    int time_bits;
    int lockstep_sorts; /* how many more sorts will expect many equal times */
    TimerQueue timers;
} EventList;

static inline int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value);
}

void event_list_init(EventList *list, Time max_window);
void event_list_free(EventList *list);

static inline void event_list_clear(EventList *list)
{
    list->blocks.count = 0;
    timer_queue_restart(&list->timers);
}

/* Takes over the blocks of an event buffer, which must not be empty. False if memory ran out. */
bool event_list_add_buffer(EventList *list, EventBuffer buffer);

/* Does the work on a packet event that does not depend on earlier events, such as the route lookup,
 * and may store the result in its payload. Done while the list is built, this work overlaps the
 * wait for memory. In the event loop it would stall. */
typedef void RouteEarly(const void *state, Event *event);

/* Divides the events in the blocks between `packets` and `others`. */
static ALWAYS_INLINE void event_list_build(EventList *list, Time window_start, Time window_end,
                                           RouteEarly *route_early, const void *state)
{
    uint64_t *packets = list->packets.items, length = (uint64_t)(window_end - window_start);
    const Event **arrivals = list->arrivals.items;
    size_t count = 0;
    list->others.count = 0;
    for (size_t i = 0; i < list->blocks.count; i++) {
        EventBlock *block = list->blocks.items[i];
        Event *event = block->events, *end = event + BLOCK_EVENTS - block->unused;
        do {
            uint64_t offset = (uint64_t)(event->time - window_start);
            if (unlikely(offset >= length || event->key < EVENT_PACKET)) {
                list->others.items[list->others.count++] = event;
                continue;
            }
            packets[count] = ((offset << (RX_CHANNEL_BITS + 1)) + (1U << RX_CHANNEL_BITS) +
                              event_channel_order(event))
                                 << EVENT_LIST_INDEX_BITS |
                             count;
            arrivals[count++] = event;
            route_early(state, event);
        } while (++event < end);
    }
    list->packets.count = count;
}

void event_list_sort_packets(EventList *list);

/* The event that a sort key in `packets` stands for. */
static inline const Event *event_list_event(const EventList *list, uint64_t sort_key)
{
    return list->arrivals.items[sort_key & ((1U << EVENT_LIST_INDEX_BITS) - 1)];
}
