#include "analysis/design/design_checks.h"

#include "analysis/design/design_check.h"
#include "config/topology/cyclic_buffer_dependency.h"

static void check_oversubscription(const DesignCheck *check)
{
    OversubscribedSubtree worst =
        subtrees_most_oversubscribed(&check->sim->topology.subtrees, check->fabric);
    if (worst.ratio <= 1.001)
        return;
    const char *name = check->fabric->devices[worst.device].name;
    findings_add_device(
        check->findings,
        design_warn(
            check, FINDING_OVERSUBSCRIBED, 0,
            findings_format(check->findings,
                            "The back end is oversubscribed %s:1: %s has %s up, for %s of NICs. "
                            "Traffic that stays within a leaf or a rail "
                            "will not notice; an all-to-all or a striped ring can take %s times "
                            "as long. Use 1:1, or place jobs to suit.",
                            format_digits(worst.ratio, 3).text,
                            worst.level ? findings_format(check->findings, "the pod of %s", name)
                                        : name,
                            RATE(worst.capacity), RATE(worst.ratio * worst.capacity),
                            format_digits(worst.ratio, 3).text)),
        worst.device);
}

/* Reports a cyclic buffer dependency in the routes at `time`. Returns true if there is one. */
static bool check_buffer_cycle_at(const DesignCheck *check, Time time)
{
    const Topology *topology = &check->sim->topology;
    Findings *findings = check->findings;
    bool may_differ = faults_change_routes(&topology->faults);
    Routes rerouted = {0};
    Error error;
    BufferCycle cycle = {0};
    findings->failed |=
        (may_differ && !routes_build(&rerouted, check->fabric, check->sim->scenario->settings.seed,
                                     &topology->faults, time, &error)) ||
        !buffer_cycle_find(may_differ ? &rerouted : &topology->routes, check->traffic,
                           &findings->arena, &cycle);
    routes_free(&rerouted);
    if (!cycle.count)
        return false;
    const char *names = findings_device_name(check->findings, cycle.items[0]);
    for (size_t i = 1; i <= cycle.count && i <= 12; i++)
        names = findings_format(
            findings, "%s > %s", names,
            i == 12 && i < cycle.count
                ? "..."
                : findings_device_name(check->findings, cycle.items[i % cycle.count]));
    json_t *json = design_warn(
        check, FINDING_BUFFER_CYCLE, 0,
        findings_format(findings,
                        "%s let lossless buffers wait on each other in a cycle: %s. It "
                        "deadlocks if they all fill at once. Route only up and "
                        "then down, or keep the queues short with ECN%s.",
                        time ? findings_format(findings, "From %s, the routes", TIME(time))
                             : "The routes",
                        names, check->fabric->credit_based ? "" : ", and set a pfc.watchdog"));
    for (size_t i = 0; i < cycle.count; i++) {
        findings_add_link(findings, json, cycle.items[i]);
        findings_add_port(findings, json, cycle.items[i],
                          (unsigned)__builtin_ctz(
                              check->fabric->ports[cycle.items[i]].ever_lossless & check->traffic));
    }
    return true;
}

static void check_buffer_cycles(const DesignCheck *check)
{
    const FaultInjector *fault_injection = &check->sim->injector;
    if (!check->sim->termination.may_deadlock || check_buffer_cycle_at(check, 0))
        return;
    for (size_t i = 0; i < fault_injection->times.count; i++) {
        Time time = fault_injection->times.items[i];
        if (time && routes_change_at(&check->sim->topology.faults, time) &&
            check_buffer_cycle_at(check, time))
            return;
    }
}

json_t *findings_of_design(const Simulator *sim)
{
    const Fabric *fabric = &sim->topology.fabric;
    Findings findings = {fabric};
    DesignCheck check = {sim, fabric, &findings, sim->network.rules.traffic,
                         sim->network.rules.largest_frame};
    design_check_switch_ports(&check);
    design_check_odd_ones_out(&check);
    design_check_traffic(&check);
    check_oversubscription(&check);
    check_buffer_cycles(&check);
    return findings_finish(&findings);
}
