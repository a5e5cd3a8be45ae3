/* Makes a communicator's connections and opens their queue pairs. A connection exists only if some
 * call sends bytes on it, and every later call with the same ends and channel uses it again. */
#pragma once

#include "workload/communicators/communicators.h"

/* Sets `call->connections`. The caller adds the place to the error. */
bool connections_plan(Communicators *all, Communicator *communicator, Call *call, Error *error);

/* Returns false if memory ran out. */
bool connections_finish_planning(Communicators *all);

/* Opens the queue pairs of one job, whose sets are those from `first` up to `end`. The caller adds
 * the place to the error. */
bool connections_open(Communicators *all, const JobSettings *job, size_t first, size_t end,
                      Error *error);

/* The bytes that a data queue pair has delivered, less the flags of LL and LL128. */
Bytes connections_payload_delivered(const Communicators *all, uint32_t queue_pair);

/* Counts payload as delivered that never went as packets. It counts as throttled as much as the
 * rest. */
void connections_add_delivered(Communicators *all, uint32_t queue_pair, Bytes payload);
