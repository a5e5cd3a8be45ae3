/* Communicators, as in NCCL. A communicator is a group of ranks that run collectives together, one
 * at a time and in the same order. It owns its connections and their queue pairs, so congestion
 * state lasts from one collective to the next. */
#pragma once

#include "core/base/index_map.h"
#include "net/nic/host.h"
#include "workload/communicators/call_costs.h"

/* A one-way connection between two ranks. Each count belongs to the server at one end. */
typedef struct Connection {
    uint32_t sender, receiver; /* the warp group that last used each end, or NO_INDEX */
    uint32_t queue_pair_set;   /* NO_INDEX within a server */
    /* GPUs: data crosses NVLink from `from` to `via`, and leaves by the NIC of `via`. */
    uint32_t from, via, to;
    uint32_t waiting;         /* slices that have arrived, and that the receiver has not taken */
    uint8_t unacked, unfreed; /* slices that were sent, and still lack an ACK, and a credit */
    uint8_t slots;            /* the most that any collective lets those two reach */
    uint8_t kind;
} Connection;

/* The queue pairs from one NIC to one rank on one channel. Slices take them in turn, and one more
 * queue pair brings credits back. With PXN, the sends of a server's GPUs share a set. */
typedef struct QueuePairSet {
    uint32_t first_queue_pair;
    uint32_t credit_queue_pair; /* NO_INDEX if no collective needs credits */
    uint32_t connection;        /* the first that uses it */
    uint32_t identity;          /* see QueuePairAttributes */
    uint32_t posted, arrived, acked, credits_posted, credits_arrived; /* counted in slices */
    /* A shared set notes whose slices are in flight, in a ring of `capacity` entries of
     * Communicators.owners. A second ring does so for its credits. */
    uint32_t first_owner;
    uint16_t capacity;
    uint8_t queue_pairs;
    bool is_shared, needs_credits;
} QueuePairSet;

/* Kept only if some queue pair carries LL's or LL128's flags, or some set has several. */
typedef struct QueuePairUse {
    Bytes posted, flags;
    uint32_t acked; /* messages */
} QueuePairUse;

/* A collective on one communicator, ready to be run any number of times. */
typedef struct Call {
    Collective collective;
    const Schedule *schedule;
    uint32_t *connections; /* by the schedule's number: an index in Communicators.connections */
    uint32_t first_member;
    uint32_t number; /* among all the run's calls */
    CallCosts costs;
    struct Call *next; /* of the same communicator */
} Call;

/* An all-to-all needs no credit for the last slices to a peer. A rank can be only one call ahead of
 * its peers, because it must hear from them all. */
static inline bool call_spares_credits(const Call *call)
{
    return call->collective.kind == COLLECTIVE_ALL_TO_ALL;
}

typedef struct Communicator {
    Layout layout;
    const JobSettings *job;
    uint64_t identity;
    uint32_t first_member, warp_groups; /* the most warp groups that any of its calls has */
    Call *calls;
    IndexMap connections, queue_pair_sets; /* only while calls are planned */
} Communicator;

/* One rank's place in one communicator. */
typedef struct Member {
    const Call *call; /* that it runs now, or last ran */
    uint32_t rank;    /* within the communicator */
    uint32_t first_warp_group, warp_groups_left;
} Member;

/* A draining warp group has run all its steps, and waits for its slices to be acknowledged. */
typedef enum WarpPhase { WARPS_IDLE, WARPS_RUNNING, WARPS_DRAINING } WarpPhase;

typedef struct WarpGroup {
    alignas(CACHE_LINE) Bytes to_receive; /* the bytes left in the current step */
    Bytes to_send;
    int64_t next_step;
    Time busy_until, proxy_free_at;
    uint32_t in, out; /* indices in Communicators.connections */
    uint32_t member;
    uint32_t unacked; /* slices, on all its connections */
    uint16_t extra_slices;
    uint8_t phase;
    uint8_t uncredited; /* slices of this step for which no credit will come */
    bool forwards : 1, reduces : 1, stores : 1, is_copy : 1, halves_receive : 1, halves_send : 1;
    bool awaits_room : 1, has_timer : 1;
} WarpGroup;

typedef struct Communicators {
    const Fabric *fabric;
    const ServerSettings *server;
    Transport *transport;
    ARRAY(Communicator *) list;
    ARRAY(Member) members;
    ARRAY(Connection) connections;
    ARRAY(QueuePairSet) queue_pair_sets;
    WarpGroup *warp_groups;
    uint32_t *owners;
    QueuePairUse *uses; /* by queue pair, or NULL */
    size_t warp_group_count, call_count;
    size_t queue_pair_count; /* of the whole run, so far; flows have the first */
    bool needs_uses;
    /* NULL in a run. Otherwise it takes the place of the queue pairs, and returns when a slice
     * arrives. */
    Time (*cross_network)(void *state, const Connection *connection, Bytes bytes, Time ready_at);
    /* Called on a member's server when it has all its data, and all that it sent has arrived. */
    void (*on_call_done)(void *state, Host *host, uint32_t member, Time now);
    void *state;
    Arena arena;
} Communicators;

/* Adds a communicator whose ranks run on `gpus`, or returns NULL if memory ran out. `identity`
 * tells it from any other on the same GPUs, and so decides the paths of its queue pairs. */
Communicator *communicators_add(Communicators *all, const JobSettings *job, GpuSet gpus,
                                uint64_t identity);

/* The tables that find a connection again are needed only while calls are planned. */
void communicators_free_planning_tables(Communicators *all);

void communicators_free(Communicators *all);
