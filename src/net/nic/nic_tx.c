#include "net/nic/nic_tx.h"

#include "net/flow_control/pfc.h"
#include "net/link/ets_scheduler.h"
#include "net/nic/go_back_n.h"
#include "net/nic/sender.h"
#include "net/nic/slow_nic.h"

/* The next sender was prefetched one packet ago, so its message can be prefetched now. */
static inline void prefetch_next_senders(const Host *host, const Sender *next)
{
    if (next->sending != NO_INDEX)
        prefetch_items(&host->messages.items[next->sending], 1);
    if (next->next_ready != NO_INDEX)
        prefetch_items(&host->transport->senders[next->next_ready], 1);
}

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
static __attribute__((flatten, noinline)) void transmit(Host *host, uint32_t index, Time now)
{
    if (unlikely(host->planes > 1))
        transmit_on_planes(host, index, now);
    else
        transmit_on_port(host, index, now);
}

/* Whether the sender's next packet is a full one that is new, ends no message, and may go now with
 * no pacing and no word to congestion control. Only plain go-back-N has a `window` of 0. */
static inline bool streams_at_line_rate(const Sender *sender, const Message *message,
                                        const Nic *nic, Time now)
{
    return !sender->window && sender->cc.rate >= nic->rate &&
           sender->cc.rate >= sender->cc.max_rate && sender->cc.next_change > now &&
           sender->last_send <= now && message->ready_at <= now &&
           sender->next_psn == sender->first_unsent_psn &&
           sender->next_psn + 1 != message->end_psn && sender->mtu > 1;
}

/* A shortcut of `transmit`. It is exact on a plain NIC whose free port has nothing to send but the
 * data of one priority, if the next sender streams at line rate. That sender then has more to send
 * at once, so it goes to the back of the round robin. Otherwise this does nothing, and returns
 * false. */
static ALWAYS_INLINE bool transmit_at_line_rate(Host *host, uint32_t index, Time now)
{
    Ports *ports = &host->ports;
    Port *port = &ports->port[index];
    Nic *nic = &host->nics[index];
    unsigned backlog = port->backlog;
    if (port->free_at > now || port->pfc_pending | port->paused || !backlog ||
        backlog & (backlog - 1) || !nic->is_plain)
        return false;
    TxQueueRef tx = ports_tx_queue(ports, index, (unsigned)__builtin_ctz(backlog));
    RoundRobin *ready = &nic->ready[tx.priority];
    uint32_t queue_pair = ready->first;
    if (tx.queue->packets.count || queue_pair == NO_INDEX)
        return false;
    Sender *senders = host->transport->senders, *sender = &senders[queue_pair];
    if (sender->sending == NO_INDEX ||
        !streams_at_line_rate(sender, &host->messages.items[sender->sending], nic, now))
        return false;
    assert(sender->state == SENDER_READY);
    if (sender->next_ready != NO_INDEX) {
        ready->first = sender->next_ready;
        prefetch_next_senders(host, &senders[ready->first]);
        senders[ready->last].next_ready = queue_pair;
        ready->last = queue_pair;
        sender->next_ready = NO_INDEX;
    }
    uint32_t bytes = sender->mtu + (uint32_t)host->transport->framing.header,
             psn = (uint32_t)sender->next_psn;
    sender->first_unsent_psn = ++sender->next_psn;
    sender->last_send = now;
    sender->last_wire_bytes = (uint16_t)(bytes + port->gap);
    unsigned flags = 0;
    if (++sender->since_ack_request >= nic->settings->ack_every) {
        go_back_n_request_ack(host, sender, now);
        flags = PACKET_ACK_REQUEST;
    }
    *ports_start_frame(ports, tx, now, bytes) = (Packet){.flags = flags,
                                                         .type = PACKET_DATA,
                                                         .queue_pair = queue_pair,
                                                         .psn = psn,
                                                         .to = sender->address,
                                                         .bytes = (uint16_t)bytes,
                                                         .source_port = sender->source_port,
                                                         .priority = sender->priority};
    ports_wake_at_end(ports, port, index);
    return true;
}

void nic_transmit(Host *host, uint32_t index, Time now)
{
    if (!transmit_at_line_rate(host, index, now))
        transmit(host, index, now);
}
