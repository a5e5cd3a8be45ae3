#include "host/nic.h"

#include "host/sender.h"
#include "link/scheduler.h"

/* Gives a lane its turn, which may pass with nothing sent if its queue pair must wait. */
static inline void take_turn(Host *host, uint32_t port, Time now)
{
    Ports *ports = &host->ports;
    Turn turn = scheduler_pick(ports, port);
    PacketQueue *replies = &ports->lanes[turn.priority][port].queue;
    RoundRobin *ready = &host->nics[port].ready[turn.priority];
    if (replies->count) {
        scheduler_send(ports, port, turn, now, packet_queue_pop(replies));
    } else {
        uint32_t queue_pair = ready->first;
        ready->first = host->transport->senders[queue_pair].next_ready;
        if (ready->first != NO_INDEX)
            prefetch_items(&host->transport->senders[ready->first], 1);
        Packet packet;
        if (sender_next_packet(host, queue_pair, now, &packet)) {
            scheduler_send(ports, port, turn, now, &packet);
            sender_after_packet(host, queue_pair, ports->port[port].free_at);
        }
    }
    if (!replies->count && ready->first == NO_INDEX)
        ports->port[port].backlog &= ~(1U << turn.priority);
}

void nic_serve(Host *host, uint32_t port, Time now)
{
    const Port *wire = &host->ports.port[port];
    while (wire->free_at <= now && port_eligible(wire))
        take_turn(host, port, now);
    ports_wake_when_free(&host->ports, port);
}
