/* The bottleneck of some traffic, and what removing each cause of it would gain. The traffic needs
 * as long as the busiest port on its paths needs for all the bytes that cross it. That is worked
 * out again with a cause removed: with a slow link at full speed, say, or with packets sprayed. */
#pragma once

#include "analysis/bottlenecks/port_loads.h"

/* In the order in which they are tried. */
typedef enum Cause {
    CAUSE_SLOW_LINK,
    CAUSE_SLOW_NIC,
    CAUSE_LINK_DOWN,
    CAUSE_WINDOW,
    CAUSE_BOND, /* a NIC's links are unevenly used */
    CAUSE_COLLISION,
    CAUSE_OVERSUBSCRIPTION,
    CAUSE_INCAST,     /* other traffic goes to the same receiver */
    CAUSE_SHARED_NIC, /* or comes from the same sender */
    CAUSES
} Cause;

typedef unsigned CauseSet;
#define CAUSE_BIT(cause) (1U << (cause))
#define ALL_CAUSES (CAUSE_BIT(CAUSES) - 1)

/* Loads by port for each combination of PathChange, worked out when they are first needed. */
typedef struct RoutedLoads {
    Loads by_queue_pair;
    Loads by_port[PATH_CHANGES];
    unsigned is_routed; /* a bit for each */
} RoutedLoads;

typedef struct Bottlenecks {
    const NetworkView *view;
    Arena *arena; /* its `failed` is set if memory runs out */
    RoutedLoads own, others;
    double others_share; /* of the others' bytes, that meet this traffic */
    double floor;        /* the seconds that the traffic needs whatever the network does */
    double window_seconds;
    uint32_t window_queue_pair; /* the one that needs those; NO_INDEX if none has a window */
} Bottlenecks;

/* What the traffic needs, and the port that sets that. It is NO_PORT for a window or the floor. */
typedef struct Limit {
    double seconds;
    uint32_t port;
} Limit;

typedef struct Gain {
    Cause cause;
    CauseSet removed; /* before this one */
    Limit before;
    double after;
    /* CAUSES, unless another cause would keep removing this one alone from gaining half as much. */
    Cause hidden_by;
} Gain;

bool bottlenecks_init(Bottlenecks *bottlenecks, const NetworkView *view, Arena *arena);

/* Empties `own` or `others`, and returns its loads by queue pair, for the caller to fill. */
Loads *bottlenecks_reset(RoutedLoads *loads);

/* Call this once both are filled, and before the functions below. */
void bottlenecks_prepare(Bottlenecks *bottlenecks, double floor, double others_share);

/* Returns the loads by port of `own` or `others`, with some causes removed. */
const Loads *bottlenecks_loads(Bottlenecks *bottlenecks, RoutedLoads *loads, CauseSet removed);

/* The bytes that cross a port while the traffic does, and the seconds that it needs for them. */
double bottlenecks_bytes(Bottlenecks *bottlenecks, CauseSet removed, uint32_t port);
double bottlenecks_seconds(Bottlenecks *bottlenecks, CauseSet removed, uint32_t port);

Limit bottlenecks_limit(Bottlenecks *bottlenecks, CauseSet removed);

/* Removes the causes one by one, each time the one that makes the tightest limit. Returns the
 * number of gains, which add up to all that the traffic could gain. */
size_t bottlenecks_remove_causes(Bottlenecks *bottlenecks, Gain gains[CAUSES]);

/* What a queue pair's window lets it send. */
typedef struct WindowLimit {
    double round_trip; /* in seconds, from a packet until the ACK that covers it */
    double rate;       /* bits a second on the wire; INFINITY if it has no window */
    Rate path_rate;
} WindowLimit;

WindowLimit bottlenecks_window_of(const NetworkView *view, uint32_t queue_pair);

/* The least window that fills the path of a queue pair that has a window. */
Bytes bottlenecks_full_window(const NetworkView *view, uint32_t queue_pair);

typedef enum PortPlace { PORT_OF_SENDER, PORT_BETWEEN_SWITCHES, PORT_TO_RECEIVER } PortPlace;

static inline PortPlace port_place(const Fabric *fabric, uint32_t port)
{
    return fabric->ports[port].device < fabric->endpoints         ? PORT_OF_SENDER
           : fabric_peer_device(fabric, port) < fabric->endpoints ? PORT_TO_RECEIVER
                                                                  : PORT_BETWEEN_SWITCHES;
}

/* The port at the end of a link that is nearer the GPUs. */
static inline uint32_t port_at_lower_end(const Fabric *fabric, uint32_t port)
{
    return fabric->devices[fabric_peer_device(fabric, port)].height <
                   fabric->devices[fabric->ports[port].device].height
               ? fabric->ports[port].peer
               : port;
}
