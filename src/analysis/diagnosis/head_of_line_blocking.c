/* Head-of-line blocking: a victim's traffic is delayed by pauses whose root, the congested port at
 * which the chain of pauses began, is not on the victim's path. */
#include "analysis/diagnosis/diagnosis.h"

/* The worst blocking that one root caused. */
typedef struct Blocking {
    const TrafficEntry *victim;
    double cost, paused;
    uint32_t paused_port, state;
    unsigned priority;
    Time at;
} Blocking;

/* Returns the congested port for a row's root. If the root is a NIC that sent XOFF, this is the
 * port that leads to the NIC. A NIC that stalled is reported as a pause storm instead, and gives
 * NO_PORT.
 */
static uint32_t congested_port(const Diagnosis *diagnosis, const PortActivity *row)
{
    uint32_t root = row->pauses.main_root;
    return diagnosis_locate_port(diagnosis, root).sw ? root
           : diagnosis_stalled_seconds(diagnosis, root,
                                       diagnosis_interval_of(diagnosis, row)->span) > 0
               ? NO_PORT
               : diagnosis->fabric->ports[root].peer;
}

/* Finds the tx queue on a queue pair's path that was paused longest because of a root off the path,
 * and sets `root` to that root. The diagnosis must have `state` in view. */
static Blocking worst_blocking_on_path(const Diagnosis *diagnosis, const TrafficEntry *traffic,
                                       const TrafficPath *path, uint32_t state, uint32_t *root)
{
    Blocking worst = {0};
    for (uint32_t hop = 0; hop < path->count; hop++)
        FOR_EACH_ACTIVITY(row, diagnosis->record, path->ports[hop]) {
            uint32_t congested =
                row->priority == path->priority &&
                        diagnosis_interval_of(diagnosis, row)->state == state &&
                        diagnosis_paused_by(row, row->pauses.main_root, traffic->span) > 0
                    ? congested_port(diagnosis, row)
                    : NO_PORT;
            if (congested == NO_PORT || traffic_path_crosses(path, congested))
                continue;
            double paused = 0;
            FOR_EACH_ACTIVITY(each, diagnosis->record, row->port)
                if (each->priority == row->priority &&
                    diagnosis_interval_of(diagnosis, each)->state == state)
                    paused += diagnosis_paused_by(each, row->pauses.main_root, traffic->span);
            if (paused >= worst.paused) {
                worst = (Blocking){traffic,
                                   fmin(paused, traffic->blocked),
                                   paused,
                                   row->port,
                                   state,
                                   path->priority,
                                   max_i64(row->pauses.first_start, traffic->span.from)};
                *root = congested;
            }
        }
    return worst;
}

static void trace(const Diagnosis *diagnosis, uint32_t queue_pair, TrafficPath *path)
{
    network_view_trace(&diagnosis->view, diagnosis->view.routes, queue_pair, false, path);
    path->count *= !diagnosis->transport->senders[queue_pair].is_control;
}

/* Adds names to the two lists. Returns how many queue pairs of other jobs or flows crossed the root
 * while the victim ran. */
static int64_t list_culprits_and_victims(const Diagnosis *diagnosis, uint32_t root,
                                         Blocking blocking, json_t *culprits, json_t *victims)
{
    int64_t count = 0;
    findings_add_name(diagnosis->findings, victims, blocking.victim->name);
    for (const TrafficEntry *traffic = diagnosis->entries.items;
         traffic < diagnosis->entries.items + diagnosis->entries.count; traffic++)
        for (uint32_t i = traffic->first_queue_pair;
             traffic != blocking.victim && i < traffic->end_queue_pair &&
             overlap_seconds(traffic->span, blocking.victim->span) > 0;
             i++) {
            TrafficPath path;
            trace(diagnosis, i, &path);
            uint32_t own_root = NO_PORT;
            if (path.priority == blocking.priority && traffic_path_crosses(&path, root)) {
                findings_add_name(diagnosis->findings, culprits, traffic->name);
                count++;
            } else if (worst_blocking_on_path(diagnosis, traffic, &path, blocking.state, &own_root)
                               .cost > SIGNIFICANT_FRACTION * traffic->elapsed &&
                       own_root == root) {
                findings_add_name(diagnosis->findings, victims, traffic->name);
            }
        }
    return count;
}

static const char *advice(const Diagnosis *diagnosis, uint32_t root, Blocking blocking)
{
    return diagnosis_queue_advice(
        diagnosis, diagnosis_marks_at(diagnosis, root, blocking.priority, blocking.at));
}

static void report_blocking(Diagnosis *diagnosis, uint32_t root, Blocking blocking)
{
    Findings *findings = diagnosis->findings;
    json_t *culprits = json_array(), *victims = json_array();
    diagnosis_view_state(diagnosis, blocking.state);
    int64_t count = list_culprits_and_victims(diagnosis, root, blocking, culprits, victims);
    /* A job that blocks only itself suffers from a collision or oversubscribed uplinks, which is
     * reported instead. */
    if (count) {
        json_t *json = diagnosis_add_finding(
            diagnosis, blocking.victim,
            (Finding){FINDING_HEAD_OF_LINE_BLOCKING, root, blocking.cost, blocking.at},
            findings_format(
                findings,
                "The victim, %s, took %s and not %s, though it does not use the congested link "
                "from "
                "%s. %s spread from there "
                "to the link from %s, which it shares, and stopped that for %.0f%% of its time. "
                "The culprits are %s of %s. "
                "%s, or give the victim another priority.",
                diagnosis_traffic_name(diagnosis, blocking.victim),
                SECONDS(blocking.victim->elapsed), SECONDS(blocking.victim->ideal),
                findings_link_name(findings, root),
                diagnosis->fabric->credit_based ? "Waits for credit" : "Pauses",
                findings_link_name(findings, blocking.paused_port),
                100 * blocking.paused / blocking.victim->elapsed,
                findings_format_count(findings, (double)count, "flow"),
                findings_name_list(findings, culprits), advice(diagnosis, root, blocking)));
        findings_add_link(findings, json, root);
        findings_add_link(findings, json, blocking.paused_port);
        findings_set(findings, json, "victims", json_incref(victims));
        findings_set(findings, json, "culprits", json_incref(culprits));
    }
    json_decref(culprits);
    json_decref(victims);
}

static bool has_pauses(const Diagnosis *diagnosis, uint32_t state)
{
    const Record *record = diagnosis->record;
    for (size_t i = 0; i < record->activity.count; i++)
        if (record->activity.items[i].pauses.paused &&
            diagnosis_interval_of(diagnosis, &record->activity.items[i])->state == state)
            return true;
    return false;
}

static void find_blocking(Diagnosis *diagnosis, uint32_t state, Blocking *by_root)
{
    const Deadlocks *deadlocks = &diagnosis->sim->termination.deadlocks;
    diagnosis_view_state(diagnosis, state);
    for (const TrafficEntry *traffic = diagnosis->entries.items;
         traffic < diagnosis->entries.items + diagnosis->entries.count; traffic++) {
        double least = 2 * SIGNIFICANT_FRACTION * traffic->elapsed;
        /* The pauses of a deadlock have no root. */
        if (traffic->blocked <= least ||
            (deadlocks->count && deadlocks->first.closed_at < traffic->span.to))
            continue;
        for (uint32_t i = traffic->first_queue_pair; i < traffic->end_queue_pair; i++) {
            TrafficPath path;
            trace(diagnosis, i, &path);
            uint32_t root = 0;
            Blocking blocking = worst_blocking_on_path(diagnosis, traffic, &path, state, &root);
            if (blocking.cost > least && blocking.cost > by_root[root].cost)
                by_root[root] = blocking;
        }
    }
}

enum { MAX_ROOTS = 3 };

void diagnose_head_of_line_blocking(Diagnosis *diagnosis)
{
    Blocking *by_root = NULL;
    for (uint32_t state = 0;
         diagnosis->entries.count > 1 && state < diagnosis->record->states.count; state++) {
        if (!has_pauses(diagnosis, state))
            continue;
        if (!by_root && !(by_root = arena_array(&diagnosis->findings->arena, Blocking,
                                                diagnosis->fabric->port_count)))
            return;
        find_blocking(diagnosis, state, by_root);
    }
    for (int i = 0; by_root && i < MAX_ROOTS; i++) {
        Blocking *worst = by_root;
        for (Blocking *blocking = by_root; blocking < by_root + diagnosis->fabric->port_count;
             blocking++)
            worst = blocking->cost > worst->cost ? blocking : worst;
        if (worst->victim)
            report_blocking(diagnosis, (uint32_t)(worst - by_root), *worst);
        *worst = (Blocking){0};
    }
}
