#include "net/nic/messages.h"

static uint32_t allocate_message(Host *host)
{
    uint32_t index = host->free_message;
    if (index == NO_INDEX)
        return array_push(&host->messages, (Message){0}) ? (uint32_t)host->messages.count - 1
                                                         : NO_INDEX;
    host->free_message = host->messages.items[index].next;
    return index;
}

bool messages_add(Host *host, uint32_t queue_pair, Bytes bytes, Time ready_at)
{
    Sender *sender = &host->transport->senders[queue_pair];
    if (sender->state == SENDER_FAILED)
        return false;
    uint32_t index = allocate_message(host);
    if (index == NO_INDEX ||
        (sender->oldest == NO_INDEX && !array_push(&host->active_senders, queue_pair))) {
        host->ports.thread->out_of_memory = true;
        return false;
    }
    Message message = {sender->acked_psn, 0, sender->acked_bytes, bytes, ready_at, NO_INDEX};
    if (sender->oldest == NO_INDEX) {
        sender->oldest = index;
        sender->active_index = (uint32_t)host->active_senders.count - 1;
    } else {
        Message *before = &host->messages.items[sender->newest];
        before->next = index;
        message.first_psn = before->end_psn;
        message.first_byte = before->first_byte + before->bytes;
    }
    message.end_psn = message.first_psn + divide_up(bytes, sender->mtu);
    host->messages.items[index] = message;
    sender->newest = index;
    if (sender->sending == NO_INDEX)
        sender->sending = index;
    return true;
}

void messages_end(Host *host, uint32_t queue_pair)
{
    const Sender *sender = &host->transport->senders[queue_pair];
    if (sender->oldest == NO_INDEX)
        return;
    Message *message = &host->messages.items[sender->newest];
    message->end_psn = sender->first_unsent_psn + 1;
    message->bytes = (sender->first_unsent_psn - message->first_psn) * sender->mtu + 1;
}

/* Frees the oldest message. With its last message, the sender leaves the list of active senders. */
static void free_oldest_message(Host *host, Sender *sender)
{
    uint32_t index = sender->oldest;
    sender->oldest = host->messages.items[index].next;
    host->messages.items[index].next = host->free_message;
    host->free_message = index;
    if (sender->oldest == NO_INDEX) {
        uint32_t moved = host->active_senders.items[--host->active_senders.count];
        host->active_senders.items[sender->active_index] = moved;
        host->transport->senders[moved].active_index = sender->active_index;
    }
}

static void record_throttling(const Host *host, const Sender *sender, Bytes acked, Rate allowed,
                              Time now)
{
    ThrottleRecord *record = &host->transport->throttles[sender_number(host, sender)];
    record->since = record->since ? record->since : now;
    record->seconds +=
        seconds_at((double)acked, allowed) - seconds_at((double)acked, sender->cc.max_rate);
}

uint32_t messages_acknowledge(Host *host, Sender *sender, int64_t psn, Rate allowed, Time now)
{
    Bytes before = sender->acked_bytes;
    uint32_t completed = 0;
    while (sender->oldest != NO_INDEX) {
        const Message *message = &host->messages.items[sender->oldest];
        sender->acked_bytes = message_bytes_before(sender, message, psn);
        if (psn < message->end_psn)
            break;
        free_oldest_message(host, sender);
        completed++;
    }
    host->nics[sender->port].acked_bytes += sender->is_control ? 0 : sender->acked_bytes - before;
    if (unlikely(allowed < sender->cc.max_rate))
        record_throttling(host, sender, sender->acked_bytes - before, allowed, now);
    sender->acked_psn = psn;
    sender->timeouts = 0;
    return completed;
}

void messages_discard(Host *host, Sender *sender)
{
    while (sender->oldest != NO_INDEX)
        free_oldest_message(host, sender);
    sender->sending = NO_INDEX;
    sender->deadline = NEVER;
}
