#include "workload/flows/triggers.h"

#include <stdlib.h>

static_assert(2 * MAX_QUEUE_PAIRS <= 1 << TIMER_INDEX_BITS, "a timer's key must hold a listener");

static int compare_waiting(const void *a, const void *b)
{
    const FlowTriggers *one = a, *other = b;
    uint64_t keys[][2] = {{one->after, other->after},
                          {one->host, other->host},
                          {one->count, other->count},
                          {one->flow, other->flow}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

bool triggers_prepare(Triggers *triggers)
{
    for (uint32_t i = 0; i < triggers->flows.count; i++)
        if (!index_map_find_or_add(&triggers->of_flow, triggers->flows.items[i].flow,
                                   &(uint32_t){i}) ||
            (triggers->flows.items[i].after &&
             !array_push(&triggers->waiting, triggers->flows.items[i])))
            return false;
    FlowTriggers *waiting = triggers->waiting.items;
    if (waiting)
        qsort(waiting, triggers->waiting.count, sizeof *waiting, compare_waiting);
    for (uint32_t i = 0; waiting && i < triggers->waiting.count; i++) {
        if (i && waiting[i].after == waiting[i - 1].after && waiting[i].host == waiting[i - 1].host)
            triggers->listeners.items[triggers->listeners.count - 1].end++;
        else if (!index_map_find_or_add(&triggers->first_listener, waiting[i].after,
                                        &(uint32_t){(uint32_t)triggers->listeners.count}) ||
                 !array_push(&triggers->listeners, (TriggerListener){i, i + 1}))
            return false;
    }
    return true;
}

void triggers_free(Triggers *triggers)
{
    free(triggers->flows.items);
    free(triggers->waiting.items);
    free(triggers->listeners.items);
    index_map_free(&triggers->first_listener);
    index_map_free(&triggers->of_flow);
}

/* Any of a listener's flows tells its trigger and its host. */
static const FlowTriggers *flow_of(const Triggers *triggers, uint32_t listener)
{
    return &triggers->waiting.items[triggers->listeners.items[listener].end - 1];
}

static uint32_t first_listener(const Triggers *triggers, uint64_t trigger)
{
    uint32_t first = (uint32_t)triggers->listeners.count;
    index_map_find(&triggers->first_listener, trigger, &first);
    return first;
}

static bool listens(const Triggers *triggers, uint32_t listener, uint64_t trigger)
{
    return listener < triggers->listeners.count && flow_of(triggers, listener)->after == trigger;
}

/* Returns the next flow that has had enough firings, or NULL. */
static const FlowTriggers *next_released(const Triggers *triggers, TriggerListener *listener)
{
    return listener->next < listener->end &&
                   triggers->waiting.items[listener->next].count <= listener->firings
               ? &triggers->waiting.items[listener->next++]
               : NULL;
}

/* Plays the triggers as if every flow that starts ends. */
bool triggers_find_stuck(const Triggers *triggers, uint32_t *flow)
{
    Arena arena = {0};
    TriggerListener *listeners =
        arena_copy(&arena, triggers->listeners.items, triggers->listeners.count, sizeof *listeners);
    const FlowTriggers **started = arena_array(&arena, const FlowTriggers *, triggers->flows.count);
    size_t count = 0;
    bool has_memory = !arena.failed;
    for (size_t i = 0; has_memory && i < triggers->flows.count; i++)
        if (!triggers->flows.items[i].after)
            started[count++] = &triggers->flows.items[i];
    for (size_t end = 0; end < 2 * count; end++) {
        uint64_t trigger = end % 2 ? started[end / 2]->send_done : started[end / 2]->recv_done;
        for (uint32_t i = first_listener(triggers, trigger); listens(triggers, i, trigger); i++) {
            listeners[i].firings++;
            for (const FlowTriggers *released; (released = next_released(triggers, &listeners[i]));)
                started[count++] = released;
        }
    }
    *flow = NO_INDEX;
    for (size_t i = 0; has_memory && i < triggers->listeners.count; i++)
        if (listeners[i].next < listeners[i].end &&
            triggers->waiting.items[listeners[i].next].flow < *flow)
            *flow = triggers->waiting.items[listeners[i].next].flow;
    arena_free(&arena);
    return has_memory;
}

static void hear(Triggers *triggers, Host *host, uint32_t listener, TriggerRelease *release,
                 void *context, Time now)
{
    triggers->listeners.items[listener].firings++;
    for (const FlowTriggers *released;
         (released = next_released(triggers, &triggers->listeners.items[listener]));)
        release(context, host, released->flow, now);
}

void triggers_fire(Triggers *triggers, Host *host, uint32_t flow, bool at_receiver,
                   TriggerRelease *release, void *context, Time now)
{
    uint32_t index;
    if (!triggers->flows.count || !index_map_find(&triggers->of_flow, flow, &index))
        return;
    uint64_t trigger = at_receiver ? triggers->flows.items[index].recv_done
                                   : triggers->flows.items[index].send_done;
    for (uint32_t i = first_listener(triggers, trigger); listens(triggers, i, trigger); i++) {
        uint32_t node = host->ports.config->engine_node[flow_of(triggers, i)->host];
        if (node == host->ports.node) {
            hear(triggers, host, i, release, context, now);
        } else {
            /* It counts as a frame, so that the run does not end while it is on its way. */
            host->ports.frames_in_flight++;
            thread_set_later_timer(host->ports.thread, node, now + triggers->delay,
                                   timer_key(TIMER_FLOW_END, MAX_QUEUE_PAIRS + i));
        }
    }
}

void triggers_on_timer(Triggers *triggers, Host *host, uint32_t index, TriggerRelease *release,
                       void *context, Time now)
{
    host->ports.frames_in_flight--;
    hear(triggers, host, index - MAX_QUEUE_PAIRS, release, context, now);
}
