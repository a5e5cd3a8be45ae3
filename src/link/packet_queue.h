/* A first-in, first-out ring of packets. A zeroed one is empty; free `packets` when done. */
#pragma once

#include "link/packet.h"

typedef struct PacketQueue {
    Packet *packets;
    uint32_t head, count;
    uint32_t capacity; /* a power of two */
} PacketQueue;

bool packet_queue_grow(PacketQueue *queue);

/* Room for a packet at the tail, or NULL if memory ran out. */
static inline Packet *packet_queue_push(PacketQueue *queue)
{
    if (queue->count == queue->capacity && !packet_queue_grow(queue))
        return NULL;
    return &queue->packets[(queue->head + queue->count++) & (queue->capacity - 1)];
}

/* The packet is valid until the next push. */
static inline Packet *packet_queue_pop(PacketQueue *queue)
{
    Packet *packet = &queue->packets[queue->head];
    /* Starting again at the front keeps a mostly empty queue within a cache line or two. */
    queue->head = --queue->count ? (queue->head + 1) & (queue->capacity - 1) : 0;
    return packet;
}
