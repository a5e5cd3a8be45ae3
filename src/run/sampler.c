#include "run/sampler.h"

#include "config/topology/memory_estimate.h"

#define DEFAULT_BUDGET 16e6
#define PAUSES_SHARE 0.125

enum { MIN_DEFAULT_ROWS = 16, MAX_DEFAULT_ROWS = 1024, PREFETCH_DISTANCE = 8 };

static bool name_columns(Sampler *sampler, Results *results)
{
    const Network *network = sampler->network;
    const Fabric *fabric = network->fabric;
    const Transport *transport = sampler->transport;
    Arena *arena = &results->arena;
    uint32_t nic_ports = fabric_first_port_of_node(fabric, fabric->hosts);
    size_t *columns = results->time_series.columns;
    results->queue_names = arena_array(arena, PortName,
                                       (size_t)(fabric->port_count - nic_ports) *
                                           (size_t)__builtin_popcount(transport->priorities));
    results->link_names = arena_array(arena, PortName, fabric->port_count);
    sampler->senders = results->sender_names = arena_array(arena, SenderName, fabric->endpoints);
    sampler->column_of_gpu = arena_array(arena, uint32_t, fabric->endpoints);
    bool *sends = arena_array(arena, bool, fabric->endpoints);
    if (arena->failed)
        return false;

    for (uint32_t port = 0; port < fabric->port_count; port++) {
        results->link_names[columns[GROUP_LINKS]++] = network_port_name(network, port, UNSET);
        FOR_EACH_BIT(priority, port < nic_ports ? 0 : transport->priorities)
            results->queue_names[columns[GROUP_QUEUES]++] =
                network_port_name(network, port, priority);
    }
    columns[GROUP_INGRESS] = columns[GROUP_QUEUES];
    for (uint32_t i = 0; i < transport->count; i++)
        sends[transport->receivers[i].from] |= !transport->senders[i].is_control;
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++)
        if (sends[gpu]) {
            sampler->column_of_gpu[gpu] = (uint32_t)columns[GROUP_RATES];
            results->sender_names[columns[GROUP_RATES]++] =
                (SenderName){gpu, fabric->devices[gpu].name};
        }
    return true;
}

bool sampler_init(Sampler *sampler, Results *results, Network *network, const Workload *workload,
                  const Scenario *scenario, Error *error)
{
    const TraceSettings *trace = &scenario->settings.trace;
    TimeSeries *time_series = &results->time_series;
    *sampler = (Sampler){
        .network = network, .transport = &workload->transport, .time_series = time_series};
    if (!name_columns(sampler, results))
        return fail_memory(error);

    double row_cost = (double)time_series_row_bytes(time_series) / (1 - PAUSES_SHARE);
    double budget = trace->budget == UNSET ? fmax(DEFAULT_BUDGET, MIN_DEFAULT_ROWS * row_cost)
                                           : (double)trace->budget;
    size_t rows =
        (size_t)fmin(budget / row_cost, trace->interval == UNSET ? MAX_DEFAULT_ROWS : INFINITY) /
        2 * 2;
    if (!rows)
        return fail_at(scenario_key(scenario, "trace.budget"), error,
                       "two intervals of this fabric take %s; raise the budget above that",
                       format_bytes(2 * row_cost).text);
    if (trace->budget != UNSET &&
        !memory_estimate_check_at(scenario_key(scenario, "trace.budget"), network->fabric, error,
                                  .other_bytes = (double)rows * row_cost))
        return false;
    sampler->pause_rows = (size_t)(budget * PAUSES_SHARE / sizeof(PauseRow));

    /* Start with the interval that the shortest possible run would end with, which avoids most of
     * the merging. */
    Time stop = scenario->settings.stop == UNSET ? NEVER : scenario->settings.stop;
    time_series->origin = workload->first_start < stop ? workload->first_start : 0;
    Time interval = trace->interval == UNSET ? MICROSECOND / 8 : trace->interval;
    while (trace->interval == UNSET &&
           interval < (min_i64(workload->earliest_end, stop) - time_series->origin) / (Time)rows)
        interval *= 2;
    for (SeriesId series = 0; series < SERIES_COUNT; series++)
        sampler->totals[series] =
            arena_array(&results->arena, double, time_series->columns[series_info[series].group]);
    return time_series_allocate(time_series, &results->arena, rows, interval) || fail_memory(error);
}

static void record(const Sampler *sampler, SeriesId series, size_t column, double value)
{
    time_series_row(sampler->time_series, series)[column] = value;
}

static void record_delta(const Sampler *sampler, SeriesId series, size_t column, double total)
{
    record(sampler, series, column, total - sampler->totals[series][column]);
    sampler->totals[series][column] = total;
}

/* Returns the column that follows this switch's last column. */
static size_t sample_buffer(const Sampler *sampler, Switch *sw, size_t column, Time now)
{
    for (uint32_t port = 0; port < sw->ports.count; port++)
        FOR_EACH_BIT(priority, sampler->transport->priorities) {
            double max, area;
            gauge_sample(&sw->egress[priority][port].gauge, now, &max, &area);
            record(sampler, QUEUE_DEPTH_MAX, column, max);
            record(sampler, QUEUE_DEPTH_MEAN, column, area);
            Ingress *ingress = &sw->ingress[priority][port];
            record(sampler, INGRESS_DEPTH_MAX, column, ingress->interval_max);
            record(sampler, INGRESS_THRESHOLD, column++,
                   ingress->is_lossless
                       ? (double)threshold_at(ingress->threshold, sw->pool.least_free)
                       : NAN);
            ingress->interval_max = ingress_bytes(ingress);
        }
    sw->pool.least_free = sw->pool.free;
    return column;
}

static void sample_links(const Sampler *sampler, const Ports *ports, Time now)
{
    for (uint32_t port = 0; port < ports->count; port++) {
        int64_t bytes = 0, marks = 0;
        FOR_EACH_BIT(priority, ports->config->in_use) {
            bytes += ports->tx_queues[priority][port].tx_bytes;
            marks += ports->tx_queues[priority][port].ecn_marks;
        }
        record_delta(sampler, LINK_BYTES, ports->first + port, (double)bytes);
        record_delta(sampler, LINK_MARKS, ports->first + port, (double)marks);
        record_delta(sampler, LINK_PAUSED, ports->first + port,
                     (double)ports_time_paused(ports, port, now));
    }
}

static void sample_sender(const Sampler *sampler, size_t column)
{
    const Fabric *fabric = sampler->network->fabric;
    uint32_t gpu = (uint32_t)sampler->senders[column].gpu;
    const Host *host = &sampler->network->hosts[fabric_host_of(fabric, gpu)];
    uint32_t first = fabric->devices[gpu].first_port - host->ports.first;
    int64_t acked = 0, cnps = 0;
    for (uint32_t port = first; port < first + fabric->devices[gpu].port_count; port++) {
        acked += host->nics[port].acked_bytes;
        FOR_EACH_BIT(priority, sampler->transport->priorities)
            cnps += ports_counters(&host->ports, port, priority)->rp_cnp_handled;
    }
    /* Dividing by the interval gives bits per picosecond, or Tb/s; the factor of 1000 makes it
     * Gb/s. */
    record_delta(sampler, RATE_GOODPUT, column, 8000 * (double)acked);
    record_delta(sampler, RATE_CNPS, column, (double)cnps);
    record(sampler, RATE_PERMITTED, column, NAN);
    record(sampler, RATE_ALPHA, column, NAN);
}

/* Records, for each GPU, the lowest rate and the highest alpha among its busy queue pairs. */
static void sample_rates(const Sampler *sampler, const Host *host, Time now)
{
    const Transport *transport = sampler->transport;
    double *rates = time_series_row(sampler->time_series, RATE_PERMITTED),
           *alphas = time_series_row(sampler->time_series, RATE_ALPHA);
    for (size_t i = 0; i < host->active_senders.count; i++) {
        if (i + PREFETCH_DISTANCE < host->active_senders.count)
            prefetch_items(&transport->senders[host->active_senders.items[i + PREFETCH_DISTANCE]],
                           1);
        const Sender *sender = &transport->senders[host->active_senders.items[i]];
        if (sender->is_control)
            continue;
        size_t column = sampler->column_of_gpu[ports_in_fabric(&host->ports, sender->port)->device];
        CcReading cc = cc_read(&transport->ccs[sender->profile], &sender->cc, now);
        double gbps = (double)cc.allowed_rate / (double)GBPS;
        /* fmax and fmin would do, but they are calls into the library. */
        alphas[column] =
            cc.alpha > alphas[column] || isnan(alphas[column]) ? cc.alpha : alphas[column];
        rates[column] = rates[column] < gbps ? rates[column] : gbps;
    }
}

void sampler_sample(Sampler *sampler, Time now)
{
    const Network *network = sampler->network;
    size_t column = 0;
    for (uint32_t i = 0; i < network->fabric->switches; i++)
        column = sample_buffer(sampler, &network->switches[i], column, now);
    for (uint32_t node = 0; node < network_node_count(network); node++)
        sample_links(sampler, network_ports(network, node), now);
    for (column = 0; column < sampler->time_series->columns[GROUP_RATES]; column++)
        sample_sender(sampler, column);
    for (uint32_t i = 0; i < network->fabric->hosts; i++)
        sample_rates(sampler, &network->hosts[i], now);
}
