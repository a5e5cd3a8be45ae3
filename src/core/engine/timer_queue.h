/* The timers that fall within one node's window, in order. An entry is a timer's sort key (see
 * event_list.h). Most timers are the end of a full frame, and so come after all the others, or the
 * end of an ACK, and so before most. A sorted array takes both at little cost, and a timing wheel
 * takes the rest. */
#pragma once

#include "core/engine/timer_wheel.h"

enum { TIMER_ARRAY_SLOTS = 1024, TIMER_ARRAY_MARGIN = 8, MAX_TIMERS_PASSED = 6 };

typedef struct TimerQueue {
    /* The sorted array is from `head` to `tail`, where NO_SORT_KEY follows it. It moves up through
     * `slots` as timers come and go. */
    uint64_t *head, *tail;
    TimerWheel wheel;
    uint64_t slots[TIMER_ARRAY_SLOTS];
} TimerQueue;

/* Starts a window. The queue must be empty. */
static inline void timer_queue_restart(TimerQueue *queue)
{
    queue->head = queue->tail = queue->slots + TIMER_ARRAY_MARGIN;
    queue->tail[-1] = 0;
    queue->tail[0] = NO_SORT_KEY;
}

/* The slow paths of the inline functions below. */
bool timer_queue_add_anywhere(TimerQueue *queue, uint64_t entry);
void timer_queue_take_from_wheel(TimerQueue *queue);

/* False if memory ran out. */
static ALWAYS_INLINE bool timer_queue_add(TimerQueue *queue, uint64_t entry)
{
    uint64_t *tail = queue->tail;
    if (unlikely(entry < tail[-1] || tail == &queue->slots[TIMER_ARRAY_SLOTS - 1]))
        return timer_queue_add_anywhere(queue, entry);
    tail[0] = entry;
    tail[1] = NO_SORT_KEY;
    queue->tail = tail + 1;
    return true;
}

static ALWAYS_INLINE bool timer_queue_is_all_after(const TimerQueue *queue, uint64_t key)
{
    return key < *queue->head && likely(key < queue->wheel.first);
}

/* Returns the least entry, which must then be dropped; or NO_SORT_KEY. */
static ALWAYS_INLINE uint64_t timer_queue_first(TimerQueue *queue)
{
    if (unlikely(queue->wheel.first < *queue->head))
        timer_queue_take_from_wheel(queue);
    return *queue->head;
}

static ALWAYS_INLINE void timer_queue_drop_first(TimerQueue *queue)
{
    queue->head++;
}
