#include "net/nic/feedback.h"

static RocesimPaths paths_of(const Host *host, const Sender *sender, Time now)
{
    ExtendedSender *extended = &host->transport->extended_senders[sender_number(host, sender)];
    extended->random = hash_add(extended->random, 1);
    return (RocesimPaths){host->transport->balancer_parameters, extended->paths, now,
                          extended->random};
}

static void tell_load_balancer(const Host *host, const Sender *sender, uint16_t entropy,
                               RocesimPathNews news, Time now)
{
    const RocesimLoadBalancer *balancer = host->transport->balancer;
    if (!balancer || !balancer->on_news)
        return;
    RocesimPaths paths = paths_of(host, sender, now);
    balancer->on_news(&paths, entropy, news);
}

Packet feedback_extend(Host *host, Sender *sender, Packet packet, Time now)
{
    const Transport *transport = host->transport;
    const RocesimCongestionControl *cc = sender_cc(host, sender)->ops;
    uint32_t handle;
    if (!extension_take(host->ports.extensions, &handle)) {
        /* The run ends with this window, before the packet can arrive anywhere. */
        host->ports.thread->out_of_memory = true;
        return packet;
    }
    Extension *extension = extension_at(host->ports.extensions, handle);
    /* Reports are compared with the ones before, so they must all come from one plane. */
    bool is_on_first_plane =
        !sender->planes || sender->port % host->planes == (unsigned)__builtin_ctz(sender->planes);
    *extension = (Extension){.psn = packet.psn,
                             .sent_at = now,
                             .payload = (uint16_t)packet_payload(&transport->framing, &packet),
                             .pass = transport->extended_senders[packet.queue_pair].pass,
                             .wants_telemetry = cc->needs_telemetry && is_on_first_plane};
    if (transport->balancer) {
        RocesimPaths paths = paths_of(host, sender, now);
        extension->entropy = transport->balancer->next_entropy(&paths);
        packet.source_port =
            transport->receivers[packet.queue_pair].source_port ^ extension->entropy;
    }
    packet.psn = handle;
    packet.bytes += cc->data_bytes;
    return packet;
}

Rate feedback_allowed_rate(const Host *host, Sender *sender, Time now)
{
    sender_advance_cc(host, sender, now);
    return cc_allowed_rate(sender_cc(host, sender), &sender->cc);
}

void feedback_on_ack(const Host *host, Sender *sender, const Extension *echo, Bytes acked,
                     Bytes in_flight, Time now)
{
    RocesimAck ack = {(double)acked,  (double)in_flight, now - echo->sent_at,
                      echo->marks,    sender->acked_psn, sender->next_psn,
                      echo->switches, echo->hops,        echo->hop_count};
    Rate before = sender->cc.rate;
    cc_on_ack(sender_cc(host, sender), &sender->cc, &ack, now);
    /* An idle sender is woken after each ACK, and then works out afresh when it may send. */
    if (sender->state == SENDER_PACING && sender->cc.rate > before)
        sender->state = SENDER_IDLE;
    tell_load_balancer(host, sender, echo->entropy,
                       echo->is_marked ? ROCESIM_PATH_MARKED : ROCESIM_PATH_GOOD, now);
}

void feedback_on_loss(const Host *host, Sender *sender, RocesimLoss loss, const Extension *echo,
                      Time now)
{
    sender_advance_cc(host, sender, now);
    host->transport->losses[sender_number(host, sender)].trimmed += loss.kind == ROCESIM_TRIM;
    loss.rtt = loss.kind == ROCESIM_TRIM ? now - echo->sent_at : 0;
    cc_on_loss(sender_cc(host, sender), &sender->cc, &loss, now);
    if (loss.kind != ROCESIM_TRIM)
        tell_load_balancer(host, sender, 0, ROCESIM_PATH_TIMEOUT, now);
    else if (!echo->was_trimmed_at_last_hop)
        tell_load_balancer(host, sender, echo->entropy, ROCESIM_PATH_TRIMMED, now);
    else
        tell_load_balancer(host, sender, echo->entropy,
                           echo->is_marked ? ROCESIM_PATH_MARKED : ROCESIM_PATH_GOOD, now);
}

Packet feedback_receive(const Host *host, const Packet *packet)
{
    const Transport *transport = host->transport;
    Extension *extension = extension_at(host->ports.extensions, packet->psn);
    ExtendedReceiver *extended = &transport->extended_receivers[packet->queue_pair];
    extension->is_marked = packet->flags & PACKET_MARKED;
    extended->marks += extension->is_marked && extended->marks < UINT16_MAX;
    Packet plain = *packet;
    plain.psn = extension->psn;
    plain.bytes = (uint16_t)data_frame_bytes(&transport->framing, extension->payload);
    return plain;
}

bool feedback_is_due(const Host *host, const Receiver *receiver, const Extension *extension)
{
    const RocesimCongestionControl *cc = host->transport->ccs[receiver->profile].ops;
    return extension->is_marked && cc->on_ack && cc->uses_marks;
}

void feedback_reply(Host *host, Receiver *receiver, const Packet *packet, PacketType type, Time now)
{
    const RocesimCongestionControl *cc = host->transport->ccs[receiver->profile].ops;
    Extension *extension = extension_at(host->ports.extensions, packet->psn);
    ExtendedReceiver *extended = &host->transport->extended_receivers[packet->queue_pair];
    Packet reply = receiver_make_reply(host, receiver, packet->queue_pair, type);
    extension->expected_psn = reply.psn;
    extension->switches = packet->hop_count;
    extension->wants_telemetry = false;
    extension->is_marked = packet->flags & PACKET_MARKED;
    if (type == PACKET_ACK) {
        extension->marks = extended->marks;
        extended->marks = 0;
    }
    /* To an algorithm that hears of CNPs, the flag would stand for one. */
    reply.flags |= extension->marks && !cc->on_cnp ? PACKET_MARKED : 0;
    reply.psn = packet->psn;
    reply.bytes += cc->ack_bytes;
    reply.source_port ^= extension->entropy;
    receiver_send_reply(host, receiver, &reply, now);
}
