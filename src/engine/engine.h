/* Advances nodes in windows no longer than the least delay between any two of them. Within a
 * window nodes cannot affect each other, so each runs to the window's end while it is in cache. */
#pragma once

#include "engine/agenda.h"
#include "engine/event_heap.h"

#include <string.h>

typedef struct NodeHandlers {
    void (*on_mail)(void *state, const Event *mail);
    void (*on_timer)(void *state, Time now, uint32_t key);
} NodeHandlers;

typedef struct EngineNode {
    const NodeHandlers *handlers;
    void *state;
} EngineNode;

/* Another scheduler in the windows' place, to check them against. It is given every event. */
typedef struct Scheduler Scheduler;
struct Scheduler {
    void (*post)(Scheduler *scheduler, uint32_t node, const Event *event);
    Time (*next_time)(const Scheduler *scheduler);
    void (*run)(Scheduler *scheduler, const EngineNode *nodes, Time until);
};

typedef ARRAY(Event) Mailbox;

/* A mailbox for each node, and the nodes whose mailboxes hold something. */
typedef struct Mailboxes {
    Mailbox *of_node;
    uint32_t *active;
    uint32_t active_count;
} Mailboxes;

typedef struct Engine {
    Scheduler *substitute; /* usually NULL */
    Mailboxes filling;     /* for later windows */
    Time earliest;         /* of what is in `filling` */
    Time window_start, window_end;
    Agenda agenda;
    Mailboxes emptying; /* for this window */
    EventHeap distant;  /* events too far off to carry from window to window */
    Time lookahead;
    EngineNode *nodes; /* the owner fills these in */
    uint32_t node_count;
    bool out_of_memory; /* set by the engine or a node; the run is then void */
} Engine;

/* Mail must take at least `lookahead`, which is above zero. Free the engine even if this fails. */
bool engine_init(Engine *engine, uint32_t node_count, Time lookahead, Scheduler *substitute);
void engine_free(Engine *engine);

/* When the next event is due, or NEVER. */
Time engine_next_time(const Engine *engine);

/* Handles the events before `until`, or stops sooner after about `effort` of them. Returns the
 * time before which every event has been handled. */
Time engine_run(Engine *engine, Time until, size_t effort);

/* Puts an event for `node` in a later window, and returns it for the caller to fill in. */
static inline Event *engine_enqueue(Engine *engine, uint32_t node, Time time)
{
    Mailboxes *filling = &engine->filling;
    Mailbox *mailbox = &filling->of_node[node];
    if (!array_reserve(mailbox, mailbox->count + 1)) {
        engine->out_of_memory = true;
        return NULL;
    }
    filling->active[filling->active_count] = node;
    filling->active_count += mailbox->count == 0;
    engine->earliest = min_i64(engine->earliest, time);
    return &mailbox->items[mailbox->count++];
}

static inline void engine_post(Engine *engine, uint32_t node, Time time, uint32_t key,
                               const void *payload)
{
    Event handed_over;
    Event *event = engine->substitute ? &handed_over : engine_enqueue(engine, node, time);
    if (!event)
        return;
    event->time = time;
    event->key = key;
    memcpy(event->payload, payload, EVENT_PAYLOAD_BYTES);
    if (engine->substitute)
        engine->substitute->post(engine->substitute, node, event);
}

/* Sends mail to another node. No two may reach one inlet in the same picosecond. */
static inline void engine_send(Engine *engine, uint32_t node, uint32_t inlet, Time time,
                               const void *payload)
{
    engine_post(engine, node, time, EVENT_MAIL | inlet, payload);
}

/* Wakes the running node itself at `time`, now or later. Timers cannot be cancelled: a node
 * ignores one that it no longer needs. */
static inline void engine_set_timer(Engine *engine, uint32_t node, Time time, uint32_t key)
{
    static const unsigned char nothing[EVENT_PAYLOAD_BYTES];
    if (time >= engine->window_end)
        engine_post(engine, node, time, key, nothing);
    else if (!agenda_add_timer(&engine->agenda, time - engine->window_start, key))
        engine->out_of_memory = true;
}
