/* The counters of one priority of one port. NIC counters have the names that the mlx5 driver gives
 * them. */
#pragma once

#include "core/base/units.h"

typedef enum DropCause {
    DROP_QUEUE_FULL,
    DROP_HEADROOM_FULL,
    DROP_MTU,
    DROP_LINK_ERROR,
    DROP_LINK_DOWN,
    DROP_NO_ROUTE,
    DROP_TTL,
    DROP_WATCHDOG,
    DROP_NIC_FULL,
    DROP_CAUSES
} DropCause;

typedef struct Counters {
    int64_t tx_packets, tx_bytes; /* on the wire, pause frames included */
    int64_t drops, drops_by[DROP_CAUSES];
    Time first_drop;
    int64_t ecn_marks;
    int64_t tx_pause, rx_pause; /* frames */
    int64_t pauses;             /* times that it went from running to paused */
    Time rx_pause_duration;
    int64_t tx_credit, credit_waits; /* credit frames sent; times that credit ran out */
    Time credit_wait;
    uint64_t pause_hash; /* of every pause's start and end, for the digest */
    int64_t watchdog_trips, watchdog_restores;
    Bytes peak_queue_bytes, peak_ingress_bytes;

    int64_t np_ecn_marked_roce_packets, np_cnp_sent;
    int64_t rp_cnp_handled, rp_cnp_ignored;
    int64_t out_of_sequence, duplicate_request;
    int64_t packet_seq_err, local_ack_timeout_err;
    int64_t retransmitted_packets;
    int64_t trims; /* last, because the digest leaves it out while it is 0 */
} Counters;
