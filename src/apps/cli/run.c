/* The `run` command: simulates one scenario through the public library, and prints its summary. */
#include "apps/cli/command.h"
#include "apps/cli/interrupt.h"
#include "apps/cli/progress.h"
#include "apps/cli/summary_text.h"
#include "core/engine/engine.h"
#include "rocesim/rocesim.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct RunProgress {
    Progress progress;
    double simulated_s, done;
} RunProgress;

static ProgressFractions report_progress(void *context, char *text, size_t size)
{
    const RunProgress *run_progress = context;
    snprintf(text, size, "%s simulated", format_seconds(run_progress->simulated_s).text);
    return (ProgressFractions){run_progress->done};
}

static bool on_progress(void *context, double simulated_s, double done)
{
    RunProgress *run_progress = context;
    run_progress->simulated_s = simulated_s;
    run_progress->done = done;
    /* Until the first call nothing has been simulated, so there was nothing to save. */
    progress_defer_interrupt(&run_progress->progress,
                             "saving the run; Ctrl-C again stops without saving it");
    ev_run(run_progress->progress.loop, EVRUN_NOWAIT);
    return !run_progress->progress.is_interrupted;
}

static void on_warning(void *progress, const char *text)
{
    progress_clear(progress);
    print_warning(NULL, text);
}

static int status_of(const RocesimSummary *summary)
{
    const char *outcome = rocesim_text(summary, "outcome");
    return !strcmp(outcome, "completed")     ? EXIT_SUCCESS
           : !strcmp(outcome, "interrupted") ? EXIT_INTERRUPTED
                                             : EXIT_UNFINISHED;
}

static int simulate(RocesimScenario *scenario, const Arguments *arguments)
{
    RunProgress run_progress = {0};
    Error setup_error;
    if (!progress_start(&run_progress.progress, report_progress, &run_progress, false,
                        &setup_error))
        return report_error(&setup_error);
    rocesim_on_progress(scenario, on_progress, &run_progress);
    rocesim_on_warning(scenario, on_warning, &run_progress.progress);

    char default_output[PATH_MAX];
    default_output_path(arguments->operand, ".h5", default_output, sizeof default_output);
    const char *output = arguments->output ? arguments->output : default_output;
    bool made_folder = !arguments->output && mkdir(DEFAULT_FOLDER, 0777) == 0;
    RocesimError error;
    RocesimSummary *summary = rocesim_run(scenario, output, &error);
    progress_stop(&run_progress.progress);
    if (!summary) {
        if (made_folder)
            rmdir(DEFAULT_FOLDER);
        return report_failure((int)error.status, "%s", error.message);
    }
    json_t *tree = json_loads(rocesim_json(summary), 0, NULL);
    summary_print(tree, arguments->json, output);
    json_decref(tree);
    int status = status_of(summary);
    rocesim_free_summary(summary);
    return status;
}

static int run(const Arguments *arguments)
{
    interrupt_exits("interrupted; this run was not saved");
    size_t threads = 0;
    Error setup_error;
    if (!parse_count_option("--threads", arguments->threads, 1, MAX_THREADS, &threads,
                            &setup_error))
        return report_error(&setup_error);
    RocesimError error;
    RocesimScenario *scenario = rocesim_load(arguments->operand, &error);
    bool is_loaded = scenario != NULL;
    for (size_t i = 0; is_loaded && i < arguments->plugin_paths.count; i++)
        is_loaded = rocesim_load_plugin(scenario, arguments->plugin_paths.items[i], &error);
    for (size_t i = 0; is_loaded && i < arguments->settings.count; i++)
        is_loaded = rocesim_set(scenario, arguments->settings.items[i], &error);
    if (is_loaded)
        rocesim_use_threads(scenario, (unsigned)threads);
    int status = is_loaded ? simulate(scenario, arguments)
                           : report_failure((int)error.status, "%s", error.message);
    rocesim_free_scenario(scenario);
    return status;
}

const Command run_command = {
    .name = "run",
    .usage = "SCENARIO [--set KEY=VALUE]... [-o RUN.h5] [--threads N] [--json]",
    .purpose = "Simulate, write the traces, and print the summary.\n"
               "SCENARIO is a YAML file, a bundled name or an ns-3 config.\n"
               "Traces go to results/NAME.h5 by default.\n"
               "Exit status: 0 done, 1 the system failed, 2 bad input, 3 traffic unfinished, 130 "
               "interrupted.",
    .operand = "SCENARIO",
    .options = "set plugin threads output json",
    .run = run,
};
