#include "io/hdf5/datasets.h"

#include "io/hdf5/chunk_compression.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A dataset is converted and compressed a slab at a time, so that it is never held twice. */
enum { CHUNK_BYTES = 1 << 17, SLAB_BYTES = 1 << 24, MAX_COLUMNS = 128 };

static hid_t text_type(size_t width)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width ? width : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static bool write_attribute_in(hid_t space, hid_t parent, const char *object, const char *name,
                               hid_t type, const void *value)
{
    hid_t attribute =
        H5Acreate_by_name(parent, object, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool written = H5Awrite(attribute, type, value) >= 0;
    H5Aclose(attribute);
    H5Sclose(space);
    return written;
}

bool attribute_write(hid_t parent, const char *object, const char *name, hid_t type,
                     const void *value)
{
    return write_attribute_in(H5Screate(H5S_SCALAR), parent, object, name, type, value);
}

/* The units are variable-length strings, which h5py reads as str. `count` is 0 for a single
 * string. */
static bool write_units(hid_t parent, const char *name, const char *const *units, hsize_t count)
{
    hid_t type = text_type(H5T_VARIABLE);
    hid_t space = count ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    bool written = write_attribute_in(space, parent, name, "units", type, units);
    H5Tclose(type);
    return written;
}

/* Makes the cells of some rows in their stored type. `cells` has 8 B or more for each. */
typedef struct RowSource {
    bool (*fill)(const void *context, size_t first_row, size_t rows, char *cells);
    const void *context;
} RowSource;

static bool write_slabs(hid_t dataset, Matrix whole, RowSource source, uint32_t threads)
{
    size_t row_bytes = whole.shape[1] * (size_t)max_i64((int64_t)whole.cell_bytes, sizeof(double)),
           rows = whole.chunk[0] * (1 + SLAB_BYTES / (whole.chunk[0] * row_bytes + 1));
    char *cells = malloc((size_t)min_i64((int64_t)rows, (int64_t)whole.shape[0]) * row_bytes + 1);
    bool written = cells && dataset >= 0;
    for (Matrix slab = whole; written && slab.first_row < whole.shape[0]; slab.first_row += rows) {
        slab.cells = cells;
        slab.shape[0] = (hsize_t)min_i64((int64_t)rows, (int64_t)(whole.shape[0] - slab.first_row));
        written = source.fill(source.context, slab.first_row, slab.shape[0], cells) &&
                  chunk_compression_write(dataset, &slab, threads);
    }
    free(cells);
    return written;
}

static bool write_compressed(DatasetDestination to, const char *name, int dimensions,
                             const hsize_t *shape, hid_t type, RowSource source)
{
    /* Chunks are whole rows where those fit. The maximum shape is unlimited so that an empty
     * dataset can be chunked too. */
    Matrix matrix = {NULL, H5Tget_size(type), {shape[0], dimensions > 1 ? shape[1] : 1}};
    hsize_t max_shape[2] = {H5S_UNLIMITED, H5S_UNLIMITED};
    int64_t cells_left = CHUNK_BYTES / max_i64((int64_t)matrix.cell_bytes, 1);
    for (int axis = 2; axis--; cells_left /= (int64_t)matrix.chunk[axis])
        matrix.chunk[axis] = (hsize_t)max_i64(min_i64((int64_t)matrix.shape[axis], cells_left), 1);
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE),
          space = H5Screate_simple(dimensions, shape, max_shape);
    H5Pset_chunk(properties, dimensions, matrix.chunk);
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, 1);
    hid_t dataset = H5Dcreate2(to.parent, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    bool written = write_slabs(dataset, matrix, source, to.threads);
    written &= H5Dclose(dataset) >= 0;
    H5Pclose(properties);
    H5Sclose(space);
    return written;
}

bool dataset_write_text(hid_t parent, const char *name, const char *text, const char *units)
{
    hid_t type = text_type(strlen(text)), space = H5Screate(H5S_SCALAR);
    hid_t dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool written = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text) >= 0;
    written &= H5Dclose(dataset) >= 0;
    H5Sclose(space);
    H5Tclose(type);
    return written && write_units(parent, name, &units, 0) &&
           attribute_write(parent, name, "checksum", H5T_NATIVE_INT, &(int){text_checksum(text)});
}

typedef struct Numbers {
    const double *values;
    size_t columns;
    hid_t stored_type;
} Numbers;

static bool convert_numbers(const void *context, size_t first_row, size_t rows, char *cells)
{
    const Numbers *numbers = context;
    size_t count = rows * numbers->columns;
    memcpy(cells, numbers->values + first_row * numbers->columns, count * sizeof(double));
    return H5Tconvert(H5T_NATIVE_DOUBLE, numbers->stored_type, count, cells, NULL, H5P_DEFAULT) >=
           0;
}

bool dataset_write_numbers(DatasetDestination to, const char *name, const double *values,
                           int dimensions, const hsize_t *shape, hid_t stored_type,
                           const char *units)
{
    Numbers numbers = {values, dimensions > 1 ? shape[1] : 1, stored_type};
    return write_compressed(to, name, dimensions, shape, stored_type,
                            (RowSource){convert_numbers, &numbers}) &&
           write_units(to.parent, name, &units, 0);
}

static const void *field_of(const TableLayout *layout, const void *rows, size_t row, size_t column)
{
    return (const char *)rows + row * layout->row_size + layout->columns[column].offset;
}

static size_t column_width(const TableLayout *layout, const void *rows, size_t count, size_t column)
{
    if (layout->columns[column].type != CELL_TEXT)
        return sizeof(int64_t);
    size_t width = 1;
    for (size_t row = 0; row < count; row++) {
        size_t length = strlen(*(const char *const *)field_of(layout, rows, row, column));
        width = length > width ? length : width;
    }
    return width;
}

static void pack_cell(char *cell, CellType type, const void *field)
{
    if (type == CELL_TEXT) {
        const char *text = *(const char *const *)field;
        memcpy(cell, text, strlen(text)); // NOLINT(bugprone-not-null-terminated-result): padded
    } else if (type == CELL_TIME) {
        Time time = *(const Time *)field;
        double seconds = time == NEVER ? NAN : seconds_of(time);
        memcpy(cell, &seconds, sizeof seconds);
    } else {
        memcpy(cell, field, sizeof(int64_t));
    }
}

/* `offsets` has each column's offset in a packed row, followed by the row's size. */
static hid_t row_type(const TableLayout *layout, const size_t *offsets)
{
    hid_t type = H5Tcreate(H5T_COMPOUND, offsets[layout->column_count]);
    for (size_t i = 0; i < layout->column_count; i++) {
        CellType cell = layout->columns[i].type;
        hid_t member = cell == CELL_TEXT
                           ? text_type(offsets[i + 1] - offsets[i])
                           : H5Tcopy(cell == CELL_INTEGER ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE);
        H5Tinsert(type, layout->columns[i].name, offsets[i], member);
        H5Tclose(member);
    }
    return type;
}

typedef struct Table {
    const TableLayout *layout;
    const void *rows;
    const size_t *offsets;
} Table;

static bool pack_rows(const void *context, size_t first_row, size_t rows, char *cells)
{
    const Table *table = context;
    const TableLayout *layout = table->layout;
    size_t row_bytes = table->offsets[layout->column_count];
    memset(cells, 0, rows * row_bytes);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < layout->column_count; i++)
            pack_cell(cells + row * row_bytes + table->offsets[i], layout->columns[i].type,
                      field_of(layout, table->rows, first_row + row, i));
    return true;
}

bool dataset_write_table(DatasetDestination to, const char *name, const TableLayout *layout,
                         const void *rows, size_t count)
{
    size_t columns = layout->column_count, offsets[MAX_COLUMNS + 1] = {0};
    const char *units[MAX_COLUMNS];
    assert(columns > 0 && columns <= MAX_COLUMNS);
    for (size_t i = 0; i < columns; i++) {
        offsets[i + 1] = offsets[i] + column_width(layout, rows, count, i);
        units[i] = layout->columns[i].units;
    }
    Table table = {layout, rows, offsets};
    hid_t type = row_type(layout, offsets);
    bool written =
        write_compressed(to, name, 1, &(hsize_t){count}, type, (RowSource){pack_rows, &table});
    H5Tclose(type);
    return written && write_units(to.parent, name, units, columns);
}
