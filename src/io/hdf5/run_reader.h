/* Reads a stored run or study from its HDF5 file. Returned data stays valid until the run is
 * closed. */
#pragma once

#include "io/hdf5/hdf5_errors.h"
#include "io/hdf5/layout.h"

#include <jansson.h>

typedef struct StoredRun {
    hid_t file;
    const char *path;
    bool is_study;
    ARRAY(const char *) warnings; /* what an export has had to leave out or round */
    Hdf5ErrorHandler saved_handler;
    Arena arena;
} StoredRun;

typedef struct StoredColumn {
    const char *name;
    CellType type; /* never CELL_TIME: times are stored as seconds */
    size_t offset, width;
} StoredColumn;

typedef struct StoredTable {
    LIST(StoredColumn) columns;
    const char *rows; /* packed, so a cell may be unaligned; text is padded, not terminated */
    size_t row_count, row_size;
} StoredTable;

/* Opens a run or a study, and fails if the file is damaged, is not rocesim's or has a later format.
 * If `path` is a folder, the study in it is opened. The caller must close the run even if this
 * fails. */
bool stored_run_open(StoredRun *run, const char *path, Error *error);
void stored_run_close(StoredRun *run);

bool stored_run_text(StoredRun *run, const char *name, const char **text, Error *error);

/* Reads a run's scenario, or the one that a tuning recommends. Release 1.0 did not store that. */
bool stored_run_scenario(StoredRun *run, const char **yaml, Error *error);

/* Returns the summary, which the caller must release, or NULL on error. */
json_t *stored_run_summary(StoredRun *run, Error *error);

bool stored_run_table(StoredRun *run, const char *name, StoredTable *table, Error *error);

/* Reads the columns named in `columns`, a NULL-terminated list, from a table. Each returned row has
 * `row_size` bytes and starts with those columns as doubles. Returns NULL on error. */
void *stored_run_columns(StoredRun *run, const char *name, const char *const *columns,
                         size_t row_size, size_t *count, Error *error);

/* Reads one text column of a table, as a string for each row. Returns NULL on error. */
const char **stored_run_text_column(StoredRun *run, const char *name, const char *column,
                                    Error *error);

bool stored_run_has(const StoredRun *run, const char *name);

/* Reads an integer attribute of `object`, which is "." for the root. Returns 0 if it is absent. */
int stored_run_attribute(const StoredRun *run, const char *object, const char *name);

/* Whether a table was truncated to its earliest rows. */
bool stored_run_is_truncated(const StoredRun *run, const char *name);

/* Adds a warning, unless the run already has the same one. */
void stored_run_warn(StoredRun *run, const char *format, ...) PRINTF_LIKE(2);

/* Warns if the run had more pauses than it kept. */
void stored_run_warn_if_pauses_truncated(StoredRun *run);

/* Reads a whole numeric dataset, in row-major order. */
bool stored_run_numbers(StoredRun *run, const char *name, const double **values, size_t *count,
                        Error *error);

#define fail_damaged(run, name, error)                                                             \
    fail_input(error, "%s is damaged: /%s cannot be read; run the scenario again", (run)->path,    \
               name)
