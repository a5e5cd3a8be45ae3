#include "config/topology/port_settings.h"

#include "config/scenario/overrides.h"
#include "config/topology/longest_rtt.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Cisco's ECN thresholds for 400G, 950 KB and 3000 KB, expressed as transmission time so that they
 * scale with the link rate. */
#define DEFAULT_KMIN_TIME (19 * MICROSECOND)
#define DEFAULT_KMAX_TIME (60 * MICROSECOND)

/* What one override matches. */
typedef struct OverrideMatch {
    uint32_t *devices; /* the devices that the override names */
    uint32_t peer;
    bool has_nic_port, has_switch_port;
} OverrideMatch;

typedef struct PortAssignment {
    Fabric *fabric;
    Arena *arena;
    const Scenario *scenario;
    OverrideMatch *matches; /* one for each override */
    Time auto_ack_timeout;
    Bytes frame;       /* a full one */
    double bdp_frames; /* whole frames that a NIC sends in the longest round trip */
    bool chooses_ports, chooses_priorities; /* some override does */
    DeviceMask on_every_switch_port, on_every_nic_port;
    Error *error;
} Assignment;

/* The time that SONiC's headroom formula allows a peer to obey a PFC pause frame. It is given for
 * each rate in pause quanta, of 512 bit times each. Any other rate uses the time of the next higher
 * rate, or of the highest. */
static Time standard_response_time(Rate rate)
{
    static const struct {
        Rate rate;
        int64_t quanta;
    } allowances[] = {{GBPS / 10, 1},    {GBPS, 2},        {10 * GBPS, 67},   {25 * GBPS, 80},
                      {40 * GBPS, 118},  {50 * GBPS, 147}, {100 * GBPS, 394}, {200 * GBPS, 453},
                      {400 * GBPS, 905}, {800 * GBPS, 905}};
    size_t row = 0;
    while (row + 1 < COUNT_OF(allowances) && allowances[row].rate < rate)
        row++;
    return allowances[row].quanta * 512 * SECOND / allowances[row].rate;
}

/* Returns the largest RoCE MTU, from 256 to 4096, that leaves room in the Ethernet MTU for any RoCE
 * header. */
static Bytes roce_mtu(Bytes ethernet_mtu)
{
    Bytes mtu = 4096;
    while (mtu > 256 && mtu > ethernet_mtu - 96)
        mtu /= 2;
    return mtu;
}

static bool find_named_nodes(Assignment *assignment)
{
    const Settings *settings = &assignment->scenario->settings;
    Arena *arena = assignment->arena;
    assignment->matches = arena_array(arena, OverrideMatch, settings->overrides.count);
    for (size_t i = 0; i < settings->overrides.count && !arena->failed; i++) {
        const Override *override = &settings->overrides.items[i];
        assignment->chooses_ports |= override->peer || override->port;
        assignment->chooses_priorities |= override->priorities != 0;
        if (override->peer &&
            !fabric_resolve_name(assignment->fabric, override->peer,
                                 scenario_key(assignment->scenario, "overrides.%zu.peer", i),
                                 &assignment->matches[i].peer, assignment->error))
            return false;
        const NameList *names = &override->nodes;
        uint32_t *devices = assignment->matches[i].devices =
            arena_array(arena, uint32_t, names->count);
        for (size_t n = 0; devices && n < names->count; n++)
            if (!fabric_resolve_name(assignment->fabric, names->items[n],
                                     scenario_key(assignment->scenario, "overrides.%zu.node", i),
                                     &devices[n], assignment->error))
                return false;
    }
    return !arena->failed || fail_memory(assignment->error);
}

#define SETS(override, member)                                                                     \
    (memchr((override)->given.is_set + offsetof(DeviceSettings, member), true,                     \
            sizeof((override)->device.member)) != NULL)

/* Fails if an override sets keys that none of its ports uses: NICs have no buffer or ECN marking,
 * and switches have no queue pairs. */
static bool check_used(const Assignment *assignment, size_t index)
{
    const Override *override = &assignment->scenario->settings.overrides.items[index];
    OverrideMatch match = assignment->matches[index];
    const char *missing = NULL;
    if (!match.has_nic_port && !match.has_switch_port)
        missing = "no port";
    else if (!match.has_nic_port && SETS(override, nic))
        missing = "no port of a NIC, which its nic keys are for";
    else if (!match.has_switch_port &&
             (SETS(override, sw) || SETS(override, ecn) || SETS(override, pfc.alpha) ||
              SETS(override, pfc.scaled_alpha) || SETS(override, pfc.headroom) ||
              SETS(override, pfc.watchdog)))
        missing = "no port of a switch, which is where buffers, thresholds and marking are set";
    return !missing ||
           fail_at(scenario_key(assignment->scenario, "overrides.%zu", index), assignment->error,
                   "it chooses %s; check node, tier and link_rate, and any peer or port", missing);
}

static bool is_port_called(const Fabric *fabric, const FabricPort *port, const char *name)
{
    char number[16];
    snprintf(number, sizeof number, "%td",
             port - fabric->ports - fabric->devices[port->device].first_port);
    return !strcmp(name, number) || (port->name && !strcasecmp(name, port->name));
}

static bool override_matches(const Override *override, const OverrideMatch *match,
                             const Fabric *fabric, const FabricPort *port)
{
    bool is_named = !override->nodes.count;
    for (size_t i = 0; i < override->nodes.count; i++)
        is_named |= match->devices[i] == port->device;
    return is_named && (!override->peer || match->peer == fabric->ports[port->peer].device) &&
           (!override->port || is_port_called(fabric, port, override->port)) &&
           (override->link_rate == UNSET || override->link_rate == port->rate) &&
           (override->tier == UNSET ||
            override->tier == device_tier(&fabric->devices[port->device]));
}

/* Returns the value that sets a key such as "ecn.kmin" for this port: that of the last matching
 * override, or else the general one. */
static const Value *source_of(const Assignment *assignment, const FabricPort *port,
                              const char *path)
{
    const Scenario *scenario = assignment->scenario;
    for (size_t i = scenario->settings.overrides.count; i--;) {
        const Value *value = scenario_key(scenario, "overrides.%zu.%s", i, path);
        if (value->kind == VALUE_TEXT &&
            override_matches(&scenario->settings.overrides.items[i], &assignment->matches[i],
                             assignment->fabric, port))
            return value;
    }
    return scenario_key(scenario, "%s", path);
}

static bool check_order(const Assignment *assignment, const FabricPort *port, const char *low_key,
                        Bytes low, const char *high_key, Bytes high)
{
    if (low <= high)
        return true;
    const Value *at_low = source_of(assignment, port, low_key),
                *at_high = source_of(assignment, port, high_key);
    error_set(assignment->error, ERROR_INPUT,
              "%s (%s) is above %s (%s) on the %s ports of %s; lower %s or raise %s", low_key,
              format_bytes((double)low).text, high_key, format_bytes((double)high).text,
              format_rate((double)port->rate).text, assignment->fabric->devices[port->device].name,
              strchr(low_key, '.') + 1, strchr(high_key, '.') + 1);
    value_locate(at_high->origin.layer > at_low->origin.layer ? at_high : at_low, false,
                 assignment->error);
    return false;
}

static bool check_thresholds(const Assignment *assignment, const FabricPort *port)
{
    const PfcSettings *pfc = &port->settings->pfc;
    FOR_EACH_BIT(priority, port->ecn_by_priority ? UINT8_MAX : 1)
        if (!check_order(assignment, port, "ecn.kmin", port_ecn(port, priority)->kmin, "ecn.kmax",
                         port_ecn(port, priority)->kmax))
            return false;
    if (pfc->xon != UNSET && pfc->xoff == UNSET)
        return fail_at(source_of(assignment, port, "pfc.xon"), assignment->error,
                       "it needs pfc.xoff beside it; add that, or use pfc.alpha alone");
    const Value *watchdog =
        pfc->watchdog.detect == UNSET ? scenario_key(assignment->scenario, "pfc.watchdog") : NULL;
    if (watchdog && !assignment->scenario->settings.overrides.count &&
        !value_child(watchdog, "detect")->origin.layer &&
        (value_child(watchdog, "restore")->origin.layer ||
         value_child(watchdog, "action")->origin.layer))
        return fail_at(watchdog, assignment->error,
                       "it is off without detect; add that, such as detect: 200ms");
    return check_order(assignment, port, "pfc.xon", pfc->xon, "pfc.xoff", pfc->xoff);
}

/* With credit-based flow control, both ends of a link count credits from the start, and nothing may
 * be sent without credit. Fails on the settings that would break this. */
static bool check_credits(const Assignment *assignment, const FabricPort *port)
{
    const DeviceSettings *settings = port->settings;
    const char *key = settings->pfc.priorities != assignment->fabric->credit_based
                          ? "pfc.priorities"
                      : settings->pfc.watchdog.detect != UNSET    ? "pfc.watchdog.detect"
                      : settings->nic.ack_queue != ACK_QUEUE_DATA ? "nic.ack_queue"
                                                                  : NULL;
    return !assignment->fabric->credit_based || !key ||
           fail_at(source_of(assignment, port, key), assignment->error,
                   "credits meter the same priorities everywhere and always, with no watchdog and "
                   "no way round for ACKs; remove it, or turn credits off");
}

static Bytes bytes_of_bdp(const Assignment *assignment, double multiple)
{
    return (Bytes)fmin(ceil(multiple * assignment->bdp_frames - 1e-9) * (double)assignment->frame,
                       4e9);
}

static double scale_alpha(double alpha, Rate rate, Rate first_rate)
{
    for (; rate > first_rate && alpha < 1; rate /= 2)
        alpha = fmin(2 * alpha, 1);
    return alpha;
}

/* `priority` is a mask of one, or 0 to leave out the overrides that choose priorities. */
static void compute_settings(Assignment *assignment, const FabricPort *port, PriorityMask priority,
                             DeviceSettings *device)
{
    const Settings *settings = &assignment->scenario->settings;
    bool is_nic = port->device < assignment->fabric->endpoints;
    DeviceMask applied = {0};
    memcpy(device, &settings->device, sizeof *device);
    for (size_t i = 0; i < settings->overrides.count; i++)
        if ((!settings->overrides.items[i].priorities ||
             settings->overrides.items[i].priorities & priority) &&
            override_matches(&settings->overrides.items[i], &assignment->matches[i],
                             assignment->fabric, port)) {
            override_apply(&settings->overrides.items[i], device, &applied);
            assignment->matches[i].has_nic_port |= is_nic;
            assignment->matches[i].has_switch_port |= !is_nic;
        }
    DeviceMask *on_every =
        is_nic ? &assignment->on_every_nic_port : &assignment->on_every_switch_port;
    for (size_t i = 0; i < sizeof applied; i++)
        on_every->is_set[i] &= applied.is_set[i];

    if (device->pfc.scaled_alpha > 0)
        device->pfc.alpha =
            scale_alpha(device->pfc.scaled_alpha, port->rate, assignment->fabric->ports->rate);
    if (device->sw.queue_bdp >= 0)
        device->sw.queue_limit = bytes_of_bdp(assignment, device->sw.queue_bdp);
    if (device->ecn.kmin_bdp >= 0)
        device->ecn.kmin = bytes_of_bdp(assignment, device->ecn.kmin_bdp);
    if (device->ecn.kmax_bdp >= 0)
        device->ecn.kmax = bytes_of_bdp(assignment, device->ecn.kmax_bdp);
    if (device->ecn.kmin == UNSET)
        device->ecn.kmin = bytes_in(DEFAULT_KMIN_TIME, port->rate);
    if (device->ecn.kmax == UNSET)
        device->ecn.kmax = bytes_in(DEFAULT_KMAX_TIME, port->rate);
    if (device->pfc.response_time == UNSET)
        device->pfc.response_time = standard_response_time(port->rate);
    if (device->nic.ack_timeout == UNSET)
        device->nic.ack_timeout = assignment->auto_ack_timeout;
    if (device->nic.payload == UNSET)
        device->nic.payload = roce_mtu(device->nic.mtu);
    WatchdogSettings *watchdog = &device->pfc.watchdog;
    if (watchdog->restore == UNSET)
        watchdog->restore = watchdog->detect;
    if (!device->ecn.enabled)
        device->ecn.priorities = 0;
    if (!device->pfc.enabled && !assignment->fabric->credit_based)
        device->pfc.priorities = 0;
}

static bool assign_priorities(Assignment *assignment, FabricPort *port)
{
    port->ecn_by_priority = NULL;
    if (!assignment->chooses_priorities || port->device < assignment->fabric->endpoints)
        return true;
    EcnSettings *by_priority = arena_array(assignment->arena, EcnSettings, PRIORITIES);
    for (unsigned priority = 0; by_priority && priority < PRIORITIES; priority++) {
        DeviceSettings device;
        compute_settings(assignment, port, (PriorityMask)(1U << priority), &device);
        by_priority[priority] = device.ecn;
    }
    port->ecn_by_priority = by_priority;
    return by_priority != NULL;
}

static bool are_equal(const DeviceSettings *settings, const unsigned char *bytes)
{
    return settings && !memcmp((const unsigned char *)settings, bytes, sizeof *settings);
}

bool port_assignment_repeat(PortAssignment *assignment, uint32_t first_device, Error *error)
{
    Fabric *fabric = assignment->fabric;
    const DeviceSettings *previous = NULL;
    assignment->error = error;
    for (uint32_t i = first_device < fabric_device_count(fabric)
                          ? fabric->devices[first_device].first_port
                          : fabric->port_count;
         i < fabric->port_count; i++) {
        FabricPort *port = &fabric->ports[i];
        if (i && port[-1].device == port->device && port[-1].rate == port->rate &&
            !assignment->chooses_ports) {
            port->settings = previous;
            port->ecn_by_priority = port[-1].ecn_by_priority;
            continue;
        }
        /* Consecutive ports usually have equal settings. They then share one copy, which stays in
         * cache. */
        union {
            DeviceSettings device;
            unsigned char bytes[sizeof(DeviceSettings)];
        } computed;
        compute_settings(assignment, port, 0, &computed.device);
        if (!are_equal(previous, computed.bytes))
            previous = are_equal(port->settings, computed.bytes)
                           ? port->settings
                           : arena_copy(assignment->arena, &computed, 1, sizeof computed);
        port->settings = previous;
        if (!previous || !assign_priorities(assignment, port))
            return fail_memory(assignment->error);
        if (!check_credits(assignment, port) ||
            (port->device >= fabric->endpoints && !check_thresholds(assignment, port)))
            return false;
    }
    return true;
}

/* The `auto` ACK timeout is short if links can lose packets, so that losses are repaired quickly.
 * Otherwise it is long enough that only a stall can trigger it. */
static Time choose_ack_timeout(const Fabric *fabric, const Settings *settings)
{
    bool can_lose = false;
    Time max_delay = 0;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        can_lose |= fabric->ports[port].loss > 0;
        max_delay = max_i64(max_delay, fabric->ports[port].delay);
    }
    for (size_t i = 0; i < settings->faults.count; i++)
        can_lose |= settings->faults.items[i].kind == FAULT_LINK_DOWN ||
                    settings->faults.items[i].kind == FAULT_PACKET_LOSS;
    return (can_lose ? 2 : 67) * MILLISECOND + 32 * max_delay;
}

static bool assign(Assignment *assignment)
{
    Fabric *fabric = assignment->fabric;
    const Settings *settings = &assignment->scenario->settings;
    const NicSettings *nic = &settings->device.nic;
    Bytes payload = nic->payload == UNSET ? roce_mtu(nic->mtu) : nic->payload;
    if (!fabric->longest_rtt &&
        (fabric->longest_rtt = longest_rtt_find(fabric, &settings->device, payload)) == UNSET)
        return fail_memory(assignment->error);
    assignment->auto_ack_timeout = choose_ack_timeout(fabric, settings);
    assignment->frame = payload + fabric->framing.header;
    assignment->bdp_frames = fabric->port_count
                                 ? ceil((double)bytes_in(fabric->longest_rtt, fabric->ports->rate) /
                                        (double)assignment->frame)
                                 : 0;
    memset(&assignment->on_every_switch_port, fabric->switches > 0, sizeof(DeviceMask));
    memset(&assignment->on_every_nic_port, true, sizeof(DeviceMask));
    if (!find_named_nodes(assignment) || !port_assignment_repeat(assignment, 0, assignment->error))
        return false;
    for (size_t i = 0; i < settings->overrides.count; i++)
        if (!check_used(assignment, i))
            return false;
    return overrides_check_hidden(assignment->scenario->tree, &assignment->on_every_switch_port,
                                  &assignment->on_every_nic_port, assignment->error);
}

PortAssignment *port_assignment_make(Fabric *fabric, const Scenario *scenario, Arena *arena,
                                     Error *error)
{
    Assignment *assignment = arena_copy(
        arena, &(Assignment){fabric, arena, scenario, .error = error}, 1, sizeof *assignment);
    return (assignment ? assign(assignment) : fail_memory(error)) ? assignment : NULL;
}
