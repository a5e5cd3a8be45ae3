#include "net/transport/transport.h"

#include "algorithms/built_in.h"
#include "net/link/path_bdp.h"
#include "net/transport/source_port.h"

#include <stdlib.h>

static_assert(MAX_QUEUE_PAIRS <= 1 << TIMER_INDEX_BITS, "a timer's key must hold a queue pair");
static_assert(MAX_QUEUE_PAIRS <= 1 << QUEUE_PAIR_BITS, "a packet must hold a queue pair");

static bool start_ccs(Transport *transport, const Settings *settings)
{
    static const AlgorithmSettings none = {&no_cc_ops.about};
    transport->cc_count = (uint32_t)settings->ccs.count;
    transport->ccs = arena_array(transport->arena, CcProfile, transport->cc_count + 1);
    for (uint32_t i = 0; transport->ccs && i <= transport->cc_count; i++)
        cc_profile_init(&transport->ccs[i],
                        i < transport->cc_count ? &settings->ccs.items[i] : &none,
                        transport->routes->fabric->longest_rtt);
    return transport->ccs != NULL;
}

static bool prepare_extensions(Transport *transport, size_t capacity)
{
    const Fabric *fabric = transport->routes->fabric;
    bool is_needed = transport->balancer, has_telemetry = false;
    for (uint32_t i = 0; i < transport->cc_count; i++) {
        is_needed |= transport->ccs[i].ops->on_ack != NULL;
        has_telemetry |= transport->ccs[i].ops->needs_telemetry;
    }
    for (const FabricPort *port = fabric->ports; port < fabric->ports + fabric->port_count;
         port++) {
        is_needed |= port->settings->nic.recovery == RECOVERY_SELECTIVE;
        transport->trims |= port->device >= fabric->endpoints && port->settings->sw.trim;
    }
    if (!is_needed && !transport->trims)
        return true;
    transport->extended_senders = arena_array(transport->arena, ExtendedSender, capacity);
    transport->extended_receivers = arena_array(transport->arena, ExtendedReceiver, capacity);
    return extension_pool_init(&transport->extensions, capacity, has_telemetry);
}

bool transport_init(Transport *transport, Arena *arena, const Routes *routes,
                    const Settings *settings, size_t capacity)
{
    *transport =
        (Transport){.senders = arena_array(arena, Sender, capacity),
                    .receivers = arena_array(arena, Receiver, capacity),
                    .throttles = arena_array(arena, ThrottleRecord, capacity),
                    .losses = arena_array(arena, LossRecord, capacity),
                    .tcp = routes->fabric->carries_tcp ? arena_array(arena, Tcp, capacity) : NULL,
                    .routes = routes,
                    .arena = arena,
                    .cnp_priority = (uint8_t)settings->qos.cnp_priority,
                    .balancer = settings->routing == ROUTING_ENTROPY
                                    ? (const RocesimLoadBalancer *)settings->load_balancer.algorithm
                                    : NULL,
                    .balancer_parameters = settings->load_balancer.parameters,
                    .tcp_settings = &settings->tcp,
                    .framing = settings->framing,
                    .sprays = settings->routing != ROUTING_ECMP,
                    .reorders = settings->routing != ROUTING_ECMP || routes->fabric->planes > 1,
                    .has_flowlets = settings->routing == ROUTING_FLOWLET};
    return start_ccs(transport, settings) && prepare_extensions(transport, capacity) &&
           !arena->failed;
}

void transport_free(Transport *transport)
{
    for (uint32_t i = 0; (transport->reorders || transport->tcp || transport->extended_senders) &&
                         i < transport->count;
         i++) {
        free(transport->receivers[i].reorder);
        free(transport->tcp ? transport->tcp[i].scoreboard : NULL);
        if (transport->extended_senders)
            scoreboard_clear(&transport->extended_senders[i].scoreboard);
    }
    extension_pool_free(&transport->extensions);
}

void transport_change_ccs(Transport *transport, const AlgorithmSettings *ccs)
{
    for (uint32_t i = 0; i < transport->cc_count; i++)
        transport->ccs[i].settings = &ccs[i];
}

bool transport_check_ccs(const Transport *transport, Error *error)
{
    for (const CcProfile *cc = transport->ccs; cc < transport->ccs + transport->cc_count; cc++)
        if (cc->fault)
            return fail_input(error,
                              "the congestion control %s %s; mend it, or check its parameters",
                              cc->ops->about.name, cc->fault);
    return true;
}

static uint32_t first_port_in_server(const Fabric *fabric, uint32_t gpu)
{
    return fabric_first_port_of_node(fabric, fabric_host_of(fabric, gpu));
}

/* The window of the queue pair that is being opened; 0 for none. */
static Bytes choose_window(Transport *transport, uint32_t port, uint32_t to, uint32_t hash_key,
                           Bytes mtu)
{
    const NicSettings *nic = &transport->routes->fabric->ports[port].settings->nic;
    if (nic->window_bdp == BDP_OF_PATH)
        return path_bdp(path_measure(transport->routes, port, to, hash_key, mtu));
    if (nic->window_bdp != BDP_LARGEST)
        return max_i64(nic->window, 0);
    if (!transport->largest_bdp)
        transport->largest_bdp = path_largest_bdp(transport->routes);
    return transport->largest_bdp;
}

static bool fail_no_route(const Fabric *fabric, uint32_t from, uint32_t to, Error *error)
{
    return fail_input(
        error,
        "there is no route from %s to %s (nodes %u and %u); keep traffic within what the "
        "topology joins (in rail-only, one rail), or add links",
        fabric->devices[from].name, fabric->devices[to].name, fabric->devices[from].id,
        fabric->devices[to].id);
}

/* Selective recovery needs both ends to have it. */
static TransportKind choose_kind(const Transport *transport, const CcProfile *cc,
                                 const NicSettings *near, const NicSettings *far)
{
    if (near->recovery == RECOVERY_SELECTIVE && far->recovery == RECOVERY_SELECTIVE)
        return KIND_SELECTIVE;
    return cc->ops->on_ack || transport->balancer || transport->trims ? KIND_EXTENDED_GO_BACK_N
                                                                      : KIND_GO_BACK_N;
}

/* Starts what belongs to the new queue pair's transport and algorithms. `out` is its port in the
 * fabric. False if memory ran out. */
static bool start_sender(Transport *transport, QueuePairAttributes attributes, uint32_t out)
{
    uint32_t number = transport->count, hash_key = transport_hash_key(transport, number, false);
    const Fabric *fabric = transport->routes->fabric;
    Sender *sender = &transport->senders[number];
    CcProfile *cc = &transport->ccs[sender->profile];
    Rate line_rate = fabric->ports[out].rate * fabric->planes;
    Time base_rtt =
        sender->kind == KIND_TCP || cc->ops->on_ack
            ? path_measure(transport->routes, out, sender->to, hash_key, sender->mtu).base_rtt
            : 0;
    if (sender->kind == KIND_TCP)
        transport->tcp[number] = tcp_start(transport->tcp_settings, sender->mtu, base_rtt);
    else
        sender->window = (uint32_t)min_i64(
            choose_window(transport, out, sender->to, hash_key, sender->mtu), UINT32_MAX);
    if (sender->kind != KIND_GO_BACK_N && !sender->window)
        sender->window = NO_WINDOW;
    if (sender->kind == KIND_EXTENDED_GO_BACK_N || sender->kind == KIND_SELECTIVE) {
        transport->extensions.is_extended[number] = true;
        transport->extended_senders[number] = (ExtendedSender){
            transport->balancer
                ? arena_alloc(transport->arena, 1, transport->balancer->about.state_size)
                : NULL,
            hash_add(transport->routes->salts[transport->receivers[number].from],
                     attributes.identity),
            .requested_at = UNSET};
    }
    return cc_start(cc, &sender->cc, transport->arena,
                    attributes.rate_limit > 0 ? min_i64(attributes.rate_limit, line_rate)
                                              : line_rate,
                    sender->mtu, base_rtt) &&
           !transport->arena->failed;
}

bool transport_connect(Transport *transport, QueuePairAttributes attributes, Error *error)
{
    const Fabric *fabric = transport->routes->fabric;
    uint32_t from = fabric_nic_of(fabric, attributes.from),
             to = fabric_nic_of(fabric, attributes.to), number = transport->count;
    if (from == to)
        return fail_input(error, "%s cannot send to %s, which %s; change one end",
                          fabric->devices[attributes.from].name,
                          fabric->devices[attributes.to].name,
                          attributes.from == attributes.to ? "is itself" : "shares its NIC");
    const Routes *routes = transport->routes;
    uint16_t source_port =
        source_port_choose(routes, from, to, attributes.identity, attributes.port_uses);
    uint32_t hash_key = flow_hash_key(routes->addresses[to], source_port);
    uint32_t out = routes_first_port(routes, from, to, hash_key);
    uint32_t back =
        routes_first_port(routes, to, from, flow_hash_key(routes->addresses[from], source_port));
    if (out == NO_PORT || back == NO_PORT)
        return fail_no_route(fabric, from, to, error);

    const NicSettings *near = &fabric->ports[out].settings->nic,
                      *far = &fabric->ports[back].settings->nic;
    bool is_tcp = attributes.transport == TRANSPORT_TCP;
    Bytes mtu = is_tcp ? min_i64(tcp_segment_bytes(&fabric->framing, near),
                                 tcp_segment_bytes(&fabric->framing, far))
                       : min_i64(near->payload, far->payload);
    uint8_t profile = (uint8_t)(is_tcp          ? transport->cc_count
                                : attributes.cc ? attributes.cc
                                                : near->cc);
    TransportKind kind =
        is_tcp ? KIND_TCP : choose_kind(transport, &transport->ccs[profile], near, far);
    transport->senders[number] = (Sender){
        .deadline = NEVER,
        .oldest = NO_INDEX,
        .sending = NO_INDEX,
        .newest = NO_INDEX,
        .to = to,
        .address = routes->addresses[to],
        .source_port = source_port,
        .port = (uint16_t)(out - first_port_in_server(fabric, from)),
        .mtu = (uint16_t)mtu,
        .priority = (uint8_t)attributes.priority,
        .is_control = attributes.is_control,
        .kind = kind,
        .profile = profile,
        .planes = is_tcp ? 0 : routes_planes(routes, from, to),
    };
    transport->receivers[number] =
        (Receiver){.from = from,
                   .address = routes->addresses[from],
                   .source_port = source_port,
                   .owner = attributes.owner,
                   .port = (uint16_t)(back - first_port_in_server(fabric, to)),
                   .priority = (uint8_t)attributes.priority,
                   .reply_priority = far->ack_queue == ACK_QUEUE_CONTROL && !is_tcp
                                         ? transport->cnp_priority
                                         : (uint8_t)attributes.priority,
                   .kind = kind,
                   .profile = profile};
    if (!start_sender(transport, attributes, out))
        return fail_memory(error);
    transport->priorities |= 1U << attributes.priority;
    transport->count++;
    return true;
}

uint32_t transport_data_port(const Transport *transport, uint32_t queue_pair)
{
    const Fabric *fabric = transport->routes->fabric;
    const Sender *sender = &transport->senders[queue_pair];
    uint32_t from = transport->receivers[queue_pair].from;
    return sender->planes
               ? fabric->devices[from].first_port + (uint32_t)__builtin_ctz(sender->planes)
               : first_port_in_server(fabric, from) + sender->port;
}

DataPorts transport_data_ports(const Transport *transport, const Routes *routes,
                               uint32_t queue_pair)
{
    const Sender *sender = &transport->senders[queue_pair];
    uint32_t from = transport->receivers[queue_pair].from;
    const Device *nic = &routes->fabric->devices[from];
    DataPorts ports = {{nic->first_port}};
    FOR_EACH_BIT(plane, sender->planes ? routes_planes(routes, from, sender->to) : 0)
        ports.items[ports.count++] = nic->first_port + plane;
    if (ports.count)
        return ports;
    uint32_t only = nic->port_count == 1
                        ? NO_PORT
                        : routes_first_port(routes, from, sender->to,
                                            transport_hash_key(transport, queue_pair, false));
    return (DataPorts){{only == NO_PORT ? nic->first_port : only}, 1};
}

uint32_t transport_reply_port(const Transport *transport, uint32_t queue_pair)
{
    return first_port_in_server(transport->routes->fabric, transport->senders[queue_pair].to) +
           transport->receivers[queue_pair].port;
}

bool transport_crosses_spine(const Transport *transport, uint32_t queue_pair)
{
    const Fabric *fabric = transport->routes->fabric;
    for (uint32_t port = transport_data_port(transport, queue_pair); port != NO_PORT;
         port = routes_next_port(transport->routes, port, transport->senders[queue_pair].to,
                                 transport_hash_key(transport, queue_pair, false)))
        if (fabric->devices[fabric->ports[port].device].height > TIER_LEAF)
            return true;
    return false;
}
