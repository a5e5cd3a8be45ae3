#include "workload/jobs/job_bounds.h"

#include <math.h>
#include <stdlib.h>

/* Bytes out of and into one device's resource. */
typedef struct Load {
    double out, in;
} Load;

typedef struct DeviceLoads {
    Load nic, nvlink, uplinks[SUBTREE_LEVELS];
} DeviceLoads;

typedef struct LoadTotals {
    const Communicators *all;
    const Topology *topology;
    DeviceLoads *loads;
    /* Since they were last cleared. */
    double payload, network_payload;
    Reach reach;
} LoadTotals;

static void add_server_load(const LoadTotals *totals, const Connection *connection, double bytes)
{
    const ServerSettings *server = totals->all->server;
    bool crosses = connection->via != connection->from, loads_sender = crosses,
         loads_receiver = crosses;
    if (connection->kind != CONNECTION_PLAIN) {
        bytes /= server->nvls_efficiency;
        loads_sender = !crosses || connection->kind == CONNECTION_SWITCH_SUM;
        loads_receiver = !crosses || connection->kind == CONNECTION_SWITCH_COPY;
    } else if (connection->queue_pair_set != NO_INDEX && server->nvlink == UNSET) {
        loads_sender = true;
        loads_receiver = false;
    }
    totals->loads[connection->from].nvlink.out += loads_sender ? bytes : 0;
    totals->loads[connection->via].nvlink.in += loads_receiver ? bytes : 0;
}

static void add_connection(LoadTotals *totals, const Connection *connection, int protocol,
                           Bytes payload, double repeats)
{
    const Transport *transport = totals->all->transport;
    const Topology *topology = totals->topology;
    DeviceLoads *loads = totals->loads;
    Bytes bytes = protocol_bytes(protocol, payload);
    add_server_load(totals, connection, repeats * (double)bytes);
    if (connection->from != connection->to) {
        totals->payload += repeats * (double)payload;
        totals->reach = (Reach)max_i64(
            totals->reach, connection->queue_pair_set == NO_INDEX ? REACH_SERVER : REACH_LEAF);
    }
    if (connection->queue_pair_set == NO_INDEX)
        return;
    uint32_t queue_pair =
        totals->all->queue_pair_sets.items[connection->queue_pair_set].first_queue_pair;
    const Sender *sender = &transport->senders[queue_pair];
    uint32_t from = transport->receivers[queue_pair].from;
    double wire_bytes = repeats * (double)write_wire_bytes(&transport->framing, bytes, sender->mtu);
    double tunnelled = wire_bytes + repeats * (double)(divide_up(bytes, sender->mtu) *
                                                       topology->fabric.overlay_bytes);
    totals->network_payload += repeats * (double)payload;
    loads[from].nic.out += wire_bytes;
    loads[sender->to].nic.in += wire_bytes;
    for (int level = 0; level < SUBTREE_LEVELS; level++) {
        uint32_t source = topology->subtrees.subtree_of[level][from],
                 sink = topology->subtrees.subtree_of[level][sender->to];
        if (source != sink) {
            totals->reach = (Reach)max_i64(
                totals->reach, level && topology->subtrees.uplink_capacity[level][source] > 0
                                   ? REACH_CORE
                                   : REACH_SPINE);
            loads[source].uplinks[level].out += tunnelled;
            loads[sink].uplinks[level].in += tunnelled;
        }
    }
}

static void add_call(LoadTotals *totals, const Call *call, double repeats)
{
    size_t count = call ? call->schedule->connection_count(&call->collective) : 0;
    for (uint32_t i = 0; i < count; i++) {
        Bytes bytes = call->schedule->plan_connection(&call->collective, i).bytes;
        if (bytes)
            add_connection(totals, &totals->all->connections.items[call->connections[i]],
                           call->collective.protocol, bytes, repeats);
    }
}

static void raise_bound(double *bound, Load load, double rate)
{
    double bytes = fmax(load.out, load.in);
    if (bytes > 0)
        *bound = fmax(*bound, 8 * bytes / rate);
}

/* Returns the lower bounds that the accumulated loads imply, and resets the loads to zero. */
static Bounds compute_bounds_and_reset(const LoadTotals *totals)
{
    const Fabric *fabric = &totals->topology->fabric;
    const ServerSettings *server = totals->all->server;
    Bounds bounds = {0};
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++) {
        DeviceLoads *loads = &totals->loads[device];
        double link_rate = 0, host_rate = 0;
        for (uint32_t i = 0; device < fabric->endpoints && i < fabric->devices[device].port_count;
             i++) {
            link_rate += (double)fabric->ports[fabric->devices[device].first_port + i].rate;
            host_rate += (double)fabric->ports[fabric->devices[device].first_port + i].host_rate;
        }
        raise_bound(host_rate < link_rate ? &bounds.pcie : &bounds.nic, loads->nic, host_rate);
        raise_bound(server->nvlink == UNSET ? &bounds.pcie : &bounds.nvlink, loads->nvlink,
                    (double)server_internal_rate(server));
        for (int level = 0; level < SUBTREE_LEVELS; level++)
            raise_bound(&bounds.uplinks, loads->uplinks[level],
                        totals->topology->subtrees.uplink_capacity[level][device]);
        *loads = (DeviceLoads){0};
    }
    return bounds;
}

/* A rank's progress through its steps if each collective takes exactly its lower bound. */
typedef struct IdealProgress {
    double now, last_end;
} IdealProgress;

static void advance_step(IdealProgress *progress, const StepSettings *step, double collective)
{
    double compute = seconds_of(step->compute), repeats = (double)step->repeat;
    if (step->overlap)
        progress->last_end =
            fmax(progress->last_end,
                 progress->now + compute + collective + (repeats - 1) * fmax(compute, collective));
    progress->now += repeats * (compute + (step->overlap ? 0 : collective));
}

/* Sets the bounds from the order of the steps. Those of the resources are added later. */
static void bound_listed_steps(LoadTotals *totals, const Job *job, JobBounds *bounds)
{
    IdealProgress ideal = {0}, nonblocking = {0};
    for (const JobStep *step = job->steps.items; step < job->steps.items + job->steps.count;
         step++) {
        for (size_t group = 0; group < step->calls.count; group++)
            add_call(totals, step->calls.items[group].call, 1);
        Bounds alone = compute_bounds_and_reset(totals);
        advance_step(&ideal, &step->settings, fmax(bounds_nonblocking(alone), alone.uplinks));
        advance_step(&nonblocking, &step->settings, bounds_nonblocking(alone));
        bounds->compute += (double)step->settings.repeat * seconds_of(step->settings.compute);
    }
    bounds->ideal = fmax(ideal.now, ideal.last_end);
    bounds->nonblocking = fmax(nonblocking.now, nonblocking.last_end);
}

/* The same for a generated graph. The groups of a stage are taken to be in step, and the stages
 * not. */
static void bound_stages(LoadTotals *totals, const Job *job, JobBounds *bounds)
{
    bounds->compute = job->compute_seconds;
    for (uint32_t stage = 0; stage < job->stage_seconds.count; stage++) {
        double ideal = job->stage_seconds.items[stage], nonblocking = ideal;
        for (const JobStep *step = job->steps.items; step < job->steps.items + job->steps.count;
             step++) {
            if (step->settings.overlap)
                continue;
            for (size_t group = 0; group < step->calls.count; group++)
                if (step->calls.items[group].stage == stage)
                    add_call(totals, step->calls.items[group].call,
                             (double)step->calls.items[group].count);
            Bounds alone = compute_bounds_and_reset(totals);
            ideal += fmax(bounds_nonblocking(alone), alone.uplinks);
            nonblocking += bounds_nonblocking(alone);
        }
        bounds->ideal = fmax(bounds->ideal, ideal);
        bounds->nonblocking = fmax(bounds->nonblocking, nonblocking);
    }
}

static void add_load(Load *sum, Load load)
{
    *sum = (Load){sum->out + load.out, sum->in + load.in};
}

/* Sets a step's own figures, and adds its loads to `sums`, which is by device. */
static void bound_step(LoadTotals totals, JobStep *step, DeviceLoads *sums)
{
    for (size_t group = 0; group < step->calls.count; group++)
        add_call(&totals, step->calls.items[group].call, (double)step->calls.items[group].count);
    step->bytes = totals.payload;
    step->network_bytes = totals.network_payload;
    step->reach = totals.reach;
    for (uint32_t device = 0; device < fabric_device_count(&totals.topology->fabric); device++) {
        add_load(&sums[device].nic, totals.loads[device].nic);
        add_load(&sums[device].nvlink, totals.loads[device].nvlink);
        for (int level = 0; level < SUBTREE_LEVELS; level++)
            add_load(&sums[device].uplinks[level], totals.loads[device].uplinks[level]);
    }
    step->bounds = compute_bounds_and_reset(&totals);
}

bool job_bounds_compute(const Communicators *all, Job *job, const Topology *topology,
                        JobBounds *bounds, double *network_bytes)
{
    uint32_t devices = fabric_device_count(&topology->fabric);
    LoadTotals totals = {all, topology, calloc(2 * (size_t)devices, sizeof(DeviceLoads))};
    if (!totals.loads)
        return false;
    LoadTotals sums = {all, topology, totals.loads + devices};
    *bounds = (JobBounds){0};
    (job->settings->steps.count ? bound_listed_steps : bound_stages)(&totals, job, bounds);
    for (JobStep *step = job->steps.items; step < job->steps.items + job->steps.count; step++) {
        bound_step((LoadTotals){all, topology, totals.loads}, step, sums.loads);
        *network_bytes += step->network_bytes;
    }
    bounds->resources = compute_bounds_and_reset(&sums);
    bounds->nonblocking = fmax(bounds->nonblocking, bounds_nonblocking(bounds->resources));
    bounds->ideal = fmax(fmax(bounds->ideal, bounds->resources.uplinks), bounds->nonblocking);
    free(totals.loads);
    return true;
}
