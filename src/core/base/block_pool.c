#include "core/base/block_pool.h"

#include "core/base/hints.h"

#include <string.h>

/* There are four sizes to an octave, so that a ring of 20 B packets wastes nothing. */
static size_t size_class(size_t bytes, size_t *rounded)
{
    int shift = 61 - __builtin_clzll((bytes - 1) | ((size_t)4 * CACHE_LINE));
    size_t units = ((bytes - 1) >> shift) + 1;
    *rounded = units << shift;
    return 4 * (size_t)(shift - __builtin_ctz(CACHE_LINE)) + units;
}

void *block_pool_grow(BlockPool *pool, void *block, size_t bytes, size_t new_bytes)
{
    size_t rounded;
    void **free_list = &pool->free_lists[size_class(new_bytes, &rounded)];
    char *new_block = *free_list;
    if (new_block) {
        memcpy(free_list, new_block, sizeof *free_list);
        memset(new_block + bytes, 0, new_bytes - bytes);
    } else {
        new_block = arena_alloc(&pool->arena, rounded / CACHE_LINE, CACHE_LINE);
    }
    if (new_block && block) {
        memcpy(new_block, block, bytes);
        free_list = &pool->free_lists[size_class(bytes, &rounded)];
        memcpy(block, free_list, sizeof *free_list);
        *free_list = block;
    }
    return new_block;
}
