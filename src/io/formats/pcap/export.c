#include "io/formats/pcap/export.h"

#include "io/formats/pcap/frame.h"
#include "net/link/packet.h"

#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FRAME_BYTES = MAX_TCP_SEGMENT + 256 };

typedef struct CaptureRow {
    double time, port, peer_port, priority, from, to, queue_pair, psn, payload, mtu, switches,
        quanta, marked, last, ack_request, tunnelled;
} CaptureRow;

static const char *const columns[] = {
    "time_s",     "port", "peer_port",     "priority",  "from",     "to",
    "queue_pair", "psn",  "payload_bytes", "mtu_bytes", "switches", "quanta",
    "marked",     "last", "ack_request",   "tunnelled", NULL};

static const char *const kind_names[FRAME_KINDS] = {"data", "ack",     "nak",      "cnp",
                                                    "tcp",  "tcp-ack", "tcp-sack", "pause"};

static uint32_t to_u32(double value)
{
    return value > 0 && value <= UINT32_MAX ? (uint32_t)value : 0;
}

static Frame frame_of(const CaptureRow *row, const char *kind)
{
    Frame frame = {FRAME_DATA,
                   to_u32(row->port),
                   to_u32(row->peer_port),
                   to_u32(row->priority) % PRIORITIES,
                   to_u32(row->from),
                   to_u32(row->to),
                   to_u32(row->queue_pair),
                   to_u32(row->psn),
                   to_u32(fmin(row->payload, MAX_TCP_SEGMENT)),
                   to_u32(row->mtu),
                   to_u32(row->switches),
                   to_u32(row->quanta),
                   .is_marked = row->marked > 0,
                   .is_last = row->last > 0,
                   .asks_for_ack = row->ack_request > 0,
                   .is_tunnelled = row->tunnelled > 0};
    /* A trimmed packet is data with no payload. */
    while (frame.kind < FRAME_KINDS && strcmp(kind, "trimmed") != 0 &&
           strcmp(kind_names[frame.kind], kind) != 0)
        frame.kind++;
    return frame;
}

static int by_sequence(const void *a, const void *b)
{
    const Frame *one = *(Frame *const *)a, *other = *(Frame *const *)b;
    return one->queue_pair != other->queue_pair
               ? (one->queue_pair > other->queue_pair) - (one->queue_pair < other->queue_pair)
               : (one->psn > other->psn) - (one->psn < other->psn);
}

/* Sets `is_first` and `write_bytes`. The capture records only whether a packet ends an RDMA write,
 * so a packet begins a write if the previous PSN ended one. */
static void find_write_boundaries(Frame **data, size_t count)
{
    qsort(data, count, sizeof(Frame *), by_sequence);
    const Frame *end = NULL;
    for (size_t i = 0; i < count; i++) {
        Frame *frame = data[i];
        if (i && by_sequence(&data[i - 1], &data[i]) != 0)
            end = data[i - 1]->is_last && data[i - 1]->queue_pair == frame->queue_pair ? data[i - 1]
                                                                                       : NULL;
        frame->is_first = !frame->psn || (end && end->psn + 1 == frame->psn);
    }
    end = NULL;
    for (size_t i = count; i--;) {
        Frame *frame = data[i];
        end = frame->is_last ? frame : end;
        if (end && end->queue_pair == frame->queue_pair)
            frame->write_bytes = (end->psn - frame->psn) * frame->mtu + end->payload;
    }
}

static bool write_frames(StoredRun *run, const CaptureRow *rows, const Frame *frames, size_t count,
                         bool has_payloads, FILE *stream)
{
    pcap_t *handle = pcap_open_dead_with_tstamp_precision(
        DLT_EN10MB, has_payloads ? MAX_FRAME_BYTES : sizeof((EncodedFrame){0}.bytes),
        PCAP_TSTAMP_PRECISION_NANO);
    u_char bytes[MAX_FRAME_BYTES] = {0};
    /* The dumper is not closed, because that would close the stream, which belongs to the
     * caller. */
    pcap_dumper_t *dumper = handle ? pcap_dump_fopen(handle, stream) : NULL;
    for (size_t i = 0; dumper && i < count; i++) {
        if (frames[i].kind == FRAME_KINDS) {
            stored_run_warn(
                run, "credit frames are left out, as Ethernet has none; --as capture lists them");
            continue;
        }
        EncodedFrame encoded = frame_encode(&frames[i]);
        long long nanoseconds = llround(rows[i].time * 1e9);
        struct pcap_pkthdr header = {
            {nanoseconds / 1000000000, nanoseconds % 1000000000},
            (bpf_u_int32)(encoded.count + (has_payloads ? encoded.omitted : 0)),
            (bpf_u_int32)(encoded.count + encoded.omitted)};
        pcap_dump((u_char *)dumper, &header, memcpy(bytes, encoded.bytes, sizeof encoded.bytes));
    }
    if (handle)
        pcap_close(handle);
    return dumper != NULL;
}

bool pcap_export_capture(StoredRun *run, bool has_payloads, FILE *stream, Error *error)
{
    if (isatty(fileno(stream)))
        return fail_input(error,
                          "a pcap file is not text; name one with -o, or pipe it to `tshark -r -`");
    size_t count, data_count = 0;
    const CaptureRow *rows =
        stored_run_columns(run, "capture", columns, sizeof *rows, &count, error);
    const char **kinds = rows ? stored_run_text_column(run, "capture", "kind", error) : NULL;
    if (!kinds)
        return false;
    Frame *frames = arena_array(&run->arena, Frame, count),
          **data = arena_array(&run->arena, Frame *, count);
    if (run->arena.failed)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        frames[i] = frame_of(&rows[i], kinds[i]);
        if (frames[i].kind == FRAME_DATA)
            data[data_count++] = &frames[i];
    }
    find_write_boundaries(data, data_count);
    return write_frames(run, rows, frames, count, has_payloads, stream) || fail_memory(error);
}
