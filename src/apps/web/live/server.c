#include "apps/web/live/server.h"

#include "apps/web/page.h"
#include "run/results/json.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_HTTP_CONNECTIONS = 600,
    MAX_CONNECTIONS_PER_IP = 400,
    MAX_HEADER_BYTES = 16384,
    MAX_BODY_BYTES = 2048,
    IDLE_SECONDS = 10
};

#define TICK_SECONDS 0.05
#define JSON_TYPE "application/json"

typedef struct Body {
    size_t length;
    char bytes[MAX_BODY_BYTES];
} Body;

/* Takes ownership of `text`. Returns NULL if `text` is NULL or the response cannot be created. */
static struct MHD_Response *make_response(char *text, const char *type)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Content-Security-Policy", PAGE_SECURITY_POLICY "; frame-ancestors 'none'"}};
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE) : NULL;
    for (size_t i = 0; response && i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (!response)
        free(text);
    return response;
}

static struct MHD_Response *json_response(json_t *json)
{
    struct MHD_Response *response = make_response(page_json(json), JSON_TYPE);
    json_decref(json);
    return response;
}

static enum MHD_Result send_and_release(struct MHD_Connection *connection, unsigned status,
                                        struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_error(struct MHD_Connection *connection, unsigned status,
                                  const char *reason)
{
    return send_and_release(connection, status,
                            make_response(strdup(reason), "text/plain; charset=utf-8"));
}

static const char *request_header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool may_control(const Server *server, struct MHD_Connection *connection)
{
    return listener_check_token(server->listener, request_header(connection, "X-Token"));
}

static enum MHD_Result deny_control(struct MHD_Connection *connection)
{
    return send_error(
        connection, MHD_HTTP_FORBIDDEN,
        "Viewers can only watch; to control the run, open the URL with the token that "
        "rocesim printed.");
}

static void invalidate_state(Server *server)
{
    if (server->state)
        MHD_destroy_response(server->state);
    server->state = NULL;
}

static enum MHD_Result handle_get(Server *server, struct MHD_Connection *connection,
                                  const char *path)
{
    if (!strcmp(path, "/"))
        return MHD_queue_response(connection, MHD_HTTP_OK, server->page);
    if (!strcmp(path, "/state")) {
        server->state =
            server->state ? server->state : json_response(live_state_json(server->live));
        return MHD_queue_response(connection, MHD_HTTP_OK, server->state);
    }
    if (!strcmp(path, "/setting"))
        return send_and_release(
            connection, MHD_HTTP_OK,
            json_response(set_or_fail(live_setting_json(server->live), "controls",
                                      json_boolean(may_control(server, connection)))));
    if (!strcmp(path, "/history"))
        return send_and_release(connection, MHD_HTTP_OK,
                                json_response(json_incref(server->live->history)));
    Error error;
    if (!strcmp(path, "/replay.yaml"))
        return may_control(server, connection)
                   ? send_and_release(
                         connection, MHD_HTTP_OK,
                         make_response(session_replay_yaml(server->live->session, &error),
                                       "application/yaml"))
                   : deny_control(connection);
    return send_error(connection, MHD_HTTP_NOT_FOUND,
                      "There is no such page; the live view is at /.");
}

/* libmicrohttpd calls this first with only the headers, then with each chunk of the body, and last
 * with an empty chunk. */
static enum MHD_Result handle_post(Server *server, struct MHD_Connection *connection,
                                   const char *chunk, size_t *size, void **request_state)
{
    Body *body = *request_state;
    const char *length = request_header(connection, "Content-Length");
    if (!body && !may_control(server, connection))
        return deny_control(connection);
    if (!body && length && strtoull(length, NULL, 10) > MAX_BODY_BYTES)
        return send_error(connection, MHD_HTTP_CONTENT_TOO_LARGE,
                          "The request is over 2,048 bytes.");
    if (!body)
        return (*request_state = calloc(1, sizeof *body)) ? MHD_YES : MHD_NO;
    if (*size > MAX_BODY_BYTES - body->length)
        return MHD_NO;
    if (*size) {
        memcpy(body->bytes + body->length, chunk, *size);
        body->length += *size;
        *size = 0;
        return MHD_YES;
    }
    Error error;
    if (!live_control(server->live, body->bytes, body->length, &error))
        return send_error(connection,
                          error.kind == ERROR_INPUT ? MHD_HTTP_BAD_REQUEST
                                                    : MHD_HTTP_INTERNAL_SERVER_ERROR,
                          error.message);
    invalidate_state(server);
    return handle_get(server, connection, "/state");
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *chunk, size_t *size, void **request_state)
{
    (void)version;
    Server *server = context;
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    if (!*request_state && !(info && listener_check_origin(server->listener, info->connect_fd,
                                                           request_header(connection, "Host"),
                                                           request_header(connection, "Origin"))))
        return send_error(
            connection, MHD_HTTP_FORBIDDEN,
            "The Host or Origin is not this server's; use the URL that rocesim printed, "
            "or its IP address.");
    if (!strcmp(method, "POST") && !strcmp(path, "/control"))
        return handle_post(server, connection, chunk, size, request_state);
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return send_error(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
                          "Only /control takes a POST, and the rest a GET.");
    /* libmicrohttpd would close the connection after a response to its first call, so respond to
     * the second. */
    if (!*request_state)
        return (*request_state = malloc(1)) ? MHD_YES : MHD_NO;
    return *size ? MHD_NO : handle_get(server, connection, path);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **request_state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)context;
    (void)connection;
    (void)reason;
    free(*request_state);
    *request_state = NULL;
}

/* A timeout of 0 means that the daemon has already read requests which its epoll descriptor will
 * not signal again, so run the daemon again. */
static void run_daemon(const Server *server)
{
    MHD_UNSIGNED_LONG_LONG timeout = 0;
    for (int rounds = 0; rounds < 8 && !timeout; rounds++)
        if (MHD_run(server->daemon) != MHD_YES ||
            MHD_get_timeout(server->daemon, &timeout) != MHD_YES)
            return;
}

static void on_sockets(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)loop;
    (void)events;
    run_daemon(watcher->data);
}

static void on_tick(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    Server *server = timer->data;
    if (live_tick(server->live, fmin(fmax(ev_now(loop) - server->last_tick, 0), 4 * TICK_SECONDS)))
        invalidate_state(server);
    server->last_tick = ev_now(loop);
    run_daemon(server);
}

static struct MHD_Response *page_response(void)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    bool ok = stream && page_write(stream, "live.js", NULL);
    if (stream && fclose(stream) == 0 && ok)
        return make_response(text, "text/html; charset=utf-8");
    free(text);
    return NULL;
}

bool server_start(Server *server, struct ev_loop *loop, const Listener *listener, Live *live,
                  Error *error)
{
    *server = (Server){loop, listener, live, .page = page_response(), .last_tick = ev_time()};
    if (!server->page)
        return fail_memory(error);
    // clang-format off
    server->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, server,
                                      MHD_OPTION_LISTEN_SOCKET, listener->socket,
                                      MHD_OPTION_CONNECTION_LIMIT, MAX_HTTP_CONNECTIONS,
                                      MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_CONNECTIONS_PER_IP,
                                      MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_HEADER_BYTES,
                                      MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
                                      MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
                                      MHD_OPTION_END);
    // clang-format on
    const union MHD_DaemonInfo *info =
        server->daemon ? MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD) : NULL;
    if (!info)
        return fail_system(error, "cannot start the web server; raise the limit on open files");
    ev_io_init(&server->sockets, on_sockets, info->epoll_fd, EV_READ);
    ev_timer_init(&server->tick, on_tick, TICK_SECONDS, TICK_SECONDS);
    server->sockets.data = server->tick.data = server;
    ev_io_start(loop, &server->sockets);
    ev_timer_start(loop, &server->tick);
    return true;
}

void server_stop(Server *server)
{
    ev_io_stop(server->loop, &server->sockets);
    ev_timer_stop(server->loop, &server->tick);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    if (server->page)
        MHD_destroy_response(server->page);
    invalidate_state(server);
}
