#include "engine/event_heap.h"

static bool goes_before(const NodeEvent *a, const NodeEvent *b)
{
    return (a->event.time < b->event.time) |
           ((a->event.time == b->event.time) & (a->rank < b->rank));
}

bool event_heap_push(EventHeap *heap, uint32_t node, const Event *event)
{
    if (!array_reserve(heap, heap->count + 1))
        return false;
    NodeEvent added = {*event, node, event_rank(event)};
    size_t hole = heap->count++;
    for (; hole && goes_before(&added, &heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = added;
    return true;
}

NodeEvent event_heap_pop(EventHeap *heap)
{
    NodeEvent *items = heap->items;
    NodeEvent first = items[0], last = items[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
        child += child + 1 < heap->count && goes_before(&items[child + 1], &items[child]);
        if (!goes_before(&items[child], &last))
            break;
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = last;
    return first;
}
