/* Chooses the settings to fit, and writes their values as a scenario does. */
#pragma once

#include "apps/calibrate/calibration.h"

/* `paths` is empty for the usual settings. */
bool parameters_choose(Calibration *calibration, NameList paths, Error *error);

/* With `digits` significant digits. */
Label parameter_text(const Parameter *parameter, double value, int digits);

/* Rounds a value to what the calibrated scenario will say. */
double parameter_round(const Parameter *parameter, double value);

enum { WRITTEN_DIGITS = 3 };
