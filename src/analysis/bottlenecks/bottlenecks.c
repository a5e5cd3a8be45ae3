#include "analysis/bottlenecks/bottlenecks.h"

#include "net/link/path_bdp.h"
#include "net/transport/queue_pair_view.h"

/* A change of less than this share is rounding, or an accident of headers. */
#define NEGLIGIBLE 0.005

bool bottlenecks_init(Bottlenecks *bottlenecks, const NetworkView *view, Arena *arena)
{
    *bottlenecks = (Bottlenecks){view, arena};
    return loads_init(&bottlenecks->own.by_queue_pair, arena, view->transport->count) &&
           loads_init(&bottlenecks->others.by_queue_pair, arena, view->transport->count);
}

Loads *bottlenecks_reset(RoutedLoads *loads)
{
    loads_clear(&loads->by_queue_pair);
    loads->is_routed = 0;
    return &loads->by_queue_pair;
}

static PathMetrics measure_path(const NetworkView *view, uint32_t queue_pair)
{
    const Transport *transport = view->transport;
    const Sender *sender = &transport->senders[queue_pair];
    return path_measure(transport->routes,
                        network_view_first_port(view, transport->routes, queue_pair, false),
                        sender->to, transport_hash_key(transport, queue_pair, false), sender->mtu);
}

/* An ACK is asked for only with every `ack_every`th packet, so the first of those waits for the
 * rest. */
WindowLimit bottlenecks_window_of(const NetworkView *view, uint32_t queue_pair)
{
    const Transport *transport = view->transport;
    const Sender *sender = &transport->senders[queue_pair];
    if (!queue_pair_view(transport, queue_pair).fixed_window)
        return (WindowLimit){0, INFINITY};
    uint32_t port = transport_data_port(transport, queue_pair);
    PathMetrics path = measure_path(view, queue_pair);
    double frame = (double)write_wire_bytes(&transport->framing, sender->mtu, sender->mtu),
           packets = (double)divide_up(sender->window, sender->mtu),
           per_ack = fmin(packets, (double)view->fabric->ports[port].settings->nic.ack_every),
           round_trip = seconds_of(path.base_rtt) + seconds_at((per_ack - 1) * frame, path.slowest);
    return (WindowLimit){round_trip, 8 * packets * frame / round_trip, path.slowest};
}

Bytes bottlenecks_full_window(const NetworkView *view, uint32_t queue_pair)
{
    PathMetrics path = measure_path(view, queue_pair);
    const FabricPort *port = &view->fabric->ports[transport_data_port(view->transport, queue_pair)];
    return path_bdp(path) +
           port->settings->nic.ack_every * view->transport->senders[queue_pair].mtu;
}

void bottlenecks_prepare(Bottlenecks *bottlenecks, double floor, double others_share)
{
    const Loads *own = &bottlenecks->own.by_queue_pair;
    bottlenecks->floor = floor;
    bottlenecks->others_share = others_share;
    bottlenecks->window_seconds = 0;
    bottlenecks->window_queue_pair = NO_INDEX;
    for (size_t i = 0; i < own->loaded.count; i++) {
        uint32_t queue_pair = own->loaded.items[i];
        double seconds =
            8 * own->bytes[queue_pair] / bottlenecks_window_of(bottlenecks->view, queue_pair).rate;
        if (seconds > bottlenecks->window_seconds) {
            bottlenecks->window_seconds = seconds;
            bottlenecks->window_queue_pair = queue_pair;
        }
    }
}

static bool has(CauseSet set, Cause cause)
{
    return set & CAUSE_BIT(cause);
}

/* Leaves out the changes that would move no path, so that their loads are not worked out again. */
static unsigned path_changes(const NetworkView *view, CauseSet removed)
{
    const Transport *transport = view->transport;
    bool spreads = has(removed, CAUSE_COLLISION) && !has(removed, CAUSE_OVERSUBSCRIPTION) &&
                   (!transport->sprays || view->fabric->carries_tcp);
    return (has(removed, CAUSE_LINK_DOWN) && view->has_down_links ? PATHS_NO_LINK_DOWN : 0) |
           (spreads ? PATHS_SPREAD : 0) |
           (has(removed, CAUSE_SLOW_LINK) && view->has_slow_links && (spreads || transport->sprays)
                ? PATHS_NO_SLOW_LINK
                : 0);
}

const Loads *bottlenecks_loads(Bottlenecks *bottlenecks, RoutedLoads *loads, CauseSet removed)
{
    unsigned changes = path_changes(bottlenecks->view, removed);
    Loads *by_port = &loads->by_port[changes];
    if (loads->is_routed >> changes & 1)
        return by_port;
    if (!by_port->bytes &&
        !loads_init(by_port, bottlenecks->arena, bottlenecks->view->fabric->port_count)) {
        *by_port = (Loads){0};
        return by_port;
    }
    loads_clear(by_port);
    bottlenecks->arena->failed |=
        !port_loads_route(bottlenecks->view, &loads->by_queue_pair, changes, by_port);
    loads->is_routed |= 1U << changes;
    return by_port;
}

double bottlenecks_bytes(Bottlenecks *bottlenecks, CauseSet removed, uint32_t port)
{
    PortPlace place = port_place(bottlenecks->view->fabric, port);
    const Loads *own = bottlenecks_loads(bottlenecks, &bottlenecks->own, removed),
                *others = bottlenecks_loads(bottlenecks, &bottlenecks->others, removed);
    if (!own->bytes || !others->bytes)
        return 0;
    bool is_alone = place != PORT_BETWEEN_SWITCHES &&
                    has(removed, place == PORT_OF_SENDER ? CAUSE_SHARED_NIC : CAUSE_INCAST);
    return own->bytes[port] + (is_alone ? 0 : bottlenecks->others_share * others->bytes[port]);
}

static double rate_of(const NetworkView *view, CauseSet removed, uint32_t port)
{
    PortFaults faults = view->faults[port];
    Rate rate = network_view_healthy_usable_rate(view, port);
    if (faults.link_rate && !has(removed, CAUSE_SLOW_LINK))
        rate = min_i64(rate, faults.link_rate);
    if (faults.nic_rate && !has(removed, CAUSE_SLOW_NIC))
        rate = min_i64(rate, faults.nic_rate);
    double frame = (double)(view->sim->network.rules.largest_frame + view->fabric->framing.gap);
    return (double)rate * frame / (frame + (double)fabric_overlay_on(view->fabric, port));
}

/* The seconds that the links of a NIC would need in the direction of `port`, if evenly used. */
static double bond_seconds(Bottlenecks *bottlenecks, CauseSet removed, uint32_t port)
{
    const NetworkView *view = bottlenecks->view;
    uint32_t lower = port_at_lower_end(view->fabric, port);
    const Device *nic = &view->fabric->devices[view->fabric->ports[lower].device];
    double bytes = 0, rate = 0;
    for (uint32_t link = nic->first_port; link < nic->first_port + nic->port_count; link++) {
        uint32_t each = lower == port ? link : view->fabric->ports[link].peer;
        bytes += bottlenecks_bytes(bottlenecks, removed, each);
        if (each == port || has(removed, CAUSE_LINK_DOWN) || !view->routes->is_down[each])
            rate += rate_of(view, removed, each);
    }
    return 8 * bytes / rate;
}

double bottlenecks_seconds(Bottlenecks *bottlenecks, CauseSet removed, uint32_t port)
{
    bool is_between_switches = port_place(bottlenecks->view->fabric, port) == PORT_BETWEEN_SWITCHES;
    if (is_between_switches && has(removed, CAUSE_OVERSUBSCRIPTION))
        return 0;
    if (!is_between_switches && has(removed, CAUSE_BOND))
        return bond_seconds(bottlenecks, removed, port);
    return 8 * bottlenecks_bytes(bottlenecks, removed, port) /
           rate_of(bottlenecks->view, removed, port);
}

Limit bottlenecks_limit(Bottlenecks *bottlenecks, CauseSet removed)
{
    const Loads *own = bottlenecks_loads(bottlenecks, &bottlenecks->own, removed);
    Limit limit = {
        fmax(bottlenecks->floor, has(removed, CAUSE_WINDOW) ? 0 : bottlenecks->window_seconds),
        NO_PORT};
    for (size_t i = 0; i < own->loaded.count; i++) {
        double seconds = bottlenecks_seconds(bottlenecks, removed, own->loaded.items[i]);
        if (seconds > limit.seconds)
            limit = (Limit){seconds, own->loaded.items[i]};
    }
    return limit;
}

/* Returns the first cause whose removal loosens the limit, or CAUSES if several set it together. */
static Cause cause_that_gains(Bottlenecks *bottlenecks, CauseSet removed, Limit limit)
{
    bool is_between_switches =
        limit.port != NO_PORT &&
        port_place(bottlenecks->view->fabric, limit.port) == PORT_BETWEEN_SWITCHES;
    for (Cause cause = 0; cause < CAUSES; cause++)
        if (!has(removed, cause) && (cause != CAUSE_COLLISION || is_between_switches) &&
            bottlenecks_limit(bottlenecks, removed | CAUSE_BIT(cause)).seconds <
                (1 - NEGLIGIBLE) * limit.seconds)
            return cause;
    return CAUSES;
}

/* Of causes that set a limit together, the last to go gets the whole gain. So the faulty parts go
 * last, and other traffic at the NICs goes after the links between switches. */
static Cause cause_to_set_aside(CauseSet removed)
{
    Cause cause = CAUSE_COLLISION;
    while (has(removed, cause))
        cause = (cause + 1) % CAUSES;
    return cause;
}

static Cause cause_that_hides(Bottlenecks *bottlenecks, Gain gain, double tightest)
{
    double half = (gain.before.seconds - gain.after) / 2;
    if (!gain.removed ||
        tightest - bottlenecks_limit(bottlenecks, CAUSE_BIT(gain.cause)).seconds >= half)
        return CAUSES;
    Cause tightest_other = CAUSES;
    double longest = 0;
    FOR_EACH_BIT(other, gain.removed) {
        double seconds = bottlenecks_limit(bottlenecks, (gain.removed | CAUSE_BIT(gain.cause)) &
                                                            ~CAUSE_BIT(other))
                             .seconds;
        tightest_other = seconds > longest ? other : tightest_other;
        longest = fmax(longest, seconds);
    }
    return tightest_other;
}

size_t bottlenecks_remove_causes(Bottlenecks *bottlenecks, Gain gains[CAUSES])
{
    Limit limit = bottlenecks_limit(bottlenecks, 0);
    double tightest = limit.seconds, least = bottlenecks_limit(bottlenecks, ALL_CAUSES).seconds;
    size_t count = 0;
    for (CauseSet removed = 0; removed != ALL_CAUSES && (1 - NEGLIGIBLE) * limit.seconds > least;) {
        Cause cause = cause_that_gains(bottlenecks, removed, limit);
        cause = cause == CAUSES ? cause_to_set_aside(removed) : cause;
        Limit after = bottlenecks_limit(bottlenecks, removed | CAUSE_BIT(cause));
        Gain gain = {cause, removed, limit, after.seconds};
        gain.hidden_by = cause_that_hides(bottlenecks, gain, tightest);
        /* The senders of an incast also meet on their way, and cease to when it is cured. */
        if (gain.hidden_by != CAUSES && cause >= CAUSE_COLLISION && count &&
            gains[count - 1].cause == CAUSE_INCAST)
            gains[count - 1].after = fmin(after.seconds, limit.seconds);
        else if (after.seconds < (1 - NEGLIGIBLE) * limit.seconds)
            gains[count++] = gain;
        removed |= CAUSE_BIT(cause);
        /* Other routes may be no better, and what they lose is not another cause's to gain. */
        limit = (Limit){fmin(after.seconds, limit.seconds), after.port};
    }
    return count;
}
