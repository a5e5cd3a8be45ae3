#include "apps/process_pool/mpi_messages.h"

#include "core/base/units.h"

#include <stdlib.h>

static long launched_ranks(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *size = getenv(names[i]);
        if (size)
            return strtol(size, NULL, 10);
    }
    return 1;
}

#ifdef WITH_MPI

#include <mpi.h>
#include <stdio.h>
#include <string.h>

bool mpi_world_join(MpiWorld *world, Error *error)
{
    *world = (MpiWorld){.size = 1};
    if (launched_ranks() <= 1)
        return true;
    MPI_Init(NULL, NULL);
    world->is_initialized = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &world->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world->size);
    return world->size > 1 ||
           fail_input(error,
                      "%ld copies were started, but MPI does not join them; use Open MPI's "
                      "mpirun, or srun --mpi=pmix",
                      launched_ranks());
}

void mpi_world_leave(const MpiWorld *world)
{
    if (world->is_initialized)
        MPI_Finalize();
}

/* Aborts the whole job if an allocation failed, because a lost message would leave the other ranks
 * waiting forever. */
static char *or_abort(char *memory)
{
    if (!memory) {
        fputs("rocesim: out of memory; the same command resumes the study\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
    return memory;
}

/* Messages are sent as text, so the machines need not agree on a binary layout. */
void mpi_messages_poll(MpiMessageHandler *handler, void *context)
{
    MPI_Status status;
    for (int has_arrived, size;
         MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_arrived, &status),
         has_arrived;) {
        MPI_Get_count(&status, MPI_CHAR, &size);
        char *text = or_abort(calloc((size_t)size + 1, 1)), *rest;
        MPI_Recv(text, size, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, &status);
        MpiMessage message = {(MpiMessageKind)status.MPI_TAG, status.MPI_SOURCE,
                              strtoul(text, &rest, 10)};
        message.seed = strtoll(rest, &rest, 10);
        message.text = rest + (*rest == '\n');
        handler(context, &message);
        free(text);
    }
}

void mpi_message_send(MpiMessage message, MpiMessageHandler *handler, void *context)
{
    char *text;
    int size = asprintf(&text, "%zu %lld\n%s", message.index, (long long)message.seed,
                        message.text ? message.text : "");
    MPI_Request request;
    MPI_Isend(or_abort(size < 0 ? NULL : text), size, MPI_CHAR, message.peer, (int)message.kind,
              MPI_COMM_WORLD, &request);
    for (int is_sent;
         handler && (MPI_Request_get_status(request, &is_sent, MPI_STATUS_IGNORE), !is_sent);)
        mpi_messages_poll(handler, context);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(text);
}

int mpi_broadcast(char *bytes, int size)
{
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (size > 0)
        MPI_Bcast(bytes, size, MPI_BYTE, 0, MPI_COMM_WORLD);
    return size;
}

#else

bool mpi_world_join(MpiWorld *world, Error *error)
{
    *world = (MpiWorld){.size = 1};
    return launched_ranks() <= 1 ||
           fail_input(error, "this rocesim was built without MPI, so each rank would run the whole "
                             "study; install libopenmpi-dev, and run make again");
}

/* Without MPI there is only one rank, so the remaining functions do nothing. */
void mpi_world_leave(const MpiWorld *world)
{
    (void)world;
}

void mpi_messages_poll(MpiMessageHandler *handler, void *context)
{
    (void)handler;
    (void)context;
}

void mpi_message_send(MpiMessage message, MpiMessageHandler *handler, void *context)
{
    (void)message;
    (void)handler;
    (void)context;
}

int mpi_broadcast(char *bytes, int size) // NOLINT(readability-non-const-parameter): as with MPI
{
    (void)bytes;
    return size;
}

#endif
