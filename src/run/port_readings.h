/* What a controller can read of each port and priority while a run is being stepped. */
#pragma once

#include "run/simulator.h"

typedef enum PortReading {
    READING_QUEUE,
    READING_INGRESS,
    READING_TX_BYTES,
    READING_TX_PACKETS,
    READING_MARKS,
    READING_DROPS,
    READING_PAUSED,
    READING_PAUSES,
    READING_CNPS,
    READING_RATE,
    READING_KMIN,
    READING_KMAX,
    READING_PMAX,
    READING_COUNT
} PortReading;

extern const char *const port_reading_names[READING_COUNT];

/* Fills in one value for each row of `sim->results.ports`. It changes nothing in the run. */
bool port_readings_read(const Simulator *sim, const char *name, double *values, Error *error);
