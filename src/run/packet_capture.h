/* Records the frames on the links of the devices that `trace.capture` names, with a tap on the node
 * at either end of each. */
#pragma once

#include "run/network.h"

typedef struct Capture {
    const Network *network;
    bool *is_named; /* indexed by device: whether `trace.capture` names it */
    ARRAY(struct CapturedNode *) taps;
    size_t max_frames, flow_count;
    Time from;
    unsigned kinds;       /* a bit for each that is kept */
    const bool *has_flow; /* by flow; NULL to keep every queue pair */
    bool is_closed;
} Capture;

/* Installs the taps. The Capture must not be moved afterwards. Call capture_free even if this
 * fails. */
bool capture_start(Capture *capture, Network *network, const Flows *flows, const Scenario *scenario,
                   Error *error);
void capture_free(Capture *capture);

/* Stops the taps once they have recorded more than `max_frames`. Call it between windows. */
void capture_limit(Capture *capture);

/* Fills in `results->frames`. Returns false if memory ran out. */
bool capture_collect(const Capture *capture, const Transport *transport, Results *results);
