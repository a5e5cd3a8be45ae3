/* Statistics on the depth of one queue: its maxima, its mean, and a histogram of the time spent at
 * each depth. */
#pragma once

#include "core/base/block_pool.h"
#include "core/base/hints.h"
#include "core/base/units.h"

typedef struct QueueGauge {
    uint32_t depth;
    uint32_t interval_max; /* since the last sample */
    Time since;
    double area;   /* depth times time, since the last sample */
    Time *time_at; /* the histogram, with bins up to the peak depth */
    uint32_t bins;
    uint32_t peak;
} QueueGauge;

/* Bin 0 is the empty queue. The rest are 4 KiB wide up to 128 KiB, and then a sixteenth of an
 * octave. */
enum { GAUGE_FINEST_SHIFT = 12, GAUGE_OCTAVE_BITS = 4 };

static inline uint32_t gauge_bin(uint32_t depth)
{
    uint32_t steps = (depth + (1U << GAUGE_FINEST_SHIFT) - 1) >> GAUGE_FINEST_SHIFT;
    if (likely(steps < 2 << GAUGE_OCTAVE_BITS))
        return steps;
    uint32_t octave = 31 ^ (uint32_t)__builtin_clz(steps >> GAUGE_OCTAVE_BITS);
    return (steps >> octave) + (octave << GAUGE_OCTAVE_BITS);
}

/* Adds the time spent at the present depth to the statistics. The histogram must exist. */
static inline void gauge_accumulate(QueueGauge *gauge, Time now)
{
    Time elapsed = now - gauge->since;
    gauge->since = now;
    gauge->area += (double)elapsed * gauge->depth;
    gauge->time_at[gauge_bin(gauge->depth)] += elapsed;
}

static inline void gauge_prefetch(const QueueGauge *gauge)
{
    if (gauge->time_at)
        prefetch(&gauge->time_at[gauge_bin(gauge->depth)]);
}

bool gauge_grow_histogram(QueueGauge *gauge, uint32_t depth, BlockPool *pool);

/* Sets `peak_at` if this is a new peak. False, with the depth unchanged, if memory ran out. */
static inline bool gauge_add(QueueGauge *gauge, Time now, uint32_t bytes, Time *peak_at,
                             BlockPool *pool)
{
    uint32_t depth = gauge->depth + bytes;
    /* The interval's maximum is never above the peak, so one test serves for both. */
    if (unlikely(depth > gauge->interval_max)) {
        if (depth > gauge->peak) {
            if (gauge_bin(depth) >= gauge->bins && !gauge_grow_histogram(gauge, depth, pool))
                return false;
            gauge->peak = depth;
            *peak_at = now;
        }
        gauge->interval_max = depth;
    }
    gauge_accumulate(gauge, now);
    gauge->depth = depth;
    return true;
}

static inline void gauge_remove(QueueGauge *gauge, Time now, uint32_t bytes)
{
    gauge_accumulate(gauge, now);
    gauge->depth -= bytes;
}

/* Gives the interval's maximum and area, and starts the next interval. */
void gauge_sample(QueueGauge *gauge, Time now, double *max, double *area);

/* Clears the histogram. */
void gauge_restart_histogram(QueueGauge *gauge, Time now);

/* The depth that was exceeded for `time` in all, interpolated within its bin. */
double gauge_depth_exceeded_for(QueueGauge *gauge, Time now, double time);

/* How long the depth has been above roughly `depth`, up to the queue's latest change. */
Time gauge_time_above(const QueueGauge *gauge, uint32_t depth);
