#include "run/collect_results.h"

#include "net/transport/queue_pair_view.h"
#include "run/workload_results.h"

static NodeRow node_row(const Network *network, uint32_t index)
{
    static const char *const tiers[] = {"gpu", "leaf", "spine", "core"};
    const Device *device = &network->fabric->devices[index];
    const Switch *sw = network_switch_of(network, index);
    return (NodeRow){.name = device->name,
                     .tier = !sw && index >= network->fabric->gpus ? "storage"
                                                                   : tiers[device_tier(device)],
                     .id = device->id,
                     .server = index >= network->fabric->gpus
                                   ? UNSET
                                   : (int64_t)fabric_server_of(network->fabric, index),
                     .first_port = device->first_port,
                     .ports = device->port_count,
                     .buffer = sw ? sw->plan.total : UNSET,
                     .headroom = sw ? sw->plan.headroom : UNSET};
}

static PortRow port_row(const Network *network, uint32_t index, unsigned priority)
{
    const FabricPort *port = &network->fabric->ports[index];
    return (PortRow){.name = network_port_name(network, index, priority),
                     .peer_port = port->peer,
                     .rate_gbps = (double)port->rate / (double)GBPS,
                     .delay = port->delay,
                     .queue_p99 = NAN,
                     .kmin = UNSET,
                     .kmax = UNSET,
                     .headroom = UNSET,
                     .pause_threshold = UNSET};
}

bool collect_prepare(Results *results, const Network *network, const Workload *workload)
{
    const Fabric *fabric = network->fabric;
    size_t tx_queues =
        (size_t)fabric->port_count * (size_t)__builtin_popcount(network->rules.in_use);
    results->nodes.items = arena_array(&results->arena, NodeRow, fabric_device_count(fabric));
    results->ports.items = arena_array(&results->arena, PortRow, tx_queues);
    if (results->arena.failed)
        return false;
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++)
        results->nodes.items[results->nodes.count++] = node_row(network, device);
    for (uint32_t port = 0; port < fabric->port_count; port++)
        FOR_EACH_BIT(priority, network->rules.in_use)
            results->ports.items[results->ports.count++] = port_row(network, port, priority);
    return workload_results_prepare(results, workload);
}

/* Returns NULL for a NIC's port, which has no queue gauge. */
static QueueGauge *queue_gauge_of(const Network *network, PortName name)
{
    const Switch *sw = network_switch_of(network, network->fabric->ports[name.port].device);
    return sw ? &sw->egress[name.priority][name.port - sw->ports.first].gauge : NULL;
}

void collect_begin_measurement(Results *results, Network *network, const Workload *workload,
                               Time now)
{
    for (size_t i = 0; i < results->ports.count; i++) {
        QueueGauge *gauge = queue_gauge_of(network, results->ports.items[i].name);
        if (gauge)
            gauge_restart_histogram(gauge, now);
    }
    for (size_t i = 0; i < results->flows.count; i++)
        results->flows.items[i].delivered = workload->transport.receivers[i].delivered;
}

void collect_end_measurement(Results *results, Network *network, const Workload *workload,
                             const FastRun *fast, Span span)
{
    Span traffic = workload_results_span(workload, span.to);
    Time length = traffic.to - max_i64(traffic.from, span.from);
    for (size_t i = 0; length > 0 && i < results->ports.count; i++) {
        PortName name = results->ports.items[i].name;
        QueueGauge *gauge = queue_gauge_of(network, name);
        /* In a fast run, the queue's packets stand for the bytes that were skipped too. */
        double share = fast_run_sampled_share(fast, (uint32_t)name.port, (unsigned)name.priority);
        if (gauge)
            results->ports.items[i].queue_p99 =
                gauge_depth_exceeded_for(gauge, span.to, share * (double)length / 100);
    }
    for (size_t i = 0; i < results->flows.count; i++)
        results->flows.items[i].measured =
            workload->transport.receivers[i].delivered - results->flows.items[i].delivered;
}

static void read_port(PortRow *row, const Network *network, const ConfigEpochs *epochs, Time end)
{
    uint32_t device = network->fabric->ports[row->name.port].device;
    const Ports *ports = network_ports(network, fabric_node_of(network->fabric, device));
    uint32_t port = (uint32_t)row->name.port - ports->first;
    row->counters = ports_read_counters(ports, port, (unsigned)row->name.priority, end);
    const Switch *sw = network_switch_of(network, device);
    if (!sw)
        return;
    const Ingress *ingress = &sw->ingress[row->name.priority][port];
    row->counters.peak_queue_bytes = queue_gauge_of(network, row->name)->peak;
    row->counters.peak_ingress_bytes = ingress->peak;
    FabricPort at_peak = config_epochs_port_at(epochs, network->fabric, (uint32_t)row->name.port,
                                               ports->tx_queues[row->name.priority][port].peak_at);
    const EcnSettings *ecn = port_ecn(&at_peak, (unsigned)row->name.priority);
    if (ecn->priorities >> row->name.priority & 1) {
        row->kmin = ecn->kmin;
        row->kmax = ecn->kmax;
    }
    if (ingress->is_lossless) {
        row->headroom = ingress->headroom;
        row->pause_threshold = ingress->peak ? ingress->threshold_at_peak
                                             : threshold_at(ingress->threshold, sw->pool.size);
    }
}

static uint64_t compute_digest(const Results *results)
{
    uint64_t digest = hash_add(results->outcome, (uint64_t)results->end);
    for (size_t i = 0; i < results->ports.count; i++) {
        uint64_t words[sizeof(Counters) / sizeof(uint64_t)];
        memcpy(words, &results->ports.items[i].counters, sizeof words);
        for (size_t word = 0; word < COUNT_OF(words) - !results->ports.items[i].counters.trims;
             word++)
            digest = hash_add(digest, words[word]);
    }
    for (const FlowRecord *flow = results->flows.items;
         flow < results->flows.items + results->flows.count; flow++)
        digest = hash_add(hash_add(digest, (uint64_t)flow->finish), (uint64_t)flow->delivered);
    for (size_t i = 0; i < results->iterations.count; i++)
        digest = hash_add(digest, (uint64_t)results->iterations.items[i].end);
    return digest;
}

bool collect_finish(Results *results, const Network *network, const ConfigEpochs *epochs,
                    const Workload *workload)
{
    for (size_t i = 0; i < results->ports.count; i++)
        read_port(&results->ports.items[i], network, epochs, results->end);
    results->largest_window = UNSET;
    for (uint32_t i = 0; i < workload->transport.count; i++) {
        const Sender *sender = &workload->transport.senders[i];
        Bytes window = queue_pair_view(&workload->transport, i).fixed_window;
        if (window)
            results->largest_window = max_i64(results->largest_window, window);
        results->queue_pairs +=
            !sender->is_control && (sender->newest != NO_INDEX || sender->acked_bytes);
    }
    results->traffic = workload_results_span(workload, results->end);
    if (!workload_results_finish(results, workload))
        return false;
    results->digest = compute_digest(results);
    return true;
}
