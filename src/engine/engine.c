#include "engine/engine.h"

#include <assert.h>
#include <stdlib.h>

/* Copying an event through this many windows costs less than a trip through the heap. */
enum { WINDOWS_CARRIED = 4 };

static bool mailboxes_init(Mailboxes *mailboxes, uint32_t node_count)
{
    mailboxes->of_node = calloc(node_count, sizeof *mailboxes->of_node);
    mailboxes->active = calloc(node_count + 1, sizeof *mailboxes->active);
    return mailboxes->of_node && mailboxes->active;
}

static void mailboxes_free(Mailboxes *mailboxes, uint32_t node_count)
{
    for (uint32_t node = 0; mailboxes->of_node && node < node_count; node++)
        free(mailboxes->of_node[node].items);
    free(mailboxes->of_node);
    free(mailboxes->active);
}

bool engine_init(Engine *engine, uint32_t node_count, Time lookahead, Scheduler *substitute)
{
    assert(lookahead > 0);
    *engine = (Engine){.substitute = substitute,
                       .earliest = NEVER,
                       .lookahead = min_i64(lookahead, AGENDA_LONGEST_WINDOW),
                       .nodes = calloc(node_count, sizeof *engine->nodes),
                       .node_count = node_count};
    return engine->nodes && mailboxes_init(&engine->filling, node_count) &&
           mailboxes_init(&engine->emptying, node_count);
}

void engine_free(Engine *engine)
{
    mailboxes_free(&engine->filling, engine->node_count);
    mailboxes_free(&engine->emptying, engine->node_count);
    agenda_free(&engine->agenda);
    free(engine->distant.items);
    free(engine->nodes);
}

Time engine_next_time(const Engine *engine)
{
    if (engine->substitute)
        return engine->substitute->next_time(engine->substitute);
    return min_i64(engine->earliest, event_heap_next_time(&engine->distant));
}

static void carry(Engine *engine, uint32_t node, const Event *event)
{
    Event *copy = engine_enqueue(engine, node, event->time);
    if (copy)
        *copy = *event;
}

/* Moves what is due in this window onto the agenda, and passes the rest on. */
static void fill_agenda(Engine *engine, uint32_t node, const Mailbox *mailbox)
{
    Time start = engine->window_start, end = engine->window_end;
    for (uint32_t i = 0; i < mailbox->count; i++) {
        const Event *event = &mailbox->items[i];
        assert(event->time >= start && "mail must not be quicker than the lookahead");
        if (event->time < end && event->key & EVENT_MAIL)
            agenda_add_mail(&engine->agenda, event->time - start, event, i);
        else if (event->time < end)
            engine_set_timer(engine, node, event->time, event->key);
        else if (event->time < end + WINDOWS_CARRIED * engine->lookahead)
            carry(engine, node, event);
        else if (!event_heap_push(&engine->distant, node, event))
            engine->out_of_memory = true;
    }
}

static void run_node(Engine *engine, uint32_t node, const Mailbox *mailbox)
{
    Agenda *agenda = &engine->agenda;
    if (!agenda_open(agenda, mailbox->count)) {
        engine->out_of_memory = true;
        return;
    }
    fill_agenda(engine, node, mailbox);
    const uint64_t *mail = agenda_sort_mail(agenda, engine->window_end - engine->window_start);
    const NodeHandlers handlers = *engine->nodes[node].handlers;
    void *state = engine->nodes[node].state;
    for (;;) {
        uint64_t timer = agenda_first_timer(agenda);
        if (*mail < timer) {
            handlers.on_mail(state, &mailbox->items[*mail++ & ((1U << AGENDA_INDEX_BITS) - 1)]);
        } else if (timer != AGENDA_END) {
            agenda_drop_first_timer(agenda);
            handlers.on_timer(state, engine->window_start + (Time)(timer >> AGENDA_TIME_SHIFT),
                              (uint32_t)timer);
        } else {
            return;
        }
    }
}

/* Returns how many events the window opened with. */
static size_t run_window(Engine *engine, Time start, Time end)
{
    while (event_heap_next_time(&engine->distant) < end) {
        NodeEvent due = event_heap_pop(&engine->distant);
        carry(engine, due.node, &due.event);
    }
    Mailboxes full = engine->filling;
    engine->filling = engine->emptying;
    engine->earliest = NEVER;
    engine->window_start = start;
    engine->window_end = end;

    size_t events = 0;
    for (uint32_t i = 0; i < full.active_count; i++) {
        Mailbox *mailbox = &full.of_node[full.active[i]];
        run_node(engine, full.active[i], mailbox);
        events += mailbox->count;
        mailbox->count = 0;
    }
    full.active_count = 0;
    engine->emptying = full;
    return events;
}

Time engine_run(Engine *engine, Time until, size_t effort)
{
    if (engine->substitute) {
        engine->substitute->run(engine->substitute, engine->nodes, until);
        return until;
    }
    for (size_t events = 0; events < effort && !engine->out_of_memory;) {
        Time start = engine_next_time(engine);
        if (start >= until)
            return until;
        events += run_window(engine, start, min_i64(start + engine->lookahead, until));
    }
    return engine->window_end;
}
