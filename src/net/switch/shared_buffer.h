/* A switch's shared buffer: a pool that all ports use, and PFC headroom set aside for each lossless
 * priority of each ingress port. Lossless traffic is limited at its ingress port, and lossy traffic
 * at its egress queue. */
#pragma once

#include "core/base/hints.h"
#include "core/base/units.h"

/* A threshold is `fixed` plus `alpha` times the free pool. A static one has no `alpha`. */
typedef struct Threshold {
    double alpha;
    Bytes fixed;
} Threshold;

typedef struct SharedPool {
    Bytes size, free;
    Bytes least_free; /* since the last sample */
} SharedPool;

/* The bytes that came in by one port, in one priority, and are still in the switch. */
typedef struct Ingress {
    Threshold threshold;
    uint32_t shared, in_headroom;
    uint32_t headroom;
    uint32_t xon_offset; /* how far XON is below the XOFF threshold */
    uint32_t interval_max, peak;
    Bytes threshold_at_peak;
    Time refresh_at;
    uint16_t cause; /* the egress port that caused its latest XOFF */
    bool is_lossless, has_refresh_timer;
} Ingress;

typedef enum Admission { ADMIT_SHARED, ADMIT_HEADROOM, ADMIT_NONE } Admission;

static inline Bytes threshold_at(Threshold threshold, Bytes free)
{
    return threshold.fixed + (Bytes)(threshold.alpha * (double)free);
}

static inline uint32_t ingress_bytes(const Ingress *ingress)
{
    return ingress->shared + ingress->in_headroom;
}

/* The interval's maximum is never above the peak, so one test serves for both. */
static inline void ingress_note_level(Ingress *ingress, Bytes limit)
{
    uint32_t buffered = ingress_bytes(ingress);
    if (likely(buffered <= ingress->interval_max))
        return;
    ingress->interval_max = buffered;
    if (buffered > ingress->peak) {
        ingress->peak = buffered;
        ingress->threshold_at_peak = limit;
    }
}

/* Admits a frame to the pool or to headroom. `queued` and `queue_limit` are those of its egress
 * queue. In a lossless priority, any result but ADMIT_SHARED calls for an XOFF. */
static inline Admission buffer_admit(SharedPool *pool, Ingress *ingress, uint32_t queued,
                                     const Threshold *queue_limit, uint32_t bytes)
{
    Bytes used = ingress->shared, limit = threshold_at(ingress->threshold, pool->free);
    if (unlikely(!ingress->is_lossless)) {
        used = queued;
        limit = threshold_at(*queue_limit, pool->free);
    }
    Admission admission = ADMIT_SHARED;
    if (likely(used + bytes <= limit && bytes <= pool->free)) {
        ingress->shared += bytes;
        pool->free -= bytes;
        if (unlikely(pool->free < pool->least_free))
            pool->least_free = pool->free;
    } else if (ingress->in_headroom + bytes <= ingress->headroom) {
        ingress->in_headroom += bytes;
        admission = ADMIT_HEADROOM;
    } else {
        return ADMIT_NONE;
    }
    ingress_note_level(ingress, limit);
    return admission;
}

/* Headroom drains first, so that it is ready for the next pause. */
static inline void buffer_release(SharedPool *pool, Ingress *ingress, uint32_t bytes)
{
    if (unlikely(ingress->in_headroom)) {
        uint32_t from_headroom = bytes < ingress->in_headroom ? bytes : ingress->in_headroom;
        ingress->in_headroom -= from_headroom;
        bytes -= from_headroom;
    }
    ingress->shared -= bytes;
    pool->free += bytes;
}

static inline bool buffer_is_below_xon(const SharedPool *pool, const Ingress *ingress)
{
    Bytes threshold = threshold_at(ingress->threshold, pool->free);
    return !ingress->in_headroom &&
           (!ingress->shared || (Bytes)ingress->shared + ingress->xon_offset <= threshold);
}
