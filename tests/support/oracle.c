#include "support/oracle.h"

#include <stdlib.h>

static void post(Scheduler *scheduler, uint32_t node, const Event *event)
{
    Oracle *oracle = (Oracle *)scheduler;
    if (event->key & EVENT_MAIL && oracle->loses && oracle->loses(oracle->context, node, event))
        return;
    if (!event_heap_push_copy(&oracle->heap, node, event))
        abort();
}

static Time next_time(const Scheduler *scheduler)
{
    return event_heap_next_time(&((const Oracle *)scheduler)->heap);
}

static void run(Scheduler *scheduler, const EngineNode *nodes, Time until)
{
    while (next_time(scheduler) < until) {
        EventHeap *heap = &((Oracle *)scheduler)->heap;
        NodeEvent next = heap->items[0];
        event_heap_drop_first(heap);
        const EngineNode *node = &nodes[next.node];
        if (next.event.key & EVENT_MAIL)
            node->handlers->on_mail(node->state, &next.event);
        else
            node->handlers->on_timer(node->state, next.event.time, next.event.key);
    }
}

Oracle oracle_make(void)
{
    return (Oracle){.scheduler = {post, next_time, run}};
}

void oracle_free(Oracle *oracle)
{
    free(oracle->heap.items);
}
