/* For each step of a traffic entry: how long it was measured to take, and how long its bottleneck
 * needed in each state of the network. */
#include "analysis/diagnosis/delay.h"
#include "run/step_progress.h"
#include "workload/alone/job_alone.h"

#include <stdlib.h>

/* Only the steps that were waited for longest are looked at, and the states that lasted longest. */
enum { MAX_STEPS = 32, MAX_STATES = 8 };

/* A step that was waited for during less than this share of the time explains nothing. */
#define LEAST_EXPOSED 0.002

/* Adds the calls that members have begun and not finished. */
static void add_unfinished(const Delay *delay, const Call *call, StepDelay *measured)
{
    const Jobs *jobs = &delay->diagnosis->sim->workload.jobs;
    const Graph *graph = &delay->traffic->job->graph;
    Time end = delay->traffic->span.to;
    for (uint32_t member = 0; member < call->collective.layout->ranks; member++) {
        const Stream *stream = step_progress_stream_of(jobs, call, member);
        if (!stream->length || stream_oldest(stream)->step != measured->step ||
            stream_oldest(stream)->kind != OPERATION_CALL)
            continue;
        const Rank *rank = &jobs->executor.ranks.items[stream->rank];
        const StepTimes *times =
            &graph->step_times[(size_t)(rank - graph->ranks) * graph->step_count + measured->step];
        measured->busy =
            fmax(measured->busy,
                 seconds_of(times->busy + end - stream->starts[stream->done % RECENT_STARTS]));
        if (!rank->computing)
            measured->exposed =
                fmax(measured->exposed, seconds_of(times->exposed + end - rank->idle_since));
    }
}

static StepDelay measure_step(const Delay *delay, size_t index)
{
    const Job *job = delay->traffic->job;
    const JobStep *step = &job->steps.items[index];
    StepDelay measured = {index};
    for (uint32_t rank = 0; rank < job->graph.rank_count; rank++) {
        const StepTimes *times = &job->graph.step_times[rank * job->graph.step_count + index];
        measured.busy = fmax(measured.busy, seconds_of(times->busy));
        measured.exposed = fmax(measured.exposed, seconds_of(times->exposed));
    }
    for (size_t i = 0; !delay->traffic->is_finished && i < step->calls.count; i++)
        if (step->calls.items[i].call)
            add_unfinished(delay, step->calls.items[i].call, &measured);
    return measured;
}

static int by_exposed_time(const void *a, const void *b)
{
    const StepDelay *one = a, *other = b;
    if (one->exposed != other->exposed)
        return one->exposed > other->exposed ? -1 : 1;
    return (one->step > other->step) - (one->step < other->step);
}

static void list_steps(Delay *delay)
{
    const TrafficEntry *traffic = delay->traffic;
    StepDelay *steps = delay->steps.items = arena_array(
        &delay->diagnosis->findings->arena, StepDelay, traffic->job ? MAX_STEPS + 1 : 1);
    if (!steps)
        return;
    if (!traffic->job)
        steps[delay->steps.count++] = (StepDelay){0, traffic->elapsed, traffic->elapsed};
    for (size_t i = 0; traffic->job && i < traffic->job->steps.count; i++) {
        steps[delay->steps.count] = measure_step(delay, i);
        if (steps[delay->steps.count].exposed <= LEAST_EXPOSED * traffic->elapsed)
            continue;
        qsort(steps, delay->steps.count + 1, sizeof *steps, by_exposed_time);
        delay->steps.count += delay->steps.count < MAX_STEPS;
    }
    for (size_t i = 0; i < delay->steps.count; i++)
        steps[i].throttled_queue_pair = steps[i].congested.port = steps[i].congested_uplink.port =
            NO_INDEX;
}

static int compare_part(const void *part, const void *row)
{
    size_t one = *(const size_t *)part, other = ((const ProgressRow *)row)->part;
    return (one > other) - (one < other);
}

/* What a flow or a step got done in a state. */
static double progress_in(const Record *record, size_t part, uint32_t state)
{
    double amount = 0;
    for (const Interval *each = record->intervals.items;
         each < record->intervals.items + record->intervals.count; each++) {
        const ProgressRow *row =
            each->state == state && each->end_progress > each->first_progress
                ? bsearch(&part, record->progress.items + each->first_progress,
                          each->end_progress - each->first_progress, sizeof *row, compare_part)
                : NULL;
        amount += row ? row->amount : 0;
    }
    return amount;
}

/* A flow's ideal time, had no link on its path been built slower than like links. */
static double healthy_ideal(const Delay *delay)
{
    const NetworkView *view = &delay->diagnosis->view;
    uint32_t flow = delay->traffic->first_queue_pair;
    Rate limit = view->transport->senders[flow].cc.max_rate;
    TrafficPath path;
    network_view_trace(view, view->transport->routes, flow, false, &path);
    Rate built = limit < view->fabric->ports[path.ports[0]].rate ? limit : INT64_MAX,
         healthy = built;
    for (uint32_t hop = 0; hop < path.count; hop++) {
        uint32_t port = path.ports[hop], faster = like_parts_faster(&view->rates, port);
        if (port_place(view->fabric, port) == PORT_BETWEEN_SWITCHES &&
            transport_is_multipath(view->transport, flow))
            continue;
        built = min_i64(built, fabric_usable_rate(view->fabric, port));
        healthy =
            min_i64(healthy, fabric_usable_rate(view->fabric, faster == NO_PORT ? port : faster));
    }
    return delay->traffic->ideal * (double)built / (double)healthy;
}

/* Loads the bottlenecks with a step's own bytes, for the `amount` that it got done in one state. */
static void load_step(const Delay *delay, StepDelay *step, double amount, double sender_seconds)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    const TrafficEntry *traffic = delay->traffic;
    Loads *own = bottlenecks_reset(&delay->bottlenecks->own);
    if (!traffic->job) {
        double done = diagnosis->record->done[traffic->first_part],
               share = done > 0 ? amount / done : 0;
        /* A flow that delivered nothing still has a path. */
        loads_add_payload(own, diagnosis->transport, traffic->first_queue_pair, fmax(amount, 1));
        step->bound += share * traffic->ideal;
        bottlenecks_prepare(delay->bottlenecks, share * healthy_ideal(delay) + sender_seconds, 1);
        return;
    }
    const Job *job = traffic->job;
    const JobStep *planned = &job->steps.items[step->step];
    const JobBounds *whole =
        &diagnosis->sim->workload.bounds[job - diagnosis->sim->workload.jobs.jobs.items];
    loads_add_step(own, &diagnosis->sim->workload.jobs.communicators, planned, fmax(amount, 1e-9));
    step->bound += amount * bounds_nonblocking(planned->bounds);
    bottlenecks_prepare(
        delay->bottlenecks, amount * fmax(planned->bounds.nvlink, planned->bounds.pcie),
        fmin(bounds_network(planned->bounds) / fmax(bounds_network(whole->resources), 1e-12), 1));
}

/* The time that the entry spent in one state of the network. */
typedef struct Stay {
    uint32_t state;
    double seconds;
    Span span; /* from its first interval to its last */
} Stay;

/* Adaptive routing sees only its own switch's queues, so it can fill a link further on. A queue
 * that takes this long to drain is more than the packets of a few senders meeting by chance. */
#define DEEP_QUEUE_S 10e-6

static bool is_deep_downlink(const Fabric *fabric, CongestedPort congested)
{
    return congested.port != NO_PORT &&
           port_place(fabric, congested.port) == PORT_BETWEEN_SWITCHES &&
           port_at_lower_end(fabric, congested.port) != congested.port &&
           seconds_at((double)congested.peak, fabric->ports[congested.port].rate) > DEEP_QUEUE_S;
}

/* Whether the switch at the lower end of a link has another link that traffic could have taken. */
static bool has_alternative(const Fabric *fabric, uint32_t port)
{
    if (port == NO_PORT)
        return false;
    const Device *lower = &fabric->devices[fabric->ports[port_at_lower_end(fabric, port)].device];
    size_t uplinks = 0;
    for (uint32_t each = lower->first_port; each < lower->first_port + lower->port_count; each++)
        uplinks += fabric->devices[fabric_peer_device(fabric, each)].height >= lower->height;
    return uplinks > 1;
}

/* Returns a port of the step at which a cause was present, whether or not it set the limit. */
static uint32_t suspect_port(const Delay *delay, const StepDelay *step, Cause cause)
{
    const NetworkView *view = &delay->diagnosis->view;
    const Job *job = delay->traffic->job;
    int routing = view->sim->scenario->settings.routing;
    if (cause == CAUSE_COLLISION && !has_alternative(view->fabric, step->congested_uplink.port))
        return NO_PORT;
    if (cause == CAUSE_COLLISION)
        return routing == ROUTING_ECMP || routing == ROUTING_FLOWLET ||
                       (routing == ROUTING_ADAPTIVE &&
                        is_deep_downlink(view->fabric, step->congested))
                   ? step->congested_uplink.port
                   : NO_PORT;
    if (cause == CAUSE_OVERSUBSCRIPTION)
        return subtrees_most_oversubscribed(&view->sim->topology.subtrees, view->fabric).ratio >
                       1.001
                   ? step->congested_uplink.port
                   : NO_PORT;
    const Loads *own = bottlenecks_loads(delay->bottlenecks, &delay->bottlenecks->own,
                                         cause == CAUSE_LINK_DOWN ? CAUSE_BIT(cause) : 0);
    /* A flow on one path uses all its links all the time. */
    bool may_be_slowed =
        job || (cause <= CAUSE_LINK_DOWN &&
                transport_is_multipath(view->transport, delay->traffic->first_queue_pair));
    for (size_t i = 0; may_be_slowed && i < own->loaded.count; i++) {
        uint32_t port = own->loaded.items[i];
        const Device *device = &view->fabric->devices[view->fabric->ports[port].device];
        if (cause == CAUSE_SLOW_LINK   ? view->faults[port].link_rate > 0
            : cause == CAUSE_SLOW_NIC  ? view->faults[port].nic_rate > 0
            : cause == CAUSE_LINK_DOWN ? view->routes->is_down[port]
            : cause == CAUSE_WINDOW    ? step->windowed > 0
                                       : job && !device->height && view->fabric->planes == 1 &&
                                          job->settings->queue_pairs % device->port_count)
            return port;
    }
    return NO_PORT;
}

/* A collective that uses its links in turn can be slowed by one that has room on average. */
static void describe_suspects(const Delay *delay, StepDelay *step, Span when)
{
    for (Cause cause = 0; cause < CAUSE_INCAST; cause++) {
        uint32_t port =
            step->descriptions[cause].facts ? NO_PORT : suspect_port(delay, step, cause);
        if (port != NO_PORT)
            step->descriptions[cause] = delay_describe(
                delay, step, (Gain){cause, .before.port = port, .hidden_by = CAUSES}, when);
    }
}

static void measure_in_state(Delay *delay, Stay stay)
{
    diagnosis_view_state(delay->diagnosis, stay.state);
    double sender_seconds = delay_load_others(delay, stay.state);
    delay->beside += sender_seconds;
    for (StepDelay *step = delay->steps.items; step < delay->steps.items + delay->steps.count;
         step++) {
        load_step(delay, step,
                  progress_in(delay->diagnosis->record, delay->traffic->first_part + step->step,
                              stay.state),
                  sender_seconds);
        Gain gains[CAUSES];
        size_t count = bottlenecks_remove_causes(delay->bottlenecks, gains);
        double least = bottlenecks_limit(delay->bottlenecks, 0).seconds;
        if (delay->diagnosis->findings->arena.failed)
            return;
        step->needed += least;
        for (const Gain *each = gains; each < gains + count; each++) {
            double gain = each->before.seconds - each->after;
            least -= gain;
            step->gains[each->cause] += gain;
            if (gain > step->descriptions[each->cause].gain)
                step->descriptions[each->cause] = delay_describe(delay, step, *each, stay.span);
        }
        step->least += least;
        delay_add_step_evidence(delay, step, stay.state);
        describe_suspects(delay, step, stay.span);
    }
}

static int by_length(const void *a, const void *b)
{
    const Stay *one = a, *other = b;
    if (one->seconds != other->seconds)
        return one->seconds > other->seconds ? -1 : 1;
    return (one->state > other->state) - (one->state < other->state);
}

static void estimate_alone(Delay *delay)
{
    const TrafficEntry *traffic = delay->traffic;
    const Job *job = traffic->job;
    Findings *findings = delay->diagnosis->findings;
    JobAlone alone = {NAN};
    if (job && traffic->is_finished)
        findings->failed |= !job_alone_estimate(&delay->diagnosis->sim->workload.jobs.communicators,
                                                job, &findings->arena, &alone);
    bool is_estimated = job && !isnan(alone.iteration);
    double iterations = job ? (double)job->graph.iterations : 1, bound = traffic->ideal;
    for (StepDelay *step = delay->steps.items; step < delay->steps.items + delay->steps.count;
         step++) {
        /* A slow link or an idle one may be part of the bound itself. */
        bound -= fmax(step->bound - step->least, 0);
        step->busy_alone =
            fmax(is_estimated ? iterations * alone.busy[step->step] : 0, step->least);
        step->exposed_alone =
            fmax(is_estimated ? iterations * alone.exposed[step->step] : 0,
                 job && job->steps.items[step->step].settings.overlap ? 0 : step->least);
    }
    delay->alone = fmax(is_estimated ? iterations * alone.iteration : 0, bound);
    delay->is_alone_known = is_estimated || !job;
}

void delay_measure_steps(Delay *delay)
{
    const Record *record = delay->diagnosis->record;
    Span span = delay->traffic->span;
    Stay *stays = arena_array(&delay->diagnosis->findings->arena, Stay, record->states.count);
    if (!stays)
        return;
    list_steps(delay);
    for (const Interval *each = record->intervals.items;
         each < record->intervals.items + record->intervals.count; each++) {
        Stay *stay = &stays[each->state];
        double seconds = overlap_seconds(each->span, span);
        if (seconds > 0)
            *stay =
                (Stay){each->state,
                       stay->seconds + seconds,
                       {stay->seconds > 0 ? stay->span.from : max_i64(each->span.from, span.from),
                        min_i64(each->span.to, span.to)}};
    }
    qsort(stays, record->states.count, sizeof *stays, by_length);
    for (size_t i = 0; i < record->states.count && i < MAX_STATES && stays[i].seconds > 0; i++)
        measure_in_state(delay, stays[i]);
    estimate_alone(delay);
}
