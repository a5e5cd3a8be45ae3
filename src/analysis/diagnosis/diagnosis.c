#include "analysis/diagnosis/diagnosis.h"

#include "config/scenario/keys.h"
#include "net/nic/slow_nic.h"
#include "workload/flows/ideal_fct.h"

/* A flow that is given by duration has no size if it stopped early, so its ideal time is computed
 * from the bytes that it delivered. */
static double ideal_of_flow(const Transport *transport, const FlowRecord *flow, uint32_t index)
{
    if (!flow->delivered)
        return seconds_of(flow->base_rtt);
    return seconds_of(flow->delivered == flow->size
                          ? flow->ideal
                          : ideal_fct_compute(transport, index, flow->delivered));
}

static TrafficEntry entry_of_flow(const Diagnosis *diagnosis, uint32_t index)
{
    const Results *results = &diagnosis->sim->results;
    const FlowRecord *flow = &results->flows.items[index];
    bool is_finished = flow->finish != NEVER;
    Span span = {min_i64(flow->start, results->end), is_finished ? flow->finish : results->end};
    return (TrafficEntry){flow->name,
                          .first_queue_pair = index,
                          .end_queue_pair = index + 1,
                          .first_part = index,
                          .end_part = index + 1,
                          .span = span,
                          .ideal = ideal_of_flow(diagnosis->transport, flow, index),
                          .is_finished = is_finished};
}

/* The most that any rank has computed so far, less what a slow GPU added. */
static double compute_so_far(const Graph *graph, Time end)
{
    Time most = 0;
    for (const Rank *rank = graph->ranks; rank < graph->ranks + graph->rank_count; rank++)
        most = max_i64(most, rank->computed - rank->overrun +
                                 (rank->computing ? max_i64(end - rank->computed_until, 0) : 0));
    return seconds_of(most);
}

static TrafficEntry entry_of_job(const Diagnosis *diagnosis, size_t index)
{
    const Results *results = &diagnosis->sim->results;
    const Job *job = &diagnosis->sim->workload.jobs.jobs.items[index];
    const JobRecord *record = &results->jobs.items[index];
    bool is_finished = record->finished == job->graph.iterations;
    double done = (double)record->finished;
    TrafficEntry entry = {
        job->settings->name,
        job,
        job->first_queue_pair,
        job->end_queue_pair,
        record_part_of_step(diagnosis->record, index, 0),
        record_part_of_step(diagnosis->record, index, job->steps.count),
        {min_i64(job->graph.start, results->end), is_finished ? record->end : results->end},
        .compute =
            is_finished ? done * record->bounds.compute : compute_so_far(&job->graph, results->end),
        .is_finished = is_finished};
    for (size_t i = 0; !is_finished && i < job->steps.count; i++)
        if (!job->steps.items[i].settings.overlap)
            entry.ideal += diagnosis->record->done[entry.first_part + i] *
                           bounds_nonblocking(job->steps.items[i].bounds);
    entry.ideal = fmax(entry.ideal + entry.compute, done * record->bounds.nonblocking);
    return entry;
}

static uint32_t first_to_fail(const Transport *transport, const TrafficEntry *traffic)
{
    uint32_t first = NO_INDEX;
    for (uint32_t i = traffic->first_queue_pair;
         !traffic->is_finished && i < traffic->end_queue_pair; i++)
        if (transport->senders[i].state == SENDER_FAILED &&
            (first == NO_INDEX ||
             transport->losses[i].stuck_since < transport->losses[first].stuck_since))
            first = i;
    return first;
}

bool diagnosis_init(Diagnosis *diagnosis, const Simulator *sim, Findings *findings)
{
    const Results *results = &sim->results;
    size_t flows = results->flows.count, count = flows + results->jobs.count;
    *diagnosis = (Diagnosis){
        sim,
        &sim->topology.fabric,
        &sim->workload.transport,
        &sim->record,
        findings,
        .entries = {arena_array(&findings->arena, TrafficEntry, count), count},
        .reported_drops = arena_array(&findings->arena, uint16_t, sim->record.activity.count)};
    if (!network_view_init(&diagnosis->view, sim, &findings->arena) || findings->arena.failed)
        return false;
    for (size_t i = 0; i < count; i++) {
        TrafficEntry *entry = &diagnosis->entries.items[i];
        *entry =
            i < flows ? entry_of_flow(diagnosis, (uint32_t)i) : entry_of_job(diagnosis, i - flows);
        entry->elapsed = seconds_of(entry->span.to - entry->span.from);
        entry->blocked = entry->stalled = traffic_entry_delay(entry);
        entry->failed_queue_pair = first_to_fail(diagnosis->transport, entry);
    }
    return true;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    network_view_free(&diagnosis->view);
}

void diagnosis_view_state(Diagnosis *diagnosis, uint32_t state)
{
    diagnosis->findings->failed |=
        !network_view_set(&diagnosis->view, &diagnosis->record->states.items[state]);
}

double diagnosis_paused_by(const PortActivity *row, uint32_t root, Span span)
{
    const PauseHistory *pauses = &row->pauses;
    Span all = {pauses->first_start, pauses->last_end},
         longest = {pauses->longest_start, pauses->longest_start + pauses->longest};
    if (!pauses->paused)
        return 0;
    return fmax(pauses->longest_cause.root == root ? overlap_seconds(longest, span) : 0,
                pauses->main_root == root
                    ? overlap_seconds(all, span) * (double)pauses->main_root_lead /
                          (double)(all.to - all.from)
                    : 0);
}

double diagnosis_stalled_seconds(const Diagnosis *diagnosis, uint32_t port, Span span)
{
    const Record *record = diagnosis->record;
    const Nic *nic = diagnosis_locate_port(diagnosis, port).nic;
    double seconds = 0;
    for (size_t i = 0; nic && nic->slow && nic->slow->stalls.count && i < record->intervals.count;
         i++) {
        const Interval *interval = &record->intervals.items[i];
        const NetworkState *state = &record->states.items[interval->state];
        for (size_t n = 0; n < state->conditions.count; n++)
            if (state->conditions.items[n].port == port && state->conditions.items[n].is_stalled)
                seconds += overlap_seconds(interval->span, span);
    }
    return seconds;
}

const char *diagnosis_traffic_name(const Diagnosis *diagnosis, const TrafficEntry *traffic)
{
    uint32_t queue_pair = traffic->first_queue_pair;
    const Flow *flows = diagnosis->sim->workload.flows.list.items;
    const Device *devices = diagnosis->fabric->devices;
    return traffic->job ? findings_format(diagnosis->findings, "job %s", traffic->name)
                        : findings_format(diagnosis->findings, "flow %s (%s to %s)", traffic->name,
                                          devices[flows[queue_pair].from].name,
                                          devices[flows[queue_pair].to].name);
}

const char *diagnosis_step_name(const Diagnosis *diagnosis, const TrafficEntry *traffic,
                                size_t step)
{
    const Job *job = traffic->job;
    Findings *findings = diagnosis->findings;
    if (!job)
        return diagnosis_traffic_name(diagnosis, traffic);
    const StepSettings *settings = &job->steps.items[step].settings;
    const char *place =
        job->settings->steps.count > 1 ? findings_format(findings, "step %zu", step + 1) : "";
    if (settings->group != PARALLEL_ALL)
        place = findings_format(findings, "%s%s%s parallelism", place, *place ? ", " : "",
                                group_names[settings->group]);
    return findings_format(findings, "the %s of job %s%s%s%s",
                           collective_names[settings->collective], traffic->name,
                           *place ? " (" : "", place, *place ? ")" : "");
}

json_t *diagnosis_add_finding(const Diagnosis *diagnosis, const TrafficEntry *traffic,
                              Finding finding, const char *text)
{
    finding.span = traffic->span;
    json_t *json = findings_add(diagnosis->findings, finding, text);
    findings_set(diagnosis->findings, json, "traffic", json_string(traffic->name));
    return json;
}

bool diagnosis_marks_at(const Diagnosis *diagnosis, uint32_t port, unsigned priority, Time time)
{
    FabricPort then =
        config_epochs_port_at(&diagnosis->sim->topology.epochs, diagnosis->fabric, port, time);
    return port_ecn(&then, priority)->priorities >> priority & 1;
}

const char *diagnosis_queue_advice(const Diagnosis *diagnosis, bool is_marked)
{
    bool has_cc = false, heeds_marks = false;
    for (uint32_t i = 0; i < diagnosis->transport->count && !heeds_marks; i++) {
        QueuePairView view = queue_pair_view(diagnosis->transport, i);
        has_cc |= view.cc_title != NULL;
        heeds_marks = view.reacts_to_marks;
    }
    return !has_cc ? "Give the senders congestion control (cc.algorithm)"
           : !heeds_marks
               ? "Have the senders' congestion control aim for a shorter queue (the keys of cc)"
           : is_marked ? "Mark sooner (ecn.kmin, ecn.kmax)"
                       : "Slow the senders with ECN (ecn.enabled, ecn.priorities)";
}

PortLocation diagnosis_locate_port(const Diagnosis *diagnosis, uint32_t port)
{
    const Network *network = &diagnosis->sim->network;
    uint32_t device = diagnosis->fabric->ports[port].device,
             node = fabric_node_of(diagnosis->fabric, device);
    const Ports *ports = network_ports(network, node);
    const Switch *sw = network_switch_of(network, device);
    return (PortLocation){ports, port - ports->first, sw,
                          sw ? NULL : &network->hosts[node].nics[port - ports->first]};
}

const DeviceSettings *diagnosis_settings_at(const Diagnosis *diagnosis, uint32_t port, Time time)
{
    return config_epochs_port_at(&diagnosis->sim->topology.epochs, diagnosis->fabric, port, time)
        .settings;
}
