/* Finds the odd one out among like parts. Two ports are alike if they join the same two tiers in
 * the same direction. */
#pragma once

#include "config/topology/fabric.h"

/* The property that is compared. */
typedef int64_t (*PortValue)(const Fabric *fabric, uint32_t port);

typedef struct LikeParts {
    const Fabric *fabric;
    PortValue value;
    /* By the tiers of a port and its peer: a port with the value that at least two thirds of them
     * have, or NO_PORT. */
    uint32_t usual[TIER_CORE + 1][TIER_CORE + 1];
} LikeParts;

LikeParts like_parts_compare(const Fabric *fabric, PortValue value);

/* If `port` is an odd one out, returns a like port that has the usual value. Otherwise NO_PORT. */
uint32_t like_parts_usual(const LikeParts *parts, uint32_t port);

/* These compare the rates of links, and the times that ports take to answer a pause. */
LikeParts like_parts_compare_rates(const Fabric *fabric);
LikeParts like_parts_compare_responses(const Fabric *fabric);

/* The same as like_parts_usual, but only for a link that is slower than usual. `rates` comes from
 * like_parts_compare_rates. */
uint32_t like_parts_faster(const LikeParts *rates, uint32_t port);
