#include "apps/web/live/live_sampler.h"

#include "net/switch/pfc_watchdog.h"
#include "run/results/json.h"

typedef struct PortTotals {
    int64_t bytes;
    Time paused;
} PortTotals;

/* The fullest egress or ingress buffer, and its thresholds: kmin and kmax for egress, and the XOFF
 * threshold as `high` for ingress. */
typedef struct FullestBuffer {
    uint32_t port;
    Bytes bytes, low, high;
} FullestBuffer;

bool live_sampler_init(LiveSampler *sampler, Session *session)
{
    *sampler = (LiveSampler){
        0, arena_array(&session->arena, PortTotals, session->graph.fabric->port_count),
        arena_array(&session->arena, LinkSample, 2 * session->graph.edges.count)};
    return !session->arena.failed;
}

/* Updates the fullest buffers with this port's, and returns the depth of its deepest egress
 * queue. */
static double read_buffers(const Switch *sw, uint32_t port, FullestBuffer *egress,
                           FullestBuffer *ingress)
{
    const EcnSettings *ecn = &ports_in_fabric(&sw->ports, port)->settings->ecn;
    double deepest = 0;
    FOR_EACH_BIT(priority, sw->ports.config->traffic) {
        Bytes depth = sw->egress[priority][port].gauge.depth;
        const Ingress *in = &sw->ingress[priority][port];
        bool marks = ecn->priorities >> priority & 1;
        deepest = fmax(deepest, (double)depth);
        if (depth > egress->bytes)
            *egress = (FullestBuffer){sw->ports.first + port, depth, marks ? ecn->kmin : UNSET,
                                      marks ? ecn->kmax : UNSET};
        if (ingress_bytes(in) > ingress->bytes)
            *ingress = (FullestBuffer){
                ports_in_fabric(&sw->ports, port)->peer, ingress_bytes(in), UNSET,
                in->is_lossless ? threshold_at(in->threshold, sw->pool.free) : UNSET};
    }
    return deepest;
}

static json_t *fullest_json(Arena *arena, const Fabric *fabric, FullestBuffer fullest)
{
    return json_pack("{ss sI so so}", "name",
                     fullest.bytes > 0 ? fabric_graph_port_name(arena, fabric, fullest.port) : "",
                     "bytes", (json_int_t)max_i64(fullest.bytes, 0), "low",
                     integer_or_null(fullest.low), "high", integer_or_null(fullest.high));
}

static double iteration_seconds(const Job *job)
{
    size_t done = (size_t)graph_iterations_done(&job->graph);
    return done ? seconds_of(job->graph.ends[done - 1] - job->settings->start) / (double)done : NAN;
}

/* Returns how long an entry of `flows` took, or NAN if it has not finished. */
static double entry_seconds(const Workload *workload, size_t entry)
{
    Time first = NEVER, last = 0;
    for (const Flow *flow = workload->flows.list.items;
         flow < workload->flows.list.items + workload->flows.list.count && flow->entry <= entry &&
         last != NEVER;
         flow++)
        if (flow->entry == entry) {
            first = min_i64(first, flow->start);
            last = max_i64(last, flow->finish);
        }
    return first < last && last != NEVER ? seconds_of(last - first) : NAN;
}

static json_t *goodput_json(LiveSampler *sampler, const Simulator *sim, double seconds)
{
    const Workload *workload = &sim->workload;
    const Settings *settings = &sim->scenario->settings;
    size_t jobs = settings->jobs.count;
    double delivered[MAX_GOODPUT_ENTRIES] = {0};
    for (size_t i = 0; i < jobs && i < MAX_GOODPUT_ENTRIES; i++)
        for (uint32_t pair = workload->jobs.jobs.items[i].first_queue_pair;
             pair < workload->jobs.jobs.items[i].end_queue_pair; pair++)
            delivered[i] += workload->transport.senders[pair].is_control
                                ? 0
                                : (double)workload->transport.receivers[pair].delivered;
    for (size_t i = 0; i < workload->flows.list.count &&
                       jobs + workload->flows.list.items[i].entry < MAX_GOODPUT_ENTRIES;
         i++)
        delivered[jobs + workload->flows.list.items[i].entry] +=
            (double)workload->transport.receivers[i].delivered;
    json_t *list = json_array();
    for (size_t i = 0; i < jobs + settings->flows.count && i < MAX_GOODPUT_ENTRIES; i++) {
        list = append_or_fail(
            list,
            json_pack("{ss so so}", "name",
                      i < jobs ? settings->jobs.items[i].name
                               : settings->flows.items[i - jobs].name,
                      "Gbps", real_or_null(8e-9 * (delivered[i] - sampler->delivered[i]) / seconds),
                      i < jobs ? "iteration_s" : "completion_s",
                      real_or_null(i < jobs ? iteration_seconds(&workload->jobs.jobs.items[i])
                                            : entry_seconds(workload, i - jobs))));
        sampler->delivered[i] = delivered[i];
    }
    return list;
}

json_t *live_sampler_read(LiveSampler *sampler, const Session *session)
{
    const Simulator *sim = session->simulation.sim;
    const Network *network = &sim->network;
    const Fabric *fabric = network->fabric;
    double seconds = seconds_of(sim->now - sampler->time);
    FullestBuffer egress = {0, UNSET, UNSET, UNSET}, ingress = egress;
    int64_t drops = 0, trims = 0, pauses = 0, paused_ports = 0;
    for (uint32_t index = 0; index < fabric->port_count; index++) {
        uint32_t device = fabric->ports[index].device;
        const Ports *ports = network_ports(network, fabric_node_of(fabric, device));
        const Switch *sw = network_switch_of(network, device);
        uint32_t port = index - ports->first;
        PortTotals totals = {0, ports_time_paused(ports, port, sim->now)},
                   *previous = &sampler->totals[index];
        FOR_EACH_BIT(priority, network->rules.in_use) {
            totals.bytes += ports->tx_queues[priority][port].tx_bytes;
            const Counters *counters = ports_counters(ports, port, priority);
            drops += counters->drops;
            trims += counters->trims;
            pauses += counters->pauses;
        }
        paused_ports += totals.paused > previous->paused;
        fabric_graph_add_sample(&session->graph, sampler->directions, index,
                                (LinkSample){seconds_at((double)(totals.bytes - previous->bytes),
                                                        fabric->ports[index].rate) /
                                                 seconds,
                                             seconds_of(totals.paused - previous->paused) / seconds,
                                             sw ? read_buffers(sw, port, &egress, &ingress) : 0});
        *previous = totals;
    }
    sampler->time = sim->now;
    Arena arena = {0};
    // clang-format off
    json_t *sample = json_pack("{sf so so so so sI sI sI sI}",
                               "time", seconds_of(sim->now),
                               "frame", fabric_graph_frame_json(&session->graph,
                                                                sampler->directions),
                               "egress", fullest_json(&arena, fabric, egress),
                               "ingress", fullest_json(&arena, fabric, ingress),
                               "goodput", goodput_json(sampler, sim, seconds),
                               "drops", (json_int_t)drops,
                               "trims", (json_int_t)trims,
                               "pauses", (json_int_t)pauses,
                               "paused_ports", (json_int_t)paused_ports);
    // clang-format on
    arena_free(&arena);
    return sample;
}

/* Lists the directions on which a PFC watchdog is discarding packets. */
static json_t *discarding_json(const Session *session)
{
    const Network *network = &session->simulation.sim->network;
    json_t *directions = json_array();
    for (const Switch *sw = network->switches; sw < network->switches + network->fabric->switches;
         sw++)
        FOR_EACH_BIT(priority, sw->has_watchdog ? network->rules.traffic : 0)
            for (uint32_t port = 0; port < sw->ports.count; port++)
                if (sw->watchdogs[priority][port].discards)
                    directions = append_or_fail(
                        directions,
                        json_integer(session->graph.direction_of[sw->ports.first + port]));
    return directions;
}

static json_t *controls_json(const DeviceSettings *settings)
{
    const PfcSettings *pfc = &settings->pfc;
    // clang-format off
    return json_pack("{sb sI sI sf sb so so so}",
                     "ecn", settings->ecn.enabled,
                     "kmin", (json_int_t)settings->ecn.kmin,
                     "kmax", (json_int_t)settings->ecn.kmax,
                     "pmax", settings->ecn.pmax,
                     "pfc", pfc->enabled,
                     "alpha", real_or_null(pfc->xoff == UNSET ? pfc->alpha : NAN),
                     "xoff", integer_or_null(pfc->xoff),
                     "watchdog", real_or_null(pfc->watchdog.detect == UNSET ? NAN : seconds_of(pfc->watchdog.detect)));
    // clang-format on
}

json_t *live_sampler_conditions_json(const Session *session)
{
    const FabricGraph *graph = &session->graph;
    const Deadlocks *deadlocks = &session->simulation.sim->termination.deadlocks;
    json_t *cycle = json_array();
    for (size_t i = 0; deadlocks->is_active && i < deadlocks->latest.queues.count; i++) {
        uint32_t port = deadlocks->latest.queues.items[i].port;
        cycle = append_or_fail(
            cycle, json_pack("{ss sI}", "node",
                             graph->fabric->devices[graph->fabric->ports[port].device].name, "lane",
                             (json_int_t)graph->direction_of[port]));
    }
    return json_pack("{sf so so so so}", "time", seconds_of(session_apply_time(session)), "faults",
                     fabric_graph_faults_json(graph, &session->simulation.sim->topology.faults),
                     "discarding", discarding_json(session), "settings",
                     controls_json(session_switch_settings(session)), "cycle", cycle);
}

AckWait live_sampler_ack_wait(const Session *session, Time patience)
{
    const Simulator *sim = session->simulation.sim;
    const Network *network = &sim->network;
    AckWait wait = {.until = NEVER};
    if (sim->termination.has_ended || sim->termination.deadlocks.is_active)
        return wait;
    for (const Host *host = network->hosts; host < network->hosts + network->fabric->hosts; host++)
        for (size_t i = 0; i < host->active_senders.count; i++) {
            const Sender *sender = &host->transport->senders[host->active_senders.items[i]];
            if (sender->deadline == NEVER || sender->state != SENDER_IDLE ||
                sim->now - sender->last_send < patience || sender->deadline - sim->now < patience ||
                host->ports.port[sender->port].paused >> sender->priority & 1)
                continue;
            wait.queue_pairs++;
            if (sender->deadline < wait.until) {
                wait.until = sender->deadline;
                wait.node =
                    network->fabric->devices[ports_in_fabric(&host->ports, sender->port)->device]
                        .name;
            }
        }
    return wait;
}
