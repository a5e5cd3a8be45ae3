/* Runs replications, with the study's folder as a cache. Each result is stored as it arrives, and
 * is reused if the scenario, its input files, the seed and the program are all the same. */
#pragma once

#include "apps/study/replications.h"

/* Creates the study's folder, and checks that it is writable. */
bool run_cache_prepare(Study *study, Error *error);

/* Returns the stored summary of the first run of `replications`, or NULL if there is none. */
json_t *run_cache_load(const Study *study, Replications replications);

/* Fills in every run of `sets`, from the cache or by executing it. A run that crashes is not an
 * error: its outcome is "crashed", and it is not cached. */
bool run_cache_execute(Study *study, const Replications *sets, size_t count, Error *error);
