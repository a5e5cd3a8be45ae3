/* usage: validate FOLDER PLOTS
 * Prints FOLDER/page.md, replacing each placeholder line such as {ns-3} with a table of
 * comparisons, and writes the plots into the folder PLOTS. The exit status is a failure if a result
 * disagrees with its reference and no note explains why. */
#include "against_causes.h"
#include "against_nccl.h"
#include "against_packets.h"
#include "comparison.h"
#include "core/base/file.h"
#include "core/base/units.h"
#include "experiment.h"
#include "slowdown_plot.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *line;
    void (*run)(const Validation *validation);
} tables[] = {
    {"{arithmetic}", against_arithmetic},
    {"{ns-3}", against_ns3},
    {"{ns-3 algorithms}", against_ns3_algorithms},
    {"{htsim}", against_htsim},
    {"{paper}", against_paper},
    {"{fluid model}", against_fluid_model},
    {"{deadlock}", against_deadlock_study},
    {"{steps}", against_step_times},
};

static FormattedText rounded(double value)
{
    return formatted_text_make(fabs(value) >= 1000 ? "%.0f" : "%.4g", value);
}

static void print_row(const Validation *validation, Comparison row)
{
    static const char *const signs[] = {[ABOUT] = "", [AT_LEAST] = "≥ ", [AT_MOST] = "≤ "};
    bool agrees = comparison_agrees(row);
    double difference = round(1000 * (row.ours / row.theirs - 1)) / 10 + 0.0;
    printf("| %s | %s%s | %s | %s | %s%s | %s |\n", row.what, signs[row.relation],
           rounded(row.theirs).text, rounded(row.ours).text,
           row.theirs == 0 ? rounded(row.ours).text
                           : formatted_text_make("%+.1f%%", difference).text,
           agrees ? "yes" : "**no**",
           !agrees && row.known_gap ? formatted_text_make(" (%s)", row.known_gap).text : "",
           row.source);
    if (!agrees && !row.known_gap) {
        fprintf(stderr, "%s: ours is %g and theirs %g\n", row.what, row.ours, row.theirs);
        ++*(int *)validation->context;
    }
}

static void print_line(const Validation *validation, const char *line, const char *plots)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!strcmp(line, tables[i].line)) {
            puts("| Figure | Theirs | Ours | Difference | Agrees | Source |\n"
                 "|---|--:|--:|--:|---|---|");
            tables[i].run(validation);
            return;
        }
    bool agrees = true;
    if (!strcmp(line, "{nccl-tests}"))
        agrees = against_nccl_tests(validation->folder, formatted("%s/nccl-tests.svg", plots));
    else if (!strcmp(line, "{slowdown}"))
        agrees = slowdown_plot_write(validation->folder, formatted("%s/slowdown.svg", plots));
    else if (!strcmp(line, "{packets}"))
        agrees = against_packets();
    else if (!strcmp(line, "{causes}"))
        agrees = against_causes();
    else
        puts(line);
    *(int *)validation->context += !agrees;
}

int main(int argc, char **argv)
{
    Arena arena = {0};
    Error error = {.message = "usage: validate FOLDER PLOTS"};
    char *page =
        argc == 3 ? file_read_text(&arena, formatted("%s/page.md", argv[1]), &error) : NULL;
    if (!page) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    int unexplained = 0;
    Validation validation = {argv[1], .record = print_row, .context = &unexplained};
    while (page && *page)
        print_line(&validation, strsep(&page, "\n"), argv[2]);
    arena_free(&arena);
    return unexplained ? EXIT_FAILURE : EXIT_SUCCESS;
}
