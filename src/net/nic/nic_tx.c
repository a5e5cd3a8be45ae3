#include "net/nic/nic_tx.h"

#include "net/flow_control/pfc.h"
#include "net/link/ets_scheduler.h"
#include "net/nic/sender.h"
#include "net/nic/slow_nic.h"

/* A priority that has a reply, or else the one whose next queue pair has waited longest. */
static unsigned longest_waiting(const Host *host, uint32_t port)
{
    unsigned chosen = 0;
    Time earliest = NEVER;
    FOR_EACH_BIT(priority, port_eligible(&host->ports.port[port])) {
        uint32_t next = host->nics[port].ready[priority].first;
        if (host->ports.tx_queues[priority][port].packets.count || next == NO_INDEX)
            return priority;
        chosen = host->transport->senders[next].last_send < earliest ? priority : chosen;
        earliest = min_i64(earliest, host->transport->senders[next].last_send);
    }
    return chosen;
}

/* Transmits from the tx queue that the scheduler picks. Nothing is sent if its next queue pair has
 * to wait. */
static inline void transmit_next(Host *host, Port *port, uint32_t index, Time now)
{
    Ports *ports = &host->ports;
    unsigned eligible = port_eligible(port);
    SchedulerDecision decision =
        unlikely(eligible & (eligible - 1)) &&
                host->nics[index].settings->arbitration == ARBITRATION_QUEUE_PAIR
            ? (SchedulerDecision){ports_tx_queue(ports, index, longest_waiting(host, index))}
            : ets_decide(ports, port, index);
    PacketQueue *replies = &decision.tx.queue->packets;
    RoundRobin *ready = &host->nics[index].ready[decision.tx.priority];
    if (replies->count) {
        const Packet *reply = packet_queue_pop(replies);
        ets_transmit(ports, decision, now, reply);
        ports_consume_credit(ports, decision.tx, now, reply);
    } else if (ready->first == NO_INDEX ||
               (unlikely(host->nics[index].slow) && slow_nic_delays_tx(host, index, now))) {
        port->backlog &= ~(1U << decision.tx.priority);
    } else {
        uint32_t queue_pair = ready->first;
        ready->first = host->transport->senders[queue_pair].next_ready;
        if (ready->first != NO_INDEX)
            prefetch_next_senders(host, &host->transport->senders[ready->first]);
        Packet packet;
        if (sender_next_packet(host, queue_pair, now, &packet)) {
            ets_transmit(ports, decision, now, &packet);
            ports_consume_credit(ports, decision.tx, now, &packet);
            if (unlikely(host->nics[index].slow))
                slow_nic_on_sent(host, index, packet.bytes, now);
            sender_after_packet(host, queue_pair, port->free_at, now);
        }
    }
    if (!replies->count && ready->first == NO_INDEX)
        port->backlog &= ~(1U << decision.tx.priority);
}

static inline void transmit_on_port(Host *host, uint32_t index, Time now)
{
    Port *port = &host->ports.port[index];
    if (unlikely(port->pfc_pending) && port->free_at <= now)
        pfc_transmit_frame(&host->ports, index, now);
    while (port->free_at <= now && port_eligible(port))
        transmit_next(host, port, index, now);
    ports_wake_when_free(&host->ports, port, index);
}

/* After each packet a queue pair moves to the next plane's port, which may be idle. */
static __attribute__((noinline)) void transmit_on_planes(Host *host, uint32_t index, Time now)
{
    uint32_t first = index - index % host->planes;
    for (uint32_t quiet = 0; quiet < host->planes; index = first + (index + 1) % host->planes) {
        Time before = host->ports.port[index].free_at;
        transmit_on_port(host, index, now);
        quiet = host->ports.port[index].free_at == before ? quiet + 1 : 1;
    }
}

/* Flattened, so that the functions of sender.c are inlined here. */
__attribute__((flatten)) void nic_transmit(Host *host, uint32_t index, Time now)
{
    if (unlikely(host->planes > 1))
        transmit_on_planes(host, index, now);
    else
        transmit_on_port(host, index, now);
}
