/* Writes a tuning's verdict: the sentences that say which setting to use, and why. */
#pragma once

#include "apps/study/tune/recommendation.h"

const char *tuning_verdict(const Search *search, const Recommendation *recommendation,
                           const json_t *losers);
