/* The headers that do not fit in a packet: timestamps, telemetry and selective ACKs. Only the queue
 * pairs that need them are *extended*, so that the others pay nothing. Such a packet's `psn` is the
 * handle of its extension. Whoever holds the packet owns that, and frees it when the packet ends.
 */
#pragma once

#include "core/base/array.h"
#include "net/link/packet.h"

#include <pthread.h>

enum { SACK_ENTRIES = 16 };

/* A reply takes over the extension of the data packet that caused it, which so echoes itself. */
typedef struct Extension {
    uint32_t psn;          /* of the data packet */
    uint32_t expected_psn; /* in a reply */
    Time sent_at;
    uint16_t payload, entropy;
    uint16_t marks; /* in a reply: since the last one */
    uint8_t switches, hop_count;
    uint8_t pass; /* how many times the sender had gone back */
    uint8_t arrival_count;
    bool is_marked, wants_telemetry, is_trimmed, was_trimmed_at_last_hop;
    uint32_t
        arrivals[SACK_ENTRIES]; /* in a selective ACK: the latest PSNs that came out of order */
    RocesimHop hops[];          /* only in a run with telemetry */
} Extension;

enum { EXTENSION_CHUNK_BITS = 10, EXTENSION_BATCH = 32 };

/* A zeroed one is for a run with no extended queue pair. */
typedef struct ExtensionPool {
    bool *is_extended; /* by queue pair */
    char **chunks;
    size_t size; /* of an extension */
    bool has_telemetry;
    pthread_mutex_t lock; /* guards the rest */
    uint32_t chunk_count;
    ARRAY(uint32_t) free;
} ExtensionPool;

/* A node's own free extensions, so that it takes the pool's lock only once for each batch. */
typedef struct Extensions {
    ExtensionPool *pool;
    uint32_t count, handles[2 * EXTENSION_BATCH];
} Extensions;

/* False if memory ran out. */
bool extension_pool_init(ExtensionPool *pool, size_t queue_pairs, bool has_telemetry);
void extension_pool_free(ExtensionPool *pool);

static inline Extension *extension_at(const Extensions *extensions, uint32_t handle)
{
    const ExtensionPool *pool = extensions->pool;
    return (Extension *)(pool->chunks[handle >> EXTENSION_CHUNK_BITS] +
                         (handle & ((1U << EXTENSION_CHUNK_BITS) - 1)) * pool->size);
}

/* NULL if the packet has none. `extensions` may be NULL. */
static inline Extension *extension_of(const Extensions *extensions, const Packet *packet)
{
    return extensions && packet->type != PACKET_CNP &&
                   extensions->pool->is_extended[packet->queue_pair]
               ? extension_at(extensions, packet->psn)
               : NULL;
}

/* False if memory ran out. */
bool extension_take(Extensions *extensions, uint32_t *handle);

/* Call this when a packet is consumed or dropped. It does nothing if the packet has no extension.
 */
void extension_release(Extensions *extensions, const Packet *packet);
