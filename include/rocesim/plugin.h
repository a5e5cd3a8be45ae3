/* The interface of a congestion control, a load balancer and a marking rule. Each is one table of
 * operations, with declared parameters and private state of a declared size. The built-in ones use
 * this header and nothing else; docs/plugins.md shows how to write and load your own.
 *
 * Times are in picoseconds, rates in bits a second on the wire, and windows in bytes of payload.
 * Operations run on several threads at once, so keep all that changes in `state`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ROCESIM_PLUGIN_ABI 1

#define ROCESIM_SECOND 1e12
#define ROCESIM_NEVER INT64_MAX
#define ROCESIM_UNSET (-1)

enum { ROCESIM_MAX_PARAMETERS = 32, ROCESIM_MAX_HOPS = 8 };

typedef enum RocesimUnit {
    ROCESIM_NUMBER,
    ROCESIM_COUNT,
    ROCESIM_SHARE, /* 0 to 1 */
    ROCESIM_BYTES,
    ROCESIM_RATE,
    ROCESIM_TIME,
    ROCESIM_FLAG, /* 0 or 1 */
} RocesimUnit;

/* A key of the scenario. The default and the limits are written as a user would write them. */
typedef struct RocesimParameter {
    const char *name;
    RocesimUnit unit;
    const char *default_value, *help;
    const char *min, *max;  /* NULL for 0, and for no limit to speak of */
    const char *unset_word; /* NULL, or a word such as `auto` that gives ROCESIM_UNSET */
} RocesimParameter;

typedef struct RocesimAlgorithm {
    const char *name;                   /* as a scenario chooses it, in lower case */
    const RocesimParameter *parameters; /* NULL, or a list that ends with a NULL name */
    size_t state_size;                  /* the state starts zeroed */
} RocesimAlgorithm;

/* Congestion control */

/* A queue pair's sender. An operation acts by changing the last three fields. */
typedef struct RocesimSender {
    const double *parameters; /* in the order of their declaration; they can change during a run */
    void *state;
    int64_t now;
    double line_rate;
    /* These are 0 unless the algorithm has `on_ack`. */
    double mtu;         /* a full packet's payload */
    int64_t base_rtt;   /* of its own path, when idle */
    int64_t fabric_rtt; /* of the fabric's longest path */

    double rate; /* starts at `line_rate`, and counts as that if it is more */
    /* Starts at INFINITY, and needs `on_ack`. Below one packet, packets are paced so that a window
     * goes in each round trip. */
    double window;
    int64_t next_change; /* when `on_time` is due; starts at ROCESIM_NEVER */
} RocesimSender;

/* What a switch adds to a data packet as it starts to send it. */
typedef struct RocesimHop {
    int64_t time;
    int64_t sent_bytes;  /* by the port, before this packet */
    int64_t queue_bytes; /* still waiting at the port, in all priorities */
    int64_t rate;
    uint32_t port; /* tells it from every other in the fabric */
} RocesimHop;

typedef struct RocesimAck {
    double bytes;     /* that it is the first to acknowledge */
    double in_flight; /* bytes, after it */
    int64_t rtt;      /* of the packet that caused it */
    int64_t marks;    /* how many packets came with an ECN mark since the ACK before it */
    /* Counts from the queue pair's start. The first is of those that have all arrived. */
    int64_t acked_packets, sent_packets;
    int64_t switches;       /* that the packet crossed */
    const RocesimHop *hops; /* of the first `hop_count` switches, with `needs_telemetry` */
    size_t hop_count;
} RocesimAck;

typedef enum RocesimLossKind { ROCESIM_GAP, ROCESIM_TRIM, ROCESIM_TIMEOUT } RocesimLossKind;

typedef struct RocesimLoss {
    RocesimLossKind kind;
    double bytes, in_flight; /* those lost, and those in flight with them */
    int64_t rtt;             /* of a trimmed packet; otherwise 0 */
} RocesimLoss;

/* Only for an algorithm whose rates drift over many milliseconds, as DCQCN's do. A fast run uses
 * these to age it while packets are skipped. Any other keeps its state meanwhile. */
typedef struct RocesimDrift {
    int64_t (*last_signal)(const RocesimSender *sender); /* of congestion; ROCESIM_UNSET if none */
    double (*target)(const RocesimSender *sender);       /* the rate that it is recovering to */
    double (*byte_counter)(const RocesimSender *sender); /* the bytes for each increase, if any */
    void (*scale)(RocesimSender *sender, double factor); /* the target, and the rate with it */
    void (*postpone)(RocesimSender *sender, int64_t time); /* as if this time had not passed */
} RocesimDrift;

/* Any operation may be NULL. There are no ticking timers: `on_time` is called when the sender is
 * next touched after `next_change`, or then if it is waiting to send. It must catch up to `now`. */
typedef struct RocesimCongestionControl {
    RocesimAlgorithm about;
    const char *title;  /* for findings, as in "DCQCN" */
    const char *advice; /* a sentence for when it held senders back while links were idle */
    bool uses_marks, needs_telemetry;
    bool acks_each_packet;          /* whatever `nic.ack_every` says */
    uint16_t data_bytes, ack_bytes; /* that its headers add to those frames; at most 256 */
    /* With `on_cnp`: the default of `cc.cnp_interval`, and whether a mark within the interval is
     * answered when that ends, instead of being ignored. */
    const char *cnp_interval;
    bool defers_cnps;

    void (*start)(RocesimSender *sender);
    void (*on_ack)(RocesimSender *sender, const RocesimAck *ack);
    void (*on_loss)(RocesimSender *sender, const RocesimLoss *loss); /* needs `on_ack` */
    void (*on_cnp)(RocesimSender *sender);
    void (*on_sent)(RocesimSender *sender, double wire_bytes); /* only while below `line_rate` */
    void (*on_time)(RocesimSender *sender);
    double (*alpha)(const RocesimSender *sender); /* for the traces; NAN while it has none */
    const RocesimDrift *drift;
} RocesimCongestionControl;

/* Load balancing by the sender, with `routing: entropy` */

typedef struct RocesimPaths {
    const double *parameters;
    void *state;
    int64_t now;
    uint64_t random; /* other bits for each call, which follow from the seed */
} RocesimPaths;

typedef enum RocesimPathNews {
    ROCESIM_PATH_GOOD,
    ROCESIM_PATH_MARKED,
    ROCESIM_PATH_TRIMMED, /* before the last hop, which all paths share */
    ROCESIM_PATH_TIMEOUT, /* of no entropy in particular */
} RocesimPathNews;

typedef struct RocesimLoadBalancer {
    RocesimAlgorithm about;
    uint16_t (*next_entropy)(RocesimPaths *paths); /* for each packet; switches hash it */
    void (*on_news)(RocesimPaths *paths, uint16_t entropy, RocesimPathNews news); /* or NULL */
} RocesimLoadBalancer;

/* ECN marking */

/* One priority of a switch's egress port, which has its own state. */
typedef struct RocesimQueue {
    const double *parameters;
    void *state;
    int64_t now;
    double depth, rate;
    double kmin, kmax, pmax;
    double (*uniform)(struct RocesimQueue *queue); /* draws a number from 0 up to 1 */
    void *random;                                  /* for `uniform` alone */
} RocesimQueue;

typedef struct RocesimMarking {
    RocesimAlgorithm about;
    /* Called for each unmarked data packet while the depth is above `kmin`. */
    bool (*should_mark)(RocesimQueue *queue);
} RocesimMarking;

/* A plug-in defines this, with ROCESIM_PLUGIN_ABI and at least one table. */
typedef struct RocesimPlugin {
    int abi;
    const RocesimCongestionControl *congestion_control;
    const RocesimLoadBalancer *load_balancer;
    const RocesimMarking *marking;
} RocesimPlugin;

extern const RocesimPlugin rocesim_plugin;
