#include "apps/cli/summary_text.h"

#include "analysis/summary/fidelity.h"
#include "analysis/summary/summary.h"
#include "apps/cli/text.h"
#include "apps/cli/training_text.h"

#include <string.h>

enum { MAX_ENTRIES = 12, MAX_UNFINISHED = 10 };

#define CLEARLY_BUSIER 1.05
#define CLEARLY_SLOWER 1.25

static void print_outcome(const json_t *summary)
{
    static const char *const meanings[][2] = {
        {"deadlock", "switches have paused each other in a cycle, and nothing can free them"},
        {"failed", "a connection ran out of retries"},
        {"stalled", "the traffic that is left can make no progress"},
        {"time-limit",
         "the limit on simulated time, which `stop` sets, came before the traffic finished"},
        {"interrupted", "the figures cover the run up to then"},
    };
    print_heading("Outcome");
    printf("%s after %s of simulated time (%.2f s to run)", text_at(summary, "outcome").text,
           SECONDS_AT(summary, "simulated_s"), number_at(summary, "wall_s"));
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (text_equals(summary, "outcome", meanings[i][0])) {
            print_heading("");
            fputs(meanings[i][1], stdout);
        }
    const json_t *first = summary_find(summary, "findings.0");
    if (text_equals(summary, "outcome", "failed") && json_is_null(json_object_get(first, "cost_s")))
        printf("; it had made no progress since %s", SECONDS_AT(first, "at_s"));
}

static void print_fidelity(const json_t *summary)
{
    if (!fidelity_is_fast(summary))
        return;
    print_heading("Fidelity");
    printf("fast: %s", fidelity_text_of(summary).text);
}

/* Returns the first of a job's steps whose bound the uplinks set, or NULL. */
static const json_t *step_bound_by_uplinks(const json_t *job)
{
    size_t i;
    const json_t *step;
    json_array_foreach(json_object_get(job, "steps"), i, step)
        if (!strcmp(optional_string_at(step, "limit"), "uplinks"))
            return step;
    return NULL;
}

static bool has_finding_of_uplinks(const json_t *job, const json_t *summary)
{
    size_t i;
    const json_t *finding;
    json_array_foreach(json_object_get(summary, "findings"), i, finding)
        if (!strcmp(optional_string_at(finding, "traffic"), string_at(job, "name")) &&
            (text_equals(finding, "kind", "oversubscribed") ||
             text_equals(finding, "kind", "ecmp-collision") ||
             text_equals(finding, "kind", "link-down") ||
             text_equals(finding, "kind", "slow-link")))
            return true;
    return false;
}

static void print_limit(const json_t *job, const json_t *summary)
{
    double demand = number_at(job, "uplink_demand");
    print_heading("");
    if (text_equals(job, "limit", "uplinks")) {
        printf("the uplinks set the bound; a non-blocking fabric's would be %s",
               SECONDS_AT(job, "nonblocking_s"));
        return;
    }
    bool has_model = json_is_object(json_object_get(job, "training"));
    printf("%s%s %s the bound", has_model ? "compute and " : "", limit_name(job),
           has_model || text_equals(job, "limit", "nic") ? "set" : "sets");
    /* The bound assumes that the job runs alone and is spread evenly over the uplinks. So check the
     * measured link loads before saying that the uplinks were not the limit. */
    double over_nics = number_at(summary, "busiest_link.over_nics");
    const json_t *step = step_bound_by_uplinks(job);
    if (step) {
        printf("; but the uplinks limit its %s (%s),", text_at(step, "collective").text,
               text_at(step, "group").text);
        print_heading("");
        printf("for which the ranks waited %s an iteration", SECONDS_AT(step, "exposed_s"));
    } else if (demand > 0 && over_nics <= CLEARLY_BUSIER && has_finding_of_uplinks(job, summary)) {
        printf("; alone and evenly spread, it would need %.0f%% of the uplinks", 100 * demand);
    } else if (demand > 0 && over_nics > CLEARLY_BUSIER) {
        printf("; alone and evenly spread, it would need %.0f%% of the uplinks,", 100 * demand);
        print_heading("");
        printf("but uneven paths or other traffic kept one busy %.2f times as long as any NIC",
               over_nics);
    } else if (demand > 0) {
        printf("; the uplinks were not the limit, as it needs %.0f%% of their capacity",
               100 * demand);
    } else if (number_at(summary, "fabric.switches") > 1) {
        fputs("; the uplinks were not the limit, as it does not use them", stdout);
    }
}

/* A run that the first release stored does not say what `auto` chose. */
static bool has_method(const json_t *step)
{
    return !isnan(optional_number_at(step, "channels"));
}

static void print_method(const json_t *step)
{
    if (*optional_string_at(step, "algorithm"))
        printf("algorithm %s, ", text_at(step, "algorithm").text);
    printf("protocol %s", text_at(step, "protocol").text);
    print_count(", ", number_at(step, "channels"), "channel", "channels");
}

static void print_step(const json_t *step)
{
    print_heading("");
    printf("  %s of %s", text_at(step, "collective").text, BYTES_AT(step, "size_bytes"));
    printf(" among %.0f (%s): %s", number_at(step, "ranks"), text_at(step, "group").text,
           SECONDS_AT(step, "time_s"));
    if (number_at(step, "repeat") > 1)
        printf(", %.0f times", number_at(step, "repeat"));
    printf("; %s exposed", SECONDS_AT(step, "exposed_s"));
    if (has_method(step)) {
        print_heading("");
        fputs("    ", stdout);
        print_method(step);
    }
    if (*optional_string_at(step, "limit"))
        printf("; bound %s, set by %s", SECONDS_AT(step, "ideal_s"), limit_name(step));
}

static void print_percentiles(const json_t *job)
{
    if (number_at(job, "finished") < 2 || isnan(optional_number_at(job, "iteration_p99_s")))
        return;
    print_heading("");
    printf("of %.0f iterations, the median took %s and the p99 %s", number_at(job, "finished"),
           SECONDS_AT(job, "iteration_p50_s"), SECONDS_AT(job, "iteration_p99_s"));
}

static void print_steps(const json_t *job)
{
    const json_t *steps = summary_find(job, "steps");
    if (isnan(number_at(job, "iteration_s")) || json_is_object(json_object_get(job, "training")) ||
        (!number_at(job, "compute_s") && !isnan(number_at(job, "busbw_GBps"))))
        return;
    print_heading("");
    printf("a step takes %s: %s of compute and %s of exposed communication",
           SECONDS_AT(job, "iteration_s"), SECONDS_AT(job, "compute_s"),
           SECONDS_AT(job, "exposed_communication_s"));
    for (size_t i = 0;
         isnan(number_at(job, "busbw_GBps")) && i < json_array_size(steps) && i < MAX_ENTRIES; i++)
        if (!isnan(number_at(json_array_get(steps, i), "time_s")))
            print_step(json_array_get(steps, i));
}

static void print_job(const json_t *job, const json_t *summary)
{
    double time = number_at(job, "jct_s");
    print_heading("Job");
    printf("%s: ", text_at(job, "name").text);
    if (isnan(time))
        printf("%.0f of %.0f iterations finished; its bound is %s", number_at(job, "finished"),
               number_at(job, "iterations"), SECONDS_AT(job, "ideal_s"));
    else if (time == 0)
        fputs("nothing to do, as each of its groups has one rank", stdout);
    else
        printf("%s, %.2f times its bound of %s", format_seconds(time).text,
               time / number_at(job, "ideal_s"), SECONDS_AT(job, "ideal_s"));
    if (!isnan(number_at(job, "busbw_GBps")))
        printf("; bus bandwidth %.4g GB/s", number_at(job, "busbw_GBps"));
    if (!isnan(number_at(job, "busbw_GBps")) && has_method(summary_find(job, "steps.0"))) {
        print_heading("");
        print_method(summary_find(job, "steps.0"));
    }
    print_percentiles(job);
    print_steps(job);
    if (!isnan(number_at(job, "uplink_demand")))
        print_limit(job, summary);
    if (time > CLEARLY_SLOWER * number_at(job, "ideal_s") &&
        !json_array_size(summary_find(summary, "findings"))) {
        print_heading("");
        fputs("the bound leaves out the latency of its steps; a larger size or another algorithm "
              "may hide that",
              stdout);
    }
}

static void print_flows(const json_t *flows)
{
    double count = number_at(flows, "count");
    print_heading("Flows");
    printf("%s: %.0f of %.0f finished", text_at(flows, "name").text, number_at(flows, "finished"),
           count);
    if (!isnan(number_at(flows, "goodput_Gbps")))
        printf("; goodput %s", format_rate(1e9 * number_at(flows, "goodput_Gbps")).text);
    else if (count > 0)
        fputs("; none ran in the measured span", stdout);
    if (count > 1 && !isnan(number_at(flows, "fairness")))
        printf(", fairness %.3f", number_at(flows, "fairness"));
    if (isnan(number_at(flows, "fct_max_s")))
        return;
    if (count == 1) {
        printf("; took %s, slowdown %.2f", SECONDS_AT(flows, "fct_max_s"),
               number_at(flows, "slowdown_p99"));
        return;
    }
    print_heading("");
    printf("mean %s, p99 %s, longest %s; p99 slowdown %.2f", SECONDS_AT(flows, "fct_mean_s"),
           SECONDS_AT(flows, "fct_p99_s"), SECONDS_AT(flows, "fct_max_s"),
           number_at(flows, "slowdown_p99"));
    const json_t *classes = summary_find(flows, "slowdown_by_size");
    for (size_t i = 0; json_array_size(classes) > 1 && i < json_array_size(classes); i++) {
        const json_t *sizes = json_array_get(classes, i);
        if (number_at(sizes, "count") == 0)
            continue;
        print_heading("");
        printf("  up to %6s: median slowdown %.2f, p99 %.2f", BYTES_AT(sizes, "up_to_bytes"),
               number_at(sizes, "p50"), number_at(sizes, "p99"));
        print_count(" (", number_at(sizes, "count"), "flow)", "flows)");
    }
}

static void print_unfinished_item(const json_t *item)
{
    printf("%s %s", text_at(item, "kind").text, text_at(item, "name").text);
    if (*optional_string_at(item, "from_node"))
        printf(", %s to %s", text_at(item, "from_node").text, text_at(item, "to_node").text);
    else if (!isnan(optional_number_at(item, "from")))
        printf(", gpu%.0f to gpu%.0f", number_at(item, "from"), number_at(item, "to"));
    printf(": %s", text_equals(item, "state", "not-started") ? "not started"
                                                             : BYTES_AT(item, "delivered_bytes"));
    if (text_equals(item, "state", "not-started"))
        return;
    if (!isnan(optional_number_at(item, "size_bytes")))
        printf(" of %s", BYTES_AT(item, "size_bytes"));
    printf(" delivered%s", text_equals(item, "state", "failed") ? "; its retries ran out" : "");
}

static void print_traffic(const json_t *summary)
{
    const json_t *jobs = summary_find(summary, "jobs"), *flows = summary_find(summary, "flows");
    const json_t *unfinished = summary_find(summary, "unfinished");
    double left = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        print_job(json_array_get(jobs, i), summary);
        print_model(json_array_get(jobs, i));
        print_training(json_array_get(jobs, i));
        left += isnan(number_at(json_array_get(jobs, i), "jct_s"));
    }
    for (size_t i = 0; i < json_array_size(flows); i++) {
        if (i < MAX_ENTRIES)
            print_flows(json_array_get(flows, i));
        left += number_at(json_array_get(flows, i), "count") -
                number_at(json_array_get(flows, i), "finished");
    }
    if (json_array_size(flows) > MAX_ENTRIES) {
        print_heading("");
        printf("and %zu more entries, which --json gives", json_array_size(flows) - MAX_ENTRIES);
    }
    size_t listed = 0;
    for (; listed < json_array_size(unfinished) && listed < MAX_UNFINISHED; listed++) {
        print_heading(listed ? "" : "Unfinished");
        print_unfinished_item(json_array_get(unfinished, listed));
    }
    if (left > (double)listed) {
        print_heading("");
        printf("and %.0f more, which `rocesim export --as flows` gives", left - (double)listed);
    }
}

static void print_links(const json_t *summary)
{
    const json_t *link = summary_find(summary, "busiest_link");
    if (!json_is_object(link))
        return;
    print_heading("Busiest link");
    printf("%s to %s, at %.0f%% of %s", text_at(link, "node").text, text_at(link, "peer").text,
           100 * number_at(link, "load"), format_rate(1e9 * number_at(link, "rate_Gbps")).text);
    double payload = number_at(summary, "totals.network_bytes");
    if (number_at(summary, "fabric.spines") > 0 && payload > 0) {
        print_heading("Spines");
        printf("%s%% of the %s delivered crossed a spine",
               format_digits(100 * number_at(summary, "totals.spine_bytes") / payload, 3).text,
               format_bytes(payload).text);
    }
}

static void print_buffers(const json_t *summary)
{
    const json_t *queue = summary_find(summary, "peak_queue"),
                 *ingress = summary_find(summary, "peak_ingress");
    print_heading("Peak queue");
    if (!json_is_object(queue)) {
        fputs("no packet had to wait in a switch", stdout);
        return;
    }
    printf("%s at %s to %s; ", BYTES_AT(queue, "bytes"), text_at(queue, "node").text,
           text_at(queue, "peer").text);
    if (isnan(number_at(queue, "kmin_bytes")))
        fputs("ECN was off there", stdout);
    else
        printf("ECN kmin is %s and kmax %s", BYTES_AT(queue, "kmin_bytes"),
               BYTES_AT(queue, "kmax_bytes"));
    print_heading("Peak ingress");
    if (!json_is_object(ingress)) {
        fputs("none of the traffic is under PFC", stdout);
        return;
    }
    printf("%s at %s from %s", BYTES_AT(ingress, "bytes"), text_at(ingress, "node").text,
           text_at(ingress, "peer").text);
    if (number_at(ingress, "threshold_bytes") > 0)
        printf("; the pause threshold was %s", BYTES_AT(ingress, "threshold_bytes"));
    if (!isnan(number_at(ingress, "window_bytes"))) {
        print_heading("");
        printf("a sender's window lets each queue pair have %s in flight",
               BYTES_AT(ingress, "window_bytes"));
    }
}

static void print_totals(const json_t *totals)
{
    print_heading("Congestion");
    print_count("", number_at(totals, "pauses"), "pause", "pauses");
    if (number_at(totals, "pauses") > 0)
        printf(" (%s over all ports)", SECONDS_AT(totals, "paused_s"));
    if (number_at(totals, "credit_wait_s") > 0)
        printf(", %s of waiting for credits over all ports", SECONDS_AT(totals, "credit_wait_s"));
    print_count(", ", number_at(totals, "ecn_marks"), "ECN mark", "ECN marks");
    print_count(", ", number_at(totals, "cnps"), "CNP", "CNPs");
    print_count(", ", number_at(totals, "drops"), "drop", "drops");
    if (optional_number_at(totals, "trims") > 0)
        print_count(", ", number_at(totals, "trims"), "trim", "trims");
    if (number_at(totals, "retransmitted_packets") > 0)
        print_count(", ", number_at(totals, "retransmitted_packets"), "resend", "resends");
    if (number_at(totals, "watchdog_trips") > 0)
        print_count(", ", number_at(totals, "watchdog_trips"), "watchdog trip", "watchdog trips");
    if (number_at(totals, "ack_timeouts") > 0)
        print_count(", ", number_at(totals, "ack_timeouts"), "timeout", "timeouts");
}

void summary_print(const json_t *summary, bool as_json, const char *path)
{
    if (as_json) {
        print_json(summary);
        return;
    }
    fputs(text_at(summary, "name").text, stdout);
    print_outcome(summary);
    print_fidelity(summary);
    print_fabric(summary_find(summary, "fabric"));
    print_traffic(summary);
    print_links(summary);
    if (fidelity_has_skipped(summary)) {
        print_heading("Sampled");
        fputs("the peaks and counts below are of the packets only", stdout);
    }
    print_buffers(summary);
    print_totals(summary_find(summary, "totals"));
    print_findings(summary_find(summary, "findings"), "Finding", "none");
    print_heading("Traces");
    puts(path);
}
