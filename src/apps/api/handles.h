/* What lies behind the public library's handles. */
#pragma once

#include "config/scenario/plugin_loader.h"
#include "config/scenario/raw_config.h"
#include "rocesim/rocesim.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

struct RocesimScenario {
    RawConfig raw;
    Plugins plugins;
    RocesimProgress *progress;
    RocesimWarning *warning;
    void *progress_context, *warning_context;
    unsigned threads;
    uint32_t source; /* tells its stored runs from those of other scenarios */
};

struct RocesimSummary {
    json_t *tree;
    char *json;
};

static inline bool export_error(bool succeeded, const Error *error, RocesimError *out)
{
    if (!succeeded && out) {
        out->status = error->kind == ERROR_INPUT ? ROCESIM_BAD_INPUT : ROCESIM_SYSTEM_FAILED;
        snprintf(out->message, sizeof out->message, "%s", error->message);
    }
    return succeeded;
}

static inline void summary_free(RocesimSummary *summary)
{
    if (summary) {
        json_decref(summary->tree);
        free(summary->json);
    }
    free(summary);
}

static inline RocesimSummary *summary_or_null(bool succeeded, RocesimSummary *summary,
                                              const Error *error, RocesimError *out)
{
    if (export_error(succeeded, error, out))
        return summary;
    summary_free(summary);
    return NULL;
}
