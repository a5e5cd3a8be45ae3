/* The search space of a tuning: the scenario keys that it varies, called search parameters, and
 * their ranges. A position in the space has a coordinate from 0 to 1 for each parameter. */
#pragma once

#include "apps/study/study.h"
#include "config/topology/fabric.h"
#include "core/base/quantity.h"

enum { MAX_SEARCH_PARAMETERS = 12 };

typedef struct SearchParameter {
    const char *key;
    Dimension dimension;
    double low, high;
    const char *low_text, *high_text;
    /* For a kmin or a kmax, the other of the two on the same ports: a parameter, or else a fixed
     * value, or NAN. */
    const struct SearchParameter *partner;
    double fixed_partner;
} SearchParameter;

typedef struct SearchSpace {
    SearchParameter items[MAX_SEARCH_PARAMETERS];
    size_t count;
    bool enables_ecn; /* some scenario has ECN off, so every candidate turns it on */
} SearchSpace;

typedef struct SearchPosition {
    double at[MAX_SEARCH_PARAMETERS];
} SearchPosition;

/* Call these in order. search_space_init() adds kmin, kmax and pmax. search_space_fit_fabric()
 * widens their default ranges to suit a fabric, and is called for each scenario.
 * search_space_parse_ranges() then applies the user's --range options. The space must not be moved
 * afterwards. */
void search_space_init(SearchSpace *space);
void search_space_fit_fabric(SearchSpace *space, const Fabric *fabric);
bool search_space_parse_ranges(SearchSpace *space, Study *study, Error *error);

/* Returns false if any kmin is above its kmax at this position. */
bool search_space_allows(const SearchSpace *space, const SearchPosition *position);

/* Where a kmin is above its kmax, moves them to the same value, if their ranges allow. A step in
 * marking is often the best setting, and a random draw would never land on one. */
void search_space_mend(const SearchSpace *space, SearchPosition *position);

/* Returns "bottom" or "top" if a parameter is at an end of its range that could be moved, and
 * otherwise NULL. */
const char *search_space_edge(const SearchSpace *space, const SearchPosition *position,
                              size_t index);

/* Rounds `position` to the nearest values that a person would type, and returns them as settings.
 * The list's items are NULL if memory ran out. */
SettingList search_space_settings(const SearchSpace *space, Arena *arena, SearchPosition *position);
