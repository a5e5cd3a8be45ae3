/* What the rest of the program may know of how a queue pair works, so that it need not ask which
 * transport or congestion control that has. */
#pragma once

#include "net/transport/transport.h"

typedef struct QueuePairView {
    bool is_multipath;     /* its data may take several paths within a plane */
    Bytes fixed_window;    /* from `nic.window`; 0 for none */
    Bytes most_in_flight;  /* 0 for no limit */
    const char *cc_title;  /* NULL if it has no congestion control */
    const char *cc_advice; /* for when that held it back while links were idle */
    bool reacts_to_marks;
    bool records_throttling;          /* in its ThrottleRecord; otherwise only marks show it */
    const char *recovery;             /* such as "go-back-N" */
    const char *timeout_key;          /* the setting for how long it waits for an ACK */
    const char *ideal_omits;          /* a sentence on what its ideal time leaves out, or NULL */
    const char *routings_that_spread; /* advice for when it collides under ECMP */
} QueuePairView;

/* The most payload that may be in flight, given the congestion control's window; INFINITY for no
 * limit. */
double queue_pair_window(const Transport *transport, uint32_t queue_pair, double cc_window);

QueuePairView queue_pair_view(const Transport *transport, uint32_t queue_pair);
