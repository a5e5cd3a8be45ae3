/* The summary as a person reads it. It is made from the JSON, so `run` and `show` agree. */
#pragma once

#include "rocesim/rocesim.h"

/* Prints to standard output. `path` is where the run is stored. */
void summary_print(const RocesimSummary *summary, bool as_json, const char *path);
