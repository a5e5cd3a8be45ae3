#include "run/packet_capture.h"

#include "run/tap.h"
#include "workload/flows/flow_selection.h"

#include <stdlib.h>
#include <strings.h>

/* An extension does not outlive its packet, so what a row needs of it is copied. */
typedef struct Arrival {
    Event event;
    uint32_t psn;
    uint16_t payload;
    bool is_trimmed;
} Arrival;

typedef struct CapturedNode {
    const Capture *capture;
    const Ports *ports;
    bool is_out_of_memory;
    ARRAY(Arrival) events;
} CapturedNode;

static bool is_captured(const Capture *capture, uint32_t port)
{
    const Fabric *fabric = capture->network->fabric;
    return capture->is_named[fabric->ports[port].device] ||
           capture->is_named[fabric_peer_device(fabric, port)];
}

/* The first four are in the order of PacketType. */
enum { FILTER_PAUSE = 4, FILTER_MARKED };
static const char *const filter_kinds[] = {"data", "ack", "nak", "cnp", "pause", "marked"};

/* A pause frame belongs to no flow, and stops them all, so a choice of flows keeps it. */
static bool passes_filter(const Capture *capture, const Event *event)
{
    const Packet *packet = event_packet(event);
    if (event->time < capture->from)
        return false;
    if (event_is_pfc(event))
        return capture->kinds >> FILTER_PAUSE & 1;
    return (capture->kinds >> packet->type & 1 ||
            (packet->flags & PACKET_MARKED && capture->kinds >> FILTER_MARKED & 1)) &&
           (!capture->has_flow ||
            (packet->queue_pair < capture->flow_count && capture->has_flow[packet->queue_pair]));
}

static void record_event(void *context, const Event *event)
{
    CapturedNode *tap = context;
    if (tap->capture->is_closed || !passes_filter(tap->capture, event) ||
        !is_captured(tap->capture, tap->ports->first + event_port(event)))
        return;
    const Packet *packet = event_packet(event);
    const Extension *extension =
        event_is_pfc(event) ? NULL : extension_of(tap->ports->extensions, packet);
    bool is_data = !event_is_pfc(event) && packet->type == PACKET_DATA;
    Arrival arrival = {
        *event, packet->psn,
        is_data ? (uint16_t)packet_payload(&tap->capture->network->fabric->framing, packet) : 0};
    if (extension)
        arrival = (Arrival){*event, is_data ? extension->psn : extension->expected_psn,
                            is_data && !extension->is_trimmed ? extension->payload : 0,
                            is_data && extension->is_trimmed};
    tap->is_out_of_memory |= !array_push(&tap->events, arrival);
}

static bool parse_kinds(Capture *capture, NameList names, const Value *key, Error *error)
{
    capture->kinds = names.count ? 0 : ~0U;
    for (size_t i = 0; i < names.count; i++) {
        size_t kind = 0;
        while (kind < COUNT_OF(filter_kinds) && strcasecmp(names.items[i], filter_kinds[kind]) != 0)
            kind++;
        if (kind == COUNT_OF(filter_kinds))
            return fail_at(
                key, error,
                "'%.100s' is no kind of frame; choose from data, ack, nak, cnp, pause and marked",
                names.items[i]);
        capture->kinds |= 1U << kind;
    }
    return true;
}

static bool parse_filter(Capture *capture, Arena *arena, const Flows *flows,
                         const Scenario *scenario, Error *error)
{
    const TraceSettings *trace = &scenario->settings.trace;
    capture->from = trace->capture_from;
    capture->flow_count = flows->list.count;
    return parse_kinds(capture, trace->capture_kinds, scenario_key(scenario, "trace.capture_kinds"),
                       error) &&
           (!trace->capture_flows.count ||
            (capture->has_flow =
                 flow_selection_make(arena, flows, trace->capture_flows,
                                     scenario_key(scenario, "trace.capture_flows"), error)));
}

bool capture_start(Capture *capture, Network *network, const Flows *flows, const Scenario *scenario,
                   Error *error)
{
    const Fabric *fabric = network->fabric;
    const TraceSettings *trace = &scenario->settings.trace;
    if (!trace->capture.count)
        return true;
    *capture = (Capture){network, arena_array(&network->arena, bool, fabric_device_count(fabric)),
                         .max_frames = (size_t)trace->capture_frames};
    for (size_t i = 0; capture->is_named && i < trace->capture.count; i++) {
        uint32_t device;
        if (!fabric_resolve_name(fabric, trace->capture.items[i],
                                 scenario_key(scenario, "trace.capture"), &device, error))
            return false;
        bool has_links = fabric->devices[device].port_count > 0;
        capture->is_named[has_links ? device : fabric_nic_of(fabric, device)] = true;
    }
    for (uint32_t node = 0; capture->is_named && node < network_node_count(network); node++) {
        const Ports *ports = network_ports(network, node);
        uint32_t port = 0;
        while (port < ports->count && !is_captured(capture, ports->first + port))
            port++;
        if (port == ports->count)
            continue;
        CapturedNode *tap = arena_array(&network->arena, CapturedNode, 1);
        if (!tap || !array_push(&capture->taps, tap) ||
            !tap_install(network, node, (TapObserver){record_event, NULL, tap}))
            return fail_memory(error);
        *tap = (CapturedNode){capture, ports};
    }
    return capture->is_named ? parse_filter(capture, &network->arena, flows, scenario, error)
                             : fail_memory(error);
}

void capture_free(Capture *capture)
{
    for (size_t i = 0; i < capture->taps.count; i++)
        free(capture->taps.items[i]->events.items);
    free(capture->taps.items);
}

static size_t count_frames(const Capture *capture)
{
    size_t count = 0;
    for (size_t i = 0; i < capture->taps.count; i++)
        count += capture->taps.items[i]->events.count;
    return count;
}

void capture_limit(Capture *capture)
{
    capture->is_closed = count_frames(capture) > capture->max_frames;
}

static void describe_packet(FrameRow *row, const Arrival *arrival, const Transport *transport)
{
    const Packet *packet = event_packet(&arrival->event);
    static const char *const kinds[] = {"data", "ack", "nak", "cnp"}, *const tcp_kinds[] = {
                                                                          "tcp", "tcp-ack",
                                                                          "tcp-sack", ""};
    bool is_data = packet->type == PACKET_DATA;
    int64_t requester = transport->receivers[packet->queue_pair].from,
            responder = transport->senders[packet->queue_pair].to;
    row->kind = arrival->is_trimmed
                    ? "trimmed"
                    : (packet->flags & PACKET_TCP ? tcp_kinds : kinds)[packet->type];
    row->from = is_data ? requester : responder;
    row->to = is_data ? responder : requester;
    row->queue_pair = packet->queue_pair;
    row->psn = arrival->psn;
    row->payload = arrival->payload;
    row->mtu = transport->senders[packet->queue_pair].mtu;
    row->marked = !!(packet->flags & PACKET_MARKED);
    row->last = packet->flags & PACKET_LAST && !arrival->is_trimmed;
    row->ack_request = !!(packet->flags & PACKET_ACK_REQUEST);
}

/* The row's time is when the frame's first bit passed the end of the link that `trace.capture`
 * names. If both ends are named, it is when the first bit left the sender. */
static FrameRow frame_row(const Capture *capture, const CapturedNode *tap, const Arrival *arrival,
                          const Transport *transport)
{
    const Event *event = &arrival->event;
    const Network *network = capture->network;
    const Fabric *fabric = network->fabric;
    const FabricPort *in = &fabric->ports[tap->ports->first + event_port(event)];
    uint32_t out = in->peer;
    const Packet *packet = event_packet(event);
    PauseFrame pause;
    memcpy(&pause, event->payload, sizeof pause);
    bool is_pause = event_is_pfc(event);
    FrameRow row = {
        network_port_name(network, out, is_pause ? pause.priority : packet->priority),
        .peer_port = fabric->ports[out].peer,
        .kind = pause.credit ? "credit" : "pause",
        .from = UNSET,
        .to = UNSET,
        .queue_pair = UNSET,
        .psn = UNSET,
        .mtu = UNSET,
        .bytes = is_pause ? PAUSE_FRAME : packet->bytes + fabric_overlay_on(fabric, out),
        .tunnelled = !is_pause && fabric_overlay_on(fabric, out),
        .switches = is_pause ? UNSET : packet->hop_count - (in->device >= fabric->endpoints),
        .quanta = is_pause ? pause.quanta : UNSET};
    if (!is_pause)
        describe_packet(&row, arrival, transport);
    Time departure =
        is_pause ? event->time - in->delay - in->settings->pfc.response_time -
                       wire_time(wire_byte_time(in->rate), row.bytes + fabric->framing.gap)
                 : tap_departure(fabric, fabric->ports[out].peer, event->time, packet->bytes);
    row.arrival = event->time;
    row.time =
        max_i64(departure, 0) + (capture->is_named[fabric->ports[out].device] ? 0 : in->delay);
    return row;
}

static int by_port(const FrameRow *one, const FrameRow *other)
{
    return one->name.port != other->name.port
               ? (one->name.port > other->name.port) - (one->name.port < other->name.port)
               : (one->time > other->time) - (one->time < other->time);
}

static int by_arrival(const void *a, const void *b)
{
    Time one = ((const FrameRow *)a)->arrival, other = ((const FrameRow *)b)->arrival;
    return one != other ? (one > other) - (one < other) : by_port(a, b);
}

static int by_time(const void *a, const void *b)
{
    Time one = ((const FrameRow *)a)->time, other = ((const FrameRow *)b)->time;
    return one != other ? (one > other) - (one < other) : by_port(a, b);
}

bool capture_collect(const Capture *capture, const Transport *transport, Results *results)
{
    if (!capture->taps.count)
        return true;
    FrameRow *rows = results->frames.items =
        arena_array(&results->arena, FrameRow, count_frames(capture));
    size_t count = 0;
    for (size_t i = 0; rows && i < capture->taps.count; i++) {
        const CapturedNode *tap = capture->taps.items[i];
        if (tap->is_out_of_memory)
            return false;
        for (size_t n = 0; n < tap->events.count; n++)
            rows[count++] = frame_row(capture, tap, &tap->events.items[n], transport);
    }
    if (!rows)
        return false;
    /* Keeping the earliest arrivals makes the result independent of when the taps were stopped. */
    results->frames_truncated = count > capture->max_frames;
    if (results->frames_truncated)
        qsort(rows, count, sizeof *rows, by_arrival);
    results->frames.count = results->frames_truncated ? capture->max_frames : count;
    qsort(rows, results->frames.count, sizeof *rows, by_time);
    return true;
}
