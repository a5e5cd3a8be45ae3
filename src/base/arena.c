#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, BLOCK_BYTES = 1 << 16 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
} ArenaBlock;

static size_t padding_for(const char *address, size_t alignment)
{
    return -(uintptr_t)address & (alignment - 1);
}

static char *add_block(Arena *arena, size_t bytes)
{
    ArenaBlock *block = calloc(1, sizeof *block + CACHE_LINE + bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    return start + padding_for(start, CACHE_LINE);
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        arena->failed = true;
        return NULL;
    }
    if (bytes > BLOCK_BYTES / 4)
        return add_block(arena, bytes);

    size_t padding = padding_for(arena->spare, size % CACHE_LINE ? sizeof(int64_t) : CACHE_LINE);
    if (!arena->spare || padding + bytes > arena->spare_bytes) {
        arena->spare = add_block(arena, BLOCK_BYTES);
        if (!arena->spare)
            return NULL;
        arena->spare_bytes = BLOCK_BYTES;
        padding = 0;
    }
    char *start = arena->spare + padding;
    arena->spare = start + bytes;
    arena->spare_bytes -= padding + bytes;
    return start;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_alloc(arena, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (Arena){0};
}
