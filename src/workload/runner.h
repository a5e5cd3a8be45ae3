/* Carries jobs out. A runner moves on when its own data and credits have come; nothing waits for
 * the job as a whole. A rank ends an iteration when it has all its data, and its own has arrived.
 */
#pragma once

#include "workload/jobs.h"

/* Sets each rank's first timer. `hosts` is indexed by server. */
void runners_start(Jobs *jobs, Host *hosts);

void runners_on_received(Jobs *jobs, Host *host, uint32_t queue_pair, Time now);
void runners_on_acked(Jobs *jobs, Host *host, uint32_t queue_pair, uint32_t messages, Time now);
void runners_on_timer(Jobs *jobs, Host *host, uint32_t key, Time now);

/* Prefetches what those calls will touch. */
void runners_warm(const Jobs *jobs, const Upcoming *upcoming);
