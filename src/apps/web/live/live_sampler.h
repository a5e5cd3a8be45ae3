/* Samples a live run's links, buffers and traffic. Rates are averages over the time since the
 * previous sample. */
#pragma once

#include "apps/web/live/session.h"

enum { MAX_GOODPUT_ENTRIES = 5 }; /* traffic entries whose goodput is sampled */

typedef struct LiveSampler {
    Time time;
    struct PortTotals *totals;
    LinkSample *directions;
    double delivered[MAX_GOODPUT_ENTRIES];
} LiveSampler;

/* The sampler's arrays are allocated in the session's arena. Returns false if memory ran out. */
bool live_sampler_init(LiveSampler *sampler, Session *session);

/* Returns a sample, and starts the next interval. Returns NULL if memory ran out. */
json_t *live_sampler_read(LiveSampler *sampler, const Session *session);

/* Returns the stalled NICs, the links that are down, the directions on which a watchdog discards,
 * the settings in force, and any deadlock cycle. Returns NULL if memory ran out. */
json_t *live_sampler_conditions_json(const Session *session);

/* Queue pairs that will send nothing more until their ACK timeout, which may take seconds. */
typedef struct AckWait {
    size_t queue_pairs;
    Time until;       /* the earliest of the timeouts */
    const char *node; /* whose that is */
} AckWait;

/* Finds those that have been silent for `patience`, and will stay so for as long again. */
AckWait live_sampler_ack_wait(const Session *session, Time patience);
