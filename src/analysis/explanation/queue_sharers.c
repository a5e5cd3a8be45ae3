#include "analysis/explanation/queue_sharers.h"

#include "run/simulator.h"
#include "run/tap.h"

enum { MAX_SHARERS_LISTED = 8 };

typedef struct QueueWatch {
    const Fabric *fabric;
    uint32_t in, first_port; /* the port at the far end of the link, and its node's first */
    unsigned priority;
    Span span;
    Bytes *bytes; /* by queue pair */
} QueueWatch;

static void count_packet(void *context, const Event *event)
{
    QueueWatch *watch = context;
    const Packet *packet = event_packet(event);
    if (event_is_pfc(event) || watch->first_port + event_port(event) != watch->in ||
        packet->priority != watch->priority)
        return;
    /* The frame that was being sent when the flow arrived held it up too. */
    Time last_bit =
        event->time - link_packet_delay(watch->fabric, watch->fabric->ports[watch->in].peer);
    if (last_bit > watch->span.from &&
        tap_departure(watch->fabric, watch->in, event->time, packet->bytes) <= watch->span.to)
        watch->bytes[packet->queue_pair] += packet->bytes;
}

static json_t *sharer_json(const Simulator *sim, uint32_t queue_pair, Bytes bytes, double total)
{
    const Workload *workload = &sim->workload;
    const Device *devices = sim->topology.fabric.devices;
    bool is_flow = queue_pair < workload->flows.list.count;
    const char *name =
        is_flow ? workload->flows.entries[workload->flows.list.items[queue_pair].entry].name : NULL;
    for (size_t i = 0; !is_flow && i < workload->jobs.jobs.count; i++)
        if (queue_pair >= workload->jobs.jobs.items[i].first_queue_pair)
            name = workload->jobs.jobs.items[i].settings->name;
    return json_pack("{ss so ss ss sI sf}", "name", name, "flow",
                     is_flow ? json_integer(queue_pair) : json_null(), "from",
                     devices[workload->transport.receivers[queue_pair].from].name, "to",
                     devices[workload->transport.senders[queue_pair].to].name, "bytes",
                     (json_int_t)bytes, "share", (double)bytes / total);
}

static json_t *queue_json(const Simulator *sim, PortWaits waits, Bytes *bytes)
{
    uint32_t count = sim->workload.transport.count;
    double own = (double)bytes[waits.flow], total = own;
    json_int_t others = 0;
    bytes[waits.flow] = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += (double)bytes[i];
        others += bytes[i] > 0;
    }
    json_t *sharers = json_array();
    for (json_int_t listed = 0; listed < others && listed < MAX_SHARERS_LISTED; listed++) {
        uint32_t most = 0;
        for (uint32_t i = 0; i < count; i++)
            most = bytes[i] > bytes[most] ? i : most;
        json_array_append_new(sharers, sharer_json(sim, most, bytes[most], total));
        bytes[most] = 0;
    }
    PortName name = network_port_name(&sim->network, waits.port, UNSET);
    return json_pack("{ss ss sf sf sI so}", "from", name.node, "to", name.peer, "mean_wait_s",
                     waits.total_s / (double)waits.packets, "own_share", own / fmax(total, 1),
                     "sharer_count", others, "sharers", sharers);
}

static json_t *watch_queue(Simulator *sim, PortWaits waits)
{
    const Fabric *fabric = &sim->topology.fabric;
    uint32_t in = fabric->ports[waits.port].peer,
             node = fabric_node_of(fabric, fabric->ports[in].device);
    QueueWatch watch = {fabric,
                        in,
                        network_ports(&sim->network, node)->first,
                        sim->workload.transport.senders[waits.flow].priority,
                        waits.span,
                        arena_array(&sim->results.arena, Bytes, sim->workload.transport.count)};
    if (!watch.bytes ||
        !tap_install(&sim->network, node, (TapObserver){count_packet, NULL, &watch}))
        return NULL;
    /* By then the largest frame that left within the span has arrived. */
    Time until = waits.span.to - tap_departure(fabric, in, 0, UINT16_MAX);
    while (sim->now < until && simulator_step(sim, until))
        continue;
    return sim->is_out_of_memory ? NULL : queue_json(sim, waits, watch.bytes);
}

json_t *queue_sharers_json(const Scenario *scenario, PortWaits waits, Error *error)
{
    Simulator *sim = simulator_create(scenario, (EngineOptions){0}, error);
    json_t *queue = sim ? watch_queue(sim, waits) : NULL;
    if (sim && !queue)
        (void)fail_memory(error);
    simulator_free(sim);
    return queue;
}
