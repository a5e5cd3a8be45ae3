/* The `tune` command: its options. The search itself is in apps/study/tune/. */
#include "apps/cli/study_driver.h"
#include "apps/study/tune/search.h"
#include "apps/study/tune/tuning.h"
#include "core/base/quantity.h"

enum { RUNS_PER_SCENARIO = 120 };

static int tune(const Arguments *arguments)
{
    StudyRequest request = {.ranges = arguments->ranges,
                            .limits = arguments->limits,
                            .minimums = arguments->minimums,
                            .minimized = arguments->minimized,
                            .maximized = arguments->maximized,
                            .seeds = 1,
                            .tolerance = 0.05};
    Error error;
    if (!parse_count_option("--seeds", arguments->seeds, 1, MAX_FIRST_SEEDS, &request.seeds,
                            &error))
        return report_error(&error);
    request.runs = RUNS_PER_SCENARIO * request.seeds * arguments->operands.count;
    if (!arguments->runs && request.runs > MAX_TUNING_RUNS) {
        request.uncapped_runs = request.runs;
        request.runs = MAX_TUNING_RUNS;
    }
    bool is_read =
        parse_count_option("--runs", arguments->runs, 1, MAX_TUNING_RUNS, &request.runs, &error) &&
        (!arguments->tolerance ||
         quantity_parse(arguments->tolerance, DIMENSION_PROBABILITY, &request.tolerance, &error) ||
         fail_with_prefix(&error, "--tolerance: "));
    return is_read ? study_driver_run(arguments, request, "-tune", tuning_run)
                   : report_error(&error);
}

const Command tune_command = {
    .name = "tune",
    .usage =
        "SCENARIO... [--runs N] [--range KEY=LOW..HIGH]... [--metric PATH] [--limit PATH=MAX]... "
        "[--at-least PATH=MIN]... [--minimize PATH | --maximize PATH] [--tolerance 5%] [--seeds N] "
        "[--workers N] [-o DIR]",
    .purpose = "Search for the ECN thresholds with the lowest queue, or another goal, that cost "
               "the traffic little.\n"
               "The study goes to results/NAME-tune by default, and the same command resumes it.",
    .operand = "SCENARIO",
    .rule = OPERAND_MANY,
    .options = "set plugin seeds runs range metric limit at-least minimize maximize tolerance "
               "workers output json",
    .shares_plugins = true,
    .run = tune,
};
