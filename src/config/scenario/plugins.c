#include "config/scenario/plugins.h"

#include "algorithms/built_in.h"

#include <strings.h>

const RocesimAlgorithm *algorithm_at(const Plugins *plugins, AlgorithmKind kind, size_t index)
{
    static const RocesimAlgorithm *const *const lists[ALGORITHM_KINDS] = {
        built_in_congestion_controls, built_in_load_balancers, built_in_markings};
    for (const RocesimAlgorithm *const *each = lists[kind]; *each; each++)
        if (!index--)
            return *each;
    for (size_t i = 0; plugins && i < plugins->count; i++)
        if (plugins->items[i].algorithms[kind] && !index--)
            return plugins->items[i].algorithms[kind];
    return NULL;
}

const RocesimAlgorithm *algorithm_find(const Plugins *plugins, AlgorithmKind kind, const char *name)
{
    const RocesimAlgorithm *algorithm;
    for (size_t i = 0;
         (algorithm = algorithm_at(plugins, kind, i)) && strcasecmp(algorithm->name, name) != 0;)
        i++;
    return algorithm;
}

const Plugin *plugin_of(const Plugins *plugins, const RocesimAlgorithm *algorithm)
{
    for (size_t i = 0; algorithm && plugins && i < plugins->count; i++)
        for (int kind = 0; kind < ALGORITHM_KINDS; kind++)
            if (plugins->items[i].algorithms[kind] == algorithm)
                return &plugins->items[i];
    return NULL;
}

size_t algorithm_parameter_count(const RocesimAlgorithm *algorithm)
{
    size_t count = 0;
    while (algorithm->parameters && count <= ROCESIM_MAX_PARAMETERS &&
           algorithm->parameters[count].name)
        count++;
    return count;
}
