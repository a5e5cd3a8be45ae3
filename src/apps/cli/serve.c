/* The `serve` command: starts the HTTP server of the live view, and runs it until Ctrl-C. */
#include "apps/cli/command.h"
#include "apps/cli/interrupt.h"
#include "apps/cli/progress.h"
#include "apps/web/live/server.h"
#include "io/formats/load.h"

#include <signal.h>
#include <stdlib.h>

enum { DEFAULT_PORT = 8791 };

static void print_url(const Listener *listener)
{
    printf("http://%s:%d/%s%s\n", listener->name, listener->port,
           listener->is_public ? "#token=" : "", listener->token);
    fflush(stdout);
    if (listener->is_public)
        fprintf(stderr,
                "That URL controls the run. Give the class http://%s:%d/, which only watches.\n",
                listener->name, listener->port);
    else
        fputs("Anyone who can open it can control the run: that is every user of this machine, and "
              "of\n"
              "any tunnel to it. For a class that can only watch, use --host 0.0.0.0.\n",
              stderr);
    fputs("Open it in a browser. Ctrl-C stops the server.\n", stderr);
}

/* The server stops in good order if it is waiting. A request may take seconds to build a large
 * scenario, and has nothing to save, so Ctrl-C does not wait for one. */
static void on_wait(struct ev_loop *loop, ev_prepare *watcher, int events)
{
    (void)loop;
    (void)events;
    progress_defer_interrupt(watcher->data, NULL);
}

static void on_wake(struct ev_loop *loop, ev_check *watcher, int events)
{
    (void)loop;
    (void)events;
    if (!((Progress *)watcher->data)->is_interrupted)
        interrupt_exits(NULL);
}

static void serve_until_interrupted(Progress *progress)
{
    ev_prepare wait = {.data = progress};
    ev_check wake = {.data = progress};
    ev_prepare_init(&wait, on_wait);
    ev_check_init(&wake, on_wake);
    ev_set_priority(&wake, EV_MAXPRI - 1);
    ev_prepare_start(progress->loop, &wait);
    ev_check_start(progress->loop, &wake);
    while (!progress->is_interrupted)
        ev_run(progress->loop, EVRUN_ONCE);
    ev_prepare_stop(progress->loop, &wait);
    ev_check_stop(progress->loop, &wake);
}

static bool listen_until_stopped(Live *live, const char *host, int port, Error *error)
{
    Listener listener;
    Progress progress;
    if (!listener_open(&listener, host, port, error) ||
        !progress_start(&progress, NULL, NULL, false, error))
        return false;
    signal(SIGPIPE, SIG_IGN);
    Server server;
    bool is_started = server_start(&server, progress.loop, &listener, live, error);
    if (is_started)
        print_url(&listener);
    if (is_started)
        serve_until_interrupted(&progress);
    server_stop(&server);
    progress_stop(&progress);
    return is_started;
}

/* Loads and resolves the scenario that the user named. A resolved scenario refers to no file, so
 * the server reads none after it has started. */
static bool load_user_scenario(Simulation *simulation, RawConfig *resolved,
                               const Arguments *arguments, Error *error)
{
    if (!load_raw_config(&simulation->raw, arguments->operand, error) ||
        !apply_settings(&simulation->raw, arguments, error) ||
        !scenario_resolve(&simulation->scenario, &simulation->raw, error))
        return false;
    if (simulation->scenario.settings.fidelity == FIDELITY_FAST)
        print_warning(NULL, "the live view shows every packet, so it runs with `fidelity: packet`");
    print_config_warnings(&simulation->raw);
    *resolved =
        (RawConfig){.root = simulation->scenario.tree, .top_layer = simulation->raw.top_layer};
    return true;
}

static int serve(const Arguments *arguments)
{
    if (arguments->settings.count && !arguments->operand)
        return report_failure(EXIT_INPUT, "--set needs a SCENARIO to apply to; name one");
    interrupt_exits(NULL);
    size_t port = DEFAULT_PORT;
    Simulation simulation = {0};
    RawConfig resolved;
    Live live = {0};
    Error error;
    bool has_served =
        parse_count_option("--port", arguments->port, 0, UINT16_MAX, &port, &error) &&
        (!arguments->operand || load_user_scenario(&simulation, &resolved, arguments, &error)) &&
        live_start(&live, arguments->operand ? &resolved : NULL, &error) &&
        listen_until_stopped(&live, arguments->host, (int)port, &error);
    live_free(&live);
    simulation_free(&simulation);
    return has_served ? EXIT_INTERRUPTED : report_error(&error);
}

const Command serve_command = {
    .name = "serve",
    .usage = "[SCENARIO] [--set KEY=VALUE]... [--port N] [--host ADDRESS]",
    .purpose = "Run a lesson or a scenario live, slowed down, and show it in a browser.\n"
               "It prints its URL, and runs until Ctrl-C.",
    .operand = "SCENARIO",
    .rule = OPERAND_OPTIONAL,
    .options = "set plugin port host",
    .run = serve,
};
