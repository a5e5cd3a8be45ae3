/* Resolves the sections whose keys depend on an algorithm: `cc`, wherever it stands,
 * `load_balancer` and `marking`. */
#pragma once

#include "config/scenario/keys.h"
#include "config/scenario/scenario.h"

/* Call this once the other keys are bound. It also lists the plug-ins in use under `plugins`. */
bool algorithm_settings_resolve(Scenario *scenario, const RawConfig *raw, Error *error);

/* Fills `after->settings.ccs` as they are after a change to its `cc`. The entries keep the keys
 * that they gave in `start`. */
bool algorithm_settings_change(Scenario *after, const Scenario *start, Error *error);

/* Returns UNSET if the algorithm has no such parameter. */
double algorithm_settings_get(const AlgorithmSettings *settings, const char *name);

/* Like key_at_path, but it also knows the parameters of the scenario's algorithms. */
bool scenario_find_key(const Scenario *scenario, const char *path, Key *key);
