#include "workload/graph/executor.h"

#include "workload/communicators/channels.h"

#include <stdlib.h>

static uint32_t rank_in_job(const Rank *rank)
{
    return (uint32_t)(rank - rank->graph->ranks);
}

static void start_oldest(GraphExecutor *executor, Host *host, uint32_t index, Time now)
{
    Stream *stream = &executor->streams.items[index];
    const Operation *operation = stream_oldest(stream);
    Rank *rank = &executor->ranks.items[stream->rank];
    *stream_start(stream, stream->done) = now;
    if (rank->graph->source.on_start)
        rank->graph->source.on_start(rank->graph->source.state, operation);
    if (operation->call) {
        uint32_t member = index - (uint32_t)executor->ranks.count;
        if (executor->driver)
            executor->driver->launch_call(executor->driver->state, member, operation->call, now);
        else
            channels_launch(executor->communicators, host, member, operation->call, now);
        return;
    }
    Time end = faults_compute_end(executor->faults, rank->gpu, now, operation->duration);
    rank->first_overrun = rank->overrun ? rank->first_overrun : now;
    rank->overrun += end - now - operation->duration;
    if (executor->driver)
        executor->driver->start_compute(executor->driver->state, index, end);
    else
        host_set_timer(host, end, TIMER_COMPUTE, index);
}

static void issue(GraphExecutor *executor, Host *host, Rank *rank, const Operation *operation,
                  Time now)
{
    uint32_t own = (uint32_t)(rank - executor->ranks.items);
    uint32_t index = operation->call ? (uint32_t)executor->ranks.count +
                                           operation->call->first_member + operation->member
                     : operation->member ? rank->first_extra_stream + operation->member - 1
                                         : own;
    Stream *stream = &executor->streams.items[index];
    rank->allowed = operation->kind == OPERATION_WAIT ? operation->allowed : 0;
    if (operation->kind == OPERATION_WAIT) {
        rank->awaited = stream->length > rank->allowed ? index : NO_INDEX;
        return;
    }
    rank->outstanding++;
    if (!operation->call && !rank->computing++)
        rank->computed_until = now;
    if (!stream_push(stream, operation)) {
        host->ports.thread->out_of_memory = true;
        rank->awaited = index;
        return;
    }
    stream->rank = own;
    rank->awaited = operation->is_blocking ? index : NO_INDEX;
    if (stream->length == 1)
        start_oldest(executor, host, index, now);
}

static void end_iteration(Rank *rank, Time now)
{
    const Graph *graph = rank->graph;
    _Atomic Time *end = &graph->ends[rank->iteration++];
    Time latest = *end;
    while (latest < now && !atomic_compare_exchange_weak(end, &latest, now))
        continue;
    graph->source.restart(graph->source.state, rank_in_job(rank));
}

/* Issues the rank's operations until one of them blocks it. */
static void advance_rank(GraphExecutor *executor, Host *host, Rank *rank, Time now)
{
    const Graph *graph = rank->graph;
    while (rank->awaited == NO_INDEX && rank->iteration < graph->iterations) {
        Operation operation;
        if (graph->source.next(graph->source.state, rank_in_job(rank), &operation))
            issue(executor, host, rank, &operation, now);
        else if (rank->outstanding ||
                 (graph->source.is_finished &&
                  !graph->source.is_finished(graph->source.state, rank_in_job(rank))))
            return;
        else
            end_iteration(rank, now);
    }
}

/* A rank's waiting is charged to the call that blocks it or, if none does, to each call that ends
 * the wait. */
static void count_call(const GraphExecutor *executor, uint32_t index, const Operation *operation,
                       Span span)
{
    Stream *stream = &executor->streams.items[index];
    Rank *rank = &executor->ranks.items[stream->rank];
    const Graph *graph = rank->graph;
    StepTimes *times = &graph->step_times[rank_in_job(rank) * graph->step_count + operation->step];
    times->received += operation->kind == OPERATION_RECEIVE;
    if (operation->kind == OPERATION_CALL) {
        times->done++;
        times->busy += span.to - span.from;
    }
    if (rank->computing || (rank->awaited != NO_INDEX && rank->awaited != index))
        return;
    Time since = max_i64(rank->idle_since, operation->kind == OPERATION_RECEIVE ? span.from : 0);
    times->exposed += span.to - since;
    rank->idle_since = span.to;
}

static void add_to_timeline(Host *host, Rank *rank, const Operation *operation, Span span)
{
    TimelineEntry entry = {span.from,       span.to,
                           operation->name, operation->call ? operation->step : NO_INDEX,
                           operation->kind, operation->call ? operation->call->collective.size : 0};
    if (rank->timeline.count == rank->timeline_limit)
        rank->timeline_is_truncated = true;
    else if (!array_push(&rank->timeline, entry))
        host->ports.thread->out_of_memory = true;
}

static void on_operation_done(GraphExecutor *executor, Host *host, uint32_t index, Time now)
{
    Stream *stream = &executor->streams.items[index];
    Rank *rank = &executor->ranks.items[stream->rank];
    /* A driver's events may be handled a little after the server's own later ones. */
    now = rank->now = max_i64(now, rank->now);
    Span span = {*stream_start(stream, stream->done), now};
    /* The sender wrote its start before it sent what has now arrived, so any thread may read it. */
    if (stream_oldest(stream)->kind == OPERATION_RECEIVE)
        span.from = max_i64(span.from, *stream_start(stream - 1, stream->done));
    Operation operation = stream_pop(stream);
    rank->outstanding--;
    if (operation.call) {
        count_call(executor, index, &operation, span);
    } else {
        rank->computing--;
        rank->computed += now - rank->computed_until;
        rank->computed_until = rank->idle_since = now;
    }
    if (rank->graph->source.on_end)
        rank->graph->source.on_end(rank->graph->source.state, &operation);
    if (rank->timeline_limit)
        add_to_timeline(host, rank, &operation, span);
    if (stream->length)
        start_oldest(executor, host, index, now);
    if (rank->awaited == index && stream->length <= rank->allowed)
        rank->awaited = NO_INDEX;
    advance_rank(executor, host, rank, now);
}

static void on_call_done(void *state, Host *host, uint32_t member, Time now)
{
    GraphExecutor *executor = state;
    on_operation_done(executor, host, (uint32_t)executor->ranks.count + member, now);
}

void executor_on_timer(GraphExecutor *executor, Host *host, uint32_t stream, Time now)
{
    on_operation_done(executor, host, stream, now);
}

bool executor_init(GraphExecutor *executor, Arena *arena)
{
    executor->communicators->on_call_done = on_call_done;
    executor->communicators->state = executor;
    size_t count = executor->ranks.count + executor->communicators->members.count;
    for (size_t i = 0; i < executor->ranks.count; count += executor->ranks.items[i++].extra_streams)
        executor->ranks.items[i].first_extra_stream = (uint32_t)count;
    executor->streams.items = arena_array(arena, Stream, count);
    executor->streams.count = executor->streams.items ? count : 0;
    return executor->streams.items != NULL;
}

void executor_free(GraphExecutor *executor)
{
    for (size_t i = 0; i < executor->streams.count; i++)
        free(executor->streams.items[i].entries.items);
    for (size_t i = 0; executor->streams.count && i < executor->ranks.count; i++)
        free(executor->ranks.items[i].timeline.items);
}

void executor_start_rank(GraphExecutor *executor, Host *host, Rank *rank)
{
    rank->awaited = NO_INDEX;
    rank->idle_since = rank->graph->start;
    advance_rank(executor, host, rank, rank->graph->start);
}

void executor_start(GraphExecutor *executor, Host *hosts)
{
    const Fabric *fabric = executor->communicators->fabric;
    for (Rank *rank = executor->ranks.items; rank < executor->ranks.items + executor->ranks.count;
         rank++)
        executor_start_rank(executor, &hosts[fabric_host_of(fabric, rank->gpu)], rank);
}
