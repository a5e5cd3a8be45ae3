/* Turns the costs that a traffic entry's steps were charged into findings, one for each cause. */
#include "analysis/diagnosis/delay.h"
#include "config/scenario/keys.h"
#include "run/results/json.h"

/* A part of a cost is worth a mention from this share of it. */
#define WORTH_MENTION 0.1

/* Pass CAUSES for the time that was lost to congestion control alone. */
static double cost_of(const StepDelay *step, Cause cause)
{
    return cause == CAUSES ? step->over_throttled : step->direct[cause] + step->indirect[cause];
}

typedef struct Total {
    double cost, indirect;
    const StepDelay *worst;
} Total;

static Total total_of(const Delay *delay, Cause cause)
{
    Total total = {0};
    for (const StepDelay *step = delay->steps.items; step < delay->steps.items + delay->steps.count;
         step++) {
        total.cost += cost_of(step, cause);
        total.indirect += cause == CAUSES ? 0 : step->indirect[cause];
        if (cost_of(step, cause) > (total.worst ? cost_of(total.worst, cause) : 0))
            total.worst = step;
    }
    return total;
}

/* Divides a cost by listed step or, for other jobs, by kind of parallelism. Returns "" if one of
 * them has nearly all of it. */
static const char *division_text(const Delay *delay, Cause cause, double cost)
{
    const Job *job = delay->traffic->job;
    Findings *findings = delay->diagnosis->findings;
    bool is_listed = job && job->settings->steps.count;
    const char *text = "";
    size_t shown = 0;
    for (size_t part = 0; job && part < (is_listed ? job->steps.count : PARALLEL_KINDS); part++) {
        double sum = 0;
        for (const StepDelay *step = delay->steps.items;
             step < delay->steps.items + delay->steps.count; step++)
            if (part ==
                (is_listed ? step->step : (size_t)job->steps.items[step->step].settings.group))
                sum += cost_of(step, cause);
        if (sum >= WORTH_MENTION * cost)
            text = findings_format(
                findings, "%s%s %s in %s", text, shown++ ? "," : " It cost", SECONDS(sum),
                is_listed ? findings_format(findings, "step %zu", part + 1)
                          : findings_format(findings, "%s parallelism", group_names[part]));
    }
    return shown > 1 ? findings_format(findings, "%s.", text) : "";
}

static void add_steps(const Delay *delay, json_t *finding, Cause cause)
{
    json_t *steps = json_array();
    for (const StepDelay *step = delay->steps.items; step < delay->steps.items + delay->steps.count;
         step++)
        if (cost_of(step, cause) > 0)
            steps = append_or_fail(steps, json_pack("{sI sf}", "step", (json_int_t)step->step,
                                                    "cost_s", cost_of(step, cause)));
    findings_set(delay->diagnosis->findings, finding, "steps", steps);
}

static const char *congestion_text(const Delay *delay, Cause cause, Total total)
{
    Findings *findings = delay->diagnosis->findings;
    QueuePairView view =
        queue_pair_view(delay->diagnosis->transport, delay->traffic->first_queue_pair);
    if (cause == CAUSE_WINDOW || total.indirect < WORTH_MENTION * total.cost)
        return "";
    bool was_slowed =
        view.reacts_to_marks ? total.worst->congested.marks > 0 : total.worst->throttled > 0;
    return findings_format(
        findings, " %s, which lost %s%s.",
        view.cc_title && was_slowed
            ? findings_format(findings, "The %s made %s slow the senders",
                              view.reacts_to_marks ? "marks" : "queues", view.cc_title)
        : delay->paused > WORTH_MENTION * total.indirect
            ? (delay->diagnosis->fabric->credit_based ? "Waits for credit then held up other links"
                                                      : "Pauses then held up other links")
            : "Packets waited in the queues",
        SECONDS(total.indirect), total.indirect < total.cost ? " more" : "");
}

/* Whether a cause that nothing hides is reported too. */
static bool has_tighter_limit(const Delay *delay)
{
    for (Cause cause = 0; cause < CAUSES; cause++) {
        Total total = total_of(delay, cause);
        if (total.worst && total.worst->descriptions[cause].hidden_by == CAUSES &&
            total.cost > traffic_entry_significant(delay->traffic))
            return true;
    }
    return false;
}

/* `later_gain` is 0 if the finding's own cost has the gain in it. */
static const char *hidden_text(Findings *findings, Cause hidden_by, double later_gain)
{
    static const char *const names[CAUSES] = {[CAUSE_SLOW_LINK] = "a slow link",
                                              [CAUSE_SLOW_NIC] = "a slow NIC",
                                              [CAUSE_LINK_DOWN] = "a link that was down",
                                              [CAUSE_WINDOW] = "nic.window",
                                              [CAUSE_BOND] = "an unevenly used bond",
                                              [CAUSE_COLLISION] = "a collision of paths",
                                              [CAUSE_OVERSUBSCRIPTION] = "oversubscription",
                                              [CAUSE_INCAST] = "an incast",
                                              [CAUSE_SHARED_NIC] = "a shared NIC"};
    if (hidden_by == CAUSES)
        return "";
    return later_gain > 0
               ? findings_format(findings,
                                 " That wins %s, but only once the tighter limit of %s is gone.",
                                 SECONDS(later_gain), names[hidden_by])
               : findings_format(
                     findings,
                     " That wins little alone, because %s set as tight a limit; cure both.",
                     names[hidden_by]);
}

static void report_cause(const Delay *delay, Cause cause, double lost)
{
    static const FindingKind kinds[CAUSES] = {[CAUSE_SLOW_LINK] = FINDING_SLOW_LINK,
                                              [CAUSE_SLOW_NIC] = FINDING_STRAGGLER,
                                              [CAUSE_LINK_DOWN] = FINDING_LINK_DOWN,
                                              [CAUSE_WINDOW] = FINDING_SMALL_WINDOW,
                                              [CAUSE_BOND] = FINDING_IDLE_BOND,
                                              [CAUSE_COLLISION] = FINDING_ECMP_COLLISION,
                                              [CAUSE_OVERSUBSCRIPTION] = FINDING_OVERSUBSCRIBED,
                                              [CAUSE_INCAST] = FINDING_INCAST,
                                              [CAUSE_SHARED_NIC] = FINDING_SHARED_NIC};
    Findings *findings = delay->diagnosis->findings;
    const TrafficEntry *traffic = delay->traffic;
    Total total = total_of(delay, cause);
    if (!total.worst || total.cost <= traffic_entry_significant(traffic))
        return;
    const Description *text = &total.worst->descriptions[cause];
    /* A cause that overloaded no link is less sure, so it must have cost more. */
    if (text->gain == 0 && total.cost <= 2 * traffic_entry_significant(traffic))
        return;
    bool wins_nothing = text->hidden_by != CAUSES && has_tighter_limit(delay);
    const char *caveat = hidden_text(findings, text->hidden_by, wins_nothing ? total.cost : 0);
    /* Each job gets a finding of its own, but flows that one part delayed share theirs. */
    uint32_t key = traffic->job ? UINT32_MAX - (uint32_t)traffic->first_part : text->key;
    json_t *json = diagnosis_add_finding(
        delay->diagnosis, traffic,
        (Finding){kinds[cause], key, (wins_nothing ? 0 : total.cost) + lost, text->at},
        findings_format(
            findings, "%s%s%s%s %s%s", text->facts, congestion_text(delay, cause, total),
            lost > 0 ? findings_format(findings, " The packets that were lost on it cost %s more.",
                                       SECONDS(lost))
                     : "",
            division_text(delay, cause, total.cost), text->advice, caveat));
    for (size_t i = 0; i < text->devices.count; i++)
        findings_add_device(findings, json, text->devices.items[i]);
    if (traffic->job)
        add_steps(delay, json, cause);
}

static const char *marks_text(const Delay *delay, const StepDelay *step)
{
    Findings *findings = delay->diagnosis->findings;
    return findings_format(findings,
                           " Most marks were made on the link from %s%s, where ecn.kmin was %s.",
                           findings_link_name(findings, step->congested.port),
                           step->gains[CAUSE_INCAST] > 0 ? ", by an incast" : "",
                           BYTES(diagnosis_settings_at(delay->diagnosis, step->congested.port,
                                                       delay->traffic->span.to - 1)
                                     ->ecn.kmin));
}

static void report_throttling(const Delay *delay)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    const Transport *transport = diagnosis->transport;
    const TrafficEntry *traffic = delay->traffic;
    Findings *findings = diagnosis->findings;
    Total total = total_of(delay, CAUSES);
    if (!total.worst || total.cost <= 2 * traffic_entry_significant(traffic))
        return;
    const StepDelay *step = total.worst;
    uint32_t queue_pair = traffic->job ? step->throttled_queue_pair : traffic->first_queue_pair;
    const Sender *sender = &transport->senders[queue_pair];
    const ThrottleRecord *record = &transport->throttles[queue_pair];
    const Device *from = &diagnosis->fabric->devices[transport->receivers[queue_pair].from];
    QueuePairView view = queue_pair_view(transport, queue_pair);
    bool is_by_marks = view.reacts_to_marks && step->congested.marks;
    double bits = 8 * (double)sender->acked_bytes;
    json_t *json = diagnosis_add_finding(
        diagnosis, traffic,
        (Finding){FINDING_OVER_THROTTLED, traffic->job ? 1 + (uint32_t)traffic->first_part : 0,
                  total.cost, max_i64(record->since, traffic->span.from)},
        findings_format(
            findings,
            "%s held senders back while links stood idle: %s took %s, but its busiest link needed "
            "only %s.%s%s%s %s",
            view.cc_title, diagnosis_step_name(diagnosis, traffic, step->step), SECONDS(step->busy),
            SECONDS(step->needed),
            !view.records_throttling
                ? ""
                : findings_format(
                      findings, " The queue pair from %s to %s was allowed %s on average, of %s.",
                      from->name, diagnosis->fabric->devices[sender->to].name,
                      RATE(bits / (record->seconds + bits / (double)sender->cc.max_rate)),
                      RATE(sender->cc.max_rate)),
            is_by_marks ? marks_text(delay, step) : "", division_text(delay, CAUSES, total.cost),
            view.cc_advice));
    findings_add_device(findings, json, transport->receivers[queue_pair].from);
    if (is_by_marks)
        findings_add_link(findings, json, step->congested.port);
    if (traffic->job)
        add_steps(delay, json, CAUSES);
}

static void report_self_blocking(const Delay *delay)
{
    const TrafficEntry *traffic = delay->traffic;
    Findings *findings = delay->diagnosis->findings;
    const StepDelay *worst = delay->steps.items;
    double cost = 0;
    for (size_t i = 0; i < delay->steps.count; i++) {
        cost += delay->steps.items[i].self_blocked;
        worst = delay->steps.items[i].self_blocked > worst->self_blocked ? &delay->steps.items[i]
                                                                         : worst;
    }
    if (!traffic->job || cost <= 2 * traffic_entry_significant(traffic))
        return;
    bool has_credits = delay->diagnosis->fabric->credit_based;
    json_t *json = diagnosis_add_finding(
        delay->diagnosis, traffic,
        (Finding){FINDING_HEAD_OF_LINE_BLOCKING, UINT32_MAX - (uint32_t)traffic->first_part, cost,
                  traffic->span.from},
        findings_format(findings,
                        "No link was overloaded, but %s took %s where its busiest link needed %s. "
                        "Its own bursts filled "
                        "queues such as that from %s, and %s then stopped its other packets, on "
                        "one link for %s. "
                        "Give the queues more room (%s), or slow the senders sooner with ECN.",
                        diagnosis_step_name(delay->diagnosis, traffic, worst->step),
                        SECONDS(worst->busy), SECONDS(worst->needed),
                        findings_link_name(findings, delay->pause_root),
                        has_credits ? "waits for credit" : "pauses", SECONDS(delay->paused),
                        has_credits ? "credits.buffer" : "pfc.alpha, pfc.xoff, switch.buffer"));
    findings_add_link(findings, json, delay->pause_root);
    findings_set(findings, json, "victims", json_pack("[s]", traffic->name));
    findings_set(findings, json, "culprits", json_pack("[s]", traffic->name));
}

void delay_report_causes(const Delay *delay, double lost_on_down_links)
{
    for (Cause cause = 0; cause < CAUSES; cause++)
        report_cause(delay, cause, cause == CAUSE_LINK_DOWN ? lost_on_down_links : 0);
    report_throttling(delay);
    report_self_blocking(delay);
}
