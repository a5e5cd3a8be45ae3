#include "cli/command.h"
#include "cli/summary_text.h"

#include <stdlib.h>

static int show(const Arguments *arguments)
{
    RocesimError error;
    RocesimSummary *summary = rocesim_open(arguments->operand, &error);
    if (!summary)
        return complain((int)error.status, "%s", error.message);
    summary_print(summary, arguments->json, arguments->operand);
    rocesim_free_summary(summary);
    return EXIT_SUCCESS;
}

const Command show_command = {
    .name = "show",
    .usage = "RUN.h5 [--json]",
    .purpose = "Print a stored run's summary again.",
    .operand = "RUN.h5",
    .options = "j",
    .run = show,
};
