#include "workload/alone/call_alone.h"

#include "net/link/path_bdp.h"
#include "workload/alone/lone_host.h"
#include "workload/communicators/call_planning.h"
#include "workload/communicators/channels.h"
#include "workload/communicators/connections.h"

#include <math.h>
#include <stdlib.h>

/* A copy of one communicator. One host stands for all its servers. */
typedef struct LoneCall {
    Communicators communicators;
    LoneHost lone;
    Call call;
    Nvlink nics;     /* each sends one slice at a time, as a GPU does on NVLink */
    Time *latencies; /* by set of queue pairs; 0 until it is needed */
    Time longest_latency, end;
} LoneCall;

static void on_timer(void *state, Host *host, uint32_t key, Time now)
{
    channels_on_timer(&((LoneCall *)state)->communicators, host, key, now);
}

static void on_call_done(void *state, Host *host, uint32_t member, Time now)
{
    (void)host;
    (void)member;
    ((LoneCall *)state)->end = now;
}

static Time latency_of(const LoneCall *run, uint32_t from, uint32_t to)
{
    const Routes *routes = run->communicators.transport->routes;
    uint32_t port = routes_first_port(routes, from, to, 0);
    return path_measure(routes, port, to, 0, routes->fabric->ports[port].settings->nic.payload)
               .base_rtt /
           2;
}

static Time cross_network(void *state, const Connection *connection, Bytes bytes, Time ready_at)
{
    LoneCall *run = state;
    const Fabric *fabric = run->communicators.fabric;
    uint32_t from = fabric_nic_of(fabric, connection->via),
             to = fabric_nic_of(fabric, connection->to);
    Time *latency = &run->latencies[connection->queue_pair_set];
    *latency = *latency ? *latency : latency_of(run, from, to);
    run->longest_latency = max_i64(run->longest_latency, *latency);
    Bytes mtu = fabric->ports[fabric->devices[from].first_port].settings->nic.payload;
    return nvlink_send_to_switch(&run->nics, from, write_wire_bytes(&fabric->framing, bytes, mtu),
                                 ready_at) +
           *latency;
}

static bool copy_call(LoneCall *run, const JobSettings *job, const Call *call)
{
    Communicators *all = &run->communicators;
    const Layout *layout = call->collective.layout;
    GpuSet gpus = {arena_array(&all->arena, uint32_t, layout->ranks), layout->ranks};
    for (uint32_t rank = 0; gpus.items && rank < layout->ranks; rank++)
        gpus.items[rank] = layout->places[rank].gpu;
    Communicator *copy = gpus.items ? communicators_add(all, job, gpus, 0) : NULL;
    if (!copy)
        return false;
    run->call = *call;
    run->call.first_member = 0;
    copy->warp_groups = call->collective.warp_groups;
    all->warp_group_count = (size_t)copy->warp_groups * layout->ranks;
    Error error;
    return connections_plan(all, copy, &run->call, &error) && call_planning_finish(all);
}

static Rate usable_nic_rate(const Fabric *fabric, uint32_t gpu)
{
    const Device *nic = &fabric->devices[fabric_nic_of(fabric, gpu)];
    Rate rate = 0;
    for (uint32_t port = nic->first_port; port < nic->first_port + nic->port_count; port++)
        rate += fabric->ports[port].host_rate;
    return rate;
}

static bool add_hardware(LoneCall *run)
{
    Communicators *all = &run->communicators;
    const Layout *layout = run->call.collective.layout;
    uint32_t per_server = all->fabric->gpus_per_domain, first = UINT32_MAX, last = 0;
    Rate fastest = 1;
    for (uint32_t rank = 0; rank < layout->ranks; rank++) {
        uint32_t gpu = layout->places[rank].gpu;
        first = (uint32_t)min_i64(first, gpu - gpu % per_server);
        last = (uint32_t)max_i64(last, gpu - gpu % per_server + per_server - 1);
        fastest = max_i64(fastest, usable_nic_rate(all->fabric, gpu));
    }
    run->lone.host.nvlink =
        (Nvlink){arena_array(&all->arena, NvlinkGpu, last - first + 1), first,
                 wire_byte_time(server_internal_rate(all->server)), all->server->nvlink_latency};
    run->nics = (Nvlink){arena_array(&all->arena, NvlinkGpu, last - first + 1), first,
                         wire_byte_time(fastest)};
    run->latencies = arena_array(&all->arena, Time, all->queue_pair_sets.count);
    return !all->arena.failed;
}

static Time time_call(const Communicators *all, const JobSettings *job, const Call *call)
{
    LoneCall run = {{all->fabric, all->server, all->transport, .cross_network = cross_network,
                     .on_call_done = on_call_done, .state = &run}};
    bool has_run = copy_call(&run, job, call) && add_hardware(&run) &&
                   lone_host_init(&run.lone, (HostClient){&run, .on_timer = on_timer});
    for (uint32_t member = 0; has_run && member < run.communicators.members.count; member++)
        channels_launch(&run.communicators, &run.lone.host, member, &run.call, 0);
    has_run = has_run && lone_host_run(&run.lone);
    engine_free(&run.lone.engine);
    communicators_free(&run.communicators);
    /* The last ACK has still to come back, but the next stage of a pipeline need not wait for it.
     */
    return has_run ? run.end + (call->collective.is_chain ? 0 : run.longest_latency) : UNSET;
}

static uint64_t shape_of(const Fabric *fabric, const Collective *collective)
{
    const Layout *layout = collective->layout;
    const int64_t parts[] = {layout->ranks,
                             layout->servers,
                             collective->kind,
                             collective->algorithm,
                             collective->protocol,
                             collective->size,
                             collective->channels,
                             collective->warp_groups,
                             collective->is_chain,
                             collective->is_backward,
                             llround(1e9 * collective->skew)};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_add(hash, (uint64_t)parts[i]);
    for (uint32_t rank = 1; rank < layout->ranks; rank++)
        hash = hash_add(hash, fabric_host_of(fabric, layout->places[rank].gpu) ==
                                  fabric_host_of(fabric, layout->places[rank - 1].gpu));
    return hash;
}

bool call_alone_is_known(const CallTimes *known, const Communicators *all, const Call *call)
{
    uint32_t index;
    return index_map_find(&known->index_of_shape, shape_of(all->fabric, &call->collective), &index);
}

Time call_alone_time(CallTimes *known, const Communicators *all, const JobSettings *job,
                     const Call *call)
{
    uint32_t index = (uint32_t)known->times.count;
    if (!array_reserve(&known->times, known->times.count + 1) ||
        !index_map_find_or_add(&known->index_of_shape, shape_of(all->fabric, &call->collective),
                               &index))
        return UNSET;
    if (index == known->times.count)
        known->times.items[known->times.count++] = time_call(all, job, call);
    return known->times.items[index];
}

void call_alone_free(CallTimes *known)
{
    index_map_free(&known->index_of_shape);
    free(known->times.items);
}
