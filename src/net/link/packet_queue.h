/* A first-in, first-out ring of packets. A zeroed one is empty. */
#pragma once

#include "core/base/block_pool.h"
#include "core/base/hints.h"
#include "net/link/packet.h"

typedef struct PacketQueue {
    Packet *packets;
    uint32_t head, count;
    uint32_t capacity; /* a power of two */
} PacketQueue;

bool packet_queue_grow(PacketQueue *queue, BlockPool *pool);

/* The slot that is `position` packets behind the head. */
static inline Packet *packet_queue_at(const PacketQueue *queue, uint32_t position)
{
    return &queue->packets[(queue->head + position) & (queue->capacity - 1)];
}

static inline bool packet_queue_is_full(const PacketQueue *queue)
{
    return queue->count == queue->capacity;
}

/* Returns a new slot at the tail. The queue must not be full. */
static inline Packet *packet_queue_push(PacketQueue *queue)
{
    Packet *packet = packet_queue_at(queue, queue->count++);
    prefetch_next_line(packet);
    return packet;
}

/* The packet is valid until the next push. */
static inline Packet *packet_queue_pop(PacketQueue *queue)
{
    Packet *packet = &queue->packets[queue->head];
    prefetch_next_line(packet);
    /* An empty queue restarts at slot 0, which keeps a mostly empty queue within a cache line or
     * two. */
    queue->head = --queue->count ? (queue->head + 1) & (queue->capacity - 1) : 0;
    return packet;
}
