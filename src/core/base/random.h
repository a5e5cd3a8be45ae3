/* Independent random number streams, all derived from a scenario's single seed. */
#pragma once

#include "core/base/hash.h"

#include <gsl/gsl_rng.h>

typedef enum RandomUse {
    RANDOM_PATHS,
    RANDOM_MARKS,
    RANDOM_FLOWS,
    RANDOM_PLACEMENT,
    RANDOM_LOSS,
    RANDOM_SEARCH,
    RANDOM_FAULTS,
    RANDOM_SERVERS
} RandomUse;

static inline uint64_t random_seed(int64_t seed, RandomUse use, uint64_t index)
{
    return hash_add(hash_add(hash_add(0, (uint64_t)seed), use), index);
}

/* Allocates the stream of one node, flow entry or job, which `index` identifies. Returns NULL if
 * memory ran out. Free the stream with gsl_rng_free. */
static inline gsl_rng *random_stream(int64_t seed, RandomUse use, uint64_t index)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_taus2);
    if (rng)
        gsl_rng_set(rng, (uint32_t)random_seed(seed, use, index));
    return rng;
}
