/* The main loop of every MPI rank except rank 0: it runs the tasks that rank 0 sends it. */
#pragma once

#include "config/scenario/plugins.h"

/* Runs up to `workers` tasks at a time, and returns when rank 0 sends TAG_STOP. */
void mpi_worker_run(size_t workers, const Plugins *plugins);
