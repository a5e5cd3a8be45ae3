/* Tests that writing an output loses nothing: not an input, another file or a finished run. */
#include "core/base/overwrite.h"
#include "io/formats/export.h"
#include "rocesim/rocesim.h"
#include "support/scenarios.h"
#include "support/study.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDLESS "--set", "flows.0.duration=1000s"
#define TABLE "from,to,size_bytes,start_s\n0,1,1000,0\n"

static size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static const char *digest_of(const char *path)
{
    return string_at(run_for_json("show", (char *)path), "digest");
}

/* Returns the path that the last command's warning gave. */
static const char *kept_path(void)
{
    const char *path = strstr(read_file("err"), "is kept as ");
    require(path);
    path += strlen("is kept as ");
    return textf("%.*s", (int)strcspn(path, ","), path);
}

/* Writes an ns-3 experiment, with one flow of `bytes`, and returns the path of its config. */
static char *write_experiment(const char *folder, int bytes)
{
    require(mkdir(folder, 0777) == 0);
    write_file(textf("%s/topology.txt", folder),
               "3 1 2\n2\n0 2 100Gbps 1us 0\n1 2 100Gbps 1us 0\n");
    write_file(textf("%s/flow.txt", folder), textf("1\n0 1 3 100 %d 2\n", bytes));
    return (char *)write_file(textf("%s/config.txt", folder),
                              "TOPOLOGY_FILE topology.txt\nFLOW_FILE flow.txt\nCC_MODE 1\n"
                              "ENABLE_QCN 0\n");
}

TEST(no_command_overwrites_an_input_or_a_file_of_another_kind)
{
    write_file("base.yaml", "topology: {kind: star, servers: 2}\n");
    write_file("a.yaml", "extends: base.yaml\nflows: [{file: flows.csv}]\n");
    write_file("flows.csv", TABLE);
    write_file("notes.h5", "not HDF5\n");
    write_file("mine.html", "<!doctype html>\n<title>Mine</title>\n");
    write_file("config_db.json", "{\n  \"PORT\": {\n  }\n}\n");
    char *config = write_experiment("ns3", 1000);
    require(symlink("flows.csv", "symbolic.h5") == 0 && link("base.yaml", "hard.h5") == 0);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "run.h5"), 0);
    char *targets[] = {"a.yaml",  "ns3/../base.yaml", "flows.csv",   "symbolic.h5",
                       "hard.h5", "notes.h5",         "mine.html",   "config_db.json",
                       config,    "ns3/topology.txt", "ns3/flow.txt"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *before = read_file(targets[i]),
                   *message = targets[i] == config ? config : textf("%s would be", targets[i]);
        assert_refused(message, "run", "a.yaml", "-o", targets[i]);
        assert_refused(message, "run", "first-run", ENDLESS, "-o", targets[i]);
        assert_refused(message, "report", "run.h5", "-o", targets[i]);
        assert_refused(message, "export", "run.h5", "--as", "flows", "-o", targets[i]);
        assert_refused(message, "export", "run.h5", "--as", "scenario", "-o", targets[i]);
        assert_refused(message, "import", config, "-o", targets[i]);
        assert_string_equal(read_file(targets[i]), before);
    }
    write_file("run.html", "mine");
    assert_refused("run.html would be overwritten", "report", "run.h5");
}

TEST(one_commands_output_is_not_replaced_by_anothers)
{
    write_file("a.yaml", ONE_FLOW);
    char *config = write_experiment("ns3", 1000);
    assert_int_equal(rocesim("compare", "a.yaml", "--seeds", "1", "-o", "study"), 0);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "in.h5"), 0);
    char **commands[] = {ARGV("run", "-o", "0", "a.yaml"), ARGV("report", "-o", "1", "in.h5"),
                         ARGV("export", "-o", "2", "in.h5", "--as", "nodes"),
                         ARGV("import", "-o", "3", config)};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        write_file(commands[i][3], ""); /* as mktemp leaves it */
        assert_int_equal(program_finish(program_start(commands[i], -1, RLIM_INFINITY)), 0);
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (size_t target = 0; target < COUNT_OF(commands); target++) {
            commands[i][3] = textf("%zu", target);
            assert_int_equal(program_finish(program_start(commands[i], -1, RLIM_INFINITY)),
                             target == i ? 0 : 2);
        }
    assert_refused("is not a run", "run", "a.yaml", "-o", "study/study.h5");
    H5Fclose(H5Fcreate("weights.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    assert_refused("is not a run", "run", "a.yaml", "-o", "weights.h5");
    assert_int_equal(count_files("*kept*") + count_files("*.part"), 0);
}

TEST(an_export_of_any_format_can_be_replaced)
{
    write_file("a.yaml", INCAST "ecn: {enabled: false}\ntrace: {capture: [gpu0], flows: [0]}\n"
                                "jobs: [{collective: all-gather, size: 1MB}]\n");
    assert_int_equal(rocesim("run", "a.yaml", "-o", "run.h5"), 0);
    assert_int_equal(rocesim("compare", "a.yaml", "--seeds", "1", "-o", "study"), 0);
    char *sources[] = {"run.h5", "study"}, *lists[] = {textf(EXPORT_FORMATS), textf(STUDY_FORMATS)};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (char *format; (format = strsep(&lists[i], ", "));)
            for (int n = 0; n < 2 && *format && strcmp(format, "or") != 0; n++) {
                if (rocesim("export", sources[i], "--as", format, "-o", "export") != 0)
                    fail_msg("%s: %s", format, read_file("err"));
                struct stat status;
                assert_true(stat("export", &status) == 0 && status.st_size > 0);
            }
}

TEST(a_pipe_or_a_device_is_written_directly)
{
    write_file("a.yaml", ONE_FLOW);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "/dev/null"), 0);
    require(mkfifo("pipe", 0600) == 0);
    pid_t child = program_start(ARGV("run", "a.yaml", "-o", "pipe"), -1, RLIM_INFINITY);
    FILE *pipe = fopen("pipe", "rb"), *copy = fopen("copy.h5", "wb");
    require(pipe && copy);
    for (int byte; (byte = fgetc(pipe)) != EOF;)
        fputc(byte, copy);
    fclose(pipe);
    fclose(copy);
    assert_int_equal(program_finish(child), 0);
    assert_int_equal(rocesim("show", "copy.h5"), 0);
}

TEST(a_study_overwrites_only_a_studys_files)
{
    write_file("a.yaml", SMALL_INCAST);
    static const char *const names[] = {"study.csv", "study.json", "study.h5"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_file(names[i], TABLE);
        assert_refused(textf("%s would be", names[i]), "compare", "first-run", ENDLESS, "-o", ".");
        assert_refused(textf("%s would be", names[i]), "tune", "a.yaml", "-o", ".");
        assert_string_equal(read_file(names[i]), TABLE);
        require(unlink(names[i]) == 0);
    }
    assert_refused("a.yaml/: Not a directory", "compare", "a.yaml", "-o", "a.yaml");
    assert_int_equal(rocesim("tune", "a.yaml", "--runs", "8", "-o", "."), 0);
    assert_int_equal(rocesim("compare", "a.yaml", "--seeds", "1", "-o", "."), 0);
    assert_int_equal(rocesim("tune", "a.yaml", "--runs", "8", "-o", "."), 0);
}

static bool stop_at_once(void *context, double simulated_s, double done)
{
    (void)context;
    (void)simulated_s;
    (void)done;
    return false;
}

static void log_warning(void *context, const char *text)
{
    (void)context;
    write_file("err", text);
}

static void store_interrupted(const char *path, const char *output)
{
    write_file("err", "");
    RocesimScenario *scenario = rocesim_load(path, NULL);
    require(scenario);
    rocesim_on_progress(scenario, stop_at_once, NULL);
    rocesim_on_warning(scenario, log_warning, NULL);
    RocesimSummary *summary = rocesim_run(scenario, output, NULL);
    rocesim_free_scenario(scenario);
    require(summary);
    assert_string_equal(rocesim_text(summary, "outcome"), "interrupted");
    rocesim_free_summary(summary);
}

TEST(the_last_finished_run_outlives_any_number_of_interruptions)
{
    write_file("a.yaml", ONE_FLOW);
    for (int size = 1; size <= 3; size++) {
        const char *finished = string_at(
            run_for_json("run", "a.yaml", "--set", textf("flows.0.size=%dMB", size), "-o", "run"),
            "digest");
        assert_string_equal(read_file("err"), "");
        store_interrupted("a.yaml", "run");
        const char *kept = kept_path();
        store_interrupted("a.yaml", "run");
        assert_string_equal(read_file("err"), "");
        assert_string_equal(digest_of(kept), finished);
        assert_string_equal(string_at(run_for_json("show", "run"), "outcome"), "interrupted");
        assert_int_equal(count_files("run*.h5"), 1);
    }
}

TEST(variations_and_edits_of_one_scenario_replace_each_other)
{
    require(symlink(".", "here") == 0);
    for (int i = 1; i <= 4; i++) {
        write_file("a.yaml", textf("%sseed: %d\n", ONE_FLOW, i));
        assert_int_equal(rocesim("run", i % 2 ? "a.yaml" : "here/a.yaml", "--set",
                                 textf("name=try%d", i), "--set", textf("flows.0.size=%dMB", i)),
                         0);
    }
    assert_int_equal(count_files("results/*"), 1);
}

TEST(another_scenarios_run_is_kept_once)
{
    char *configs[] = {write_experiment("a", 1000), write_experiment("b", 2000)};
    const char *earlier = string_at(run_for_json("run", configs[0]), "digest");
    for (int i = 1; i <= 4; i++) {
        const char *digest = string_at(run_for_json("run", configs[i % 2]), "digest");
        assert_string_equal(digest_of(kept_path()), earlier);
        assert_string_equal(digest_of("results/config.h5"), digest);
        assert_string_not_equal(digest, earlier);
        earlier = digest;
    }
    assert_int_equal(count_files("results/*"), 3);
}

TEST(runs_that_end_together_are_all_kept)
{
    pid_t children[8];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] =
            program_start(ARGV("run", write_experiment(textf("%zu", i), 1000)), -1, RLIM_INFINITY);
    for (size_t i = 0; i < COUNT_OF(children); i++)
        assert_int_equal(program_finish(children[i]), 0);
    assert_int_equal(count_files("results/*"), COUNT_OF(children));
}

/* Recognizes nothing, and moves "run" aside as a run that ends does. Any "next" takes its place. */
static bool move_aside(const char *path)
{
    if (access("kept", F_OK) != 0) {
        require(rename(path, "kept") == 0);
        require(access("next", F_OK) != 0 || rename("next", path) == 0);
    }
    return false;
}

TEST(a_file_that_moves_during_the_check_is_not_held_against_the_output)
{
    Error error;
    write_file("run", "earlier");
    assert_true(overwrite_check("run", (OutputKind){"a run", move_aside}, &error));
    require(rename("kept", "run") == 0);
    write_file("next", "notes");
    assert_false(overwrite_check("run", (OutputKind){"a run", move_aside}, &error));
}

TEST(a_run_that_is_damaged_or_names_no_source_is_kept)
{
    write_file("a.yaml", ONE_FLOW);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "run.h5"), 0);
    hid_t file = H5Fopen("run.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    require(H5Adelete(file, "source") >= 0 && H5Fclose(file) >= 0);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "run.h5"), 0);
    require(truncate("run.h5", 3000) == 0);
    assert_int_equal(rocesim("run", "a.yaml", "-o", "run.h5"), 0);
    assert_int_equal(count_files("run.kept-*.h5"), 2);
}

/* h5py and HDFView hold a file through HDF5, as this test does. */
TEST(a_run_that_another_program_holds_opens)
{
    write_file("a.yaml", ONE_FLOW);
    const char *digest = string_at(run_for_json("run", "a.yaml", "-o", "run.h5"), "digest");
    const unsigned modes[] = {H5F_ACC_RDONLY, H5F_ACC_RDWR};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        hid_t held = H5Fopen("run.h5", modes[i], H5P_DEFAULT);
        require(held >= 0);
        assert_string_equal(digest_of("run.h5"), digest);
        assert_int_equal(rocesim("export", "run.h5", "--as", "queues"), 0);
        assert_int_equal(rocesim("report", "run.h5"), 0);
        RocesimSummary *summary = rocesim_open("run.h5", NULL);
        assert_non_null(summary);
        rocesim_free_summary(summary);
        assert_int_equal(rocesim("run", "a.yaml", "-o", "run.h5"), 0);
        H5Fclose(held);
    }
    assert_int_equal(count_files("*kept*"), 0);
}

RUN_TESTS(CASE(no_command_overwrites_an_input_or_a_file_of_another_kind),
          CASE(one_commands_output_is_not_replaced_by_anothers),
          CASE(an_export_of_any_format_can_be_replaced),
          CASE(a_pipe_or_a_device_is_written_directly),
          CASE(a_study_overwrites_only_a_studys_files),
          CASE(the_last_finished_run_outlives_any_number_of_interruptions),
          CASE(variations_and_edits_of_one_scenario_replace_each_other),
          CASE(another_scenarios_run_is_kept_once), CASE(runs_that_end_together_are_all_kept),
          CASE(a_file_that_moves_during_the_check_is_not_held_against_the_output),
          CASE(a_run_that_is_damaged_or_names_no_source_is_kept),
          CASE(a_run_that_another_program_holds_opens))
