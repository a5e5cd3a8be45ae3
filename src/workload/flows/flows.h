/* Point-to-point flows. Each flow is a single write on a queue pair of its own. Flows get the first
 * queue pairs, so a flow's index is also its queue pair's number. */
#pragma once

#include "config/scenario/scenario.h"
#include "workload/flows/triggers.h"

typedef struct Flow {
    uint32_t entry; /* the index in the scenario's `flows` */
    uint32_t from, to;
    uint32_t next; /* the next flow to start on the same server, or NO_INDEX */
    uint16_t priority, dst_port;
    uint8_t waits;      /* for how many of its start and its trigger */
    Bytes size;         /* UNSET for a timed flow, which sends for its entry's `duration` */
    Time start, finish; /* until its trigger has released it, `start` is the earliest */
} Flow;

typedef struct Flows {
    ARRAY(Flow) list; /* in the order of the scenario's `flows` entries */
    const FlowSettings *entries;
    Triggers triggers;
} Flows;

/* Opens each flow's queue pair. */
bool flows_connect(Flows *flows, const Scenario *scenario, Transport *transport, Error *error);

/* Sets a timer for each server's first flow. `hosts` is indexed by server. `lookahead` is the least
 * time in which one host can affect another. Returns false if memory ran out. */
bool flows_start(Flows *flows, const Fabric *fabric, Host *hosts, Time lookahead);

void flows_on_timer(Flows *flows, Host *host, uint32_t key, Time now);

/* The receiver has all of a flow, or the sender has heard that. */
void flows_on_received(Flows *flows, Host *host, uint32_t flow, Time now);
void flows_on_acked(Flows *flows, Host *host, uint32_t flow, Time now);
