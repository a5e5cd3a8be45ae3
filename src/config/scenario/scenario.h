/* A resolved scenario: a raw configuration whose keys have been checked, given their defaults and
 * parsed into Settings. It does not change afterwards. */
#pragma once

#include "config/scenario/raw_config.h"
#include "config/scenario/settings.h"

typedef struct Scenario {
    Settings settings;
    Value *tree; /* with every default written out, and no reference to another file */
    LIST(const Value *)
    cc_entries; /* the sections that `settings.ccs` comes from, after its first */
    const Plugins *plugins;
    bool may_lack_plugins;
    const char *other_build; /* an algorithm whose plug-in is not the one that `plugins` recorded,
                                or NULL */
    Arena arena;
} Scenario;

/* Resolves `raw`, and checks everything that can be checked without building the fabric. `raw` must
 * outlive the scenario, and the caller frees the scenario even on failure. */
bool scenario_resolve(Scenario *scenario, const RawConfig *raw, Error *error);
void scenario_free(Scenario *scenario);

/* Returns the value at a dotted path or, if there is none, its nearest ancestor, so that `fail_at`
 * can say where the key was written. `path` is a printf format. */
const Value *scenario_key(const Scenario *scenario, const char *path, ...) PRINTF_LIKE(2);

/* A job's entry in the list `jobs`. `job` must be the scenario's own, and not a copy. */
const Value *scenario_job_key(const Scenario *scenario, const JobSettings *job);
