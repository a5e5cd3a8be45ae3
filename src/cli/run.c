#include "base/quantity.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/summary_text.h"
#include "engine/engine.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_FOLDER "results"

static void name_after_scenario(const char *scenario, char *path, size_t size)
{
    const char *slash = strrchr(scenario, '/'), *name = slash ? slash + 1 : scenario,
               *dot = strrchr(name, '.');
    snprintf(path, size, DEFAULT_FOLDER "/%.*s.h5",
             (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name);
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
    Progress progress;
    if (!progress_start(&progress))
        return complain(EXIT_SYSTEM, "cannot start an event loop; raise the limit on open files");
    rocesim_on_progress(scenario, progress_poll, &progress);
    rocesim_on_warning(scenario, warn_of, NULL);

    char default_output[PATH_MAX];
    name_after_scenario(arguments->operand, default_output, sizeof default_output);
    const char *output = arguments->output ? arguments->output : default_output;
    bool made_folder = !arguments->output && mkdir(DEFAULT_FOLDER, 0777) == 0;
    RocesimError error;
    RocesimSummary *summary = rocesim_run(scenario, output, &error);
    progress_stop(&progress);
    if (!summary) {
        if (made_folder)
            rmdir(DEFAULT_FOLDER);
        return complain((int)error.status, "%s", error.message);
    }
    summary_print(summary, arguments->json, output);
    int status = status_of(summary);
    rocesim_free_summary(summary);
    return status;
}

static int run(const Arguments *arguments)
{
    double threads = 0;
    Error ignored;
    if (arguments->threads &&
        !(quantity_parse(arguments->threads, DIMENSION_COUNT, &threads, &ignored) && threads >= 1 &&
          threads <= MOST_THREADS))
        return complain(EXIT_INPUT, "--threads %s: give a whole number from 1 to %d",
                        arguments->threads, MOST_THREADS);
    RocesimError error;
    RocesimScenario *scenario = rocesim_load(arguments->operand, &error);
    bool is_loaded = scenario != NULL;
    for (size_t i = 0; is_loaded && i < arguments->settings.count; i++)
        is_loaded = rocesim_set(scenario, arguments->settings.items[i], &error);
    if (is_loaded)
        rocesim_use_threads(scenario, (unsigned)threads);
    int status = is_loaded ? simulate(scenario, arguments)
                           : complain((int)error.status, "%s", error.message);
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
    .options = "sotj",
    .run = run,
};
