/* Priority flow control (PFC, IEEE 802.1Qbb): sending XOFF and XON, and obeying them. A PFC frame
 * waits for the frame on the wire and takes its own time to send. An XOFF pauses one priority of
 * the peer until its quanta run out or an XON arrives. Switches decide when to send them in
 * net/switch/pfc_ingress.c, and NICs in net/nic/slow_nic.c. */
#pragma once

#include "net/link/ports.h"

/* The index that a timer carries when it concerns one tx queue. */
static inline uint32_t tx_queue_index(uint32_t port, unsigned priority)
{
    return port * PRIORITIES + priority;
}

static inline Time pfc_quanta_time(const Port *port, uint32_t quanta)
{
    return wire_time(port->byte_time, (Bytes)quanta * QUANTUM_BYTES);
}

/* When an XOFF sent now must be refreshed: after half of its quanta, or NEVER if pauses do not
 * expire. */
Time pfc_refresh_time(const Ports *ports, uint32_t port, Time now);

/* XOFF pauses the peer for the most quanta that a frame can carry. XON is a frame of zero quanta.
 */
void pfc_send_xoff(Ports *ports, uint32_t port, unsigned priority, PauseCause cause, Time now);
void pfc_send_xon(Ports *ports, uint32_t port, unsigned priority, Time now);

/* Sends a PFC or credit frame for the priority as soon as the wire is free. The frame carries the
 * state at the time that it is sent. */
void pfc_schedule_frame(Ports *ports, uint32_t port, unsigned priority, Time now);

/* Transmits one of the pending PFC or credit frames. The port must be free. */
void pfc_transmit_frame(Ports *ports, uint32_t port, Time now);

/* Handle a PFC or credit frame, and TIMER_PAUSE_EXPIRY. Each is true if the tx queue has resumed.
 */
bool pfc_receive(Ports *ports, const Event *event);
bool pfc_on_expiry(Ports *ports, uint32_t queue_index, Time now);

static inline unsigned pfc_event_priority(const Event *event)
{
    return event->payload[offsetof(PauseFrame, priority)];
}

/* Resumes a tx queue, even if its peer still asserts XOFF. True if it was paused; the caller must
 * then restart transmission on the port. */
bool pfc_end_pause(Ports *ports, uint32_t port, unsigned priority, Time now);

/* Ends the pauses that a port no longer obeys, because its link is down or the priority has become
 * lossy. */
void pfc_end_invalid_pauses(Ports *ports, uint32_t port, Time now);

/* Returns a tx queue's pauses since this was last called, including one that has not ended. */
PauseHistory pfc_take_pause_history(const Ports *ports, uint32_t port, unsigned priority, Time now);
