#include "net/link/extension.h"

#include <stdlib.h>
#include <string.h>

/* The table of chunks never moves, so that it can be read without the lock. */
enum { CHUNK_EXTENSIONS = 1 << EXTENSION_CHUNK_BITS, MAX_CHUNKS = 1 << 18 };

bool extension_pool_init(ExtensionPool *pool, size_t queue_pairs, bool has_telemetry)
{
    *pool = (ExtensionPool){
        calloc(queue_pairs + 1, sizeof(bool)), calloc(MAX_CHUNKS, sizeof(char *)),
        sizeof(Extension) + (has_telemetry ? ROCESIM_MAX_HOPS * sizeof(RocesimHop) : 0),
        has_telemetry, PTHREAD_MUTEX_INITIALIZER};
    return pool->is_extended && pool->chunks;
}

void extension_pool_free(ExtensionPool *pool)
{
    for (uint32_t i = 0; i < pool->chunk_count; i++)
        free(pool->chunks[i]);
    free(pool->chunks);
    free(pool->is_extended);
    free(pool->free.items);
}

/* The free list gets room for every handle, so that giving one back cannot fail. */
static bool add_chunk(ExtensionPool *pool)
{
    if (pool->chunk_count == MAX_CHUNKS ||
        !array_reserve(&pool->free, (size_t)(pool->chunk_count + 1) * CHUNK_EXTENSIONS) ||
        !(pool->chunks[pool->chunk_count] = malloc(CHUNK_EXTENSIONS * pool->size)))
        return false;
    for (uint32_t i = 0; i < CHUNK_EXTENSIONS; i++)
        pool->free.items[pool->free.count++] = pool->chunk_count * CHUNK_EXTENSIONS + i;
    pool->chunk_count++;
    return true;
}

bool extension_take(Extensions *extensions, uint32_t *handle)
{
    ExtensionPool *pool = extensions->pool;
    if (!extensions->count) {
        pthread_mutex_lock(&pool->lock);
        if (pool->free.count || add_chunk(pool)) {
            extensions->count = EXTENSION_BATCH;
            pool->free.count -= EXTENSION_BATCH;
            memcpy(extensions->handles, pool->free.items + pool->free.count,
                   EXTENSION_BATCH * sizeof *handle);
        }
        pthread_mutex_unlock(&pool->lock);
    }
    if (!extensions->count)
        return false;
    *handle = extensions->handles[--extensions->count];
    return true;
}

void extension_release(Extensions *extensions, const Packet *packet)
{
    if (!extension_of(extensions, packet))
        return;
    extensions->handles[extensions->count++] = packet->psn;
    if (extensions->count < 2 * EXTENSION_BATCH)
        return;
    ExtensionPool *pool = extensions->pool;
    extensions->count = EXTENSION_BATCH;
    pthread_mutex_lock(&pool->lock);
    memcpy(pool->free.items + pool->free.count, extensions->handles + EXTENSION_BATCH,
           EXTENSION_BATCH * sizeof(uint32_t));
    pool->free.count += EXTENSION_BATCH;
    pthread_mutex_unlock(&pool->lock);
}
