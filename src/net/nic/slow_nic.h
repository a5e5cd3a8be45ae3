/* A NIC that cannot keep up with its link, because its host is slow or it has stalled. Arriving
 * packets wait in the NIC's own buffer, and it sends XOFF to the switch when that fills. This is
 * how a pause storm starts. */
#pragma once

#include "net/nic/host_state.h"

/* The stalls that a NIC has counted, much as real NICs do. */
typedef struct NicStalls {
    Time stalled, stalled_since; /* time stalled in all; the latest start */
    int64_t count;
    Time first_stall, timed_out_at; /* NEVER if there has been none */
} NicStalls;

struct SlowNic {
    ByteTime byte_time;        /* 0 while it keeps up with its link */
    ByteTime normal_byte_time; /* of its host with no fault */
    Rate slow_rate;            /* 0 unless its host is slower than that */
    bool is_stalled, stall_timed_out;
    bool has_rx_timer, has_tx_timer, has_refresh_timer;
    PacketQueue queue;
    Bytes buffered[PRIORITIES], xon;
    Time rx_ready_at, tx_ready_at; /* when it can next receive a packet, and send one */
    NicStalls stalls;
};

/* Sets the NIC's state from now on. `rate` is 0 for its normal speed. Then call host_update_port.
 */
void slow_nic_set(Host *host, uint32_t port, bool is_stalled, Rate rate, Time now);

/* Sends XOFF or XON again for each priority, as needed. */
void slow_nic_update_pfc(Host *host, uint32_t port, Time now);

/* Buffers or drops an arriving packet. False if the NIC can process it at once. */
bool slow_nic_enqueue(Host *host, uint32_t port, const Packet *packet, Time now);

/* For TIMER_NIC_RX. False if there is no packet to process now. */
bool slow_nic_dequeue(Host *host, uint32_t port, Time now, Packet *packet);

/* Whether data must wait to be fetched from the host. If so, TIMER_NIC_TX is set. */
bool slow_nic_delays_tx(Host *host, uint32_t port, Time now);
void slow_nic_on_sent(Host *host, uint32_t port, Bytes frame_bytes, Time now);

/* For TIMER_NIC_TX, TIMER_STALL and TIMER_PAUSE_REFRESH. The caller then restarts transmission on
 * the port. */
void slow_nic_on_timer(Host *host, TimerKind kind, uint32_t port, Time now);

/* The stalls so far, counting a stall that has not ended up to `now`. */
NicStalls slow_nic_stalls(const SlowNic *nic, Time now);
