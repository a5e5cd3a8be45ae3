#include "link/packet_queue.h"

#include <stdlib.h>
#include <string.h>

bool packet_queue_grow(PacketQueue *queue)
{
    uint32_t capacity = queue->capacity ? 2 * queue->capacity : 8;
    Packet *packets = capacity ? reallocarray(queue->packets, capacity, sizeof *packets) : NULL;
    if (!packets)
        return false;
    /* The part that had wrapped round now follows the rest. */
    memcpy(packets + queue->capacity, packets, queue->head * sizeof *packets);
    queue->packets = packets;
    queue->capacity = capacity;
    return true;
}
