/* Fits a scenario's server and NIC to nccl-tests logs, and tests the fit on rows that it did not
 * see. */
#pragma once

#include "config/scenario/settings.h"
#include "core/base/error.h"

#include <jansson.h>

typedef struct CalibrationRequest {
    const char *scenario;
    NameList logs, keys; /* no keys means the usual ones */
    void (*on_stage)(const char *text);
} CalibrationRequest;

/* Returns the report that `calibrate --json` prints, or NULL on error. */
json_t *calibrate(const CalibrationRequest *request, Error *error);
