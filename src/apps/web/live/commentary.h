/* The live view's event log, which describes in sentences what happens in the run. A condition that
 * persists is reported only once. */
#pragma once

#include "apps/web/live/session.h"

typedef struct Commentary {
    json_t *lines;                 /* the latest lines, each with its `time`, `kind` and `text` */
    int64_t updates;               /* calls of commentary_update */
    struct CounterState *counters; /* by port and topic */
    Time time;                     /* of the last update */
    int64_t last_pause_update, last_action_update, last_cnp_update, deadlocks;
    bool was_deadlocked;
    size_t *finished; /* by job and then by entry of `flows` */
} Commentary;

/* Returns false if memory ran out. Release `lines` even then. */
bool commentary_init(Commentary *commentary, Session *session);

/* Adds lines for what has happened since the last update. */
void commentary_update(Commentary *commentary, const Session *session);

/* Adds a line, unless it repeats a recent one. The oldest line is dropped when the log is full. */
void commentary_add(Commentary *commentary, Time time, const char *kind, const char *format, ...)
    PRINTF_LIKE(4);
