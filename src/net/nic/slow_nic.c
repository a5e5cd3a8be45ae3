#include "net/nic/slow_nic.h"

#include "net/flow_control/credit.h"

/* The buffer's thresholds are estimates. They are multiples of `xon`, which is the data that covers
 * the time for an XON to take effect. */
enum { XOFF = 2, LOSSLESS_LIMIT = 6, LOSSY_LIMIT = 2 };
#define MIN_XON (64 * KIB)

static PriorityMask pausable_priorities(const Host *host, uint32_t port)
{
    return ports_in_fabric(&host->ports, port)->settings->pfc.priorities &
           host->ports.config->in_use & ~host->ports.port[port].credit_based;
}

static bool wants_xoff(const Host *host, uint32_t port, unsigned priority)
{
    const SlowNic *nic = host->nics[port].slow;
    bool is_xoff = host->ports.port[port].xoff_asserted >> priority & 1;
    return pausable_priorities(host, port) >> priority & 1 && !nic->stall_timed_out &&
           (nic->is_stalled || nic->buffered[priority] > (is_xoff ? 1 : XOFF) * nic->xon);
}

static void update_pfc(Host *host, uint32_t port, unsigned priority, bool is_refresh, Time now)
{
    Ports *ports = &host->ports;
    SlowNic *nic = host->nics[port].slow;
    bool is_xoff = ports->port[port].xoff_asserted >> priority & 1,
         wants = wants_xoff(host, port, priority);
    if (!wants && is_xoff)
        pfc_send_xon(ports, port, priority, now);
    if (!wants || (is_xoff && !is_refresh))
        return;
    pfc_send_xoff(ports, port, priority, (PauseCause){ports->first + port, ports->first + port},
                  now);
    Time refresh_at = pfc_refresh_time(ports, port, now);
    if (!nic->has_refresh_timer && refresh_at != NEVER) {
        ports_set_timer(ports, refresh_at, TIMER_PAUSE_REFRESH, port);
        nic->has_refresh_timer = true;
    }
}

void slow_nic_update_pfc(Host *host, uint32_t port, Time now)
{
    FOR_EACH_BIT(priority, host->ports.config->in_use)
        update_pfc(host, port, priority, true, now);
}

static void arm_timer(Host *host, bool *is_set, Time time, TimerKind kind, uint32_t port)
{
    if (!*is_set)
        host_set_timer(host, time, kind, port);
    *is_set = true;
}

static void arm_rx_timer(Host *host, uint32_t port, Time now)
{
    SlowNic *nic = host->nics[port].slow;
    if (nic->queue.count && !nic->is_stalled)
        arm_timer(host, &nic->has_rx_timer, max_i64(nic->rx_ready_at, now), TIMER_NIC_RX, port);
}

static SlowNic *create(Host *host, uint32_t port)
{
    SlowNic *nic = arena_array(&host->ports.thread->block_pool.arena, SlowNic, 1);
    if (!nic) {
        host->ports.thread->out_of_memory = true;
        return NULL;
    }
    const FabricPort *link = ports_in_fabric(&host->ports, port);
    const DeviceSettings *far = host->ports.config->fabric->ports[link->peer].settings;
    Time loop = 2 * link->delay + far->pfc.response_time + link->settings->nic.latency;
    nic->normal_byte_time = wire_byte_time(link->host_rate);
    nic->xon = max_i64(MIN_XON, bytes_in(loop, link->rate));
    nic->stalls = (NicStalls){.first_stall = NEVER, .timed_out_at = NEVER};
    host->ports.slow_path = true;
    return host->nics[port].slow = nic;
}

NicStalls slow_nic_stalls(const SlowNic *nic, Time now)
{
    NicStalls stalls = nic->stalls;
    stalls.stalled += nic->is_stalled ? max_i64(now - stalls.stalled_since, 0) : 0;
    return stalls;
}

void slow_nic_set(Host *host, uint32_t port, bool is_stalled, Rate rate, Time now)
{
    SlowNic *nic = host->nics[port].slow;
    const FabricPort *link = ports_in_fabric(&host->ports, port);
    rate = rate ? min_i64(rate, link->host_rate) : link->host_rate;
    if (!nic && (!(is_stalled || rate < link->rate) || !(nic = create(host, port))))
        return;
    nic->byte_time = rate < link->rate ? wire_byte_time(rate) : 0;
    nic->slow_rate = rate < link->host_rate ? rate : 0;
    if (is_stalled == nic->is_stalled)
        return;
    nic->stalls = slow_nic_stalls(nic, now);
    nic->is_stalled = is_stalled;
    nic->stall_timed_out = false;
    if (is_stalled) {
        nic->stalls.count++;
        nic->stalls.stalled_since = now;
        nic->stalls.first_stall = min_i64(nic->stalls.first_stall, now);
        Time timeout = host->nics[port].settings->stall_timeout;
        if (timeout != UNSET)
            ports_set_timer(&host->ports, now + timeout, TIMER_STALL, port);
    }
    arm_rx_timer(host, port, now);
}

/* How long the host takes over a packet. */
static Time host_time(const Host *host, uint32_t port, Bytes frame_bytes)
{
    const SlowNic *nic = host->nics[port].slow;
    return wire_time(nic->slow_rate ? nic->byte_time : nic->normal_byte_time,
                     frame_bytes + host->ports.port[port].gap);
}

bool slow_nic_enqueue(Host *host, uint32_t port, const Packet *packet, Time now)
{
    SlowNic *nic = host->nics[port].slow;
    if (!nic->is_stalled && !nic->byte_time && !nic->queue.count)
        return false;
    bool is_lossless = pausable_priorities(host, port) >> packet->priority & 1;
    bool is_full =
        !credit_is_used(&host->ports, port, packet->priority) &&
        nic->buffered[packet->priority] > (is_lossless ? LOSSLESS_LIMIT : LOSSY_LIMIT) * nic->xon;
    if (nic->stall_timed_out || is_full) {
        ports_drop(&host->ports, port, packet, DROP_NIC_FULL, now);
        credit_return(&host->ports, port, packet, now);
        return true;
    }
    if (packet_queue_is_full(&nic->queue) &&
        !packet_queue_grow(&nic->queue, &host->ports.thread->block_pool)) {
        host->ports.thread->out_of_memory = true;
        return true;
    }
    *packet_queue_push(&nic->queue) = *packet;
    nic->buffered[packet->priority] += packet->bytes;
    update_pfc(host, port, packet->priority, false, now);
    arm_rx_timer(host, port, now);
    return true;
}

bool slow_nic_dequeue(Host *host, uint32_t port, Time now, Packet *packet)
{
    SlowNic *nic = host->nics[port].slow;
    nic->has_rx_timer = false;
    if (nic->is_stalled || !nic->queue.count)
        return false;
    *packet = *packet_queue_pop(&nic->queue);
    nic->buffered[packet->priority] -= packet->bytes;
    credit_return(&host->ports, port, packet, now);
    nic->rx_ready_at = now + host_time(host, port, packet->bytes);
    update_pfc(host, port, packet->priority, false, now);
    arm_rx_timer(host, port, now);
    return true;
}

bool slow_nic_delays_tx(Host *host, uint32_t port, Time now)
{
    SlowNic *nic = host->nics[port].slow;
    if (now < nic->tx_ready_at)
        arm_timer(host, &nic->has_tx_timer, nic->tx_ready_at, TIMER_NIC_TX, port);
    return now < nic->tx_ready_at;
}

void slow_nic_on_sent(Host *host, uint32_t port, Bytes frame_bytes, Time now)
{
    SlowNic *nic = host->nics[port].slow;
    nic->tx_ready_at = now + host_time(host, port, frame_bytes);
}

/* Under credit-based flow control, only freeing the buffer lets the switch send again. */
static void discard_buffered(Host *host, uint32_t port, Time now)
{
    SlowNic *nic = host->nics[port].slow;
    while (nic->queue.count) {
        const Packet *packet = packet_queue_pop(&nic->queue);
        nic->buffered[packet->priority] -= packet->bytes;
        ports_drop(&host->ports, port, packet, DROP_NIC_FULL, now);
        credit_return(&host->ports, port, packet, now);
    }
}

void slow_nic_on_timer(Host *host, TimerKind kind, uint32_t port, Time now)
{
    SlowNic *nic = host->nics[port].slow;
    if (kind == TIMER_NIC_TX) {
        nic->has_tx_timer = false;
        FOR_EACH_BIT(priority, host->ports.config->traffic)
            host->ports.port[port].backlog |=
                (unsigned)(host->nics[port].ready[priority].first != NO_INDEX) << priority;
        return;
    }
    if (kind == TIMER_PAUSE_REFRESH) {
        nic->has_refresh_timer = false;
    } else if (nic->is_stalled &&
               now == nic->stalls.stalled_since + host->nics[port].settings->stall_timeout) {
        nic->stall_timed_out = true;
        nic->stalls.timed_out_at = min_i64(nic->stalls.timed_out_at, now);
        if (host->ports.port[port].credit_based)
            discard_buffered(host, port, now);
    }
    slow_nic_update_pfc(host, port, now);
}
