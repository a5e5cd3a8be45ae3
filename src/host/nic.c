#include "host/nic.h"

#include "host/sender.h"
#include "link/scheduler.h"

/* The next sender was fetched a turn ago, so its message can be now. */
static inline void warm_next_turns(const Host *host, const Sender *next)
{
    if (next->sending != NO_INDEX)
        prefetch_items(&host->messages.items[next->sending], 1);
    if (next->next_ready != NO_INDEX)
        prefetch_items(&host->transport->senders[next->next_ready], 1);
}

/* Gives a lane its turn, which may pass with nothing sent if its queue pair must wait. */
static inline void take_turn(Host *host, Port *port, uint32_t index, Time now)
{
    Ports *ports = &host->ports;
    Turn turn = scheduler_pick(ports, port, index);
    PacketQueue *replies = &turn.exit.lane->queue;
    RoundRobin *ready = &host->nics[index].ready[turn.exit.priority];
    if (replies->count) {
        scheduler_send(ports, turn, now, packet_queue_pop(replies));
    } else {
        uint32_t queue_pair = ready->first;
        ready->first = host->transport->senders[queue_pair].next_ready;
        if (ready->first != NO_INDEX)
            warm_next_turns(host, &host->transport->senders[ready->first]);
        Packet packet;
        if (sender_next_packet(host, queue_pair, now, &packet)) {
            scheduler_send(ports, turn, now, &packet);
            sender_after_packet(host, queue_pair, port->free_at);
        }
    }
    if (!replies->count && ready->first == NO_INDEX)
        port->backlog &= ~(1U << turn.exit.priority);
}

/* Flattened, so that the sender's part is compiled into it. */
__attribute__((flatten)) void nic_serve(Host *host, uint32_t index, Time now)
{
    Port *port = &host->ports.port[index];
    while (port->free_at <= now && port_eligible(port))
        take_turn(host, port, index, now);
    ports_wake_when_free(&host->ports, port, index);
}
