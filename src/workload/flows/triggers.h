/* Triggers, by which the end of a flow starts others, as in htsim. A flow waits until its trigger
 * has fired some number of times. Each host counts the firings for its own flows. */
#pragma once

#include "core/base/index_map.h"
#include "net/nic/host.h"

/* What one flow has to do with triggers. A trigger is any number but 0, which means none. */
typedef struct FlowTriggers {
    uint64_t after, send_done, recv_done;
    uint32_t count; /* the firings of `after` that it waits for */
    uint32_t flow, host;
} FlowTriggers;

/* The flows of one host that wait for one trigger. */
typedef struct TriggerListener {
    uint32_t next, end; /* in `waiting` */
    uint32_t firings;
} TriggerListener;

/* A zeroed one is for a workload with no triggers. */
typedef struct Triggers {
    ARRAY(FlowTriggers) flows;   /* those that have any, in the order of the flows */
    ARRAY(FlowTriggers) waiting; /* by trigger, host and count */
    ARRAY(TriggerListener) listeners;
    IndexMap first_listener, of_flow;
    Time delay; /* of a firing, to another host */
} Triggers;

/* Call this once `flows` is filled. False if memory ran out. */
bool triggers_prepare(Triggers *triggers);
void triggers_free(Triggers *triggers);

/* Sets `*flow` to one that could never start, or to NO_INDEX. False if memory ran out. */
bool triggers_find_stuck(const Triggers *triggers, uint32_t *flow);

typedef void TriggerRelease(void *context, Host *host, uint32_t flow, Time now);

/* Fires the trigger, if any, that a flow has for its end at the sender or at the receiver. Flows of
 * this host are released at once, and other hosts get a timer. */
void triggers_fire(Triggers *triggers, Host *host, uint32_t flow, bool at_receiver,
                   TriggerRelease *release, void *context, Time now);
void triggers_on_timer(Triggers *triggers, Host *host, uint32_t index, TriggerRelease *release,
                       void *context, Time now);

/* The timer kinds are all taken, so a firing is a TIMER_FLOW_END of an index that no flow has. */
static inline bool timer_is_trigger(uint32_t index)
{
    return index >= MAX_QUEUE_PAIRS;
}
