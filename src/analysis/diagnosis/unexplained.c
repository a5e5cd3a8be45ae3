/* Reports time that no cause in the network accounts for, in traffic that was far above its bound.
 */
#include "analysis/diagnosis/delay.h"

/* Traffic is far above its bound from this many times it. */
#define FAR_ABOVE 1.5

/* With a cause for the rest, the unexplained time must be this share of the whole. */
#define LEAST_SHARE 0.2

static double unexplained_in(const StepDelay *step)
{
    double seconds = step->exposed - step->least - step->over_throttled - step->self_blocked;
    for (Cause cause = 0; cause < CAUSES; cause++)
        seconds -= step->direct[cause] + step->indirect[cause];
    return seconds;
}

static const char *queue_text(const Delay *delay, const StepDelay *step)
{
    Findings *findings = delay->diagnosis->findings;
    if (delay->paused > SIGNIFICANT_FRACTION * delay->unexplained)
        return findings_format(findings, "A link on its paths was paused for %s.",
                               SECONDS(delay->paused));
    return step->congested.peak
               ? findings_format(findings, "The queue from %s, on its paths, reached %s.",
                                 findings_link_name(findings, step->congested.port),
                                 BYTES(step->congested.peak))
               : "No queue on its paths reached a new peak.";
}

/* Says which step took the most time that no finding accounts for. */
static const char *step_text(const Delay *delay)
{
    const TrafficEntry *traffic = delay->traffic;
    Findings *findings = delay->diagnosis->findings;
    const StepDelay *steps = delay->steps.items, *worst = steps;
    double in_steps = 0;
    for (size_t i = 0; i < delay->steps.count; i++) {
        in_steps += fmax(unexplained_in(&steps[i]), 0);
        worst = unexplained_in(&steps[i]) > unexplained_in(worst) ? &steps[i] : worst;
    }
    if (!delay->steps.count || in_steps < delay->unexplained / 2)
        return "Most of it was spent outside any call, by ranks that waited for others to reach a "
               "send; `rocesim export --as perfetto` shows where.";
    const StepSettings *settings = &traffic->job->steps.items[worst->step].settings;
    double calls = fmax(delay->diagnosis->record->done[traffic->first_part + worst->step] *
                            (double)settings->repeat,
                        1);
    return findings_format(
        findings, "%s was spent in %s, where a call of %s took %s and its busiest link needed %s.",
        unexplained_in(worst) > 0.95 * delay->unexplained
            ? "It"
            : findings_format(findings, "The largest part, %s,", SECONDS(unexplained_in(worst))),
        diagnosis_step_name(delay->diagnosis, traffic, worst->step), BYTES(settings->size),
        SECONDS(worst->busy / calls), SECONDS(worst->needed / calls));
}

static const char *flow_text(const Delay *delay)
{
    const char *omits =
        queue_pair_view(delay->diagnosis->transport, delay->traffic->first_queue_pair).ideal_omits;
    return findings_format(delay->diagnosis->findings, "%s%s%s",
                           delay->steps.count ? queue_text(delay, delay->steps.items) : "",
                           omits ? " " : "", omits ? omits : "");
}

static void report_shared_sender(const Delay *delay, double seconds)
{
    const Diagnosis *diagnosis = delay->diagnosis;
    const TrafficEntry *traffic = delay->traffic;
    Findings *findings = diagnosis->findings;
    uint32_t nic = diagnosis->transport->receivers[traffic->first_queue_pair].from;
    json_t *json = diagnosis_add_finding(
        delay->diagnosis, traffic, (Finding){FINDING_SHARED_NIC, nic, seconds, traffic->span.from},
        findings_format(
            findings,
            "%s took %s, and would take %s alone. It took turns with the other flows of %s that "
            "left from %s. "
            "No fabric can widen that link: send from more NICs, or one flow at a time.",
            findings_capitalize(findings, diagnosis_traffic_name(diagnosis, traffic)),
            SECONDS(traffic->elapsed), SECONDS(traffic->ideal), traffic->name,
            diagnosis->fabric->devices[nic].name));
    findings_add_device(findings, json, nic);
}

void delay_report_unexplained(const Delay *delay)
{
    const TrafficEntry *traffic = delay->traffic;
    const Job *job = traffic->job;
    Findings *findings = delay->diagnosis->findings;
    /* Part of a model's step has no bound, because its pipeline is still filling. */
    if (traffic->elapsed <= FAR_ABOVE * traffic->ideal || traffic->ideal <= 0 ||
        delay->unexplained <= LEAST_SHARE * traffic->elapsed ||
        (job && !traffic->is_finished && !job->settings->steps.count))
        return;
    double seconds = delay->unexplained;
    if (delay->beside > seconds / 2) {
        report_shared_sender(delay, fmin(delay->beside, seconds));
        return;
    }
    bool is_latency = job && delay->alone - traffic->ideal > seconds / 2;
    const char *cause =
        is_latency ? findings_format(findings,
                                     "With a perfect network it would still take about %s, because "
                                     "the bound leaves out the "
                                     "latency of each hop of a collective and the time of the "
                                     "GPU's channels. That is most "
                                     "of the %s that no other finding accounts for.",
                                     SECONDS(delay->alone), SECONDS(seconds))
                   : findings_format(findings, "No cause was found for %s of the difference.",
                                     SECONDS(seconds));
    json_t *json = diagnosis_add_finding(
        delay->diagnosis, traffic,
        (Finding){is_latency ? FINDING_LATENCY : FINDING_UNEXPLAINED,
                  job ? 1 + (uint32_t)traffic->first_part : 0, seconds, traffic->span.from},
        findings_format(
            findings, "%s took %s, and its bound on a non-blocking fabric is %s. %s %s%s",
            findings_capitalize(findings, diagnosis_traffic_name(delay->diagnosis, traffic)),
            SECONDS(traffic->elapsed), SECONDS(traffic->ideal), cause,
            job ? step_text(delay) : flow_text(delay),
            is_latency ? " A larger size, more channels or another algorithm may win some of it."
                       : ""));
    findings_add_device(
        findings, json,
        job ? job->gpus.items[0]
            : delay->diagnosis->transport->receivers[traffic->first_queue_pair].from);
}
