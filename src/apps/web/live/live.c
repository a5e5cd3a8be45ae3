#include "apps/web/live/live.h"

#include "analysis/summary/summary.h"
#include "core/base/quantity.h"
#include "run/results/json.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MIN_PACE 1e-6
#define MAX_PACE 1.0
/* By default, traffic that finishes at its lower bound on time plays for about this long. */
#define DEFAULT_PLAY_SECONDS 40
#define STEP_SECONDS 0.25
/* A wait for an ACK timeout is pointed out if it takes this long to watch. */
#define PATIENCE_SECONDS 1
/* The CPU time to simulate for before the server handles requests again. */
#define MAX_TIME_SLICE (CLOCKS_PER_SEC / 30)

enum { MAX_HISTORY = 600 };

static void close_run(Live *live)
{
    if (live->session)
        session_free(live->session);
    free(live->session);
    json_decref(live->commentary.lines);
    json_decref(live->sample);
    json_decref(live->summary);
    json_decref(live->history);
    json_decref(live->results);
}

static double clamp_pace(double pace)
{
    return fmin(fmax(pace, MIN_PACE), MAX_PACE);
}

static double initial_pace(const Live *live)
{
    const Workload *workload = &live->session->simulation.sim->workload;
    double time;
    Error ignored;
    if (quantity_parse(
            optional_string_at(json_array_get(live->catalog.entries, live->entry), "pace"),
            DIMENSION_TIME, &time, &ignored))
        return time / SECOND;
    Time stop = live->session->simulation.scenario.settings.stop,
         end = stop > workload->first_start ? min_i64(stop, workload->earliest_end)
                                            : workload->earliest_end;
    return clamp_pace(1e-4 * exp2(round(log2(1e4 * seconds_of(end - workload->first_start) /
                                             DEFAULT_PLAY_SECONDS))));
}

static bool open_run(Live *live, size_t entry, size_t setup, Error *error)
{
    Live next = {live->catalog, entry, setup, live->epoch + 1, calloc(1, sizeof(Session))};
    Session *session = next.session;
    bool is_same_entry = live->session && entry == live->entry;
    next.history = json_array();
    next.results = is_same_entry ? json_incref(live->results) : json_array();
    bool is_open =
        ((session && next.history && next.results) || fail_memory(error)) &&
        catalog_open(&live->catalog, entry, setup, &session->simulation.raw, error) &&
        session_start(session, error) &&
        ((live_sampler_init(&next.sampler, session) && commentary_init(&next.commentary, session) &&
          (next.sample = live_sampler_read(&next.sampler, session))) ||
         fail_memory(error));
    if (is_open)
        next.pace = is_same_entry ? live->pace : initial_pace(&next);
    close_run(is_open ? live : &next);
    if (is_open)
        *live = next;
    return is_open;
}

bool live_start(Live *live, const RawConfig *user_scenario, Error *error)
{
    *live = (Live){.epoch = time(NULL)};
    return catalog_init(&live->catalog, user_scenario, error) && open_run(live, 0, 0, error);
}

void live_free(Live *live)
{
    close_run(live);
    json_decref(live->catalog.entries);
}

static void end_run(Live *live)
{
    Simulator *sim = live->session->simulation.sim;
    Error error;
    live->is_playing = false;
    json_t *summary = simulator_finish(sim, &error) ? summary_build(sim, 0) : NULL;
    live->summary =
        json_pack("{ss ss}", "outcome", summary ? string_at(summary, "outcome") : "out of memory",
                  "digest", optional_string_at(summary, "digest"));
    if (*optional_string_at(summary, "findings.0.text"))
        commentary_add(&live->commentary, sim->now, "finding", "%s",
                       string_at(summary, "findings.0.text"));
    commentary_add(&live->commentary, sim->now, "calm", "The run has ended: %s.",
                   string_at(live->summary, "outcome"));
    json_decref(summary);
}

static bool has_a_time(const json_t *sample)
{
    const json_t *entry;
    size_t i;
    json_array_foreach(json_object_get(sample, "goodput"), i, entry)
        if (optional_number_at(entry, "iteration_s") > 0 ||
            optional_number_at(entry, "completion_s") > 0)
            return true;
    return false;
}

/* If memory runs out, the page only misses this sample. */
static void take_sample(Live *live, bool has_ended)
{
    json_t *sample = live_sampler_read(&live->sampler, live->session), *brief = json_copy(sample);
    if (!brief) {
        json_decref(sample);
        return;
    }
    json_decref(live->sample);
    live->sample = sample;
    json_object_del(brief, "frame");
    json_object_set_new(brief, "is_last", json_boolean(has_ended));
    if (has_a_time(brief)) {
        for (size_t i = json_array_size(live->results); i <= live->setup; i++)
            json_array_append_new(live->results, json_null());
        json_array_set(live->results, live->setup, brief);
    }
    json_array_append_new(live->history, brief);
    if (json_array_size(live->history) > MAX_HISTORY)
        json_array_remove(live->history, 0);
}

static AckWait ack_wait_of(const Live *live)
{
    return live_sampler_ack_wait(live->session, llround(PATIENCE_SECONDS * live->pace * SECOND));
}

bool live_tick(Live *live, double seconds)
{
    Simulator *sim = live->session->simulation.sim;
    /* The target is relative to the current simulated time, so a run that falls behind does not try
     * to catch up. The idle time before the first traffic starts is skipped. */
    if (live->is_playing)
        live->target =
            max_i64(sim->now, sim->workload.first_start) + llround(seconds * live->pace * SECOND);
    live->target = max_i64(live->target, live->skip_to);
    if (sim->now >= live->target || sim->termination.has_ended || sim->is_out_of_memory)
        return false;
    bool is_running = true;
    for (clock_t start = clock();
         is_running && sim->now < live->target && clock() - start < MAX_TIME_SLICE;)
        is_running = simulator_advance_to(sim, live->target);
    live->is_behind = is_running && sim->now < live->target;
    take_sample(live, !is_running);
    commentary_update(&live->commentary, live->session);
    if (!is_running)
        end_run(live);
    return true;
}

static size_t request_index(const json_t *request, const char *key, size_t fallback)
{
    const json_t *index = json_object_get(request, key);
    return !index                   ? fallback
           : json_is_integer(index) ? (size_t)json_integer_value(index)
                                    : SIZE_MAX;
}

/* Toggles a fault on the group or edge `index`. Of its ports, this chooses one that already has the
 * fault, or else the first. */
static bool toggle_fault(Live *live, int kind, size_t index, Error *error)
{
    const FabricGraph *graph = &live->session->graph;
    const Fabric *fabric = graph->fabric;
    uint32_t chosen = NO_PORT;
    for (uint32_t port = fabric->port_count; port--;) {
        uint32_t device = fabric->ports[port].device;
        bool matches = kind == FAULT_NIC_STALL
                           ? device < fabric->endpoints && graph->group_of[device] == index
                           : graph->direction_of[port] != NO_DIRECTION &&
                                 graph->direction_of[port] / 2 == index;
        chosen = matches ? port : chosen;
        if (matches && session_find_fault(live->session, kind, port))
            break;
    }
    return chosen != NO_PORT ? session_toggle_fault(live->session, kind, chosen, error)
                             : fail_input(error, "there is no %s there; choose another",
                                          kind == FAULT_NIC_STALL ? "NIC" : "link");
}

static bool change_settings(Live *live, json_t *settings, Error *error)
{
    static const char *const keys[] = {"ecn.enabled", "ecn.kmin",    "ecn.kmax",
                                       "ecn.pmax",    "pfc.enabled", "pfc.alpha",
                                       "pfc.xoff",    "pfc.xon",     "pfc.watchdog.detect"};
    char text[400] = "";
    size_t known = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *value = json_string_value(json_object_get(settings, keys[i]));
        if (value)
            snprintf(strchr(text, '\0'), sizeof text - strlen(text), "%s%s to %.16s",
                     known++ ? ", " : "", keys[i], value);
    }
    if (!known || known != json_object_size(settings))
        return fail_input(error,
                          "only ECN's and PFC's switches and thresholds can be set, each as text");
    if (!session_change_settings(live->session, settings, error))
        return false;
    commentary_add(&live->commentary, session_apply_time(live->session), "action", "Set %s.", text);
    return true;
}

static bool skip_wait(Live *live, Error *error)
{
    AckWait wait = ack_wait_of(live);
    if (!wait.queue_pairs)
        return fail_input(error, "no sender is waiting for a timeout, so there is nothing to skip");
    live->skip_to = wait.until;
    commentary_add(&live->commentary, live->session->simulation.sim->now, "action", "Skip to %s.",
                   format_seconds(seconds_of(wait.until)).text);
    return true;
}

static bool dispatch_action(Live *live, const json_t *request, Error *error)
{
    const char *action = optional_string_at(request, "action");
    const Simulator *sim = live->session->simulation.sim;
    if (!strcmp(action, "open"))
        return open_run(live, request_index(request, "entry", live->entry),
                        request_index(request, "setup", 0), error);
    if (!strcmp(action, "restart"))
        return open_run(live, live->entry, live->setup, error);
    if (!strcmp(action, "stall") || !strcmp(action, "cut"))
        return toggle_fault(live, *action == 's' ? FAULT_NIC_STALL : FAULT_LINK_DOWN,
                            request_index(request, "index", SIZE_MAX), error);
    if (!strcmp(action, "set"))
        return change_settings(live, json_object_get(request, "settings"), error);
    if (!strcmp(action, "pace") && optional_number_at(request, "pace") > 0) {
        live->pace = clamp_pace(number_at(request, "pace"));
        return true;
    }
    if (!strcmp(action, "skip"))
        return skip_wait(live, error);
    if (strcmp(action, "play") != 0 && strcmp(action, "pause") != 0 && strcmp(action, "step") != 0)
        return fail_input(error, "the action is not one of play, pause, step, skip, pace, restart, "
                                 "open, stall, cut and set");
    live->skip_to = 0;
    live->is_playing = !strcmp(action, "play") && !live->summary;
    live->target = !strcmp(action, "step")
                       ? max_i64(max_i64(live->target, sim->now), sim->workload.first_start) +
                             llround(STEP_SECONDS * live->pace * SECOND)
                       : sim->now;
    live->target = min_i64(live->target, LAST_TIME);
    return true;
}

bool live_control(Live *live, const char *text, size_t length, Error *error)
{
    json_t *request = json_loadb(text, length, 0, NULL);
    bool is_done = json_is_object(request) ? dispatch_action(live, request, error)
                                           : fail_input(error, "the request is not a JSON object");
    json_decref(request);
    return is_done;
}

json_t *live_setting_json(const Live *live)
{
    return json_pack("{sI sO sI sI so}", "epoch", (json_int_t)live->epoch, "catalog",
                     live->catalog.entries, "entry", (json_int_t)live->entry, "setup",
                     (json_int_t)live->setup, "scene", fabric_graph_json(&live->session->graph));
}

json_t *live_state_json(const Live *live)
{
    AckWait wait = ack_wait_of(live);
    // clang-format off
    return json_pack("{sI sb sb sf sO so so sO sO sO?}",
                     "epoch", (json_int_t)live->epoch,
                     "playing", live->is_playing,
                     "behind", live->is_behind,
                     "pace", live->pace,
                     "reading", live->sample,
                     "conditions", live_sampler_conditions_json(live->session),
                     "waiting", !wait.queue_pairs ? json_null()
                         : json_pack("{ss sI sf}", "node", wait.node,
                                     "queue_pairs", (json_int_t)wait.queue_pairs,
                                     "until", seconds_of(wait.until)),
                     "results", live->results,
                     "commentary", live->commentary.lines,
                     "ended", live->summary);
    // clang-format on
}
