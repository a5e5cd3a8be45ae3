/* A session is one live run, together with the scenario that replays every fault and change that
 * the user has applied to it. */
#pragma once

#include "apps/web/fabric_graph.h"
#include "run/simulation.h"

typedef struct Session {
    Simulation simulation;
    FabricGraph graph;
    /* The scenario after each action. These have no simulator of their own; the running one keeps
     * pointers into all of them. */
    ARRAY(Simulation *) revisions;
    Arena arena;
} Session;

/* Builds the run from the simulation's raw configuration, which the caller has filled in. The
 * session must not be moved afterwards. Free it even if this fails. */
bool session_start(Session *session, Error *error);
void session_free(Session *session);

/* Returns the apply time, at which an action requested now takes effect: the next whole
 * microsecond. */
static inline Time session_apply_time(const Session *session)
{
    return (session->simulation.sim->now / MICROSECOND + 1) * MICROSECOND;
}

/* Returns the first fault of this kind that is active on the port at the apply time, or NULL. */
const Fault *session_find_fault(const Session *session, int kind, uint32_t port);

/* The settings that the page's controls show, which are those of the first switch's first port. */
const DeviceSettings *session_switch_settings(const Session *session);

/* Stalls the port's NIC or takes its link down, according to `kind`. If that fault is already
 * active, ends it instead. */
bool session_toggle_fault(Session *session, int kind, uint32_t port, Error *error);

/* Changes settings at the apply time. `settings` maps keys under `ecn` and `pfc` to their values as
 * text. */
bool session_change_settings(Session *session, json_t *settings, Error *error);

/* Returns the YAML scenario that replays the session. If the run is unfinished, the scenario stops
 * where the run has got to. The caller frees the text. Returns NULL on error. */
char *session_replay_yaml(const Session *session, Error *error);
