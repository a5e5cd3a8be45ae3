#include "analysis/explanation/flow_explanation.h"

#include "analysis/explanation/explanation_text.h"
#include "analysis/explanation/queue_sharers.h"
#include "net/transport/queue_pair_view.h"
#include "run/port_readings.h"
#include "run/results/json.h"

#include <stdlib.h>

typedef struct Rerun {
    Simulator *sim;
    StoredFlow stored;
    const FlowRecord *record;
    double *paused_before, *paused_after; /* by row of the ports */
    ARRAY(uint32_t) path; /* the egress ports of the last packet, from the receiver back */
} Rerun;

static bool run_to(Simulator *sim, Time until, double *paused, Error *error)
{
    while (sim->now < until && simulator_step(sim, until))
        continue;
    return port_readings_read(sim, "paused_s", paused, error);
}

static bool rerun_flow(Rerun *rerun, Error *error)
{
    Simulator *sim = rerun->sim;
    StoredFlow stored = rerun->stored;
    rerun->paused_before = arena_array(&sim->results.arena, double, sim->results.ports.count);
    rerun->paused_after = arena_array(&sim->results.arena, double, sim->results.ports.count);
    if (sim->results.arena.failed)
        return fail_memory(error);
    if (!run_to(sim, stored.start, rerun->paused_before, error) ||
        !run_to(sim, stored.until + NANOSECOND, rerun->paused_after, error) ||
        !simulator_finish(sim, error))
        return false;
    rerun->record = &sim->results.flows.items[stored.row];
    if (stored.is_finished && llabs(rerun->record->finish - stored.until) >= NANOSECOND)
        return fail_input(error,
                          "flow %u does not end when it did in the stored run, which another "
                          "version or plug-in made; run the scenario again, and explain that",
                          stored.row);
    const FlowTrace *trace = &sim->flow_trace;
    const Journey *last = &trace->flows.items->last;
    /* If no packet has arrived, this is as far as any has come. */
    for (uint32_t hop = last->hop_count ? last->hop : (uint32_t)trace->hops.count - 1;
         hop != NO_INDEX; hop = trace->hops.items[hop].previous)
        if (!array_push(&rerun->path, trace->hops.items[hop].port))
            return fail_memory(error);
    return true;
}

static double paused_at(const Rerun *rerun, uint32_t port)
{
    const Results *results = &rerun->sim->results;
    size_t row = 0;
    while (results->ports.items[row].name.port != port ||
           results->ports.items[row].name.priority != rerun->record->priority)
        row++;
    return rerun->paused_after[row] - rerun->paused_before[row];
}

static const PortWaits *waits_at(const Rerun *rerun, uint32_t port)
{
    const PortWaits *waits = rerun->sim->flow_trace.waits.items;
    while (waits->port != port)
        waits++;
    return waits;
}

/* The time that the NIC needs for the packets before the last. */
static double sending_seconds(const Rerun *rerun)
{
    const Transport *transport = &rerun->sim->workload.transport;
    DataPorts ports = transport_data_ports(transport, transport->routes, rerun->stored.row);
    Bytes mtu = transport->senders[rerun->stored.row].mtu,
          before_last = max_i64(rerun->record->delivered - 1, 0) / mtu * mtu;
    return seconds_at((double)write_wire_bytes(&transport->framing, before_last, mtu),
                      transport->routes->fabric->ports[ports.items[0]].rate) /
           ports.count;
}

static json_t *path_json(const Rerun *rerun)
{
    const Journey *last = &rerun->sim->flow_trace.flows.items->last;
    json_t *path = json_array();
    for (size_t hop = 0; hop < rerun->path.count; hop++) {
        uint32_t port = rerun->path.items[rerun->path.count - 1 - hop];
        PortName name = network_port_name(&rerun->sim->network, port, UNSET);
        const PortWaits *waits = waits_at(rerun, port);
        double wait =
            !last->hop_count ? NAN
            : !hop ? fmax(seconds_of(last->sent - rerun->record->start) - sending_seconds(rerun), 0)
            : hop < MAX_JOURNEY_HOPS ? last->waits_s[hop]
                                     : 0;
        json_array_append_new(
            path, json_pack("{ss ss sI so so so sf}", "from", name.node, "to", name.peer, "port",
                            (json_int_t)port, "wait_s", real_or_null(round(wait * 1e12) / 1e12),
                            "mean_wait_s",
                            real_or_null(hop ? waits->total_s / (double)waits->packets : NAN),
                            "max_wait_s", real_or_null(hop ? seconds_of(waits->longest) : NAN),
                            "paused_s", paused_at(rerun, port)));
    }
    return path;
}

static bool has_crossed(const Rerun *rerun, int64_t port)
{
    uint32_t index;
    return index_map_find(&rerun->sim->flow_trace.waits_of,
                          (uint64_t)rerun->stored.row << 32 | (uint64_t)port, &index);
}

/* Finds the queue at which the chains of pauses began that stopped the flow for longest. */
static json_t *pause_root_json(const Rerun *rerun)
{
    Simulator *sim = rerun->sim;
    const PauseRow *rows = sim->results.pauses.items;
    Time *by_root = arena_array(&sim->results.arena, Time, sim->topology.fabric.port_count);
    int64_t worst = UNSET;
    for (size_t i = 0; by_root && i < sim->results.pauses.count; i++) {
        Time overlap =
            min_i64(rows[i].end, rerun->stored.until) - max_i64(rows[i].start, rerun->stored.start);
        if (overlap <= 0 || rows[i].name.priority != rerun->record->priority ||
            !has_crossed(rerun, rows[i].name.port))
            continue;
        const PauseRow *root = &rows[i];
        while (root->cause_pause != UNSET && &rows[root->cause_pause] < root)
            root = &rows[root->cause_pause];
        if (root->cause_port == UNSET)
            continue;
        by_root[root->cause_port] += overlap;
        worst =
            worst == UNSET || by_root[root->cause_port] > by_root[worst] ? root->cause_port : worst;
    }
    if (worst == UNSET)
        return by_root ? json_null() : NULL;
    PortName name = network_port_name(&sim->network, (uint32_t)worst, UNSET);
    return json_pack("{ss ss sb}", "from", name.node, "to", name.peer, "is_on_path",
                     has_crossed(rerun, worst));
}

static json_t *sender_json(const Rerun *rerun)
{
    const Transport *transport = &rerun->sim->workload.transport;
    const TracedFlow *traced = rerun->sim->flow_trace.flows.items;
    uint32_t row = rerun->stored.row;
    return json_pack("{ss? sf so sI sI sI sf}", "cc", queue_pair_view(transport, row).cc_title,
                     "throttled_s", transport->throttles[row].seconds, "lowest_rate_Gbps",
                     real_or_null(traced->lowest_gbps), "marks", (json_int_t)traced->marks,
                     "resends", (json_int_t)transport->losses[row].resent, "timeouts",
                     (json_int_t)transport->losses[row].timeouts, "timeout_s",
                     seconds_of(transport->losses[row].waited));
}

/* Returns the queue in which the flow's packets waited longest in all, or NULL if none waited. */
static const PortWaits *find_worst_queue(const FlowTrace *trace)
{
    const PortWaits *worst = NULL;
    for (size_t i = 0; i < trace->waits.count; i++)
        if (trace->waits.items[i].total_s > (worst ? worst->total_s : 0))
            worst = &trace->waits.items[i];
    return worst;
}

static json_t *flow_json(const Rerun *rerun)
{
    const FlowRecord *flow = rerun->record;
    const FlowTrace *trace = &rerun->sim->flow_trace;
    const Journey *last = &trace->flows.items->last;
    bool is_finished = rerun->stored.is_finished;
    int paths = 0;
    for (size_t i = 0; i < trace->hops.count; i++)
        paths += fabric_peer_device(trace->network->fabric, trace->hops.items[i].port) <
                 trace->network->fabric->endpoints;
    return json_pack(
        "{sI ss ss ss ss sI sf so so so sf so si so so so}", "flow", (json_int_t)rerun->stored.row,
        "name", flow->name, "from", flow->from_node, "to", flow->to_node, "state", flow->state,
        "delivered_bytes", (json_int_t)flow->delivered, "start_s", seconds_of(flow->start), "fct_s",
        real_or_null(is_finished ? seconds_of(flow->fct) : NAN), "ideal_s",
        real_or_null(is_finished ? seconds_of(flow->ideal) : NAN), "slowdown",
        real_or_null(flow->slowdown), "sending_s", sending_seconds(rerun), "ack_s",
        real_or_null(is_finished ? seconds_of(max_i64(flow->finish - last->arrived, 0)) : NAN),
        "paths", paths, "path", path_json(rerun), "sender", sender_json(rerun), "pause_root",
        pause_root_json(rerun));
}

static json_t *measure(const Scenario *scenario, StoredFlow stored, PortWaits *worst, Error *error)
{
    Rerun rerun = {simulator_create(scenario, (EngineOptions){0}, error), stored};
    json_t *explanation = NULL;
    if (rerun.sim && rerun_flow(&rerun, error)) {
        const PortWaits *found = find_worst_queue(&rerun.sim->flow_trace);
        *worst = found ? *found : (PortWaits){0};
        explanation = flow_json(&rerun);
        if (!explanation)
            (void)fail_memory(error);
    }
    free(rerun.path.items);
    simulator_free(rerun.sim);
    return explanation;
}

json_t *flow_explain(RawConfig *raw, StoredFlow flow, Error *error)
{
    char setting[64];
    snprintf(setting, sizeof setting, "trace.flows=[%u]", flow.row);
    Scenario scenario = {0};
    PortWaits worst = {0};
    json_t *explanation = raw_config_set(raw, setting, error) &&
                                  raw_config_set(raw, "trace.flow_rows=1", error) &&
                                  scenario_resolve(&scenario, raw, error)
                              ? measure(&scenario, flow, &worst, error)
                              : NULL;
    /* Which queue was the worst is known only afterwards, so it takes a second run to see who else
     * was in it. */
    json_t *queue = !explanation    ? NULL
                    : worst.packets ? queue_sharers_json(&scenario, worst, error)
                                    : json_null();
    scenario_free(&scenario);
    if (queue && ((!json_object_set_new(explanation, "worst_queue", queue) &&
                   !json_object_set_new(explanation, "text", explanation_text(explanation))) ||
                  fail_memory(error)))
        return explanation;
    json_decref(explanation);
    return NULL;
}
