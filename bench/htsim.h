/* Gives a permutation to htsim's RoCE model. */
#pragma once

#include "process.h"

/* Runs the flows of the stored run `path`, on a two-tier fabric of 400G links with PFC at the
 * benchmark's thresholds. It fails unless all have finished by `end_us`. */
bool htsim_measure(Arena *arena, const char *program, const char *path, int end_us, Costs *costs,
                   Error *error);
