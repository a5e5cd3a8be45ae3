/* Times a measured row's collective, on the scenario's hardware and in the shape of the row's run.
 */
#pragma once

#include "apps/calibrate/calibration.h"

typedef enum Timing {
    TIMING_PERFECT_NETWORK, /* slice by slice, with no packets, which is quick enough to fit with */
    TIMING_SIMULATED,
} Timing;

/* `values` has one for each parameter. */
bool row_time(const Calibration *calibration, const MeasuredRow *row, const double *values,
              Timing timing, double *seconds, Error *error);
