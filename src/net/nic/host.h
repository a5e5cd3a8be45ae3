/* A server as a node of the engine, and the calls by which a workload posts RDMA writes on it. */
#pragma once

#include "net/nic/host_state.h"

extern const NodeHandlers host_handlers;

/* Call with `ports` set up and the rest zeroed. Free the host even if this fails. */
bool host_init(Host *host, Arena *arena, Transport *transport, uint32_t server,
               const ServerSettings *settings, HostClient client);
void host_free(Host *host);

/* Posts a write, which may begin at `ready_at`. It is lost if the queue pair has failed. */
void host_post(Host *host, uint32_t queue_pair, Bytes bytes, Time ready_at, Time now);

/* A write that goes on until host_end_write, after which one more byte closes it. */
#define ENDLESS_WRITE ((Bytes)1 << 62)
void host_end_write(Host *host, uint32_t queue_pair);

/* Acts on a change in a port's settings, or in the health of its NIC or its link. */
void host_update_port(Host *host, uint32_t port, Time now);
