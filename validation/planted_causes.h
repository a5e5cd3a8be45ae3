/* Random scenarios that are healthy, each with settings that plant one cause of slowness in it. */
#pragma once

#include "experiment.h"

enum { MAX_PLANTED_SETTINGS = 3 };

typedef struct PlantedCause {
    const char *name;     /* of the kind of cause */
    const char *kinds[2]; /* of the findings that would name it */
    FormattedText part;   /* that such a finding must place first; "" for any */
    const char *advice;   /* words that its text must have */
    char *yaml;           /* the healthy scenario; the caller frees it */
    FormattedText planted[MAX_PLANTED_SETTINGS]; /* overrides; the unused ones are "" */
    /* The advice is to take those overrides away. If this is not NULL, the advice is instead to set
     * this key to the size that follows `advice` in the text. */
    const char *advised_key;
} PlantedCause;

int planted_causes_count(void);
const char *planted_causes_name(int cause);

/* `cause` is below planted_causes_count(). */
PlantedCause planted_causes_draw(int cause, int seed);
