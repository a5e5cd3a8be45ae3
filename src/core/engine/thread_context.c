#include "core/engine/thread_context.h"

#include <stdlib.h>

/* Carrying an event through this many windows costs less than pushing it on the heap and popping
 * it. The limit is lower for timers, because a timer is often its node's only event, and would wake
 * the node in each window for nothing. */
enum { WINDOWS_FOR_PACKETS = 8, WINDOWS_FOR_TIMERS = 2 };

Event *thread_post_slow_path(ThreadContext *thread, uint32_t node, Time time, uint32_t key)
{
    if (thread->reference_scheduler)
        return thread->reference_scheduler->post(thread->reference_scheduler, node, time, key);
    EventBlock *block = thread->free_blocks.count
                            ? thread->free_blocks.items[--thread->free_blocks.count]
                            : arena_array(&thread->block_pool.arena, EventBlock, 1);
    if (!block) {
        thread->out_of_memory = true;
        return &thread->discarded;
    }
    thread->posted.has_events[node / 64] |= (uint64_t)1 << node % 64;
    return thread_post_at(thread, event_buffer_extend(thread->posted.of_node[node], block), node,
                          time, key);
}

void thread_set_later_timer(ThreadContext *thread, uint32_t node, Time time, uint32_t key)
{
    if (time < thread->timer_horizon || thread->reference_scheduler)
        thread_post(thread, node, time, key);
    else if (!event_heap_push(&thread->far_events, node, time, key))
        thread->out_of_memory = true;
}

static void repost(ThreadContext *thread, uint32_t node, const Event *event)
{
    *thread_post(thread, node, event->time, event->key) = *event;
}

void thread_open_window(ThreadContext *thread, Time start, Time end, Time lookahead,
                        size_t bitmap_words)
{
    thread->window_start = start;
    thread->window_end = end;
    thread->timer_horizon = end + WINDOWS_FOR_TIMERS * lookahead;
    thread->packet_horizon = end + WINDOWS_FOR_PACKETS * lookahead;
    for (size_t word = 0; thread->posted_is_stale && word < bitmap_words; word++)
        for (uint64_t *bits = &thread->posted.has_events[word]; *bits; *bits &= *bits - 1)
            thread->posted.of_node[64 * word + (size_t)__builtin_ctzll(*bits)] = NULL;
    thread->posted_is_stale = false;
}

void thread_post_far_events(ThreadContext *thread, EventHeap *far_events, Time end)
{
    while (event_heap_next_time(far_events) < end) {
        repost(thread, far_events->items[0].node, &far_events->items[0].event);
        event_heap_drop_first(far_events);
    }
}

void thread_release_blocks(ThreadContext *thread, EventBlock *const *blocks, size_t count)
{
    if (!array_reserve(&thread->free_blocks, thread->free_blocks.count + count))
        thread->out_of_memory = true;
    else
        for (size_t i = 0; i < count; i++)
            thread->free_blocks.items[thread->free_blocks.count++] = blocks[i];
}

uint32_t thread_run_node(ThreadContext *thread, uint32_t node, const EngineNode *target)
{
    EventList *list = &thread->events;
    target->handlers->list_events(target->state, thread);
    size_t due = list->packets.count;
    for (size_t i = 0; i < list->others.count; i++) {
        const Event *event = list->others.items[i];
        assert(event->time >= thread->window_start &&
               "a packet must not arrive sooner than the lookahead");
        if (event->time < thread->window_end) {
            thread_set_timer(thread, node, event->time, event->key);
            due++;
        } else if (event->time < thread->packet_horizon) {
            repost(thread, node, event);
        } else if (!event_heap_push_copy(&thread->far_events, node, event)) {
            thread->out_of_memory = true;
        }
    }
    if (due)
        target->handlers->run_window(target->state, thread);
    thread_release_blocks(thread, list->blocks.items, list->blocks.count);
    return (uint32_t)(list->packets.count + list->others.count);
}

void thread_context_free(ThreadContext *thread)
{
    event_list_free(&thread->events);
    free(thread->free_blocks.items);
    free(thread->far_events.items);
    arena_free(&thread->block_pool.arena);
}
