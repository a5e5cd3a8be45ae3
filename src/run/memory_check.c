#include "run/memory_check.h"

#include "config/topology/memory_estimate.h"
#include "net/link/ports.h"
#include "net/transport/queue_pair_view.h"

#include <math.h>
#include <stdlib.h>

/* The run's file is built in memory, and holds the traces again, compressed. */
#define STORED_TRACE_SHARE 0.25

/* What is expected on the link that leaves a port. */
typedef struct LinkLoad {
    double busy_seconds; /* of its delay; more than all of it if it is oversubscribed */
    double packets;
} LinkLoad;

typedef struct Path {
    double delay_seconds;
    Rate slowest;
} Path;

static double delay_seconds(const Fabric *fabric, uint32_t port)
{
    return seconds_of(link_packet_delay(fabric, port));
}

static uint32_t next_port(const Transport *transport, uint32_t queue_pair, uint32_t port)
{
    return routes_next_port(transport->routes, port, transport->senders[queue_pair].to,
                            transport_hash_key(transport, queue_pair, false));
}

/* The transport's routes are those with no fault, so the path has no loop. */
static Path measure_path(const Transport *transport, uint32_t queue_pair)
{
    const Fabric *fabric = transport->routes->fabric;
    Path path = {.slowest = transport->senders[queue_pair].cc.max_rate};
    for (uint32_t port = transport_data_port(transport, queue_pair); port != NO_PORT;
         port = next_port(transport, queue_pair, port)) {
        path.delay_seconds += delay_seconds(fabric, port);
        path.slowest = min_i64(path.slowest, fabric->ports[port].rate);
    }
    return path;
}

/* A queue pair fills its path at the path's slowest rate, unless it has fewer than that many
 * `bytes` to send, or the run stops sooner. Each hop holds its share of the path's delay. */
static void add_queue_pair(LinkLoad *loads, const Transport *transport, uint32_t queue_pair,
                           double bytes, double run_seconds)
{
    const Fabric *fabric = transport->routes->fabric;
    const Sender *sender = &transport->senders[queue_pair];
    uint32_t first = transport_data_port(transport, queue_pair);
    Path path = measure_path(transport, queue_pair);
    Bytes window = queue_pair_view(transport, queue_pair).most_in_flight;
    bytes = window ? fmin(bytes, (double)window) : bytes;
    double wire_bytes =
               (double)(data_frame_bytes(&fabric->framing, sender->mtu) + fabric->framing.gap),
           per_second = (double)path.slowest / 8 / wire_bytes,
           data = fmin(ceil(bytes / sender->mtu), per_second * path.delay_seconds),
           acks = data / (double)fabric->ports[first].settings->nic.ack_every,
           sent = fmin(ceil(bytes / sender->mtu), per_second * run_seconds);
    for (uint32_t port = first; port != NO_PORT && path.delay_seconds > 0;
         port = next_port(transport, queue_pair, port)) {
        double share = delay_seconds(fabric, port) / path.delay_seconds;
        loads[port].packets += share * fmin(data + acks, sent);
        loads[port].busy_seconds +=
            share * seconds_at(fmin(data, sent) * wire_bytes, fabric->ports[port].rate);
    }
}

/* Returns the packets that the traffic can have on the links at once, or NAN if memory ran out. */
static double expected_packets(const Workload *workload, Time stop)
{
    const Transport *transport = &workload->transport;
    const Fabric *fabric = transport->routes->fabric;
    LinkLoad *loads = calloc(fabric->port_count, sizeof *loads);
    if (!loads)
        return NAN;
    size_t flows = workload->flows.list.count;
    double run_seconds =
               stop == UNSET ? INFINITY : seconds_of(max_i64(stop - workload->first_start, 0)),
           job_bytes = workload->planned_bytes, job_senders = 0;
    for (uint32_t i = 0; i < flows; i++) {
        const Flow *flow = &workload->flows.list.items[i];
        job_bytes -= (double)max_i64(flow->size, 0);
        if (flow->size != UNSET)
            add_queue_pair(loads, transport, i, (double)flow->size, run_seconds);
        else
            add_queue_pair(
                loads, transport, i, INFINITY,
                fmin(run_seconds, seconds_of(workload->flows.entries[flow->entry].duration)));
    }
    for (size_t i = flows; i < transport->count; i++)
        job_senders += !transport->senders[i].is_control;
    for (uint32_t i = (uint32_t)flows; i < transport->count; i++)
        if (!transport->senders[i].is_control)
            add_queue_pair(loads, transport, i, job_bytes / job_senders, run_seconds);
    double packets = 0;
    for (uint32_t port = 0; port < fabric->port_count; port++)
        packets +=
            loads[port].packets * fmin(1, delay_seconds(fabric, port) / loads[port].busy_seconds);
    free(loads);
    return packets;
}

/* The packets that the links would hold if all were full of the shortest frames. */
static double most_packets(const Fabric *fabric)
{
    double bits = 0;
    for (uint32_t port = 0; port < fabric->port_count; port++)
        bits += (double)fabric->ports[port].rate * delay_seconds(fabric, port);
    return bits / 8 / (double)shortest_wire_bytes(&fabric->framing);
}

bool memory_check_run(const Scenario *scenario, const Fabric *fabric, const Workload *workload,
                      double trace_bytes, Error *error)
{
    double flows = (double)workload->flows.list.count;
    MemoryEstimate estimate = {.flows = flows,
                               .job_queue_pairs = workload->transport.count - flows,
                               .packets = most_packets(fabric),
                               .other_bytes = trace_bytes * (1 + STORED_TRACE_SHARE)};
    /* Following every path takes time, which nearly all runs can be spared. */
    if (memory_estimate_check(fabric, estimate, error))
        return true;
    estimate.packets = expected_packets(workload, scenario->settings.stop);
    if (isnan(estimate.packets))
        return fail_memory(error);
    if (memory_estimate_check(fabric, estimate, error))
        return true;
    value_locate(scenario_key(scenario, "topology"), true, error);
    return false;
}
