#include "interop/export.h"
#include "base/file.h"
#include "cli/command.h"

#include <stdlib.h>

static bool export_to_file(StoredRun *run, const Arguments *arguments, Error *error)
{
    if (file_is_same(arguments->operand, arguments->output))
        return fail_input(error, "%s is the run itself; write to another file", arguments->output);
    Output output;
    if (!output_open(&output, arguments->output, error))
        return false;
    if (export_run(run, arguments->format, output.stream, error))
        return output_commit(&output, error);
    output_discard(&output);
    return false;
}

static int export(const Arguments *arguments)
{
    if (!arguments->format)
        return complain(EXIT_INPUT, "say what to export with --as: " EXPORT_FORMATS);
    StoredRun run;
    Error error;
    bool exported = stored_run_open(&run, arguments->operand, &error) &&
                    (arguments->output ? export_to_file(&run, arguments, &error)
                                       : export_run(&run, arguments->format, stdout, &error));
    if (exported && run.warning)
        warn_of(NULL, run.warning);
    stored_run_close(&run);
    return exported ? EXIT_SUCCESS : complain_of(&error);
}

const Command export_command = {
    .name = "export",
    .usage = "RUN.h5 --as FORMAT [-o FILE]",
    .purpose = "Write one of a run's tables as CSV, its scenario as YAML, or ns-3's output files.\n"
               "FORMAT is " EXPORT_FORMATS ".\nIt goes to standard output by default.",
    .operand = "RUN.h5",
    .options = "ao",
    .run = export,
};
