/* The wall-clock side of a run: a progress line on a terminal, and Ctrl-C. */
#pragma once

#include <ev.h>
#include <stdbool.h>

typedef struct Progress {
    struct ev_loop *loop;
    ev_timer redraw;
    ev_signal interrupt, terminate;
    ev_tstamp started;
    double simulated_s, done;
    bool is_drawn, is_interrupted;
} Progress;

/* False if the system refuses an event loop. */
bool progress_start(Progress *progress);

/* A RocesimProgress whose context is a Progress. */
bool progress_poll(void *context, double simulated_s, double done);

/* Clears the line. */
void progress_stop(Progress *progress);
