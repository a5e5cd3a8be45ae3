/* A host's usual event loop. It takes the commonest events of plain go-back-N by shortcuts, which
 * do what the plain handlers of host.c would, and leaves every other event to those. */
#pragma once

#include "net/nic/host_state.h"

/* The host must not be on the slow path. `plain` takes what no shortcut does. */
void host_shortcuts_run_window(Host *host, ThreadContext *thread, const NodeHandlers *plain);
