#include "cli/summary_text.h"

#include "analysis/summary.h"

#include <string.h>

enum { MOST_ENTRIES = 12, MOST_UNFINISHED = 10, HEADING_WIDTH = 14 };

#define CLEARLY_BUSIER 1.05

/* NAN where the figure does not exist. */
static double number(const json_t *object, const char *path)
{
    const json_t *value = summary_find(object, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* A name with its control characters made harmless to a terminal. */
typedef struct Printable {
    char text[256];
} Printable;

static Printable text(const json_t *object, const char *path)
{
    const char *value = json_string_value(summary_find(object, path));
    Printable printable;
    snprintf(printable.text, sizeof printable.text, "%s", value ? value : "");
    for (char *letter = printable.text; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            *letter = ' ';
    return printable;
}

static bool says(const json_t *object, const char *path, const char *word)
{
    return !strcmp(text(object, path).text, word);
}

#define BYTES(object, path) format_bytes(number(object, path)).text
#define SECONDS(object, path) format_seconds(number(object, path)).text

static void heading(const char *word)
{
    printf("\n  %-*s", HEADING_WIDTH, word);
}

static void print_count(const char *before, double count, const char *one, const char *many)
{
    printf("%s%.0f %s", before, count, count == 1 ? one : many);
}

static void print_outcome(const json_t *summary)
{
    static const char *const meanings[][2] = {
        {"deadlock", "switches have paused each other in a cycle, and nothing can free them"},
        {"failed",
         "a queue pair ran out of retries; look at the drops, the MTUs and nic.ack_timeout"},
        {"stalled", "the traffic that is left can make no progress"},
        {"time-limit",
         "the limit on simulated time, which `stop` sets, came before the traffic finished"},
        {"interrupted", "the figures cover the run up to then"},
    };
    heading("Outcome");
    printf("%s after %s of simulated time (%.2f s to run)", text(summary, "outcome").text,
           SECONDS(summary, "simulated_s"), number(summary, "wall_s"));
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (says(summary, "outcome", meanings[i][0])) {
            heading("");
            fputs(meanings[i][1], stdout);
        }
}

static void print_fabric(const json_t *fabric)
{
    heading("Fabric");
    print_count("", number(fabric, "gpus"), "GPU", "GPUs");
    print_count(" in ", number(fabric, "servers"), "server", "servers");
    if (number(fabric, "spines") > 0) {
        print_count(", ", number(fabric, "leaves"), "leaf", "leaves");
        print_count(", ", number(fabric, "spines"), "spine", "spines");
    } else {
        print_count(", ", number(fabric, "switches"), "switch", "switches");
    }
    if (number(fabric, "cores") > 0)
        print_count(", ", number(fabric, "cores"), "core", "cores");
    if (!isnan(number(fabric, "oversubscription")))
        printf(", %.3g:1 at the leaves", number(fabric, "oversubscription"));
    if (!isnan(number(fabric, "core_oversubscription")))
        printf(" and %.3g:1 at the spines", number(fabric, "core_oversubscription"));
}

static void print_limit(const json_t *job, const json_t *summary)
{
    double demand = number(job, "uplink_demand");
    heading("");
    if (says(job, "limit", "uplinks")) {
        printf("the uplinks set the bound; a non-blocking fabric's would be %s",
               SECONDS(job, "nonblocking_s"));
        return;
    }
    fputs(says(job, "limit", "nic") ? "the NICs set the bound" : "NVLink sets the bound", stdout);
    /* The bound takes the job alone and evenly spread, so the links must bear it out. */
    double over_nics = number(summary, "busiest_link.over_nics");
    if (demand > 0 && over_nics > CLEARLY_BUSIER) {
        printf("; alone and evenly spread, it would need %.0f%% of the uplinks,", 100 * demand);
        heading("");
        printf("but uneven paths or other traffic kept one busy %.2f times as long as any NIC",
               over_nics);
    } else if (demand > 0) {
        printf("; the uplinks were not the limit, as it needs %.0f%% of their capacity",
               100 * demand);
    } else if (number(summary, "fabric.switches") > 1) {
        fputs("; the uplinks were not the limit, as it does not use them", stdout);
    }
}

static void print_job(const json_t *job, const json_t *summary)
{
    double time = number(job, "jct_s");
    heading("Job");
    printf("%s: ", text(job, "name").text);
    if (isnan(time))
        printf("%.0f of %.0f iterations finished; its bound is %s", number(job, "finished"),
               number(job, "iterations"), SECONDS(job, "ideal_s"));
    else
        printf("%s, %.2f times its bound of %s", format_seconds(time).text,
               time / number(job, "ideal_s"), SECONDS(job, "ideal_s"));
    if (!isnan(number(job, "busbw_GBps")))
        printf("; bus bandwidth %.4g GB/s", number(job, "busbw_GBps"));
    print_limit(job, summary);
}

static void print_flows(const json_t *flows)
{
    double count = number(flows, "count");
    heading("Flows");
    printf("%s: %.0f of %.0f finished", text(flows, "name").text, number(flows, "finished"), count);
    if (!isnan(number(flows, "goodput_Gbps")))
        printf("; goodput %s", format_rate(1e9 * number(flows, "goodput_Gbps")).text);
    else if (count > 0)
        fputs("; none ran in the measured span", stdout);
    if (count > 1 && !isnan(number(flows, "fairness")))
        printf(", fairness %.3f", number(flows, "fairness"));
    if (isnan(number(flows, "fct_max_s")))
        return;
    if (count == 1) {
        printf("; took %s, slowdown %.2f", SECONDS(flows, "fct_max_s"),
               number(flows, "slowdown_p99"));
        return;
    }
    heading("");
    printf("mean %s, p99 %s, longest %s; p99 slowdown %.2f", SECONDS(flows, "fct_mean_s"),
           SECONDS(flows, "fct_p99_s"), SECONDS(flows, "fct_max_s"), number(flows, "slowdown_p99"));
    const json_t *classes = summary_find(flows, "slowdown_by_size");
    for (size_t i = 0; json_array_size(classes) > 1 && i < json_array_size(classes); i++) {
        const json_t *sizes = json_array_get(classes, i);
        heading("");
        printf("  up to %6s: median slowdown %.2f, p99 %.2f", BYTES(sizes, "up_to_bytes"),
               number(sizes, "p50"), number(sizes, "p99"));
        print_count(" (", number(sizes, "count"), "flow)", "flows)");
    }
}

static void print_unfinished_item(const json_t *item)
{
    printf("%s %s", text(item, "kind").text, text(item, "name").text);
    if (!isnan(number(item, "from")))
        printf(", gpu%.0f to gpu%.0f", number(item, "from"), number(item, "to"));
    printf(": %s",
           says(item, "state", "not-started") ? "not started" : BYTES(item, "delivered_bytes"));
    if (says(item, "state", "not-started"))
        return;
    if (!isnan(number(item, "size_bytes")))
        printf(" of %s", BYTES(item, "size_bytes"));
    printf(" delivered%s", says(item, "state", "failed") ? "; its retries ran out" : "");
}

static void print_traffic(const json_t *summary)
{
    const json_t *jobs = summary_find(summary, "jobs"), *flows = summary_find(summary, "flows");
    const json_t *unfinished = summary_find(summary, "unfinished");
    double left = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        print_job(json_array_get(jobs, i), summary);
        left += isnan(number(json_array_get(jobs, i), "jct_s"));
    }
    for (size_t i = 0; i < json_array_size(flows); i++) {
        if (i < MOST_ENTRIES)
            print_flows(json_array_get(flows, i));
        left += number(json_array_get(flows, i), "count") -
                number(json_array_get(flows, i), "finished");
    }
    if (json_array_size(flows) > MOST_ENTRIES) {
        heading("");
        printf("and %zu more entries, which --json gives", json_array_size(flows) - MOST_ENTRIES);
    }
    size_t listed = 0;
    for (; listed < json_array_size(unfinished) && listed < MOST_UNFINISHED; listed++) {
        heading(listed ? "" : "Unfinished");
        print_unfinished_item(json_array_get(unfinished, listed));
    }
    if (left > (double)listed) {
        heading("");
        printf("and %.0f more, which `rocesim export --as flows` gives", left - (double)listed);
    }
}

static void print_links(const json_t *summary)
{
    const json_t *link = summary_find(summary, "busiest_link");
    if (!json_is_object(link))
        return;
    heading("Busiest link");
    printf("%s to %s, at %.0f%% of %s", text(link, "node").text, text(link, "peer").text,
           100 * number(link, "load"), format_rate(1e9 * number(link, "rate_Gbps")).text);
    double payload = number(summary, "totals.network_bytes");
    if (number(summary, "fabric.spines") > 0 && payload > 0) {
        heading("Spines");
        printf("%.3g%% of the %s delivered crossed a spine",
               100 * number(summary, "totals.spine_bytes") / payload, format_bytes(payload).text);
    }
}

static void print_buffers(const json_t *summary)
{
    const json_t *queue = summary_find(summary, "peak_queue"),
                 *ingress = summary_find(summary, "peak_ingress");
    heading("Peak queue");
    if (!json_is_object(queue)) {
        fputs("no packet had to wait in a switch", stdout);
        return;
    }
    printf("%s at %s to %s; ", BYTES(queue, "bytes"), text(queue, "node").text,
           text(queue, "peer").text);
    if (isnan(number(queue, "kmin_bytes")))
        fputs("ECN is off there", stdout);
    else
        printf("ECN kmin is %s and kmax %s", BYTES(queue, "kmin_bytes"),
               BYTES(queue, "kmax_bytes"));
    heading("Peak ingress");
    if (!json_is_object(ingress)) {
        fputs("none of the traffic is under PFC", stdout);
        return;
    }
    printf("%s at %s from %s; the pause threshold was %s", BYTES(ingress, "bytes"),
           text(ingress, "node").text, text(ingress, "peer").text,
           BYTES(ingress, "threshold_bytes"));
    if (!isnan(number(ingress, "window_bytes"))) {
        heading("");
        printf("a sender's window lets each queue pair have %s in flight",
               BYTES(ingress, "window_bytes"));
    }
}

static void print_totals(const json_t *totals)
{
    heading("Congestion");
    print_count("", number(totals, "pauses"), "pause", "pauses");
    if (number(totals, "pauses") > 0)
        printf(" (%s over all ports)", SECONDS(totals, "paused_s"));
    print_count(", ", number(totals, "ecn_marks"), "ECN mark", "ECN marks");
    print_count(", ", number(totals, "cnps"), "CNP", "CNPs");
    print_count(", ", number(totals, "drops"), "drop", "drops");
    if (number(totals, "retransmitted_packets") > 0)
        print_count(", ", number(totals, "retransmitted_packets"), "resend", "resends");
    if (number(totals, "ack_timeouts") > 0)
        print_count(", ", number(totals, "ack_timeouts"), "wait of nic.ack_timeout",
                    "waits of nic.ack_timeout");
}

void summary_print(const RocesimSummary *handle, bool as_json, const char *path)
{
    if (as_json) {
        puts(rocesim_json(handle));
        return;
    }
    json_t *summary = json_loads(rocesim_json(handle), 0, NULL);
    fputs(text(summary, "name").text, stdout);
    print_outcome(summary);
    print_fabric(summary_find(summary, "fabric"));
    print_traffic(summary);
    print_links(summary);
    print_buffers(summary);
    print_totals(summary_find(summary, "totals"));
    heading("Traces");
    puts(path);
    json_decref(summary);
}
