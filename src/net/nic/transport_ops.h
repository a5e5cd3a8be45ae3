/* What differs between the transports. Each is one file and one table. Plain go-back-N, which most
 * runs use, is called directly instead, so that it can be inlined. */
#pragma once

#include "net/nic/host_state.h"

typedef struct TransportOps {
    bool (*may_send)(const Host *host, const Sender *sender);
    Packet (*next_packet)(Host *host, Sender *sender, Time now);
    /* Handles an ACK or a NAK, and returns how many messages it completes. */
    uint32_t (*on_reply)(Host *host, Sender *sender, const Packet *reply, Time now);
    /* Returns how long the sender had waited. */
    Time (*on_timeout)(Host *host, Sender *sender, Time now);
    int64_t (*retries)(const Host *host, const Sender *sender);
    void (*on_data)(Host *host, Receiver *receiver, const Packet *packet, Time now);
} TransportOps;

extern const TransportOps go_back_n_ops, extended_go_back_n_ops, selective_ops, tcp_ops;

static inline const TransportOps *transport_ops(TransportKind kind)
{
    static const TransportOps *const by_kind[] = {[KIND_GO_BACK_N] = &go_back_n_ops,
                                                  [KIND_EXTENDED_GO_BACK_N] =
                                                      &extended_go_back_n_ops,
                                                  [KIND_SELECTIVE] = &selective_ops,
                                                  [KIND_TCP] = &tcp_ops};
    return by_kind[kind];
}
