#include "io/formats/switches/port_profiles.h"

#include "config/topology/port_budget.h"
#include "net/switch/headroom.h"
#include "run/simulation.h"

#include <string.h>

#define DELAY_OF_100_METRES (500 * NANOSECOND)

static PriorityMask classes_of(const Simulator *sim)
{
    const QosSettings *qos = &sim->scenario->settings.qos;
    PriorityMask classes = sim->network.rules.traffic | qos->strict;
    for (unsigned priority = 0; priority < PRIORITIES; priority++)
        classes |= (qos->weights[priority] > 0) << priority;
    return classes;
}

static PortProfile profile_of(const Simulator *sim, uint32_t port)
{
    const Fabric *fabric = &sim->topology.fabric;
    const DeviceSettings *settings = fabric->ports[port].settings;
    const PfcSettings *pfc = &settings->pfc;
    Bytes frame = sim->network.rules.largest_frame,
          offset = pfc->xon != UNSET             ? pfc->xoff - pfc->xon
                   : pfc->resume_offset != UNSET ? pfc->resume_offset
                                                 : 2 * frame;
    return (PortProfile){
        .marked = settings->ecn.priorities & (classes_of(sim) | pfc->priorities),
        .lossless = pfc->priorities,
        .kmin = settings->ecn.kmin,
        .kmax = settings->ecn.kmax,
        .pmax = settings->ecn.pmax,
        .alpha = pfc->alpha,
        .xoff = pfc->xoff,
        .resume_offset = pfc->xoff == UNSET ? offset : min_i64(offset, pfc->xoff),
        .reserved = pfc->reserved,
        .headroom = pfc->priorities ? headroom_allocated(fabric, port, frame) : UNSET,
        .mtu = settings->sw.mtu,
        .is_headroom_given = pfc->headroom != UNSET || pfc->headroom_bdp >= 0,
        .is_resume_offset_given = pfc->resume_offset != UNSET,
        .is_long = pfc->priorities && fabric->ports[port].delay > DELAY_OF_100_METRES,
        .detect = pfc->watchdog.detect,
        .restore = pfc->watchdog.restore,
        .action = pfc->watchdog.action,
    };
}

/* Returns the profile's index, or the number of profiles if it is a new one. */
static size_t find_profile(const PortProfiles *profiles, PortProfile profile)
{
    size_t index = 0;
    /* memcmp is safe here: every field has eight bytes, so there is no padding. */
    while (index < profiles->all.count && memcmp((const char *)&profiles->all.items[index],
                                                 (const char *)&profile, sizeof profile) != 0)
        index++;
    return index;
}

static void add_port(PortProfiles *profiles, const Simulator *sim, uint32_t index)
{
    const FabricPort *port = &sim->topology.fabric.ports[index];
    const SwitchSettings *model = &port->settings->sw;
    PortProfile profile = profile_of(sim, index);
    size_t position = find_profile(profiles, profile);
    if (position == profiles->all.count)
        profiles->all.items[profiles->all.count++] = profile;
    profiles->ports.items[profiles->ports.count++] = (ProfiledPort){
        position, port->rate, model->port_rate == UNSET ? port->rate : model->port_rate,
        port_budget_breakout(model, port->rate)};
    profiles->lossless |= (PriorityMask)profile.lossless;
    profiles->classes |= (PriorityMask)profile.lossless;
}

/* Names each setting of a port that differs from a plain switch's, and that neither format has. */
static void warn_of_port(StoredRun *run, const Simulator *sim, uint32_t port)
{
    const Fabric *fabric = &sim->topology.fabric;
    const Settings *settings = &sim->scenario->settings;
    const DeviceSettings *own = fabric->ports[port].settings;
    const PfcSettings *pfc = &own->pfc;
    static const char fixed[] = "a switch has no such setting",
                      lossy[] = "lossy queues keep the switch's own limits",
                      routing[] = "set it up with the switch's routing";
    const struct {
        bool is_set;
        const char *key, *advice;
    } omissions[] = {
        {settings->routing != ROUTING_ECMP, "routing", routing},
        {settings->topology.overlay != OVERLAY_NONE, "topology.overlay", routing},
        {own->sw.queue_limit != UNSET, "switch.queue_limit", lossy},
        {own->sw.queue_limit == UNSET && own->sw.queue_alpha != 1, "switch.queue_alpha", lossy},
        {own->sw.trim, "switch.trim", "turn trimming on as the switch's maker describes"},
        {fabric->ports[port].ecn_by_priority != NULL, "ECN for single priorities",
         "every priority gets the port's general thresholds"},
        {own->sw.uncounted != 0, "switch.uncounted", fixed},
        {own->ecn.priorities && own->ecn.mark_at != MARK_AT_DEQUEUE, "ecn.mark_at",
         "the switch's chip decides when it marks"},
        {pfc->priorities && !pfc->expires, "pfc.expires", fixed},
        {pfc->priorities && pfc->headroom_per != HEADROOM_PER_PRIORITY, "pfc.headroom_per",
         "each lossless priority gets its own headroom"}};
    for (size_t i = 0; i < COUNT_OF(omissions); i++)
        if (omissions[i].is_set)
            stored_run_warn(run, "%s is left out; %s", omissions[i].key, omissions[i].advice);
    Bytes frame = sim->network.rules.largest_frame;
    if (pfc->priorities &&
        headroom_allocated(fabric, port, frame) < headroom_needed(fabric, port, frame))
        stored_run_warn(run, "the run's headroom is less than its links need, so a switch with it "
                             "can drop lossless packets; run with pfc.headroom: auto");
}

static void warn_of_other_switches(StoredRun *run, const PortProfiles *profiles,
                                   const Simulator *sim)
{
    const Fabric *fabric = &sim->topology.fabric;
    for (uint32_t port = fabric->devices[fabric->endpoints].first_port; port < fabric->port_count;
         port++)
        if (find_profile(profiles, profile_of(sim, port)) == profiles->all.count) {
            const char *other = fabric->devices[fabric->ports[port].device].name;
            stored_run_warn(
                run, "the ports are those of %s; %s has other settings, which --node %s gives",
                profiles->node, other, other);
            return;
        }
}

static bool collect_profiles(PortProfiles *profiles, StoredRun *run, const Simulator *sim,
                             const char *node, Error *error)
{
    const Fabric *fabric = &sim->topology.fabric;
    uint32_t chosen = node ? fabric_find_device(fabric, node) : fabric->endpoints;
    if (fabric->credit_based || !fabric->switches)
        return fail_input(error, "%s has %s, so there is no Ethernet switch to configure",
                          run->path,
                          fabric->credit_based ? "credits in place of PFC" : "only GPUs");
    if (chosen < fabric->endpoints || chosen == NO_DEVICE)
        return fail_input(error, "--node %.60s: %s has no such switch; `--as nodes` lists them",
                          node, run->path);
    const Device *device = &fabric->devices[chosen];
    BufferPlan buffer;
    if (!buffer_plan(fabric, chosen, sim->network.rules.largest_frame, &buffer, error))
        return false;
    *profiles =
        (PortProfiles){.node = arena_printf(&run->arena, "%s", device->name),
                       .ports = {arena_array(&run->arena, ProfiledPort, device->port_count)},
                       .all = {arena_array(&run->arena, PortProfile, device->port_count)},
                       .panel_ports = fabric->ports[device->first_port].settings->sw.ports,
                       .shared_pool = buffer.total - buffer.headroom,
                       .classes = classes_of(sim),
                       .qos = sim->scenario->settings.qos};
    if (run->arena.failed)
        return fail_memory(error);
    for (uint32_t port = device->first_port; port < device->first_port + device->port_count;
         port++) {
        add_port(profiles, sim, port);
        warn_of_port(run, sim, port);
    }
    if (!node)
        warn_of_other_switches(run, profiles, sim);
    if (sim->scenario->settings.changes.count)
        stored_run_warn(run,
                        "these are the settings at the start, before the scenario's `changes`");
    return true;
}

/* No plug-in bears on a switch's settings, so built-in algorithms stand in for those not loaded. */
static bool build_without_plugins(Simulation *simulation, StoredRun *run, Error *error)
{
    if (!scenario_resolve(&simulation->scenario, &simulation->raw, error))
        return false;
    Settings *settings = &simulation->scenario.settings;
    for (size_t i = 0; i < settings->ccs.count; i++)
        if (!settings->ccs.items[i].algorithm)
            settings->ccs.items[i].algorithm = algorithm_find(NULL, CONGESTION_CONTROL, "none");
    if (!settings->load_balancer.algorithm)
        settings->load_balancer.algorithm = algorithm_at(NULL, LOAD_BALANCER, 0);
    if (!settings->marking.algorithm) {
        stored_run_warn(run, "marking.algorithm is left out; a switch has no such setting");
        settings->marking.algorithm = algorithm_at(NULL, MARKING, 0);
    }
    simulation->sim = simulator_create(&simulation->scenario, (EngineOptions){.threads = 1}, error);
    return simulation->sim != NULL;
}

bool port_profiles_read(PortProfiles *profiles, StoredRun *run, const char *node, Error *error)
{
    const char *yaml;
    Simulation simulation = {0};
    bool is_read = stored_run_scenario(run, &yaml, error) &&
                   raw_config_parse_to_read(&simulation.raw, yaml, run->path, error) &&
                   build_without_plugins(&simulation, run, error) &&
                   collect_profiles(profiles, run, simulation.sim, node, error);
    simulation_free(&simulation);
    return is_read;
}

static void warn_of_move(StoredRun *run, const char *key, double value, double taken,
                         const char *unit_name)
{
    /* A size in bytes keeps all its digits, and a fraction needs only a few. */
    stored_run_warn(run,
                    "%s was %.*g%s in the run, and the nearest that the switch takes is %.10g%s",
                    key, value < 1000 ? 4 : 10, value, unit_name, taken, unit_name);
}

void port_profiles_warn_if_moved(StoredRun *run, const char *key, double value, double taken,
                                 const char *unit_name)
{
    /* The margin keeps a move of exactly 2%, as from a third to 34%, from hanging on rounding. */
    if (fabs(taken - value) > (0.02 + 1e-9) * value)
        warn_of_move(run, key, value, taken, unit_name);
}

int64_t port_profiles_round_setting(StoredRun *run, const char *key, double value, double unit,
                                    int64_t min, int64_t max, const char *unit_name)
{
    int64_t units = min_i64(max_i64(llround(value / unit), min), max);
    port_profiles_warn_if_moved(run, key, value / unit, (double)units, unit_name);
    return units;
}

Bytes port_profiles_limit_mtu(StoredRun *run, const PortProfile *profile, Bytes min, Bytes max)
{
    Bytes mtu = min_i64(max_i64(profile->mtu, min), max);
    if (mtu != profile->mtu)
        warn_of_move(run, "switch.mtu", (double)profile->mtu, (double)mtu, " B");
    return mtu;
}
