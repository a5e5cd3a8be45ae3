/* A first-in, first-out ring of packets. A zeroed one is empty. */
#pragma once

#include "base/prefetch.h"
#include "base/recycler.h"
#include "link/packet.h"

typedef struct PacketQueue {
    Packet *packets;
    uint32_t head, count;
    uint32_t capacity; /* a power of two */
} PacketQueue;

bool packet_queue_grow(PacketQueue *queue, Recycler *recycler);

/* The place so many packets behind the head. */
static inline Packet *packet_queue_at(const PacketQueue *queue, uint32_t behind)
{
    return &queue->packets[(queue->head + behind) & (queue->capacity - 1)];
}

/* So many packets on, the next cache line begins. */
enum { PACKETS_AHEAD = 4 };

/* Room for a packet at the tail, or NULL if memory ran out. */
static inline Packet *packet_queue_push(PacketQueue *queue, Recycler *recycler)
{
    if (unlikely(queue->count == queue->capacity) && !packet_queue_grow(queue, recycler))
        return NULL;
    prefetch(packet_queue_at(queue, queue->count + PACKETS_AHEAD));
    return packet_queue_at(queue, queue->count++);
}

/* The packet is valid until the next push. */
static inline Packet *packet_queue_pop(PacketQueue *queue)
{
    Packet *packet = &queue->packets[queue->head];
    prefetch(packet_queue_at(queue, PACKETS_AHEAD));
    /* Starting again at the front keeps a mostly empty queue within a cache line or two. */
    queue->head = (queue->head + 1) & (queue->capacity - 1) & -(uint32_t)(--queue->count != 0);
    return packet;
}
