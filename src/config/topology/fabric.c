#include "config/topology/fabric.h"

#include "config/scenario/gpu_set.h"
#include "core/base/spelling.h"

#include <strings.h>

uint32_t fabric_first_port_of_node(const Fabric *fabric, uint32_t node)
{
    uint32_t device = fabric_first_device_of_node(fabric, node);
    return device < fabric_device_count(fabric) ? fabric->devices[device].first_port
                                                : fabric->port_count;
}

uint32_t fabric_find_device(const Fabric *fabric, const char *name)
{
    uint32_t gpu;
    if (gpu_name_parse(name, &gpu))
        return gpu < fabric->gpus ? gpu : NO_DEVICE;
    for (uint32_t device = fabric->has_gpu_names ? 0 : fabric->gpus;
         device < fabric_device_count(fabric); device++)
        if (!strcasecmp(fabric->devices[device].name, name))
            return device;
    return NO_DEVICE;
}

bool fabric_resolve_name(const Fabric *fabric, const char *name, const Value *key, uint32_t *device,
                         Error *error)
{
    *device = fabric_find_device(fabric, name);
    if (*device != NO_DEVICE)
        return true;
    Suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < fabric_device_count(fabric); i++)
        suggestion_offer(&suggestion, fabric->devices[i].name);
    if (fabric->switches && suggestion.nearest && !strncasecmp(name, "sw", 2) &&
        strncasecmp(suggestion.nearest, "sw", 2) != 0)
        return fail_at(key, error, "the fabric has no node '%.60s'; its first switch is %s", name,
                       fabric->devices[fabric->endpoints].name);
    return fail_at(key, error, "the fabric has no node '%.60s'; the nearest name is %s", name,
                   suggestion.nearest);
}

Rate fabric_device_rate(const Fabric *fabric, uint32_t device)
{
    Rate rate = 0;
    for (uint32_t i = 0; i < fabric->devices[device].port_count; i++)
        rate += fabric->ports[fabric->devices[device].first_port + i].rate;
    return rate;
}

void fabric_free(Fabric *fabric)
{
    arena_free(&fabric->arena);
}
