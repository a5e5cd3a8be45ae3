#include "analysis/summary/run_time.h"

#include "run/fast/sampling.h"

#include <math.h>
#include <stdio.h>

/* These are from `make bench`. A hop's time covers its share of the ACKs. */
#define HOP_SECONDS 100e-9
#define LOCAL_SLICE_SECONDS 200e-9
#define SKIPPED_CALL_SECONDS 300e-9 /* for each rank */

#define LONG_SECONDS 60
#define SUGGEST_FAST_SECONDS 180

static double hops_of(Reach reach)
{
    return reach == REACH_CORE ? 6 : reach == REACH_SPINE ? 4 : 2;
}

static double flow_packets(const Simulator *sim)
{
    const Workload *workload = &sim->workload;
    double packets = 0, fabric_packets = 0, longest = 0;
    for (size_t i = 0; i < workload->flows.list.count; i++) {
        const Flow *flow = &workload->flows.list.items[i];
        const Sender *sender = &workload->transport.senders[i];
        double per_second = (double)sender->cc.max_rate / 8 / sender->mtu;
        if (flow->size != UNSET) {
            packets += ceil((double)flow->size / sender->mtu);
            continue;
        }
        /* Timed flows share their NICs, so together they send no more than every NIC could. */
        double seconds = seconds_of(workload->flows.entries[flow->entry].duration);
        fabric_packets += seconds * per_second;
        longest = fmax(longest, seconds * per_second * sim->topology.fabric.gpus);
    }
    return packets + fmin(fabric_packets, longest);
}

static Reach widest_reach(const Fabric *fabric)
{
    int tier = TIER_LEAF;
    for (uint32_t i = fabric->endpoints; i < fabric_device_count(fabric); i++)
        tier = (int)max_i64(tier, device_tier(&fabric->devices[i]));
    return tier == TIER_CORE ? REACH_CORE : fabric->switches > 1 ? REACH_SPINE : REACH_LEAF;
}

static void add_job(const Simulator *sim, const Job *job, double share, RunTime *time)
{
    double iterations = (double)job->graph.iterations;
    for (const JobStep *step = job->steps.items; step < job->steps.items + job->steps.count;
         step++) {
        double calls = 0, slice = 0;
        for (const StepCall *each = step->calls.items; each < step->calls.items + step->calls.count;
             each++)
            if (each->call) {
                calls += (double)each->count * step->ranks;
                slice = fmax(slice, (double)each->call->collective.slice_bytes);
            }
        if (calls == 0)
            continue;
        double seconds = LOCAL_SLICE_SECONDS * fmax(step->bytes / slice, calls);
        if (step->network_bytes > 0)
            seconds += HOP_SECONDS * hops_of(step->reach) * step->network_bytes /
                       sim->workload.transport.senders[job->first_queue_pair].mtu;
        time->packet += iterations * seconds;
        time->fast += iterations * ((step->network_bytes > 0 ? share * seconds : 0) +
                                    SKIPPED_CALL_SECONDS * calls);
    }
}

RunTime run_time_estimate(const Simulator *sim)
{
    const Settings *settings = &sim->scenario->settings;
    const Jobs *jobs = &sim->workload.jobs;
    double flows = HOP_SECONDS * hops_of(widest_reach(&sim->topology.fabric)) * flow_packets(sim),
           share = sampling_plan(jobs).share;
    RunTime time = {flows, flows, settings->fidelity == FIDELITY_FAST};
    for (size_t i = 0; i < jobs->jobs.count; i++)
        add_job(sim, &jobs->jobs.items[i], share, &time);
    if (settings->stop != UNSET && settings->stop < sim->workload.earliest_end) {
        time.packet *= (double)settings->stop / (double)sim->workload.earliest_end;
        time.fast = fmin(time.fast, time.packet);
    }
    return time;
}

bool run_time_is_long(RunTime time)
{
    return run_time_seconds(time) >= LONG_SECONDS;
}

static Label format_roughly(double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}};
    Label label = {"under 2 seconds"};
    for (size_t i = COUNT_OF(units); i--;)
        if (seconds >= 1.5 * units[i].seconds) {
            double count = seconds / units[i].seconds, step = pow(10, floor(log10(count)));
            snprintf(label.text, sizeof label.text, "about %.0f %ss", step * round(count / step),
                     units[i].name);
        }
    return label;
}

RunTimeText run_time_text(RunTime time)
{
    RunTimeText words;
    bool suggests =
        !time.is_fast && time.packet >= SUGGEST_FAST_SECONDS && time.fast < time.packet / 2;
    snprintf(words.text, sizeof words.text, "%s on one core%s%s",
             format_roughly(run_time_seconds(time)).text,
             suggests ? "; with `fidelity: fast`, " : "",
             suggests ? format_roughly(time.fast).text : "");
    return words;
}
