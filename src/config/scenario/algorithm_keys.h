/* Turns the parameters that an algorithm declares into a table of scenario keys. */
#pragma once

#include "config/scenario/keys.h"
#include "config/scenario/plugins.h"

/* What such a table fills. A parameter's field is of the type that its key stores. */
typedef struct AlgorithmFields {
    const char *name;
    int feedback;
    Time cnp_interval;
    union {
        int64_t whole;
        double real;
        bool flag;
    } parameters[ROCESIM_MAX_PARAMETERS];
} AlgorithmFields;

/* The parameters come last. The table points into itself, so it must not be moved. */
typedef struct AlgorithmKeys {
    KeyTable table;
    Key keys[ROCESIM_MAX_PARAMETERS + 3];
} AlgorithmKeys;

/* The scenario's section for each kind of algorithm. */
extern const char *const algorithm_sections[ALGORITHM_KINDS];

Key algorithm_parameter_key(const RocesimParameter *parameter);
void algorithm_keys_make(AlgorithmKeys *keys, AlgorithmKind kind,
                         const RocesimAlgorithm *algorithm);

/* Copies into `key` the first key of this name that any algorithm of the kind has. */
bool algorithm_keys_find(const Plugins *plugins, AlgorithmKind kind, const char *name, Key *key);
