#include "workload/runner.h"

enum { CREDIT_BYTES = 64 };

typedef struct Context {
    Jobs *jobs;
    const Job *job;
    Host *host;
    Time now;
} Context;

static bool has_slice(const Context *context, const Pipe *pipe)
{
    if (pipe->first_queue_pair == NO_INDEX)
        return pipe->arrived > pipe->consumed;
    int64_t queue_pairs = context->job->settings->queue_pairs;
    const Receiver *receivers = &context->jobs->transport->receivers[pipe->first_queue_pair];
    return receivers[pipe->consumed % queue_pairs].messages > pipe->consumed / queue_pairs;
}

static bool has_credit(const Context *context, const Pipe *pipe)
{
    int64_t freed = pipe->first_queue_pair == NO_INDEX
                        ? pipe->consumed
                        : context->jobs->transport->receivers[pipe->credit_queue_pair].messages;
    return pipe->sent - freed < context->job->slots;
}

static void consume_slice(const Context *context, Runner *runner, Pipe *pipe)
{
    runner->step.receive_bytes -= min_i64(runner->step.receive_bytes, context->job->slice_bytes);
    pipe->consumed++;
    if (pipe->first_queue_pair != NO_INDEX) {
        host_post(context->host, pipe->credit_queue_pair, CREDIT_BYTES, context->now, context->now);
        return;
    }
    /* By a timer, so that runners never call each other round a ring. */
    Runner *sender = &context->jobs->runners.items[pipe->sender];
    if (sender->awaits_credit)
        host_set_timer(context->host, context->now, TIMER_RUNNER, pipe->sender);
    sender->awaits_credit = false;
}

static void send_slice(const Context *context, Runner *runner, Pipe *pipe)
{
    Bytes bytes = min_i64(runner->step.send_bytes, context->job->slice_bytes);
    runner->step.send_bytes -= bytes;
    runner->undelivered++;
    int64_t slice = pipe->sent++;
    Time now = context->now;
    Time there = pipe->via == pipe->from
                     ? now
                     : nvlink_transfer(&context->host->nvlink, pipe->from, pipe->via, bytes, now);
    if (pipe->first_queue_pair == NO_INDEX)
        host_set_timer(context->host, there, TIMER_NVLINK,
                       (uint32_t)(pipe - context->jobs->pipes.items));
    else
        host_post(context->host,
                  pipe->first_queue_pair + (uint32_t)(slice % context->job->settings->queue_pairs),
                  bytes, there, now);
}

/* Moves every slice of the step that can move now. True if none is left. */
static bool work_on_step(const Context *context, Runner *runner)
{
    const Step *step = &runner->step;
    Pipe *pipes = &context->jobs->pipes.items[context->job->first_pipe];
    Pipe *in = &pipes[step->receive_pipe], *out = &pipes[step->send_pipe];
    while (step->send_bytes && (!step->relays || has_slice(context, in))) {
        runner->awaits_credit = !has_credit(context, out);
        if (runner->awaits_credit)
            break;
        send_slice(context, runner, out);
        if (step->relays)
            consume_slice(context, runner, in);
    }
    while (step->receive_bytes && !step->relays && has_slice(context, in))
        consume_slice(context, runner, in);
    return !step->send_bytes && !step->receive_bytes;
}

static void compute(const Jobs *jobs, const Job *job, Host *host, uint32_t rank, Time now)
{
    Time end = faults_compute_end(jobs->faults, jobs->transport->routes->fabric,
                                  job->collective.places[rank].gpu, now, job->settings->compute);
    Rank *own = &job->ranks[rank];
    own->first_overrun = own->overran ? own->first_overrun : now;
    own->overran += end - now - job->settings->compute;
    host_set_timer(host, end, TIMER_COMPUTE, job->first_runner + rank * job->collective.channels);
}

static void end_iteration(const Context *context, uint32_t rank_index)
{
    const Job *job = context->job;
    Rank *rank = &job->ranks[rank_index];
    _Atomic Time *end = &job->ends[rank->iteration++];
    Time latest = *end;
    while (latest < context->now && !atomic_compare_exchange_weak(end, &latest, context->now))
        continue;
    if (rank->iteration < job->settings->iterations)
        compute(context->jobs, job, context->host, rank_index, context->now);
}

static void advance(Jobs *jobs, Host *host, uint32_t index, Time now)
{
    Runner *runner = &jobs->runners.items[index];
    const Job *job = &jobs->jobs.items[runner->job];
    Context context = {jobs, job, host, now};
    while (runner->state == RUNNER_STEPPING && work_on_step(&context, runner))
        if (!job->schedule->step(&job->collective, runner->rank, runner->channel,
                                 runner->next_step++, &runner->step))
            runner->state = RUNNER_DRAINING;
    if (runner->state == RUNNER_DRAINING && !runner->undelivered) {
        runner->state = RUNNER_STOPPED;
        if (--job->ranks[runner->rank].runners_left == 0)
            end_iteration(&context, runner->rank);
    }
}

static void begin_collective(Jobs *jobs, Host *host, uint32_t first_runner, Time now)
{
    Runner *runners = &jobs->runners.items[first_runner];
    const Job *job = &jobs->jobs.items[runners->job];
    job->ranks[runners->rank].runners_left = job->collective.channels;
    for (uint32_t channel = 0; channel < job->collective.channels; channel++) {
        runners[channel].state = RUNNER_STEPPING;
        runners[channel].next_step = 0;
        advance(jobs, host, first_runner + channel, now);
    }
}

static void on_delivered(Jobs *jobs, Host *host, const Pipe *pipe, uint32_t slices, Time now)
{
    Runner *sender = &jobs->runners.items[pipe->sender];
    sender->undelivered -= slices;
    if (sender->state == RUNNER_DRAINING)
        advance(jobs, host, pipe->sender, now);
}

void runners_start(Jobs *jobs, Host *hosts)
{
    const Fabric *fabric = jobs->transport->routes->fabric;
    for (const Job *job = jobs->jobs.items; job < jobs->jobs.items + jobs->jobs.count; job++)
        for (uint32_t rank = 0; rank < job->collective.ranks; rank++)
            compute(jobs, job, &hosts[fabric_server_of(fabric, job->collective.places[rank].gpu)],
                    rank, job->settings->start);
}

void runners_on_received(Jobs *jobs, Host *host, uint32_t queue_pair, Time now)
{
    const Pipe *pipe = &jobs->pipes.items[jobs->transport->receivers[queue_pair].owner];
    advance(jobs, host, queue_pair == pipe->credit_queue_pair ? pipe->sender : pipe->receiver, now);
}

void runners_on_acked(Jobs *jobs, Host *host, uint32_t queue_pair, uint32_t messages, Time now)
{
    if (!jobs->transport->senders[queue_pair].is_control)
        on_delivered(jobs, host, &jobs->pipes.items[jobs->transport->receivers[queue_pair].owner],
                     messages, now);
}

void runners_on_timer(Jobs *jobs, Host *host, uint32_t key, Time now)
{
    uint32_t index = timer_index(key);
    if (timer_kind(key) == TIMER_NVLINK) {
        Pipe *pipe = &jobs->pipes.items[index];
        pipe->arrived++;
        on_delivered(jobs, host, pipe, 1, now);
        advance(jobs, host, pipe->receiver, now);
    } else if (timer_kind(key) == TIMER_COMPUTE) {
        begin_collective(jobs, host, index, now);
    } else {
        advance(jobs, host, index, now);
    }
}

/* Each pass follows one more link, so that its misses overlap. The last two read only the runner
 * at this server's end. */
void runners_warm(const Jobs *jobs, const Upcoming *upcoming)
{
    const Transport *transport = jobs->transport;
    const Pipe *pipes[2 * MOST_UPCOMING];
    const Runner *runners[2 * MOST_UPCOMING];
    size_t count = 0, over_nvlink = upcoming->timer_count;
    for (; count < over_nvlink; count++)
        prefetch(pipes[count] = &jobs->pipes.items[timer_index(upcoming->timers[count])]);
    uint32_t queue_pairs[MOST_UPCOMING];
    for (size_t i = 0; i < upcoming->queue_pair_count; i++) {
        uint32_t owner = transport->receivers[upcoming->queue_pairs[i]].owner;
        if (owner == NO_INDEX)
            continue;
        queue_pairs[count - over_nvlink] = upcoming->queue_pairs[i];
        prefetch(pipes[count++] = &jobs->pipes.items[owner]);
    }
    for (size_t i = 0; i < count; i++) {
        const Pipe *pipe = pipes[i];
        bool is_credit =
            i >= over_nvlink && queue_pairs[i - over_nvlink] == pipe->credit_queue_pair;
        prefetch(runners[i] = &jobs->runners.items[is_credit ? pipe->sender : pipe->receiver]);
        if (i < over_nvlink)
            prefetch(&jobs->runners.items[pipe->sender]);
        else if (!is_credit)
            prefetch_items(&transport->senders[pipe->credit_queue_pair], 1);
    }
    for (size_t i = 0; i < count; i++) {
        const Pipe *of_job = &jobs->pipes.items[jobs->jobs.items[runners[i]->job].first_pipe];
        prefetch(&of_job[runners[i]->step.receive_pipe]);
        prefetch(pipes[i] = &of_job[runners[i]->step.send_pipe]);
    }
    for (size_t i = 0; i < count; i++)
        if (pipes[i]->first_queue_pair != NO_INDEX) {
            prefetch_items(&transport->senders[pipes[i]->first_queue_pair], 1);
            prefetch(&transport->receivers[pipes[i]->credit_queue_pair]);
        }
}
