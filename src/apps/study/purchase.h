/* Compares a study's designs as purchases: which are worth their cost, and what the cheapest saves
 * and loses. */
#pragma once

#include "apps/study/replications.h"

typedef struct Purchase {
    bool is_in_choice;
    bool is_on_front; /* none of its choice is as good in cost and in value, and better in one */
} Purchase;

/* Designs that do the same work under the same conditions, such as placement or faults, and that
 * differ in cost. */
typedef struct PurchaseChoice {
    LIST(const Replications *) designs; /* the cheapest first */
    uint64_t conditions;                /* the parts of their labels that they share */
} PurchaseChoice;

typedef struct Purchases {
    Purchase *by_design;
    LIST(PurchaseChoice) choices;
    size_t metric,
        value; /* `value` is throughput for the money if the study has that, or else `metric` */
} Purchases;

/* Returns false if memory ran out. */
bool purchases_compare(Purchases *purchases, Study *study, const Replications *sets, size_t count,
                       size_t metric);

/* Returns "" if no designs make a choice. */
const char *purchases_text(Study *study, const Purchases *purchases);
