/* Fits the parameters by nonlinear least squares, and says which of them the rows leave undecided.
 */
#pragma once

#include "apps/calibrate/calibration.h"

/* Sets each parameter's `after`. The fitted rows must have their `network_factor`. */
bool fit_parameters(Calibration *calibration, Error *error);
