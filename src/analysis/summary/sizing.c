#include "analysis/summary/sizing.h"

#include "analysis/design/design_checks.h"
#include "analysis/summary/job_summary.h"
#include "analysis/summary/run_time.h"
#include "run/results/json.h"

static json_t *bill_json(const Bill *bill)
{
    json_t *list = json_array();
    for (const BillItem *item = bill->items.items; item < bill->items.items + bill->items.count;
         item++)
        if (!isnan(item->price))
            list = append_or_fail(list, json_pack("{ss sI sf}", "item", item->name, "count",
                                                  (json_int_t)item->count, "price", item->price));
    return list;
}

json_t *sizing_fabric_json(const Topology *topology)
{
    const Fabric *fabric = &topology->fabric;
    int in_tier[TIER_CORE + 1] = {0};
    for (uint32_t i = 0; i < fabric_device_count(fabric); i++)
        in_tier[device_tier(&fabric->devices[i])]++;
    // clang-format off
    return json_pack("{si si si si si si si si si si si si si so so sf so so so}",
                     "gpus", (int)fabric->gpus,
                     "servers", (int)fabric->servers,
                     "nvlink_domains", (int)fabric->domains,
                     "storage_nodes", (int)(fabric->endpoints - fabric->gpus),
                     "planes", (int)fabric->planes,
                     "host_ports", (int)fabric_first_port_of_node(fabric, fabric->hosts),
                     "leaves", in_tier[TIER_LEAF],
                     "spines", in_tier[TIER_SPINE],
                     "cores", in_tier[TIER_CORE],
                     "switches", (int)fabric->switches,
                     "links", (int)fabric->port_count / 2,
                     "optics", (int)topology->bill.counts[PART_OPTIC],
                     "copper_cables", (int)topology->bill.counts[PART_COPPER],
                     "oversubscription", real_or_null(fabric->oversubscription),
                     "core_oversubscription", real_or_null(fabric->core_oversubscription),
                     "bisection_Gbps", topology->bisection / (double)GBPS,
                     "cost", real_or_null(topology->bill.cost),
                     "gpu_cost", real_or_null(topology->bill.gpu_price * fabric->gpus),
                     "bill", bill_json(&topology->bill));
    // clang-format on
}

/* Describes the buffer of the switch in `tier` that has the smallest shared pool. */
static json_t *buffer_json(const Simulator *sim, int tier)
{
    const Fabric *fabric = &sim->topology.fabric;
    const Switch *tightest = NULL;
    for (uint32_t device = fabric->endpoints; device < fabric_device_count(fabric); device++) {
        const Switch *sw = network_switch_of(&sim->network, device);
        if (device_tier(&fabric->devices[device]) == tier &&
            (!tightest || sw->pool.size < tightest->pool.size))
            tightest = sw;
    }
    if (!tightest)
        return json_null();
    const FabricPort *port = ports_in_fabric(&tightest->ports, 0);
    PriorityMask lossless =
        port->settings->pfc.priorities & sim->network.rules.traffic & ~fabric->credit_based;
    Threshold threshold =
        tightest->ingress[__builtin_ctz(lossless ? lossless : sim->network.rules.in_use)]
            ->threshold;
    double xoff_one_port =
               (double)threshold_at(threshold, tightest->pool.size) / (1 + threshold.alpha),
           xoff_all_ports = (double)threshold_at(threshold, tightest->pool.size) /
                            (1 + tightest->ports.count * threshold.alpha);
    // clang-format off
    return json_pack("{ss si sI sI sI so so so so}",
                     "name", fabric->devices[port->device].name,
                     "ports", (int)tightest->ports.count,
                     "buffer_bytes", (json_int_t)tightest->plan.total,
                     "headroom_bytes", (json_int_t)tightest->plan.headroom,
                     "shared_bytes", (json_int_t)tightest->pool.size,
                     "pause_alone_bytes", integer_or_null(lossless ? (int64_t)xoff_one_port : UNSET),
                     "pause_crowded_bytes", integer_or_null(lossless ? (int64_t)xoff_all_ports : UNSET),
                     "kmin_bytes", integer_or_null(port->settings->ecn.priorities ? port->settings->ecn.kmin : UNSET),
                     "kmax_bytes", integer_or_null(port->settings->ecn.priorities ? port->settings->ecn.kmax : UNSET));
    // clang-format on
}

json_t *sizing_build_report(const Simulator *sim)
{
    const Settings *settings = &sim->scenario->settings;
    json_t *jobs = json_array(), *buffers = json_array();
    for (size_t i = 0; i < settings->jobs.count; i++)
        jobs = append_or_fail(
            jobs, job_summary_bounds(&sim->workload.jobs.jobs.items[i], sim->workload.bounds[i]));
    /* Thresholds are those of the priorities that carry traffic. */
    for (int tier = TIER_LEAF; sim->network.rules.traffic && tier <= TIER_CORE; tier++) {
        json_t *buffer = buffer_json(sim, tier);
        buffers = json_is_null(buffer) ? buffers : append_or_fail(buffers, buffer);
    }
    RunTime time = run_time_estimate(sim);
    return json_pack("{ss so so so so s{ss sf sf}}", "name", settings->name, "fabric",
                     sizing_fabric_json(&sim->topology), "jobs", jobs, "buffers", buffers,
                     "findings", findings_of_design(sim), "run_time", "mode",
                     time.is_fast ? "fast" : "packet", "packet_s", time.packet, "fast_s",
                     time.fast);
}
