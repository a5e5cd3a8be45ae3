#include "link/ports.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

void link_rules_init(LinkRules *rules, const Fabric *fabric, const uint32_t *engine_node,
                     const Settings *settings, PriorityMask traffic)
{
    const QosSettings *qos = &settings->qos;
    PriorityMask cnp = 1U << qos->cnp_priority;
    *rules = (LinkRules){.fabric = fabric,
                         .engine_node = engine_node,
                         .traffic = traffic,
                         .in_use = traffic | cnp,
                         .strict = qos->strict | cnp,
                         .cnp_priority = (uint8_t)qos->cnp_priority,
                         .loss_salt = random_seed(settings->seed, RANDOM_LOSS, 0)};
    double heaviest = 1;
    for (int priority = 0; priority < PRIORITIES; priority++)
        heaviest = fmax(heaviest, qos->weights[priority]);
    for (int priority = 0; priority < PRIORITIES; priority++) {
        double weight = qos->weights[priority] > 0 ? qos->weights[priority] : 1;
        rules->cost[priority] = (uint64_t)llround(1024 * heaviest / weight);
    }
}

static Time latency_of(const Fabric *fabric, const FabricPort *port)
{
    return port->device < fabric->gpus ? port->settings->nic.latency : port->settings->sw.latency;
}

Time link_packet_delay(const Fabric *fabric, uint32_t port)
{
    return fabric->ports[port].delay + latency_of(fabric, &fabric->ports[fabric->ports[port].peer]);
}

Time link_least_delay(const Fabric *fabric, uint32_t port)
{
    const FabricPort *peer = &fabric->ports[fabric->ports[port].peer];
    return wire_time(wire_byte_time(peer->rate), shortest_wire_bytes(&fabric->framing)) +
           peer->delay + min_i64(latency_of(fabric, peer), peer->settings->pfc.response_time);
}

static Port make_port(const LinkRules *rules, uint32_t index)
{
    const Fabric *fabric = rules->fabric;
    const FabricPort *own = &fabric->ports[index], *peer = &fabric->ports[own->peer];
    uint32_t peer_node = fabric_node_of(fabric, peer->device);
    return (Port){
        .wake_at = UNSET,
        .byte_time = wire_byte_time(own->rate),
        .delay = link_packet_delay(fabric, index),
        .peer_node = rules->engine_node[peer_node],
        .pause_lag = (int32_t)(peer->settings->pfc.response_time - latency_of(fabric, peer)),
        .peer_port = (uint16_t)(own->peer - fabric_first_port_of_node(fabric, peer_node)),
        .largest_frame = (uint16_t)min_i64(own->settings->sw.mtu + ETHERNET_BYTES, UINT16_MAX),
        .gap = (uint8_t)fabric->framing.gap,
    };
}

bool ports_init(Ports *ports, Arena *hot, Arena *cold, Worker *worker, const LinkRules *rules,
                uint32_t node)
{
    const Fabric *fabric = rules->fabric;
    uint32_t first = fabric_first_port_of_node(fabric, node);
    uint32_t count = fabric_first_port_of_node(fabric, node + 1) - first;
    *ports = (Ports){.worker = worker,
                     .port = arena_array(hot, Port, count),
                     .node = rules->engine_node[node],
                     .first = first,
                     .count = count,
                     .rules = rules,
                     .health = arena_array(cold, LinkHealth, count),
                     .paused_time = arena_array(cold, PausedTime, count)};
    FOR_EACH_BIT(priority, rules->in_use) {
        ports->lanes[priority] =
            arena_array(rules->traffic >> priority & 1 ? hot : cold, Lane, count);
        ports->details[priority] = arena_array(cold, LaneDetail, count);
    }
    if (hot->failed || cold->failed)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ports->port[i] = make_port(rules, first + i);
        ports->health[i].loss = fabric->ports[first + i].loss;
        ports->is_wary |= ports->health[i].loss > 0;
    }
    return true;
}

void ports_free(Ports *ports)
{
    free(ports->pause_log.items);
}

void ports_count_drop(const Ports *ports, uint32_t port, unsigned priority, DropCause cause,
                      Time now)
{
    Counters *counters = ports_counters(ports, port, priority);
    if (!counters->drops++)
        counters->first_drop = now;
    counters->drops_by[cause]++;
}

bool ports_lose(const Ports *ports, const Event *mail)
{
    uint32_t port = mail_port(mail);
    /* A hash of place and time needs no stream, so a lossy link disturbs no other draw. */
    uint64_t draw =
        hash_add(hash_add(ports->rules->loss_salt, ports->first + port), (uint64_t)mail->time);
    LinkHealth health = ports->health[port];
    if (!health.is_down && (double)(draw >> 11) * 0x1p-53 >= health.loss)
        return false;
    ports_count_drop(ports, port, mail_packet(mail)->priority,
                     health.is_down ? DROP_LINK_DOWN : DROP_LINK_ERROR, mail->time);
    return true;
}

Counters ports_read_counters(const Ports *ports, uint32_t port, unsigned priority, Time now)
{
    const LaneDetail *detail = &ports->details[priority][port];
    Counters counters = detail->counters;
    const Lane *lane = &ports->lanes[priority][port];
    counters.tx_packets = lane->tx_packets;
    counters.tx_bytes = lane->tx_bytes;
    counters.ecn_marks = lane->ecn_marks;
    if (ports->port[port].paused >> priority & 1)
        counters.rx_pause_duration += now - detail->paused_since;
    return counters;
}

bool ports_have_work(const Ports *ports)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        const Port *port = &ports->port[i];
        if (port_eligible(port) | (port->pause_due & ~port->pausing))
            return true;
    }
    return false;
}
