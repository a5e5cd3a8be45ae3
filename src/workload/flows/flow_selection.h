/* Picks flows as `trace.flows` names them: by row of /flows, by a range of rows, or by the name of
 * an entry of `flows`. */
#pragma once

#include "workload/flows/flows.h"

/* Returns whether each flow is picked, or NULL on error. `key` is where the names were given. */
bool *flow_selection_make(Arena *arena, const Flows *flows, NameList names, const Value *key,
                          Error *error);
