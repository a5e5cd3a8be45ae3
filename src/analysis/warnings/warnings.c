#include "analysis/warnings/warnings.h"

#include "analysis/warnings/doubtful_values.h"
#include "analysis/warnings/purchase.h"
#include "analysis/warnings/traffic.h"
#include "analysis/warnings/unused_keys.h"

#include <stdio.h>

size_t warnings_report(const Simulator *sim, WarningHandler *handler, void *context)
{
    Warnings warnings = {sim, sim->scenario, &sim->scenario->settings, handler, context};
    warn_of_doubtful_values(&warnings);
    warn_of_traffic(&warnings);
    warn_of_purchase(&warnings);
    warn_of_unused_keys(&warnings);
    if (warnings.count > MAX_WARNINGS) {
        char text[80];
        snprintf(text, sizeof text, "%zu more warnings are not shown",
                 warnings.count - MAX_WARNINGS);
        handler(context, text);
    }
    arena_free(&warnings.arena);
    return warnings.count;
}
