/* Warns of logs that look as if they came from a faulty cluster. A fit would take the fault for the
 * hardware's nature. */
#pragma once

#include "apps/calibrate/calibration.h"

/* The rows must have their times from before and after the fit. */
void warn_of_faulty_logs(Calibration *calibration);
