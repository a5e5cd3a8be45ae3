/* Decides whether a run is over, and how it ended. */
#pragma once

#include "sim/network.h"

/* When to look next. The times are fixed, so the end is the same under any scheduler or trace
 * setting; they thin out, so an idle hour costs no more than a busy millisecond. */
static inline Time ending_next_check(const Workload *workload, Time now)
{
    Time first = workload->first_start;
    return max_i64(now, first) + max_i64(50 * MICROSECOND, (now - first) / 16);
}

/* Whether nothing but the renewal of pauses will ever happen again. */
bool ending_is_at_rest(const Network *network);

/* For a run that is at rest, or else at its time limit. */
Outcome ending_outcome(const Network *network, const Workload *workload, bool is_at_rest);

/* When a frame last arrived, or anything else moved traffic on. */
Time ending_last_activity(const Network *network);
