#include "sim/ending.h"

static PriorityMask held_priorities(const Network *network)
{
    PriorityMask held = 0;
    for (uint32_t i = 0; i < network->fabric->switches; i++)
        held |= switch_held_priorities(&network->switches[i]);
    return held;
}

bool ending_is_at_rest(const Network *network)
{
    int64_t in_flight = 0;
    for (uint32_t node = 0; node < network_node_count(network); node++)
        in_flight += network_ports(network, node)->live_frames;
    if (in_flight)
        return false;
    for (uint32_t node = 0; node < network_node_count(network); node++)
        if (ports_have_work(network_ports(network, node)))
            return false;
    for (uint32_t i = 0; i < network->fabric->switches; i++)
        if (switch_will_resume(&network->switches[i]))
            return false;
    /* Sending again cannot free packets that are stuck, and waiting for it would take seconds. */
    PriorityMask stuck = held_priorities(network);
    for (uint32_t i = 0; i < network->fabric->servers; i++)
        if (host_will_send(&network->hosts[i], stuck))
            return false;
    return true;
}

Outcome ending_outcome(const Network *network, const Workload *workload, bool is_at_rest)
{
    if (workload_is_finished(workload))
        return OUTCOME_COMPLETED;
    /* At rest, a held packet waits on a paused port. Only a switch pauses, and only while it holds
     * packets, which wait on a paused port in turn. So the waits must form a cycle. */
    if (is_at_rest && held_priorities(network))
        return OUTCOME_DEADLOCK;
    for (uint32_t i = 0; i < workload->transport.count; i++)
        if (workload->transport.senders[i].state == SENDER_FAILED)
            return OUTCOME_FAILED;
    return is_at_rest ? OUTCOME_STALLED : OUTCOME_TIME_LIMIT;
}

Time ending_last_activity(const Network *network)
{
    Time last = 0;
    for (uint32_t node = 0; node < network_node_count(network); node++)
        last = max_i64(last, network_ports(network, node)->last_activity);
    return last;
}
