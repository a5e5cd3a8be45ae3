/* The sender and the receiver of every queue pair. Here a queue pair carries RDMA writes in one
 * direction. Its number is its index in both arrays, and each end is touched only by its own
 * server. */
#pragma once

#include "config/topology/routes.h"
#include "core/base/hints.h"
#include "net/cc/cc.h"
#include "net/link/extension.h"
#include "net/link/timer.h"
#include "net/transport/scoreboard.h"
#include "net/transport/tcp.h"

#include <stdalign.h>

#define NO_INDEX UINT32_MAX
#define NO_WINDOW UINT32_MAX

enum { MAX_QUEUE_PAIRS = 1 << 25 };

/* Each has a table of operations; see nic/transport_ops.h. */
typedef enum TransportKind {
    KIND_GO_BACK_N,
    KIND_EXTENDED_GO_BACK_N,
    KIND_SELECTIVE,
    KIND_TCP
} TransportKind;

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
    bool has_resent : 1;
    uint8_t kind : 2;
    uint8_t profile;  /* of its congestion control */
    PlaneMask planes; /* those that `port` moves over, a packet at a time; 0 if it stays */
    uint32_t window;  /* from `nic.window`; for none, 0 in plain go-back-N and else NO_WINDOW */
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
    uint8_t priority, reply_priority, kind, profile;
    bool nak_was_sent, echo_is_due;
} Receiver;

static_assert(sizeof(Receiver) == CACHE_LINE, "a second line would slow every run");

/* What an extended queue pair keeps besides. */
typedef struct ExtendedSender {
    void *paths; /* the load balancer's state */
    uint64_t random;
    uint8_t pass; /* counts its go-backs */
    /* For selective recovery. */
    Scoreboard scoreboard;
    Time requested_at;  /* when it last sent an ACK request */
    Time waiting_since; /* no timeout counts from before this */
} ExtendedSender;

typedef struct ExtendedReceiver {
    uint16_t marks; /* since the last ACK */
    /* For go-back-N: the first trimmed packet of the sender's latest pass. */
    bool has_trimmed;
    uint8_t trimmed_pass;
    int64_t trimmed_psn;
    /* For selective recovery. */
    Time requested_at; /* just after the latest ACK request was sent */
    uint32_t since_ack, arrival_count;
    uint32_t arrivals[SACK_ENTRIES]; /* the latest that were out of order, wrapping round */
} ExtendedReceiver;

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
    int64_t trimmed;  /* the packets that it heard were */
} LossRecord;

typedef struct Transport {
    Sender *senders;
    Receiver *receivers;
    ThrottleRecord *throttles;
    LossRecord *losses;
    Tcp *tcp; /* by queue pair; NULL if none is TCP */
    uint32_t count;
    const Routes *routes;
    CcProfile *ccs; /* as Settings.ccs, and then one for TCP, which has no other */
    uint32_t cc_count;
    const TcpSettings *tcp_settings;
    Framing framing;
    Bytes largest_bdp;       /* 0 until a window needs it */
    bool sprays;             /* a RoCE queue pair's packets may take several paths */
    bool reorders;           /* the same, or several planes */
    bool has_flowlets;       /* a TCP connection's packets may take several paths */
    bool trims;              /* some switch does */
    PriorityMask priorities; /* of all queue pairs */
    uint8_t cnp_priority;
    const RocesimLoadBalancer *balancer; /* NULL unless senders pick their paths */
    const double *balancer_parameters;
    ExtendedSender *extended_senders; /* both by queue pair; NULL if none can be extended */
    ExtendedReceiver *extended_receivers;
    ExtensionPool extensions;
    Arena *arena;
} Transport;

typedef struct QueuePairAttributes {
    uint32_t from, to; /* GPUs */
    int64_t priority;
    Rate rate_limit; /* 0 or UNSET for none */
    uint32_t owner;
    bool is_control;
    int transport; /* TRANSPORT_... */
    int64_t cc;    /* an index in Settings.ccs, where 0 leaves it to the NIC */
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

/* Puts in force the parameters of a configuration epoch. */
void transport_change_ccs(Transport *transport, const AlgorithmSettings *ccs);

/* False if a congestion control has done something that the run cannot go on from. */
bool transport_check_ccs(const Transport *transport, Error *error);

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
    return transport->senders[queue_pair].kind == KIND_TCP ? transport->has_flowlets
                                                           : transport->sprays;
}

bool transport_crosses_spine(const Transport *transport, uint32_t queue_pair);
