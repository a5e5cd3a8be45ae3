/* Small random scenarios that between them use every part of the model. */
#pragma once

#include <stdbool.h>

typedef struct RandomScenario {
    const char *yaml;  /* lasts until the test ends */
    bool may_deadlock; /* its routes can form a cycle */
} RandomScenario;

RandomScenario random_scenario(int seed);
