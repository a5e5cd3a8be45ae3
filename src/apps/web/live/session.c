#include "apps/web/live/session.h"

#include "config/scenario/yaml_text.h"
#include "run/reconfigure.h"

#include <stdlib.h>

enum { MAX_REVISIONS = 500 };

#define REROUTE_AFTER "200us" /* real rerouting takes too long to watch */

static Value *add_value(RawConfig *raw, Value *parent, const char *key, ValueKind kind,
                        const char *text)
{
    Value *value = parent ? value_add(&raw->arena, parent, key, kind,
                                      (Origin){"the live view", "", .layer = raw->top_layer})
                          : NULL;
    if (value)
        value->text = text ? arena_printf(&raw->arena, "%s", text) : NULL;
    return value;
}

static void add_text(RawConfig *raw, Value *parent, const char *key, const char *text)
{
    add_value(raw, parent, key, VALUE_TEXT, text);
}

static const char *time_text(RawConfig *raw, Time time)
{
    bool is_whole_us = time % MICROSECOND == 0;
    return arena_printf(&raw->arena, is_whole_us ? "%lldus" : "%lldps",
                        (long long)(is_whole_us ? time / MICROSECOND : time));
}

/* Appends an entry to the list `faults` or `changes`. */
static Value *add_entry(RawConfig *raw, const char *key, Time at)
{
    Value *list = value_child(raw->root, key);
    if (list && list->kind != VALUE_LIST)
        value_remove(list);
    if (!list || list->kind != VALUE_LIST)
        list = add_value(raw, raw->root, key, VALUE_LIST, NULL);
    Value *entry = add_value(raw, list, NULL, VALUE_MAP, NULL);
    add_text(raw, entry, "at", time_text(raw, at));
    return entry;
}

/* PFC can be enabled during a run only if its headroom was reserved at the start. So a scenario
 * without PFC is rewritten to start with PFC enabled and to disable it at time 0. A scenario whose
 * buffers have no room for the headroom is left unchanged. */
static void reserve_pfc_headroom(Session *session)
{
    const Settings *settings = &session->simulation.scenario.settings;
    Simulation *simulation = &session->simulation;
    if (settings->device.pfc.enabled || settings->credits.enabled || settings->changes.count)
        return;
    Simulation trial = {0};
    Error ignored;
    bool is_possible = raw_config_copy(&trial.raw, &simulation->raw, &ignored);
    for (int pass = 0; is_possible && pass < 2; pass++) {
        RawConfig *raw = pass ? &simulation->raw : &trial.raw;
        is_possible =
            raw_config_set(raw, "pfc.enabled=true", &ignored) &&
            raw_config_set(raw, "changes=[{at: 0s, set: {pfc.enabled: false}}]", &ignored) &&
            (pass || simulation_build(&trial, &ignored));
    }
    simulation_free(&trial);
}

bool session_start(Session *session, Error *error)
{
    Simulation *simulation = &session->simulation;
    if (!scenario_resolve(&simulation->scenario, &simulation->raw, error))
        return false;
    if (simulation->scenario.settings.fidelity == FIDELITY_FAST &&
        !raw_config_set(&simulation->raw, "fidelity=packet", error))
        return false;
    reserve_pfc_headroom(session);
    scenario_free(&simulation->scenario);
    if (!simulation_build(simulation, error))
        return false;
    simulation->sim->termination.ends_when_stuck = false;
    return fabric_graph_build(&session->graph, &session->arena, &simulation->sim->topology.fabric,
                              simulation->scenario.settings.topology.kind) ||
           fail_memory(error);
}

void session_free(Session *session)
{
    simulation_free(&session->simulation);
    for (size_t i = 0; i < session->revisions.count; i++)
        simulation_free(session->revisions.items[i]);
    free(session->revisions.items);
    arena_free(&session->arena);
}

static const RawConfig *latest_config(const Session *session)
{
    size_t count = session->revisions.count;
    return count ? &session->revisions.items[count - 1]->raw : &session->simulation.raw;
}

/* Returns a copy of the latest scenario, for the caller to edit and pass to commit_revision.
 * Returns NULL on error. */
static Simulation *begin_revision(Session *session, Error *error)
{
    if (session->simulation.sim->termination.has_ended ||
        session->revisions.count == MAX_REVISIONS) {
        (void)fail_input(error, "this run has %s; restart it",
                         session->simulation.sim->termination.has_ended ? "ended"
                                                                        : "been changed 500 times");
        return NULL;
    }
    Simulation *revision = arena_array(&session->arena, Simulation, 1);
    if (revision && array_reserve(&session->revisions, session->revisions.count + 1) &&
        raw_config_copy(&revision->raw, latest_config(session), error)) {
        revision->raw.top_layer++;
        return revision;
    }
    if (revision)
        simulation_free(revision);
    (void)fail_memory(error);
    return NULL;
}

static bool commit_revision(Session *session, Simulation *revision, bool ok, Error *error)
{
    Simulator *sim = session->simulation.sim;
    ok = ok && (!revision->raw.arena.failed || fail_memory(error)) &&
         scenario_resolve(&revision->scenario, &revision->raw, error) &&
         simulator_reconfigure(sim, &revision->scenario, error);
    if (sim->scenario == &revision->scenario)
        session->revisions.items[session->revisions.count++] = revision;
    else
        simulation_free(revision);
    return ok;
}

const Fault *session_find_fault(const Session *session, int kind, uint32_t port)
{
    const Faults *faults = &session->simulation.sim->topology.faults;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (size_t i = 0;
             fault->settings->kind == kind &&
             span_contains(fault->span, session_apply_time(session)) && i < fault->ports.count;
             i++)
            if (fault->ports.items[i] == port)
                return fault;
    return NULL;
}

const DeviceSettings *session_switch_settings(const Session *session)
{
    const Topology *topology = &session->simulation.sim->topology;
    const Fabric *fabric = &topology->fabric;
    return config_epochs_port_at(&topology->epochs, fabric,
                                 fabric->switches ? fabric->devices[fabric->endpoints].first_port
                                                  : 0,
                                 session_apply_time(session))
        .settings;
}

static bool end_fault(Session *session, RawConfig *raw, const Fault *fault, Error *error)
{
    const char *index =
        arena_printf(&raw->arena, "%td", fault - session->simulation.sim->topology.faults.items);
    Time length = session_apply_time(session) - fault->span.from;
    const char *setting =
        arena_printf(&raw->arena, "faults.%s.for=%s", index, time_text(raw, length));
    if (raw->arena.failed)
        return fail_memory(error);
    if (length)
        return raw_config_set(raw, setting, error);
    value_remove(value_child(value_child(raw->root, "faults"), index));
    return true;
}

static bool begin_fault(Session *session, RawConfig *raw, int kind, uint32_t port, Error *error)
{
    const Simulator *sim = session->simulation.sim;
    const Fabric *fabric = &sim->topology.fabric;
    const char *node = fabric->devices[fabric->ports[port].device].name;
    Value *entry = add_entry(raw, "faults", session_apply_time(session));
    add_text(raw, entry, "kind", kind == FAULT_NIC_STALL ? "nic-stall" : "link-down");
    if (kind == FAULT_NIC_STALL) {
        add_text(raw, entry, "node", node);
        return true;
    }
    Value *ends = add_value(raw, entry, "link", VALUE_LIST, NULL);
    add_text(raw, ends, NULL, node);
    add_text(raw, ends, NULL, fabric->devices[fabric_peer_device(fabric, port)].name);
    add_text(raw, entry, "reroute_after", REROUTE_AFTER);
    if (sim->scenario->settings.device.nic.ack_timeout != UNSET)
        return true;
    /* Pin the ACK timeout. Otherwise a replay, which knows from the start that a link goes down,
     * would choose a shorter one. */
    const char *setting = arena_printf(&raw->arena, "nic.ack_timeout=%s",
                                       time_text(raw, fabric->ports[0].settings->nic.ack_timeout));
    return raw->arena.failed ? fail_memory(error) : raw_config_set(raw, setting, error);
}

bool session_toggle_fault(Session *session, int kind, uint32_t port, Error *error)
{
    const Fault *fault = session_find_fault(session, kind, port);
    Simulation *revision = begin_revision(session, error);
    return revision &&
           commit_revision(session, revision,
                           fault ? end_fault(session, &revision->raw, fault, error)
                                 : begin_fault(session, &revision->raw, kind, port, error),
                           error);
}

bool session_change_settings(Session *session, json_t *settings, Error *error)
{
    Simulation *revision = begin_revision(session, error);
    if (!revision)
        return false;
    RawConfig *raw = &revision->raw;
    Value *set = add_value(raw, add_entry(raw, "changes", session_apply_time(session)), "set",
                           VALUE_MAP, NULL);
    const char *key;
    json_t *value;
    json_object_foreach(settings, key, value)
        add_text(raw, set, arena_printf(&raw->arena, "%s", key), json_string_value(value));
    return commit_revision(session, revision, true, error);
}

char *session_replay_yaml(const Session *session, Error *error)
{
    const Simulator *sim = session->simulation.sim;
    RawConfig raw;
    bool ok = raw_config_copy(&raw, latest_config(session), error);
    /* Stop the replay here, because a lesson's traffic lasts much longer than anyone watches.
     * A deadlock must not end it sooner, or it would miss what was done to the frozen fabric. */
    if (ok && sim->now && !sim->termination.has_ended) {
        const char *stop = arena_printf(&raw.arena, "stop=%s",
                                        time_text(&raw, session_apply_time(session) + MICROSECOND));
        ok = raw.arena.failed ? fail_memory(error) : raw_config_set(&raw, stop, error);
    }
    if (ok && (sim->termination.has_ended ? sim->termination.outcome == OUTCOME_DEADLOCK ||
                                                sim->termination.outcome == OUTCOME_STALLED
                                          : sim->now > 0))
        ok = raw_config_set(&raw, "stop_when_stuck=false", error);
    char *yaml = ok ? yaml_text_write(raw.root, error) : NULL;
    raw_config_free(&raw);
    return yaml;
}
