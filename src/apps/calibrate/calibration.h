/* What the parts of `calibrate` share: the measured rows, and the settings that are fitted to them.
 */
#pragma once

#include "config/scenario/keys.h"
#include "config/scenario/scenario.h"
#include "io/formats/nccl_log.h"

enum { MAX_PARAMETERS = 16 };

/* Values are in the key's own unit, and UNSET for `none`. */
typedef struct Parameter {
    const char *path;
    const Key *key;
    double before, start, after;
    double least, most;
} Parameter;

typedef struct MeasuredRow {
    const NcclTest *test;
    const NcclRow *row;
    bool is_fitted;
    double before, after;  /* simulated seconds */
    double network_factor; /* the simulated time over that on a perfect network */
} MeasuredRow;

typedef struct Calibration {
    RawConfig raw;
    Scenario scenario;
    NcclLogs logs;
    LIST(MeasuredRow) rows;
    Parameter parameters[MAX_PARAMETERS];
    size_t parameter_count;
    ARRAY(const char *) warnings;
    Arena arena; /* if it fails, that is found at the end */
} Calibration;

static inline void calibration_warn(Calibration *calibration, const char *text)
{
    calibration->arena.failed |= !text || !array_push(&calibration->warnings, text);
}
#define WARN(calibration, ...)                                                                     \
    calibration_warn(calibration, arena_printf(&(calibration)->arena, __VA_ARGS__))
