#include "config/scenario/scenario.h"

#include <stdio.h>

const Value *scenario_key(const Scenario *scenario, const char *path, ...)
{
    char whole[256];
    va_list arguments;
    va_start(arguments, path);
    vsnprintf(whole, sizeof whole, path, arguments);
    va_end(arguments);
    return value_nearest(scenario->tree, whole);
}

void scenario_free(Scenario *scenario)
{
    arena_free(&scenario->arena);
}
