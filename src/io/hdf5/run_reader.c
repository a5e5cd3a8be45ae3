#include "io/hdf5/run_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int stored_run_attribute(const StoredRun *run, const char *object, const char *name)
{
    int value = 0;
    hid_t attribute = H5Aopen_by_name(run->file, object, name, H5P_DEFAULT, H5P_DEFAULT),
          space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, H5T_NATIVE_INT, &value);
    H5Sclose(space);
    H5Aclose(attribute);
    return value;
}

/* A program that has a file open for writing, as HDFView does by default, locks it and marks it as
 * in use. HDF5 then refuses to read it, unless told to ignore both; `clear_status_flags` does so in
 * memory only. That is the second try, because HDF5 also refuses it if this process itself has the
 * file open in the usual way. */
static hid_t open_even_if_held(const char *path)
{
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file >= 0)
        return file;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    H5Pset(access, "clear_status_flags", &(hbool_t){true});
    file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file;
}

bool stored_run_open(StoredRun *run, const char *path, Error *error)
{
    *run =
        (StoredRun){.file = H5I_INVALID_HID, .path = path, .saved_handler = hdf5_errors_silence()};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        const char *folder = path;
        run->path = path = arena_printf(&run->arena, "%s/" STUDY_FILE, folder);
        if (!path)
            return fail_memory(error);
        if (access(path, F_OK) != 0)
            return fail_input(error,
                              "%s holds no finished study; give a run's .h5 file, or repeat the "
                              "compare or tune command that was interrupted",
                              folder);
    }
    if (access(path, R_OK) != 0)
        return fail_input(error, "cannot read %s: %s; check the path", path, strerror(errno));
    run->file = open_even_if_held(path);
    if (run->file < 0)
        return fail_input(error,
                          "%s is not a whole HDF5 file; give the .h5 that `rocesim run` wrote, or "
                          "a study's folder",
                          path);
    int format = stored_run_attribute(run, ".", "format");
    if (format < 1)
        return fail_input(
            error, "%s is HDF5, but not a run or a study; give a file that rocesim wrote", path);
    run->is_study = stored_run_has(run, "points");
    return format <= RUN_FORMAT ||
           fail_input(error, "%s has format %d, and this rocesim reads up to %d; use a newer one",
                      path, format, RUN_FORMAT);
}

void stored_run_close(StoredRun *run)
{
    H5Fclose(run->file);
    hdf5_errors_restore(run->saved_handler);
    free(run->warnings.items);
    arena_free(&run->arena);
}

/* Reads a whole dataset as `type`, and appends one zeroed item as a terminator. Returns NULL on
 * failure. */
static void *read_all(StoredRun *run, hid_t dataset, hid_t type, size_t *count)
{
    hid_t space = H5Dget_space(dataset);
    hssize_t points = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    void *items =
        points < 0 ? NULL : arena_alloc(&run->arena, (size_t)points + 1, H5Tget_size(type));
    *count = (size_t)points;
    return items && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items) >= 0 ? items
                                                                                      : NULL;
}

static bool is_fixed_text(hid_t type)
{
    return H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
}

bool stored_run_text(StoredRun *run, const char *name, const char **text, Error *error)
{
    hid_t dataset = H5Dopen2(run->file, name, H5P_DEFAULT), type = H5Dget_type(dataset);
    size_t count;
    *text = is_fixed_text(type) ? read_all(run, dataset, type, &count) : NULL;
    H5Tclose(type);
    H5Dclose(dataset);
    int checksum = stored_run_attribute(run, name, "checksum");
    return (*text && (!checksum || checksum == text_checksum(*text))) ||
           fail_damaged(run, name, error);
}

json_t *stored_run_summary(StoredRun *run, Error *error)
{
    const char *text;
    json_t *summary =
        stored_run_text(run, "summary", &text, error) ? json_loads(text, 0, NULL) : NULL;
    if (json_is_string(json_object_get(summary, run->is_study ? "study" : "outcome")))
        return summary;
    json_decref(summary);
    (void)fail_damaged(run, "summary", error);
    return NULL;
}

bool stored_run_numbers(StoredRun *run, const char *name, const double **values, size_t *count,
                        Error *error)
{
    hid_t dataset = H5Dopen2(run->file, name, H5P_DEFAULT);
    *values = read_all(run, dataset, H5T_NATIVE_DOUBLE, count);
    H5Dclose(dataset);
    return *values || fail_damaged(run, name, error);
}

void *stored_run_columns(StoredRun *run, const char *name, const char *const *columns,
                         size_t row_size, size_t *count, Error *error)
{
    hid_t dataset = H5Dopen2(run->file, name, H5P_DEFAULT), stored = H5Dget_type(dataset);
    hid_t type = H5Tcreate(H5T_COMPOUND, row_size);
    bool has_all = true;
    for (size_t i = 0; columns[i]; i++) {
        has_all &= H5Tget_member_index(stored, columns[i]) >= 0;
        H5Tinsert(type, columns[i], i * sizeof(double), H5T_NATIVE_DOUBLE);
    }
    void *rows = has_all ? read_all(run, dataset, type, count) : NULL;
    H5Tclose(type);
    H5Tclose(stored);
    H5Dclose(dataset);
    if (!rows)
        (void)fail_damaged(run, name, error);
    return rows;
}

const char **stored_run_text_column(StoredRun *run, const char *name, const char *column,
                                    Error *error)
{
    hid_t dataset = H5Dopen2(run->file, name, H5P_DEFAULT), stored = H5Dget_type(dataset);
    hid_t text = H5Tget_member_type(stored, (unsigned)H5Tget_member_index(stored, column));
    size_t width = H5Tget_size(text) + 1, count = 0;
    hid_t type = H5Tcreate(H5T_COMPOUND, width);
    H5Tinsert(type, column, 0, text);
    char *cells = is_fixed_text(text) ? read_all(run, dataset, type, &count) : NULL;
    const char **strings = cells ? arena_array(&run->arena, const char *, count) : NULL;
    for (size_t i = 0; strings && i < count; i++) {
        strings[i] = cells + i * width;
        cells[(i + 1) * width - 1] = '\0';
    }
    H5Tclose(type);
    H5Tclose(text);
    H5Tclose(stored);
    H5Dclose(dataset);
    if (!strings)
        (void)fail_damaged(run, name, error);
    return strings;
}

bool stored_run_has(const StoredRun *run, const char *name)
{
    return H5Lexists(run->file, name, H5P_DEFAULT) > 0;
}

bool stored_run_is_truncated(const StoredRun *run, const char *name)
{
    return stored_run_attribute(run, name, "truncated");
}

void stored_run_warn(StoredRun *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&run->arena, format, arguments);
    va_end(arguments);
    for (size_t i = 0; text && i < run->warnings.count; i++)
        if (!strcmp(run->warnings.items[i], text))
            return;
    (void)(text && array_push(&run->warnings, text));
}

void stored_run_warn_if_pauses_truncated(StoredRun *run)
{
    if (stored_run_is_truncated(run, "pauses"))
        stored_run_warn(run,
                        "the run kept only its earliest pauses; for them all, run it again with a "
                        "larger trace.budget");
}

static bool describe_column(StoredRun *run, hid_t row_type, unsigned index, StoredColumn *column)
{
    hid_t type = H5Tget_member_type(row_type, index);
    char *name = H5Tget_member_name(row_type, index);
    bool is_text = is_fixed_text(type), is_real = H5Tequal(type, H5T_NATIVE_DOUBLE) > 0;
    bool is_known = is_text || is_real || H5Tequal(type, H5T_NATIVE_INT64) > 0;
    *column = (StoredColumn){name ? arena_printf(&run->arena, "%s", name) : NULL,
                             is_text   ? CELL_TEXT
                             : is_real ? CELL_REAL
                                       : CELL_INTEGER,
                             H5Tget_member_offset(row_type, index), H5Tget_size(type)};
    H5free_memory(name);
    H5Tclose(type);
    return is_known && column->name;
}

bool stored_run_table(StoredRun *run, const char *name, StoredTable *table, Error *error)
{
    hid_t dataset = H5Dopen2(run->file, name, H5P_DEFAULT), stored = H5Dget_type(dataset);
    hid_t type = H5Tget_native_type(stored, H5T_DIR_DEFAULT);
    int columns = H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : 0;
    *table = (StoredTable){
        .columns = {arena_array(&run->arena, StoredColumn, (size_t)max_i64(columns, 0))},
        .row_size = H5Tget_size(type)};
    bool is_valid = columns > 0 && table->columns.items;
    for (int i = 0; is_valid && i < columns; i++)
        is_valid =
            describe_column(run, type, (unsigned)i, &table->columns.items[table->columns.count++]);
    table->rows = is_valid ? read_all(run, dataset, type, &table->row_count) : NULL;
    H5Tclose(type);
    H5Tclose(stored);
    H5Dclose(dataset);
    return table->rows || fail_damaged(run, name, error);
}

bool stored_run_scenario(StoredRun *run, const char **yaml, Error *error)
{
    return !run->is_study || stored_run_has(run, "scenario")
               ? stored_run_text(run, "scenario", yaml, error)
               : fail_input(error,
                            "%s is a study with no recommended scenario; `rocesim run` the "
                            "scenario with a --set for each "
                            "setting that you chose, and export that run",
                            run->path);
}
