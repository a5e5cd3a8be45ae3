/* Finds algorithms by name, among the built-in ones and those of the plug-ins that are loaded. */
#pragma once

#include "core/base/array.h"
#include "core/base/error.h"
#include "rocesim/plugin.h"

typedef enum AlgorithmKind {
    CONGESTION_CONTROL,
    LOAD_BALANCER,
    MARKING,
    ALGORITHM_KINDS
} AlgorithmKind;

enum { MAX_ALGORITHM_STATE = 1 << 16 };

typedef struct Plugin {
    void *library;
    char hash[17];                                       /* of the file */
    const RocesimAlgorithm *algorithms[ALGORITHM_KINDS]; /* NULL for a kind that it lacks */
} Plugin;

/* A zeroed one is empty. It must outlive every scenario that was resolved with it. */
typedef ARRAY(Plugin) Plugins;

/* Numbers the algorithms of a kind, the built-in ones first, and returns NULL after the last.
 * `plugins` may be NULL. An algorithm is the first member of its kind's table of operations. */
const RocesimAlgorithm *algorithm_at(const Plugins *plugins, AlgorithmKind kind, size_t index);
const RocesimAlgorithm *algorithm_find(const Plugins *plugins, AlgorithmKind kind,
                                       const char *name);

/* Returns NULL for a built-in algorithm. */
const Plugin *plugin_of(const Plugins *plugins, const RocesimAlgorithm *algorithm);

size_t algorithm_parameter_count(const RocesimAlgorithm *algorithm);
