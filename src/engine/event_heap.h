/* Events of any node, earliest first. A zeroed heap is empty; free `items` when done. */
#pragma once

#include "base/array.h"
#include "engine/event.h"

typedef struct NodeEvent {
    Event event;
    uint32_t node;
    uint32_t rank;
} NodeEvent;

typedef ARRAY(NodeEvent) EventHeap;

/* False if memory ran out. */
bool event_heap_push(EventHeap *heap, uint32_t node, const Event *event);

/* Takes the first by time, then rank. The heap must not be empty. */
NodeEvent event_heap_pop(EventHeap *heap);

static inline Time event_heap_next_time(const EventHeap *heap)
{
    return heap->count ? heap->items[0].event.time : NEVER;
}
