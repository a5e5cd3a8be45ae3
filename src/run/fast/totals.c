/* Puts the bytes that a fast run skipped into the run's counters, and estimates its error. */
#include "run/fast/state.h"
#include "workload/communicators/connections.h"

#include <math.h>
#include <stdlib.h>

/* The error of skipped time that no difference between samples shows. It comes from ranks that are
 * taken to start a call together, and from calls that share NVLink. Where congestion control acts,
 * rare accidents to one queue pair add much more. Both were set from random scenarios, other than
 * those that validation/against_packets.c reports. */
#define HIDDEN_ERROR 0.03
#define THROTTLED_ERROR 0.2

static Bytes more_bytes(double total, double *counted)
{
    double more = fmax(round(total) - *counted, 0);
    *counted += more;
    return (Bytes)more;
}

static void count_priority(FastRun *run, unsigned priority, Time now)
{
    const Fabric *fabric = &run->parts.topology->fabric;
    const FastCalls *calls = &run->calls;
    const SkippedBytes *skipped = &calls->loads.skipped[priority];
    memset(skipped->under_way, 0, fabric->port_count * sizeof *skipped->under_way);
    for (size_t i = 0; i < calls->sharing.active.count; i++) {
        const Execution *execution = calls->sharing.active.items[i];
        if (execution->state == EXECUTION_SKIPPED && execution->profile->priority == priority)
            link_loads_add(skipped->under_way, execution->profile,
                           execution_skipped_share(execution, now));
    }
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        LinkLoad total = link_loads_of_port(&calls->loads, skipped, port);
        /* A priority that stays on NVLink has no queues. */
        if (total.wire_bytes == 0)
            continue;
        uint32_t node = fabric_node_of(fabric, fabric->ports[port].device);
        Ports *ports = run->parts.ports[node];
        ports->tx_queues[priority][port - ports->first].tx_bytes +=
            more_bytes(total.wire_bytes, &skipped->counted[port].wire_bytes);
        if (node < fabric->hosts)
            run->parts.hosts[node].nics[port - ports->first].acked_bytes +=
                more_bytes(total.payload, &skipped->counted[port].payload);
    }
}

void fast_run_count_bytes(FastRun *run, Time now)
{
    for (unsigned priority = 0; priority < PRIORITIES; priority++)
        if (run->calls.loads.skipped[priority].ended)
            count_priority(run, priority, now);
}

double fast_run_sampled_share(const FastRun *run, uint32_t port, unsigned priority)
{
    const LinkLoad *counted = run ? run->calls.loads.skipped[priority].counted : NULL;
    if (!counted || counted[port].wire_bytes == 0)
        return 1;
    const Fabric *fabric = &run->parts.topology->fabric;
    const Ports *ports = run->parts.ports[fabric_node_of(fabric, fabric->ports[port].device)];
    return 1 - counted[port].wire_bytes /
                   (double)ports->tx_queues[priority][port - ports->first].tx_bytes;
}

double fast_run_payload_done(const FastRun *run, size_t job)
{
    return run->calls.done[job];
}

/* Sets what each set of queue pairs has delivered to the payload of its calls that are done. */
static void add_skipped_payload(FastRun *run, Bytes *payload)
{
    Communicators *all = run->calls.communicators;
    for (const CallProfile *profile = run->calls.profiles.items;
         profile < run->calls.profiles.items + run->calls.profiles.count; profile++) {
        double whole = round(profile->done),
               done = fabs(profile->done - whole) < 1e-6 ? whole : profile->done;
        for (size_t i = 0; i < profile->sets.count; i++)
            payload[profile->sets.items[i].set] +=
                llround(done * (double)profile->sets.items[i].payload);
    }
    const Jobs *jobs = &run->parts.workload->jobs;
    for (size_t job = 0; job < jobs->jobs.count; job++)
        for (size_t index = jobs->jobs.items[job].first_set; index < jobs->jobs.items[job].end_set;
             index++) {
            const QueuePairSet *set = &all->queue_pair_sets.items[index];
            Bytes missing = payload[index];
            for (uint32_t i = 0; i < set->queue_pairs; i++)
                missing -= connections_payload_delivered(all, set->first_queue_pair + i);
            /* An unfinished portion has delivered more than the calls that are done. */
            if (missing < 0 && !run->jobs[job].has_ended)
                continue;
            for (uint32_t i = 0; i < set->queue_pairs; i++)
                connections_add_delivered(all, set->first_queue_pair + i,
                                          missing / set->queue_pairs +
                                              (i ? 0 : missing % set->queue_pairs));
        }
}

/* A job's error is that of its skipped calls, in the share of its time that is not compute. */
static double job_error(const FastRun *run, uint32_t index, Time now)
{
    const Job *job = &run->parts.workload->jobs.jobs.items[index];
    double skipped = 0, deviation = 0, throttled = 0;
    bool has_skipped_local_calls = false;
    for (const CallProfile *profile = run->calls.profiles.items;
         profile < run->calls.profiles.items + run->calls.profiles.count; profile++) {
        const Measurement *measurement = profile->measurement;
        has_skipped_local_calls |= profile->job == index && profile->has_skipped;
        if (profile->job == index && measurement && measurement->like == profile->call) {
            skipped += measurement->all_skipped;
            deviation += measurement_deviation(measurement);
            if (congestion_state_has_throttled(&run->calls.congestion, profile->communicator))
                throttled += measurement->all_skipped;
        }
    }
    double share =
        run->calls.done[index] > 0 ? 1 - run->calls.simulated[index] / run->calls.done[index] : 0;
    double relative =
        (skipped > 0 ? share * (2 * deviation + THROTTLED_ERROR * throttled) / skipped : 0) +
        HIDDEN_ERROR * fmax(share, has_skipped_local_calls);
    int64_t iterations = graph_iterations_done(&job->graph);
    Time end = iterations == job->graph.iterations ? job->graph.ends[iterations - 1] : now;
    double communication = seconds_of(end - job->graph.start) -
                           (double)iterations * run->parts.workload->bounds[index].compute;
    return end > 0 ? relative * fmax(communication, 0) / seconds_of(end) : 0;
}

FastFigures fast_run_finish(FastRun *run, Time now)
{
    const Workload *workload = run->parts.workload;
    double flows = 0, simulated = 0, all = 0, error = 0;
    for (size_t i = 0; i < workload->flows.list.count; i++)
        flows += (double)workload->transport.receivers[i].delivered;
    for (uint32_t i = 0; i < workload->jobs.jobs.count; i++) {
        simulated += run->calls.simulated[i];
        all += run->calls.done[i];
        error = fmax(error, job_error(run, i, now));
    }
    Bytes *payload =
        arena_array(&run->calls.arena, Bytes, run->calls.communicators->queue_pair_sets.count);
    if (payload)
        add_skipped_payload(run, payload);
    return (FastFigures){all > simulated ? (simulated + flows) / (all + flows) : 1, error};
}
