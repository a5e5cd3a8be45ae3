#include "support/figures.h"

#include "config/scenario/yaml_text.h"
#include "io/hdf5/layout.h"
#include "run/results/json.h"

#include <stdlib.h>

static json_t *cell_json(CellType type, const void *cell)
{
    switch (type) {
    case CELL_TEXT:
        return json_string(*(const char *const *)cell);
    case CELL_REAL:
        return real_or_null(*(const double *)cell);
    case CELL_TIME:
        return *(const Time *)cell == NEVER ? json_null()
                                            : json_real(seconds_of(*(const Time *)cell));
    default:
        return json_integer(*(const int64_t *)cell);
    }
}

/* Only the stored columns count, since a user sees no other field. */
static json_t *table_json(const TableLayout *layout, const void *rows, size_t count)
{
    json_t *table = json_array();
    for (size_t i = 0; i < count; i++) {
        const char *row = (const char *)rows + i * layout->row_size;
        json_t *cells = json_object();
        for (const Column *column = layout->columns;
             column < layout->columns + layout->column_count; column++)
            json_object_set_new(cells, column->name, cell_json(column->type, row + column->offset));
        json_array_append_new(table, cells);
    }
    return table;
}

static json_t *ports_json(const Results *results)
{
    json_t *ports = table_json(&port_layout, results->ports.items, results->ports.count);
    for (size_t i = 0; i < results->ports.count; i++) {
        PortName name = results->ports.items[i].name;
        json_object_set_new(json_array_get(ports, i), "name",
                            json_sprintf("%s>%s:%d", name.node, name.peer, (int)name.priority));
    }
    return ports;
}

static json_t *permitted_json(const TimeSeries *series)
{
    json_t *rates = json_object();
    size_t senders = series->columns[GROUP_RATES];
    for (size_t row = 0; senders && row < series->rows; row++) {
        Time end = series->origin + (Time)(row + 1) * series->interval;
        if (end % MICROSECOND == 0)
            json_object_set_new(rates, textf("%lldus", (long long)(end / MICROSECOND)),
                                real_or_null(series->values[RATE_PERMITTED][row * senders]));
    }
    return rates;
}

json_t *figures_of(Trial *trial)
{
    const Results *results = &trial->sim->results;
    char *scenario = yaml_text_write(trial->scenario.tree, &trial->error);
    // clang-format off
    json_t *figures = json_pack("{so so so so so sf sI sI sI ss ss}",
        "/nodes", table_json(&node_layout, results->nodes.items, results->nodes.count),
        "/flows", table_json(&flow_layout, results->flows.items, results->flows.count),
        "/ranks", table_json(&rank_layout, results->ranks.items, results->ranks.count),
        "/ports", ports_json(results),
        "/permitted", permitted_json(&results->time_series),
        "/interval_s", seconds_of(results->time_series.interval),
        "/captured_frames", (json_int_t)results->frames.count,
        "/traced_rows", (json_int_t)results->flow_trace.count,
        "/operations", (json_int_t)results->timeline.count,
        "/warnings", warnings_of(trial),
        "/scenario", scenario);
    // clang-format on
    free(scenario);
    require(figures && json_object_update(figures, trial->summary) == 0);
    return figures;
}
