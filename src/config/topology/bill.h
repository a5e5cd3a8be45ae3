/* The bill of materials: a fabric's switches, optics, copper cables and NICs, at the user's prices.
 */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

#include <math.h>

typedef enum PartKind {
    PART_SWITCH,
    PART_OPTIC,
    PART_COPPER,
    PART_NIC,
    PART_GPU,
    PART_KINDS
} PartKind;

typedef struct BillItem {
    PartKind kind;
    const char *model; /* NULL for a part that has only a rate */
    Rate rate;
    const char *name;
    int64_t count;
    double price; /* of one; NAN if its kind has no price */
} BillItem;

typedef struct Bill {
    LIST(BillItem) items; /* in the order of their kinds, without the GPUs */
    int64_t counts[PART_KINDS];
    double cost;      /* of the items that have a price; NAN if none has */
    double gpu_price; /* NAN if there is none */
} Bill;

/* Fills `bill`, which is allocated in the fabric's arena. Fails if a map of prices lacks a part. */
bool bill_make(Bill *bill, Fabric *fabric, const Scenario *scenario, Error *error);

/* The key of `prices` for a kind of part. */
const char *bill_price_key(PartKind kind);

/* What so many GPUs cost, with their share of the fabric. NAN without the price of a GPU. */
static inline double bill_cost_with_gpus(const Bill *bill, size_t gpus)
{
    return (double)gpus * (bill->gpu_price +
                           (isnan(bill->cost) ? 0 : bill->cost) / (double)bill->counts[PART_GPU]);
}
