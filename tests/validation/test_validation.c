/* The quick cases of `make validate`. They read files in validation/, so they run in the project's
 * root folder. */
#include "against_causes.h"
#include "comparison.h"
#include "fluid.h"
#include "nccl_times.h"
#include "support/check.h"

#include <stdlib.h>

static void assert_row_agrees(const Validation *validation, Comparison row)
{
    ++*(int *)validation->context;
    if (!row.known_gap && !comparison_agrees(row))
        fail_msg("%s: ours is %g and theirs %g", row.what, row.ours, row.theirs);
}

static int check_and_count_rows(void (*compare_all)(const Validation *validation))
{
    int rows = 0;
    compare_all(&(Validation){"validation", true, assert_row_agrees, &rows});
    return rows;
}

TEST(runs_agree_with_arithmetic)
{
    assert_between(check_and_count_rows(against_arithmetic), 5, INFINITY);
}

TEST(runs_agree_with_ns3)
{
    assert_between(check_and_count_rows(against_ns3), 20, INFINITY);
}

TEST(other_algorithms_agree_with_their_simulators)
{
    assert_between(check_and_count_rows(against_ns3_algorithms), 9, INFINITY);
    assert_between(check_and_count_rows(against_htsim), 10, INFINITY);
}

TEST(two_flows_converge_as_in_the_paper)
{
    assert_int_equal(check_and_count_rows(against_paper), 2);
}

TEST(the_steady_state_matches_the_fluid_model)
{
    assert_int_equal(check_and_count_rows(against_fluid_model), 4);
}

TEST(loops_deadlock_as_published)
{
    assert_int_equal(check_and_count_rows(against_deadlock_study), 7);
}

TEST(training_steps_take_the_published_times)
{
    assert_int_equal(check_and_count_rows(against_step_times), 6);
}

/* These rows are cheap to run, and cover every collective, NVLink and the network. */
TEST(collectives_take_the_published_times)
{
    NcclTimes times;
    Error error;
    require(nccl_times_read(&times, "validation", &error));
    assert_int_equal(times.count, 6 * 5 * 7);
    int checked = 0;
    for (const NcclTime *row = times.items; row < times.items + times.count; row++)
        if (row->size == 128 * MIB && row->servers * row->gpus_per_server <= 10) {
            assert_near(nccl_time_simulate(row), row->published, NCCL_CLOSE * row->published);
            checked++;
        }
    assert_int_equal(checked, 15);
    free(times.items);
}

TEST(errors_are_summarized_by_their_size_whatever_their_sign)
{
    NcclTime rows[] = {{.size = 32 * MIB, .published = 100, .simulated = 70},
                       {.size = 64 * MIB, .published = 100, .simulated = 110},
                       {.size = 512 * MIB, .published = 200, .simulated = 204},
                       {.size = 1024 * MIB, .published = 100, .simulated = 96}};
    NcclTimes times = {rows, COUNT_OF(rows)};
    NcclErrors all = nccl_errors_of(times, 0, 1024 * MIB),
               large = nccl_errors_of(times, 512 * MIB, 1024 * MIB);
    assert_near(all.median, (0.04 + 0.1) / 2, 1e-9);
    assert_int_equal(all.close, 3);
    assert_ptr_equal(all.worst, &rows[0]);
    assert_int_equal(large.count, 2);
    assert_near(large.median, (0.02 + 0.04) / 2, 1e-9);
    assert_ptr_equal(large.worst, &rows[3]);
}

TEST(the_fluid_model_finds_its_fixed_point)
{
    FluidModel model = {.flows = 4,
                        .capacity = 5e6,
                        .additive_step = 5e3,
                        .kmin = 5,
                        .kmax = 2000,
                        .pmax = 0.1,
                        .g = 1.0 / 256,
                        .recovery_steps = 5,
                        .byte_counter = 1e4,
                        .cnp_interval = 50e-6,
                        .alpha_period = 55e-6,
                        .increase_period = 55e-6,
                        .loop_delay = 4e-6};
    FluidMeans means;
    require(fluid_solve(&model, 0.2, 0.3, &means));
    double rate = model.capacity / model.flows, unmarked = 1 - means.marking;
    assert_near(means.rate, rate, 1e-3 * rate);
    /* At the fixed point, cuts lower the rate as fast as recovery raises it, and lower the target
     * rate as fast as additive increase raises it. */
    double cuts = (1 - pow(unmarked, 50e-6 * rate)) / 50e-6,
           alpha = 1 - pow(unmarked, 55e-6 * rate);
    double timer = rate * means.marking / (pow(unmarked, -55e-6 * rate) - 1);
    double gap = model.additive_step * timer * pow(unmarked, 5 * 55e-6 * rate) / cuts;
    assert_near(gap * timer / (rate * alpha * cuts), 1, 0.02);
}

/* The first scenario of each kind in which the cause has an effect. `make validate` tries hundreds.
 */
static void planted_causes_are_named(void **state)
{
    (void)state;
    static const int causes[] = {0, 2, 5, 7, 12, 14};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        CauseTrial trial = {0};
        for (int seed = 1; !trial.has_effect; seed++)
            trial = cause_trial_run(causes[i], seed);
        assert_true(trial.is_named && trial.is_cost_right && !trial.is_healthy_blamed);
    }
}

RUN_TESTS(cmocka_unit_test(runs_agree_with_arithmetic), cmocka_unit_test(runs_agree_with_ns3),
          cmocka_unit_test(other_algorithms_agree_with_their_simulators),
          cmocka_unit_test(two_flows_converge_as_in_the_paper),
          cmocka_unit_test(the_steady_state_matches_the_fluid_model),
          cmocka_unit_test(loops_deadlock_as_published),
          cmocka_unit_test(training_steps_take_the_published_times),
          cmocka_unit_test(collectives_take_the_published_times),
          cmocka_unit_test(errors_are_summarized_by_their_size_whatever_their_sign),
          cmocka_unit_test(the_fluid_model_finds_its_fixed_point),
          cmocka_unit_test(planted_causes_are_named))
