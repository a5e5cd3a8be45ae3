/* Builds a report's time series from a stored run: the frames of the fabric's picture, and the
 * traces of the worst queues and senders. Intervals are merged to limit the size of the page. */
#include "apps/web/report/report_source.h"
#include "run/results/json.h"

enum { MAX_TRACE_POINTS = 1024, MAX_FRAMES = 512, MAX_FRAME_VALUES = 500000, MAX_TRACES = 24 };

typedef struct Queue {
    double port, priority;
} Queue;

typedef struct TraceData {
    const ReportSource *source;
    const Fabric *fabric;
    Arena *arena;
    size_t stride; /* intervals merged into each point */
    const Queue *queues;
    const double *senders;
    size_t queue_count, sender_count;
    const double *depth, *ingress, *threshold, *bytes, *paused, *permitted, *goodput;
} TraceData;

static bool read_series(TraceData *data, Error *error)
{
    const ReportSource *source = data->source;
    StoredRun *stored = source->stored;
    size_t ports = data->fabric->port_count;
    data->queues =
        stored_run_columns(stored, "queues/index", (const char *[]){"port", "priority", NULL},
                           sizeof(Queue), &data->queue_count, error);
    data->senders = stored_run_columns(stored, "rates/index", (const char *[]){"gpu", NULL},
                                       sizeof(double), &data->sender_count, error);
    if (!data->queues || !data->senders)
        return false;
    for (size_t i = 0; i < data->queue_count; i++)
        if (!(data->queues[i].port >= 0 && data->queues[i].port < (double)ports &&
              data->queues[i].priority >= 0 && data->queues[i].priority < PRIORITIES))
            return fail_damaged(stored, "queues/index", error);
    for (size_t i = 0; i < data->sender_count; i++)
        if (!(data->senders[i] >= 0 && data->senders[i] < data->fabric->endpoints))
            return fail_damaged(stored, "rates/index", error);
    const struct {
        const char *name;
        const double **values;
        size_t columns;
    } series[] = {{"queues/depth_max", &data->depth, data->queue_count},
                  {"ingress/depth_max", &data->ingress, data->queue_count},
                  {"ingress/threshold", &data->threshold, data->queue_count},
                  {"links/bytes", &data->bytes, ports},
                  {"links/paused", &data->paused, ports},
                  {"rates/permitted", &data->permitted, data->sender_count},
                  {"rates/goodput", &data->goodput, data->sender_count}};
    for (size_t i = 0; i < COUNT_OF(series); i++) {
        *series[i].values = report_source_series(source, series[i].name, series[i].columns, error);
        if (!*series[i].values)
            return false;
    }
    return true;
}

typedef struct SeriesColumn {
    const double *values;
    size_t columns, column;
    Merge merge;
} SeriesColumn;

static double merge_rows(const TraceData *data, SeriesColumn series, size_t first, size_t count)
{
    size_t end = (size_t)min_i64((int64_t)(first + count), (int64_t)data->source->rows);
    double merged = series.merge == MERGE_MAX || series.merge == MERGE_MIN ? NAN : 0;
    for (size_t row = first; row < end; row++) {
        double value = series.values[row * series.columns + series.column];
        merged = series.merge == MERGE_MAX   ? fmax(merged, value)
                 : series.merge == MERGE_MIN ? fmin(merged, value)
                                             : merged + value;
    }
    return series.merge == MERGE_MEAN ? merged / (double)(end - first) : merged;
}

/* Downsamples a series. Values are rounded to a multiple of 1 / `scale`. */
static json_t *points_json(const TraceData *data, SeriesColumn series, double scale)
{
    json_t *points = json_array();
    for (size_t row = 0; row < data->source->rows; row += data->stride)
        points = append_or_fail(
            points,
            real_or_null(round(scale * merge_rows(data, series, row, data->stride)) / scale));
    return points;
}

static json_t *boundaries_json(const ReportSource *source, size_t stride)
{
    json_t *times = json_array();
    for (size_t row = 0; row < source->rows + stride; row += stride)
        times = append_or_fail(times, real_or_null(report_source_interval_start(source, row)));
    return times;
}

static json_t *frames_json(const TraceData *data, size_t stride)
{
    const ReportSource *source = data->source;
    size_t ports = data->fabric->port_count;
    LinkSample *directions = arena_array(data->arena, LinkSample, 2 * source->graph.edges.count);
    json_t *frames = directions ? json_array() : NULL;
    for (size_t row = 0; frames && row < source->rows; row += stride) {
        double length = report_source_interval_start(source, row + stride) -
                        report_source_interval_start(source, row);
        for (uint32_t port = 0; port < ports; port++) {
            double bytes =
                merge_rows(data, (SeriesColumn){data->bytes, ports, port, MERGE_SUM}, row, stride);
            fabric_graph_add_sample(
                &source->graph, directions, port,
                (LinkSample){seconds_at(bytes, data->fabric->ports[port].rate) / length,
                             merge_rows(data, (SeriesColumn){data->paused, ports, port, MERGE_MEAN},
                                        row, stride)});
        }
        for (size_t i = 0; i < data->queue_count; i++)
            fabric_graph_add_sample(
                &source->graph, directions, (uint32_t)data->queues[i].port,
                (LinkSample){.queue = merge_rows(
                                 data, (SeriesColumn){data->depth, data->queue_count, i, MERGE_MAX},
                                 row, stride)});
        frames = append_or_fail(frames, fabric_graph_frame_json(&source->graph, directions));
    }
    return frames;
}

/* Returns a queue's kmin or kmax in each configuration epoch, as pairs of the epoch's start time
 * and the threshold in bytes. The threshold is null while the queue does not mark. */
static json_t *ecn_threshold_json(const TraceData *data, Queue queue, bool is_kmax)
{
    const ConfigEpochs *epochs = &data->source->topology.epochs;
    json_t *steps = json_array();
    /* A controller may make more changes than a chart can show. */
    enum { MOST_STEPS = 500 };
    for (size_t i = 0; i <= epochs->count; i += 1 + epochs->count / MOST_STEPS) {
        FabricPort port =
            i ? config_epoch_port(&epochs->items[i - 1], data->fabric, (uint32_t)queue.port)
              : data->fabric->ports[(size_t)queue.port];
        const EcnSettings *ecn = port_ecn(&port, (unsigned)queue.priority);
        steps = append_or_fail(
            steps, json_pack("[fo]", i ? seconds_of(epochs->items[i - 1].from) : 0.0,
                             integer_or_null(!(ecn->priorities >> (int)queue.priority & 1) ? UNSET
                                             : is_kmax ? ecn->kmax
                                                       : ecn->kmin)));
    }
    return steps;
}

static json_t *queue_json(const TraceData *data, size_t column, bool is_ingress)
{
    const Fabric *fabric = data->fabric;
    const FabricGraph *graph = &data->source->graph;
    Queue queue = data->queues[column];
    uint32_t port = (uint32_t)queue.port, device = fabric->ports[port].device;
    bool has_several_priorities =
        data->queue_count > 1 && data->queues[0].port == data->queues[1].port;
    const char *name =
        arena_printf(data->arena, has_several_priorities ? "%s %s %s, priority %.0f" : "%s %s %s",
                     fabric->devices[device].name, is_ingress ? "from" : "to",
                     fabric->devices[fabric_peer_device(fabric, port)].name, queue.priority);
    json_t *trace = json_pack(
        "{ss si sI so}", "name", name, "node", (int)graph->group_of[device], "lane",
        (json_int_t)graph->direction_of[is_ingress ? fabric->ports[port].peer : port], "values",
        points_json(data,
                    (SeriesColumn){is_ingress ? data->ingress : data->depth, data->queue_count,
                                   column, MERGE_MAX},
                    1));
    if (is_ingress)
        return fabric->credit_based
                   ? trace
                   : set_or_fail(trace, "limit",
                                 points_json(data,
                                             (SeriesColumn){data->threshold, data->queue_count,
                                                            column, MERGE_MIN},
                                             1));
    return set_or_fail(set_or_fail(trace, "kmin", ecn_threshold_json(data, queue, false)), "kmax",
                       ecn_threshold_json(data, queue, true));
}

static json_t *queues_json(const TraceData *data, bool is_ingress)
{
    double *scores = arena_array(data->arena, double, data->queue_count);
    if (!scores)
        return NULL;
    SeriesColumn series = {is_ingress ? data->ingress : data->depth, data->queue_count, 0,
                           MERGE_MAX};
    for (; series.column < data->queue_count; series.column++)
        scores[series.column] = merge_rows(data, series, 0, data->source->rows);
    size_t selected[MAX_TRACES],
        count = report_select_top(scores, data->queue_count, selected, MAX_TRACES / 2);
    /* The first half of the list is the deepest queues. For the rest, prefer the queues that the
     * findings name. */
    for (size_t i = 0; i < data->queue_count; i++) {
        uint32_t port = (uint32_t)data->queues[i].port;
        scores[i] *=
            1 + 1e6 * data->source->relevance[is_ingress ? data->fabric->ports[port].peer : port];
    }
    count += report_select_top(scores, data->queue_count, selected + count, MAX_TRACES - count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = append_or_fail(list, queue_json(data, selected[i], is_ingress));
    return list;
}

/* The senders whose goodput was furthest below their line rate come first. */
static json_t *rates_json(const TraceData *data)
{
    double *scores = arena_array(data->arena, double, data->sender_count);
    if (!scores)
        return NULL;
    for (size_t i = 0; i < data->sender_count; i++) {
        double line_rate =
            (double)fabric_device_rate(data->fabric, (uint32_t)data->senders[i]) / GBPS;
        scores[i] = 1;
        for (size_t cell = i; cell < data->source->rows * data->sender_count;
             cell += data->sender_count)
            scores[i] +=
                isnan(data->permitted[cell]) ? 0 : fmax(line_rate - data->goodput[cell], 0);
    }
    size_t selected[MAX_TRACES],
        count = report_select_top(scores, data->sender_count, selected, MAX_TRACES);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        uint32_t gpu = (uint32_t)data->senders[selected[i]];
        const Device *device = &data->fabric->devices[gpu];
        list = append_or_fail(
            list, json_pack("{ss si sI so so}", "name", device->name, "node",
                            (int)data->source->graph.group_of[gpu], "lane",
                            (json_int_t)(device->port_count
                                             ? data->source->graph.direction_of[device->first_port]
                                             : NO_DIRECTION),
                            "values",
                            points_json(data,
                                        (SeriesColumn){data->goodput, data->sender_count,
                                                       selected[i], MERGE_MEAN},
                                        100),
                            "limit",
                            points_json(data,
                                        (SeriesColumn){data->permitted, data->sender_count,
                                                       selected[i], MERGE_MIN},
                                        100)));
    }
    return list;
}

json_t *report_traces_json(const ReportSource *source, Error *error)
{
    int64_t rows = (int64_t)source->rows,
            frames = min_i64(MAX_FRAMES,
                             MAX_FRAME_VALUES / (6 * (int64_t)source->graph.edges.count + 1));
    TraceData data = {source, &source->topology.fabric, &source->stored->arena,
                      (size_t)divide_up(rows, MAX_TRACE_POINTS)};
    if (!read_series(&data, error))
        return NULL;
    size_t frame_stride = (size_t)divide_up(rows, frames);
    // clang-format off
    json_t *traces = json_pack("{so so so so so so sI sI}",
                               "edges", boundaries_json(source, data.stride),
                               "frame_edges", boundaries_json(source, frame_stride),
                               "frames", frames_json(&data, frame_stride),
                               "egress", queues_json(&data, false),
                               "ingress", queues_json(&data, true),
                               "rates", rates_json(&data),
                               "queues_in_all", (json_int_t)data.queue_count,
                               "senders_in_all", (json_int_t)data.sender_count);
    // clang-format on
    if (!traces)
        (void)fail_memory(error);
    return traces;
}
