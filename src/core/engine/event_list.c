#include "core/engine/event_list.h"

#include <stdlib.h>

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
