/* What the queue pairs and ports of a traffic entry recorded while it ran: throttling, marks,
 * pauses and resends. Each gives an upper limit on the time that it can have cost. */
#include "analysis/diagnosis/delay.h"

static double throttled_seconds(const NetworkView *view, uint32_t queue_pair, double bytes)
{
    Bytes acked = view->transport->senders[queue_pair].acked_bytes;
    return acked ? view->transport->throttles[queue_pair].seconds * bytes / (double)acked : 0;
}

static double windowed_seconds(const NetworkView *view, uint32_t queue_pair, double bytes)
{
    WindowLimit window = bottlenecks_window_of(view, queue_pair);
    return window.rate < (double)window.path_rate
               ? 8 * bytes / window.rate - seconds_at(bytes, window.path_rate)
               : 0;
}

/* Adds up what a step's queue pairs lost, NIC by NIC, and returns the largest sum. Sets `worst`, if
 * it is not NULL, to the queue pair that lost most. */
static double worst_nic(const Delay *delay,
                        double (*lost)(const NetworkView *view, uint32_t queue_pair, double bytes),
                        uint32_t *worst)
{
    const NetworkView *view = &delay->diagnosis->view;
    const Loads *own = &delay->bottlenecks->own.by_queue_pair;
    double largest_sum = 0, largest = 0;
    for (size_t i = 0; i < own->loaded.count; i++) {
        uint32_t queue_pair = own->loaded.items[i];
        double seconds = lost(view, queue_pair, own->bytes[queue_pair]);
        largest_sum =
            fmax(largest_sum,
                 delay->scratch[transport_data_port(view->transport, queue_pair)] += seconds);
        if (worst && seconds > largest)
            *worst = queue_pair;
        largest = fmax(largest, seconds);
    }
    memset(delay->scratch, 0,
           fabric_first_port_of_node(view->fabric, view->fabric->hosts) * sizeof *delay->scratch);
    return largest_sum;
}

static void keep_worse(CongestedPort *worst, CongestedPort port)
{
    if (port.marks > worst->marks || (!worst->marks && port.peak > worst->peak))
        *worst = port;
}

static void note_congestion(const Delay *delay, StepDelay *step, uint32_t state, uint32_t port)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    int64_t marks = 0;
    Bytes peak = 0;
    FOR_EACH_ACTIVITY(row, diagnosis->record, port)
        if (diagnosis_interval_of(diagnosis, row)->state == state &&
            diagnosis_is_during(diagnosis, row, delay->traffic->span)) {
            marks += row->marks;
            peak = max_i64(peak, span_contains(delay->traffic->span, row->peak_at) ? row->peak : 0);
        }
    CongestedPort found = {port, marks, peak};
    keep_worse(&step->congested, found);
    if (port_place(diagnosis->fabric, port) == PORT_BETWEEN_SWITCHES)
        keep_worse(&step->congested_uplink, found);
}

void delay_add_step_evidence(Delay *delay, StepDelay *step, uint32_t state)
{
    const NetworkView *view = &delay->diagnosis->view;
    const Loads *ports = bottlenecks_loads(delay->bottlenecks, &delay->bottlenecks->own, 0);
    step->throttled +=
        worst_nic(delay, throttled_seconds,
                  step->throttled_queue_pair == NO_INDEX ? &step->throttled_queue_pair : NULL);
    if (delay->bottlenecks->window_queue_pair != NO_INDEX)
        step->windowed += worst_nic(delay, windowed_seconds, NULL);
    for (size_t i = 0; i < ports->loaded.count; i++) {
        delay->uses[ports->loaded.items[i]] |= USED_FOR_DATA;
        note_congestion(delay, step, state, ports->loaded.items[i]);
    }
    const Loads *queue_pairs = &delay->bottlenecks->own.by_queue_pair;
    for (size_t i = 0; delay->diagnosis->record->activity.count && i < queue_pairs->loaded.count;
         i++) {
        TrafficPath path;
        network_view_trace(view, view->routes, queue_pairs->loaded.items[i], true, &path);
        for (uint32_t hop = 0; hop < path.count; hop++)
            delay->uses[path.ports[hop]] |= USED_FOR_REPLIES;
    }
}

/* Divides a port's paused time by where the pauses began. */
static void add_pauses(Delay *delay, uint32_t port)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    Span span = delay->traffic->span;
    unsigned priority = diagnosis->transport->senders[delay->traffic->first_queue_pair].priority;
    double stalled = 0, elsewhere = 0, own = 0;
    FOR_EACH_ACTIVITY(row, diagnosis->record, port) {
        const PauseHistory *pauses = &row->pauses;
        if (!pauses->paused || row->priority != priority)
            continue;
        double seconds = overlap_seconds((Span){pauses->first_start, pauses->last_end}, span) *
                         (double)pauses->paused / (double)(pauses->last_end - pauses->first_start);
        /* A NIC's pauses are for the traffic on its link. */
        uint32_t root = pauses->main_root,
                 congested = port_place(diagnosis->fabric, root) == PORT_OF_SENDER
                                 ? diagnosis->fabric->ports[root].peer
                                 : root;
        if (diagnosis_stalled_seconds(diagnosis, root,
                                      diagnosis_interval_of(diagnosis, row)->span) > 0)
            stalled += seconds;
        else if (delay->uses[port] & USED_FOR_DATA && !(delay->uses[congested] & USED_FOR_DATA))
            elsewhere += seconds;
        else if (delay->uses[port] & USED_FOR_DATA && (own += seconds) > delay->paused)
            delay->pause_root = congested;
    }
    delay->stalled = fmax(delay->stalled, stalled);
    delay->blocked = fmax(delay->blocked, elsewhere);
    delay->paused = fmax(delay->paused, own);
}

/* Each of a job's queue pairs may hold up all the others, so their losses add up. */
static double seconds_lost(const Transport *transport, uint32_t queue_pair)
{
    const Sender *sender = &transport->senders[queue_pair];
    if (!sender->has_resent && sender->state != SENDER_FAILED && !sender->timeouts)
        return 0;
    const LossRecord *losses = &transport->losses[queue_pair];
    /* Sending a trimmed packet again is the cost of congestion, as a pause is. */
    double bytes = (double)max_i64(losses->resent - losses->trimmed, 0) * sender->mtu;
    /* TCP resends little, but halves its window. */
    return !queue_pair_view(transport, queue_pair).records_throttling
               ? INFINITY
               : seconds_of(losses->waited) + seconds_at(bytes, sender->cc.max_rate) +
                     transport->throttles[queue_pair].seconds * bytes /
                         (double)max_i64(sender->acked_bytes, 1);
}

void delay_add_evidence(Delay *delay)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    const TrafficEntry *traffic = delay->traffic;
    const Fabric *fabric = diagnosis->fabric;
    const Deadlocks *deadlocks = &diagnosis->sim->termination.deadlocks;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        if (delay->uses[port])
            add_pauses(delay, port);
        /* A stalled NIC takes in neither data nor ACKs. */
        if (fabric->ports[port].device < fabric->endpoints &&
            (delay->uses[port] || delay->uses[fabric->ports[port].peer]))
            delay->stalled =
                fmax(delay->stalled, diagnosis_stalled_seconds(diagnosis, port, traffic->span));
    }
    if (deadlocks->count && deadlocks->first.closed_at < traffic->span.to)
        delay->stalled = fmax(delay->stalled, seconds_of(deadlocks->duration));
    for (uint32_t i = traffic->first_queue_pair; i < traffic->end_queue_pair; i++)
        delay->lost += seconds_lost(diagnosis->transport, i);
    for (uint32_t i = 0; traffic->job && i < traffic->job->graph.rank_count; i++)
        delay->slow_gpu = fmax(delay->slow_gpu, seconds_of(traffic->job->graph.ranks[i].overrun));
}
