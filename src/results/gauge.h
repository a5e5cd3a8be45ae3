/* Follows the depth of a queue: its maxima, its mean, and how long it stood at each depth. */
#pragma once

#include "base/units.h"

typedef struct Gauge {
    uint32_t depth;
    uint32_t interval_max; /* since the last sample */
    Time since;
    double area;   /* depth times time, since the last sample */
    Time *time_at; /* a histogram, as long as the greatest depth needs */
    uint32_t bins;
    uint32_t peak; /* as of the last sample */
} Gauge;

/* Bins are 512 B wide up to 16 KiB, and then a sixteenth of an octave. */
enum { GAUGE_FINEST_SHIFT = 9, GAUGE_OCTAVE_BITS = 4 };

static inline uint32_t gauge_bin(uint32_t depth)
{
    int top = 31 - __builtin_clz(depth | 1U << (GAUGE_FINEST_SHIFT + GAUGE_OCTAVE_BITS));
    int shift = top - GAUGE_OCTAVE_BITS;
    return (depth >> shift) + ((uint32_t)(shift - GAUGE_FINEST_SHIFT) << GAUGE_OCTAVE_BITS);
}

/* Books the time for which the present depth has stood. */
static inline void gauge_settle(Gauge *gauge, Time now)
{
    Time stood = now - gauge->since;
    gauge->since = now;
    if (gauge->depth) {
        gauge->area += (double)stood * gauge->depth;
        gauge->time_at[gauge_bin(gauge->depth)] += stood;
    }
}

bool gauge_make_room(Gauge *gauge, uint32_t depth);

/* False, with the depth unchanged, if memory ran out. */
static inline bool gauge_add(Gauge *gauge, Time now, uint32_t bytes)
{
    gauge_settle(gauge, now);
    uint32_t depth = gauge->depth + bytes;
    if (depth > gauge->interval_max) {
        if (gauge_bin(depth) >= gauge->bins && !gauge_make_room(gauge, depth))
            return false;
        gauge->interval_max = depth;
    }
    gauge->depth = depth;
    return true;
}

static inline void gauge_remove(Gauge *gauge, Time now, uint32_t bytes)
{
    gauge_settle(gauge, now);
    gauge->depth -= bytes;
}

static inline uint32_t gauge_peak(const Gauge *gauge)
{
    return gauge->peak > gauge->interval_max ? gauge->peak : gauge->interval_max;
}

/* Gives the interval's maximum and area, and starts the next interval. */
void gauge_sample(Gauge *gauge, Time now, double *max, double *area);

/* Forgets how long each depth has stood. */
void gauge_restart_histogram(Gauge *gauge, Time now);

/* The depth that was exceeded for `time` in all, interpolated within its bin. */
double gauge_depth_exceeded_for(Gauge *gauge, Time now, double time);

void gauge_free(Gauge *gauge);
