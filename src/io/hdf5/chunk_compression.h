/* Compresses a dataset's chunks in parallel and writes them directly, in the format of HDF5's
 * shuffle and deflate filters. HDF5's own filters use one thread and zlib, and would take an eighth
 * of a short run's time. */
#pragma once

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

/* Cells in row-major order, with no padding. A table is one column wide, with a record per cell. */
typedef struct Matrix {
    const void *cells;
    size_t cell_bytes;
    hsize_t shape[2], chunk[2];
    hsize_t first_row; /* in the dataset, where it is the start of a chunk */
} Matrix;

/* The dataset must have the matrix's width and chunk size, and both filters. Returns false on
 * failure. */
bool chunk_compression_write(hid_t dataset, const Matrix *matrix, uint32_t threads);
