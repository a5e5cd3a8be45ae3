/* Tests queue gauges, the merging of time series, flow statistics, and paths in a summary. */
#include "analysis/summary/flow_stats.h"
#include "analysis/summary/summary.h"
#include "net/counters/queue_gauge.h"
#include "support/check.h"

TEST(a_queue_gauge_gives_the_maximum_and_mean_of_each_interval)
{
    QueueGauge gauge = {0};
    BlockPool pool = {0};
    double max, area;
    require(gauge_add(&gauge, 10, 1000, &(Time){0}, &pool) &&
            gauge_add(&gauge, 20, 4000, &(Time){0}, &pool));
    gauge_remove(&gauge, 25, 3000);
    gauge_sample(&gauge, 100, &max, &area);
    assert_near(max, 5000, 0);
    assert_near(area, 10 * 1000 + 5 * 5000 + 75 * 2000, 0);
    gauge_sample(&gauge, 200, &max, &area);
    assert_near(max, 2000, 0);
    assert_int_equal(gauge.peak, 5000);
    arena_free(&pool.arena);
}

TEST(a_steady_ramp_has_its_percentiles_in_proportion)
{
    QueueGauge gauge = {0};
    BlockPool pool = {0};
    for (Time now = 0; now < 10000; now++)
        require(gauge_add(&gauge, now, 1000, &(Time){0}, &pool));
    assert_near(gauge_depth_exceeded_for(&gauge, 10000, 100), 9.9e6, 2000);
    assert_near(gauge_depth_exceeded_for(&gauge, 10000, 5000), 5e6, 2000);
    assert_near(gauge_depth_exceeded_for(&gauge, 10000, 20000), 0, 0);
    arena_free(&pool.arena);
}

TEST(merging_keeps_peaks_and_sums)
{
    TimeSeries time_series = {.columns = {1, 1, 1, 1}};
    require(time_series_allocate(&time_series, scratch_arena(), 4, 10));
    /* Every series gets 1 for each picosecond, except for one spike and one dip. */
    for (Time start = 0;;) {
        Time end = min_i64(time_series_interval_end(&time_series), 150);
        for (SeriesId series = 0; series < SERIES_COUNT; series++)
            *time_series_row(&time_series, series) = (double)(end - start);
        *time_series_row(&time_series, QUEUE_DEPTH_MAX) = start == 10 ? 999 : 1;
        *time_series_row(&time_series, RATE_PERMITTED) = start == 20 ? 5 : NAN;
        if (end == 150)
            break;
        time_series_advance(&time_series);
        start = end;
    }
    time_series_close(&time_series, 150);
    assert_int_equal(time_series.interval, 40);
    assert_int_equal(time_series.rows, 4);
    assert_near(time_series.values[QUEUE_DEPTH_MAX][0], 999, 0);
    assert_near(time_series.values[RATE_PERMITTED][0], 5, 0);
    assert_true(isnan(time_series.values[RATE_PERMITTED][1]));
    assert_near(time_series.values[LINK_BYTES][0], 40, 0);
    assert_near(time_series.values[LINK_BYTES][3], 30, 0);
    assert_near(time_series.values[QUEUE_DEPTH_MEAN][3], 1, 0);
}

TEST(flow_statistics_follow_their_definitions)
{
    const FlowRecord flows[] = {
        {.start = 0, .finish = SECOND, .fct = SECOND, .slowdown = 1, .measured = 3000},
        {.start = 0, .finish = 3 * SECOND, .fct = 3 * SECOND, .slowdown = 3, .measured = 3000},
        {.start = 0, .finish = NEVER, .measured = 0},
    };
    FlowStats stats;
    require(flow_stats(flows, 3, (Span){0, 4 * SECOND}, &stats));
    assert_int_equal(stats.finished, 2);
    assert_near(stats.fct_mean, 2, 0);
    assert_near(stats.fct_max, 3, 0);
    assert_near(stats.slowdown_p99, 2.98, 1e-12);
    assert_near(stats.goodput_gbps, 8 * 6000 / 4e9, 1e-18);
    assert_near(stats.fairness, 4.0 * 4 / (3 * (3 * 3 + 1)), 1e-12);
    require(flow_stats(flows + 2, 1, (Span){0, SECOND}, &stats));
    assert_true(isnan(stats.fct_mean) && isnan(stats.fairness));
}

TEST(a_null_figure_is_told_from_a_wrong_path)
{
    json_t *summary =
        json_pack("{s[{ss sn sf}] sn}", "jobs", "name", "a", "jct_s", "ideal_s", 2.0, "deadlock");
    assert_near(number_at(summary, "jobs.a.ideal_s"), 2, 0);
    assert_true(summary_has_path(summary, "jobs.0.jct_s"));
    assert_true(summary_has_path(summary, "deadlock.at_s"));
    assert_false(summary_has_path(summary, "jobs.a.jct"));
    assert_false(summary_has_path(summary, "jobs.b.jct_s"));
    assert_true(isnan(optional_number_at(summary, "jobs.a.jct")));
    json_decref(summary);
}

RUN_TESTS(CASE(a_queue_gauge_gives_the_maximum_and_mean_of_each_interval),
          CASE(a_steady_ramp_has_its_percentiles_in_proportion), CASE(merging_keeps_peaks_and_sums),
          CASE(flow_statistics_follow_their_definitions),
          CASE(a_null_figure_is_told_from_a_wrong_path))
