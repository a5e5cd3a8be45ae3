#include "net/nic/receiver.h"

/* In a lossy priority, whose queues are never paused, the delays of two paths differ by less than
 * this. */
#define LOSSY_REORDER_TIMEOUT (200 * MICROSECOND)

static void send_cnp(Host *host, uint32_t queue_pair, Time now)
{
    Receiver *receiver = &host->transport->receivers[queue_pair];
    receiver_counters(host, receiver)->np_cnp_sent++;
    Packet cnp = receiver_make_reply(host, receiver, queue_pair, PACKET_CNP);
    receiver_send_reply(host, receiver, &cnp, now);
}

void receiver_on_cnp_timer(Host *host, uint32_t queue_pair, Time now)
{
    host->pending_timers--;
    send_cnp(host, queue_pair, now);
}

static void echo_mark_in_ack(const Host *host, Receiver *receiver, Time interval, Time now)
{
    if (now < receiver->cnp_allowed_at || receiver->echo_is_due)
        return;
    receiver->cnp_allowed_at = now + interval;
    receiver->echo_is_due = true;
    receiver_counters(host, receiver)->np_cnp_sent++;
}

void receiver_on_mark(Host *host, uint32_t queue_pair, Time now)
{
    const Transport *transport = host->transport;
    Receiver *receiver = &transport->receivers[queue_pair];
    receiver_counters(host, receiver)->np_ecn_marked_roce_packets++;
    const CcProfile *cc = &transport->ccs[receiver->profile];
    if (!cc->ops->on_cnp)
        return;
    Time interval = cc->settings->cnp_interval;
    if (cc->settings->feedback == FEEDBACK_ACK) {
        echo_mark_in_ack(host, receiver, interval, now);
        return;
    }
    Time due = max_i64(now, receiver->cnp_allowed_at);
    /* More than an interval ahead means that a deferred CNP is on its way already. */
    if (due > now && (!cc->ops->defers_cnps || due > now + interval))
        return;
    receiver->cnp_allowed_at = due + interval;
    due += host->nics[receiver->port].settings->cnp_delay;
    if (due == now) {
        send_cnp(host, queue_pair, now);
    } else {
        host->pending_timers++;
        ports_set_timer(&host->ports, due, TIMER_CNP, queue_pair);
    }
}

Time reorder_timeout(const Host *host, uint32_t port, unsigned priority)
{
    const DeviceSettings *settings = ports_in_fabric(&host->ports, port)->settings;
    return settings->nic.reorder_timeout != UNSET     ? settings->nic.reorder_timeout
           : settings->pfc.priorities >> priority & 1 ? NEVER
                                                      : LOSSY_REORDER_TIMEOUT;
}

bool receiver_buffer(Host *host, Receiver *receiver, const Packet *packet, int64_t psn, Time now)
{
    if (!reorder_reserve(&receiver->reorder, &host->free_reorder_buffers, receiver->expected_psn,
                         psn)) {
        host->ports.thread->out_of_memory = true;
        return false;
    }
    ReorderBuffer *reorder = receiver->reorder;
    ReorderSlot *slot = reorder_at(reorder, psn);
    if (!reorder->count)
        reorder->gap_since = now;
    if (*slot)
        receiver_counters(host, receiver)->duplicate_request++;
    reorder->count += !*slot;
    *slot |= reorder_slot_of(&host->transport->framing, packet);
    return true;
}

unsigned receiver_deliver_buffered(Host *host, Receiver *receiver, Time now)
{
    ReorderBuffer *reorder = receiver->reorder;
    unsigned flags = 0;
    for (ReorderSlot *slot; *(slot = reorder_at(reorder, receiver->expected_psn));
         reorder->count--) {
        flags |=
            receiver_deliver_one(receiver, reorder_slot_payload(*slot), reorder_slot_flags(*slot));
        *slot = 0;
    }
    reorder->gap_since = now;
    if (!reorder->count)
        reorder_release(&receiver->reorder, &host->free_reorder_buffers);
    return flags;
}
