#include "apps/cli/study_driver.h"

#include "apps/cli/interrupt.h"
#include "apps/cli/progress.h"
#include "apps/cli/study_text.h"
#include "apps/process_pool/dispatcher.h"
#include "apps/process_pool/mpi_worker.h"
#include "apps/process_pool/plugin_sharing.h"
#include "apps/study/study_files.h"
#include "config/scenario/plugin_loader.h"
#include "core/engine/thread_pool.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define INTERRUPTED "interrupted; any finished runs are kept, and the same command resumes"

/* The state of rank 0, or of the only process if there is no MPI launcher. */
typedef struct Coordinator {
    Dispatcher dispatcher; /* must be first: the executor casts the dispatcher to this */
    Executor workers;      /* the dispatcher's own */
    Progress progress;
    Study study;
} Coordinator;

static ProgressFractions report_progress(void *context, char *text, size_t size)
{
    const Coordinator *coordinator = context;
    const Study *study = &coordinator->study;
    double planned = fmax((double)study->planned, 1);
    snprintf(text, size, "%zu of %zu runs", study->finished, study->planned);
    return (ProgressFractions){
        ((double)study->finished + process_pool_progress(&coordinator->dispatcher.pool)) / planned,
        (double)study->reused / planned};
}

static void warn(void *self, const char *text)
{
    progress_clear(&((Coordinator *)self)->progress);
    print_warning(NULL, text);
}

/* While workers run, Ctrl-C stops them in good order. At any other time it ends the program at
 * once, because every result is already stored. */
static bool execute(void *self, const Batch *batch, Error *error)
{
    Coordinator *coordinator = self;
    progress_defer_interrupt(&coordinator->progress, NULL);
    if (!coordinator->workers.execute(self, batch, error))
        return false;
    interrupt_exits(INTERRUPTED);
    return true;
}

static int print_result(const Coordinator *coordinator, const json_t *summary, bool as_json,
                        const Error *error)
{
    const Study *study = &coordinator->study;
    if (!summary && coordinator->progress.is_interrupted)
        return report_failure(
            EXIT_INTERRUPTED,
            "interrupted; %zu finished runs are kept in %s, and the same command resumes",
            study->finished - study->lost, study->request->folder);
    if (!summary)
        return report_error(error);
    study_print(summary, as_json, study->request->folder);
    return study->lost == study->finished ? report_failure(EXIT_SYSTEM, "every run was lost")
                                          : EXIT_SUCCESS;
}

static int run_coordinator(const StudyRequest *request, StudyFunction *run_study, size_t workers,
                           int ranks, bool as_json)
{
    interrupt_exits(INTERRUPTED);
    Coordinator coordinator = {.study.request = request};
    Error error;
    if (!progress_start(&coordinator.progress, report_progress, &coordinator, true, &error))
        return report_error(&error);
    Executor executor = coordinator.workers = dispatcher_executor(&coordinator.dispatcher, warn);
    executor.execute = execute;
    json_t *summary =
        dispatcher_open(&coordinator.dispatcher, coordinator.progress.loop,
                        &coordinator.progress.is_interrupted, workers, ranks, &error) &&
                study_open(&coordinator.study, request, executor, &error) &&
                study_files_check(&coordinator.study, &error)
            ? run_study(&coordinator.study, &error)
            : NULL;
    bool is_written = summary && study_files_write(&coordinator.study, summary, &error);
    ev_timer_stop(coordinator.progress.loop, &coordinator.progress.redraw);
    dispatcher_close(&coordinator.dispatcher);
    progress_stop(&coordinator.progress);
    int status = print_result(&coordinator, is_written ? summary : NULL, as_json, &error);
    json_decref(summary);
    study_free(&coordinator.study);
    return status;
}

static int run_rank(const Arguments *arguments, StudyRequest request, StudyFunction *run_study,
                    size_t workers, const MpiWorld *world)
{
    Plugins plugins = {0};
    Error error;
    PluginSharing sharing = plugins_share(world, arguments->plugin_paths.items,
                                          arguments->plugin_paths.count, &plugins, &error);
    request.plugins = &plugins;
    int status = EXIT_SUCCESS;
    if (!world->rank) {
        status = sharing == PLUGINS_LOADED
                     ? run_coordinator(&request, run_study, workers, world->size, arguments->json)
                     : report_error(&error);
    } else if (sharing != PLUGINS_FAILED_AT_RANK_0) {
        if (sharing == PLUGINS_FAILED_HERE)
            fprintf(stderr, "rocesim: warning: rank %d takes no runs: %s\n", world->rank,
                    error.message);
        mpi_worker_run(sharing == PLUGINS_LOADED ? workers : 0, &plugins);
    }
    plugins_free(&plugins);
    return status;
}

int study_driver_run(const Arguments *arguments, StudyRequest request, const char *suffix,
                     StudyFunction *run_study)
{
    char folder[PATH_MAX];
    default_output_path(arguments->operand, suffix, folder, sizeof folder);
    request.folder = arguments->output ? arguments->output : folder;
    request.scenarios = arguments->operands;
    request.settings = arguments->settings;
    request.metrics = arguments->metrics;
    size_t workers = 0;
    MpiWorld world = {0};
    Error error;
    int status = EXIT_SUCCESS;
    if (!parse_count_option("--workers", arguments->workers, 1, MAX_WORKERS, &workers, &error) ||
        !mpi_world_join(&world, &error))
        status = report_error(&error);
    /* An MPI launcher starts one rank per core, so each rank then defaults to one worker. */
    workers = workers          ? workers
              : world.size > 1 ? 1
                               : (size_t)min_i64(thread_pool_usable_cores(), MAX_WORKERS);
    if (!status)
        status = run_rank(arguments, request, run_study, workers, &world);
    mpi_world_leave(&world);
    return status;
}
