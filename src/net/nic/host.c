#include "net/nic/host.h"

#include "net/flow_control/credit.h"
#include "net/nic/go_back_n.h"
#include "net/nic/host_shortcuts.h"
#include "net/nic/nic_tx.h"
#include "net/nic/sender.h"
#include "net/nic/slow_nic.h"
#include "net/nic/transport_ops.h"

#include <stdlib.h>

enum { QUEUE_PAIRS_IN_CACHE = 1024 };

bool host_init(Host *host, Arena *arena, Transport *transport, uint32_t server,
               const ServerSettings *settings, HostClient client)
{
    uint32_t gpus = transport->routes->fabric->gpus_per_domain;
    host->nics = arena_array(arena, Nic, host->ports.count);
    host->transport = transport;
    host->planes = transport->routes->fabric->planes;
    host->prefetches = transport->count > QUEUE_PAIRS_IN_CACHE;
    host->free_message = NO_INDEX;
    host->timeout_check_at = NEVER;
    host->nvlink =
        (Nvlink){arena_array(arena, NvlinkGpu, gpus), server * gpus,
                 wire_byte_time(server_internal_rate(settings)), settings->nvlink_latency};
    host->client = client;
    for (uint32_t i = 0; i < host->ports.count && !arena->failed; i++) {
        const FabricPort *port = ports_in_fabric(&host->ports, i);
        host->nics[i] =
            (Nic){.settings = &port->settings->nic,
                  .rate = port->rate * transport->routes->fabric->planes,
                  .is_plain = host->planes == 1 && port->settings->nic.pacing == PACING_CURRENT};
        for (int priority = 0; priority < PRIORITIES; priority++)
            host->nics[i].ready[priority].first = NO_INDEX;
        slow_nic_set(host, i, false, 0, 0);
    }
    return !arena->failed && !host->ports.thread->out_of_memory;
}

void host_free(Host *host)
{
    free(host->messages.items);
    free(host->active_senders.items);
    reorder_free_all(host->free_reorder_buffers);
    ports_free(&host->ports);
}

static void wake_sender(Host *host, uint32_t queue_pair, Time now)
{
    if (sender_activate(host, queue_pair))
        nic_transmit(host, host->transport->senders[queue_pair].port, now);
}

void host_post(Host *host, uint32_t queue_pair, Bytes bytes, Time ready_at, Time now)
{
    if (messages_add(host, queue_pair, bytes, ready_at))
        wake_sender(host, queue_pair, now);
}

void host_end_write(Host *host, uint32_t queue_pair)
{
    messages_end(host, queue_pair);
}

static void on_ack(Host *host, const Packet *packet, Time now)
{
    if (unlikely((packet->flags & (PACKET_MARKED | PACKET_TCP)) == PACKET_MARKED))
        sender_on_cnp(host, packet->queue_pair, now);
    uint32_t messages = sender_on_ack(host, packet, now);
    const Sender *sender = &host->transport->senders[packet->queue_pair];
    if (sender->state == SENDER_IDLE || packet->type == PACKET_NAK)
        wake_sender(host, packet->queue_pair, now);
    if (messages)
        host->client.on_acked(host->client.state, host, packet->queue_pair, messages, now);
}

static ALWAYS_INLINE void on_data(Host *host, const Packet *packet, Time now)
{
    Receiver *receiver = &host->transport->receivers[packet->queue_pair];
    if (likely(receiver->kind == KIND_GO_BACK_N))
        go_back_n_on_data(host, receiver, packet, now);
    else
        transport_ops(receiver->kind)->on_data(host, receiver, packet, now);
}

static ALWAYS_INLINE void process_packet(Host *host, const Packet *packet, Time now)
{
    if (packet->type == PACKET_DATA)
        on_data(host, packet, now);
    else if (packet->type == PACKET_CNP)
        sender_on_cnp(host, packet->queue_pair, now);
    else
        on_ack(host, packet, now);
}

static bool is_dropped_or_queued(Host *host, const Event *event)
{
    uint32_t port = event_port(event);
    bool is_lost = ports_drop_on_link(&host->ports, event);
    if (!is_lost && host->nics[port].slow &&
        slow_nic_enqueue(host, port, event_packet(event), event->time))
        return true;
    credit_return(&host->ports, port, event_packet(event), event->time);
    return is_lost;
}

static void on_packet(void *state, const Event *event)
{
    Host *host = state;
    if (event_is_pfc(event)) {
        if (pfc_receive(&host->ports, event))
            nic_transmit(host, event_port(event), event->time);
        return;
    }
    const Packet *packet = ports_receive(&host->ports, event);
    if (!(unlikely(host->ports.slow_path) && is_dropped_or_queued(host, event)))
        process_packet(host, packet, event->time);
}

static void on_slow_nic_timer(Host *host, TimerKind kind, uint32_t port, Time now)
{
    Packet packet;
    if (kind == TIMER_NIC_RX || kind == TIMER_NIC_TX) {
        host->pending_timers--;
        host->ports.last_activity = now;
    }
    if (kind != TIMER_NIC_RX)
        slow_nic_on_timer(host, kind, port, now);
    else if (slow_nic_dequeue(host, port, now, &packet))
        process_packet(host, &packet, now);
    nic_transmit(host, port, now);
}

static void check_timeouts(Host *host, Time now)
{
    if (now != host->timeout_check_at)
        return;
    host->timeout_check_at = NEVER;
    Time earliest = NEVER;
    /* Go backwards, because a sender that fails leaves the list. */
    for (size_t i = host->active_senders.count; i--;) {
        uint32_t queue_pair = host->active_senders.items[i];
        Time deadline = host->transport->senders[queue_pair].deadline;
        if (deadline > now) {
            earliest = min_i64(earliest, deadline);
        } else {
            sender_on_timeout(host, queue_pair, now);
            wake_sender(host, queue_pair, now);
        }
    }
    sender_arm_timeout(host, earliest);
}

static void on_timer(void *state, Time now, uint32_t key)
{
    Host *host = state;
    uint32_t index = timer_index(key);
    switch (timer_kind(key)) {
    case TIMER_PORT_FREE:
        nic_transmit(host, index, now);
        break;
    case TIMER_PACE:
        if (host->transport->senders[index].state == SENDER_PACING &&
            host->transport->senders[index].wake_at == now)
            wake_sender(host, index, now);
        break;
    case TIMER_PAUSE_EXPIRY:
        if (pfc_on_expiry(&host->ports, index, now))
            nic_transmit(host, index / PRIORITIES, now);
        break;
    case TIMER_ACK_TIMEOUT:
        check_timeouts(host, now);
        break;
    case TIMER_CNP:
        receiver_on_cnp_timer(host, index, now);
        break;
    case TIMER_NIC_RX:
    case TIMER_NIC_TX:
    case TIMER_STALL:
    case TIMER_PAUSE_REFRESH:
        on_slow_nic_timer(host, timer_kind(key), index, now);
        break;
    default:
        host->pending_timers -= timer_keeps_run_alive(timer_kind(key));
        if (timer_keeps_run_alive(timer_kind(key)))
            host->ports.last_activity = now;
        host->client.on_timer(host->client.state, host, key, now);
    }
}

static void prefetch_ports(const void *state, uint32_t events)
{
    const Host *host = state;
    if (ports_are_busy(&host->ports, events)) {
        ports_prefetch(&host->ports);
        prefetch_items(host->nics, host->ports.count);
    }
}

/* A server has far more queue pairs than stay in cache, so prefetch the end that this packet is
 * for. */
static ALWAYS_INLINE void prefetch_queue_pair(const void *state, Event *event)
{
    const Transport *transport = ((const Host *)state)->transport;
    const Packet *packet = event_packet(event);
    if (unlikely(event_is_pfc(event)))
        return;
    const char *sender = (const char *)&transport->senders[packet->queue_pair],
               *receiver = (const char *)&transport->receivers[packet->queue_pair];
    size_t step = packet->type == PACKET_DATA ? 0 : CACHE_LINE;
    const char *end = step ? sender : receiver;
    prefetch(end);
    prefetch(end + step);
    prefetch(end + 2 * step);
}

static ALWAYS_INLINE void leave_event(const void *state, Event *event)
{
    (void)state;
    (void)event;
}

static void list_events(const void *state, ThreadContext *thread)
{
    if (!((const Host *)state)->prefetches)
        thread_list_events(thread, leave_event, state);
    else
        thread_list_events(thread, prefetch_queue_pair, state);
}

/* With up to this many messages for each event, prefetching them all costs less than missing the
 * few that are needed. */
enum { MESSAGES_PER_EVENT = 4 };

/* Prefetches the messages, and the jobs' connections, that this window's events will touch. */
static void prefetch_for_window(const Host *host, const EventList *list)
{
    const Transport *transport = host->transport;
    PrefetchHints hints;
    hints.queue_pair_count = hints.timer_count = 0;
    for (size_t i = 0; host->client.prefetch && i < list->packets.count; i++) {
        const Event *event = list->arrivals.items[i];
        const Packet *packet = event_packet(event);
        if (unlikely(event_is_pfc(event)))
            continue;
        hints.queue_pairs[hints.queue_pair_count] = packet->queue_pair;
        hints.queue_pair_count +=
            (packet->flags & PACKET_LAST) & (hints.queue_pair_count + 1 < MAX_PREFETCH_HINTS);
    }
    for (size_t i = 0; i < list->others.count && hints.timer_count < MAX_PREFETCH_HINTS; i++) {
        const Event *event = list->others.items[i];
        if (event->key >= EVENT_PACKET || event->time >= host->ports.thread->window_end)
            continue;
        if (timer_kind(event->key) == TIMER_PACE)
            prefetch_items(&transport->senders[timer_index(event->key)], 1);
        else if (timer_kind(event->key) == TIMER_NVLINK)
            hints.timers[hints.timer_count++] = event->key;
    }
    if (host->messages.count <= MESSAGES_PER_EVENT * list->packets.count)
        prefetch_items(host->messages.items, host->messages.count);
    if (host->client.prefetch && (hints.queue_pair_count || hints.timer_count))
        host->client.prefetch(host->client.state, &hints);
}

static void run_window(void *state, ThreadContext *thread)
{
    Host *host = state;
    host->ports.thread = thread;
    if (thread->events.packets.count + thread->events.others.count > 2 && host->prefetches)
        prefetch_for_window(host, &thread->events);
    /* A host enters the slow path only between windows. */
    if (host->ports.slow_path)
        thread_dispatch_events(thread, host, on_packet, on_timer);
    else
        host_shortcuts_run_window(host, thread, &host_handlers);
}

const NodeHandlers host_handlers = {prefetch_queue_pair, on_packet,  on_timer,
                                    list_events,         run_window, prefetch_ports};

void host_update_port(Host *host, uint32_t port, Time now)
{
    pfc_end_invalid_pauses(&host->ports, port, now);
    if (host->nics[port].slow)
        slow_nic_update_pfc(host, port, now);
    nic_transmit(host, port, now);
}
