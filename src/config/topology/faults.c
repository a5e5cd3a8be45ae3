#include "config/topology/faults.h"

#include "core/base/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An estimate of the time to detect a link failure and for the routing protocol to converge. */
#define DEFAULT_REROUTE_DELAY (10 * MILLISECOND)

typedef struct Resolver {
    Fabric *fabric;
    const FaultSettings *settings;
    const Value *key;
    int64_t seed;
    size_t draws;          /* how many faults so far have drawn their links */
    ARRAY(uint32_t) ports; /* or, for a slow GPU, GPUs */
    Error *error;
} Resolver;

static bool is_of_links(int kind)
{
    return kind == FAULT_LINK_DOWN || kind == FAULT_PACKET_LOSS || kind == FAULT_SLOW_LINK;
}

static bool find_node(const Resolver *resolver, const char *key, const char *name, uint32_t *device)
{
    bool is_number = *name && !name[strspn(name, "0123456789")];
    const char *full = is_number ? arena_printf(&resolver->fabric->arena, "gpu%s", name) : name;
    return full ? fabric_resolve_name(resolver->fabric, full, value_child(resolver->key, key),
                                      device, resolver->error)
                : fail_memory(resolver->error);
}

/* Adds a device's ports: only those that lead to `peer`, unless it is NO_DEVICE. Unless `limit` is
 * UNSET, exactly that many are added, and too few is an error. */
static bool add_ports(Resolver *resolver, uint32_t device, uint32_t peer, int64_t limit)
{
    const Fabric *fabric = resolver->fabric;
    const Device *own = &fabric->devices[device];
    bool has_both_ends = is_of_links(resolver->settings->kind);
    int64_t added = 0;
    for (uint32_t port = own->first_port;
         port < own->first_port + own->port_count && added != limit; port++) {
        if (peer != NO_DEVICE && fabric_peer_device(fabric, port) != peer)
            continue;
        if (!array_push(&resolver->ports, port) ||
            (has_both_ends && !array_push(&resolver->ports, fabric->ports[port].peer)))
            return fail_memory(resolver->error);
        added++;
    }
    if (!added)
        return fail_at(resolver->key, resolver->error, "%s has no link%s%s; name %s", own->name,
                       peer == NO_DEVICE ? "" : " to ",
                       peer == NO_DEVICE ? "" : fabric->devices[peer].name,
                       peer == NO_DEVICE ? "another node" : "two neighbours");
    return added >= limit || fail_at(value_child(resolver->key, "count"), resolver->error,
                                     "there are only %d such links; lower it", (int)added);
}

/* A link is written as a list of its two ends, or as their names joined, as in leaf0-spine1. */
static bool add_link(Resolver *resolver)
{
    const NameList *link = &resolver->settings->link;
    const char *names[2] = {link->items[0], link->count == 2 ? link->items[1] : NULL};
    char *joined = link->count == 1 ? arena_printf(&resolver->fabric->arena, "%s", names[0]) : NULL;
    /* A name may contain a hyphen, so split at the first separator that follows a device's whole
     * name. */
    for (char *separator = joined; separator && (separator = strpbrk(separator, "-:, "));
         *separator++ = '-') {
        *separator = '\0';
        names[0] = joined;
        names[1] = separator + 1 + strspn(separator + 1, "-:, >");
        if (fabric_find_device(resolver->fabric, joined) != NO_DEVICE || !strpbrk(names[1], "-:, "))
            break;
    }
    if (!names[1])
        return fail_at(value_child(resolver->key, "link"), resolver->error,
                       "name its two ends, as in leaf0-spine1 or [leaf0, spine1]");
    uint32_t a, b;
    return find_node(resolver, "link", names[0], &a) && find_node(resolver, "link", names[1], &b) &&
           add_ports(resolver, a, b, resolver->settings->count);
}

static bool add_route(Resolver *resolver, uint32_t device)
{
    const Fabric *fabric = resolver->fabric;
    const FaultSettings *settings = resolver->settings;
    uint32_t via;
    if (!find_node(resolver, "via", settings->via, &via))
        return false;
    if (!settings->to.count)
        return fail_at(value_child(resolver->key, "to"), resolver->error,
                       "name the GPUs that the route is for, such as 0-7");
    for (size_t i = 0; i < settings->to.count; i++) {
        uint32_t to = settings->to.items[i];
        if (to >= FIRST_STORAGE)
            return fail_at(value_child(resolver->key, "to"), resolver->error,
                           "a static route leads to GPUs; name those");
        if (to >= fabric->gpus)
            return fail_at(value_child(resolver->key, "to"), resolver->error,
                           "there is no GPU %u; choose from 0 to %u", to, fabric->gpus - 1);
        if (via < fabric->endpoints && via != to)
            return fail_at(value_child(resolver->key, "via"), resolver->error,
                           "GPUs do not forward; name a switch");
    }
    return add_ports(resolver, device, via, UNSET);
}

static bool add_node(Resolver *resolver, const char *name)
{
    int kind = resolver->settings->kind;
    uint32_t device;
    if (!find_node(resolver, "node", name, &device))
        return false;
    bool is_gpu = device < resolver->fabric->endpoints;
    if (is_gpu ? kind == FAULT_ROUTE : kind <= FAULT_SLOW_GPU)
        return fail_at(value_child(resolver->key, "node"), resolver->error,
                       "%.100s is %s; this kind of fault is for %s", name,
                       is_gpu ? "a GPU" : "a switch", is_gpu ? "a switch" : "a GPU, such as gpu0");
    if (kind == FAULT_SLOW_GPU && device >= resolver->fabric->gpus)
        return fail_at(value_child(resolver->key, "node"), resolver->error,
                       "%.100s has no GPU; name one, such as gpu0", name);
    if (kind == FAULT_SLOW_GPU)
        return array_push(&resolver->ports, device) || fail_memory(resolver->error);
    return kind == FAULT_ROUTE
               ? add_route(resolver, device)
               : add_ports(resolver, is_gpu ? fabric_nic_of(resolver->fabric, device) : device,
                           NO_DEVICE, UNSET);
}

/* With the same seed, a larger fraction takes the same links and more. */
static bool draw_links(Resolver *resolver)
{
    const Fabric *fabric = resolver->fabric;
    for (uint32_t port = fabric_first_port_of_node(fabric, fabric->hosts);
         port < fabric->port_count; port++)
        if (fabric->ports[port].peer > port && !array_push(&resolver->ports, port))
            return fail_memory(resolver->error);
    size_t links = resolver->ports.count,
           drawn = (size_t)llround(resolver->settings->fraction * (double)links);
    if (!links)
        return fail_at(value_child(resolver->key, "fraction"), resolver->error,
                       "the fabric has no links between switches; name a link or a node");
    gsl_rng *rng = array_reserve(&resolver->ports, 2 * drawn)
                       ? random_stream(resolver->seed, RANDOM_FAULTS, resolver->draws++)
                       : NULL;
    if (!rng)
        return fail_memory(resolver->error);
    uint32_t *ports = resolver->ports.items;
    gsl_ran_shuffle(rng, ports, links, sizeof *ports);
    gsl_rng_free(rng);
    for (size_t i = 0; i < drawn; i++)
        ports[drawn + i] = fabric->ports[ports[i]].peer;
    resolver->ports.count = 2 * drawn;
    return true;
}

static bool find_ports(Resolver *resolver)
{
    const FaultSettings *settings = resolver->settings;
    if (settings->fraction >= 0)
        return draw_links(resolver);
    if (settings->link.count)
        return add_link(resolver);
    if (!settings->nodes.count)
        return fail_at(resolver->key, resolver->error, "say where it is, with node%s",
                       is_of_links(settings->kind) ? ", link or fraction" : "");
    for (size_t i = 0; i < settings->nodes.count; i++)
        if (!add_node(resolver, settings->nodes.items[i]))
            return false;
    return true;
}

static bool check_slow_links(const Resolver *resolver)
{
    const FaultSettings *settings = resolver->settings;
    Rate fastest = 0;
    for (size_t i = 0; settings->kind == FAULT_SLOW_LINK && i < resolver->ports.count; i++)
        fastest = max_i64(fastest, resolver->fabric->ports[resolver->ports.items[i]].rate);
    return !fastest || settings->rate < fastest ||
           fail_at(value_child(resolver->key, "rate"), resolver->error,
                   "the link runs at %s already; give a lower rate",
                   format_rate((double)fastest).text);
}

static Fault make_fault(const FaultSettings *settings)
{
    Fault fault = {
        settings,
        {settings->at, settings->duration == UNSET ? NEVER : settings->at + settings->duration}};
    if (settings->kind == FAULT_ROUTE)
        fault.routing_span = fault.span;
    if (settings->kind == FAULT_LINK_DOWN) {
        bool is_auto = settings->reroute_after == UNSET;
        Time delay = is_auto ? DEFAULT_REROUTE_DELAY : settings->reroute_after;
        fault.routing_span = (Span){settings->at || !is_auto ? settings->at + delay : 0,
                                    fault.span.to == NEVER ? NEVER : fault.span.to + delay};
        /* A link that recovers before routing has reacted changes no route. */
        if (fault.routing_span.from >= fault.span.to)
            fault.routing_span = (Span){0, 0};
    }
    return fault;
}

bool faults_resolve(Faults *faults, Fabric *fabric, const Scenario *scenario, Error *error)
{
    size_t count = scenario->settings.faults.count;
    *faults = (Faults){arena_array(&fabric->arena, Fault, count)};
    Resolver resolver = {fabric, .key = scenario_key(scenario, "faults.0"),
                         .seed = scenario->settings.seed, .error = error};
    bool ok = faults->items || fail_memory(error);
    for (; ok && faults->count < count; faults->count++, resolver.key = resolver.key->next) {
        Fault *fault = &faults->items[faults->count];
        resolver.settings = &scenario->settings.faults.items[faults->count];
        resolver.ports.count = 0;
        *fault = make_fault(resolver.settings);
        FaultTargets *targets =
            resolver.settings->kind == FAULT_SLOW_GPU ? &fault->gpus : &fault->ports;
        ok = find_ports(&resolver) && check_slow_links(&resolver) &&
             ((targets->items = arena_copy(&fabric->arena, resolver.ports.items,
                                           resolver.ports.count, sizeof(uint32_t))) ||
              fail_memory(error));
        targets->count = resolver.ports.count;
    }
    free(resolver.ports.items);
    return ok;
}

bool faults_include(const Faults *faults, int kind)
{
    for (size_t i = 0; i < faults->count; i++)
        if (faults->items[i].settings->kind == kind)
            return true;
    return false;
}

void faults_usable_rates(const Faults *faults, const Fabric *fabric, Time time, Rate *rates)
{
    for (uint32_t port = 0; port < fabric->port_count; port++)
        rates[port] = fabric_usable_rate(fabric, port);
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (size_t i = 0; fault->settings->kind == FAULT_SLOW_LINK &&
                           span_contains(fault->span, time) && i < fault->ports.count;
             i++)
            rates[fault->ports.items[i]] =
                min_i64(rates[fault->ports.items[i]], fault->settings->rate);
}

/* Returns the factor by which the GPU is slowed at `now`, and lowers `*until` to the next time at
 * which the factor may change. */
static double slowdown_factor(const Faults *faults, uint32_t gpu, Time now, Time *until)
{
    double factor = 1;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        for (size_t i = 0; i < fault->gpus.count; i++)
            if (fault->gpus.items[i] == gpu && now < fault->span.to) {
                *until =
                    min_i64(*until, now < fault->span.from ? fault->span.from : fault->span.to);
                factor = fmax(factor, now < fault->span.from ? 1 : fault->settings->factor);
            }
    return factor;
}

Time faults_compute_end(const Faults *faults, uint32_t gpu, Time start, Time work)
{
    while (work > 0 && start < LAST_TIME) {
        Time until = LAST_TIME;
        double factor = slowdown_factor(faults, gpu, start, &until);
        if ((double)work * factor <= (double)(until - start))
            return start + (factor == 1 ? work : llround((double)work * factor));
        work -= llround((double)(until - start) / factor);
        start = until;
    }
    return start;
}
