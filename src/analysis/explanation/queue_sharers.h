/* Who else sent through a queue while one flow's packets were passing through it. */
#pragma once

#include "run/flow_trace.h"

#include <jansson.h>

/* Runs the scenario as far as it must. Returns NULL on error. */
json_t *queue_sharers_json(const Scenario *scenario, PortWaits waits, Error *error);
