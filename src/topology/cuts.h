/* Parts of the fabric whose uplinks bound what can leave or enter them: at the first level each
 * leaf with its GPUs, at the second each pod, and so on. */
#pragma once

#include "topology/fabric.h"

enum { CUT_LEVELS = 3 };

/* A part is known by one of its devices. */
typedef struct Cuts {
    uint32_t *part_of[CUT_LEVELS]; /* by device */
    double *capacity[CUT_LEVELS];  /* by part: bits a second each way */
} Cuts;

/* The cuts live in the fabric's arena. */
bool cuts_find(Cuts *cuts, Fabric *fabric, Error *error);
