#include "slowdown_plot.h"

#include "core/base/file.h"
#include "experiment.h"

#include <math.h>

enum { WIDTH = 760, HEIGHT = 440, LEFT = 64, RIGHT = 740, TOP = 64, BOTTOM = 392, DECADES = 3 };

/* The `size_bins` of the scenarios. */
static const char *const bins[] = {"10KB", "20KB", "30KB", "50KB", "80KB", "200KB",
                                   "1MB",  "2MB",  "5MB",  "10MB", "30MB"};

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const struct Series {
    const char *name, *colour, *file, *settings[2];
} series[] = {
    {"DCQCN", "#d55e00", "websearch"},
    {"TIMELY", "#e69f00", "websearch", {"cc.algorithm=timely"}},
    {"DCTCP", "#cc79a7", "websearch", {"cc.algorithm=dctcp", "ecn={kmin_bdp: 1, kmax_bdp: 1}"}},
    {"HPCC", "#0072b2", "websearch", {"cc.algorithm=hpcc"}},
    {"Swift", "#56b4e9", "websearch", {"cc.algorithm=swift"}},
    {"Ultra Ethernet", "#009e73", "websearch-ultra-ethernet"},
};

static double x_of(size_t bin)
{
    size_t last = COUNT_OF(bins) - 1;
    return LEFT + 20 + (RIGHT - LEFT - 40) * (double)bin / (double)last;
}

static double y_of(double slowdown)
{
    return BOTTOM - (BOTTOM - TOP) * log10(slowdown) / DECADES;
}

static void draw_axes(FILE *stream)
{
    static const int ticks[] = {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000};
    for (size_t i = 0; i < COUNT_OF(ticks); i++)
        fprintf(stream,
                "<path d='M%d %.1fH%d' stroke='#d5d9de'/><text x='%d' y='%.1f' "
                "text-anchor='end'>%d</text>\n",
                LEFT, y_of(ticks[i]), RIGHT, LEFT - 8, y_of(ticks[i]) + 4, ticks[i]);
    for (size_t i = 0; i < COUNT_OF(bins); i++)
        fprintf(stream, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n", x_of(i),
                BOTTOM + 20, bins[i]);
    fprintf(
        stream,
        "<text x='%d' y='%d' text-anchor='middle'>Flow size, up to</text>\n"
        "<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>p99 slowdown</text>\n",
        (LEFT + RIGHT) / 2, HEIGHT - 8, (TOP + BOTTOM) / 2);
}

/* False if the run left flows unfinished. */
static bool add_series(FILE *stream, const char *folder, size_t index)
{
    const struct Series *own = &series[index];
    Experiment *run =
        experiment(formatted("%s/%s.yaml", folder, own->file), own->settings[0], own->settings[1]);
    double legend = LEFT + 105 * (double)index;
    fprintf(stream,
            "<path d='M%.0f 24h18' stroke='%s' stroke-width='3'/><text x='%.0f' "
            "y='28'>%s</text>\n<polyline fill='none' stroke='%s' stroke-width='2.5' points='",
            legend, own->colour, legend + 24, own->name, own->colour);
    for (size_t i = 0; i < COUNT_OF(bins); i++)
        fprintf(
            stream, "%.1f,%.1f ", x_of(i),
            y_of(experiment_metric(run, formatted("flows.web.slowdown_by_size.%s.p99", bins[i]))));
    fputs("'/>\n", stream);
    printf("| %s | %.1f | %.1f | %.1f | %.0f | %.0f | %.0f |\n", own->name,
           experiment_metric(run, "flows.web.slowdown_by_size.10KB.p99"),
           experiment_metric(run, "flows.web.slowdown_by_size.1MB.p99"),
           experiment_metric(run, "flows.web.slowdown_by_size.30MB.p99"),
           experiment_metric(run, "totals.queue_p99_bytes") / 1e3,
           experiment_metric(run, "totals.pauses"), experiment_metric(run, "totals.trims"));
    return !isnan(experiment_metric_and_free(run, "completion_s"));
}

bool slowdown_plot_write(const char *folder, const char *path)
{
    Output output;
    Error error;
    bool are_complete = true, is_open = output_open(&output, path, &error);
    if (is_open) {
        fprintf(output.stream,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d "
                "%d' font-family='sans-serif' font-size='13' fill='#222'>\n"
                "<title>p99 slowdown by flow size, for each algorithm</title>\n<rect width='100%%' "
                "height='100%%' fill='#fff'/>\n",
                WIDTH, HEIGHT, WIDTH, HEIGHT);
        draw_axes(output.stream);
        puts("| Algorithm | p99 slowdown, to 10 KB | 200 KB to 1 MB | 10 to 30 MB | p99 queue, KB "
             "| Pauses | Trims |\n|---|--:|--:|--:|--:|--:|--:|");
        for (size_t i = 0; i < COUNT_OF(series); i++)
            are_complete &= add_series(output.stream, folder, i);
        fputs("</svg>\n", output.stream);
    }
    if (is_open && output_commit(&output, &error))
        return are_complete;
    fprintf(stderr, "%s\n", error.message);
    return false;
}
