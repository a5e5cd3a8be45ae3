#include "config/topology/config_epochs.h"

#include "config/topology/memory_estimate.h"

#include <stdlib.h>
#include <string.h>

/* These cost far more than a change that only moves values. */
enum { MAX_REBINDING_CHANGES = 10000 };

static int compare_changes(const void *a, const void *b)
{
    const TimedChange *one = a, *other = b;
    return one->at != other->at ? (one->at > other->at) - (one->at < other->at)
                                : (one->index > other->index) - (one->index < other->index);
}

static void note_features(Fabric *fabric, const Fabric *latest)
{
    for (uint32_t i = 0; i < fabric->port_count; i++) {
        const FabricPort *port = &latest->ports[i];
        fabric->ports[i].ever_lossless |= port->settings->pfc.priorities;
        fabric->ports[i].ever_marked |= port_marked_priorities(port);
        fabric->ports[i].ever_watched |= port->settings->pfc.watchdog.detect != UNSET;
    }
}

bool epoch_maker_init(EpochMaker *maker, Fabric *fabric, const Scenario *scenario, Error *error)
{
    size_t count = scenario->settings.changes.count;
    *maker = (EpochMaker){fabric, *fabric, {scenario}, .ccs = scenario->settings.ccs.items};
    maker->latest.ports =
        arena_copy(&maker->arena, fabric->ports, fabric->port_count, sizeof *fabric->ports);
    maker->planned.items = arena_array(&maker->arena, TimedChange, count);
    if (maker->arena.failed)
        return fail_memory(error);
    for (const Value *entry = scenario_key(scenario, "changes.0"); maker->planned.count < count;
         entry = entry->next, maker->planned.count++)
        maker->planned.items[maker->planned.count] = (TimedChange){
            scenario->settings.changes.items[maker->planned.count].at, maker->planned.count, entry};
    qsort(maker->planned.items, count, sizeof *maker->planned.items, compare_changes);
    return true;
}

void epoch_maker_free(EpochMaker *maker)
{
    changed_settings_free(&maker->changed);
    arena_free(&maker->arena);
}

/* With credit-based flow control, `pfc.enabled` has no effect, so a change to it would mislead the
 * user. Headroom is set aside only as a run is built. */
static bool check_flow_control(const EpochMaker *maker, const Value *entry, Error *error)
{
    const Scenario *after = maker->changed.latest;
    if (maker->fabric->credit_based &&
        after->settings.device.pfc.enabled != maker->changed.start->settings.device.pfc.enabled)
        return fail_at(
            scenario_key(after, "pfc.enabled"), error,
            "credits take PFC's place for the whole run; remove it, or turn credits off");
    for (uint32_t i = 0; maker->keeps_headroom && i < maker->fabric->port_count; i++)
        if (maker->latest.ports[i].settings->pfc.priorities &
            ~maker->fabric->ports[i].ever_lossless)
            return fail_at(entry, error, "no headroom was set aside for that; start with PFC on");
    return true;
}

static bool is_in_run(const FabricPort *ports, uint32_t port)
{
    return port && ports[port].settings == ports[port - 1].settings &&
           ports[port].ecn_by_priority == ports[port - 1].ecn_by_priority;
}

/* A later change at the same time replaces the epoch. */
static bool add_epoch(const EpochMaker *maker, ConfigEpochs *epochs, Time at,
                      bool only_moves_values)
{
    const FabricPort *ports = maker->latest.ports;
    size_t count = 0;
    for (uint32_t i = 0; i < maker->latest.port_count; i++)
        count += !is_in_run(ports, i);
    PortRun *runs = arena_array(&maker->fabric->arena, PortRun, count), *run = runs;
    for (uint32_t i = 0; runs && i < maker->latest.port_count; i++)
        if (!is_in_run(ports, i))
            *run++ = (PortRun){i, ports[i].settings, ports[i].ecn_by_priority};
    if (epochs->count && epochs->items[epochs->count - 1].from == at)
        only_moves_values &= epochs->items[--epochs->count].only_moves_values;
    return runs &&
           array_push(epochs, (ConfigEpoch){at, {runs, count}, maker->ccs, only_moves_values});
}

static bool assign(EpochMaker *maker, PortAssignment **assignment, ChangeKind kind, Error *error)
{
    if (kind == CHANGE_REBINDS)
        return (*assignment = port_assignment_make(&maker->latest, maker->changed.latest,
                                                   &maker->fabric->arena, error)) != NULL;
    return kind == CHANGE_MOVES_CC ||
           port_assignment_repeat(*assignment,
                                  kind == CHANGE_MOVES_ECN ? maker->fabric->endpoints : 0, error);
}

static void restore_ports(EpochMaker *maker, const ConfigEpochs *epochs)
{
    if (epochs->count)
        config_epoch_apply(&epochs->items[epochs->count - 1], &maker->latest);
    else
        memcpy(maker->latest.ports, maker->fabric->ports,
               maker->fabric->port_count * sizeof(FabricPort));
}

bool epoch_maker_add(EpochMaker *maker, ConfigEpochs *epochs, TimedChange change, Error *error)
{
    if (maker->made == MAX_CHANGES)
        return fail_at(change.entry, error, "a run may have %d changes; make fewer", MAX_CHANGES);
    ChangeKind kind;
    PortAssignment *assignment = maker->assignment;
    if (!changed_settings_apply(&maker->changed, change.entry, &kind, error))
        return false;
    if ((kind == CHANGE_REBINDS && maker->rebound == MAX_REBINDING_CHANGES &&
         !fail_at(change.entry, error,
                  "a run may have %d changes that set a key anew, or a list or a map; make fewer",
                  MAX_REBINDING_CHANGES)) ||
        !assign(maker, &assignment, kind, error) ||
        !check_flow_control(maker, change.entry, error)) {
        changed_settings_undo(&maker->changed);
        restore_ports(maker, epochs);
        return false;
    }
    changed_settings_keep(&maker->changed);
    maker->assignment = assignment;
    maker->made++;
    maker->rebound += kind == CHANGE_REBINDS;
    const Settings *settings = &maker->changed.latest->settings;
    if (kind != CHANGE_MOVES_ECN)
        maker->ccs = arena_copy(&maker->fabric->arena, settings->ccs.items, settings->ccs.count,
                                sizeof *maker->ccs);
    note_features(maker->fabric, &maker->latest);
    if (!maker->ccs || !add_epoch(maker, epochs, change.at, kind != CHANGE_REBINDS))
        return fail_memory(error);
    enum { CHANGES_PER_CHECK = 1000 };
    return maker->made % CHANGES_PER_CHECK ||
           memory_estimate_check_at(change.entry, maker->fabric, error,
                                    .other_bytes = (double)maker->fabric->arena.total_bytes);
}

bool epoch_maker_catch_up(EpochMaker *maker, ConfigEpochs *epochs, Time time, Error *error)
{
    for (; maker->planned.count && maker->planned.items->at <= time;
         maker->planned.count--, maker->planned.items++)
        if (!epoch_maker_add(maker, epochs, *maker->planned.items, error))
            return false;
    return true;
}

bool config_epochs_build(ConfigEpochs *epochs, Fabric *fabric, const Scenario *scenario,
                         Error *error)
{
    *epochs = (ConfigEpochs){0};
    note_features(fabric, fabric);
    if (scenario->settings.changes.count > MAX_CHANGES)
        return fail_at(scenario_key(scenario, "changes"), error, "there are over %d; make fewer",
                       MAX_CHANGES);
    if (!scenario->settings.changes.count)
        return true;
    EpochMaker maker;
    bool is_built = epoch_maker_init(&maker, fabric, scenario, error) &&
                    epoch_maker_catch_up(&maker, epochs, NEVER, error);
    epoch_maker_free(&maker);
    return is_built;
}

FabricPort config_epoch_port(const ConfigEpoch *epoch, const Fabric *fabric, uint32_t port)
{
    size_t low = 0;
    for (size_t high = epoch->runs.count; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        *(epoch->runs.items[middle].first <= port ? &low : &high) = middle;
    }
    FabricPort changed = fabric->ports[port];
    changed.settings = epoch->runs.items[low].settings;
    changed.ecn_by_priority = epoch->runs.items[low].ecn_by_priority;
    return changed;
}

FabricPort config_epochs_port_at(const ConfigEpochs *epochs, const Fabric *fabric, uint32_t port,
                                 Time time)
{
    size_t begun = 0;
    for (size_t high = epochs->count; begun < high;) {
        size_t middle = (begun + high) / 2;
        *(epochs->items[middle].from <= time ? &begun : &high) =
            middle + (epochs->items[middle].from <= time);
    }
    return begun ? config_epoch_port(&epochs->items[begun - 1], fabric, port) : fabric->ports[port];
}

void config_epoch_apply(const ConfigEpoch *epoch, Fabric *fabric)
{
    const PortRun *run = epoch->runs.items, *end = run + epoch->runs.count;
    for (uint32_t i = 0; i < fabric->port_count; i++) {
        run += run + 1 < end && run[1].first == i;
        fabric->ports[i].settings = run->settings;
        fabric->ports[i].ecn_by_priority = run->ecn_by_priority;
    }
}
