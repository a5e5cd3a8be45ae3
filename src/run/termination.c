#include "run/termination.h"

#include "net/nic/slow_nic.h"
#include "net/switch/pfc_ingress.h"
#include "net/switch/pfc_watchdog.h"
#include "run/blocked_paths.h"

#include <stdlib.h>

void termination_init(Termination *termination, const Network *network, const Workload *workload,
                      const FaultInjector *injector, const Settings *settings)
{
    *termination = (Termination){network,
                                 workload,
                                 injector,
                                 topology_may_cycle(injector->topology, &settings->topology),
                                 settings->stop_when_stuck,
                                 .limit = settings->stop == UNSET ? LAST_TIME : settings->stop};
    termination_schedule_check(termination, 0);
}

void termination_free(Termination *termination)
{
    arena_free(&termination->deadlocks.arena);
}

/* Returns the earliest time at which a PFC watchdog will trip on a tx queue that is paused at
 * present. Also lowers `shortest_detect` to the shortest detection time of any watchdog. */
static Time next_watchdog_trip(const Network *network, Time *shortest_detect)
{
    Time next = NEVER;
    for (const Switch *sw = network->switches; sw < network->switches + network->fabric->switches;
         sw++)
        for (uint32_t port = 0; sw->has_watchdog && port < sw->ports.count; port++) {
            Time detect = ports_in_fabric(&sw->ports, port)->settings->pfc.watchdog.detect;
            *shortest_detect = min_i64(*shortest_detect, detect == UNSET ? NEVER : detect);
            FOR_EACH_BIT(priority, sw->ports.port[port].paused)
                next = min_i64(next, watchdog_trip_time(sw, port, priority));
        }
    return next;
}

void termination_schedule_check(Termination *termination, Time now)
{
    /* The checks grow further apart, so an idle hour costs no more than a busy millisecond. */
    Time first = termination->workload->first_start;
    Time next = max_i64(now, first) + max_i64(50 * MICROSECOND, (now - first) / 16);
    /* A deadlock must be detected before a watchdog breaks it, so a check precedes each trip. */
    Time detect = NEVER, trip = termination->may_deadlock
                                    ? next_watchdog_trip(termination->network, &detect)
                                    : NEVER;
    Time next_event = engine_next_time(&termination->network->engine);
    if (detect != NEVER && next_event != NEVER)
        next = min_i64(next, min_i64(max_i64(trip, now + 1), next_event + detect));
    termination->next_check = min_i64(next, termination->limit);
}

static bool has_stall_timer(const Host *host)
{
    for (uint32_t port = 0; host->ports.slow_path && port < host->ports.count; port++) {
        const Nic *nic = &host->nics[port];
        if (nic->slow && nic->slow->is_stalled && !nic->slow->stall_timed_out &&
            nic->settings->stall_timeout != UNSET)
            return true;
    }
    return false;
}

/* Returns true if no frame is in flight or about to be sent, apart from refreshes of XOFF. */
static bool is_idle(const Network *network)
{
    int64_t in_flight = 0;
    for (uint32_t node = 0; node < network_node_count(network); node++)
        in_flight += network_ports(network, node)->frames_in_flight;
    if (in_flight)
        return false;
    for (uint32_t node = 0; node < network_node_count(network); node++)
        if (ports_have_work(network_ports(network, node)))
            return false;
    for (uint32_t i = 0; i < network->fabric->switches; i++)
        if (pfc_ingress_xon_is_coming(&network->switches[i]))
            return false;
    return true;
}

/* Returns true if one of the host's timers will yet send traffic. A retransmission that could only
 * queue behind stuck packets does not count, because waiting for all the retries would take
 * seconds. */
static bool will_send(const Network *network, const Host *host, const PriorityMask *paused)
{
    const Transport *transport = host->transport;
    for (size_t i = 0; i < host->active_senders.count; i++) {
        uint32_t queue_pair = host->active_senders.items[i];
        const Sender *sender = &transport->senders[queue_pair];
        if (paused[host->ports.first + sender->port] >> sender->priority & 1)
            continue;
        bool has_arrived =
            transport->receivers[queue_pair].expected_psn == sender->first_unsent_psn;
        if (sender->state == SENDER_PACING ||
            (sender->deadline != NEVER &&
             !blocked_paths_stop_data(network, transport, queue_pair, paused) &&
             !(has_arrived && blocked_paths_stop_acks(network, transport, queue_pair, paused))))
            return true;
    }
    return host->pending_timers > 0;
}

/* Returns true if a timer or a scheduled injection may yet move traffic in an idle network. */
static bool may_make_progress(const Termination *termination, Time now, PriorityMask *paused)
{
    const Network *network = termination->network;
    Time detect = NEVER;
    bool is_unfinished = !workload_is_finished(termination->workload);
    if (is_unfinished && (now <= max_i64(termination->injector->last_unblocking,
                                         termination->injector->last_stall_end) ||
                          next_watchdog_trip(network, &detect) != NEVER))
        return true;
    for (uint32_t node = 0; node < network_node_count(network); node++) {
        const Ports *ports = network_ports(network, node);
        for (uint32_t port = 0; port < ports->count; port++)
            paused[ports->first + port] = ports->port[port].paused;
    }
    for (const Host *host = network->hosts; host < network->hosts + network->fabric->hosts; host++)
        if (will_send(network, host, paused) || (is_unfinished && has_stall_timer(host)))
            return true;
    return false;
}

static Outcome outcome_of(const Termination *termination, bool is_quiescent)
{
    const Transport *transport = &termination->workload->transport;
    if (workload_is_finished(termination->workload))
        return OUTCOME_COMPLETED;
    if (is_quiescent && termination->deadlocks.is_active)
        return OUTCOME_DEADLOCK;
    for (uint32_t i = 0; i < transport->count; i++)
        if (transport->senders[i].state == SENDER_FAILED)
            return OUTCOME_FAILED;
    return is_quiescent ? OUTCOME_STALLED : OUTCOME_TIME_LIMIT;
}

/* Returns the last time at which a frame arrived or the traffic made any other progress. */
static Time last_activity(const Network *network)
{
    Time last = 0;
    for (uint32_t node = 0; node < network_node_count(network); node++)
        last = max_i64(last, network_ports(network, node)->last_activity);
    return last;
}

bool termination_check(Termination *termination, Time now)
{
    const Network *network = termination->network;
    bool is_network_idle = is_idle(network), is_quiescent = false;
    if (termination->may_deadlock &&
        !deadlock_detect(&termination->deadlocks, network, now, is_network_idle))
        return false;
    if (is_network_idle) {
        PriorityMask *paused = calloc(network->fabric->port_count, sizeof *paused);
        if (!paused)
            return false;
        is_quiescent = !may_make_progress(termination, now, paused);
        free(paused);
    }
    bool is_deadlocked = now > termination->injector->last_unblocking &&
                         deadlock_prevents_delivery(&termination->deadlocks, network,
                                                    &termination->workload->transport);
    if (!is_deadlocked && !is_quiescent && now != termination->limit)
        return true;
    termination->outcome = outcome_of(termination, is_deadlocked || is_quiescent);
    bool is_stuck =
        termination->outcome == OUTCOME_DEADLOCK || termination->outcome == OUTCOME_STALLED;
    termination->has_ended = termination->ends_when_stuck || !is_stuck || now == termination->limit;
    /* In a stuck run the pauses never end, so their durations are counted up to `now`. */
    termination->end = !is_quiescent || is_stuck ? now : last_activity(network);
    return true;
}
