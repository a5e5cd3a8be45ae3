/* Priority flow control on a link (IEEE 802.1Qbb). A pause frame waits for the frame on the wire,
 * takes its own time, and stops one priority until its quanta run out or another frame ends it. */
#pragma once

#include "link/ports.h"

/* Timers that concern a lane carry this index. */
static inline uint32_t lane_index(uint32_t port, unsigned priority)
{
    return port * PRIORITIES + priority;
}

static inline Time pause_length(const Port *port, uint32_t quanta)
{
    return wire_time(port->byte_time, (Bytes)quanta * QUANTUM_BYTES);
}

/* Stop the peer for as long as a frame can say, or let it go on. */
void pause_stop_peer(Ports *ports, uint32_t port, unsigned priority, uint32_t cause_port, Time now);
void pause_resume_peer(Ports *ports, uint32_t port, unsigned priority, Time now);

/* Sends one of the pause frames that are due. The port must be free. */
void pause_send_due(Ports *ports, uint32_t port, Time now);

/* For a pause frame, and for TIMER_PAUSE_EXPIRY. Each is true if the lane has resumed. */
bool pause_receive(Ports *ports, const Event *mail);
bool pause_expire(Ports *ports, uint32_t lane, Time now);
