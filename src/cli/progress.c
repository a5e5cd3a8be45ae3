#include "cli/progress.h"

#include "base/units.h"

#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static void on_redraw(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    Progress *progress = timer->data;
    double elapsed = ev_now(loop) - progress->started;
    fprintf(stderr, CLEAR_LINE "%3.0f%%  %s simulated in %.0f s", 100 * progress->done,
            format_seconds(progress->simulated_s).text, elapsed);
    if (progress->done > 0.02 && progress->done < 1)
        fprintf(stderr, ", about %.0f s left", elapsed * (1 - progress->done) / progress->done);
    progress->is_drawn = true;
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    (void)loop;
    (void)events;
    ((Progress *)watcher->data)->is_interrupted = true;
}

static void watch_signal(Progress *progress, ev_signal *watcher, int number)
{
    ev_signal_init(watcher, on_signal, number);
    watcher->data = progress;
    ev_signal_start(progress->loop, watcher);
}

bool progress_start(Progress *progress)
{
    *progress = (Progress){.loop = ev_loop_new(EVFLAG_AUTO), .started = ev_time()};
    if (!progress->loop)
        return false;
    watch_signal(progress, &progress->interrupt, SIGINT);
    watch_signal(progress, &progress->terminate, SIGTERM);
    ev_timer_init(&progress->redraw, on_redraw, 0.3, 0.2);
    progress->redraw.data = progress;
    if (isatty(STDERR_FILENO))
        ev_timer_start(progress->loop, &progress->redraw);
    return true;
}

bool progress_poll(void *context, double simulated_s, double done)
{
    Progress *progress = context;
    progress->simulated_s = simulated_s;
    progress->done = done;
    ev_run(progress->loop, EVRUN_NOWAIT);
    return !progress->is_interrupted;
}

void progress_stop(Progress *progress)
{
    if (progress->is_drawn)
        fputs(CLEAR_LINE, stderr);
    ev_signal_stop(progress->loop, &progress->interrupt);
    ev_signal_stop(progress->loop, &progress->terminate);
    ev_loop_destroy(progress->loop);
}
