#include "io/hdf5/chunk_compression.h"

#include "core/base/units.h"
#include "core/engine/thread_pool.h"

#include <libdeflate.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The shuffle filter: puts the first bytes of all the chunk's cells together, then the second
 * bytes, and so on. */
static void shuffle(const Matrix *matrix, const hsize_t *offset, unsigned char *chunk)
{
    size_t width = matrix->cell_bytes, cells = matrix->chunk[0] * matrix->chunk[1];
    size_t rows =
        (size_t)min_i64((int64_t)matrix->chunk[0], (int64_t)(matrix->shape[0] - offset[0]));
    size_t columns =
        (size_t)min_i64((int64_t)matrix->chunk[1], (int64_t)(matrix->shape[1] - offset[1]));
    if (rows * columns < cells)
        memset(chunk, 0, cells * width);
    /* A chunk is either whole rows or part of one row, so its cells are consecutive. */
    const unsigned char *first =
        (const unsigned char *)matrix->cells + (offset[0] * matrix->shape[1] + offset[1]) * width;
    for (size_t byte = 0; byte < width; byte++) {
        unsigned char *plane = chunk + byte * cells;
#pragma GCC unroll 8
        for (size_t cell = 0; cell < rows * columns; cell++)
            plane[cell] = first[cell * width + byte];
    }
}

typedef struct Compression {
    const Matrix *matrix;
    size_t chunks_per_row, count;       /* numbers of chunks */
    size_t bytes, max_compressed_bytes; /* sizes of one chunk */
    unsigned char *compressed;
    size_t *lengths; /* by chunk; 0 until the chunk is compressed */
    _Atomic size_t next;
} Compression;

static void chunk_offset(const Compression *compression, size_t chunk, hsize_t *offset)
{
    offset[0] = chunk / compression->chunks_per_row * compression->matrix->chunk[0];
    offset[1] = chunk % compression->chunks_per_row * compression->matrix->chunk[1];
}

static void compress_chunks(void *context, uint32_t thread)
{
    (void)thread;
    Compression *compression = context;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    unsigned char *shuffled = malloc(compression->bytes);
    for (size_t chunk;
         compressor && shuffled && (chunk = compression->next++) < compression->count;) {
        hsize_t offset[2];
        chunk_offset(compression, chunk, offset);
        shuffle(compression->matrix, offset, shuffled);
        compression->lengths[chunk] = libdeflate_zlib_compress(
            compressor, shuffled, compression->bytes,
            compression->compressed + chunk * compression->max_compressed_bytes,
            compression->max_compressed_bytes);
    }
    free(shuffled);
    libdeflate_free_compressor(compressor);
}

bool chunk_compression_write(hid_t dataset, const Matrix *matrix, uint32_t threads)
{
    Compression compression = {matrix, (matrix->shape[1] + matrix->chunk[1] - 1) / matrix->chunk[1],
                               .bytes = matrix->chunk[0] * matrix->chunk[1] * matrix->cell_bytes};
    compression.count =
        compression.chunks_per_row * ((matrix->shape[0] + matrix->chunk[0] - 1) / matrix->chunk[0]);
    if (!compression.count)
        return dataset >= 0;
    compression.max_compressed_bytes = libdeflate_zlib_compress_bound(NULL, compression.bytes);
    compression.compressed = malloc(compression.count * compression.max_compressed_bytes);
    compression.lengths = calloc(compression.count, sizeof *compression.lengths);
    ThreadPool *pool = thread_pool_start((uint32_t)min_i64(threads, (int64_t)compression.count) - 1,
                                         compress_chunks, &compression);
    bool written = compression.compressed && compression.lengths && pool;
    if (written)
        thread_pool_run(pool);
    thread_pool_stop(pool);
    for (size_t chunk = 0; written && chunk < compression.count; chunk++) {
        hsize_t offset[2];
        chunk_offset(&compression, chunk, offset);
        offset[0] += matrix->first_row;
        written =
            compression.lengths[chunk] &&
            H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, offset, compression.lengths[chunk],
                           compression.compressed + chunk * compression.max_compressed_bytes) >= 0;
    }
    free(compression.compressed);
    free(compression.lengths);
    return written;
}
