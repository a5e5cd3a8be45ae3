/* Builds a switch, and loads its buffer thresholds, ECN settings and routes. switch.h declares
 * these functions. */
#include "core/base/random.h"
#include "net/switch/ecn_marking.h"
#include "net/switch/load_balancing.h"
#include "net/switch/pfc_watchdog.h"

#include <math.h>

/* An uncounted priority uses none of the shared pool. It gets headroom that is not taken out of the
 * buffer. */
static bool is_uncounted(const DeviceSettings *settings, unsigned priority)
{
    return settings->sw.uncounted >> priority & 1;
}

static void set_ingress(Ingress *ingress, const Switch *sw, uint32_t port, unsigned priority)
{
    const DeviceSettings *settings = ports_in_fabric(&sw->ports, port)->settings;
    const PfcSettings *pfc = &settings->pfc;
    ingress->is_lossless = pfc->priorities >> priority & 1;
    ingress->threshold =
        (Threshold){fmax(pfc->alpha, 0), pfc->xoff == UNSET ? pfc->reserved : pfc->xoff};
    if (sw->ports.port[port].credit_based >> priority & 1)
        ingress->threshold = (Threshold){0};
    ingress->headroom =
        ingress->is_lossless
            ? (uint32_t)headroom_allocated(sw->ports.config->fabric, sw->ports.first + port,
                                           sw->largest_frame)
        : is_uncounted(settings, priority) ? INT32_MAX / sw->ports.count
                                           : 0;
    ingress->xon_offset = (uint32_t)(pfc->xon != UNSET             ? pfc->xoff - pfc->xon
                                     : pfc->resume_offset != UNSET ? pfc->resume_offset
                                                                   : 2 * sw->largest_frame);
}

static void set_egress(Egress *egress, const FabricPort *port, unsigned priority)
{
    const DeviceSettings *settings = port->settings;
    const EcnSettings *ecn = port_ecn(port, priority);
    egress->limit =
        (Threshold){fmax(settings->sw.queue_alpha, 0), max_i64(settings->sw.queue_limit, 0)};
    if (is_uncounted(settings, priority))
        egress->limit = (Threshold){0};
    egress->mark_above[MARK_AT_DEQUEUE] = egress->mark_above[MARK_AT_ENQUEUE] = UINT32_MAX;
    if (ecn->priorities >> priority & 1)
        egress->mark_above[ecn->mark_at] = (uint32_t)ecn->kmin;
}

static void lower_to(Threshold *least, Threshold threshold)
{
    *least =
        (Threshold){fmin(least->alpha, threshold.alpha), min_i64(least->fixed, threshold.fixed)};
}

/* An egress queue's limit applies only to what comes in by a lossy port. */
static void note_limits(Switch *sw, uint32_t port)
{
    unsigned priority = sw->ports.config->data_priority;
    const Ingress *ingress = &sw->ingress[priority][port];
    const Egress *egress = &sw->egress[priority][port];
    if (ingress->is_lossless)
        lower_to(&sw->least.ingress, ingress->threshold);
    sw->least.has_lossy_port |= !ingress->is_lossless;
    lower_to(&sw->least.egress, egress->limit);
    sw->least.mark_on_enqueue =
        min_i64(sw->least.mark_on_enqueue, egress->mark_above[MARK_AT_ENQUEUE]);
}

void switch_load_settings(Switch *sw, uint32_t port)
{
    /* A watchdog trips in the middle of a window, when it is too late to enter the slow path. */
    const WatchdogSettings *watchdog = &ports_in_fabric(&sw->ports, port)->settings->pfc.watchdog;
    sw->ports.slow_path |= watchdog->detect != UNSET && watchdog->action == WATCHDOG_DROP;
    FOR_EACH_BIT(priority, sw->ports.config->in_use) {
        set_ingress(&sw->ingress[priority][port], sw, port, priority);
        set_egress(&sw->egress[priority][port], ports_in_fabric(&sw->ports, port), priority);
    }
    note_limits(sw, port);
}

void switch_load_routes(Switch *sw, const Routes *routes)
{
    uint32_t device = ports_in_fabric(&sw->ports, 0)->device;
    sw->forwarding = (Forwarding){routes_of_switch(routes, device), routes->ports.items,
                                  routes->salts[device], sw->forwarding.sprays};
}

void switch_allocate_watchdogs(Switch *sw, Arena *arena, const Topology *topology)
{
    if (sw->has_watchdog)
        return;
    for (uint32_t port = sw->ports.first; port < sw->ports.first + sw->ports.count; port++)
        sw->has_watchdog |= topology->fabric.ports[port].ever_watched;
    FOR_EACH_BIT(priority, sw->has_watchdog ? sw->ports.config->in_use : 0) {
        sw->watchdogs[priority] = arena_array(arena, QueueWatchdog, sw->ports.count);
        for (uint32_t port = 0; port < sw->ports.count && !arena->failed; port++)
            sw->watchdogs[priority][port] = (QueueWatchdog){NEVER, NEVER};
    }
}

bool switch_init(Switch *sw, Arena *hot, Arena *cold, const Topology *topology,
                 const Settings *settings, Bytes largest_frame, Error *error)
{
    Ports *ports = &sw->ports;
    uint32_t device = ports_in_fabric(ports, 0)->device;
    if (!buffer_plan(&topology->fabric, device, largest_frame, &sw->plan, error))
        return false;
    Bytes shared = sw->plan.total - sw->plan.headroom;
    sw->pool = (SharedPool){shared, shared, shared};
    sw->largest_frame = largest_frame;
    sw->least = (LeastLimits){{INFINITY, INT64_MAX}, {INFINITY, INT64_MAX}, INT64_MAX};
    sw->forwarding.sprays = settings->routing == ROUTING_SPRAY;
    sw->is_adaptive = settings->routing == ROUTING_ADAPTIVE || settings->routing == ROUTING_FLOWLET;
    ports->slow_path |=
        sw->is_adaptive ||
        (ports->extensions && (sw->forwarding.sprays || ports->extensions->pool->has_telemetry));
    sw->marking = &settings->marking;
    if (ecn_state_stride(sw->marking))
        sw->marking_states =
            arena_alloc(cold, (size_t)ports->count * PRIORITIES, ecn_state_stride(sw->marking));
    if (settings->routing == ROUTING_FLOWLET)
        sw->flowlets = arena_array(cold, Flowlet, FLOWLET_SLOTS);
    switch_load_routes(sw, &topology->routes);
    sw->ttl = faults_include(&topology->faults, FAULT_ROUTE) ? (uint8_t)settings->framing.ttl : 0;
    sw->rng = random_stream(settings->seed, RANDOM_MARKS, device);
    switch_allocate_watchdogs(sw, cold, topology);
    FOR_EACH_BIT(priority, ports->config->in_use) {
        Arena *arena = ports->config->traffic >> priority & 1 ? hot : cold;
        sw->ingress[priority] = arena_array(arena, Ingress, ports->count);
        sw->egress[priority] = arena_array(arena, Egress, ports->count);
    }
    if (!sw->rng || hot->failed || cold->failed)
        return fail_memory(error);
    for (uint32_t port = 0; port < ports->count; port++) {
        ports->slow_path |= ports->port[port].largest_frame < largest_frame;
        switch_load_settings(sw, port);
    }
    return true;
}

void switch_free(Switch *sw)
{
    gsl_rng_free(sw->rng);
    ports_free(&sw->ports);
}
