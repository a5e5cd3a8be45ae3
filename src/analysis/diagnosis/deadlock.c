/* Reports a PFC or credit deadlock that the run detected: its cycle of queues, and how it ended. */
#include "analysis/diagnosis/diagnosis.h"

enum { QUEUES_IN_TEXT = 8 };

static const char *cycle_text(Findings *findings, const Cycle *cycle)
{
    const char *text = "";
    for (size_t i = 0; i < cycle->queues.count && i < QUEUES_IN_TEXT; i++)
        text = findings_format(findings, "%s%s%s (%s)", text, i ? ", " : "",
                               findings_link_name(findings, cycle->queues.items[i].port),
                               BYTES(cycle->queues.items[i].queued));
    return findings_format(findings, "%s%s", text,
                           cycle->queues.count > QUEUES_IN_TEXT ? " and so on" : "");
}

static const char *outcome_text(const Diagnosis *diagnosis, bool has_ended_run)
{
    const Deadlocks *deadlocks = &diagnosis->sim->termination.deadlocks;
    Findings *findings = diagnosis->findings;
    int64_t trips = 0;
    for (size_t i = 0; i < diagnosis->sim->results.ports.count; i++)
        trips += diagnosis->sim->results.ports.items[i].counters.watchdog_trips;
    const char *recurrence_text = deadlocks->count > 1
                                      ? findings_format(findings, " It formed %lld times in all.",
                                                        (long long)deadlocks->count)
                                      : "";
    if (has_ended_run)
        return findings_format(findings, "Nothing is left that could free it.%s", recurrence_text);
    if (deadlocks->is_active)
        return findings_format(findings, "It still stood when the run ended.%s", recurrence_text);
    return findings_format(findings, "%s broke it, after %s.%s",
                           trips ? "The watchdog" : "A change of links or settings",
                           findings_format(findings, deadlocks->count > 1 ? "%s all told" : "%s",
                                           TIME(deadlocks->duration)),
                           recurrence_text);
}

/* The drops that broke it add to its cost, but not beyond the end of the run. */
static double cost_of_broken(const Diagnosis *diagnosis)
{
    const Deadlocks *deadlocks = &diagnosis->sim->termination.deadlocks;
    double after = 0;
    for (size_t i = 0; i < diagnosis->entries.count; i++) {
        if (diagnosis->entries.items[i].has_failed_by_stall)
            return INFINITY;
        after = fmax(after, diagnosis->entries.items[i].after_stall);
    }
    return fmin(seconds_of(deadlocks->duration) + after,
                seconds_of(diagnosis->sim->results.end - deadlocks->first.closed_at));
}

void diagnose_deadlock(const Diagnosis *diagnosis)
{
    const Deadlocks *deadlocks = &diagnosis->sim->termination.deadlocks;
    if (!deadlocks->count)
        return;
    Findings *findings = diagnosis->findings;
    bool has_ended_run = diagnosis->sim->results.outcome == OUTCOME_DEADLOCK;
    const Cycle *cycle = deadlocks->is_active ? &deadlocks->latest : &deadlocks->first;
    double cost = has_ended_run ? INFINITY : cost_of_broken(diagnosis);
    json_t *json = findings_add(
        findings, (Finding){FINDING_DEADLOCK, 0, cost, cycle->closed_at},
        findings_format(
            findings,
            "A cycle of %zu paused queues closed at %s, in priority %u. "
            "Each waits for the next to drain: %s. %s "
            "Remove the cycle from the routes, or keep queues short with %s%s.",
            cycle->queues.count, TIME(cycle->closed_at), cycle->priority,
            cycle_text(findings, cycle), outcome_text(diagnosis, has_ended_run),
            cc_reacts_to_marks(diagnosis->transport->ccs->ops)
                ? "ECN"
                : "congestion control (cc.algorithm)",
            diagnosis->fabric->credit_based ? "" : "; a pfc.watchdog breaks it by dropping"));
    for (const CycleQueue *queue = cycle->queues.items;
         queue < cycle->queues.items + cycle->queues.count; queue++) {
        findings_add_link(findings, json, queue->port);
        json_t *port = findings_add_port(findings, json, queue->port, cycle->priority);
        findings_set(findings, port, "paused_at_s", json_real(seconds_of(queue->paused_since)));
        findings_set(findings, port, "queue_bytes", json_integer(queue->queued));
    }
}
