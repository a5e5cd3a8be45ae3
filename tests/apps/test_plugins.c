/* Tests of plug-ins, which are built here as a user would build them. */
#include "config/scenario/plugin_loader.h"
#include "support/mpirun.h"
#include "support/program.h"
#include "support/scripted_sender.h"

#include <stdlib.h>
#include <unistd.h>

static char *root;

static __attribute__((constructor)) void find_root(void)
{
    root = realpath(".", NULL);
}

static char *compile(const char *source, const char *name, const char *define)
{
    char *output = textf("%s.so", name);
    pid_t child = fork();
    require(child >= 0);
    if (!child) {
        execlp("cc", "cc", "-shared", "-fPIC", textf("-I%s/include", root), define, source, "-o",
               output, "-lm", NULL);
        _exit(127);
    }
    assert_int_equal(program_finish(child), 0);
    return output;
}

#define plugin(name, text, define)                                                                 \
    compile(write_file(name ".c", "#include <rocesim/plugin.h>\n#include <math.h>\n" text), name,  \
            define)

/* It sends at its one parameter, times FACTOR. */
#define STEADY                                                                                     \
    "static const RocesimParameter keys[] = {{\"share\", ROCESIM_SHARE, \"50%\", \"Of the line "   \
    "rate\", \"1%\"}, {0}};\n"                                                                     \
    "static void start(RocesimSender *s) { s->rate = s->line_rate * s->parameters[0] * FACTOR; "   \
    "}\n"                                                                                          \
    "static const RocesimCongestionControl cc = {{\"steady\", keys}, .start = start};\n"           \
    "const RocesimPlugin rocesim_plugin = {ROCESIM_PLUGIN_ABI, &cc};\n"

static json_t *printed(void)
{
    json_t *json = json_loads(read_file("out"), 0, NULL);
    require(json);
    scratch_defer((void (*)(void *))json_delete, json);
    return json;
}

static double printed_number(const char *path)
{
    return json_number_value(summary_find(printed(), path));
}

TEST(its_parameters_are_keys_and_the_run_records_its_build)
{
    char *steady = plugin("steady", STEADY, "-DFACTOR=1");
    write_file("a.yaml", ONE_FLOW "cc: {algorithm: steady}\n");
    assert_int_equal(rocesim("run", "a.yaml", "--plugin", steady, "--set", "cc.share=25%", "-o",
                             "a.h5", "--json"),
                     0);
    assert_near(printed_number("completion_s"), wire_seconds(1e6, 25, 4096), 6e-6);
    assert_string_equal(json_string_value(summary_find(printed(), "plugins.0.name")), "steady");
    assert_refused("did you mean 'share'", "check", "a.yaml", "--plugin", steady, "--set",
                   "cc.shar=1");
    assert_refused("out of range", "check", "a.yaml", "--plugin", steady, "--set", "cc.share=0");

    /* The stored run opens without it, and its scenario loads nothing. */
    assert_int_equal(rocesim("report", "a.h5", "-o", "a.html"), 0);
    assert_int_equal(rocesim("export", "a.h5", "--as", "scenario", "-o", "stored.yaml"), 0);
    assert_int_equal(rocesim("export", "a.h5", "--as", "nxos", "-o", "a.cfg"), 0);
    assert_contains(read_file("a.cfg"), "random-detect");
    assert_refused("needs --plugin", "explain", "a.h5");
    assert_refused("needs --plugin", "run", "stored.yaml");
    assert_int_equal(
        rocesim("check", "stored.yaml", "--plugin", plugin("steady", STEADY, "-DFACTOR=2")), 0);
    assert_contains(read_file("err"), "another build of steady");
}

TEST(a_study_reuses_only_the_results_of_the_same_build)
{
    write_file("a.yaml", ONE_FLOW "cc: {algorithm: steady}\n");
    static const char *const builds[][2] = {{"-DFACTOR=1", "0 of them reused"},
                                            {"-DFACTOR=1", "2 of them reused"},
                                            {"-DFACTOR=2", "0 of them reused"}};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        assert_int_equal(rocesim("compare", "a.yaml", "--plugin",
                                 plugin("steady", STEADY, builds[i][0]), "--vary",
                                 "cc.share=10%,40%", "--seeds", "1", "-o", "study"),
                         0);
        assert_contains(read_file("out"), builds[i][1]);
    }
    assert_int_equal(rocesim("tune", "a.yaml", "--plugin", "steady.so", "--set", "cc.share=1%",
                             "--range", "cc.share=1%..40%", "--runs", "30", "-o", "tuning",
                             "--json"),
                     0);
    assert_contains(read_file("out"), "cc.share");
}

TEST(a_load_balancer_and_a_marking_rule_plug_in_too)
{
    char *both =
        plugin("both",
               "static const RocesimParameter keys[] = {{\"every\", ROCESIM_COUNT, \"10\", \"\", "
               "\"1\"}, {0}};\n"
               "static bool mark(RocesimQueue *q) { return ++*(int *)q->state % "
               "(int)q->parameters[0] == 0; }\n"
               "static uint16_t pick(RocesimPaths *p) { return 5; }\n"
               "static const RocesimMarking rule = {{\"counted\", keys, sizeof(int)}, mark};\n"
               "static const RocesimLoadBalancer one = {{\"one-path\"}, pick};\n"
               "const RocesimPlugin rocesim_plugin = {ROCESIM_PLUGIN_ABI, NULL, &one, &rule};\n",
               "-O1");
    /* One uplink carries all 100 packets. The 99 that queue there leave 98 to 0 behind. */
    write_file("a.yaml", "topology: {kind: leaf-spine, servers: 4, leaf_downlinks: 2, "
                         "leaf_uplinks: 2, uplink_rate: 1G}\nrouting: entropy\n"
                         "nic: {load_balancer: one-path}\nmarking: {algorithm: counted, every: "
                         "7}\necn: {kmin: 0B}\ncc: {algorithm: none}\n"
                         "flows: [{from: 0, to: 2, size: 400KiB}]\n");
    assert_int_equal(rocesim("run", "a.yaml", "--plugin", both, "--json", "-o", "a.h5"), 0);
    assert_near(printed_number("totals.ecn_marks"), 98.0 / 7, 0);
    assert_between(printed_number("completion_s") / wire_seconds(409600, 1, 4096), 1, 1.05);
    assert_int_equal(rocesim("export", "a.h5", "--as", "sonic", "-o", "a.json"), 0);
    assert_contains(read_file("err"), "marking.algorithm is left out");
}

TEST(a_faulty_one_gives_an_error_that_names_the_fault)
{
    write_file("a.yaml", ONE_FLOW "cc: {algorithm: steady}\n");
    assert_refused("steady set a rate that is not a number", "run", "a.yaml", "--plugin",
                   plugin("nan", STEADY, "-DFACTOR=NAN"));
    assert_refused("built for ABI version 99", "run", "a.yaml", "--plugin",
                   plugin("abi", "const RocesimPlugin rocesim_plugin = {99};", "-O1"));
    assert_refused("does not define the symbol rocesim_plugin", "run", "a.yaml", "--plugin",
                   plugin("empty", "int other;", "-O1"));
    assert_refused("undefined symbol: absent", "run", "a.yaml", "--plugin",
                   plugin("lacking", "double absent(void);\n" STEADY, "-DFACTOR=absent()"));
    assert_refused("cannot load the plug-in", "run", "a.yaml", "--plugin", "a.yaml");
    assert_refused("named steady already", "run", "a.yaml", "--plugin", "nan.so", "--plugin",
                   plugin("steady", STEADY, "-DFACTOR=1"));
}

/* Rank 0 has one worker, so the other ranks, in a folder with no files, take most of the runs. */
TEST(other_ranks_need_neither_the_plugin_nor_the_tables)
{
    plugin("steady", STEADY, "-DFACTOR=1");
    write_file("f.csv", "from,to,size_bytes\n0,1,200000000\n");
    write_file(
        "a.yaml",
        "topology: {kind: star, servers: 2}\ncc: {algorithm: steady}\nflows: [{file: f.csv}]\n");
    const char *study =
        "compare a.yaml --plugin steady.so --vary cc.share=25%,50% --seeds 10 --json";
    int status = mpirun_ranks(1, textf("%s : -n 2 -wdir / \"$ROCESIM\" %s", study, study));
    assert_contains(read_file("err"), HAS_MPI ? "" : "built without MPI");
    if (!HAS_MPI)
        return;
    assert_int_equal(status, 0);
    assert_null(strstr(read_file("err"), "takes no runs"));
    assert_int_equal(printed_number("points.1.outcomes.completed"), 10);
    assert_near(printed_number("points.1.ratio"), 0.5, 0.001);
    assert_int_equal(mpirun("compare a.yaml --plugin absent.so"), 2);
    assert_contains(read_file("err"), "cannot read the plug-in absent.so");
}

TEST(powertcp_divides_its_window_by_the_power)
{
    Plugins *plugins = arena_array(scratch_arena(), Plugins, 1);
    scratch_defer((void (*)(void *))plugins_free, plugins);
    require(plugins_load(plugins, compile(textf("%s/examples/powertcp.c", root), "powertcp", "-O2"),
                         &(Error){0}));
    AlgorithmSettings settings = {algorithm_find(plugins, CONGESTION_CONTROL, "powertcp"),
                                  {0.9, 100}};
    ScriptedSender *tcp = scripted_sender_of(&settings, 100 * GBPS);
    ack_at(tcp, 10, .acked_packets = 1, .sent_packets = 100, ONE_HOP(0, 0, 0));
    assert_window(tcp, 125000);
    /* Twice the link's rate arrives, and it holds twice the product: a power of 4. */
    ack_at(tcp, 20, .acked_packets = 2, .sent_packets = 101, ONE_HOP(10, 125000, 125000));
    double window = 0.9 * (125000.0 / 4 + 1250) + 0.1 * 125000;
    assert_window(tcp, window);
    assert_rate(tcp, window / 1250);
    /* The queue stands, which is a power of 2, for half a round trip. */
    ack_at(tcp, 25, .acked_packets = 3, .sent_packets = 101, ONE_HOP(15, 187500, 125000));
    assert_window(tcp, 0.9 * (window / 3 + 1250) + 0.1 * window);
}

RUN_TESTS(CASE(its_parameters_are_keys_and_the_run_records_its_build),
          CASE(a_study_reuses_only_the_results_of_the_same_build),
          CASE(a_load_balancer_and_a_marking_rule_plug_in_too),
          CASE(a_faulty_one_gives_an_error_that_names_the_fault),
          CASE(other_ranks_need_neither_the_plugin_nor_the_tables),
          CASE(powertcp_divides_its_window_by_the_power))
