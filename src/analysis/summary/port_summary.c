#include "analysis/summary/port_summary.h"

#include "run/results/json.h"

json_t *port_summary_totals(const Results *results)
{
    Counters sum = {0};
    double paused = 0, credit_wait = 0, queue_p99 = NAN;
    for (size_t i = 0; i < results->ports.count; i++) {
        const Counters *port = &results->ports.items[i].counters;
        sum.tx_packets += port->tx_packets;
        sum.drops += port->drops;
        sum.trims += port->trims;
        sum.retransmitted_packets += port->retransmitted_packets;
        sum.local_ack_timeout_err += port->local_ack_timeout_err;
        sum.ecn_marks += port->ecn_marks;
        sum.np_cnp_sent += port->np_cnp_sent;
        sum.pauses += port->pauses;
        sum.watchdog_trips += port->watchdog_trips;
        sum.tx_pause += port->tx_pause;
        sum.peak_queue_bytes = max_i64(sum.peak_queue_bytes, port->peak_queue_bytes);
        paused += seconds_of(port->rx_pause_duration);
        credit_wait += seconds_of(port->credit_wait);
        queue_p99 = fmax(queue_p99, results->ports.items[i].queue_p99);
    }
    // clang-format off
    return json_pack("{sI sI sI sI sI sI sI sI sI sf sf sI sI so sI sI sI}",
                     "packet_hops", (json_int_t)sum.tx_packets,
                     "drops", (json_int_t)sum.drops,
                     "trims", (json_int_t)sum.trims,
                     "retransmitted_packets", (json_int_t)sum.retransmitted_packets,
                     "ack_timeouts", (json_int_t)sum.local_ack_timeout_err,
                     "ecn_marks", (json_int_t)sum.ecn_marks,
                     "cnps", (json_int_t)sum.np_cnp_sent,
                     "pauses", (json_int_t)sum.pauses,
                     "pause_frames", (json_int_t)sum.tx_pause,
                     "paused_s", paused,
                     "credit_wait_s", credit_wait,
                     "watchdog_trips", (json_int_t)sum.watchdog_trips,
                     "peak_queue_bytes", (json_int_t)sum.peak_queue_bytes,
                     "queue_p99_bytes", integer_or_null(isnan(queue_p99) ? UNSET : llround(queue_p99)),
                     "network_bytes", (json_int_t)results->network_bytes,
                     "spine_bytes", (json_int_t)results->spine_bytes,
                     "queue_pairs", (json_int_t)results->queue_pairs);
    // clang-format on
}

json_t *port_summary_busiest_link(const Fabric *fabric, const Results *results)
{
    const PortRow *rows = results->ports.items, *busiest = NULL;
    double max_seconds = 0, max_nic_seconds = 0;
    for (size_t i = 0, first = 0; i < results->ports.count; first = i) {
        double bytes = 0;
        for (; i < results->ports.count && rows[i].name.port == rows[first].name.port; i++)
            bytes += (double)rows[i].counters.tx_bytes;
        double seconds = 8e-9 * bytes / rows[first].rate_gbps;
        uint32_t port = (uint32_t)rows[first].name.port;
        if (fabric->ports[port].device < fabric->endpoints ||
            fabric_peer_device(fabric, port) < fabric->endpoints)
            max_nic_seconds =
                fmax(max_nic_seconds, seconds_at(bytes, fabric_usable_rate(fabric, port)));
        if (seconds > max_seconds) {
            max_seconds = seconds;
            busiest = &rows[first];
        }
    }
    if (!busiest)
        return json_null();
    /* A frame is counted when its first bit is sent, so the load of a run that stops early can come
     * out just over 1. */
    double load = fmin(max_seconds / seconds_of(results->traffic.to - results->traffic.from), 1);
    return json_pack("{ss ss sf sf sf}", "node", busiest->name.node, "peer", busiest->name.peer,
                     "rate_Gbps", busiest->rate_gbps, "load", load, "over_nics",
                     max_seconds / max_nic_seconds);
}

json_t *port_summary_peak_queue(const Results *results)
{
    const PortRow *peak = NULL;
    for (const PortRow *row = results->ports.items;
         row < results->ports.items + results->ports.count; row++)
        if (row->counters.peak_queue_bytes > (peak ? peak->counters.peak_queue_bytes : 0))
            peak = row;
    if (!peak)
        return json_null();
    return json_pack("{ss ss sI sI so so}", "node", peak->name.node, "peer", peak->name.peer,
                     "priority", (json_int_t)peak->name.priority, "bytes",
                     (json_int_t)peak->counters.peak_queue_bytes, "kmin_bytes",
                     integer_or_null(peak->kmin), "kmax_bytes", integer_or_null(peak->kmax));
}

json_t *port_summary_peak_ingress(const Results *results)
{
    const PortRow *peak = NULL;
    for (const PortRow *row = results->ports.items;
         row < results->ports.items + results->ports.count; row++)
        if (row->pause_threshold != UNSET &&
            (!peak || row->counters.peak_ingress_bytes > peak->counters.peak_ingress_bytes))
            peak = row;
    if (!peak)
        return json_null();
    /* The senders' window is included because it is the usual reason why the XOFF threshold was
     * never reached. */
    return json_pack("{ss ss sI sI sI so}", "node", peak->name.node, "peer", peak->name.peer,
                     "priority", (json_int_t)peak->name.priority, "bytes",
                     (json_int_t)peak->counters.peak_ingress_bytes, "threshold_bytes",
                     (json_int_t)peak->pause_threshold, "window_bytes",
                     integer_or_null(results->largest_window));
}
