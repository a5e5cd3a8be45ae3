#include "net/link/ports.h"

#include "core/base/random.h"

#include <math.h>
#include <stdlib.h>

/* The largest frame that any NIC sends. */
static Bytes link_largest_frame(const Fabric *fabric)
{
    Bytes payload = 0;
    for (uint32_t port = 0; port < fabric_first_port_of_node(fabric, fabric->hosts); port++) {
        const NicSettings *nic = &fabric->ports[port].settings->nic;
        payload = max_i64(
            payload, max_i64(nic->payload,
                             fabric->carries_tcp ? tcp_segment_bytes(&fabric->framing, nic) : 0));
    }
    return data_frame_bytes(&fabric->framing, (uint32_t)payload) + fabric->cc_header_bytes;
}

void link_config_init(LinkConfig *config, const Fabric *fabric, const uint32_t *engine_node,
                      const Settings *settings, PriorityMask traffic, ExtensionPool *extensions)
{
    const QosSettings *qos = &settings->qos;
    PriorityMask cnp = 1U << qos->cnp_priority;
    *config =
        (LinkConfig){.fabric = fabric,
                     .engine_node = engine_node,
                     .traffic = traffic,
                     .in_use = traffic | cnp,
                     .strict = qos->strict | cnp,
                     .cnp_priority = (uint8_t)qos->cnp_priority,
                     .data_priority = (uint8_t)__builtin_ctz(traffic & ~cnp ? traffic & ~cnp : cnp),
                     .largest_frame = link_largest_frame(fabric),
                     .extensions = extensions,
                     .loss_salt = random_seed(settings->seed, RANDOM_LOSS, 0)};
    double heaviest = 1;
    for (int priority = 0; priority < PRIORITIES; priority++)
        heaviest = fmax(heaviest, qos->weights[priority]);
    for (int priority = 0; priority < PRIORITIES; priority++) {
        double weight = qos->weights[priority] > 0 ? qos->weights[priority] : 1;
        config->cost[priority] = (uint64_t)llround(1024 * heaviest / weight);
    }
}

static Time latency_of(const Fabric *fabric, const FabricPort *port)
{
    return port->device < fabric->endpoints ? port->settings->nic.latency
                                            : port->settings->sw.latency;
}

Time link_packet_delay(const Fabric *fabric, uint32_t port)
{
    return fabric->ports[port].delay + latency_of(fabric, &fabric->ports[fabric->ports[port].peer]);
}

Bytes link_credit_buffer(const Fabric *fabric, uint32_t port, Bytes largest_frame)
{
    const FabricPort *own = &fabric->ports[port];
    Time loop = link_packet_delay(fabric, own->peer) + own->delay +
                fabric->ports[own->peer].settings->pfc.response_time;
    /* With a buffer of under two frames, a credit update could never fall due. */
    return fabric->credit_buffer == UNSET
               ? min_i64(2 * (bytes_in(loop, own->rate) + 3 * largest_frame), INT32_MAX)
               : max_i64(fabric->credit_buffer, 2 * largest_frame);
}

Time link_min_delay(const Fabric *fabric, uint32_t port)
{
    const FabricPort *peer = &fabric->ports[fabric->ports[port].peer];
    return wire_time(wire_byte_time(peer->rate), shortest_wire_bytes(&fabric->framing)) +
           peer->delay + min_i64(latency_of(fabric, peer), peer->settings->pfc.response_time);
}

static Port make_port(const LinkConfig *config, uint32_t index)
{
    const Fabric *fabric = config->fabric;
    const FabricPort *own = &fabric->ports[index], *peer = &fabric->ports[own->peer];
    uint32_t peer_node = fabric_node_of(fabric, peer->device);
    return (Port){
        .wake_at = UNSET,
        .byte_time = wire_byte_time(own->rate),
        .delay = link_packet_delay(fabric, index),
        .peer_node = config->engine_node[peer_node],
        .pfc_extra_delay = (int32_t)(peer->settings->pfc.response_time - latency_of(fabric, peer)),
        .peer_port = (uint16_t)(own->peer - fabric_first_port_of_node(fabric, peer_node)),
        .largest_frame = (uint16_t)min_i64(
            own->settings->sw.mtu + ETHERNET_BYTES - fabric_overlay_on(fabric, index), UINT16_MAX),
        .gap = (uint8_t)(fabric->framing.gap + fabric_overlay_on(fabric, index)),
        .credit_based = fabric->credit_based & config->in_use,
    };
}

static void grant_credit(const Ports *ports, uint32_t port)
{
    const LinkConfig *config = ports->config;
    uint32_t peer = ports_in_fabric(ports, port)->peer;
    FOR_EACH_BIT(priority, ports->port[port].credit_based) {
        TxQueueState *state = &ports->tx_state[priority][port];
        state->credit =
            link_credit_buffer(config->fabric, peer, config->largest_frame) - config->largest_frame;
        state->credit_batch = (uint32_t)(link_credit_buffer(config->fabric, ports->first + port,
                                                            config->largest_frame) /
                                         4);
        state->cause_received = (PauseCause){peer, peer};
    }
}

bool ports_init(Ports *ports, NodeArenas arenas, ThreadContext *thread, const LinkConfig *config,
                uint32_t node)
{
    const Fabric *fabric = config->fabric;
    Arena *hot = arenas.hot, *cold = arenas.cold;
    uint32_t first = fabric_first_port_of_node(fabric, node);
    uint32_t count = fabric_first_port_of_node(fabric, node + 1) - first;
    *ports = (Ports){.thread = thread,
                     .port = arena_array(hot, Port, count),
                     .node = config->engine_node[node],
                     .first = first,
                     .count = count,
                     .config = config,
                     .health = arena_array(cold, LinkHealth, count),
                     .paused_time = arena_array(cold, PausedTime, count)};
    FOR_EACH_BIT(priority, config->in_use) {
        ports->tx_queues[priority] =
            arena_array(config->traffic >> priority & 1 ? hot : cold, TxQueue, count);
        ports->tx_state[priority] = arena_array(
            config->traffic >> priority & 1 ? cold : arenas.sparse, TxQueueState, count);
    }
    if (config->extensions && (ports->extensions = arena_array(cold, Extensions, 1)))
        ports->extensions->pool = config->extensions;
    if (hot->failed || cold->failed || arenas.sparse->failed)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ports->port[i] = make_port(config, first + i);
        ports->health[i].loss = fabric->ports[first + i].loss;
        ports->slow_path |= ports->health[i].loss > 0 || ports->port[i].credit_based;
        grant_credit(ports, i);
    }
    return true;
}

void ports_free(Ports *ports)
{
    free(ports->pause_log.items);
}

void ports_pause_queue(Ports *ports, uint32_t port, unsigned priority, Time now)
{
    TxQueueState *state = &ports->tx_state[priority][port];
    ports->paused_time[port] = (PausedTime){ports_time_paused(ports, port, now), now};
    ports->port[port].paused |= 1U << priority;
    state->paused_since = state->cause_since = now;
    state->counters.pauses++;
    state->counters.pause_hash = hash_add(state->counters.pause_hash, (uint64_t)now);
    state->log_entry = 0;
}

void ports_debit_credit(Ports *ports, uint32_t port, const Packet *packet, Time now)
{
    if (ports->port[port].credit_based >> packet->priority & 1 &&
        (ports->tx_state[packet->priority][port].credit -= packet->bytes) < 0)
        ports_pause_queue(ports, port, packet->priority, now);
}

void ports_drop(const Ports *ports, uint32_t port, const Packet *packet, DropCause cause, Time now)
{
    Counters *counters = ports_counters(ports, port, packet->priority);
    extension_release(ports->extensions, packet);
    if (!counters->drops++)
        counters->first_drop = now;
    counters->drops_by[cause]++;
}

bool ports_drop_on_link(const Ports *ports, const Event *event)
{
    uint32_t port = event_port(event);
    LinkHealth health = ports->health[port];
    if (likely(!health.is_down && health.loss <= 0))
        return false;
    /* Hashing the port and the time needs no random stream, so a lossy link does not disturb any
     * other random draw. */
    uint64_t draw =
        hash_add(hash_add(ports->config->loss_salt, ports->first + port), (uint64_t)event->time);
    if (!health.is_down && (double)(draw >> 11) * 0x1p-53 >= health.loss)
        return false;
    ports_drop(ports, port, event_packet(event), health.is_down ? DROP_LINK_DOWN : DROP_LINK_ERROR,
               event->time);
    return true;
}

Counters ports_read_counters(const Ports *ports, uint32_t port, unsigned priority, Time now)
{
    const TxQueueState *state = &ports->tx_state[priority][port];
    Counters counters = state->counters;
    const TxQueue *queue = &ports->tx_queues[priority][port];
    counters.tx_packets = queue->tx_packets;
    counters.tx_bytes = queue->tx_bytes;
    counters.ecn_marks = queue->ecn_marks;
    if (ports->port[port].paused >> priority & 1)
        counters.rx_pause_duration += now - state->paused_since;
    if (ports->port[port].credit_based >> priority & 1) {
        counters.credit_waits = counters.pauses;
        counters.credit_wait = counters.rx_pause_duration;
        counters.pauses = counters.rx_pause_duration = 0;
    }
    return counters;
}

bool ports_have_work(const Ports *ports)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        const Port *port = &ports->port[i];
        if (port_eligible(port) | (port->pfc_pending & ~port->xoff_asserted))
            return true;
    }
    return false;
}
