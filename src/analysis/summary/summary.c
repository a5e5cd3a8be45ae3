#include "analysis/summary/summary.h"

#include "analysis/diagnosis/findings.h"
#include "analysis/summary/fidelity.h"
#include "analysis/summary/job_summary.h"
#include "analysis/summary/port_summary.h"
#include "analysis/summary/sizing.h"
#include "analysis/summary/traffic_summary.h"
#include "run/results/json.h"

#include <inttypes.h>
#include <string.h>

static const char *const outcome_names[] = {
    [OUTCOME_INTERRUPTED] = "interrupted", [OUTCOME_DEADLOCK] = "deadlock",
    [OUTCOME_FAILED] = "failed",           [OUTCOME_STALLED] = "stalled",
    [OUTCOME_TIME_LIMIT] = "time-limit",   [OUTCOME_COMPLETED] = "completed",
};

static json_t *plugins_json(const Scenario *scenario)
{
    const Value *plugins = value_child(scenario->tree, "plugins");
    json_t *list = json_array();
    for (const Value *each = plugins ? plugins->first : NULL; each; each = each->next)
        json_array_append_new(list, json_pack("{ss ss}", "name", value_child(each, "name")->text,
                                              "hash", value_child(each, "hash")->text));
    return list;
}

json_t *summary_build(const Simulator *sim, double wall_seconds)
{
    const Settings *settings = &sim->scenario->settings;
    const Fabric *fabric = &sim->topology.fabric;
    const Results *results = &sim->results;
    double completion =
        results->outcome == OUTCOME_COMPLETED ? seconds_of(results->traffic.to) : NAN;
    char digest[17];
    snprintf(digest, sizeof digest, "%016" PRIx64, results->digest);
    // clang-format off
    return json_pack("{ss ss ss sf so so sf so so so so so so so so so so so}",
                     "name", settings->name,
                     "outcome", outcome_names[results->outcome],
                     "digest", digest,
                     "simulated_s", seconds_of(results->end),
                     "completion_s", real_or_null(completion),
                     "traffic_s", real_or_null(completion - seconds_of(results->traffic.from)),
                     "wall_s", wall_seconds,
                     "fidelity", fidelity_json(sim),
                     "plugins", plugins_json(sim->scenario),
                     "findings", findings_of_run(sim),
                     "fabric", sizing_fabric_json(&sim->topology),
                     "jobs", job_summary_jobs(&sim->workload.jobs, results, &sim->topology.bill),
                     "flows", traffic_summary_flows(settings, results),
                     "unfinished", traffic_summary_unfinished(settings, fabric, results),
                     "totals", port_summary_totals(results),
                     "busiest_link", port_summary_busiest_link(fabric, results),
                     "peak_queue", port_summary_peak_queue(results),
                     "peak_ingress", port_summary_peak_ingress(results));
    // clang-format on
}
