/* What the readers of htsim's two files find. */
#pragma once

#include "config/scenario/raw_config.h"
#include "core/base/tokenizer.h"

enum { MAX_TIERS = 3 };

typedef struct HtsimTier {
    int64_t gbps, radix_down, radix_up, bundle, link_ns, switch_ns;
    int64_t switches;
} HtsimTier;

typedef struct HtsimFabric {
    int64_t nodes, tier_count, pod_size;
    HtsimTier tiers[MAX_TIERS];
    int64_t leaves_per_pod, spines_per_pod;
} HtsimFabric;

/* One link up from a switch of tier 1. */
typedef struct HtsimFailure {
    int64_t spine, link;
} HtsimFailure;

typedef struct HtsimTraffic {
    const char *table; /* as CSV; NULL if there are no connections */
    ARRAY(HtsimFailure) failures;
} HtsimTraffic;

/* Both add notes to `raw`, and use its arena. */
bool htsim_read_fabric(HtsimFabric *fabric, RawConfig *raw, Tokenizer *tokenizer);
bool htsim_read_traffic(HtsimTraffic *traffic, const HtsimFabric *fabric, RawConfig *raw,
                        Tokenizer *tokenizer);

/* Reads the value that follows `key` on its line, as a whole number within the limits. */
static inline bool htsim_read_count(Tokenizer *tokenizer, const char *key, double least,
                                    double most, int64_t *count)
{
    double value;
    if (!tokenizer_line_has_more(tokenizer))
        return fail_on_line(tokenizer, "%.60s lacks a value; add it", key);
    const char *text = tokenizer_next(tokenizer);
    if (!tokenizer_parse(tokenizer, text, key, DIMENSION_COUNT, &value))
        return false;
    if (value < least || value > most)
        return fail_on_line(tokenizer, "%.60s %.60s is out of range; give %.0f to %.0f", key, text,
                            least, most);
    *count = (int64_t)value;
    return true;
}
