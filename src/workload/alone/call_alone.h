/* Times a call by running it once, slice by slice, on servers that do nothing else. Between servers
 * it has a perfect network: one with the latency of the real routes, in which only the sending NIC
 * limits a slice, and each NIC is as fast as the communicator's fastest. No packet is simulated. */
#pragma once

#include "workload/communicators/communicators.h"

/* Calls of the same shape take the same time, so each shape is run only once. A zeroed CallTimes is
 * empty. */
typedef struct CallTimes {
    IndexMap index_of_shape;
    ARRAY(Time) times;
} CallTimes;

/* Returns the time from the launch until the last rank is done, or UNSET if memory ran out. */
Time call_alone_time(CallTimes *known, const Communicators *all, const JobSettings *job,
                     const Call *call);

bool call_alone_is_known(const CallTimes *known, const Communicators *all, const Call *call);

void call_alone_free(CallTimes *known);
