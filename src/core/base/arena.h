/* An arena allocator: many allocations that are all freed at once. A zeroed Arena is empty and
 * ready to use. */
#pragma once

#include "core/base/error.h"

#include <stdarg.h>
#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *blocks;
    char *next_free; /* the unused end of the current block */
    size_t free_bytes, block_bytes, total_bytes;
    bool is_sparse; /* few of its pages will be written, so it takes no huge pages */
    bool failed; /* set once any allocation fails, so that a batch of them needs only one check */
} Arena;

/* Returns zeroed memory for `count` items of `size` bytes, or NULL if memory ran out. The memory is
 * aligned to 8 B, or to the largest of 16 B, a cache line and 512 B that `size` is a multiple of.
 */
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define arena_array(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Each of these returns its result in the arena, or NULL if memory ran out. */
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

void arena_free(Arena *arena);
