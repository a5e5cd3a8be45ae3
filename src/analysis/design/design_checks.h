/* Design checks: mistakes that the settings, the routes and the traffic reveal without simulation.
 */
#pragma once

#include "run/simulator.h"

#include <jansson.h>

/* Checks the design of a run that has been built and not started. Returns the findings, or NULL if
 * memory ran out. */
json_t *findings_of_design(const Simulator *sim);
