#include "workload/flows/flows.h"

#include <stdlib.h>

static bool locate_flow_error(const Flows *flows, const Scenario *scenario, size_t index,
                              Error *error)
{
    uint32_t entry = flows->list.items[index].entry;
    const FlowTable *table = &flows->entries[entry].table;
    size_t row = 0;
    while (row < index && flows->list.items[index - row - 1].entry == entry)
        row++;
    if (table->source)
        error_prefix(error, "%s:%u: ", table->source, table->rows.items[row].line);
    value_locate(scenario_key(scenario, "flows.%u", entry), true, error);
    return false;
}

/* Sorts flows by `ends`, and then in the order in which they start. */
typedef struct FlowStart {
    uint64_t ends;
    Time time;
    uint32_t flow;
} FlowStart;

static int compare_starts(const void *a, const void *b)
{
    const FlowStart *one = a, *other = b;
    if (one->ends != other->ends)
        return one->ends < other->ends ? -1 : 1;
    if (one->time != other->time)
        return one->time < other->time ? -1 : 1;
    return (one->flow > other->flow) - (one->flow < other->flow);
}

/* Returns each flow's place among the flows between the same two GPUs, in the order in which they
 * start, or NULL. A flow's path comes from that, so no other traffic and no later flow moves it. */
static uint32_t *number_flows(const Flows *flows)
{
    size_t count = flows->list.count;
    FlowStart *starts = calloc(count + 1, sizeof *starts);
    uint32_t *numbers = starts ? calloc(count + 1, sizeof *numbers) : NULL;
    if (numbers) {
        for (uint32_t i = 0; i < count; i++) {
            const Flow *flow = &flows->list.items[i];
            starts[i] = (FlowStart){(uint64_t)flow->from << 32 | flow->to, flow->start, i};
        }
        qsort(starts, count, sizeof *starts, compare_starts);
        for (size_t i = 1; i < count; i++)
            if (starts[i - 1].ends == starts[i].ends)
                numbers[starts[i].flow] = numbers[starts[i - 1].flow] + 1;
    }
    free(starts);
    return numbers;
}

static bool prepare_triggers(Flows *flows, const Scenario *scenario, Error *error)
{
    uint32_t stuck;
    if (!flows->triggers.flows.count)
        return true;
    if (!triggers_prepare(&flows->triggers) || !triggers_find_stuck(&flows->triggers, &stuck))
        return fail_memory(error);
    if (stuck == NO_INDEX)
        return true;
    error_set(error, ERROR_INPUT,
              "the flow from gpu%u to gpu%u could never start, because its trigger cannot fire "
              "often enough; add a flow that fires it, or break the circle",
              flows->list.items[stuck].from, flows->list.items[stuck].to);
    return locate_flow_error(flows, scenario, stuck, error);
}

bool flows_connect(Flows *flows, const Scenario *scenario, Transport *transport, Error *error)
{
    if (!prepare_triggers(flows, scenario, error))
        return false;
    uint32_t *numbers = number_flows(flows);
    bool is_connected = numbers || fail_memory(error);
    for (size_t i = 0; is_connected && i < flows->list.count; i++) {
        const Flow *flow = &flows->list.items[i];
        const FlowSettings *entry = &flows->entries[flow->entry];
        QueuePairAttributes attributes = {
            flow->from,
            flow->to,
            flow->priority,
            .rate_limit = entry->rate,
            .owner = NO_INDEX,
            .transport = entry->transport,
            .cc = entry->cc,
            .identity = hash_add(hash_add(hash_add(0, flow->from), flow->to), numbers[i])};
        is_connected = transport_connect(transport, attributes, error) ||
                       locate_flow_error(flows, scenario, i, error);
    }
    free(numbers);
    return is_connected;
}

/* Each server has a timer only for its next flow, which keeps the engine's timer queue short. */
bool flows_start(Flows *flows, const Fabric *fabric, Host *hosts, Time lookahead)
{
    flows->triggers.delay = lookahead;
    size_t count = flows->list.count;
    FlowStart *starts = calloc(count + 1, sizeof *starts);
    if (!starts)
        return false;
    for (uint32_t i = 0; i < count; i++)
        starts[i] = (FlowStart){fabric_host_of(fabric, flows->list.items[i].from),
                                flows->list.items[i].start, i};
    qsort(starts, count, sizeof *starts, compare_starts);
    for (size_t i = 0; i < count; i++) {
        if (i && starts[i - 1].ends == starts[i].ends)
            flows->list.items[starts[i - 1].flow].next = starts[i].flow;
        else
            host_set_timer(&hosts[starts[i].ends], starts[i].time, TIMER_FLOW_START,
                           starts[i].flow);
    }
    free(starts);
    return true;
}

static void release(void *context, Host *host, uint32_t index, Time now)
{
    Flows *flows = context;
    Flow *flow = &flows->list.items[index];
    if (--flow->waits)
        return;
    flow->start = now;
    host_post(host, index, flow->size == UNSET ? ENDLESS_WRITE : flow->size, now, now);
    if (flow->size == UNSET)
        host_set_timer(host, now + flows->entries[flow->entry].duration, TIMER_FLOW_END, index);
}

void flows_on_timer(Flows *flows, Host *host, uint32_t key, Time now)
{
    uint32_t index = timer_index(key);
    if (timer_is_trigger(index)) {
        triggers_on_timer(&flows->triggers, host, index, release, flows, now);
    } else if (timer_kind(key) == TIMER_FLOW_END) {
        host_end_write(host, index);
    } else {
        uint32_t next = flows->list.items[index].next;
        release(flows, host, index, now);
        if (next != NO_INDEX)
            host_set_timer(host, flows->list.items[next].start, TIMER_FLOW_START, next);
    }
}

void flows_on_received(Flows *flows, Host *host, uint32_t flow, Time now)
{
    triggers_fire(&flows->triggers, host, flow, true, release, flows, now);
}

void flows_on_acked(Flows *flows, Host *host, uint32_t flow, Time now)
{
    flows->list.items[flow].finish = now;
    triggers_fire(&flows->triggers, host, flow, false, release, flows, now);
}
