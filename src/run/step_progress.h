/* How far each step of a job has got, at any moment between windows. */
#pragma once

#include "workload/jobs.h"

/* Sets `done`, by step, to the iterations of it that are done. A call that is under way counts for
 * the share of its bytes that have arrived. `payload` is what the job has sent over the network so
 * far, or NAN to read that from its queue pairs. `done` must be zeroed. */
void step_progress_read(const Jobs *jobs, const Job *job, double payload, double *done);

/* Returns the stream of one of a call's members. */
static inline const Stream *step_progress_stream_of(const Jobs *jobs, const Call *call,
                                                    uint32_t member)
{
    return &jobs->executor.streams.items[jobs->executor.ranks.count + call->first_member + member];
}
