/* Small random scenarios that between them use every part of the model. */
#pragma once

#include <stdbool.h>

typedef struct RandomScenario {
    const char *yaml;  /* lasts until the test ends */
    bool may_deadlock; /* its routes can form a cycle */
} RandomScenario;

RandomScenario random_scenario(int seed);

/* A fabric whose buffers are small and may form a cycle, with faults, watchdogs and changes. */
const char *random_troubled_scenario(int seed);

/* ROCESIM_TEST_SEEDS, or else `usual`. */
int seeds_to_try(int usual);

/* Fails with the scenario that was loaded last. */
#define holds(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : check_failed(textf("%s\n%s", read_file("test.yaml"), #condition), __FILE__, __LINE__))
