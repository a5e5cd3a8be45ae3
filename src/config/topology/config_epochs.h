/* Configuration epochs. Each of a scenario's `changes` starts an epoch, which has its own copy of
 * the fabric with the port settings that apply from then on. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

typedef struct ConfigEpoch {
    Time from;
    Fabric fabric;                /* shares everything but its ports with the original fabric */
    const AlgorithmSettings *ccs; /* as Settings.ccs */
} ConfigEpoch;

typedef LIST(ConfigEpoch) ConfigEpochs;

/* Builds the epochs, in order of time, in the fabric's arena. Also sets `ever_lossless` on each
 * port of `fabric`. */
bool config_epochs_build(ConfigEpochs *epochs, Fabric *fabric, const Scenario *scenario,
                         Error *error);

/* Returns the fabric of the epoch in force at `time`, or `fabric` itself before the first
 * change. */
const Fabric *config_epochs_fabric_at(const ConfigEpochs *epochs, const Fabric *fabric, Time time);
