/* Finds the devices of a cable list, tells its hosts from its switches, and checks its cabling. */
#pragma once

#include "io/formats/cables/cable_list.h"

typedef struct CabledDevice CabledDevice;

/* One end of one cable. */
typedef struct CabledPort {
    const Cable *cable;
    const CableEnd *end;
    CabledDevice *device;
    struct CabledPort *peer;
    const char *node; /* what the scenario calls the switch, GPU or storage node that has it */
} CabledPort;

struct CabledDevice {
    const char *name;
    Role role;
    LIST(CabledPort) ports; /* in the natural order of their names, as are the devices */
};

typedef LIST(CabledDevice) CabledDevices;

/* Fails with the list's mistakes, if it has any. The result does not depend on the order of the
 * rows. */
bool cabled_devices_find(CabledDevices *devices, CableList *list);
