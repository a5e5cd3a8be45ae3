/* A fixed-size summary of one tx queue's pauses in an interval of the run. It is complete even when
 * the trace has had to drop rows. */
#pragma once

#include "core/base/units.h"

/* Why a queue was paused, as port numbers of the fabric. When a NIC sends the XOFF, both are the
 * NIC's port. */
typedef struct PauseCause {
    uint32_t queue; /* the egress queue, one hop on, that the paused traffic feeds */
    uint32_t root;  /* where the chain of pauses began */
} PauseCause;

typedef struct PauseHistory {
    Time first_start, last_end;
    Time paused; /* in all */
    Time longest, longest_start;
    PauseCause longest_cause;
    uint32_t main_root;  /* the root of over half the paused time, if there is one */
    Time main_root_lead; /* its lead over all other roots together */
} PauseHistory;

static inline void pause_history_add(PauseHistory *history, Time start, Time end, PauseCause cause)
{
    Time length = end - start;
    if (!history->paused)
        history->first_start = start;
    history->paused += length;
    history->last_end = end;
    if (length > history->longest) {
        history->longest = length;
        history->longest_start = start;
        history->longest_cause = cause;
    }
    /* Boyer and Moore's majority vote, weighted by time. */
    history->main_root_lead += cause.root == history->main_root ? length : -length;
    if (history->main_root_lead < 0) {
        history->main_root = cause.root;
        history->main_root_lead = -history->main_root_lead;
    }
}
