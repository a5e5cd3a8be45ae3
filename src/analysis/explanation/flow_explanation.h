/* Says where one flow's time went, by running its scenario again with that flow traced. */
#pragma once

#include "config/scenario/raw_config.h"
#include "core/base/units.h"

#include <jansson.h>

/* A flow as a stored run has it. */
typedef struct StoredFlow {
    uint32_t row;
    Time start, until; /* `until` is its end, or else the run's */
    bool is_finished;
} StoredFlow;

/* Returns the JSON that docs/research.md describes, or NULL on error. It adds keys to `raw`. */
json_t *flow_explain(RawConfig *raw, StoredFlow flow, Error *error);
