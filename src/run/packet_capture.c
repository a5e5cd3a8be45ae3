#include "run/packet_capture.h"

#include <stdlib.h>

/* An extension does not outlive its packet, so what a row needs of it is copied. */
typedef struct Arrival {
    Event event;
    uint32_t psn;
    uint16_t payload;
    bool is_trimmed;
} Arrival;

typedef struct Tap {
    EngineNode node;
    const Capture *capture;
    const Ports *ports;
    bool is_out_of_memory;
    ARRAY(Arrival) events;
} Tap;

static bool is_captured(const Capture *capture, uint32_t port)
{
    const Fabric *fabric = capture->network->fabric;
    return capture->is_named[fabric->ports[port].device] ||
           capture->is_named[fabric_peer_device(fabric, port)];
}

static void record_event(Tap *tap, const Event *event)
{
    if (tap->capture->is_closed ||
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

#define INNER(tap) ((const Tap *)(tap))->node

static void tap_route_early(const void *tap, Event *event)
{
    INNER(tap).handlers->route_early(INNER(tap).state, event);
}

static void tap_packet_event(void *tap, const Event *event)
{
    record_event(tap, event);
    INNER(tap).handlers->on_packet(INNER(tap).state, event);
}

static void tap_timer(void *tap, Time now, uint32_t key)
{
    INNER(tap).handlers->on_timer(INNER(tap).state, now, key);
}

static void tap_list_events(const void *tap, ThreadContext *thread)
{
    INNER(tap).handlers->list_events(INNER(tap).state, thread);
}

static void tap_run_window(void *tap, ThreadContext *thread)
{
    for (size_t i = 0; i < thread->events.packets.count; i++)
        record_event(tap, event_list_event(&thread->events, thread->events.packets.items[i]));
    INNER(tap).handlers->run_window(INNER(tap).state, thread);
}

static void tap_prefetch(const void *tap, uint32_t events)
{
    INNER(tap).handlers->prefetch(INNER(tap).state, events);
}

static const NodeHandlers tap_handlers = {tap_route_early, tap_packet_event, tap_timer,
                                          tap_list_events, tap_run_window,   tap_prefetch};

bool capture_start(Capture *capture, Network *network, const Scenario *scenario, Error *error)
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
    for (uint32_t port = 0; capture->is_named && port < fabric->port_count; port++) {
        uint32_t node = fabric_node_of(fabric, fabric->ports[port].device);
        EngineNode *target = &network->engine.nodes[network->rules.engine_node[node]];
        if (target->handlers == &tap_handlers || !is_captured(capture, port))
            continue;
        Tap *tap = arena_array(&network->arena, Tap, 1);
        if (!tap || !array_push(&capture->taps, tap))
            return fail_memory(error);
        *tap = (Tap){*target, capture, network_ports(network, node)};
        *target = (EngineNode){&tap_handlers, tap};
    }
    return capture->is_named || fail_memory(error);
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
static FrameRow frame_row(const Capture *capture, const Tap *tap, const Arrival *arrival,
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
    Time latency = is_pause ? in->delay + in->settings->pfc.response_time
                            : link_packet_delay(fabric, out),
         departure = event->time - latency -
                     wire_time(wire_byte_time(in->rate), row.bytes + fabric->framing.gap);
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
        const Tap *tap = capture->taps.items[i];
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
