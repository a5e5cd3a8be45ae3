#include "workload/communicators/channels.h"

#include "workload/communicators/queue_pair_set.h"

#include <math.h>

/* A warp group, and what it needs to advance. */
typedef struct Context {
    Communicators *all;
    WarpGroup *warps;
    const Call *call;
    Host *host;
    Time now;
    uint32_t *next; /* a warp group to advance after this one, or NO_INDEX */
} Context;

static void wake_at(const Context *context, uint32_t warp_group, Time time)
{
    WarpGroup *warps = &context->all->warp_groups[warp_group];
    if (!warps->has_timer)
        host_set_timer(context->host, time, TIMER_CHANNEL, warp_group);
    warps->has_timer = true;
}

/* If the warp group is still busy, it will be woken when it is free. */
static bool is_busy(const Context *context)
{
    if (context->warps->busy_until <= context->now)
        return false;
    wake_at(context, (uint32_t)(context->warps - context->all->warp_groups),
            context->warps->busy_until);
    return true;
}

static void spend(const Context *context, Time time)
{
    context->warps->busy_until = max_i64(context->warps->busy_until, context->now) + time;
}

/* Whether a slice gets a credit, given the bytes of its step that come after it. */
static bool earns_credit(const Call *call, Bytes bytes_after)
{
    return !call_spares_credits(call) ||
           bytes_after > (call->collective.slots - 1) * call->collective.slice_bytes;
}

static Bytes next_slice_bytes(const Call *call, Bytes left, bool is_first_half)
{
    return min_i64(left, is_first_half ? max_i64(divide_up(left, 2), MIN_SLICE_BYTES)
                                       : call->collective.slice_bytes);
}

static void spend_on_receiving(const Context *context, const Connection *connection, Bytes bytes)
{
    const Call *call = context->call;
    if (call->costs.reduce && context->warps->reduces && connection->kind != CONNECTION_SWITCH_SUM)
        spend(context, wire_time(call->costs.reduce, bytes));
    /* LL and LL128 copy a slice out of the buffer while it arrives. */
    if (context->warps->stores && call->collective.protocol == PROTOCOL_SIMPLE)
        spend(context, call->costs.slice + wire_time(call->costs.copy, bytes));
}

static ALWAYS_INLINE void consume_slice(const Context *context, Connection *connection)
{
    const Call *call = context->call;
    Bytes bytes =
        next_slice_bytes(call, context->warps->to_receive, context->warps->halves_receive);
    context->warps->halves_receive = false;
    context->warps->to_receive -= bytes;
    connection->waiting--;
    if (call->costs.keeps_channel_busy)
        spend_on_receiving(context, connection, bytes);
    if (!earns_credit(call, context->warps->to_receive))
        return;
    if (connection->queue_pair_set != NO_INDEX && !context->all->cross_network) {
        queue_pair_set_post_credit(context->all, context->host, connection, context->now);
        return;
    }
    connection->unfreed--;
    if (!context->all->warp_groups[connection->sender].awaits_room)
        return;
    /* The sender goes on afterwards, because direct calls would recurse round a ring. */
    if (*context->next == NO_INDEX || *context->next == connection->sender)
        *context->next = connection->sender;
    else
        wake_at(context, connection->sender, context->now);
}

static Time cross_nvswitch(const Context *context, const Connection *connection, Bytes bytes)
{
    Nvlink *nvlink = &context->host->nvlink;
    bytes = llround((double)bytes / context->all->server->nvls_efficiency);
    if (connection->from == connection->to)
        return nvlink_transfer(nvlink, connection->from, connection->to, bytes, context->now);
    return connection->kind == CONNECTION_SWITCH_SUM
               ? nvlink_send_to_switch(nvlink, connection->from, bytes, context->now)
               : nvlink_copy_from_switch(nvlink, connection->from, connection->to, bytes,
                                         context->now);
}

/* Returns when a slice will have reached the receiver or, between servers, the sending NIC's GPU.
 * The channel has made it by `made`. */
static Time cross_server(const Context *context, const Connection *connection, Bytes bytes,
                         Time made)
{
    Nvlink *nvlink = &context->host->nvlink;
    if (connection->kind != CONNECTION_PLAIN)
        return max_i64(cross_nvswitch(context, connection, bytes), made + nvlink->latency);
    if (connection->queue_pair_set != NO_INDEX && context->all->server->nvlink == UNSET)
        return max_i64(nvlink_reserve_pcie(nvlink, connection->from, bytes, context->now), made);
    if (connection->via == connection->from)
        return made;
    return max_i64(nvlink_transfer(nvlink, connection->from, connection->via, bytes, context->now),
                   made + nvlink->latency);
}

/* Returns when the slice is made. */
static Time spend_on_making(const Context *context, const Connection *connection, Bytes bytes)
{
    const WarpGroup *warps = context->warps;
    const Call *call = context->call;
    bool is_signal = connection->from == connection->to && connection->kind == CONNECTION_PLAIN;
    Time copying = wire_time(call->costs.copy, bytes * (1 + warps->extra_slices));
    if (!warps->is_copy && !is_signal)
        spend(context, call->costs.slice + copying);
    /* In LL and LL128, a channel passes each line on as it arrives, so copying limits its rate but
     * delays nothing. */
    bool is_cut_through = call->collective.protocol != PROTOCOL_SIMPLE;
    return max_i64(warps->busy_until - (is_cut_through ? copying : 0), context->now);
}

static void send_slice(const Context *context, Connection *connection)
{
    WarpGroup *warps = context->warps;
    const Call *call = context->call;
    Bytes payload = next_slice_bytes(call, warps->to_send, warps->halves_send),
          bytes = protocol_bytes(call->collective.protocol, payload);
    warps->to_send -= payload;
    warps->halves_send = false;
    warps->unacked++;
    connection->unacked++;
    connection->unfreed++;
    warps->uncredited += !earns_credit(call, warps->to_send);
    if (!warps->to_send) {
        connection->unfreed -= warps->uncredited;
        warps->uncredited = 0;
    }
    Time made =
        call->costs.keeps_channel_busy ? spend_on_making(context, connection, bytes) : context->now;
    Time arrival = cross_server(context, connection, bytes, made);
    Communicators *all = context->all;
    if (connection->queue_pair_set != NO_INDEX) {
        Time ready_at = arrival + call->costs.proxy_latency;
        if (call->costs.proxy_interval) {
            ready_at = max_i64(ready_at, warps->proxy_free_at);
            warps->proxy_free_at = ready_at + call->costs.proxy_interval;
        }
        if (likely(!all->cross_network)) {
            queue_pair_set_post(all, context->host, connection, (Slice){payload, bytes, ready_at},
                                context->now);
            return;
        }
        arrival = all->cross_network(all->state, connection, bytes, ready_at);
    }
    host_set_timer(context->host, arrival, TIMER_NVLINK,
                   (uint32_t)(connection - all->connections.items));
}

/* Sends and consumes as many slices of the current step as possible. Returns true if the step is
 * complete. */
static bool progress_step(const Context *context)
{
    WarpGroup *warps = context->warps;
    Connection *connections = context->all->connections.items;
    uint32_t slots = context->call->collective.slots;
    while (warps->to_send && (!warps->forwards || connections[warps->in].waiting)) {
        Connection *out = &connections[warps->out];
        warps->awaits_room = out->unfreed >= slots || out->unacked >= slots;
        if (warps->awaits_room || (!warps->is_copy && is_busy(context)))
            break;
        if (warps->forwards)
            consume_slice(context, &connections[warps->in]);
        send_slice(context, out);
    }
    while (warps->to_receive && !warps->forwards && connections[warps->in].waiting)
        consume_slice(context, &connections[warps->in]);
    return !warps->to_send && !warps->to_receive;
}

static void load_next_step(const Context *context, const Member *member, uint32_t index)
{
    WarpGroup *warps = context->warps;
    const Call *call = context->call;
    Connection *connections = context->all->connections.items;
    Step step;
    if (!call->schedule->step(&call->collective, member->rank, index - member->first_warp_group,
                              warps->next_step++, &step)) {
        warps->phase = WARPS_DRAINING;
        return;
    }
    warps->to_receive = step.receive.bytes;
    warps->to_send = step.send.bytes;
    if (step.receive.bytes)
        connections[warps->in = call->connections[step.receive.connection]].receiver = index;
    if (step.send.bytes)
        connections[warps->out = call->connections[step.send.connection]].sender = index;
    warps->forwards = step.forwards;
    warps->reduces = step.reduces;
    warps->stores = step.stores;
    warps->is_copy = step.is_copy;
    warps->halves_receive = warps->halves_send = step.is_halved;
    warps->extra_slices = (uint16_t)step.extra_slices;
}

/* Returns a warp group that this one has made room for, or NO_INDEX. */
static uint32_t advance_one(Communicators *all, Host *host, uint32_t index, Time now)
{
    uint32_t next = NO_INDEX;
    WarpGroup *warps = &all->warp_groups[index];
    Member *member = &all->members.items[warps->member];
    Context context = {all, warps, member->call, host, now, &next};
    while (warps->phase == WARPS_RUNNING && progress_step(&context))
        load_next_step(&context, member, index);
    if (warps->phase != WARPS_DRAINING || warps->unacked || is_busy(&context))
        return next;
    warps->phase = WARPS_IDLE;
    if (--member->warp_groups_left == 0)
        all->on_call_done(all->state, host, warps->member, now);
    return next;
}

static void advance(Communicators *all, Host *host, uint32_t index, Time now)
{
    while (index != NO_INDEX)
        index = advance_one(all, host, index, now);
}

void channels_launch(Communicators *all, Host *host, uint32_t member, const Call *call, Time now)
{
    all->members.items[member].call = call;
    host_set_timer(host, now + call->costs.launch, TIMER_LAUNCH, member);
}

static void start_call(Communicators *all, Host *host, Member *member, Time now)
{
    uint32_t first = member->first_warp_group;
    uint32_t end = first + (member->warp_groups_left = member->call->collective.warp_groups);
    for (uint32_t index = first; index < end; index++) {
        all->warp_groups[index].phase = WARPS_RUNNING;
        all->warp_groups[index].next_step = 0;
        advance(all, host, index, now);
    }
}

static ALWAYS_INLINE void on_slice_arrived(Communicators *all, Host *host, Connection *connection,
                                           Time now)
{
    connection->waiting++;
    if (connection->receiver == NO_INDEX)
        return;
    /* A slice that is to be passed on waits for room, which will wake the receiver. */
    const WarpGroup *receiver = &all->warp_groups[connection->receiver];
    if (!receiver->awaits_room || !receiver->forwards)
        advance(all, host, connection->receiver, now);
}

static ALWAYS_INLINE void on_slice_acked(Communicators *all, Host *host, Connection *connection,
                                         Time now)
{
    WarpGroup *sender = &all->warp_groups[connection->sender];
    connection->unacked--;
    sender->unacked--;
    /* A full connection also needs a credit, which will wake the sender. */
    if (sender->phase == WARPS_DRAINING ||
        (sender->awaits_room && connection->unfreed < connection->slots))
        advance(all, host, connection->sender, now);
}

void channels_on_received(Communicators *all, Host *host, uint32_t queue_pair, Time now)
{
    QueuePairSet *set = queue_pair_set_of(all, queue_pair);
    Connection *connection;
    if (queue_pair != set->credit_queue_pair) {
        while ((connection = queue_pair_set_take_arrival(all, set)))
            on_slice_arrived(all, host, connection, now);
        return;
    }
    while ((connection = queue_pair_set_take_credit(all, set))) {
        connection->unfreed--;
        if (all->warp_groups[connection->sender].awaits_room)
            advance(all, host, connection->sender, now);
    }
}

void channels_on_acked(Communicators *all, Host *host, uint32_t queue_pair, uint32_t messages,
                       Time now)
{
    if (all->transport->senders[queue_pair].is_control)
        return;
    QueuePairSet *set = queue_pair_set_of(all, queue_pair);
    for (uint32_t slices = queue_pair_set_count_acks(all, set, queue_pair, messages); slices;
         slices--)
        on_slice_acked(all, host, queue_pair_set_take_ack(all, set), now);
}

void channels_on_timer(Communicators *all, Host *host, uint32_t key, Time now)
{
    uint32_t index = timer_index(key);
    if (timer_kind(key) == TIMER_NVLINK) {
        on_slice_acked(all, host, &all->connections.items[index], now);
        on_slice_arrived(all, host, &all->connections.items[index], now);
    } else if (timer_kind(key) == TIMER_LAUNCH) {
        start_call(all, host, &all->members.items[index], now);
    } else {
        all->warp_groups[index].has_timer = false;
        advance(all, host, index, now);
    }
}

/* Each loop follows one more level of pointers, so that its cache misses overlap. The loops read
 * only what belongs to this server's end of each connection. */
void channels_prefetch(const Communicators *all, const PrefetchHints *hints)
{
    const Connection *connections[2 * MAX_PREFETCH_HINTS];
    const WarpGroup *warp_groups[2 * MAX_PREFETCH_HINTS];
    const QueuePairSet *sets[MAX_PREFETCH_HINTS];
    bool is_credit[2 * MAX_PREFETCH_HINTS];
    uint32_t queue_pairs[MAX_PREFETCH_HINTS];
    size_t count = 0, set_count = 0, found = 0;
    for (; count < hints->timer_count; is_credit[count++] = false)
        prefetch(connections[count] = &all->connections.items[timer_index(hints->timers[count])]);
    for (size_t i = 0; i < hints->queue_pair_count; i++)
        if (all->transport->receivers[hints->queue_pairs[i]].owner != NO_INDEX) {
            queue_pairs[set_count] = hints->queue_pairs[i];
            sets[set_count] = queue_pair_set_of(all, hints->queue_pairs[i]);
            prefetch_items(sets[set_count], 1);
            set_count++;
        }
    for (size_t i = 0; i < set_count; i++) {
        bool brings_credit = queue_pairs[i] == sets[i]->credit_queue_pair;
        if (!brings_credit && sets[i]->needs_credits)
            prefetch_items(&all->transport->senders[sets[i]->credit_queue_pair], 1);
        if (sets[i]->is_shared)
            continue;
        is_credit[count] = brings_credit;
        prefetch(connections[count++] = &all->connections.items[sets[i]->connection]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t index = is_credit[i] ? connections[i]->sender : connections[i]->receiver;
        if (index != NO_INDEX)
            prefetch(warp_groups[found++] = &all->warp_groups[index]);
        if (i < hints->timer_count)
            prefetch(&all->warp_groups[connections[i]->sender]);
    }
    for (size_t i = 0; i < found; i++)
        prefetch(connections[i] = &all->connections.items[warp_groups[i]->out]);
    for (size_t i = 0; i < found; i++)
        if (connections[i]->queue_pair_set != NO_INDEX)
            prefetch_items(&all->queue_pair_sets.items[connections[i]->queue_pair_set], 1);
}
