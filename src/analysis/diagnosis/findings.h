/* The entry point of diagnosis. A finding says what went wrong, where it began, and what to change.
 */
#pragma once

#include "run/simulator.h"

#include <jansson.h>

/* Diagnoses a finished run. Returns the findings with the costliest first, or NULL if memory ran
 * out. */
json_t *findings_of_run(const Simulator *sim);
