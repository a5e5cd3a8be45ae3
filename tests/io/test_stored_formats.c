/* Tests that files stored by earlier releases can still be read in full. The expected values are
 * those that the files were written with. This program must start in the project's root. */
#include "support/study.h"

#include <stdlib.h>
#include <unistd.h>

static int set_up(void **state)
{
    char *stored = realpath("tests/format-1", NULL);
    *state = getcwd(NULL, 0);
    int status = stored ? scratch_enter(state) || symlink(stored, "old") : -1;
    free(stored);
    return status;
}

static int tear_down(void **state)
{
    int status = scratch_leave(state) || chdir(*state);
    free(*state);
    return status;
}

static size_t count_rows(char *stored, char *table)
{
    assert_int_equal(rocesim("export", stored, "--as", table), 0);
    size_t lines = 0;
    for (const char *character = read_file("out"); *character; character++)
        lines += *character == '\n';
    return lines - 1;
}

TEST(a_run_of_format_1_opens)
{
    assert_string_equal(string_at(run_for_json("show", "old/run.h5"), "digest"),
                        "0782ac49e2b468fb");
    /* Seven nodes, twelve ports in two priorities, eight switch ports, and seven intervals. */
    static const struct {
        char *table;
        int rows;
    } tables[] = {{"nodes", 7},      {"ports", 24},   {"flows", 3},      {"jobs", 1},
                  {"pauses", 7},     {"capture", 20}, {"queues", 8 * 7}, {"ingress", 8 * 7},
                  {"links", 12 * 7}, {"rates", 4 * 7}};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        assert_int_equal(count_rows("old/run.h5", tables[i].table), tables[i].rows);
    static char *const formats[] = {"pcap", "nccl-tests", "ns3-fct", "ns3-pfc",
                                    "nxos", "sonic",      "scenario"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        assert_int_equal(rocesim("export", "old/run.h5", "--as", formats[i], "-o", "again.yaml"),
                         0);
    const char *digest = string_at(run_for_json("run", "old/scenario.yaml"), "digest");
    assert_string_equal(string_at(run_for_json("run", "again.yaml"), "digest"), digest);
    assert_refused("stored no /timeline; export it", "export", "old/run.h5", "--as", "perfetto");
    assert_refused("stored no /ranks", "export", "old/run.h5", "--as", "ranks");
    assert_int_equal(rocesim("report", "old/run.h5", "-o", "run.html"), 0);
    assert_contains(read_file("run.html"), "\"name\":\"Format 1\"");
}

TEST(studies_of_format_1_open)
{
    assert_int_equal(rocesim("show", "old/study"), 0);
    assert_contains(read_file("out"), "spray    60.73 us");
    assert_int_equal(count_rows("old/study", "points"), 2);
    assert_int_equal(count_rows("old/study", "runs"), 4);
    assert_int_equal(rocesim("show", "old/tuning"), 0);
    assert_contains(read_file("out"), "ecn.kmin=5.46KB");
    assert_int_equal(count_rows("old/tuning", "runs"), 8);
    assert_int_equal(rocesim("report", "old/tuning", "-o", "tuning.html"), 0);
    assert_refused("no recommended scenario", "export", "old/tuning", "--as", "nxos");
}

TEST(a_corrupted_digit_is_detected)
{
    static char bytes[100000];
    FILE *stream = fopen("old/run.h5", "rb");
    require(stream);
    size_t size = fread(bytes, 1, sizeof bytes, stream);
    fclose(stream);
    char *digest = memmem(bytes, size, "0782ac49", 8);
    require(digest);
    *digest = '1';
    stream = fopen("bad.h5", "wb");
    require(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    fclose(stream);
    assert_refused("bad.h5 is damaged: /summary", "show", "bad.h5");
}

#define STORED(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
RUN_TESTS(STORED(a_run_of_format_1_opens), STORED(studies_of_format_1_open),
          STORED(a_corrupted_digit_is_detected))
