/* The `export` command: writes part of a stored run or study as CSV, YAML or another tool's
 * format. */
#include "io/formats/export.h"
#include "apps/cli/command.h"

#include <stdlib.h>

static int export(const Arguments *arguments)
{
    if (!arguments->format)
        return report_failure(EXIT_INPUT, "say what to export with --as: " EXPORT_FORMATS);
    StoredRun run;
    Error error;
    ExportOptions options = {arguments->format, arguments->node};
    bool exported = stored_run_open(&run, arguments->operand, &error) &&
                    (arguments->output ? export_to_file(&run, options, arguments->output, &error)
                                       : export_run(&run, options, stdout, &error));
    for (size_t i = 0; exported && i < run.warnings.count; i++)
        print_warning(NULL, run.warnings.items[i]);
    stored_run_close(&run);
    return exported ? EXIT_SUCCESS : report_error(&error);
}

const Command export_command = {
    .name = "export",
    .usage = "RUN.h5 --as FORMAT [--node NAME] [-o FILE]",
    .purpose = "Write one of a run's tables as CSV, its scenario as YAML, or another tool's file.\n"
               "FORMAT is " EXPORT_FORMATS ".\nA study's folder has " STUDY_FORMATS
               ", and a tuning's also " TUNING_FORMATS ".\nIt goes to standard output by default.",
    .operand = "RUN.h5",
    .options = "as node output",
    .run = export,
};
