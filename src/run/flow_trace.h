/* Follows the packets of the flows that `trace.flows` names. A tap on each node notes what arrives,
 * and between windows those notes are joined into each packet's journey. */
#pragma once

#include "core/base/index_map.h"
#include "run/network.h"

enum { MAX_TRACED_FLOWS = 256 };

/* What one flow's packets met at one egress port. */
typedef struct PortWaits {
    uint32_t flow, port;
    int64_t packets;
    double total_s;
    Time longest;
    Span span; /* from its first packet's arrival at the node to its last one's departure */
} PortWaits;

/* One hop of a path. Paths that begin alike share their hops. */
typedef struct PathHop {
    uint32_t previous, port; /* `previous` is NO_INDEX at the NIC */
    const char *text;        /* the names of the nodes, up to the one that it leads to */
} PathHop;

enum { MAX_JOURNEY_HOPS = 12 };

/* One packet's way so far. */
typedef struct Journey {
    uint32_t psn, hop, hop_count, device;
    Time sent, arrived;
    float waits_s[MAX_JOURNEY_HOPS]; /* in each switch; the last holds all that are further on */
} Journey;

typedef struct TracedFlow {
    uint32_t row;
    Journey *journeys; /* a ring, by PSN */
    uint32_t journey_mask;
    int64_t marks, cnps;
    double lowest_gbps;
    const char *path;
    /* Of the packet that reached the receiver last. */
    Journey last;
} TracedFlow;

typedef struct FlowTrace {
    const Network *network;
    const Transport *transport;
    uint32_t *traced_of; /* by flow: one more than its index in `flows`, or 0 */
    size_t flow_count, max_rows;
    LIST(TracedFlow) flows;
    LIST(struct TracedNode) nodes;
    ARRAY(struct Sighting) sightings;
    ARRAY(PathHop) hops;
    ARRAY(PortWaits) waits;
    IndexMap hop_of, waits_of;
    ARRAY(FlowTraceRow) rows;
    bool is_truncated;
    Arena arena;
} FlowTrace;

/* Installs the taps. The FlowTrace must not be moved afterwards. Free it even if this fails. */
bool flow_trace_start(FlowTrace *trace, Network *network, const Workload *workload,
                      const Scenario *scenario, Error *error);
void flow_trace_free(FlowTrace *trace);

/* Takes in what the taps have noted. Call it between windows. Returns false if memory ran out. */
bool flow_trace_update(FlowTrace *trace);

/* Points `results->flow_trace` at the rows. */
void flow_trace_collect(const FlowTrace *trace, Results *results);
