/* Tests of importing ns-3 experiments, and of exporting runs in ns-3's output formats. */
#include "support/program.h"

#include <sys/stat.h>

/* Switch 0 is first, so hosts 1 to 3 and 300 are not gpu1 to gpu3 and gpu300. */
#define TOPOLOGY                                                                                   \
    "301 1 4\n0\n0 1 100Gbps 0.001ms 0\n0 2 100Gbps 1000ns 0\n3 0 100Gbps 1us 0\n300 0 25Gbps "    \
    "1us 0\n"
#define FLOWS "3\n1 300 3 100 5000 2.0\n1 300 3 200 1000 2.001\n2 3 4 100 2500 2.002\n"
#define FILES                                                                                      \
    "TOPOLOGY_FILE topology.txt\nFLOW_FILE flow.txt\nRP_TIMER 300\nRATE_AI 5Mb/s\nRATE_HAI "       \
    "50Mb/s\n"
#define MAPS                                                                                       \
    "KMIN_MAP 2 25000000000 100 100000000000 400\nKMAX_MAP 2 25000000000 400 100000000000 1600\n"  \
    "PMAX_MAP 2 25000000000 0.2 100000000000 0.2\n"

static void write_experiment(const char *more_config, const char *topology, const char *flows)
{
    write_file("config.txt", textf(FILES MAPS "%s", more_config));
    write_file("topology.txt", topology);
    write_file("flow.txt", flows);
}

static const char *exported(char *format)
{
    assert_int_equal(rocesim("run", "config.txt", "-o", "run.h5"), 0);
    assert_int_equal(rocesim("export", "run.h5", "--as", format), 0);
    return read_file("out");
}

static const char *import_error(const char *more_config, const char *topology, const char *flows)
{
    write_experiment(more_config, topology, flows);
    assert_int_equal(rocesim("import", "config.txt", "-o", "new.yaml"), 2);
    return read_file("err");
}

/* 1048 B take 83.84 ns at 100G and 335.36 ns at 25G, and an ACK takes 4.8 ns and 19.2 ns. ns-3's
 * ideal FCT counts one payload on each hop, and the flow's wire bytes once more. */
TEST(flow_times_are_exported_with_ns3s_ids)
{
    write_experiment("", TOPOLOGY, FLOWS);
    assert_string_equal(exported("ns3-fct"),
                        "0b000101 0b012c01 10000 100 5000 2000000000 5785 6076\n"
                        "0b000101 0b012c01 10001 200 1000 2001000000 4443 4735\n"
                        "0b000201 0b000301 10000 100 2500 2002000000 4305 4371\n");
}

TEST(pauses_are_exported_where_they_arrive)
{
    write_experiment("ENABLE_QCN 0\nHAS_WIN 0\nBUFFER_SIZE 1\n", TOPOLOGY,
                     "1\n3 300 3 100 400000 2\n");
    const char *lines = exported("ns3-pfc");
    assert_contains(lines, " 3 0 1 1\n");
    assert_contains(lines, " 3 0 1 0\n");
    assert_int_equal(strncmp(lines, "20000", 5), 0);
}

TEST(an_import_runs_as_its_config_does)
{
    write_experiment("VAR_WIN 1\nGLOBAL_T 0\nERROR_RATE_PER_LINK 0.01\nL2_ACK_INTERVAL 1\n",
                     TOPOLOGY, "2\n1 300 3 100 900000 2\n2 300 3 100 900000 2\n");
    const char *direct = exported("ports");
    assert_int_equal(rocesim("import", "config.txt", "-o", "new.yaml"), 0);
    static const char *const parts[] = {"window_bdp: path",
                                        "window_follows_rate: true",
                                        "link_loss: 0.01",
                                        "ack_every: 1\n",
                                        "kmin: 100KB",
                                        "{a: gpu299, b: sw0, rate: 25Gbps}",
                                        "{name: gpu299, id: 300}",
                                        "hyper_step: 50Mbps"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(read_file("new.yaml"), parts[i]);
    assert_int_equal(rocesim("run", "new.yaml", "-o", "run.h5"), 0);
    assert_int_equal(rocesim("export", "run.h5", "--as", "ports"), 0);
    assert_string_equal(read_file("out"), direct);
}

TEST(skipped_input_is_reported_once)
{
    write_experiment("U_TARGET 0.95\nU_TARGET 0.9\nMY_OWN_KEY 1 2\n",
                     TOPOLOGY "1 2 1Gbps 1us 0\n\nsome prose\n", FLOWS "x\n");
    assert_int_equal(rocesim("run", "config.txt", "-o", "run.h5"), 0);
    const char *warnings = read_file("err");
    assert_contains(warnings, "no effect here: U_TARGET. ");
    assert_contains(warnings, "MY_OWN_KEY");
    assert_contains(warnings, "topology.txt:7: skipped 2 more lines after the 4 links");
    assert_contains(warnings, "flow.txt:5: skipped 1 more line after the 3 flows");
}

TEST(an_unknown_key_is_ignored_whatever_its_values)
{
    write_experiment("BUFER_SIZE 4\nNO_VALUE\nRATE_BOUND 0 OWN_PAIR 1 2\nOWN_MAP 2\n 10 1\n 20 2\n"
                     "OWN_FLAG 1 VAR_WIN 1\nU_TARGET\nPINT_PROB 1 2\nGLOBAL_T=0\nMIN_RATE 7Mb/s\n",
                     TOPOLOGY, FLOWS);
    assert_int_equal(rocesim("import", "config.txt"), 0);
    const char *warnings = read_file("err"), *yaml = read_file("out");
    assert_contains(
        warnings,
        "config.txt:9: BUFER_SIZE is not a known key, and is ignored; did you mean BUFFER_SIZE?");
    assert_contains(warnings, "config.txt:10: NO_VALUE is not a known key, and is ignored\n");
    assert_contains(warnings, "config.txt:11: OWN_PAIR is not a known key");
    assert_contains(warnings, "config.txt:12: OWN_MAP is not a known key");
    assert_null(strstr(warnings, "config.txt:13"));
    assert_contains(warnings,
                    "GLOBAL_T=0 is not a known key, and is ignored; did you mean GLOBAL_T?");
    static const char *const parts[] = {"buffer: 16MiB", "pacing: none", "window_bdp: largest",
                                        "window_follows_rate: true", "min_rate: 7Mbps"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(yaml, parts[i]);
}

TEST(absent_keys_have_ns3s_defaults)
{
    write_experiment("", TOPOLOGY, FLOWS);
    assert_int_equal(rocesim("import", "config.txt"), 0);
    static const char *const parts[] = {
        "  g: 0\n",      "alpha_period: 55us",  "cut_period: 4us", "fast_recovery_steps: 5",
        "stop: 3.01s",   "clamp_target: false", "payload: 1000B",  "min_rate: 100Mbps",
        "buffer: 16MiB", "window_bdp: largest", "ack_queue: data", "window_follows_rate: false",
        "pacing: fixed"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(read_file("out"), parts[i]);
    assert_contains(read_file("err"), "EWMA_GAIN is missing, so cc.g is 0");
    write_file("own.yaml", "extends: ns3-hpcc\ntopology: {kind: star, servers: 2}\n"
                           "flows: [{from: 0, to: 1, size: 1KB}]\n");
    assert_int_equal(rocesim("run", "own.yaml", "-o", "own.h5"), 0);
    assert_int_equal(rocesim("export", "own.h5", "--as", "scenario"), 0);
    assert_contains(read_file("out"), "  g: 1/16\n");
}

/* A chunk of 4000 B is four payloads. */
TEST(an_ack_interval_holds_only_at_a_flows_start)
{
    write_experiment("L2_ACK_INTERVAL 16000\nL2_CHUNK_SIZE 4000\n", TOPOLOGY, FLOWS);
    assert_int_equal(rocesim("import", "config.txt"), 0);
    assert_contains(read_file("out"), "ack_every: 1\n");
    assert_contains(read_file("err"), "first 16000 bytes; to keep to them throughout, add --set "
                                      "nic.ack_every=4\n");
}

TEST(a_file_of_another_format_is_told_which_are_read)
{
    write_experiment("", TOPOLOGY, FLOWS);
    write_file("scenario.yaml", "topology: {kind: star, servers: 2}\n");
    write_file("empty.txt", "");
    assert_int_equal(rocesim("run", "config.txt", "-o", "run.h5"), 0);
    static char *const names[] = {"topology.txt", "scenario.yaml", "empty.txt", "run.h5"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_refused("the config of an experiment for HPCC's ns-3", "import", names[i]);
}

TEST(files_are_found_from_the_folder_above_the_config)
{
    require(mkdir("a", 0700) == 0 && mkdir("a/mix", 0700) == 0);
    write_file("a/mix/config.txt",
               "\xef\xbb\xbftopology_file mix/t.txt\r\nFLOW_FILE f.txt # beside it\r\n" MAPS);
    write_file("a/mix/t.txt", TOPOLOGY);
    write_file("a/mix/f.txt", FLOWS);
    assert_int_equal(rocesim("run", "a/mix/config.txt", "-o", "run.h5"), 0);
    assert_contains(read_file("err"), "RP_TIMER is missing");
}

TEST(another_algorithm_is_refused_unless_it_is_overridden)
{
    assert_contains(import_error("CC_MODE 10\n", TOPOLOGY, FLOWS),
                    "config.txt:9:1: CC_MODE 10 is HPCC-PINT");
    assert_int_equal(rocesim("run", "config.txt"), 2);
    assert_int_equal(rocesim("import", "config.txt", "--set", "cc.algorithm=dcqcn-paper", "--set",
                             "pfc.headroom=auto", "-o", "new.yaml"),
                     0);
    assert_int_equal(rocesim("run", "new.yaml", "-o", "run.h5"), 0);
}

TEST(mistakes_are_named_with_their_line)
{
    static const char *const cases[][4] = {
        {"L2_BACK_TO_ZERO 1\n", TOPOLOGY, FLOWS, "config.txt:9: L2_BACK_TO_ZERO 1 is not modelled"},
        {"BUFFER_SIZE 4 8\n", TOPOLOGY, FLOWS, "config.txt:9: '8' is one value too many"},
        {"RP_TIMER 5\n", TOPOLOGY, FLOWS, "config.txt:9: RP_TIMER is on line 3 too"},
        {"HAS_WIN\nVAR_WIN 1\n", TOPOLOGY, FLOWS, "config.txt:9: HAS_WIN lacks a value"},
        {"EWMA_GAIN 3\n", TOPOLOGY, FLOWS, "config.txt:9:1: cc.g"},
        {"", "3 1 2\n0\n0 1 40Gbps 1us 0\n0 2 40Gbps 1us 0\n", "1\n1 2 3 100 1 2\n",
         "KMIN_MAP has no value for the links of 40000000000"},
        {"", "3 1 2\n0\n0 1 100Gbps 1us 0\n", FLOWS,
         "topology.txt:3: the file ends here, before link 2 of 2"},
        {"", "3 1 2\n0\n0 1 100Gbps 1us\n0 2 100Gbps 1us 0\n", FLOWS,
         "topology.txt:3: this is not link 1 of 2"},
        {"", "3 1 2\n0\n0 1 100Gbps 1us 0\n0 3 100Gbps 1us 0\n", FLOWS,
         "topology.txt:4: there is no node 3"},
        {"", TOPOLOGY, "2\n1 2 3 100 1 2\n1 2 3 100", "flow.txt:3: this is not flow 2 of 2"},
        {"", TOPOLOGY, "1\n1 0 3 100 1 2\n", "flow.txt:2: node 0 is a switch"},
        {"", TOPOLOGY, "1\n1 7 3 100 1 2\n", "flow.txt:2: node 7 has no link"},
        {"", TOPOLOGY, "1\n1 2 8 100 1 2\n", "flow.txt:2: the priority"},
        {"", TOPOLOGY, "1\n1 2 3 100 250.000 2\n", "flow.txt:2: the point in 250.000"},
        {"", TOPOLOGY, "1\n1 2 3 100 250,000 2\n", "flow.txt:2: the size: '250,000' has a comma"},
        {"", TOPOLOGY, "1\n#N/A 2 3 100 900 2\n1 2 3 100 900 2\n",
         "flow.txt:2: a node's id: '#N/A'"},
        {"", TOPOLOGY, "1\n1;2;3;100;900;2\n",
         "flow.txt:2: the fields of flow 1 of 1 are separated by ';'"},
        {"", TOPOLOGY, "\"1\"\n", "flow.txt:1: the count of flows: \"1\" is in quotes"},
        {"", "3,1,2\n0\n", FLOWS, "topology.txt:1: this is not the line of counts"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(import_error(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
    struct stat status;
    assert_int_not_equal(stat("new.yaml", &status), 0);
    write_experiment("", TOPOLOGY, FLOWS);
    assert_int_equal(rocesim("import", "config.txt", "-o", "flow.txt"), 2);
    assert_string_equal(read_file("flow.txt"), FLOWS);
}

RUN_TESTS(CASE(flow_times_are_exported_with_ns3s_ids), CASE(pauses_are_exported_where_they_arrive),
          CASE(an_import_runs_as_its_config_does), CASE(skipped_input_is_reported_once),
          CASE(an_unknown_key_is_ignored_whatever_its_values), CASE(absent_keys_have_ns3s_defaults),
          CASE(an_ack_interval_holds_only_at_a_flows_start),
          CASE(a_file_of_another_format_is_told_which_are_read),
          CASE(files_are_found_from_the_folder_above_the_config),
          CASE(another_algorithm_is_refused_unless_it_is_overridden),
          CASE(mistakes_are_named_with_their_line))
