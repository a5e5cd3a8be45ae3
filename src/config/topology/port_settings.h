/* Computes each port's settings from the general settings, the overrides that match the port, and
 * the defaults for its link rate. */
#pragma once

#include "config/scenario/scenario.h"
#include "config/topology/fabric.h"

typedef struct PortAssignment PortAssignment;

/* The result, which is NULL on error, and the settings are in `arena`. */
PortAssignment *port_assignment_make(Fabric *fabric, const Scenario *scenario, Arena *arena,
                                     Error *error);

/* Does it again, from a device on, after values in the scenario's settings have moved. */
bool port_assignment_repeat(PortAssignment *assignment, uint32_t first_device, Error *error);
