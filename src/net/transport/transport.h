/* The sender and the receiver of every queue pair. Here a queue pair carries RDMA writes in one
 * direction. Its number is its index in both arrays, and each end is touched only by its own
 * server. */
#pragma once

#include "config/topology/routes.h"
#include "core/base/hints.h"
#include "net/cc/cc.h"
#include "net/link/packet.h"
#include "net/link/timer.h"
#include "net/transport/tcp.h"

#include <stdalign.h>

#define NO_INDEX UINT32_MAX

enum { MAX_QUEUE_PAIRS = 1 << 25 };

typedef enum SenderState {
    SENDER_IDLE,   /* it has nothing to send, or its window is full */
    SENDER_READY,  /* in its tx queue's round robin */
    SENDER_PACING, /* waiting for TIMER_PACE */
    SENDER_FAILED, /* its retries ran out */
} SenderState;

/* Three cache lines, of which an ACK needs the first two. */
typedef struct Sender {
    alignas(CACHE_LINE) int64_t next_psn; /* to send; it goes back after a loss */
    int64_t acked_psn;                    /* all before this are acknowledged */
    int64_t first_unsent_psn;             /* the first that has never been sent */
    int64_t ack_request_psn;              /* an ACK is awaited for all before this */
    Bytes acked_bytes;
    Time deadline;                    /* for that ACK; NEVER if none is awaited */
    uint32_t oldest, sending, newest; /* messages, in the host's pool; NO_INDEX if none */
    uint32_t next_ready, active_index;
    uint32_t to;
    Address address; /* of `to` */
    uint16_t port, mtu;
    uint16_t last_wire_bytes, since_ack_request; /* packets since the last ACK request */
    uint16_t source_port;                        /* under spraying, each go-back-N changes it */
    uint8_t priority, state, timeouts;
    bool is_control : 1; /* it carries a collective's credits, and is left out of the statistics */
    bool has_resent : 1, is_tcp : 1;
    PlaneMask planes; /* those that `port` moves over, a packet at a time; 0 if it stays */
    uint32_t window;  /* 0 for none; TCP keeps its own, and has 1 here */
    Time last_send, wake_at;
    CcState cc;
} Sender;

static_assert(sizeof(Sender) == 3 * (size_t)CACHE_LINE, "a fourth line would slow every run");

/* One cache line. */
typedef struct Receiver {
    alignas(CACHE_LINE) int64_t expected_psn;
    Bytes delivered;  /* in order */
    int64_t messages; /* complete, and in order */
    Time cnp_allowed_at;
    ReorderBuffer *reorder; /* only while there is a gap */
    uint32_t from;
    Address address; /* of `from` */
    uint32_t owner;  /* for the workload */
    uint16_t port, source_port;
    uint8_t priority;
    bool nak_was_sent, echo_is_due;
} Receiver;

/* What congestion control has done to a queue pair. Like the next, it is kept for the diagnosis,
 * and apart from the sender because most packets do not touch it. */
typedef struct ThrottleRecord {
    /* How much longer the acknowledged bytes needed at the rates allowed than at the full rate. */
    double seconds;
    Time since; /* the first ACK below the full rate */
} ThrottleRecord;

typedef struct LossRecord {
    int64_t resent, timeouts;
    Time waited;      /* for all the timeouts */
    Time stuck_since; /* its last progress before the latest timeout */
} LossRecord;

typedef struct Transport {
    Sender *senders;
    Receiver *receivers;
    ThrottleRecord *throttles;
    LossRecord *losses;
    Tcp *tcp; /* by queue pair; NULL if none is TCP */
    uint32_t count;
    const Routes *routes;
    const CcOps *cc;
    const CcSettings *cc_settings;
    const TcpSettings *tcp_settings;
    Framing framing;
    Bytes largest_bdp;       /* 0 until a window needs it */
    bool sprays;             /* a RoCE queue pair's packets may take several paths */
    bool reorders;           /* the same, or several planes */
    bool has_flowlets;       /* a TCP connection's packets may take several paths */
    PriorityMask priorities; /* of all queue pairs */
} Transport;

typedef struct QueuePairAttributes {
    uint32_t from, to; /* GPUs */
    int64_t priority;
    Rate rate_limit; /* 0 or UNSET for none */
    uint32_t owner;
    bool is_control, is_tcp;
    /* A hash of whatever tells this queue pair from others between the same GPUs. It decides the
     * path, so it must not depend on traffic that has nothing to do with the queue pair. */
    uint64_t identity;
    /* NULL, or by port of the fabric: how many of a set of queue pairs cross it. The new one then
     * takes the least used links of a NIC that has several, and is counted here. */
    uint32_t *port_uses;
} QueuePairAttributes;

/* Makes room for `capacity` queue pairs. */
bool transport_init(Transport *transport, Arena *arena, const Routes *routes,
                    const Settings *settings, size_t capacity);
void transport_free(Transport *transport);

/* Opens queue pair number `count`. It fails if there is no route between the GPUs; the caller adds
 * the place to the error. */
bool transport_connect(Transport *transport, QueuePairAttributes attributes, Error *error);

/* The fabric's numbers for the NIC ports that send a queue pair's data, and its replies. Of several
 * planes, it gives the first. */
uint32_t transport_data_port(const Transport *transport, uint32_t queue_pair);
uint32_t transport_reply_port(const Transport *transport, uint32_t queue_pair);

/* The NIC ports that share a queue pair's data equally: one for each plane that it uses. */
typedef struct DataPorts {
    uint32_t items[MAX_PLANES], count;
} DataPorts;
DataPorts transport_data_ports(const Transport *transport, const Routes *routes,
                               uint32_t queue_pair);

/* The flow hash key of a queue pair's data, or of its replies. */
static inline uint32_t transport_hash_key(const Transport *transport, uint32_t queue_pair,
                                          bool is_reply)
{
    const Receiver *receiver = &transport->receivers[queue_pair];
    return flow_hash_key(is_reply ? receiver->address : transport->senders[queue_pair].address,
                         receiver->source_port);
}

/* Whether the queue pair's data may take several paths within a plane. Otherwise it takes its ECMP
 * path. */
static inline bool transport_is_multipath(const Transport *transport, uint32_t queue_pair)
{
    return transport->senders[queue_pair].is_tcp ? transport->has_flowlets : transport->sprays;
}

bool transport_crosses_spine(const Transport *transport, uint32_t queue_pair);
