/* Says why a port dropped packets, and which part is to blame. */
#pragma once

#include "analysis/diagnosis/diagnosis.h"

typedef struct DropReason {
    const char *text;
    uint32_t port;      /* of the part that is to blame */
    bool follows_stall; /* a stalled NIC or a deadlock is the cause behind it */
} DropReason;

DropReason drop_reason_of(const Diagnosis *diagnosis, const PortActivity *row, DropCause cause);
