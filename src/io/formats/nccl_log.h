/* Reads what the programs of nccl-tests print. */
#pragma once

#include "config/scenario/settings.h"
#include "core/base/arena.h"

typedef struct NcclRank {
    uint32_t server; /* numbered as the log first names them */
    uint32_t device; /* within the server */
} NcclRank;

typedef struct NcclRow {
    Bytes size;
    double seconds, in_place_seconds;
    bool has_wrong_values;
    uint32_t line;
} NcclRow;

/* One run of one program. */
typedef struct NcclTest {
    const char *path;
    int collective;
    LIST(NcclRank) ranks;
    uint32_t servers;
    LIST(NcclRow) rows;
} NcclTest;

typedef struct NcclLogs {
    ARRAY(NcclTest) tests;
    ARRAY(const char *) notes; /* what was skipped */
    Arena arena;
} NcclLogs;

/* Adds a file's tests to `logs`, which starts zeroed. `path` must outlive it. */
bool nccl_logs_read(NcclLogs *logs, const char *path, Error *error);
void nccl_logs_free(NcclLogs *logs);
