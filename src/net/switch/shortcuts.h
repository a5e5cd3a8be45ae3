/* A switch's usual event loop. It takes the commonest events by shortcuts, which do what the plain
 * handlers of switch.c would, and leaves every other event to those. */
#pragma once

#include "net/switch/switch.h"

/* The priority whose packets the shortcuts take. */
static inline unsigned shortcuts_priority(const Switch *sw)
{
    const LinkConfig *config = sw->ports.config;
    unsigned data = config->traffic & ~(1U << config->cnp_priority);
    return (unsigned)__builtin_ctz(data ? data : config->in_use);
}

/* The switch must not be on the slow path. */
void shortcuts_run_window(Switch *sw, ThreadContext *thread);
