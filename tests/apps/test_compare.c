/* Tests of `compare`: its statistics, --vary, verdicts, run cache and stored files. */
#include "apps/study/statistics.h"
#include "apps/study/varied_keys.h"
#include "support/study.h"

#include <unistd.h>

TEST(the_confidence_interval_uses_students_t)
{
    /* The standard deviation is sqrt(2.5), and t is 2.776 for four degrees of freedom. */
    Estimate five = estimate_of((double[]){1, NAN, 2, 3, 4, 5}, 6);
    assert_near(five.mean, 3, 1e-12);
    assert_near(five.ci95, 2.776 * sqrt(2.5 / 5), 1e-3);
    assert_true(isnan(estimate_of((double[]){7}, 1).ci95));
    assert_true(isnan(estimate_of((double[]){NAN}, 1).mean));
    assert_true(estimate_is_noise((Estimate){-1, 2}));
    assert_false(estimate_is_noise((Estimate){-3, 2}));
}

TEST(values_split_outside_brackets_and_move_together)
{
    const char *options[] = {"pfc.priorities=[3], [3,4]", "a+b=1+{x: 1, y: 2},3+'4,5'"};
    VariedKeys axes;
    Error error;
    require(varied_keys_parse(&axes, scratch_arena(), (NameList){options, 2}, &error));
    assert_int_equal(axes.combinations, 4);
    SettingList third = varied_keys_settings(&axes, scratch_arena(), 2);
    assert_string_equal(third.items[0].value, "[3,4]");
    assert_string_equal(third.items[2].key, "b");
    assert_string_equal(third.items[2].value, "{x: 1, y: 2}");
    assert_string_equal(varied_keys_settings(&axes, scratch_arena(), 1).items[2].value, "'4,5'");
}

TEST(a_point_is_the_mean_of_the_runs_that_run_would_give)
{
    write_file("a.yaml", SMALL_INCAST);
    double times[3];
    for (int i = 0; i < 3; i++)
        times[i] = number_at(run_for_json("run", "a.yaml", "--set", textf("seed=%d", 7 + i),
                                          "--set", "ecn.kmin=9KB"),
                             "flows.in.fct_max_s");
    const json_t *study = run_for_json("compare", "a.yaml", "--set", "seed=7", "--vary",
                                       "ecn.kmin=20KB,9KB", "--seeds", "3");
    Estimate expected = estimate_of(times, 3);
    assert_true(expected.ci95 > 0);
    assert_near(number_at(study, "points.1.metrics.completion_s.mean"), expected.mean, 1e-15);
    assert_near(number_at(study, "points.1.metrics.completion_s.ci95"), expected.ci95, 1e-15);
    assert_near(number_at(study, "points.1.ratio"),
                expected.mean / number_at(study, "points.0.metrics.completion_s.mean"), 1e-9);
    assert_int_equal(number_at(study, "points.1.outcomes.completed"), 3);
    const char *file = textf("results/a-compare/%s", string_at(study, "points.1.file"));
    assert_between(number_at(run_for_json("run", (char *)file, "--set", "seed=8"), "completion_s"),
                   0.5 * expected.mean, 2 * expected.mean);
}

TEST(unused_uplinks_are_reported_with_the_bound_of_a_worse_placement)
{
    write_file("a.yaml", SMALL_RING);
    const json_t *study = run_for_json("compare", "a.yaml", "--vary",
                                       "topology.oversubscription=1:1,4:1", "--seeds", "2");
    const char *verdict = string_at(study, "verdict");
    assert_contains(verdict, "avoided the uplinks (25% crossed a spine)");
    /* With striped placement, a leaf's four NICs each send 2 x 15/16 of the size over one
     * uplink. */
    assert_contains(verdict, textf("would be %s, and not",
                                   format_seconds(4 * 30 * wire_seconds(MIB, 400, 4096)).text));
    study = run_for_json("compare", "a.yaml", "--vary", "topology.oversubscription=1:1,4:1",
                         "--seeds", "2", "--set", "jobs.0.placement=striped");
    assert_null(strstr(string_at(study, "verdict"), "avoided"));
    assert_between(number_at(study, "points.1.metrics.slowdown.mean"), 4, 4.6);
    assert_true(json_is_false(summary_find(study, "points.1.within_noise")));
    assert_string_equal(string_at(study, "points.1.finding.kind"), "oversubscribed");
    assert_int_equal(number_at(study, "points.1.fabric.optics"), 2 * (16 + 4));
}

TEST(the_verdict_reports_differences_within_the_noise)
{
    write_file("a.yaml", SMALL_INCAST);
    assert_contains(
        string_at(run_for_json("compare", "a.yaml", "--vary", "ecn.kmin=20KB,20.001KB"), "verdict"),
        "within the noise");
    const json_t *one =
        run_for_json("compare", "a.yaml", "--vary", "topology.link_rate=50G,100G", "--seeds", "1");
    assert_contains(string_at(one, "verdict"), "one seed cannot tell");
    assert_true(json_is_null(summary_find(one, "points.0.metrics.completion_s.ci95")));
    const json_t *rates = run_for_json("compare", "a.yaml", "--vary", "topology.link_rate=25G,100G",
                                       "--metric", "flows.in.goodput_Gbps");
    assert_contains(string_at(rates, "verdict"), "link_rate=100G is best");
    assert_true(number_at(rates, "points.1.ratio") > 2);
}

TEST(the_verdict_compares_each_workload_separately)
{
    write_file("a.yaml", SMALL_INCAST);
    const char *verdict = string_at(run_for_json("compare", "a.yaml", "--set", "flows.in.from=1",
                                                 "--vary", "flows.in.size=1KB,1MB,100MB", "--vary",
                                                 "topology.link_rate=25G,100G", "--seeds", "1"),
                                    "verdict");
    /* The largest flow's time is all serialization, and the smallest flow's is mostly latency. */
    assert_contains(verdict, "Of 3 workloads, these have the widest gap and the narrowest. On "
                             "completion time with size=100MB, link_rate=100G is best");
    assert_contains(verdict, "(4 times that)");
    assert_contains(verdict, "On completion time with size=1KB, link_rate=100G is best");
}

TEST(late_or_timed_traffic_is_not_compared_by_completion_time)
{
    write_file("a.yaml", SMALL_INCAST);
    const json_t *late = run_for_json("compare", "a.yaml", "--set", "flows.in={start: 2s, from: 1}",
                                      "--vary", "flows.in.size=10MB,20MB", "--seeds", "1");
    assert_near(number_at(late, "points.1.ratio"), 2, 0.02);
    assert_string_equal(string_at(run_for_json("compare", "a.yaml", "--set",
                                               "flows.in.duration=50us", "--seeds", "1"),
                                  "metric"),
                        "flows.in.goodput_Gbps");
    assert_refused("did you mean 'load'", "compare", "a.yaml", "--metric", "busiest_link.lod");
    write_file("b.yaml", SMALL_RING);
    assert_near(number_at(run_for_json("compare", "b.yaml", "--vary",
                                       "topology.oversubscription=3:1", "--seeds", "1"),
                          "points.0.built_as"),
                4, 0);
}

TEST(unfinished_runs_are_shown_and_not_averaged)
{
    write_file("a.yaml", SMALL_INCAST);
    const json_t *study = run_for_json("compare", "a.yaml", "--seeds", "6");
    double mean = number_at(study, "points.0.metrics.completion_s.mean");
    study = run_for_json("compare", "a.yaml", "--seeds", "6", "--vary",
                         textf("stop=1us,%.0fns", 1e9 * mean));
    assert_int_equal(number_at(study, "points.0.outcomes.time-limit"), 6);
    assert_true(json_is_null(summary_find(study, "points.0.metrics.drops.mean")));
    assert_between(number_at(study, "points.1.outcomes.completed"), 1, 5);
    assert_true(number_at(study, "points.1.metrics.completion_s.mean") < mean);
    assert_int_equal(rocesim("compare", "deadlock", "--seeds", "2"), 0);
    assert_contains(read_file("out"), "2/2 deadlock");
}

TEST(impossible_points_are_skipped_and_mistakes_refused)
{
    write_file("a.yaml", SMALL_INCAST);
    assert_refused("did you mean 'kmin'", "compare", "a.yaml", "--vary", "ecn.kmni=1KB,2KB");
    assert_refused("--vary ecn.kmin=400", "compare", "a.yaml", "--vary", "ecn.kmin=1KB,400");
    assert_refused("is above ecn.kmax", "compare", "a.yaml", "--vary", "ecn.kmin=1MB,2MB");
    assert_refused("one for each key", "compare", "a.yaml", "--vary",
                   "ecn.kmin+ecn.kmax=1KB+2KB,3KB");
    assert_refused("is empty", "compare", "a.yaml", "--vary", "ecn.kmin=1KB,,2KB");
    assert_refused("varied twice", "compare", "a.yaml", "--vary", "stop=1s", "--vary", "stop=2s");
    assert_refused("use --seeds", "compare", "a.yaml", "--vary", "seed=1,2");
    assert_refused("did you mean 'paused_s'", "compare", "a.yaml", "--metric", "totals.pasued_s");
    assert_refused("has: in", "compare", "a.yaml", "--metric", "flows.out.fct_max_s");
    assert_refused("not a number", "compare", "a.yaml", "--metric", "outcome");
    assert_refused("cannot make the folder", "compare", "a.yaml", "-o", "a.yaml");
    assert_int_equal(access("results", F_OK), -1);
    const json_t *study = run_for_json("compare", "a.yaml", "--vary", "ecn.kmin=10KB,1MB", "--vary",
                                       "ecn.kmax=100KB,2MB", "--seeds", "1");
    assert_int_equal(json_array_size(summary_find(study, "points")), 3);
    assert_string_equal(string_at(study, "skipped.0.label"), "kmin=1MB kmax=100KB");
}

TEST(a_result_is_reused_only_if_all_its_inputs_are_the_same)
{
    write_file("a.yaml", "topology: {kind: star, servers: 3}\nflows: [{file: f.csv}]\n");
    write_file("f.csv", "from,to,size_bytes\n1,0,100000\n");
    assert_int_equal(number_at(run_for_json("compare", "a.yaml", "--seeds", "2"), "reused"), 0);
    const json_t *study = run_for_json("compare", "a.yaml", "--seeds", "3");
    assert_int_equal(number_at(study, "reused"), 2);
    assert_int_equal(
        number_at(run_for_json("compare", "a.yaml", "--seeds", "3", "--set", "seed=3"), "reused"),
        1);
    const char *design = string_at(study, "points.0.file");
    write_file(textf("results/a-compare/%.*s-1.json", (int)strcspn(design, "."), design),
               "{\"outc");
    assert_int_equal(number_at(run_for_json("compare", "a.yaml", "--seeds", "3"), "reused"), 2);
    write_file("f.csv", "from,to,size_bytes\n1,0,100001\n");
    assert_int_equal(number_at(run_for_json("compare", "a.yaml", "--seeds", "3"), "reused"), 0);
}

TEST(a_study_is_stored_and_shown_again)
{
    write_file("=a.yaml", SMALL_INCAST);
    assert_int_equal(rocesim("compare", "=a.yaml", "--vary", "ecn.priorities=[3],[3,4]", "--seeds",
                             "2", "-o", "deep/study"),
                     0);
    const char *table = read_file("out");
    assert_int_equal(rocesim("show", "deep/study"), 0);
    assert_string_equal(read_file("out"), table);
    assert_int_equal(rocesim("show", "deep/study", "--json"), 0);
    assert_string_equal(read_file("out"), textf("%s\n", read_file("deep/study/study.json")));
    assert_contains(
        read_file("deep/study/study.csv"),
        "scenario,ecn.priorities,runs,completed,outcomes,completion_s_mean,completion_s_ci95,");
    assert_contains(read_file("deep/study/study.csv"), "\n'=a.yaml,\"[3,4]\",2,2,2 completed,");
    assert_int_equal(rocesim("export", "deep/study", "--as", "runs"), 0);
    assert_contains(read_file("out"), "priorities=[3],2,completed,");
    assert_refused("is a study", "export", "deep/study", "--as", "flows");
    assert_refused("no finished study", "show", "deep");
}

TEST(models_are_compared_by_tokens_a_second)
{
    write_file("a.yaml", SMALL_MODELS);
    const json_t *run = run_for_json("run", "a.yaml");
    double first = number_at(run, "jobs.a.training.tokens_per_s"),
           second = number_at(run, "jobs.b.training.tokens_per_s");
#define RATES "compare", "a.yaml", "--vary", "topology.link_rate=100G,10G", "--seeds", "2"
    const json_t *study = run_for_json(RATES);
    assert_string_equal(string_at(study, "metric"), "tokens_per_s");
    assert_near(number_at(study, "points.0.metrics.tokens_per_s.mean"), first + second, 1e-6);
    assert_near(number_at(study, "points.0.metrics.mfu.mean"),
                fmin(number_at(run, "jobs.a.training.mfu"), number_at(run, "jobs.b.training.mfu")),
                1e-12);
    assert_contains(string_at(study, "verdict"),
                    textf("On throughput, link_rate=100G is best at %s tokens/s",
                          format_whole(first + second).text));
    assert_contains(string_at(run_for_json(RATES, "--metric", "mfu"), "verdict"),
                    "On MFU, link_rate=100G is best");
    assert_contains(string_at(run_for_json(RATES, "--metric", "jobs.b.training.mfu"), "verdict"),
                    "link_rate=100G is best");
    assert_int_equal(rocesim(RATES, "--metric", "exposed_s.data"), 0);
    assert_contains(read_file("out"),
                    textf("On exposed data, link_rate=100G is best at %s",
                          format_seconds(fmax(number_at(run, "jobs.a.training.exposed_s.data"),
                                              number_at(run, "jobs.b.training.exposed_s.data")))
                              .text));
    assert_refused("one of: tensor", RATES, "--metric", "exposed_s");
    write_file("a.yaml", SMALL_INCAST);
    assert_refused("no job has a model", RATES, "--metric", "mfu");
}

TEST(the_verdict_never_ranks_different_work)
{
    write_file("a.yaml", SMALL_INCAST);
    assert_contains(string_at(run_for_json("compare", "a.yaml", "--vary", "flows.in.size=1KB,1MB",
                                           "--seeds", "1"),
                              "verdict"),
                    "they are not ranked");
    write_file("b.yaml",
               "topology: {kind: star, servers: 2}\njobs: [{collective: all-reduce, size: 1MB}]\n");
    assert_contains(string_at(run_for_json("compare", "b.yaml", "--vary", "topology.servers=2,4",
                                           "--seeds", "1"),
                              "verdict"),
                    "they are not ranked");
}

TEST(oversubscription_that_bounds_a_step_is_not_called_free)
{
    write_file("a.yaml", "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 4}\n"
                         "jobs: [{pipeline_parallel: 2, steps: [{collective: send-recv, size: "
                         "1MiB, group: pipeline, overlap: true}, {compute: 1ms}]}]\n");
    const char *verdict =
        string_at(run_for_json("compare", "a.yaml", "--vary", "topology.oversubscription=1:1,4:1",
                               "--seeds", "1"),
                  "verdict");
    assert_contains(verdict, "the uplinks limit the send-recv");
    assert_null(strstr(verdict, "free"));
}

TEST(the_verdict_says_what_the_cheapest_design_saves_and_loses)
{
    write_file("a.yaml", SMALL_RING "prices: {switch: 100, optic: 1, nic: 0}");
    const json_t *study =
        run_for_json("compare", "a.yaml", "--vary", "topology.oversubscription=1:1,2:1,4:1",
                     "--vary", "jobs.0.placement=striped,packed", "--seeds", "2");
    /* 8 switches and 64 optics, against 5 and 40. */
    assert_contains(string_at(study, "verdict"),
                    "With placement=striped, oversubscription=4:1 saves 324 (38% of the fabric) "
                    "against 1:1, and adds");
    assert_contains(string_at(study, "verdict"),
                    "to the completion time, which is beyond the noise of 2 seeds");
    /* Striped, each dearer design is faster. A packed one does not beat them, as that is no
     * purchase. */
    for (int row = 0; row < 6; row += 2)
        assert_true(json_is_true(summary_find(study, textf("points.%d.on_front", row))));
}

TEST(a_design_that_costs_more_for_no_more_tokens_is_beaten)
{
    write_file("a.yaml", SMALL_MODELS
               "prices: {switch: {generic: 100, dear: 300}, optic: 0, nic: 0, gpu: 25}");
    const json_t *study =
        run_for_json("compare", "a.yaml", "--vary", "switch.name=generic,dear", "--seeds", "2");
    double tokens = number_at(study, "points.0.metrics.tokens_per_s.mean");
    assert_near(number_at(study, "points.1.metrics.tokens_per_s_per_cost.mean"), tokens / 400,
                1e-9 * tokens);
    assert_true(json_is_true(summary_find(study, "points.0.on_front")));
    assert_true(json_is_false(summary_find(study, "points.1.on_front")));
    assert_contains(string_at(study, "verdict"),
                    "saves 200 (67% of the fabric, 50% with the GPUs)");
    assert_contains(string_at(study, "verdict"),
                    "generic, for 100, gives the most tokens for the money, 100% more than dear");
}

TEST(interference_is_a_jobs_time_shared_over_its_time_alone)
{
    /* Jobs a and b send over the same links at once, and c has its own, later. */
    write_file("a.yaml", "topology: {kind: star, servers: 4}\njobs:\n- {name: a, gpus: 0-1, "
                         "collective: all-reduce, size: 32MiB}\n"
                         "- {name: b, gpus: 0-1, collective: all-reduce, size: 32MiB}\n- {name: "
                         "'c: 1', gpus: 2-3, start: 1ms, collective: all-reduce, size: 1MiB}\n");
    const json_t *study = run_for_json("compare", "a.yaml", "--alone", "--seeds", "1"),
                 *metrics = summary_find(study, "points.0.metrics");
    assert_int_equal(json_array_size(summary_find(study, "points")), 1);
    assert_near(number_at(json_object_get(metrics, "jobs.a.interference"), "mean"), 2, 0.05);
    assert_near(number_at(json_object_get(metrics, "jobs.c: 1.interference"), "mean"), 1, 1e-9);
    assert_refused("add --alone", "compare", "a.yaml", "--metric", "jobs.a.interference");
}

RUN_TESTS(CASE(models_are_compared_by_tokens_a_second),
          CASE(late_or_timed_traffic_is_not_compared_by_completion_time),
          CASE(the_confidence_interval_uses_students_t),
          CASE(values_split_outside_brackets_and_move_together),
          CASE(a_point_is_the_mean_of_the_runs_that_run_would_give),
          CASE(unused_uplinks_are_reported_with_the_bound_of_a_worse_placement),
          CASE(the_verdict_reports_differences_within_the_noise),
          CASE(the_verdict_compares_each_workload_separately),
          CASE(unfinished_runs_are_shown_and_not_averaged),
          CASE(impossible_points_are_skipped_and_mistakes_refused),
          CASE(a_result_is_reused_only_if_all_its_inputs_are_the_same),
          CASE(a_study_is_stored_and_shown_again), CASE(the_verdict_never_ranks_different_work),
          CASE(oversubscription_that_bounds_a_step_is_not_called_free),
          CASE(the_verdict_says_what_the_cheapest_design_saves_and_loses),
          CASE(a_design_that_costs_more_for_no_more_tokens_is_beaten),
          CASE(interference_is_a_jobs_time_shared_over_its_time_alone))
