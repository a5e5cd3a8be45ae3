/* The unknowns are the logarithms of the parameters over their starting values, and a row's error
 * is the logarithm of its time over the measured one. So every size and every unit counts alike. */
#include "apps/calibrate/fit.h"

#include "apps/calibrate/parameters.h"
#include "apps/calibrate/row_times.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>

/* An error beyond this counts in proportion and not squared, so that a few rows which the model
 * cannot follow do not pull the others off. */
#define OUTLIER 0.05
/* A parameter that moves by a factor of e counts as one row with this error. That keeps in place
 * those which the rows say nothing of. */
#define PRIOR 0.01
/* Times move in small jumps, so slopes are taken over a long step. */
#define SLOPE_STEP 0.03
/* A parameter whose change moves no row by this share of that change is undecided. */
#define LEAST_SLOPE 0.03
/* Two parameters whose slopes over the rows have this cosine can stand in for each other. */
#define ALIKE 0.98

enum { MAX_ITERATIONS = 15 };

typedef struct Fit {
    Calibration *calibration;
    size_t rows;
    bool is_robust;
    Error *error;
} Fit;

static double value_at(const Parameter *parameter, double unknown)
{
    return fmin(fmax(parameter->start * exp(unknown), parameter->least), parameter->most);
}

static bool find_errors(const Fit *fit, const double *values, gsl_vector *errors)
{
    const Calibration *calibration = fit->calibration;
    size_t count = 0;
    for (const MeasuredRow *row = calibration->rows.items;
         row < calibration->rows.items + calibration->rows.count; row++) {
        double seconds;
        if (!row->is_fitted)
            continue;
        if (!row_time(calibration, row, values, TIMING_PERFECT_NETWORK, &seconds, fit->error))
            return false;
        double error = log(seconds * row->network_factor / row->row->seconds);
        gsl_vector_set(errors, count++,
                       fit->is_robust
                           ? copysign(OUTLIER * sqrt(2 * (hypot(1, error / OUTLIER) - 1)), error)
                           : error);
    }
    return true;
}

static int residuals(const gsl_vector *unknowns, void *context, gsl_vector *errors)
{
    const Fit *fit = context;
    double values[MAX_PARAMETERS];
    for (size_t i = 0; i < unknowns->size; i++) {
        values[i] = value_at(&fit->calibration->parameters[i], gsl_vector_get(unknowns, i));
        gsl_vector_set(errors, fit->rows + i, PRIOR * gsl_vector_get(unknowns, i));
    }
    return find_errors(fit, values, errors) ? GSL_SUCCESS : GSL_EBADFUNC;
}

/* GSL's own differences scale the step by the unknown, which starts at 0. These step downwards,
 * because a share cannot rise above 100%. */
static int slopes(const gsl_vector *unknowns, void *context, gsl_matrix *jacobian)
{
    const Fit *fit = context;
    double moved[MAX_PARAMETERS];
    gsl_vector_view nearby = gsl_vector_view_array(moved, unknowns->size);
    gsl_vector *here = gsl_vector_alloc(jacobian->size1);
    int status = here ? residuals(unknowns, context, here) : GSL_ENOMEM;
    for (size_t i = 0; !status && i < unknowns->size; i++) {
        gsl_vector_view column = gsl_matrix_column(jacobian, i);
        gsl_vector_memcpy(&nearby.vector, unknowns);
        moved[i] -= SLOPE_STEP;
        status = residuals(&nearby.vector, (void *)fit, &column.vector);
        gsl_vector_sub(&column.vector, here);
        gsl_vector_scale(&column.vector, -1 / SLOPE_STEP);
    }
    gsl_vector_free(here);
    return status;
}

static bool minimize(Fit *fit, gsl_multifit_nlinear_workspace *workspace,
                     gsl_multifit_nlinear_fdf *problem)
{
    double zeros[MAX_PARAMETERS] = {0}, before = INFINITY;
    gsl_vector_view start = gsl_vector_view_array(zeros, problem->p);
    gsl_multifit_nlinear_init(&start.vector, problem, workspace);
    for (int i = 0; i < MAX_ITERATIONS && !fit->error->kind &&
                    gsl_multifit_nlinear_iterate(workspace) == GSL_SUCCESS;
         i++) {
        double now = gsl_blas_dnrm2(gsl_multifit_nlinear_residual(workspace));
        if (now > 0.995 * before)
            break;
        before = now;
    }
    return !fit->error->kind;
}

static double steepest(gsl_vector_view slopes_by_row)
{
    return fabs(gsl_vector_get(&slopes_by_row.vector, gsl_blas_idamax(&slopes_by_row.vector)));
}

static void warn_of_alike(const Fit *fit, gsl_matrix *jacobian)
{
    Calibration *calibration = fit->calibration;
    const Parameter *parameters = calibration->parameters;
    for (size_t i = 0; i < calibration->parameter_count; i++)
        for (size_t other = 0; other < i; other++) {
            gsl_vector_view one = gsl_matrix_subcolumn(jacobian, i, 0, fit->rows),
                            two = gsl_matrix_subcolumn(jacobian, other, 0, fit->rows);
            double product;
            gsl_blas_ddot(&one.vector, &two.vector, &product);
            if (steepest(one) >= LEAST_SLOPE && steepest(two) >= LEAST_SLOPE &&
                fabs(product) >= ALIKE * gsl_blas_dnrm2(&one.vector) * gsl_blas_dnrm2(&two.vector))
                WARN(calibration,
                     "the logs cannot tell %s from %s, so other pairs of values fit as well; add "
                     "logs of other shapes or smaller sizes, or fit only one with --fit",
                     parameters[other].path, parameters[i].path);
        }
}

/* Puts back each setting of the scenario's that the rows fit as well with. */
static bool keep_what_fits(const Fit *fit, gsl_matrix *jacobian, gsl_vector *errors)
{
    Calibration *calibration = fit->calibration;
    gsl_vector_view of_rows = gsl_vector_subvector(errors, 0, fit->rows);
    double values[MAX_PARAMETERS];
    for (size_t i = 0; i < calibration->parameter_count; i++)
        values[i] = calibration->parameters[i].after;
    if (!find_errors(fit, values, errors))
        return false;
    double enough = 1.02 * gsl_blas_dnrm2(&of_rows.vector);
    const char *undecided = "";
    for (size_t i = calibration->parameter_count; i--;) {
        Parameter *parameter = &calibration->parameters[i];
        values[i] = parameter->before;
        if (!find_errors(fit, values, errors))
            return false;
        bool is_kept = gsl_blas_dnrm2(&of_rows.vector) <= enough;
        values[i] = parameter->after = is_kept ? parameter->before : parameter->after;
        if (undecided && steepest(gsl_matrix_subcolumn(jacobian, i, 0, fit->rows)) < LEAST_SLOPE)
            undecided = arena_printf(&calibration->arena, "%s%s%s", parameter->path,
                                     *undecided ? ", " : "", undecided);
    }
    if (undecided && *undecided)
        WARN(calibration,
             "the logs say little of %s, so other values fit as well; it takes smaller sizes to "
             "fit a latency, several servers to fit the network, and a full server to fit NVLink",
             undecided);
    return true;
}

bool fit_parameters(Calibration *calibration, Error *error)
{
    Fit fit = {calibration, .is_robust = true, .error = error};
    for (size_t i = 0; i < calibration->rows.count; i++)
        fit.rows += calibration->rows.items[i].is_fitted;
    size_t count = calibration->parameter_count;
    gsl_multifit_nlinear_fdf problem = {residuals, slopes, .n = fit.rows + count, .p = count,
                                        .params = &fit};
    gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
    method.scale = gsl_multifit_nlinear_scale_levenberg;
    gsl_multifit_nlinear_workspace *workspace =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &method, problem.n, count);
    if (!workspace)
        return fail_memory(error);
    error->kind = ERROR_NONE;
    bool is_fitted = minimize(&fit, workspace, &problem);
    const gsl_vector *unknowns = gsl_multifit_nlinear_position(workspace);
    gsl_matrix *jacobian = gsl_multifit_nlinear_jac(workspace);
    for (size_t i = 0; i < count; i++) {
        Parameter *parameter = &calibration->parameters[i];
        parameter->after =
            parameter_round(parameter, value_at(parameter, gsl_vector_get(unknowns, i)));
    }
    Fit plain = {calibration, fit.rows, false, error};
    is_fitted = is_fitted &&
                (slopes(unknowns, &plain, jacobian) == GSL_SUCCESS ||
                 (!error->kind && fail_memory(error))) &&
                keep_what_fits(&fit, jacobian, gsl_multifit_nlinear_residual(workspace));
    if (is_fitted)
        warn_of_alike(&fit, jacobian);
    gsl_multifit_nlinear_free(workspace);
    return is_fitted;
}
