/* A pool of growable memory blocks for the packet path. The blocks come from an arena, so they lie
 * close together and are freed with the arena. A block that has been outgrown goes on a free list
 * for reuse. A zeroed BlockPool is ready to use. */
#pragma once

#include "core/base/arena.h"

typedef struct BlockPool {
    Arena arena;
    void *free_lists[4 * 64]; /* one for each block size */
} BlockPool;

/* Grows a block as realloc does, and zeroes the added bytes. `block` may be NULL, or may come from
 * another pool that lives as long as this one. Returns NULL, and leaves the block unchanged, if
 * memory ran out. */
void *block_pool_grow(BlockPool *pool, void *block, size_t bytes, size_t new_bytes);
