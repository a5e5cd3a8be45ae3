/* Finds the traffic that a setting makes worse than the baseline does. The goal and the metric are
 * two figures, and a setting can win on both at the expense of some flows. */
#pragma once

#include "apps/study/tune/search.h"

/* Returns a list with the clearest losses first, or NULL if memory ran out. Both `candidate` and
 * the baseline must have run on `seeds`. */
json_t *losers_json(const Search *search, const Candidate *candidate, SeedRange seeds);
