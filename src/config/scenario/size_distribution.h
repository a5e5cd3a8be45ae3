/* The cumulative distribution of flow sizes, from which Poisson traffic draws. */
#pragma once

#include "config/scenario/settings.h"
#include "config/scenario/value_tree.h"

/* Parses a single size, a list of [size, share] points, or the name of a file of "bytes percent"
 * lines. A file's points replace its name in the tree. The result starts at a share of 0 and ends
 * at a share of 1. */
bool size_distribution_parse(Arena *arena, Value *value, SizeDistribution *sizes, Error *error);

double size_distribution_mean(const SizeDistribution *sizes);

/* The quantile function: the size below which `share` of the flows lie. It is at least one byte. */
Bytes size_distribution_at(const SizeDistribution *sizes, double share);

/* Whether it gives any flows of over `above` bytes and up to `up_to`. */
bool size_distribution_reaches(const SizeDistribution *sizes, Bytes above, Bytes up_to);

bool size_bins_parse(Arena *arena, const Value *value, SizeBins *bins, Error *error);
