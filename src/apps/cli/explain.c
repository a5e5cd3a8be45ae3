/* The `explain` command: says where the time of one flow of a stored run went. */
#include "analysis/explanation/flow_explanation.h"
#include "analysis/summary/fidelity.h"
#include "apps/cli/command.h"
#include "apps/cli/interrupt.h"
#include "apps/cli/text.h"
#include "io/hdf5/run_reader.h"

#include <stdlib.h>
#include <string.h>

typedef struct FlowTimes {
    double start, end, slowdown;
} FlowTimes;

/* A flow that started and never finished is worse than any that did. */
static size_t find_worst(const FlowTimes *flows, size_t count, double run_end)
{
    size_t worst = 0;
    double most = -1;
    for (size_t i = 0; i < count; i++) {
        double slowdown =
            isnan(flows[i].end) && flows[i].start < run_end ? INFINITY : flows[i].slowdown;
        if (slowdown > most) {
            most = slowdown;
            worst = i;
        }
    }
    return worst;
}

static bool choose_flow(StoredRun *stored, const json_t *summary, const char *choice,
                        StoredFlow *flow, Error *error)
{
    static const char *const columns[] = {"start_s", "end_s", "slowdown", NULL};
    if (stored->is_study)
        return fail_input(error,
                          "%s is a study; `rocesim run` one of its settings, and explain that",
                          stored->path);
    if (fidelity_is_fast(summary))
        return fail_input(
            error,
            "%s is a fast run, which skips most packets; run it again with --set fidelity=packet",
            stored->path);
    size_t count, row;
    const FlowTimes *flows =
        stored_run_columns(stored, "flows", columns, sizeof *flows, &count, error);
    if (!flows)
        return false;
    if (!count)
        return fail_input(error, "%s has jobs but no flows; `rocesim show` says why a job was slow",
                          stored->path);
    double run_end = number_at(summary, "simulated_s");
    row = find_worst(flows, count, run_end);
    if (choice && strcmp(choice, "worst") != 0 &&
        !parse_count_option("--flow", choice, 0, count - 1, &row, error))
        return fail_input(error,
                          "--flow %.60s: give `worst`, or a row from 0 to %zu; `rocesim export %s "
                          "--as flows` lists them",
                          choice, count - 1, stored->path);
    if (!(flows[row].start < run_end))
        return fail_input(error, "flow %zu had not started when the run ended; choose another",
                          row);
    bool is_finished = !isnan(flows[row].end);
    double until = is_finished ? flows[row].end : run_end;
    if (!(flows[row].start >= 0 && until >= 0 && fmax(until, run_end) < seconds_of(NEVER / 2)))
        return fail_damaged(stored, "flows", error);
    *flow = (StoredFlow){(uint32_t)row, llround(flows[row].start * (double)SECOND),
                         llround(until * (double)SECOND), is_finished};
    return true;
}

static json_t *explain_stored(const Arguments *arguments, Error *error)
{
    StoredRun stored;
    RawConfig raw = {0};
    StoredFlow flow;
    const char *yaml;
    json_t *summary = stored_run_open(&stored, arguments->operand, error)
                          ? stored_run_summary(&stored, error)
                          : NULL;
    json_t *explanation = summary && choose_flow(&stored, summary, arguments->flow, &flow, error) &&
                                  stored_run_text(&stored, "scenario", &yaml, error) &&
                                  raw_config_parse(&raw, yaml, stored.path, error) &&
                                  apply_settings(&raw, arguments, error)
                              ? flow_explain(&raw, flow, error)
                              : NULL;
    json_decref(summary);
    raw_config_free(&raw);
    stored_run_close(&stored);
    return explanation;
}

static void print_path(const json_t *path)
{
    static const char *const figures[] = {"wait_s", "mean_wait_s", "max_wait_s", "paused_s"};
    printf("\n%-28s %12s %12s %12s %12s\n", "Hop", "Last packet", "Mean wait", "Longest", "Paused");
    for (size_t i = 0; i < json_array_size(path); i++) {
        const json_t *hop = json_array_get(path, i);
        int width = printf("%s to %s", text_at(hop, "from").text, text_at(hop, "to").text);
        printf("%*s", (int)max_i64(28 - width, 0), "");
        for (size_t n = 0; n < COUNT_OF(figures); n++)
            printf(" %12s", isnan(number_at(hop, figures[n])) ? "-" : SECONDS_AT(hop, figures[n]));
        putchar('\n');
    }
}

static int explain(const Arguments *arguments)
{
    interrupt_exits("interrupted");
    Error error;
    json_t *explanation = explain_stored(arguments, &error);
    if (!explanation)
        return report_error(&error);
    if (arguments->json) {
        print_json(explanation);
    } else {
        print_paragraph(string_at(explanation, "text"));
        putchar('\n');
        print_path(json_object_get(explanation, "path"));
    }
    json_decref(explanation);
    return EXIT_SUCCESS;
}

const Command explain_command = {
    .name = "explain",
    .usage = "RUN.h5 [--flow ROW|worst] [--json]",
    .purpose = "Say where one flow's time went, hop by hop, and who shared its worst queue.\n"
               "It simulates the stored scenario twice more, as far as that flow's end.",
    .operand = "RUN.h5",
    .options = "flow plugin json",
    .run = explain,
};
