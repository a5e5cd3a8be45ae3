#include "config/topology/config_epochs.h"

#include "config/scenario/algorithm_settings.h"
#include "config/scenario/changes.h"
#include "config/topology/memory_estimate.h"
#include "config/topology/port_settings.h"

#include <stdlib.h>

enum { MAX_CHANGES = 10000 };

typedef struct Change {
    Time at;
    size_t index;
    const Value *entry;
    Scenario after;
} Change;

static int compare_changes(const void *a, const void *b)
{
    const Change *one = a, *other = b;
    return one->at != other->at ? (one->at > other->at) - (one->at < other->at)
                                : (one->index > other->index) - (one->index < other->index);
}

static void mark_ever_lossless(Fabric *fabric, const Fabric *epoch)
{
    for (uint32_t port = 0; port < fabric->port_count; port++)
        fabric->ports[port].ever_lossless |= epoch->ports[port].settings->pfc.priorities;
}

/* With credit-based flow control, `pfc.enabled` has no effect, so a change to it would mislead the
 * user. */
static bool check_pfc_toggle(const Fabric *fabric, const Scenario *start, const Scenario *after,
                             Error *error)
{
    return !fabric->credit_based ||
           after->settings.device.pfc.enabled == start->settings.device.pfc.enabled ||
           fail_at(scenario_key(after, "pfc.enabled"), error,
                   "credits take PFC's place for the whole run; remove it, or turn credits off");
}

/* The epoch's copy of the fabric borrows the original's arena while its ports are set up. */
static bool build_epoch(ConfigEpoch *epoch, Fabric *fabric, const Change *change, Error *error)
{
    *epoch = (ConfigEpoch){change->at, *fabric};
    Fabric *copy = &epoch->fabric;
    copy->ports = arena_copy(&copy->arena, fabric->ports, fabric->port_count, sizeof *copy->ports);
    epoch->ccs = arena_copy(&copy->arena, change->after.settings.ccs.items,
                            change->after.settings.ccs.count, sizeof *epoch->ccs);
    bool ok = copy->ports && epoch->ccs ? port_settings_assign(copy, &change->after, error)
                                        : fail_memory(error);
    fabric->arena = copy->arena;
    copy->arena = (Arena){0};
    if (ok)
        mark_ever_lossless(fabric, copy);
    return ok;
}

bool config_epochs_build(ConfigEpochs *epochs, Fabric *fabric, const Scenario *scenario,
                         Error *error)
{
    mark_ever_lossless(fabric, fabric);
    size_t count = scenario->settings.changes.count;
    const Value *key = scenario_key(scenario, "changes");
    if (count > MAX_CHANGES)
        return fail_at(key, error, "there are over %d; make fewer", MAX_CHANGES);
    if (!memory_estimate_check_at(key, fabric, error,
                                  .other_bytes =
                                      (double)count * fabric->port_count * sizeof(FabricPort)))
        return false;
    Change *changes = arena_array(&fabric->arena, Change, count);
    *epochs = (ConfigEpochs){arena_array(&fabric->arena, ConfigEpoch, count), count};
    if (fabric->arena.failed)
        return fail_memory(error);
    const Value *entry = scenario_key(scenario, "changes.0");
    for (size_t i = 0; i < count; i++, entry = entry->next)
        changes[i] = (Change){scenario->settings.changes.items[i].at, i, entry};
    qsort(changes, count, sizeof *changes, compare_changes);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = change_apply(&changes[i].after, i ? &changes[i - 1].after : scenario, changes[i].entry,
                          error) &&
             algorithm_settings_change(&changes[i].after, scenario, error) &&
             check_pfc_toggle(fabric, scenario, &changes[i].after, error) &&
             build_epoch(&epochs->items[i], fabric, &changes[i], error);
    for (size_t i = 0; i < count; i++)
        scenario_free(&changes[i].after);
    return ok;
}

const Fabric *config_epochs_fabric_at(const ConfigEpochs *epochs, const Fabric *fabric, Time time)
{
    size_t count = epochs->count;
    while (count && epochs->items[count - 1].from > time)
        count--;
    return count ? &epochs->items[count - 1].fabric : fabric;
}
