/* Reports the GPUs that computed for longer than their job should need. */
#include "analysis/diagnosis/delay.h"

void delay_report_slow_gpus(const Delay *delay)
{
    const TrafficEntry *traffic = delay->traffic;
    Findings *findings = delay->diagnosis->findings;
    Time longest = 1;
    for (uint32_t i = 0; traffic->job && i < traffic->job->graph.rank_count; i++)
        longest = max_i64(longest, traffic->job->graph.ranks[i].overrun);
    for (uint32_t i = 0; traffic->job && i < traffic->job->graph.rank_count; i++) {
        const Rank *rank = &traffic->job->graph.ranks[i];
        double cost = delay->slow_gpu * (double)rank->overrun / (double)longest;
        if (cost <= traffic_entry_significant(traffic))
            continue;
        json_t *json = diagnosis_add_finding(
            delay->diagnosis, traffic,
            (Finding){FINDING_STRAGGLER, rank->gpu + MAX_GPUS, cost, rank->first_overrun},
            findings_format(findings,
                            "The fabric is not at fault: %s computed for %s longer than the %s "
                            "that %s should need, and the other ranks "
                            "waited for it. Check that GPU's clocks and cooling, or leave it out.",
                            delay->diagnosis->fabric->devices[rank->gpu].name, TIME(rank->overrun),
                            SECONDS(traffic->compute),
                            diagnosis_traffic_name(delay->diagnosis, traffic)));
        findings_add_device(findings, json, rank->gpu);
    }
}
