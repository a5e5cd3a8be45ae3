/* The table layouts of a stored run: which struct fields become which HDF5 columns. */
#pragma once

#include "run/results/results.h"

/* The version of the stored format. Raise it, and add a migration, whenever a stored run or study
 * would be read differently. */
enum { RUN_FORMAT = 1 };

#define STUDY_FILE "study.h5" /* in a study's folder */

/* Returns the checksum of a text dataset, which is never 0. Compressed datasets need none, because
 * deflate has its own. */
int text_checksum(const char *text);

typedef enum CellType {
    CELL_INTEGER, /* int64_t */
    CELL_REAL,    /* double */
    CELL_TIME,    /* Time, stored as seconds, with NAN for NEVER */
    CELL_TEXT,    /* const char *, stored at the width of the longest */
} CellType;

typedef struct Column {
    const char *name;
    CellType type;
    size_t offset;
    const char *units;
} Column;

typedef struct TableLayout {
    const Column *columns;
    size_t column_count, row_size;
} TableLayout;

extern const TableLayout node_layout, port_layout, pause_layout, flow_layout, iteration_layout,
    rank_layout, timeline_layout, flow_trace_layout;
extern const TableLayout frame_layout, queue_index_layout, link_index_layout, sender_index_layout;
