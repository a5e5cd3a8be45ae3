/* A switch's usual event loop. It takes the commonest events by shortcuts, which do what the plain
 * handlers of switch.c would, and leaves every other event to those. */
#pragma once

#include "net/switch/switch.h"

/* The switch must not be on the slow path. `plain` takes what no shortcut does. */
void shortcuts_run_window(Switch *sw, ThreadContext *thread, const NodeHandlers *plain);
