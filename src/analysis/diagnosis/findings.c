#include "analysis/diagnosis/findings.h"

#include "analysis/diagnosis/diagnosis.h"

json_t *findings_of_run(const Simulator *sim)
{
    Findings findings = {&sim->topology.fabric};
    Diagnosis diagnosis = {0};
    /* A run that has not been finished has no record yet. */
    if (sim->record.intervals.count && diagnosis_init(&diagnosis, sim, &findings)) {
        diagnose_slowdown(&diagnosis);
        diagnose_other_drops(&diagnosis);
        diagnose_deadlock(&diagnosis);
        diagnose_workload_stall(&diagnosis);
        diagnose_stalled_nics(&diagnosis);
        diagnose_head_of_line_blocking(&diagnosis);
        diagnose_microbursts(&diagnosis);
    }
    diagnosis_free(&diagnosis);
    return findings_finish(&findings);
}
