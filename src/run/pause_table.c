#include "run/pause_table.h"

#include <stdlib.h>

static size_t count_logged(const Network *network)
{
    size_t count = 0;
    for (uint32_t node = 0; node < network_node_count(network); node++)
        count += network_ports(network, node)->pause_log.count;
    return count;
}

void pause_table_limit(Network *network, size_t max_rows)
{
    if (count_logged(network) > max_rows)
        for (uint32_t node = 0; node < network_node_count(network); node++)
            network_ports(network, node)->pause_log_is_closed = true;
}

static int compare_pauses(const void *a, const void *b)
{
    const PauseRecord *one = a, *other = b;
    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    if (one->port != other->port)
        return one->port < other->port ? -1 : 1;
    return (int)one->priority - (int)other->priority;
}

/* Returns when the switch decided to send XOFF, ignoring any time for which the pause frame waited
 * behind the frame on the wire. */
static Time xoff_decision_time(const Fabric *fabric, const PauseRecord *pause)
{
    const FabricPort *port = &fabric->ports[pause->port];
    return pause->start - port->settings->pfc.response_time - port->delay -
           wire_time(wire_byte_time(port->rate), PAUSE_FRAME + fabric->framing.gap);
}

/* `latest` holds the latest row so far of each tx queue, and `earlier` holds each row's predecessor
 * on the same tx queue. Both store the row's index plus 1, so that 0 means none. */
static void fill_rows(Results *results, const Network *network, const PauseRecord *records,
                      size_t *latest, size_t *earlier)
{
    for (size_t i = 0; i < results->pauses.count; i++) {
        const PauseRecord *pause = &records[i];
        Time decided = xoff_decision_time(network->fabric, pause);
        size_t cause = latest[(size_t)pause->cause_port * PRIORITIES + pause->priority];
        if (network->fabric->ports[pause->cause_port].device < network->fabric->endpoints)
            cause = 0;
        while (cause && records[cause - 1].start > decided)
            cause = earlier[cause - 1];
        results->pauses.items[i] =
            (PauseRow){network_port_name(network, pause->port, pause->priority), pause->start,
                       pause->end, pause->cause_port,
                       cause && records[cause - 1].end >= decided ? (int64_t)cause - 1 : UNSET};
        size_t *own = &latest[(size_t)pause->port * PRIORITIES + pause->priority];
        earlier[i] = *own;
        *own = i + 1;
    }
}

bool pause_table_collect(Results *results, const Network *network, size_t max_rows)
{
    size_t logged = count_logged(network);
    results->pauses_truncated = logged > max_rows;
    results->pauses.count = results->pauses_truncated ? max_rows : logged;
    results->pauses.items = arena_array(&results->arena, PauseRow, results->pauses.count);
    Arena scratch = {0};
    PauseRecord *records = arena_array(&scratch, PauseRecord, logged);
    size_t *latest =
        arena_array(&scratch, size_t, (size_t)network->fabric->port_count * PRIORITIES);
    size_t *earlier = arena_array(&scratch, size_t, results->pauses.count);
    bool has_memory = results->pauses.items && !scratch.failed;
    if (has_memory) {
        PauseRecord *next = records;
        for (uint32_t node = 0; node < network_node_count(network); node++) {
            const Ports *ports = network_ports(network, node);
            for (size_t i = 0; i < ports->pause_log.count; i++)
                *next++ = ports->pause_log.items[i];
        }
        qsort(records, logged, sizeof *records, compare_pauses);
        fill_rows(results, network, records, latest, earlier);
    }
    arena_free(&scratch);
    return has_memory;
}
