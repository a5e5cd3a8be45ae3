#include "core/engine/timer_queue.h"

#include <string.h>

static __attribute__((noinline)) bool add_to_wheel(TimerQueue *queue, uint64_t entry)
{
    size_t count = (size_t)(queue->tail - queue->head);
    if (queue->tail == &queue->slots[TIMER_ARRAY_SLOTS - 1] && count < TIMER_ARRAY_SLOTS / 2) {
        queue->head =
            memmove(queue->slots + TIMER_ARRAY_MARGIN, queue->head, (count + 1) * sizeof entry);
        queue->tail = queue->head + count;
        queue->head[-1] = 0;
    }
    return timer_wheel_add(&queue->wheel, entry);
}

bool timer_queue_add_anywhere(TimerQueue *queue, uint64_t entry)
{
    uint64_t *hole = queue->head - 1;
    /* One slot must stay free, for timer_queue_take_from_wheel. */
    if (hole == queue->slots || entry >= queue->tail[-1] ||
        (queue->tail > hole + 1 + MAX_TIMERS_PASSED && entry > hole[1 + MAX_TIMERS_PASSED]))
        return add_to_wheel(queue, entry);
    queue->head = hole;
    for (; hole[1] < entry; hole++)
        hole[0] = hole[1];
    *hole = entry;
    return true;
}

void timer_queue_take_from_wheel(TimerQueue *queue)
{
    *--queue->head = queue->wheel.first;
    timer_wheel_drop_first(&queue->wheel);
}
