#include "apps/calibrate/faulty_logs.h"

#include <math.h>

/* Below this size, times are mostly latency, and vary from run to run. */
#define STEADY_SIZE (16 * MIB)
/* NCCL's changes of algorithm, and the errors of this model, stay below this factor. */
#define FAR 1.5

/* Returns what is odd about a row, or NULL. `before` is the row before it in its test, or NULL. */
static const char *oddity_of(Arena *arena, const NcclRow *row, const NcclRow *before)
{
    if (row->has_wrong_values)
        return "the test found wrong values";
    if (row->size < STEADY_SIZE)
        return NULL;
    double spread =
               fmax(row->seconds / row->in_place_seconds, row->in_place_seconds / row->seconds),
           fall = before && before->size <= row->size
                      ? row->seconds / (double)row->size / (before->seconds / (double)before->size)
                      : 0;
    if (fall > FAR)
        return arena_printf(arena, "the bandwidth falls %s times from the size before",
                            format_digits(fall, 2).text);
    return isfinite(spread) && spread > FAR
               ? arena_printf(arena, "the times in place and out of place are %s times apart",
                              format_digits(spread, 2).text)
               : NULL;
}

/* The rows are those of one test. Its best row counts, since a fault slows them all. */
static const char *slowness_of(Arena *arena, const MeasuredRow *rows, size_t count)
{
    double unfitted = INFINITY, fitted = INFINITY;
    for (const MeasuredRow *row = rows; row < rows + count; row++)
        if (row->row->size >= STEADY_SIZE) {
            unfitted = fmin(unfitted, row->row->seconds / row->before);
            fitted = fmin(fitted, row->row->seconds / row->after);
        }
    if (isinf(unfitted) || fmax(unfitted, fitted) <= FAR)
        return NULL;
    return arena_printf(
        arena, "every large %s took %s times as long as %s, or longer",
        collective_names[rows->test->collective], format_digits(fmax(unfitted, fitted), 2).text,
        fitted > unfitted ? "the other rows suggest" : "the scenario's hardware needs");
}

void warn_of_faulty_logs(Calibration *calibration)
{
    const char *warned = NULL;
    const MeasuredRow *end = calibration->rows.items + calibration->rows.count;
    for (const MeasuredRow *first = calibration->rows.items; first < end;
         first += first->test->rows.count) {
        const NcclTest *test = first->test;
        const char *oddity = NULL;
        size_t at = 0;
        while (at < test->rows.count &&
               !(oddity = oddity_of(&calibration->arena, &test->rows.items[at],
                                    at ? &test->rows.items[at - 1] : NULL)))
            at++;
        const char *sign =
            oddity ? oddity : slowness_of(&calibration->arena, first, test->rows.count);
        if (!sign || warned == test->path)
            continue;
        warned = test->path;
        WARN(calibration,
             "%s:%u: this looks like a faulty or busy cluster: %s. Look for a slow link or GPU, "
             "traffic of other jobs or hash "
             "collisions, and run it again; or leave the log out",
             test->path, test->rows.items[oddity ? at : 0].line, sign);
    }
}
