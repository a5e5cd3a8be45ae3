/* Messages between the MPI ranks that mpirun or srun started. Rank 0 coordinates the study, and the
 * other ranks are MPI workers. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

/* MPI has no file descriptor to wait on, so it is polled at this interval, in seconds. */
#define POLL_PERIOD_S 0.002

typedef struct MpiWorld {
    int rank, size; /* 0 and 1 without a launcher */
    bool is_initialized;
} MpiWorld;

typedef enum MpiMessageKind {
    TAG_OFFER, /* `index` is the count of free workers; `text` is the program identity */
    TAG_TASK,  /* `text` is the task's scenario */
    TAG_RESULT,
    TAG_STOP, /* an MPI worker replies with TAG_STOP, as its last message */
} MpiMessageKind;

typedef struct MpiMessage {
    MpiMessageKind kind;
    int peer;
    size_t index;
    int64_t seed;
    const char *text;
} MpiMessage;

/* The message is valid only during the call. */
typedef void MpiMessageHandler(void *context, const MpiMessage *message);

/* Initializes MPI, but only if a launcher started more than one rank. */
bool mpi_world_join(MpiWorld *world, Error *error);
void mpi_world_leave(const MpiWorld *world);

/* Calls `handler` for each message that has arrived. */
void mpi_messages_poll(MpiMessageHandler *handler, void *context);

/* Blocks until the message has been sent. If `handler` is not NULL, it receives the messages that
 * arrive meanwhile. When two ranks send to each other, one must give a handler, or they can
 * deadlock. */
void mpi_message_send(MpiMessage message, MpiMessageHandler *handler, void *context);

/* Every rank calls it together. It gives each one rank 0's `size`, and that many of its bytes. */
int mpi_broadcast(char *bytes, int size);
