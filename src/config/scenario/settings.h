/* A scenario's settings as typed values. The key table in keys.c documents each field. */
#pragma once

#include "core/base/array.h"
#include "core/base/units.h"
#include "rocesim/plugin.h"

/* A number or choice that was left out, or given as `auto` or `none`. */
#define UNSET (-1)

enum { PRIORITIES = 8, MAX_GPUS = 1 << 20, MAX_STORAGE_NODES = 1 << 16, MAX_PLANES = 8 };

typedef uint8_t PriorityMask;
/* Empty if left out. As a scenario writes it, storage node n is FIRST_STORAGE + n, until
 * gpu_lookup.h gives it the fabric's number. */
typedef LIST(uint32_t) GpuSet;
enum { FIRST_STORAGE = 2 * MAX_GPUS, ALL_STORAGE = 3 * MAX_GPUS };
typedef LIST(const char *) NameList;

#define FOR_EACH_BIT(bit, mask)                                                                    \
    for (unsigned bit##_left = (mask), (bit) = 0;                                                  \
         bit##_left && ((bit) = (unsigned)__builtin_ctz(bit##_left), true);                        \
         bit##_left &= bit##_left - 1)

enum {
    TOPOLOGY_STAR,
    TOPOLOGY_LEAF_SPINE,
    TOPOLOGY_RAIL,
    TOPOLOGY_RAIL_ONLY,
    TOPOLOGY_RING,
    TOPOLOGY_CUSTOM
};
enum { ROUTING_ECMP, ROUTING_SPRAY, ROUTING_ADAPTIVE, ROUTING_FLOWLET, ROUTING_ENTROPY };
enum { RECOVERY_GO_BACK_N, RECOVERY_SELECTIVE };
enum { FIDELITY_PACKET, FIDELITY_FAST };
enum { OVERLAY_NONE, OVERLAY_VXLAN };
enum { NIC_LOCAL, NIC_REMOTE };
enum { TRANSPORT_ROCE, TRANSPORT_TCP };
enum { MARK_AT_DEQUEUE, MARK_AT_ENQUEUE };
enum { HEADROOM_PER_PRIORITY, HEADROOM_PER_PORT };
enum { ACK_QUEUE_DATA, ACK_QUEUE_CNP, ACK_QUEUE_CONTROL };
enum { ARBITRATION_PRIORITY, ARBITRATION_QUEUE_PAIR };
enum { PACING_CURRENT, PACING_FIXED, PACING_NONE };
enum { BDP_OF_PATH, BDP_LARGEST };
enum { FEEDBACK_CNP, FEEDBACK_ACK };
enum { WATCHDOG_DROP, WATCHDOG_FORWARD, WATCHDOG_ALERT };
enum {
    FAULT_NIC_STALL,
    FAULT_SLOW_NIC,
    FAULT_SLOW_GPU,
    FAULT_LINK_DOWN,
    FAULT_PACKET_LOSS,
    FAULT_ROUTE,
    FAULT_SLOW_LINK
};
enum {
    COLLECTIVE_ALL_REDUCE,
    COLLECTIVE_ALL_GATHER,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_ALL_TO_ALL,
    COLLECTIVE_SEND_RECV,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_REDUCE
};
enum {
    ALGORITHM_RING,
    ALGORITHM_TREE,
    ALGORITHM_HIERARCHICAL,
    ALGORITHM_HALVING_DOUBLING,
    ALGORITHM_NVLS,
    ALGORITHM_NVLS_TREE,
    ALGORITHM_AUTO
};
enum { PROTOCOL_SIMPLE, PROTOCOL_LL, PROTOCOL_LL128, PROTOCOL_AUTO };
enum {
    PARALLEL_ALL,
    PARALLEL_TENSOR,
    PARALLEL_DATA,
    PARALLEL_PIPELINE,
    PARALLEL_EXPERT,
    PARALLEL_CONTEXT,
    PARALLEL_EXPERT_DATA,
    PARALLEL_KINDS
};
enum { SHARDING_OPTIMIZER, SHARDING_NONE, SHARDING_FULL };
enum { RECOMPUTE_NONE, RECOMPUTE_SELECTIVE, RECOMPUTE_FULL };
enum { PRECISION_BF16, PRECISION_FP8 };
enum { PLACEMENT_PACKED, PLACEMENT_STRIPED, PLACEMENT_RANDOM, PLACEMENT_FRAGMENTED };
enum { PATTERN_LISTED, PATTERN_PERMUTATION, PATTERN_POISSON, PATTERN_INCAST };
enum { TIER_GPU, TIER_LEAF, TIER_SPINE, TIER_CORE };

typedef struct LinkSettings {
    const char *a, *b, *a_port, *b_port;
    Rate rate;
    Time delay;
    double cable, loss;
    int64_t count;
} LinkSettings;

typedef struct NodeSettings {
    const char *name;
    int64_t id;
} NodeSettings;

typedef struct TopologySettings {
    int kind, overlay;
    int64_t servers, gpus_per_server, storage_nodes, planes;
    Rate link_rate, uplink_rate;
    Time link_delay;
    double cable, uplink_cable, link_loss;
    int64_t leaf_downlinks, leaf_uplinks, spines, tiers, leaves_per_pod, switches;
    double oversubscription, core_oversubscription;
    LIST(LinkSettings) links;
    LIST(NodeSettings) nodes;
    NameList gpu_names, storage_names;
} TopologySettings;

typedef struct Framing {
    Bytes header, ack, gap;
    int64_t ttl;
} Framing;

typedef struct SwitchSettings {
    const char *name;
    Bytes buffer, mtu;
    int64_t ports, breakout;
    Rate port_rate;
    Time latency, flowlet_gap;
    double queue_alpha, queue_bdp;
    Bytes queue_limit;
    PriorityMask uncounted;
    bool trim;
} SwitchSettings;

typedef struct NicSettings {
    const char *name, *load_balancer;
    int64_t cc; /* an index in Settings.ccs */
    Rate port_rate;
    Bytes mtu, payload, window;
    Time latency, ack_timeout, reorder_timeout, cnp_delay, stall_timeout;
    int64_t ack_every, retries;
    int ack_queue, arbitration, pacing, window_bdp, recovery;
    bool window_follows_rate;
} NicSettings;

typedef struct WatchdogSettings {
    Time detect, restore;
    int action;
} WatchdogSettings;

typedef struct PfcSettings {
    bool enabled, expires;
    PriorityMask priorities;
    int headroom_per;
    double alpha, scaled_alpha, headroom_bdp;
    Bytes xoff, xon, resume_offset, reserved, headroom;
    Time response_time;
    WatchdogSettings watchdog;
} PfcSettings;

typedef struct EcnSettings {
    bool enabled;
    PriorityMask priorities;
    int mark_at;
    Bytes kmin, kmax;
    double pmax, kmin_bdp, kmax_bdp;
} EcnSettings;

/* The settings that can differ from port to port. */
typedef struct DeviceSettings {
    SwitchSettings sw;
    NicSettings nic;
    PfcSettings pfc;
    EcnSettings ecn;
} DeviceSettings;

/* Marks which bytes of a DeviceSettings are set. */
typedef struct DeviceMask {
    bool is_set[sizeof(DeviceSettings)];
} DeviceMask;

typedef struct Override {
    NameList nodes;
    const char *peer, *port;
    PriorityMask priorities; /* 0 for all */
    int tier;
    Rate link_rate;
    DeviceSettings device;
    DeviceMask given;
} Override;

typedef struct GpuSettings {
    const char *name;
    double tflops, fp8_tflops;
    Bytes memory;
    Rate memory_rate;
    double matmul_efficiency, fp8_efficiency, attention_efficiency, expert_efficiency;
    Time kernel_time;
} GpuSettings;

typedef struct ServerSettings {
    GpuSettings gpu;
    int64_t gpus, nics, nvlink_domain;
    Rate nvlink, pcie, channel_rate, reduce_rate;
    int nic_locality;
    double remote_share, nvls_efficiency;
    Time nvlink_latency, launch_latency, proxy_latency, slice_time, proxy_interval;
} ServerSettings;

/* The rate from each GPU to the other GPUs in its server. */
static inline Rate server_internal_rate(const ServerSettings *server)
{
    return server->nvlink == UNSET ? server->pcie : server->nvlink;
}

typedef struct CreditSettings {
    bool enabled;
    Bytes buffer;
} CreditSettings;

typedef struct TcpSettings {
    int64_t initial_window, retries;
    Bytes largest_window;
    Time min_rto;
    double g;
} TcpSettings;

typedef struct QosSettings {
    PriorityMask strict;
    double weights[PRIORITIES]; /* 0 where none is given */
    int64_t cnp_priority;
} QosSettings;

/* A congestion control, a load balancer or a marking rule, with its parameters. */
typedef struct AlgorithmSettings {
    const RocesimAlgorithm *algorithm; /* NULL in a stored run whose plug-in is not loaded */
    double parameters[ROCESIM_MAX_PARAMETERS];
    int feedback; /* this and the next are for a congestion control that hears of CNPs */
    Time cnp_interval;
} AlgorithmSettings;

enum { MAX_CCS = 255 }; /* a sender numbers them in a byte, with one more for TCP */

/* A stored scenario names the plug-ins that it was run with. */
typedef struct PluginRecord {
    const char *name, *hash;
} PluginRecord;

typedef struct StepSettings {
    int collective, algorithm, group, protocol;
    Bytes size;
    int64_t channels, repeat;
    Time compute;
    bool overlap, backward;
    /* Only a model's all-to-all has this; see Collective. `backward` then turns it round. */
    double skew;
} StepSettings;

/* NCCL runs these as sends and receives, so they have no algorithm. */
static inline bool collective_is_point_to_point(int collective)
{
    return collective == COLLECTIVE_ALL_TO_ALL || collective == COLLECTIVE_SEND_RECV;
}

/* A transformer. A size that is UNSET follows from the others, or the model lacks that part. */
typedef struct ModelSettings {
    const char *name;
    int64_t layers, hidden, ffn, heads, kv_heads, head_size, vocab;
    bool gated, tied_embeddings;
    int64_t experts, experts_per_token, expert_ffn, shared_experts, dense_layers;
    int64_t query_rank, kv_rank, rope_size;
} ModelSettings;

typedef struct TrainingSettings {
    ModelSettings model; /* zeroed if the job has none */
    int64_t sequence, global_batch, micro_batch, virtual_stages;
    int sharding, recompute, precision;
    double efficiency, expert_skew;
    bool uneven_stages;
} TrainingSettings;

/* Another tool's workload; see workload_files.h. */
typedef struct WorkloadFiles {
    const char *name; /* for messages; NULL if the job has none */
    NameList packed;  /* one file, or one for each rank */
} WorkloadFiles;

typedef struct JobSettings {
    const char *name;
    StepSettings single_step; /* the keys of a job that has no `steps` list */
    LIST(StepSettings) steps; /* empty if the job's graph comes from elsewhere */
    TrainingSettings training;
    WorkloadFiles workload;
    int64_t tensor_parallel, context_parallel, pipeline_parallel, expert_parallel;
    int placement;
    GpuSet gpus;
    int64_t servers, queue_pairs, priority, iterations;
    int64_t cc; /* an index in Settings.ccs, where 0 leaves it to the NIC */
    bool pxn, topology_aware;
    Time start;
} JobSettings;

static inline bool job_has_model(const JobSettings *job)
{
    return job->training.model.layers > 0;
}

/* A point of a cumulative distribution, which is linear between its points. */
typedef struct SizePoint {
    double bytes, share;
} SizePoint;
typedef LIST(SizePoint) SizeDistribution;

enum { MAX_SIZE_BINS = 64 };
typedef LIST(Bytes) SizeBins; /* their upper edges, rising */

typedef struct FlowRow {
    uint32_t from, to, line;
    int32_t priority, dst_port; /* UNSET to use the value of the `flows` entry */
    Bytes size;
    Time start;
    uint32_t after_trigger, trigger_count, send_done_trigger,
        recv_done_trigger; /* a trigger of 0 is none */
} FlowRow;

typedef struct FlowTable {
    const char *source; /* for messages; NULL if the entry has no table */
    LIST(FlowRow) rows;
    const char *warning; /* about something in the text that may have been misread, or NULL */
} FlowTable;

typedef struct FlowSettings {
    const char *name;
    int pattern, transport;
    GpuSet from, to;
    Bytes size;
    Time duration, start, every;
    int64_t count, senders, repeat, priority, dst_port;
    int64_t cc; /* as for a job */
    Rate rate;
    double load;
    SizeDistribution sizes;
    SizeBins size_bins;
    FlowTable table;
} FlowSettings;

typedef struct FaultSettings {
    int kind;
    NameList nodes, link;
    int64_t count;
    Time at, duration, reroute_after;
    Rate rate;
    double factor, probability, fraction;
    GpuSet to;
    const char *via;
} FaultSettings;

/* An entry of `changes`. The keys that it sets stay in the value tree, where change_apply reads
 * them. */
typedef struct ChangeSettings {
    NameList nodes;
    Time at;
} ChangeSettings;

typedef struct Span {
    Time from, to;
} Span;

typedef struct TraceSettings {
    Time interval;
    Bytes budget;
    NameList capture, capture_kinds, capture_flows, flows;
    Time capture_from;
    int64_t capture_frames, flow_rows, ranks, operations;
} TraceSettings;

typedef struct Price {
    const char *model; /* or a rate, as text; NULL if the price is for any part of its kind */
    double each;
} Price;
typedef LIST(Price) PriceList; /* empty if left out */

typedef struct PriceSettings {
    PriceList sw, optic, copper, nic, gpu;
    double copper_reach;
} PriceSettings;

typedef struct Settings {
    const char *name, *description, *only_job;
    int64_t seed;
    Time stop;
    bool stop_when_stuck;
    Span measure;
    int routing, fidelity;
    TopologySettings topology;
    Framing framing;
    DeviceSettings device;
    ServerSettings server;
    CreditSettings credits;
    TcpSettings tcp;
    QosSettings qos;
    LIST(AlgorithmSettings) ccs; /* the general one, and then those of overrides, jobs and flows */
    AlgorithmSettings load_balancer, marking;
    LIST(PluginRecord) plugins;
    PriceSettings prices;
    LIST(JobSettings) jobs,
        listed_jobs; /* those that run, and all, which `only_job` makes differ */
    LIST(FlowSettings) flows;
    LIST(FaultSettings) faults;
    LIST(Override) overrides;
    LIST(ChangeSettings) changes;
    TraceSettings trace;
} Settings;

static inline const RocesimCongestionControl *cc_of(const AlgorithmSettings *settings)
{
    return (const RocesimCongestionControl *)settings->algorithm;
}

/* These two take NULL for a plug-in that is not loaded. */
static inline bool cc_is_active(const RocesimCongestionControl *cc)
{
    return !cc || cc->start || cc->on_ack || cc->on_cnp;
}

static inline bool cc_reacts_to_marks(const RocesimCongestionControl *cc)
{
    return !cc || cc->uses_marks || cc->on_cnp;
}

static inline bool any_cc(const Settings *settings, bool (*has)(const RocesimCongestionControl *cc))
{
    for (size_t i = 0; i < settings->ccs.count; i++)
        if (has(cc_of(&settings->ccs.items[i])))
            return true;
    return false;
}
