/* The kinds of timer that nodes set. Timers that are due at the same time run in the order of this
 * list, so reordering it changes results. */
#pragma once

#include "core/engine/event.h"

#include <assert.h>
#include <stdint.h>

typedef enum TimerKind {
    TIMER_FLOW_START,
    TIMER_FLOW_END,
    TIMER_COMPUTE,
    TIMER_LAUNCH,
    TIMER_NVLINK,
    TIMER_CHANNEL,
    TIMER_CNP,
    TIMER_PACE,
    TIMER_ACK_TIMEOUT,
    TIMER_NIC_RX,
    TIMER_NIC_TX,
    TIMER_STALL,
    TIMER_WATCHDOG,
    TIMER_PAUSE_REFRESH,
    TIMER_PAUSE_EXPIRY,
    TIMER_PORT_FREE,
    TIMER_KIND_COUNT
} TimerKind;

/* A timer's key holds its kind above an index, such as a port or a queue pair. */
enum { TIMER_INDEX_BITS = 27 };

static_assert(TIMER_KIND_COUNT <= EVENT_PACKET >> TIMER_INDEX_BITS,
              "another kind would set the bit that marks a packet event; lower TIMER_INDEX_BITS");

static inline uint32_t timer_key(TimerKind kind, uint32_t index)
{
    return (uint32_t)kind << TIMER_INDEX_BITS | index;
}

static inline TimerKind timer_kind(uint32_t key)
{
    return (TimerKind)(key >> TIMER_INDEX_BITS);
}

static inline uint32_t timer_index(uint32_t key)
{
    return key & ((1U << TIMER_INDEX_BITS) - 1);
}

static inline bool timer_is_port_free(uint32_t key, uint32_t *port)
{
    static_assert(TIMER_PORT_FREE == TIMER_KIND_COUNT - 1, "no key is above those of this kind");
    *port = key - timer_key(TIMER_PORT_FREE, 0);
    return key >= timer_key(TIMER_PORT_FREE, 0);
}
