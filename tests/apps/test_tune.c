/* Tests of `tune`: its budget, its surrogate model, and whole searches through the program. */
#include "apps/study/tune/recommendation.h"
#include "apps/study/tune/surrogate.h"
#include "support/study.h"

#include <stdlib.h>

#define HIGH_THRESHOLDS "--set", "ecn.kmin=8MB", "--set", "ecn.kmax=9MB"

static double mean_of(const json_t *point, const char *metric)
{
    return number_at(json_object_get(json_object_get(point, "metrics"), metric), "mean");
}

TEST(a_budget_is_never_overspent)
{
    for (size_t seeds = 1; seeds <= MAX_FIRST_SEEDS; seeds++)
        for (size_t runs = budget_minimum(seeds); runs < 400; runs++) {
            Budget budget = budget_split(runs, seeds);
            assert_between(budget.settings * seeds + budget.finalists * FINALIST_SEEDS +
                               (1 + budget.attempts) * budget.holdout_seeds,
                           runs - seeds + 1, runs);
            assert_true(budget.settings >= 4 && budget.holdout_seeds >= 2);
        }
}

TEST(the_surrogate_learns_a_smooth_function_and_ignores_an_irrelevant_dimension)
{
    Surrogate *model = arena_array(scratch_arena(), Surrogate, 1);
    model->dimensions = 2;
    for (; model->count < 40; model->count++) {
        SearchPosition position = {
            {fmod(0.618 * (double)model->count, 1), (double)model->count / 40}};
        model->positions[model->count] = position;
        model->values[model->count] = sin(6 * position.at[0]);
    }
    for (int i = 0; i < 4; i++)
        surrogate_fit(model);
    for (int i = 1; i < 10; i++) {
        Prediction prediction = surrogate_predict(model, &(SearchPosition){{i / 10.0, 0.33}});
        assert_near(prediction.mean, sin(0.6 * i), 0.02);
        assert_between(prediction.deviation, 0, 0.05);
    }
    assert_true(model->inverse_lengths[0] > 3 * model->inverse_lengths[1]);
    assert_true(surrogate_predict(model, &(SearchPosition){{3, 0.5}}).deviation > 0.3);
}

TEST(high_thresholds_are_lowered_within_the_constraints)
{
    write_file("a.yaml", SMALL_INCAST);
    const json_t *study =
        run_for_json("tune", "a.yaml", HIGH_THRESHOLDS, "--set", "flows.in.size=4MB", "--runs",
                     "48", "--tolerance", "25%", "--workers", "3", "-o", "a");
    const json_t *old = summary_find(study, "baseline"), *new = summary_find(study, "recommended");
    assert_between(number_at(study, "runs"), 30, 48);
    assert_true(json_is_true(summary_find(study, "improved")));
    assert_true(mean_of(new, "queue_p99_bytes") < 0.9 * mean_of(old, "queue_p99_bytes"));
    assert_true(mean_of(new, "completion_s") <= 1.25 * mean_of(old, "completion_s"));
    assert_true(mean_of(new, "paused_s") <= mean_of(old, "paused_s") && !mean_of(new, "drops"));
    assert_true(number_at(study, "seeds.0") > 1 + FINALIST_SEEDS);

    const json_t *front = summary_find(study, "front"), *point;
    size_t i;
    assert_true(json_array_size(front) > 1);
    for (i = 1; i < json_array_size(front); i++) {
        assert_true(mean_of(json_array_get(front, i), "queue_p99_bytes") >
                    mean_of(json_array_get(front, i - 1), "queue_p99_bytes"));
        assert_true(mean_of(json_array_get(front, i), "completion_s") <
                    mean_of(json_array_get(front, i - 1), "completion_s"));
    }
    json_array_foreach(summary_find(study, "points"), i, point)
        assert_true(mean_of(point, "queue_p99_bytes") >=
                    mean_of(json_array_get(front, 0), "queue_p99_bytes"));

    assert_true(json_equal(study, run_for_json("tune", "a.yaml", HIGH_THRESHOLDS, "--set",
                                               "flows.in.size=4MB", "--runs", "48", "--tolerance",
                                               "25%", "--workers", "1", "-o", "b")));
    const json_t *again =
        run_for_json("tune", "a.yaml", HIGH_THRESHOLDS, "--set", "flows.in.size=4MB", "--runs",
                     "48", "--tolerance", "25%", "-o", "a");
    assert_int_equal(number_at(again, "reused"), number_at(study, "runs"));
    assert_int_equal(rocesim("show", "a"), 0);
    assert_contains(read_file("out"), "--set ecn.kmin=");
    assert_int_equal(rocesim("export", "a", "--as", "sonic"), 0);
    assert_contains(
        read_file("out"),
        textf("\"green_min_threshold\": \"%.0f\"",
              json_number_value(json_object_get(summary_find(new, "values"), "ecn.kmin"))));
}

TEST(a_setting_that_nothing_beats_is_kept)
{
    write_file("a.yaml", SMALL_INCAST);
    const json_t *study =
        run_for_json("tune", "a.yaml", "--set", "flows.in.from=1", "--runs", "16");
    assert_contains(string_at(study, "verdict"), "already as good");
    assert_true(json_equal(summary_find(study, "baseline"), summary_find(study, "recommended")));
    assert_string_equal(
        json_string_value(json_object_get(summary_find(study, "baseline.settings"), "ecn.kmin")),
        "20KB");
    study =
        run_for_json("tune", "a.yaml", "--limit", "totals.peak_queue_bytes=1KB", "--runs", "16");
    assert_true(json_is_null(summary_find(study, "recommended")));
    assert_contains(string_at(study, "verdict"), "your setting breaks a limit");
}

TEST(a_repeated_range_draws_a_warning)
{
    write_file("a.yaml", SMALL_INCAST);
    const json_t *study = run_for_json("tune", "a.yaml", "--runs", "8", "--range",
                                       "ecn.kmin=1KB..2KB", "--range", "ecn.kmin=5KB..9KB");
    assert_contains(read_file("err"), "ecn.kmin=5KB..9KB replaces the earlier 1KB..2KB");
    assert_string_equal(
        json_string_value(json_object_get(summary_find(study, "ranges"), "ecn.kmin")), "5KB..9KB");
}

TEST(a_limit_without_a_value_is_not_met_in_silence)
{
    /* Only jobs have a slowdown. */
    write_file("a.yaml", SMALL_INCAST);
    assert_refused("--limit slowdown=0.5: no run has a value", "tune", "a.yaml", "--runs", "8",
                   "--limit", "slowdown=0.5");
    write_file("b.yaml",
               "extends: a.yaml\nflows: []\njobs: [{collective: all-reduce, size: 1MiB}]\n");
    run_for_json("tune", "a.yaml", "b.yaml", "--runs", "16", "--limit", "slowdown=0.5");
    assert_contains(read_file("err"), "--limit slowdown=0.5 was not applied to a.yaml");

    /* A flow that starts after the measured span has no completion time in it. */
    const json_t *point,
        *study =
            run_for_json("tune", "a.yaml", "--runs", "16", "--set", "measure={from: 0s, to: 1ms}",
                         "--range", "flows.in.start=2ms..3ms", "--limit", "flows.in.fct_max_s=1s");
    assert_null(strstr(read_file("err"), "not applied"));
    assert_true(json_array_size(summary_find(study, "points")) > 1);
    size_t i;
    json_array_foreach(summary_find(study, "points"), i, point)
        assert_string_equal(optional_string_at(point, "breach"),
                            i ? "has no value for a limit" : "");
}

TEST(the_default_budget_is_held_to_the_limit)
{
    /* Nine scenarios on 20 seeds would have 9 * 20 * 120 runs. The bad range saves making them. */
    write_file("a", SMALL_INCAST);
    assert_refused("would be 21600 runs, and is cut to the limit of 20000", "tune", "a", "a", "a",
                   "a", "a", "a", "a", "a", "a", "--seeds", "20", "--range", "bad");
}

TEST(each_kind_of_traffic_has_its_metric)
{
    write_file("a.yaml", SMALL_INCAST);
    static const char *const cases[][2] = {
        {"flows.in.size=100KB", "completion_s"},
        {"flows.in.duration=50us", "flows.in.goodput_Gbps"},
        {"flows=[{pattern: poisson, load: 30%, duration: 50us, sizes: 20KB}]",
         "flows.flow0.slowdown_p99"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            string_at(run_for_json("tune", "a.yaml", "--set", (char *)cases[i][0], "--runs", "8"),
                      "metric"),
            cases[i][1]);
    assert_string_equal(
        string_at(run_for_json("tune", "a.yaml", "--metric", "flows.in.fct_mean_s", "--runs", "8"),
                  "metric"),
        "flows.in.fct_mean_s");
}

TEST(ranges_apply_to_several_scenarios)
{
    write_file("a.yaml", SMALL_INCAST);
    write_file(
        "b.yaml",
        "extends: a.yaml\necn: {enabled: false}\nflows: [{from: 1-2, to: 0, duration: 100us}]\n");
    const json_t *point,
        *study = run_for_json("tune", "a.yaml", "b.yaml", "--runs", "30", "--range",
                              "ecn.pmax=10%..10%", "--range", "cc.increase_period=20us..1ms");
    size_t i;
    json_array_foreach(summary_find(study, "points"), i, point) {
        const json_t *values = json_object_get(point, "values");
        if (!i)
            continue;
        assert_near(json_number_value(json_object_get(values, "ecn.pmax")), 0.1, 1e-9);
        assert_between(json_number_value(json_object_get(values, "cc.increase_period")), 19.99e-6,
                       1.001e-3);
        assert_non_null(json_object_get(json_object_get(point, "settings"), "ecn.enabled"));
        assert_near(mean_of(point, "queue_p99_bytes"),
                    fmax(mean_of(summary_find(point, "scenarios.0"), "queue_p99_bytes"),
                         mean_of(summary_find(point, "scenarios.1"), "queue_p99_bytes")),
                    0);
    }
    assert_true(i > 4);
    assert_between(number_at(study, "runs"), 16, 30);
}

TEST(mistakes_are_refused_before_any_run)
{
    write_file("a.yaml", SMALL_INCAST);
    assert_refused("at least 8", "tune", "a.yaml", "--runs", "7");
    assert_refused("KEY=LOW..HIGH", "tune", "a.yaml", "--range", "ecn.kmin=1KB-2KB");
    assert_refused("has no unit", "tune", "a.yaml", "--range", "ecn.kmin=10..400KB");
    assert_refused("swap them", "tune", "a.yaml", "--range", "ecn.kmin=2KB..1KB");
    assert_refused("can be tuned", "tune", "a.yaml", "--range", "routing=1..2");
    assert_refused("no entry 'out'", "tune", "a.yaml", "--range", "flows.out.size=1KB..2KB");
    assert_refused("widen one", "tune", "a.yaml", "--range", "ecn.kmin=1MB..2MB", "--range",
                   "ecn.kmax=1KB..2KB");
    assert_refused("no setting in the ranges", "tune", "a.yaml", "--range",
                   "switch.buffer=16KiB..20KiB");
    assert_refused("--limit totals.dorps", "tune", "a.yaml", "--limit", "totals.dorps=0");
    assert_refused("'-1ms' is negative", "tune", "a.yaml", "--limit", "completion_s=-1ms");
    assert_refused("write 5%", "tune", "a.yaml", "--tolerance", "5");
    assert_refused("heeds marks", "tune", "a.yaml", "--set", "cc.algorithm=none");
}

#define POISSON                                                                                    \
    "topology: {kind: star, servers: 4, link_rate: 100Gbps}\nflows: [{name: web, pattern: "        \
    "poisson, load: 60%, duration: 3ms, sizes: [[1KB, 0%], [10KB, 60%], [3MB, 100%]]}]\n"

TEST(any_figure_can_be_the_goal_or_a_limit)
{
    write_file("a.yaml", SMALL_INCAST);
    const json_t *study = run_for_json("tune", "a.yaml", "--maximize", "totals.peak_queue_bytes",
                                       "--at-least", "totals.ecn_marks=1", "--runs", "24",
                                       "--tolerance", "100%"),
                 *point;
    assert_true(mean_of(summary_find(study, "recommended"), "totals.peak_queue_bytes") >
                mean_of(summary_find(study, "baseline"), "totals.peak_queue_bytes"));
    size_t i, unmarked = 0;
    json_array_foreach(summary_find(study, "points"), i, point) {
        unmarked += !mean_of(point, "totals.ecn_marks");
        assert_int_equal(json_is_true(summary_find(point, "admissible")),
                         mean_of(point, "totals.ecn_marks") >= 1);
    }
    assert_true(unmarked > 0);
    assert_refused("one goal", "tune", "a.yaml", "--minimize", "drops", "--maximize", "drops");
    assert_refused("--minimize totals.dorps", "tune", "a.yaml", "--minimize", "totals.dorps");
    write_file("p.yaml", POISSON);
    assert_refused("10KB, 100KB", "tune", "p.yaml", "--runs", "8", "--limit",
                   "flows.web.slowdown_by_size.99999999.p99=2");
}

TEST(those_who_lose_are_named)
{
    /* Marking every packet empties the queue, and takes the senders far below their share. */
    write_file("a.yaml", SMALL_INCAST);
    const json_t *study = run_for_json(
        "tune", "a.yaml", "--set", "flows.in.size=4MB", "--metric", "flows.in.finished", "--range",
        "ecn.kmin=1KB..2KB", "--range", "ecn.kmax=2KB..3KB", "--runs", "16", HIGH_THRESHOLDS);
    assert_contains(string_at(study, "verdict"), "It worsens the ");
    assert_contains(string_at(study, "losers.0.path"), "flows.in.fct_");
    assert_near(
        number_at(study, "losers.0.loss"),
        number_at(study, "losers.0.recommended") / number_at(study, "losers.0.baseline") - 1, 1e-9);
}

TEST(each_tier_is_searched_with_its_thresholds_in_order)
{
    write_file(
        "a.yaml",
        "topology: {kind: leaf-spine, servers: 4, leaf_downlinks: 2}\noverrides: [{tier: spine, "
        "ecn: {kmin: 50KB, kmax: 200KB}}]\nflows: [{from: 1-3, to: 0, size: 200KB}]\n");
    const json_t *study =
        run_for_json("tune", "a.yaml", "--runs", "24", "--range", "overrides.0.ecn.kmin=10KB..1MB",
                     "--range", "overrides.0.ecn.kmax=10KB..1MB");
    assert_int_equal(json_object_size(summary_find(study, "ranges")), 5);
    assert_int_equal(json_array_size(summary_find(study, "skipped")), 0);
    study =
        run_for_json("tune", "a.yaml", "--runs", "24", "--range", "overrides.0.ecn.kmin=10KB..1MB",
                     "--set", "overrides=[{link_rate: 400G, ecn: {kmin: 50KB, kmax: 200KB}}]");
    assert_contains(read_file("err"), "ecn.kmax is not searched");
    assert_int_equal(json_array_size(summary_find(study, "skipped")), 0);
}

TEST(a_draw_out_of_order_becomes_a_step_and_an_edge_is_told)
{
    SearchSpace space = {{{"ecn.kmin", DIMENSION_BYTES, 1e3, 1e6},
                          {"ecn.kmax", DIMENSION_BYTES, 1e4, 1e6},
                          {"ecn.pmax", DIMENSION_PROBABILITY, 0.01, 1, .fixed_partner = NAN}},
                         3};
    space.items[0].partner = &space.items[1];
    space.items[1].partner = &space.items[0];
    /* The geometric mean of 1 MB and 10 KB is 100 KB. */
    SearchPosition position = {{1, 0, 0.3}};
    assert_string_equal(search_space_edge(&space, &position, 0), "top");
    assert_string_equal(search_space_edge(&space, &position, 1), "bottom");
    search_space_mend(&space, &position);
    SettingList settings = search_space_settings(&space, scratch_arena(), &position);
    assert_string_equal(settings.items[0].value, "100KB");
    assert_string_equal(settings.items[1].value, "100KB");
    for (size_t i = 0; i < space.count; i++)
        assert_null(search_space_edge(&space, &position, i));
}

RUN_TESTS(CASE(a_budget_is_never_overspent),
          CASE(the_surrogate_learns_a_smooth_function_and_ignores_an_irrelevant_dimension),
          CASE(high_thresholds_are_lowered_within_the_constraints),
          CASE(a_setting_that_nothing_beats_is_kept), CASE(each_kind_of_traffic_has_its_metric),
          CASE(a_repeated_range_draws_a_warning),
          CASE(a_limit_without_a_value_is_not_met_in_silence),
          CASE(the_default_budget_is_held_to_the_limit), CASE(ranges_apply_to_several_scenarios),
          CASE(mistakes_are_refused_before_any_run), CASE(any_figure_can_be_the_goal_or_a_limit),
          CASE(those_who_lose_are_named), CASE(each_tier_is_searched_with_its_thresholds_in_order),
          CASE(a_draw_out_of_order_becomes_a_step_and_an_edge_is_told))
