/* A node's ports, which are the same for switches and NICs: serialization, a tx queue for each
 * priority, and the state of flow control. */
#pragma once

#include "config/topology/fabric.h"
#include "core/engine/thread_context.h"
#include "net/counters/counters.h"
#include "net/link/extension.h"
#include "net/link/packet_queue.h"
#include "net/link/serialization.h"
#include "net/link/timer.h"

/* The state that every packet touches. It fills one cache line. */
typedef struct Port {
    Time free_at; /* when the frame on the wire ends */
    Time wake_at; /* the latest TIMER_PORT_FREE */
    ByteTime byte_time;
    Time delay;              /* the cable and the receiver's latency */
    uint64_t virtual_time;   /* of weighted scheduling */
    uint32_t time_fraction;  /* the fraction of a picosecond after free_at */
    uint32_t peer_node;      /* as the engine numbers it */
    int32_t pfc_extra_delay; /* a PFC frame's delay less `delay`; may be negative */
    uint16_t peer_port;
    uint16_t largest_frame;
    uint8_t gap;                /* bytes between frames, with any tunnel headers */
    PriorityMask backlog;       /* has something to send */
    PriorityMask paused;        /* by the peer */
    PriorityMask pfc_pending;   /* a PFC or credit frame waits for the wire */
    PriorityMask credit_based;  /* a queue with no credit counts as paused */
    PriorityMask xoff_asserted; /* this port wants its peer paused */
} Port;

/* One priority of one port. It fills one cache line. */
typedef struct TxQueue {
    alignas(CACHE_LINE) PacketQueue packets;
    int64_t tx_packets, tx_bytes;
    uint64_t virtual_finish;
    int64_t ecn_marks;
    Time peak_at; /* when a switch's queue was deepest */
} TxQueue;

/* The rest of a tx queue's state, which most packets do not touch. */
typedef struct TxQueueState {
    Counters counters;
    PauseHistory history;
    Time paused_since;
    Time cause_since;    /* a long pause is recorded in parts as its root changes */
    Time paused_until;   /* as the peer asked, whether or not the queue obeys */
    Time xon_arrives_at; /* when the latest XON takes effect at the peer */
    PauseCause cause_received, cause_to_send;
    Bytes credit;                       /* known free space at the peer, less a full frame */
    uint32_t credit_owed, credit_batch; /* owed to the peer, and sent a batch at a time */
    int64_t bytes_at_yield;             /* what it had sent when trimmed headers last gave way */
    bool has_expiry_timer, ignores_pauses;
    size_t log_entry; /* 1 + the index of the open pause in the log, or 0 */
} TxQueueState;

/* For how long any priority of a port has been paused. */
typedef struct PausedTime {
    Time total, since;
} PausedTime;

typedef struct LinkHealth {
    double loss;    /* the chance that a packet which arrives is lost */
    Rate slow_rate; /* 0 while the link runs at the rate that it was built for */
    bool is_down;
} LinkHealth;

typedef struct PauseRecord {
    Time start, end;
    uint32_t port, priority, cause_port; /* ports are numbered across the fabric */
} PauseRecord;

/* The link settings that all nodes share. */
typedef struct LinkConfig {
    const Fabric *fabric;                 /* with the settings that are in force */
    const uint32_t *engine_node;          /* by the fabric's node */
    PriorityMask traffic, in_use, strict; /* `in_use` is `traffic` and the CNP priority */
    uint8_t cnp_priority;
    uint8_t data_priority; /* the lowest that carries data, which the nodes have shortcuts for */
    Bytes largest_frame;
    uint64_t loss_salt;
    ExtensionPool *extensions; /* NULL if no queue pair is extended */
    uint64_t cost[PRIORITIES]; /* virtual time a byte: the inverse of the weight */
} LinkConfig;

typedef struct Ports {
    ThreadContext *thread; /* the thread that is running the node */
    Port *port;
    TxQueue *tx_queues[PRIORITIES]; /* each by port; NULL unless the priority is in use */
    uint32_t node;                  /* as the engine numbers it */
    uint32_t first, count;          /* `first` is the fabric's number for port 0 */
    /* Frames sent minus frames received, not counting XOFF frames. The sum over all nodes is the
     * number of frames in flight that could set traffic moving. */
    int64_t frames_in_flight;
    Time last_activity;
    const LinkConfig *config;
    bool slow_path; /* an arriving packet may need a drop check, adaptive routing or credit */
    Extensions *extensions; /* NULL if no queue pair is extended */
    TxQueueState *tx_state[PRIORITIES];
    LinkHealth *health;      /* by port */
    PausedTime *paused_time; /* by port */
    ARRAY(PauseRecord) pause_log;
    bool pause_log_is_closed;
} Ports;

void link_config_init(LinkConfig *config, const Fabric *fabric, const uint32_t *engine_node,
                      const Settings *settings, PriorityMask traffic, ExtensionPool *extensions);

/* The receive buffer that a port has for each credit-based priority. */
Bytes link_credit_buffer(const Fabric *fabric, uint32_t port, Bytes largest_frame);

/* From a packet's last bit leaving a port until the peer acts on it. */
Time link_packet_delay(const Fabric *fabric, uint32_t port);

/* The least time from a port's start on a frame until the peer acts on it. */
Time link_min_delay(const Fabric *fabric, uint32_t port);

/* Where a node's state is allocated. */
typedef struct NodeArenas {
    Arena *hot;    /* what packets touch */
    Arena *cold;   /* the rest */
    Arena *sparse; /* what most runs never write: the counters of a priority with no traffic */
} NodeArenas;

/* `node` is the fabric's number for the node. */
bool ports_init(Ports *ports, NodeArenas arenas, ThreadContext *thread, const LinkConfig *config,
                uint32_t node);
void ports_free(Ports *ports);

/* Prefetching every port pays only if most of them will be used. */
static inline bool ports_are_busy(const Ports *ports, size_t events)
{
    return events >= ports->count;
}

static inline void ports_prefetch(const Ports *ports)
{
    prefetch_items(ports->port, ports->count);
    FOR_EACH_BIT(priority, ports->config->traffic)
        prefetch_items(ports->tx_queues[priority], ports->count);
}

static inline const FabricPort *ports_in_fabric(const Ports *ports, uint32_t port)
{
    return &ports->config->fabric->ports[ports->first + port];
}

static inline Counters *ports_counters(const Ports *ports, uint32_t port, unsigned priority)
{
    return &ports->tx_state[priority][port].counters;
}

/* Counts a packet as dropped at a port, and frees its extension. */
void ports_drop(const Ports *ports, uint32_t port, const Packet *packet, DropCause cause, Time now);

/* True if the link loses an arriving packet, by being down or by a bit error. The drop is counted.
 */
bool ports_drop_on_link(const Ports *ports, const Event *event);

/* A tx queue's counters at `now`, including the time so far of a pause that has not ended. */
Counters ports_read_counters(const Ports *ports, uint32_t port, unsigned priority, Time now);

static inline Time ports_time_paused(const Ports *ports, uint32_t port, Time now)
{
    PausedTime paused = ports->paused_time[port];
    return paused.total + (ports->port[port].paused ? now - paused.since : 0);
}

static ALWAYS_INLINE void ports_set_timer(const Ports *ports, Time time, TimerKind kind,
                                          uint32_t index)
{
    thread_set_timer(ports->thread, ports->node, time, timer_key(kind, index));
}

/* Each port has two rx channels, one for packets and one for PFC frames, because PFC frames skip
 * the forwarding latency and so may overtake packets. */
static inline uint32_t event_port(const Event *event)
{
    return (event->key & ~EVENT_PACKET) / 2;
}

static inline bool event_is_pfc(const Event *event)
{
    return event->key & 1;
}

static inline const Packet *event_packet(const Event *event)
{
    return (const Packet *)event->payload;
}

/* Counts a packet's arrival. The packet is valid while its event is being handled. */
static inline const Packet *ports_receive(Ports *ports, const Event *event)
{
    ports->frames_in_flight--;
    ports->last_activity = event->time;
    return event_packet(event);
}

/* A reference to a tx queue, looked up once for everything that a packet does with it. */
typedef struct TxQueueRef {
    Port *port;
    TxQueue *queue;
    uint32_t index; /* of the port */
    unsigned priority;
} TxQueueRef;

static inline TxQueueRef ports_tx_queue(const Ports *ports, uint32_t port, unsigned priority)
{
    return (TxQueueRef){&ports->port[port], &ports->tx_queues[priority][port], port, priority};
}

static inline PriorityMask port_eligible(const Port *port)
{
    return port->backlog & ~port->paused;
}

/* Whether just the priorities of `backlog` have packets, none is paused, no PFC frame waits, and
 * there are no credits. The compiler makes one comparison of it. */
static inline bool port_has_only(const Port *port, PriorityMask backlog)
{
    return (port->backlog | (uint32_t)port->paused << 8 | (uint32_t)port->pfc_pending << 16 |
            (uint32_t)port->credit_based << 24) == backlog;
}

/* Whether a packet may skip the queue. A free port has nothing eligible waiting, so any packet
 * whose priority is not paused may go at once. */
static inline bool tx_queue_can_bypass(TxQueueRef tx, Time now)
{
    return tx.port->free_at <= now && !(tx.port->paused >> tx.priority & 1);
}

/* Puts a frame on the wire, which must be free. Returns when the peer acts on the frame. */
static inline Time port_serialize(Port *port, Time now, uint32_t wire_bytes)
{
    uint64_t length = port->byte_time * wire_bytes;
    if (unlikely(port->byte_time & WIRE_FRACTION)) {
        length += port->free_at == now ? port->time_fraction : 0;
        port->time_fraction = length & WIRE_FRACTION;
    }
    port->free_at = now + (Time)(length >> WIRE_FRACTION_BITS);
    return port->free_at + port->delay;
}

/* Marks a running tx queue as paused from `now`. */
void ports_pause_queue(Ports *ports, uint32_t port, unsigned priority, Time now);

void ports_debit_credit(Ports *ports, uint32_t port, const Packet *packet, Time now);

/* Puts a frame of `queue` on the wire, and returns its packet for the caller to fill in. The caller
 * counts it as in flight. */
static ALWAYS_INLINE Packet *port_send(Port *port, TxQueue *queue, ThreadContext *thread, Time now,
                                       uint32_t bytes)
{
    uint32_t wire_bytes = bytes + port->gap;
    queue->tx_packets++;
    queue->tx_bytes += wire_bytes;
    Time arrival = port_serialize(port, now, wire_bytes);
    return thread_send_packet(thread, port->peer_node, 2U * port->peer_port, arrival);
}

static ALWAYS_INLINE void ports_transmit(Ports *ports, TxQueueRef tx, Time now,
                                         const Packet *packet)
{
    ports->frames_in_flight++;
    *port_send(tx.port, tx.queue, ports->thread, now, packet->bytes) = *packet;
}

/* Call this after each transmitted packet, unless the node is known to be on the fast path. */
static ALWAYS_INLINE void ports_consume_credit(Ports *ports, TxQueueRef tx, Time now,
                                               const Packet *packet)
{
    if (unlikely(tx.port->credit_based))
        ports_debit_credit(ports, tx.index, packet, now);
}

/* Sets TIMER_PORT_FREE for the end of the frame on the wire, unless that has been done. */
static ALWAYS_INLINE void ports_wake_at_end(Ports *ports, Port *port, uint32_t index)
{
    if (port->wake_at != port->free_at) {
        port->wake_at = port->free_at;
        ports_set_timer(ports, port->free_at, TIMER_PORT_FREE, index);
    }
}

/* Sets TIMER_PORT_FREE if the busy port has more to send. A port with nothing to send needs no
 * event. */
static ALWAYS_INLINE void ports_wake_when_free(Ports *ports, Port *port, uint32_t index)
{
    if (port->wake_at != port->free_at && (port_eligible(port) | port->pfc_pending))
        ports_wake_at_end(ports, port, index);
}

/* Takes the first packet of a switch's tx queue. It is valid until the next is queued. */
static ALWAYS_INLINE Packet *tx_queue_pop(TxQueueRef tx)
{
    Packet *packet = packet_queue_pop(&tx.queue->packets);
    if (!tx.queue->packets.count)
        tx.port->backlog ^= 1U << tx.priority;
    return packet;
}

/* Returns a new packet at the back of the queue, for the caller to fill in; NULL if memory ran out.
 */
static ALWAYS_INLINE Packet *ports_extend_queue(Ports *ports, TxQueueRef tx)
{
    PacketQueue *queue = &tx.queue->packets;
    if (unlikely(packet_queue_is_full(queue)) &&
        !packet_queue_grow(queue, &ports->thread->block_pool)) {
        ports->thread->out_of_memory = true;
        return NULL;
    }
    tx.port->backlog |= 1U << tx.priority;
    return packet_queue_push(queue);
}

/* Queues a packet, and returns the queued copy; NULL if memory ran out. */
static ALWAYS_INLINE Packet *ports_enqueue(Ports *ports, TxQueueRef tx, const Packet *packet)
{
    Packet *queued = ports_extend_queue(ports, tx);
    if (queued)
        *queued = *packet;
    return queued;
}

/* Whether any port has a packet or an XON that it may send. */
bool ports_have_work(const Ports *ports);
