/* The state of one of the engine's threads. A running node sends its packets and sets its timers
 * through the context of the thread that runs it. */
#pragma once

#include "core/base/block_pool.h"
#include "core/engine/event_heap.h"
#include "core/engine/event_list.h"

#include <stdalign.h>
#include <string.h>

typedef struct ThreadContext ThreadContext;

typedef struct NodeHandlers {
    RouteEarly *route_early;
    void (*on_packet)(void *state, const Event *event); /* after route_early */
    void (*on_timer)(void *state, Time now, uint32_t key);
    /* Calls thread_list_events with `route_early`, so that the compiler can inline it. */
    void (*list_events)(const void *state, ThreadContext *thread);
    /* Stores `thread` as the node's context, and calls thread_dispatch_events with the handlers. */
    void (*run_window)(void *state, ThreadContext *thread);
    /* Prefetches the state that about `events` events will need. The node may be running on another
     * thread, so this may read only fields that never change. */
    void (*prefetch)(const void *state, uint32_t events);
} NodeHandlers;

typedef struct EngineNode {
    const NodeHandlers *handlers;
    void *state;
} EngineNode;

/* A reference scheduler, which tests run in place of the windows to check them. It is given every
 * event. */
typedef struct Scheduler Scheduler;
struct Scheduler {
    Event *(*post)(Scheduler *scheduler, uint32_t node, Time time, uint32_t key);
    Time (*next_time)(const Scheduler *scheduler);
    void (*run)(Scheduler *scheduler, const EngineNode *nodes, Time until);
};

/* The events that one thread has posted in one window, by destination node. */
typedef struct PostedEvents {
    EventBuffer *of_node;
    uint64_t *has_events; /* a bit for each node */
} PostedEvents;

struct ThreadContext {
    alignas(CACHE_LINE) Scheduler *reference_scheduler; /* usually NULL */
    PostedEvents posted;
    Time earliest; /* the time of the earliest posted event */
    Time window_start, window_end;
    Time timer_horizon, packet_horizon; /* later events go in `far_events` */
    bool posted_is_stale;               /* `posted` still holds delivered events */
    bool out_of_memory;                 /* set by the engine or a node; the run then fails */
    Event discarded;                    /* where events go once memory has run out */
    ARRAY(EventBlock *) free_blocks;
    EventHeap far_events; /* too far ahead to carry from window to window */
    BlockPool block_pool;
    EventList events;
};

/* Posts an event that needs a new block. Under a reference scheduler, every event comes this way.
 */
Event *thread_post_slow_path(ThreadContext *thread, uint32_t node, Time time, uint32_t key);

static ALWAYS_INLINE Event *thread_post_at(ThreadContext *thread, Event *event, uint32_t node,
                                           Time time, uint32_t key)
{
    thread->posted.of_node[node] = event + 1;
    if (unlikely(time < thread->earliest))
        thread->earliest = time;
    prefetch_next_line(event);
    event->time = time;
    event->key = key;
    return event;
}

/* Puts an event in a later window of `node`. Fill in its payload before posting another. */
static ALWAYS_INLINE Event *thread_post(ThreadContext *thread, uint32_t node, Time time,
                                        uint32_t key)
{
    EventBuffer buffer = thread->posted.of_node[node];
    return unlikely(event_buffer_is_full(buffer)) ? thread_post_slow_path(thread, node, time, key)
                                                  : thread_post_at(thread, buffer, node, time, key);
}

/* Sends a packet event to another node, and returns its payload for the caller to fill in. No two
 * packets may reach one rx channel in the same picosecond. */
static ALWAYS_INLINE void *thread_send_packet(ThreadContext *thread, uint32_t node,
                                              uint32_t rx_channel, Time time)
{
    return thread_post(thread, node, time, EVENT_PACKET | rx_channel)->payload;
}

void thread_set_later_timer(ThreadContext *thread, uint32_t node, Time time, uint32_t key);

/* Wakes the running node itself at `time`, now or later. Timers cannot be cancelled: a node
 * ignores one that it no longer needs. */
static ALWAYS_INLINE void thread_set_timer(ThreadContext *thread, uint32_t node, Time time,
                                           uint32_t key)
{
    if (unlikely(time >= thread->window_end))
        thread_set_later_timer(thread, node, time, key);
    else if (!timer_queue_add(&thread->events.timers, (uint64_t)(time - thread->window_start)
                                                              << EVENT_LIST_TIME_SHIFT |
                                                          key))
        thread->out_of_memory = true;
}

static ALWAYS_INLINE void thread_list_events(ThreadContext *thread, RouteEarly *route_early,
                                             const void *state)
{
    event_list_build(&thread->events, thread->window_start, thread->window_end, route_early, state);
}

/* The event loop: passes a node its window's events in order. It is inline so that the handlers can
 * be inlined too. */
static ALWAYS_INLINE void thread_dispatch_events(ThreadContext *thread, void *state,
                                                 void (*on_packet)(void *, const Event *),
                                                 void (*on_timer)(void *, Time, uint32_t))
{
    EventList *list = &thread->events;
    event_list_sort_packets(list);
    for (const uint64_t *packet = list->packets.items;;) {
        if (timer_queue_is_all_after(&list->timers, *packet)) {
            on_packet(state, event_list_event(list, *packet++));
            continue;
        }
        uint64_t timer = timer_queue_first(&list->timers);
        if (timer == NO_SORT_KEY)
            return;
        timer_queue_drop_first(&list->timers);
        on_timer(state, thread->window_start + (Time)(timer >> EVENT_LIST_TIME_SHIFT),
                 (uint32_t)timer);
    }
}

/* Runs a node whose event buffers are in the event list, and posts again the events that are not
 * due yet. Returns how many events the node had. */
uint32_t thread_run_node(ThreadContext *thread, uint32_t node, const EngineNode *target);

/* Starts a window. Each thread clears its own posted events, so that they stay in its own cache. */
void thread_open_window(ThreadContext *thread, Time start, Time end, Time lookahead,
                        size_t bitmap_words);

/* Takes the events that are due before `end` out of a thread's heap of far events, and posts them.
 */
void thread_post_far_events(ThreadContext *thread, EventHeap *far_events, Time end);

void thread_release_blocks(ThreadContext *thread, EventBlock *const *blocks, size_t count);

void thread_context_free(ThreadContext *thread);
