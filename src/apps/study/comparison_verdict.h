/* Writes a comparison's verdict: the sentences that say which design is best, and by how much. */
#pragma once

#include "apps/study/purchase.h"

/* `sets` has the replications of each design, and `metric` is the index of the metric to compare
 * them by. The text lasts as long as the study. */
const char *comparison_verdict(Study *study, const Replications *sets, size_t count,
                               const Purchases *purchases);
