/* The `compare` command: its options. The comparison itself is in apps/study/comparison.c. */
#include "apps/cli/study_driver.h"
#include "apps/study/comparison.h"
#include "apps/study/replications.h"

static int run_comparison(const Arguments *arguments)
{
    StudyRequest request = {.varied = arguments->varied, .seeds = 5, .alone = arguments->alone};
    Error error;
    return parse_count_option("--seeds", arguments->seeds, 1, MAX_SEEDS, &request.seeds, &error)
               ? study_driver_run(arguments, request, "-compare", comparison_run)
               : report_error(&error);
}

const Command compare_command = {
    .name = "compare",
    .usage = "SCENARIO... [--vary KEY=A,B,...]... [--seeds N] [--alone] [--metric PATH]... "
             "[--workers N] [-o DIR]",
    .purpose = "Run every combination of scenarios, values and seeds, and print one table.\n"
               "The study goes to results/NAME-compare by default. The same command resumes it,\n"
               "and under mpirun or srun it is spread over the ranks.",
    .operand = "SCENARIO",
    .rule = OPERAND_MANY,
    .options = "set plugin vary seeds alone metric workers output json",
    .shares_plugins = true,
    .run = run_comparison,
};
