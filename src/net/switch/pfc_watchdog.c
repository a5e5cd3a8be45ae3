#include "net/switch/pfc_watchdog.h"

#include "net/switch/pfc_ingress.h"

static const WatchdogSettings *settings_of(const Switch *sw, uint32_t port)
{
    return &ports_in_fabric(&sw->ports, port)->settings->pfc.watchdog;
}

Time watchdog_trip_time(const Switch *sw, uint32_t port, unsigned priority)
{
    const QueueWatchdog *watchdog = sw->watchdogs[priority] ? &sw->watchdogs[priority][port] : NULL;
    if (!watchdog || watchdog->armed_at == NEVER || watchdog->is_tripped ||
        !(sw->ports.port[port].paused >> priority & 1))
        return NEVER;
    return max_i64(sw->ports.tx_state[priority][port].paused_since, watchdog->armed_at) +
           settings_of(sw, port)->detect;
}

static Time next_transition_time(const Switch *sw, uint32_t port, unsigned priority, Time now)
{
    const QueueWatchdog *watchdog = &sw->watchdogs[priority][port];
    if (!watchdog->is_tripped)
        return watchdog_trip_time(sw, port, priority);
    Time xoff_until = sw->ports.tx_state[priority][port].paused_until;
    return watchdog->armed_at == NEVER ? now
           : xoff_until == NEVER       ? NEVER
                                       : xoff_until + settings_of(sw, port)->restore;
}

static void flush(Switch *sw, TxQueueRef tx, Time now)
{
    tx.port->backlog &= ~(1U << tx.priority);
    while (tx.queue->packets.count) {
        const Packet *packet = packet_queue_pop(&tx.queue->packets);
        gauge_remove(&sw->egress[tx.priority][tx.index].gauge, now, packet->bytes);
        ports_drop(&sw->ports, tx.index, packet, DROP_WATCHDOG, now);
        pfc_ingress_release(sw, packet->port, tx.priority, packet->bytes, now);
    }
}

/* Applies the configured action while the watchdog is tripped, and undoes it otherwise. True if the
 * queue has resumed. */
static bool apply_action(Switch *sw, uint32_t port, unsigned priority, Time now)
{
    QueueWatchdog *watchdog = &sw->watchdogs[priority][port];
    int action = watchdog->is_tripped ? settings_of(sw, port)->action : WATCHDOG_ALERT;
    sw->ports.tx_state[priority][port].ignores_pauses = action != WATCHDOG_ALERT;
    watchdog->discards = action == WATCHDOG_DROP;
    if (watchdog->discards)
        flush(sw, ports_tx_queue(&sw->ports, port, priority), now);
    return action != WATCHDOG_ALERT && pfc_end_pause(&sw->ports, port, priority, now);
}

bool watchdog_update(Switch *sw, uint32_t port, unsigned priority, Time now)
{
    if (!sw->watchdogs[priority])
        return false;
    QueueWatchdog *watchdog = &sw->watchdogs[priority][port];
    watchdog->armed_at =
        settings_of(sw, port)->detect == UNSET ? NEVER : min_i64(watchdog->armed_at, now);
    if (watchdog->timer_at <= now)
        watchdog->timer_at = NEVER;
    if (next_transition_time(sw, port, priority, now) <= now) {
        Counters *counters = ports_counters(&sw->ports, port, priority);
        watchdog->is_tripped = !watchdog->is_tripped;
        if (!counters->watchdog_trips)
            watchdog->first_trip = now;
        ++*(watchdog->is_tripped ? &counters->watchdog_trips : &counters->watchdog_restores);
        sw->ports.last_activity = now;
    }
    bool has_resumed = apply_action(sw, port, priority, now);
    Time next = max_i64(next_transition_time(sw, port, priority, now), now + 1);
    if (next < watchdog->timer_at) {
        watchdog->timer_at = next;
        ports_set_timer(&sw->ports, next, TIMER_WATCHDOG, tx_queue_index(port, priority));
    }
    return has_resumed;
}
