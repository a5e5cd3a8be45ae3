#include "config/topology/gpu_lookup.h"

bool gpu_lookup_check(const Fabric *fabric, uint32_t gpu, Error *error)
{
    return gpu < fabric->gpus ||
           fail_input(error, "there is no GPU %u; choose from 0 to %u, or add servers", gpu,
                      fabric->gpus - 1);
}

static bool find_endpoint(const Fabric *fabric, uint32_t written, uint32_t *endpoint, Error *error)
{
    *endpoint = written < FIRST_STORAGE ? written : fabric->gpus + written - FIRST_STORAGE;
    if (written < FIRST_STORAGE)
        return gpu_lookup_check(fabric, written, error);
    return *endpoint < fabric->endpoints ||
           fail_input(error, "there is no storage%u; raise topology.storage_nodes",
                      written - FIRST_STORAGE);
}

bool gpu_lookup_resolve(Arena *arena, const Fabric *fabric, GpuSet written, const Value *key,
                        GpuSet *gpus, Error *error)
{
    bool is_all_storage = written.count && written.items[0] == ALL_STORAGE;
    gpus->count = is_all_storage  ? (size_t)max_i64(fabric->endpoints - fabric->gpus, 1)
                  : written.count ? written.count
                                  : fabric->gpus;
    gpus->items = arena_array(arena, uint32_t, gpus->count);
    if (!gpus->items)
        return fail_memory(error);
    /* Backwards, so that an error names the end of a range. */
    for (uint32_t i = (uint32_t)gpus->count; i--;)
        if (!find_endpoint(fabric,
                           is_all_storage  ? FIRST_STORAGE + i
                           : written.count ? written.items[i]
                                           : i,
                           &gpus->items[i], error)) {
            value_locate(key, true, error);
            return false;
        }
    return true;
}
