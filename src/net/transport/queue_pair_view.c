#include "net/transport/queue_pair_view.h"

#include <math.h>

QueuePairView queue_pair_view(const Transport *transport, uint32_t queue_pair)
{
    const Sender *sender = &transport->senders[queue_pair];
    bool is_multipath = transport_is_multipath(transport, queue_pair);
    if (sender->kind == KIND_TCP)
        return (QueuePairView){
            is_multipath,
            .most_in_flight = transport->tcp_settings->largest_window,
            .cc_title = "DCTCP",
            .cc_advice = "Raise ecn.kmin and ecn.kmax.",
            .reacts_to_marks = true,
            .recovery = "TCP",
            .timeout_key = "tcp.min_rto",
            .ideal_omits = "The ideal time leaves out TCP's slow start, and tcp.largest_window.",
            .routings_that_spread = "flowlet, or more connections"};
    const RocesimCongestionControl *cc = transport->ccs[sender->profile].ops;
    Bytes window =
        sender->kind != KIND_GO_BACK_N && sender->window == NO_WINDOW ? 0 : sender->window;
    return (QueuePairView){
        is_multipath,
        window,
        window,
        .cc_title = !cc_is_active(cc) ? NULL
                    : cc->title       ? cc->title
                                      : cc->about.name,
        .cc_advice = cc->advice ? cc->advice : "Look to its parameters, under cc.",
        .reacts_to_marks = cc_reacts_to_marks(cc),
        .records_throttling = true,
        .recovery = sender->kind == KIND_SELECTIVE ? "selective recovery" : "go-back-N",
        .timeout_key = "nic.ack_timeout",
        .routings_that_spread = "adaptive or spray"};
}

double queue_pair_window(const Transport *transport, uint32_t queue_pair, double cc_window)
{
    const Sender *sender = &transport->senders[queue_pair];
    Bytes most = queue_pair_view(transport, queue_pair).most_in_flight;
    double window =
        sender->kind == KIND_TCP ? transport->tcp[queue_pair].cwnd * sender->mtu : cc_window;
    return most ? fmin(window, (double)most) : window;
}
