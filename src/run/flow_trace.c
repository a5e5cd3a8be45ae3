#include "run/flow_trace.h"

#include "net/transport/queue_pair_view.h"
#include "run/tap.h"
#include "workload/flows/flow_selection.h"

#include <stdlib.h>

/* More packets of one flow than a path's buffers hold. */
enum { MAX_JOURNEYS = 1 << 16 };

/* A data packet's arrival at any node, or a reply's at its sender. */
typedef struct Sighting {
    Time time, sent; /* `sent` is NEVER unless the reply echoes it */
    uint32_t flow, port, psn;
    uint16_t bytes;
    uint8_t type;
    bool is_marked, is_trimmed;
    CcReading cc;
    Bytes acked;
    int64_t resent;
} Sighting;

typedef struct TracedNode {
    const FlowTrace *trace;
    const Ports *ports;
    ARRAY(Sighting) sightings;
    bool is_host, awaits_state, is_out_of_memory;
} TracedNode;

static void note_arrival(void *context, const Event *event)
{
    TracedNode *node = context;
    const Packet *packet = event_packet(event);
    if (event_is_pfc(event) || packet->queue_pair >= node->trace->flow_count ||
        !node->trace->traced_of[packet->queue_pair])
        return;
    bool is_data = packet->type == PACKET_DATA;
    if (!is_data && !node->is_host)
        return;
    const Extension *extension = extension_of(node->ports->extensions, packet);
    Sighting sighting = {event->time,
                         extension && !is_data ? extension->sent_at : NEVER,
                         packet->queue_pair,
                         node->ports->first + event_port(event),
                         extension ? extension->psn : packet->psn - (packet->type == PACKET_ACK),
                         packet->bytes,
                         packet->type,
                         packet->flags & PACKET_MARKED,
                         extension && extension->is_trimmed};
    node->is_out_of_memory |= !array_push(&node->sightings, sighting);
    node->awaits_state = !is_data && !node->is_out_of_memory;
}

static void note_sender(void *context, const Event *event)
{
    TracedNode *node = context;
    if (!node->awaits_state)
        return;
    const Transport *transport = node->trace->transport;
    Sighting *sighting = &node->sightings.items[node->sightings.count - 1];
    const Sender *sender = &transport->senders[sighting->flow];
    sighting->cc = cc_read(&transport->ccs[sender->profile], &sender->cc, event->time);
    sighting->cc.window = queue_pair_window(transport, sighting->flow, sighting->cc.window);
    sighting->acked = sender->acked_bytes;
    sighting->resent = transport->losses[sighting->flow].resent;
    node->awaits_state = false;
}

static bool add_flow(FlowTrace *trace, const Flow *flow, uint32_t row)
{
    uint32_t journeys = 1;
    while (journeys < MAX_JOURNEYS &&
           (flow->size == UNSET || journeys <= flow->size / trace->transport->senders[row].mtu))
        journeys *= 2;
    TracedFlow *traced = &trace->flows.items[trace->flows.count++];
    *traced = (TracedFlow){row, calloc(journeys, sizeof(Journey)), journeys - 1,
                           .lowest_gbps = INFINITY, .path = ""};
    trace->traced_of[row] = (uint32_t)trace->flows.count;
    return traced->journeys != NULL;
}

bool flow_trace_start(FlowTrace *trace, Network *network, const Workload *workload,
                      const Scenario *scenario, Error *error)
{
    const TraceSettings *settings = &scenario->settings.trace;
    if (!settings->flows.count)
        return true;
    const Value *key = scenario_key(scenario, "trace.flows");
    if (scenario->settings.fidelity == FIDELITY_FAST)
        return fail_at(
            key, error,
            "a fast run skips most packets, so it cannot follow a flow; set fidelity=packet");
    *trace = (FlowTrace){network, &workload->transport, .flow_count = workload->flows.list.count,
                         .max_rows = (size_t)settings->flow_rows};
    const bool *is_picked =
        flow_selection_make(&trace->arena, &workload->flows, settings->flows, key, error);
    if (!is_picked)
        return false;
    trace->traced_of = arena_array(&trace->arena, uint32_t, trace->flow_count);
    trace->flows.items = arena_array(&trace->arena, TracedFlow, MAX_TRACED_FLOWS);
    trace->nodes.items = arena_array(&trace->arena, TracedNode, network_node_count(network));
    bool is_started = !trace->arena.failed;
    for (uint32_t row = 0; is_started && row < trace->flow_count; row++) {
        if (is_picked[row] && trace->flows.count == MAX_TRACED_FLOWS)
            return fail_at(key, error, "it names more than %d flows; give fewer rows",
                           MAX_TRACED_FLOWS);
        is_started = !is_picked[row] || add_flow(trace, &workload->flows.list.items[row], row);
    }
    for (uint32_t i = 0; is_started && i < network_node_count(network); i++) {
        TracedNode *node = &trace->nodes.items[trace->nodes.count++];
        *node =
            (TracedNode){trace, network_ports(network, i), .is_host = i < network->fabric->hosts};
        is_started = tap_install(network, i, (TapObserver){note_arrival, note_sender, node});
    }
    return is_started || fail_memory(error);
}

void flow_trace_free(FlowTrace *trace)
{
    for (size_t i = 0; i < trace->flows.count; i++)
        free(trace->flows.items[i].journeys);
    for (size_t i = 0; i < trace->nodes.count; i++)
        free(trace->nodes.items[i].sightings.items);
    free(trace->sightings.items);
    free(trace->hops.items);
    free(trace->waits.items);
    free(trace->rows.items);
    index_map_free(&trace->hop_of);
    index_map_free(&trace->waits_of);
    arena_free(&trace->arena);
}

static bool extend_path(FlowTrace *trace, uint32_t *hop, uint32_t port)
{
    uint32_t previous = *hop;
    *hop = (uint32_t)trace->hops.count;
    if (!index_map_find_or_add(&trace->hop_of, (uint64_t)previous << 32 | port, hop))
        return false;
    if (*hop < trace->hops.count)
        return true;
    PortName name = network_port_name(trace->network, port, UNSET);
    PathHop added = {
        previous, port,
        arena_printf(&trace->arena, "%s > %s",
                     previous == NO_INDEX ? name.node : trace->hops.items[previous].text,
                     name.peer)};
    return added.text && array_push(&trace->hops, added);
}

static bool add_wait(FlowTrace *trace, uint32_t flow, uint32_t port, Span wait)
{
    uint32_t index = (uint32_t)trace->waits.count;
    PortWaits added = {flow, port, .span = wait};
    if (!index_map_find_or_add(&trace->waits_of, (uint64_t)flow << 32 | port, &index) ||
        (index == trace->waits.count && !array_push(&trace->waits, added)))
        return false;
    PortWaits *waits = &trace->waits.items[index];
    waits->packets++;
    waits->total_s += seconds_of(wait.to - wait.from);
    waits->longest = max_i64(waits->longest, wait.to - wait.from);
    waits->span.to = wait.to;
    return true;
}

/* A resend takes over its PSN's journey, so a copy that is still on its way is followed no further.
 */
static bool follow_data(FlowTrace *trace, TracedFlow *flow, const Sighting *sighting)
{
    const Fabric *fabric = trace->network->fabric;
    const FabricPort *in = &fabric->ports[sighting->port];
    uint32_t from = fabric->ports[in->peer].device;
    Time departure = tap_departure(fabric, sighting->port, sighting->time, sighting->bytes);
    Journey *journey = &flow->journeys[sighting->psn & flow->journey_mask];
    flow->marks += in->device < fabric->endpoints && sighting->is_marked;
    if (from < fabric->endpoints)
        *journey = (Journey){sighting->psn, NO_INDEX, 0, from, departure, departure};
    if (journey->psn != sighting->psn || journey->device != from)
        return true;
    Span wait = {journey->arrived, max_i64(departure, journey->arrived)};
    journey->waits_s[min_i64(journey->hop_count++, MAX_JOURNEY_HOPS - 1)] +=
        (float)seconds_of(wait.to - wait.from);
    journey->device = in->device;
    journey->arrived = sighting->time;
    if (!extend_path(trace, &journey->hop, in->peer) || !add_wait(trace, flow->row, in->peer, wait))
        return false;
    if (in->device < fabric->endpoints && !sighting->is_trimmed)
        flow->last = *journey;
    return true;
}

static bool add_row(FlowTrace *trace, TracedFlow *flow, const Sighting *sighting)
{
    static const char *const kinds[] = {
        [PACKET_ACK] = "ack", [PACKET_NAK] = "nak", [PACKET_CNP] = "cnp"};
    const Journey *journey = &flow->journeys[sighting->psn & flow->journey_mask];
    bool has_journey = (sighting->type == PACKET_ACK || sighting->sent != NEVER) &&
                       journey->psn == sighting->psn && journey->hop_count &&
                       journey->device < trace->network->fabric->endpoints;
    Time sent = sighting->sent == NEVER && has_journey ? journey->sent : sighting->sent;
    double gbps = (double)sighting->cc.allowed_rate / (double)GBPS;
    flow->path = has_journey ? trace->hops.items[journey->hop].text : flow->path;
    flow->cnps += sighting->type == PACKET_CNP;
    flow->lowest_gbps = fmin(flow->lowest_gbps, gbps);
    FlowTraceRow row = {sighting->time,
                        flow->row,
                        kinds[sighting->type],
                        flow->path,
                        gbps,
                        isinf(sighting->cc.window) ? NAN : sighting->cc.window,
                        sent == NEVER ? NEVER : sighting->time - sent,
                        sighting->acked,
                        flow->marks,
                        flow->cnps,
                        sighting->resent};
    trace->is_truncated = trace->rows.count == trace->max_rows;
    return trace->is_truncated || array_push(&trace->rows, row);
}

static int by_time(const void *a, const void *b)
{
    const Sighting *one = a, *other = b;
    return one->time != other->time ? (one->time > other->time) - (one->time < other->time)
                                    : (one->port > other->port) - (one->port < other->port);
}

bool flow_trace_update(FlowTrace *trace)
{
    bool has_memory = true;
    trace->sightings.count = 0;
    for (size_t n = 0; n < trace->nodes.count; n++) {
        TracedNode *node = &trace->nodes.items[n];
        for (size_t i = 0; i < node->sightings.count; i++)
            has_memory &= array_push(&trace->sightings, node->sightings.items[i]);
        has_memory &= !node->is_out_of_memory;
        node->sightings.count = 0;
    }
    if (trace->sightings.count)
        qsort(trace->sightings.items, trace->sightings.count, sizeof(Sighting), by_time);
    for (size_t i = 0; has_memory && i < trace->sightings.count; i++) {
        const Sighting *sighting = &trace->sightings.items[i];
        TracedFlow *flow = &trace->flows.items[trace->traced_of[sighting->flow] - 1];
        has_memory = (sighting->type == PACKET_DATA ? follow_data : add_row)(trace, flow, sighting);
    }
    return has_memory;
}

void flow_trace_collect(const FlowTrace *trace, Results *results)
{
    results->has_flow_trace = trace->flows.count > 0;
    results->flow_trace.items = trace->rows.items;
    results->flow_trace.count = trace->rows.count;
    results->flow_trace_truncated = trace->is_truncated;
}
