#include "interop/export.h"
#include "base/file.h"
#include "cli/command.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool export_to_file(StoredRun *run, const Arguments *arguments, Error *error)
{
    if (is_same_file(arguments->operand, arguments->output))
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
    stored_run_close(&run);
    return exported ? EXIT_SUCCESS : complain_of(&error);
}

const Command export_command = {
    .name = "export",
    .usage = "RUN.h5 --as FORMAT [-o FILE]",
    .purpose = "Write one of a run's tables as CSV, or its scenario as YAML.\n"
               "FORMAT is " EXPORT_FORMATS ".\nIt goes to standard output by default.",
    .operand = "RUN.h5",
    .options = "ao",
    .run = export,
};
