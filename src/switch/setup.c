#include "base/random.h"
#include "switch/switch.h"

#include <math.h>

static Ingress make_ingress(const Fabric *fabric, uint32_t port, unsigned priority,
                            Bytes largest_frame)
{
    const PfcSettings *pfc = &fabric->ports[port].settings->pfc;
    if (!(pfc->priorities >> priority & 1))
        return (Ingress){0};
    return (Ingress){
        .threshold = {fmax(pfc->alpha, 0), pfc->xoff == UNSET ? pfc->reserved : pfc->xoff},
        .headroom = (uint32_t)buffer_headroom(fabric, port, largest_frame),
        .resume_margin = (uint32_t)(pfc->xon != UNSET             ? pfc->xoff - pfc->xon
                                    : pfc->resume_offset != UNSET ? pfc->resume_offset
                                                                  : 2 * largest_frame),
        .is_lossless = true,
    };
}

static Egress make_egress(const DeviceSettings *settings, unsigned priority)
{
    Egress egress = {
        .limit = {fmax(settings->sw.queue_alpha, 0), max_i64(settings->sw.queue_limit, 0)},
        .mark_above = {UINT32_MAX, UINT32_MAX}};
    if (settings->ecn.priorities >> priority & 1)
        egress.mark_above[settings->ecn.mark_at] = (uint32_t)settings->ecn.kmin;
    return egress;
}

bool switch_init(Switch *sw, Arena *hot, Arena *cold, const Routes *routes,
                 const Settings *settings, Bytes largest_frame, Error *error)
{
    Ports *ports = &sw->ports;
    const Fabric *fabric = routes->fabric;
    uint32_t device = ports_in_fabric(ports, 0)->device;
    if (!buffer_plan(fabric, device, largest_frame, &sw->plan, error))
        return false;
    Bytes shared = sw->plan.total - sw->plan.headroom;
    sw->pool = (Pool){shared, shared, shared};
    sw->forwarding = (Forwarding){routes_of_switch(routes, device), routes->ports.items,
                                  routes->salts[device], settings->routing == ROUTING_SPRAY};
    for (uint32_t i = 0; i < ports->count; i++)
        ports->is_wary |= ports->port[i].largest_frame < largest_frame;
    sw->rng = random_stream(settings->seed, RANDOM_MARKS, device);
    FOR_EACH_BIT(priority, ports->rules->in_use) {
        Arena *arena = ports->rules->traffic >> priority & 1 ? hot : cold;
        sw->ingress[priority] = arena_array(arena, Ingress, ports->count);
        sw->egress[priority] = arena_array(arena, Egress, ports->count);
        for (uint32_t i = 0; i < ports->count && !arena->failed; i++) {
            sw->ingress[priority][i] =
                make_ingress(fabric, ports->first + i, priority, largest_frame);
            sw->egress[priority][i] = make_egress(ports_in_fabric(ports, i)->settings, priority);
        }
    }
    return (sw->rng && !hot->failed && !cold->failed) || fail_memory(error);
}

void switch_free(Switch *sw)
{
    gsl_rng_free(sw->rng);
    ports_free(&sw->ports);
}
