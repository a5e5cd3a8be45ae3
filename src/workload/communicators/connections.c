#include "workload/communicators/connections.h"

#include "config/topology/memory_estimate.h"

#include <math.h>
#include <stdlib.h>

/* A connection, its entry in a call's table and in a shared set's ring, and its slot in the table
 * that finds it during planning. */
enum { BYTES_PER_CONNECTION = 80 };

/* Two calls that agree in these have the same connection under each of the schedule's numbers. */
static bool number_connections_alike(const Call *one, const Call *other)
{
    const Collective *a = &one->collective, *b = &other->collective;
    return one->schedule == other->schedule && a->channels == b->channels && a->width == b->width &&
           a->is_backward == b->is_backward;
}

static bool check_limits(const Communicators *all, size_t connections, Error *error)
{
    if (connections > MAX_QUEUE_PAIRS || all->queue_pair_count > MAX_QUEUE_PAIRS ||
        all->warp_group_count > MAX_QUEUE_PAIRS)
        return fail_input(error,
                          "it takes the run past the limit of %d connections; use fewer GPUs, "
                          "channels or queue pairs",
                          MAX_QUEUE_PAIRS);
    return memory_estimate_check(
        all->fabric,
        (MemoryEstimate){.job_queue_pairs = (double)all->queue_pair_count,
                         .other_bytes = (double)(connections * BYTES_PER_CONNECTION +
                                                 all->warp_group_count * sizeof(WarpGroup))},
        error);
}

static bool make_table(Communicators *all, const Communicator *communicator, Call *call,
                       Error *error)
{
    for (const Call *earlier = communicator->calls; earlier; earlier = earlier->next)
        if (number_connections_alike(call, earlier)) {
            call->connections = earlier->connections;
            return true;
        }
    size_t count = call->schedule->connection_count(&call->collective);
    if (!check_limits(all, all->connections.count + count, error))
        return false;
    call->connections = arena_array(&all->arena, uint32_t, count);
    if (!call->connections)
        return fail_memory(error);
    memset(call->connections, 0xff, count * sizeof *call->connections);
    return true;
}

/* Returns the rank in the sender's server that is on the receiver's rail, or else the sender. */
static uint32_t rank_on_rail(const Layout *layout, const Fabric *fabric, ConnectionPlan plan)
{
    const RankPlace *places = layout->places, *sender = &places[plan.from];
    uint32_t rail = fabric_nic_in_domain(fabric, places[plan.to].gpu);
    if (fabric_nic_in_domain(fabric, sender->gpu) == rail)
        return plan.from;
    for (uint32_t rank = sender->server_first; rank < sender->server_first + sender->server_ranks;
         rank++)
        if (fabric_nic_in_domain(fabric, places[rank].gpu) == rail)
            return rank;
    return plan.from;
}

/* Ranks take 20 bits each, and the channel 16. `tag` tells apart what else is between the ranks. */
static uint64_t key_of(uint32_t from, uint32_t to, uint32_t channel, unsigned tag)
{
    return (uint64_t)tag << 56 | (uint64_t)channel << 40 | (uint64_t)from << 20 | to;
}

/* Finds or adds the set that `key` names, for the connection that is about to be added. */
static bool join_set(Communicators *all, Communicator *communicator, uint64_t key, bool may_share,
                     uint32_t *index)
{
    *index = (uint32_t)all->queue_pair_sets.count;
    if (may_share && !index_map_find_or_add(&communicator->queue_pair_sets, key, index))
        return false;
    if (*index < all->queue_pair_sets.count) {
        all->queue_pair_sets.items[*index].is_shared = true;
        return true;
    }
    all->queue_pair_count += (size_t)communicator->job->queue_pairs;
    return array_push(&all->queue_pair_sets,
                      (QueuePairSet){.credit_queue_pair = NO_INDEX,
                                     .connection = (uint32_t)all->connections.count,
                                     .identity = (uint32_t)hash_add(communicator->identity, key),
                                     .queue_pairs = (uint8_t)communicator->job->queue_pairs});
}

static bool find_or_add_connection(Communicators *all, Communicator *communicator, const Call *call,
                                   ConnectionPlan plan, uint32_t *index)
{
    const Layout *layout = &communicator->layout;
    uint32_t from = layout->places[plan.from].gpu, to = layout->places[plan.to].gpu;
    bool is_local = fabric_host_of(all->fabric, from) == fabric_host_of(all->fabric, to);
    /* PXN needs NVLink; without it, a ring's last GPU writes to the rail's NIC itself. */
    bool uses_pxn = communicator->job->pxn && all->server->nvlink != UNSET;
    uint32_t via = is_local ? plan.to
                   : plan.kind == CONNECTION_ON_RAIL || uses_pxn
                       ? rank_on_rail(layout, all->fabric, plan)
                       : plan.from;
    /* As in NCCL, sends have connections of their own, and rings and trees share theirs. */
    bool is_send = collective_is_point_to_point(call->collective.kind);
    ConnectionKind kind = plan.kind == CONNECTION_ON_RAIL ? CONNECTION_PLAIN : plan.kind;
    unsigned tag = (unsigned)kind << 2 | (unsigned)is_send << 1;
    uint64_t key = key_of(plan.from, plan.to, plan.channel, tag | (via != plan.from));
    *index = (uint32_t)all->connections.count;
    if (!index_map_find_or_add(&communicator->connections, key, index))
        return false;
    if (*index < all->connections.count)
        return true;
    Connection connection = {
        NO_INDEX, NO_INDEX, NO_INDEX, from, layout->places[via].gpu, to, .kind = (uint8_t)kind};
    bool may_share = is_send && uses_pxn && layout->local_ranks > 1;
    return (is_local ||
            join_set(all, communicator, may_share ? key_of(via, plan.to, plan.channel, tag) : key,
                     may_share, &connection.queue_pair_set)) &&
           array_push(&all->connections, connection);
}

/* Makes the connection, and its queue pairs, fit for a call that sends `bytes` on it. */
static void fit_to_call(Communicators *all, Connection *connection, const Call *call, Bytes bytes)
{
    const Collective *collective = &call->collective;
    uint8_t more_slots = (uint8_t)max_i64((int64_t)collective->slots - connection->slots, 0);
    connection->slots += more_slots;
    if (connection->queue_pair_set == NO_INDEX)
        return;
    QueuePairSet *set = &all->queue_pair_sets.items[connection->queue_pair_set];
    set->capacity += more_slots;
    bool needs_credits =
        !call_spares_credits(call) || bytes > collective->slots * collective->slice_bytes;
    all->queue_pair_count += needs_credits && !set->needs_credits;
    set->needs_credits |= needs_credits;
    all->needs_uses |= collective->protocol != PROTOCOL_SIMPLE || set->queue_pairs > 1;
}

bool connections_plan(Communicators *all, Communicator *communicator, Call *call, Error *error)
{
    if (!make_table(all, communicator, call, error))
        return false;
    size_t count = call->schedule->connection_count(&call->collective);
    for (uint32_t i = 0; i < count; i++) {
        ConnectionPlan plan = call->schedule->plan_connection(&call->collective, i);
        if (!plan.bytes)
            continue;
        if (call->connections[i] == NO_INDEX &&
            !find_or_add_connection(all, communicator, call, plan, &call->connections[i]))
            return fail_memory(error);
        fit_to_call(all, &all->connections.items[call->connections[i]], call, plan.bytes);
    }
    return check_limits(all, all->connections.count, error);
}

bool connections_finish_planning(Communicators *all)
{
    size_t owners = 0;
    for (size_t i = 0; i < all->queue_pair_sets.count; i++) {
        QueuePairSet *set = &all->queue_pair_sets.items[i];
        set->first_owner = (uint32_t)owners;
        owners += set->is_shared ? (size_t)set->capacity * (1 + set->needs_credits) : 0;
    }
    all->owners = arena_array(&all->arena, uint32_t, owners);
    if (all->needs_uses)
        all->uses = arena_array(&all->arena, QueuePairUse, all->queue_pair_count);
    return !all->arena.failed;
}

static bool open_set(Communicators *all, size_t index, QueuePairAttributes data, Error *error)
{
    QueuePairSet *set = &all->queue_pair_sets.items[index];
    data.from = all->connections.items[set->connection].via;
    data.to = all->connections.items[set->connection].to;
    data.owner = (uint32_t)index;
    set->first_queue_pair = all->transport->count;
    for (uint32_t number = 0; number < set->queue_pairs; number++) {
        data.identity = hash_add((uint64_t)set->identity << 8, number);
        if (!transport_connect(all->transport, data, error))
            return false;
    }
    if (!set->needs_credits)
        return true;
    set->credit_queue_pair = all->transport->count;
    QueuePairAttributes credits = {data.to,
                                   data.from,
                                   data.priority,
                                   .owner = data.owner,
                                   .is_control = true,
                                   .cc = data.cc,
                                   .identity = set->identity};
    return transport_connect(all->transport, credits, error);
}

bool connections_open(Communicators *all, const JobSettings *job, size_t first, size_t end,
                      Error *error)
{
    QueuePairAttributes data = {.priority = job->priority,
                                .cc = job->cc,
                                .port_uses = calloc(all->fabric->port_count + 1, sizeof(uint32_t))};
    bool is_open = data.port_uses || fail_memory(error);
    for (size_t i = first; is_open && i < end; i++)
        is_open = open_set(all, i, data, error);
    free(data.port_uses);
    return is_open;
}

Bytes connections_payload_delivered(const Communicators *all, uint32_t queue_pair)
{
    Bytes delivered = all->transport->receivers[queue_pair].delivered;
    if (!all->uses || !all->uses[queue_pair].flags)
        return delivered;
    /* This is exact once everything has arrived. */
    QueuePairUse use = all->uses[queue_pair];
    return delivered - llround((double)use.flags * ((double)delivered / (double)use.posted));
}

void connections_add_delivered(Communicators *all, uint32_t queue_pair, Bytes payload)
{
    Bytes acked = all->transport->senders[queue_pair].acked_bytes;
    if (acked && all->transport->throttles[queue_pair].since)
        all->transport->throttles[queue_pair].seconds *= (double)(acked + payload) / (double)acked;
    all->transport->receivers[queue_pair].delivered += payload;
    all->transport->senders[queue_pair].acked_bytes += payload;
    if (all->uses)
        all->uses[queue_pair].posted += payload;
}
