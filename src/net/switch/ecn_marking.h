/* ECN marking at a switch's egress queue, by the scenario's marking rule. */
#pragma once

#include "net/switch/switch.h"

/* Marks a data packet if the rule says so, for a `depth` above kmin on the egress `port`. */
void ecn_mark(Switch *sw, uint32_t port, Packet *packet, uint32_t depth, Time now);

/* What a queue's state takes in Switch.marking_states. */
static inline size_t ecn_state_stride(const AlgorithmSettings *marking)
{
    return (size_t)divide_up((int64_t)marking->algorithm->state_size, sizeof(max_align_t)) *
           sizeof(max_align_t);
}
