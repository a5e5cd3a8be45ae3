/* A sender's messages, as every transport keeps them: cutting them into packets, and retiring them
 * as they are acknowledged. */
#pragma once

#include "net/nic/host_state.h"

static inline uint32_t sender_number(const Host *host, const Sender *sender)
{
    return (uint32_t)(sender - host->transport->senders);
}

static inline Counters *sender_counters(const Host *host, const Sender *sender)
{
    return ports_counters(&host->ports, sender->port, sender->priority);
}

static inline const NicSettings *sender_settings(const Host *host, const Sender *sender)
{
    return host->nics[sender->port].settings;
}

static inline int64_t sender_retries(const Host *host, const Sender *sender)
{
    return sender_settings(host, sender)->retries;
}

static inline CcProfile *sender_cc(const Host *host, const Sender *sender)
{
    return &host->transport->ccs[sender->profile];
}

static inline void sender_advance_cc(const Host *host, Sender *sender, Time now)
{
    if (sender->cc.next_change <= now)
        cc_on_time(sender_cc(host, sender), &sender->cc, now);
}

/* Whether `nic.window` is full, which it must have. */
static inline bool sender_fills_window(const Host *host, const Sender *sender, Bytes in_flight)
{
    const Nic *nic = &host->nics[sender->port];
    double share =
        nic->settings->window_follows_rate ? (double)sender->cc.rate / (double)nic->rate : 1;
    return sender->window != NO_WINDOW && (double)in_flight >= share * sender->window;
}

/* Makes sure that TIMER_ACK_TIMEOUT comes no later than `deadline`. */
static inline void sender_arm_timeout(Host *host, Time deadline)
{
    if (deadline < host->timeout_check_at) {
        host->timeout_check_at = deadline;
        ports_set_timer(&host->ports, deadline, TIMER_ACK_TIMEOUT, 0);
    }
}

/* The payload before `psn`, which lies in the message or just past it. */
static inline Bytes message_bytes_before(const Sender *sender, const Message *message, int64_t psn)
{
    return message->first_byte + min_i64((psn - message->first_psn) * sender->mtu, message->bytes);
}

static inline uint32_t message_payload_at(const Sender *sender, const Message *message, int64_t psn)
{
    return psn + 1 == message->end_psn
               ? (uint32_t)(message->bytes - (psn - message->first_psn) * sender->mtu)
               : sender->mtu;
}

/* Makes a data packet, and counts it if it is a resend. */
static inline Packet messages_make_packet(const Host *host, Sender *sender, uint32_t queue_pair,
                                          int64_t psn, uint32_t payload, bool is_last)
{
    if (psn < sender->first_unsent_psn) {
        sender_counters(host, sender)->retransmitted_packets++;
        host->transport->losses[queue_pair].resent++;
        sender->has_resent = true;
    } else {
        sender->first_unsent_psn = psn + 1;
    }
    uint32_t bytes = data_frame_bytes(&host->transport->framing, payload);
    return (Packet){.queue_pair = queue_pair,
                    .psn = (uint32_t)psn,
                    .to = sender->address,
                    .bytes = (uint16_t)bytes,
                    .type = PACKET_DATA,
                    .flags =
                        (is_last ? PACKET_LAST : 0) |
                        (bytes > host->transport->framing.header + payload ? PACKET_PADDED : 0),
                    .priority = sender->priority,
                    .source_port = sender->source_port};
}

/* Makes the packet at `next_psn`, and moves on. */
static inline Packet messages_next_packet(const Host *host, Sender *sender, uint32_t queue_pair)
{
    const Message *message = &host->messages.items[sender->sending];
    int64_t psn = sender->next_psn++;
    bool is_last = psn + 1 == message->end_psn;
    if (is_last)
        sender->sending = message->next;
    return messages_make_packet(host, sender, queue_pair, psn,
                                message_payload_at(sender, message, psn), is_last);
}

/* False if the queue pair has failed or memory ran out. */
bool messages_add(Host *host, uint32_t queue_pair, Bytes bytes, Time ready_at);

/* Ends the newest message one byte after what has been sent. */
void messages_end(Host *host, uint32_t queue_pair);

/* Records that all packets before `psn` have arrived, and returns how many messages that completes.
 * `allowed` is the rate that congestion control allows. */
uint32_t messages_acknowledge(Host *host, Sender *sender, int64_t psn, Rate allowed, Time now);

void messages_discard(Host *host, Sender *sender);
