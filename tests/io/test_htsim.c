/* Tests of the import of htsim's files, and of the triggers that they may have. */
#include "support/program.h"
#include "support/trial.h"

/* Two pods of two leaves, with two hosts on each. */
#define TOPO                                                                                       \
    "# three tiers\nNodes 8\nTiers 3\nPodsize 4\n\n"                                               \
    "Tier 0\nDownlink_speed_Gbps 100\nRadix_Down 2\nRadix_Up 2\nDownlink_Latency_ns "              \
    "1000\nSwitch_Latency_ns 0\n\n"                                                                \
    "Tier 1\nDownlink_speed_Gbps 100\nRadix_Down 2\nRadix_Up 2\nDownlink_Latency_ns 2000\n\n"      \
    "Tier 2\nDownlink_speed_Gbps 100\nRadix_Down 2\nDownlink_Latency_ns 3000\nSwitch_Latency_ns "  \
    "500\n"

/* A full frame and its ACK take 0.33712 us on a link, and two hosts of a leaf are 4 us apart and
 * back. */
#define ONE_PACKET (4 + 2 * 0.33712)

static const Trial *imported(const char *traffic)
{
    write_file("f.topo", TOPO);
    assert_int_equal(
        rocesim("import", (char *)write_file("t.cm", traffic), "f.topo", "-o", "a.yaml"), 0);
    return simulate("extends: a.yaml\n");
}

#define assert_start(trial, flow, microseconds)                                                    \
    assert_near(1e6 * seconds_of((trial)->sim->results.flows.items[flow].start), microseconds, 1e-6)

TEST(each_tier_has_its_own_delays)
{
    const Trial *trial = imported("Nodes 8\r\nConnections 2\r\n0->1 id 1 start 0 size 4086\r\n2->7 "
                                  "id 2 start 100.5 size 4086 prio 3\r\n");
    assert_int_equal(trial_metric(trial, "fabric.switches"), 4 + 4 + 4);
    assert_int_equal(trial->sim->results.flows.items[0].fct, llround(ONE_PACKET * 1e6));
    assert_int_equal(trial->sim->results.flows.items[1].fct,
                     llround((2 * 12.5 + 6 * 0.33712) * 1e6));
    assert_start(trial, 1, 100);
    assert_contains(read_file("err"), "t.cm:4: starts are cut to whole microseconds");
    /* That round trip is 81.4 frames. */
    assert_int_equal(trial->sim->topology.fabric.ports[8].settings->sw.queue_limit, 82 * 4150);
}

TEST(triggers_start_flows_at_once_after_a_count_or_in_turn)
{
    const Trial *trial =
        imported("Nodes 8\nConnections 7\nTriggers 3\n"
                 "0->1 id 1 start 0 size 4086 send_done_trigger 1 recv_done_trigger 2\n"
                 "0->1 id 2 trigger 1 size 4086 recv_done_trigger 2\n"
                 "1->0 id 3 trigger 2 size 4086\n"
                 "2->3 id 4 start 50 size 4086 send_done_trigger 3\n"
                 "2->3 id 5 start 70 size 4086 send_done_trigger 3\n"
                 "2->3 id 6 trigger 3 size 4086\n"
                 "4->5 id 7 trigger 3 size 4086\n"
                 "trigger id 1 oneshot\ntrigger id 2 barrier count 2\ntrigger id 3 multishot\n");
    assert_start(trial, 1, ONE_PACKET);
    assert_start(trial, 2, ONE_PACKET + 2 + 2 * 0.332);
    assert_start(trial, 5, 50 + ONE_PACKET);
    /* Another host hears after the least delay of a link, with its shortest frame. */
    assert_start(trial, 6, 70 + ONE_PACKET + 1.00512);
    assert_string_equal(trial_string(trial, "outcome"), "completed");
    assert_true(json_equal(trial->summary, simulate_threaded(3, "extends: a.yaml\n")->summary));
    assert_true(
        json_equal(trial->summary, simulate_on(scratch_oracle(), "extends: a.yaml\n")->summary));
    assert_string_equal(
        simulate("extends: a.yaml\nstop: 60us\n")->sim->results.flows.items[6].state,
        "not-started");
}

TEST(a_failed_link_is_left_out)
{
    const Trial *trial = imported("Nodes 8\nConnections 1\nFailures 1\n0->7 start 0 size "
                                  "1000000\nfailure switch_type AGG switch_id 1 link_id 0\n");
    assert_int_equal(trial->sim->topology.fabric.port_count, 2 * (3 * 8 - 1));
    assert_string_equal(trial_string(trial, "outcome"), "completed");
}

TEST(mistakes_are_named_by_file_and_line)
{
    static const char *const cases[][2] = {
        {"Nodes 9\nConnections 0\n", "t.cm:1: it is for 9 nodes, and the topology has 8"},
        {"Connections 2\n0->1 start 0 size 5\n", "Connections 2, and there are 1"},
        {"Connections 1\n0->8 start 0 size 5\n",
         "t.cm:2: '0->8' needs two different nodes from 0 to 7"},
        {"Connections 1\n0 -> 1 start 0 size 5\n", "t.cm:2: '0' is not two nodes"},
        {"Connections 1\n0->1 size 5\n", "either a start or a trigger"},
        {"Connections 1\n0->1 start 0 size\n", "t.cm:2: size lacks a value"},
        {"Connections 1\n0->1 trigger 4 size 5\n", "t.cm:2: trigger 4 is not declared"},
        {"Connections 1\nTriggers 1\n0->1 trigger 4 size 5 send_done_trigger 4\ntrigger id 4 "
         "oneshot\n",
         "from gpu0 to gpu1 could never start"},
    };
    write_file("f.topo", TOPO);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][1], "import", (char *)write_file("t.cm", cases[i][0]), "f.topo");
    assert_refused("give the .topo file too", "import", "t.cm");
    assert_refused("f.topo:24: Radix_Down is given twice", "import",
                   (char *)write_file("f.topo", TOPO "Radix_Down 3\n"));
}

RUN_TESTS(CASE(each_tier_has_its_own_delays),
          CASE(triggers_start_flows_at_once_after_a_count_or_in_turn),
          CASE(a_failed_link_is_left_out), CASE(mistakes_are_named_by_file_and_line))
