#include "io/hdf5/layout.h"

#include <libdeflate.h>
#include <string.h>

int text_checksum(const char *text)
{
    return (int)(libdeflate_crc32(0, text, strlen(text)) | 1);
}

#define AT(member) offsetof(ROW, member)
#define LAYOUT(columns)                                                                            \
    {                                                                                              \
        columns, COUNT_OF(columns), sizeof(ROW)                                                    \
    }
#define COUNTER(name, units)                                                                       \
    {                                                                                              \
#name, CELL_INTEGER, AT(counters.name), units                                              \
    }

// clang-format off
/* Every row that names a port starts with its PortName. */
#define PORT_NAME \
    {"port", CELL_INTEGER, offsetof(PortName, port), ""}, \
    {"node", CELL_TEXT, offsetof(PortName, node), ""}, \
    {"peer", CELL_TEXT, offsetof(PortName, peer), ""}
#define QUEUE_NAME PORT_NAME, {"priority", CELL_INTEGER, offsetof(PortName, priority), ""}

#define ROW NodeRow
static const Column node_columns[] = {
    {"name", CELL_TEXT, AT(name), ""},
    {"tier", CELL_TEXT, AT(tier), ""},
    {"id", CELL_INTEGER, AT(id), ""},
    {"server", CELL_INTEGER, AT(server), ""},
    {"first_port", CELL_INTEGER, AT(first_port), ""},
    {"ports", CELL_INTEGER, AT(ports), ""},
    {"buffer_bytes", CELL_INTEGER, AT(buffer), "bytes"},
    {"headroom_bytes", CELL_INTEGER, AT(headroom), "bytes"},
};
const TableLayout node_layout = LAYOUT(node_columns);
#undef ROW

#define ROW PortRow
static const Column port_columns[] = {
    QUEUE_NAME,
    {"peer_port", CELL_INTEGER, AT(peer_port), ""},
    {"rate_Gbps", CELL_REAL, AT(rate_gbps), "Gb/s"},
    {"delay_s", CELL_TIME, AT(delay), "s"},
    COUNTER(tx_packets, "frames"),
    COUNTER(tx_bytes, "bytes"),
    COUNTER(drops, "packets"),
    COUNTER(ecn_marks, "packets"),
    COUNTER(tx_pause, "frames"),
    COUNTER(rx_pause, "frames"),
    COUNTER(pauses, ""),
    {"rx_pause_duration_s", CELL_TIME, AT(counters.rx_pause_duration), "s"},
    {"credit_wait_s", CELL_TIME, AT(counters.credit_wait), "s"},
    COUNTER(watchdog_trips, ""),
    COUNTER(watchdog_restores, ""),
    COUNTER(peak_queue_bytes, "bytes"),
    {"queue_p99_bytes", CELL_REAL, AT(queue_p99), "bytes"},
    {"kmin_bytes", CELL_INTEGER, AT(kmin), "bytes"},
    {"kmax_bytes", CELL_INTEGER, AT(kmax), "bytes"},
    COUNTER(peak_ingress_bytes, "bytes"),
    {"pause_threshold_bytes", CELL_INTEGER, AT(pause_threshold), "bytes"},
    {"headroom_bytes", CELL_INTEGER, AT(headroom), "bytes"},
    COUNTER(np_ecn_marked_roce_packets, "packets"),
    COUNTER(np_cnp_sent, "packets"),
    COUNTER(rp_cnp_handled, "packets"),
    COUNTER(rp_cnp_ignored, "packets"),
    COUNTER(out_of_sequence, "packets"),
    COUNTER(duplicate_request, "packets"),
    COUNTER(packet_seq_err, "packets"),
    COUNTER(local_ack_timeout_err, ""),
    COUNTER(retransmitted_packets, "packets"),
    COUNTER(trims, "packets"),
};
const TableLayout port_layout = LAYOUT(port_columns);
#undef ROW

#define ROW PauseRow
static const Column pause_columns[] = {
    QUEUE_NAME,
    {"start_s", CELL_TIME, AT(start), "s"},
    {"end_s", CELL_TIME, AT(end), "s"},
    {"cause_port", CELL_INTEGER, AT(cause_port), ""},
    {"cause_pause", CELL_INTEGER, AT(cause_pause), ""},
};
const TableLayout pause_layout = LAYOUT(pause_columns);
#undef ROW

#define ROW FrameRow
static const Column frame_columns[] = {
    {"time_s", CELL_TIME, AT(time), "s"},
    QUEUE_NAME,
    {"peer_port", CELL_INTEGER, AT(peer_port), ""},
    {"kind", CELL_TEXT, AT(kind), ""},
    {"from", CELL_INTEGER, AT(from), ""},
    {"to", CELL_INTEGER, AT(to), ""},
    {"queue_pair", CELL_INTEGER, AT(queue_pair), ""},
    {"psn", CELL_INTEGER, AT(psn), ""},
    {"frame_bytes", CELL_INTEGER, AT(bytes), "bytes"},
    {"payload_bytes", CELL_INTEGER, AT(payload), "bytes"},
    {"mtu_bytes", CELL_INTEGER, AT(mtu), "bytes"},
    {"marked", CELL_INTEGER, AT(marked), ""},
    {"last", CELL_INTEGER, AT(last), ""},
    {"ack_request", CELL_INTEGER, AT(ack_request), ""},
    {"tunnelled", CELL_INTEGER, AT(tunnelled), ""},
    {"switches", CELL_INTEGER, AT(switches), ""},
    {"quanta", CELL_INTEGER, AT(quanta), ""},
};
const TableLayout frame_layout = LAYOUT(frame_columns);
#undef ROW

#define ROW FlowRecord
static const Column flow_columns[] = {
    {"name", CELL_TEXT, AT(name), ""},
    {"from", CELL_INTEGER, AT(from), ""},
    {"to", CELL_INTEGER, AT(to), ""},
    {"priority", CELL_INTEGER, AT(priority), ""},
    {"state", CELL_TEXT, AT(state), ""},
    {"size_bytes", CELL_INTEGER, AT(size), "bytes"},
    {"delivered_bytes", CELL_INTEGER, AT(delivered), "bytes"},
    {"measured_bytes", CELL_INTEGER, AT(measured), "bytes"},
    {"start_s", CELL_TIME, AT(start), "s"},
    {"end_s", CELL_TIME, AT(finish), "s"},
    {"fct_s", CELL_TIME, AT(fct), "s"},
    {"ideal_s", CELL_TIME, AT(ideal), "s"},
    {"slowdown", CELL_REAL, AT(slowdown), ""},
    {"dst_port", CELL_INTEGER, AT(dst_port), ""},
    {"wire_bytes", CELL_INTEGER, AT(wire_bytes), "bytes"},
    {"base_rtt_s", CELL_TIME, AT(base_rtt), "s"},
    {"slowest_Gbps", CELL_REAL, AT(slowest_gbps), "Gb/s"},
    {"from_node", CELL_TEXT, AT(from_node), ""},
    {"to_node", CELL_TEXT, AT(to_node), ""},
};
const TableLayout flow_layout = LAYOUT(flow_columns);
#undef ROW

#define ROW FlowTraceRow
static const Column flow_trace_columns[] = {
    {"time_s", CELL_TIME, AT(time), "s"},
    {"flow", CELL_INTEGER, AT(flow), ""},
    {"kind", CELL_TEXT, AT(kind), ""},
    {"rate_Gbps", CELL_REAL, AT(rate_gbps), "Gb/s"},
    {"window_bytes", CELL_REAL, AT(window), "bytes"},
    {"rtt_s", CELL_TIME, AT(rtt), "s"},
    {"acked_bytes", CELL_INTEGER, AT(acked), "bytes"},
    {"marks", CELL_INTEGER, AT(marks), "packets"},
    {"cnps", CELL_INTEGER, AT(cnps), "packets"},
    {"resends", CELL_INTEGER, AT(resent), "packets"},
    {"path", CELL_TEXT, AT(path), ""},
};
const TableLayout flow_trace_layout = LAYOUT(flow_trace_columns);
#undef ROW

#define ROW IterationRow
static const Column iteration_columns[] = {
    {"name", CELL_TEXT, AT(name), ""},
    {"iteration", CELL_INTEGER, AT(iteration), ""},
    {"start_s", CELL_TIME, AT(start), "s"},
    {"end_s", CELL_TIME, AT(end), "s"},
    {"duration_s", CELL_TIME, AT(duration), "s"},
};
const TableLayout iteration_layout = LAYOUT(iteration_columns);
#undef ROW

#define ROW RankRow
static const Column rank_columns[] = {
    {"name", CELL_TEXT, AT(name), ""},
    {"rank", CELL_INTEGER, AT(rank), ""},
    {"gpu", CELL_INTEGER, AT(gpu), ""},
    {"compute_s", CELL_REAL, AT(compute), "s"},
    {"bubble_s", CELL_REAL, AT(bubble), "s"},
    {"tensor_s", CELL_REAL, AT(exposed[EXPOSED_TENSOR]), "s"},
    {"context_s", CELL_REAL, AT(exposed[EXPOSED_CONTEXT]), "s"},
    {"expert_s", CELL_REAL, AT(exposed[EXPOSED_EXPERT]), "s"},
    {"pipeline_s", CELL_REAL, AT(exposed[EXPOSED_PIPELINE]), "s"},
    {"data_s", CELL_REAL, AT(exposed[EXPOSED_DATA]), "s"},
    {"other_s", CELL_REAL, AT(exposed[EXPOSED_OTHER]), "s"},
};
const TableLayout rank_layout = LAYOUT(rank_columns);
#undef ROW

#define ROW TimelineRow
static const Column timeline_columns[] = {
    {"name", CELL_TEXT, AT(name), ""},
    {"rank", CELL_INTEGER, AT(rank), ""},
    {"gpu", CELL_INTEGER, AT(gpu), ""},
    {"stream", CELL_TEXT, AT(stream), ""},
    {"operation", CELL_TEXT, AT(operation), ""},
    {"size_bytes", CELL_INTEGER, AT(size), "bytes"},
    {"start_s", CELL_TIME, AT(start), "s"},
    {"end_s", CELL_TIME, AT(end), "s"},
};
const TableLayout timeline_layout = LAYOUT(timeline_columns);
#undef ROW

#define ROW PortName
static const Column queue_index_columns[] = {QUEUE_NAME}, link_index_columns[] = {PORT_NAME};
const TableLayout queue_index_layout = LAYOUT(queue_index_columns);
const TableLayout link_index_layout = LAYOUT(link_index_columns);
#undef ROW

#define ROW SenderName
static const Column sender_index_columns[] = {
    {"gpu", CELL_INTEGER, AT(gpu), ""},
    {"node", CELL_TEXT, AT(node), ""},
};
const TableLayout sender_index_layout = LAYOUT(sender_index_columns);
// clang-format on
