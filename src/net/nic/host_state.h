/* The state of a host (a server, an NVLink domain of several, or a storage node), which the files
 * of this folder share: its NICs, the messages posted on its queue pairs, and its NVLink. */
#pragma once

#include "net/link/ports.h"
#include "net/nic/nvlink.h"
#include "net/transport/transport.h"

typedef struct Host Host;
typedef struct SlowNic SlowNic;

enum { MAX_PREFETCH_HINTS = 128 };

/* Some of the events that the workload is about to be called for, so that it can prefetch. */
typedef struct PrefetchHints {
    uint32_t queue_pairs[MAX_PREFETCH_HINTS], queue_pair_count; /* on which a message may end */
    uint32_t timers[MAX_PREFETCH_HINTS], timer_count;           /* keys of TIMER_NVLINK */
} PrefetchHints;

/* The callbacks into the workload. Each is called on the server where the event happened. */
typedef struct HostClient {
    void *state;
    /* The receiver's count of whole messages has risen. */
    void (*on_received)(void *state, Host *host, uint32_t queue_pair, Time now);
    void (*on_acked)(void *state, Host *host, uint32_t queue_pair, uint32_t messages, Time now);
    void (*on_timer)(void *state, Host *host, uint32_t key, Time now);
    void (*prefetch)(void *state, const PrefetchHints *hints); /* or NULL */
} HostClient;

/* A write that is not yet acknowledged. */
typedef struct Message {
    int64_t first_psn, end_psn;
    Bytes first_byte, bytes;
    Time ready_at;
    uint32_t next;
} Message;

/* The queue pairs that are ready to send in one tx queue. */
typedef struct RoundRobin {
    uint32_t first, last;
} RoundRobin;

typedef struct Nic {
    const NicSettings *settings;
    Rate rate;         /* of all the planes together */
    Bytes acked_bytes; /* for traces and progress */
    SlowNic *slow;     /* NULL until it has been slow or stalled */
    bool is_plain;     /* it has one plane, and the usual pacing */
    RoundRobin ready[PRIORITIES];
} Nic;

struct Host {
    Ports ports;
    Nic *nics; /* by port */
    Transport *transport;
    ARRAY(Message) messages;
    uint32_t free_message, planes;
    bool prefetches; /* queue pairs and messages, which pays only if they outgrow the cache */
    ARRAY(uint32_t) active_senders; /* senders that have messages */
    Time timeout_check_at;          /* one timer serves all their deadlines */
    ReorderBuffer *free_reorder_buffers;
    int64_t pending_timers; /* those that may start new traffic */
    Nvlink nvlink;
    HostClient client;
};

/* The end of a timed flow starts no traffic, so a run need not wait for it. */
static inline bool timer_keeps_run_alive(TimerKind kind)
{
    return kind != TIMER_FLOW_END;
}

/* Sets a timer that keeps the run from ending, for the client or a slow NIC. */
static inline void host_set_timer(Host *host, Time time, TimerKind kind, uint32_t index)
{
    host->pending_timers += timer_keeps_run_alive(kind);
    ports_set_timer(&host->ports, time, kind, index);
}
