#include "apps/process_pool/mpi_worker.h"

#include "apps/process_pool/mpi_messages.h"
#include "apps/process_pool/process_pool.h"

#include <stdlib.h>

typedef struct MpiWorker {
    ProcessPool pool;
    const Plugins *plugins;
    bool is_stopped;
} MpiWorker;

static void on_done(void *context, size_t task, const char *result);

static void on_message(void *context, const MpiMessage *message)
{
    MpiWorker *mpi_worker = context;
    Error error;
    if (message->kind == TAG_STOP) {
        mpi_worker->is_stopped = true;
    } else if (!process_pool_start(&mpi_worker->pool, message->index,
                                   (Task){message->text, message->seed, mpi_worker->plugins},
                                   &error)) {
        char *result = task_failure_result("error", error.message);
        on_done(mpi_worker, message->index, result);
        free(result);
    }
}

static void on_done(void *context, size_t task, const char *result)
{
    mpi_message_send((MpiMessage){TAG_RESULT, 0, task, .text = result}, on_message, context);
}

static void on_poll_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop;
    (void)events;
    mpi_messages_poll(on_message, timer->data);
}

void mpi_worker_run(size_t workers, const Plugins *plugins)
{
    MpiWorker mpi_worker = {.plugins = plugins};
    Error error;
    struct ev_loop *loop = ev_loop_new(EVFLAG_AUTO);
    /* A rank that cannot start its pool offers no workers, and the study continues without it. */
    bool can_work =
        loop && workers &&
        process_pool_open(&mpi_worker.pool, loop, workers, on_done, &mpi_worker, &error);
    mpi_message_send((MpiMessage){TAG_OFFER, 0, can_work ? workers : 0, .text = program_identity},
                     NULL, NULL);
    ev_timer poll_timer;
    ev_timer_init(&poll_timer, on_poll_timer, 0, POLL_PERIOD_S);
    poll_timer.data = &mpi_worker;
    if (can_work)
        ev_timer_start(loop, &poll_timer);
    while (!mpi_worker.is_stopped)
        if (can_work)
            ev_run(loop, EVRUN_ONCE);
        else
            mpi_messages_poll(on_message, &mpi_worker);
    process_pool_close(&mpi_worker.pool);
    if (loop)
        ev_loop_destroy(loop);
    mpi_message_send((MpiMessage){TAG_STOP}, NULL, NULL);
}
