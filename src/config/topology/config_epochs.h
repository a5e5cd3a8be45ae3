/* Configuration epochs. Each of a scenario's `changes` starts an epoch, which has the settings of
 * every port from then on. */
#pragma once

#include "config/scenario/changes.h"
#include "config/topology/port_settings.h"

enum { MAX_CHANGES = 250000 };

/* Neighbouring ports that have the same settings. */
typedef struct PortRun {
    uint32_t first;
    const DeviceSettings *settings;
    const EcnSettings *ecn_by_priority;
} PortRun;

typedef struct ConfigEpoch {
    Time from;
    LIST(const PortRun) runs;
    const AlgorithmSettings *ccs; /* as Settings.ccs */
    bool only_moves_values;       /* each of its keys was set by an earlier change too */
} ConfigEpoch;

/* In order of time. The owner frees `items`; the rest is in the fabric's arena. */
typedef ARRAY(ConfigEpoch) ConfigEpochs;

/* Builds the epochs. Also sets the `ever_` fields of each port of `fabric`. */
bool config_epochs_build(ConfigEpochs *epochs, Fabric *fabric, const Scenario *scenario,
                         Error *error);

/* Returns a port as it is at `time`. */
FabricPort config_epochs_port_at(const ConfigEpochs *epochs, const Fabric *fabric, uint32_t port,
                                 Time time);
FabricPort config_epoch_port(const ConfigEpoch *epoch, const Fabric *fabric, uint32_t port);

/* Gives every port of `fabric` the epoch's settings. */
void config_epoch_apply(const ConfigEpoch *epoch, Fabric *fabric);

typedef struct TimedChange {
    Time at;
    size_t index;
    const Value *entry;
} TimedChange;

/* Makes epochs one at a time, so that a run that is being stepped can add its own. */
typedef struct EpochMaker {
    Fabric *fabric;
    Fabric latest; /* shares everything but its ports with `fabric` */
    ChangedSettings changed;
    PortAssignment *assignment; /* NULL before the first change */
    const AlgorithmSettings *ccs;
    LIST(TimedChange)
    planned; /* the scenario's own changes that have not been made, in order of time */
    size_t made, rebound;
    bool keeps_headroom; /* refuse a change that needs headroom which is not there */
    Arena arena;
} EpochMaker;

/* The maker must not be moved afterwards. Free it even if this fails. */
bool epoch_maker_init(EpochMaker *maker, Fabric *fabric, const Scenario *scenario, Error *error);
void epoch_maker_free(EpochMaker *maker);

/* Makes the planned changes up to and including `time`. */
bool epoch_maker_catch_up(EpochMaker *maker, ConfigEpochs *epochs, Time time, Error *error);

/* Makes one change, which is an entry of `changes` and must outlive the maker. If it is refused,
 * nothing has changed. */
bool epoch_maker_add(EpochMaker *maker, ConfigEpochs *epochs, TimedChange change, Error *error);
