#include "core/base/arena.h"

#include "core/base/hints.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Blocks double in size. A block of HUGE_PAGE bytes or more asks for huge pages, because accesses
 * to a large fabric's state would otherwise miss the TLB as often as they miss the cache. */
enum {
    FIRST_BLOCK_BYTES = 1 << 14,
    HUGE_PAGE = 1 << 21,
    MAX_BLOCK_BYTES = 1 << 24,
    MAX_ALIGNMENT = 512
};

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t mapped_bytes; /* 0 if the block came from calloc */
} ArenaBlock;

static size_t padding_for(const char *address, size_t alignment)
{
    return -(uintptr_t)address & (alignment - 1);
}

static ArenaBlock *map_block(size_t bytes, bool is_sparse)
{
    bytes += -bytes & (HUGE_PAGE - 1);
    char *mapping =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t lead = padding_for(mapping, HUGE_PAGE);
    if (lead)
        munmap(mapping, lead);
    munmap(mapping + lead + bytes, HUGE_PAGE - lead);
    madvise(mapping + lead, bytes, is_sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    ArenaBlock *block = (ArenaBlock *)(mapping + lead);
    block->mapped_bytes = bytes;
    return block;
}

/* Returns the usable start of a new block, or NULL. The block's header and padding take up to
 * MAX_ALIGNMENT of its `bytes`. */
static char *add_block(Arena *arena, size_t bytes)
{
    ArenaBlock *block =
        bytes >= HUGE_PAGE ? map_block(bytes, arena->is_sparse) : calloc(1, bytes + sizeof *block);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    arena->total_bytes += bytes;
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    return start + padding_for(start, MAX_ALIGNMENT);
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        arena->failed = true;
        return NULL;
    }
    size_t alignment = size % MAX_ALIGNMENT == 0          ? MAX_ALIGNMENT
                       : size % CACHE_LINE == 0           ? CACHE_LINE
                       : size % alignof(max_align_t) == 0 ? alignof(max_align_t)
                                                          : sizeof(int64_t);
    size_t padding = padding_for(arena->next_free, alignment);
    if (!arena->next_free || padding + bytes > arena->free_bytes) {
        size_t block_bytes = arena->block_bytes ? arena->block_bytes : FIRST_BLOCK_BYTES;
        arena->block_bytes = block_bytes < MAX_BLOCK_BYTES ? 2 * block_bytes : block_bytes;
        if (bytes > block_bytes / 2)
            return add_block(arena, bytes + MAX_ALIGNMENT);
        arena->next_free = add_block(arena, block_bytes);
        if (!arena->next_free)
            return NULL;
        arena->free_bytes = block_bytes - MAX_ALIGNMENT;
        padding = 0;
    }
    char *start = arena->next_free + padding;
    arena->next_free = start + bytes;
    arena->free_bytes -= padding + bytes;
    return start;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    va_list arguments_copy;
    va_copy(arguments_copy, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = arena_alloc(arena, size, 1);
    if (text)
        vsnprintf(text, size, format, arguments_copy);
    va_end(arguments_copy);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        if (block->mapped_bytes)
            munmap(block, block->mapped_bytes);
        else
            free(block);
    }
    *arena = (Arena){0};
}
