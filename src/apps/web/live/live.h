/* The controller of the live view's single run. It paces the run, applies control requests, and
 * builds the state that viewers see. It is independent of HTTP. */
#pragma once

#include "apps/web/live/catalog.h"
#include "apps/web/live/commentary.h"
#include "apps/web/live/live_sampler.h"

typedef struct Live {
    Catalog catalog;
    size_t entry, setup;
    int64_t epoch; /* incremented whenever a run is opened */
    Session *session;
    LiveSampler sampler;
    Commentary commentary;
    json_t *sample, *summary; /* the latest sample; `summary` is NULL until the run ends */
    json_t *history; /* the latest samples, without their frames, for a page that joins late */
    json_t *results; /* by setup: a sample of its latest run, or null */
    bool is_playing, is_behind;
    double pace;  /* simulated seconds per wall-clock second */
    Time target;  /* the simulated time to advance to */
    Time skip_to; /* until then, the run goes as fast as it can */
} Live;

/* Opens the catalog's first entry, paused. Call live_free even if this fails. */
bool live_start(Live *live, const RawConfig *user_scenario, Error *error);
void live_free(Live *live);

/* Advances the run by `seconds` of wall-clock time. Returns true if there is anything new to
 * show. */
bool live_tick(Live *live, double seconds);

/* Applies a control request, given as JSON text. A rejected request changes nothing. */
bool live_control(Live *live, const char *request, size_t length, Error *error);

/* The bodies of /setting, which changes only with the epoch, and of /state, which has everything
 * else. Both return NULL if memory ran out. */
json_t *live_setting_json(const Live *live);
json_t *live_state_json(const Live *live);
