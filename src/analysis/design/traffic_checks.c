/* Checks that need the traffic as well as the settings: a window that cannot fill its path, and a
 * NIC with several links that its queue pairs do not all use. */
#include "analysis/bottlenecks/bottlenecks.h"
#include "analysis/design/design_check.h"
#include "config/scenario/keys.h"

/* A warning is given where the traffic would take this many times as long. */
#define SLOWER 1.2

/* The fabric and other traffic are left out of both checks. */
#define LEFT_OUT (ALL_CAUSES & ~CAUSE_BIT(CAUSE_WINDOW) & ~CAUSE_BIT(CAUSE_BOND))

static void warn_of_window(const DesignCheck *check, const Bottlenecks *bottlenecks,
                           const char *traffic, double times)
{
    const Transport *transport = bottlenecks->view->transport;
    uint32_t queue_pair = bottlenecks->window_queue_pair,
             from = transport->receivers[queue_pair].from;
    WindowLimit window = bottlenecks_window_of(bottlenecks->view, queue_pair);
    json_t *json = design_warn(
        check, FINDING_SMALL_WINDOW, 0,
        findings_format(
            check->findings,
            "From %s to %s, a window of %s lets a queue pair send %s, on a path of %s. So %s needs "
            "%s times as long. Raise nic.window to the bandwidth-delay product, %s, or more.",
            check->fabric->devices[from].name,
            check->fabric->devices[transport->senders[queue_pair].to].name,
            BYTES(transport->senders[queue_pair].window), RATE(window.rate), RATE(window.path_rate),
            traffic, format_digits(times, 3).text,
            BYTES(bottlenecks_full_window(bottlenecks->view, queue_pair))));
    findings_add_device(check->findings, json, from);
}

static void warn_of_bond(const DesignCheck *check, uint32_t port, const char *traffic, double times)
{
    uint32_t lower = port_at_lower_end(check->fabric, port);
    const Device *nic = &check->fabric->devices[check->fabric->ports[lower].device];
    json_t *json = design_warn(
        check, FINDING_IDLE_BOND, 0,
        findings_format(
            check->findings,
            "%s has %u links, but a queue pair stays on one, and those of %s do not use them "
            "evenly. "
            "So it needs %s times as long. Set the job's queue_pairs to a multiple of %u.",
            nic->name, nic->port_count, traffic, format_digits(times, 3).text, nic->port_count));
    findings_add_link(check->findings, json, lower);
}

/* Checks the loads that `bottlenecks` has been given. */
static void check_loads(const DesignCheck *check, Bottlenecks *bottlenecks, double floor,
                        const char *traffic, bool is_job)
{
    bottlenecks_prepare(bottlenecks, floor, 0);
    double least = bottlenecks_limit(bottlenecks, ALL_CAUSES).seconds;
    Limit bond = bottlenecks_limit(bottlenecks, LEFT_OUT | CAUSE_BIT(CAUSE_WINDOW));
    if (check->findings->arena.failed)
        return;
    if (bottlenecks->window_seconds > SLOWER * bond.seconds)
        warn_of_window(check, bottlenecks, traffic, bottlenecks->window_seconds / bond.seconds);
    if (is_job && bond.seconds > SLOWER * least)
        warn_of_bond(check, bond.port, traffic, bond.seconds / least);
}

static void check_job(const DesignCheck *check, Bottlenecks *bottlenecks, const Job *job)
{
    double all = 0;
    for (size_t i = 0; i < job->steps.count; i++)
        all += job->steps.items[i].network_bytes;
    for (const JobStep *step = job->steps.items; step < job->steps.items + job->steps.count;
         step++) {
        /* A step with little of the traffic is not worth a warning. */
        if (step->network_bytes <= all / 10)
            continue;
        loads_add_step(bottlenecks_reset(&bottlenecks->own),
                       &check->sim->workload.jobs.communicators, step, 1);
        check_loads(check, bottlenecks, fmax(step->bounds.nvlink, step->bounds.pcie),
                    findings_format(check->findings, "the %s of job %s",
                                    collective_names[step->settings.collective],
                                    job->settings->name),
                    true);
    }
}

/* The flows of an item are checked together, since many small windows can fill a link. Each counts
 * as large as the others, and one that fits its window does not count. */
static void check_flows(const DesignCheck *check, Bottlenecks *bottlenecks)
{
    const Flows *flows = &check->sim->workload.flows;
    const Transport *transport = bottlenecks->view->transport;
    Loads *loads = bottlenecks_reset(&bottlenecks->own);
    double floor = 0;
    for (uint32_t i = 0; i < flows->list.count; i++) {
        const Flow *flow = &flows->list.items[i];
        if (flow->size == UNSET || flow->size > transport->senders[i].window) {
            loads_add_payload(loads, transport, i, 1);
            floor = fmax(floor, seconds_at(loads->bytes[i], transport->senders[i].cc.max_rate));
        }
        if (i + 1 < flows->list.count && flow[1].entry == flow->entry)
            continue;
        check_loads(check, bottlenecks, floor,
                    findings_format(check->findings, "flow %s", flows->entries[flow->entry].name),
                    false);
        loads = bottlenecks_reset(&bottlenecks->own);
        floor = 0;
    }
}

void design_check_traffic(const DesignCheck *check)
{
    const Fabric *fabric = check->fabric;
    const Jobs *jobs = &check->sim->workload.jobs;
    bool has_windows = false, has_bonds = false;
    for (uint32_t port = 0; port < fabric_first_port_of_node(fabric, fabric->hosts); port++) {
        has_windows |= fabric->ports[port].settings->nic.window > 0;
        has_bonds |= fabric->devices[fabric->ports[port].device].port_count > fabric->planes;
    }
    NetworkView view;
    Bottlenecks bottlenecks;
    if ((!has_windows && !has_bonds) ||
        !network_view_init(&view, check->sim, &check->findings->arena) ||
        !bottlenecks_init(&bottlenecks, &view, &check->findings->arena))
        return;
    for (size_t i = 0; i < jobs->jobs.count; i++)
        check_job(check, &bottlenecks, &jobs->jobs.items[i]);
    if (has_windows)
        check_flows(check, &bottlenecks);
}
