#include "support/random_scenario.h"

#include "support/maker.h"

#include <stdlib.h>

static void add_custom_links(Maker *maker)
{
    int switches = between(maker, 1, 4);
    add(maker, "kind: custom, links: [");
    for (int i = 0; i < maker->gpus + switches; i++) {
        bool is_gpu = i < maker->gpus;
        int own = is_gpu ? i : i - maker->gpus + 1,
            other = between(maker, 0, is_gpu ? switches : own - 1);
        add(maker, textf("{a: %s%d, b: s%d, rate: <25G|56G|100G|400G>, delay: <0s|30ns|1us|9us>, "
                         "count: <1|1|1|2>}, ",
                         is_gpu ? "gpu" : "s", own, other));
    }
    add(maker, "]");
}

static void add_topology(Maker *maker)
{
    int servers = between(maker, 2, 8), per_server = between(maker, 1, 3),
        kind = between(maker, 0, 5);
    maker->gpus = servers * per_server;
    maker->rails_apart = kind == 3;
    maker->may_deadlock = kind == 4;
    maker->shares_nics = kind < 5 && per_server > 1 && between(maker, 0, 3) == 0;
    add(maker, textf("topology: {servers: %d, gpus_per_server: %d, link_rate: <25G|56G|100G|400G>, "
                     "link_delay: <0s|25ns|500ns|3us>, overlay: <none|none|vxlan>, ",
                     servers, per_server));
    static const char *const shapes[] = {
        "kind: star",
        "kind: <leaf-spine|rail>, leaf_downlinks: <2|3|4>, oversubscription: <1:1|2:1|4:1>, "
        "uplink_rate: <40G|100G|400G><||, spines: 1>",
        "kind: <leaf-spine|rail>, leaf_downlinks: 2, tiers: 3, leaves_per_pod: <1|2|3>, "
        "core_oversubscription: <1:1|2:1>",
        "kind: rail-only<|, leaf_downlinks: 2>",
        "kind: ring, switches: <2|3|5|6>",
    };
    if (kind < 5)
        add(maker, shapes[kind]);
    else
        add_custom_links(maker);
    add(maker, "}\n");
}

static void add_flows(Maker *maker)
{
    int to = between(maker, 0, maker->gpus - 2);
    add(maker, textf("flows:\n- {from: %d-%d, to: %d, <size: 1B|size: 4097B|size: 150KB|size: "
                     "400KB|duration: 30us>, "
                     "priority: <0|3|3|4><||, rate: 9G>, transport: <roce|roce|tcp>}\n",
                     to + 1, maker->gpus - 1, to));
    add(maker, "<|- {pattern: permutation, size: 200KB, start: 10us}\n>"
               "<|- {pattern: poisson, load: 40%, duration: 20us, sizes: [[0, 0], [1KB, 0.5], "
               "[60KB, 1]], priority: 4}\n>");
}

static void add_job(Maker *maker)
{
    add(maker, "jobs:\n- {placement: <packed|striped|random>, queue_pairs: <1|1|3>, iterations: "
               "<1|3>, priority: <3|3|4>, ");
    /* Only rings and PXN keep to the rails, and PXN needs NVLink. */
    const char *collective =
        maker->rails_apart
            ? "<all-reduce|all-gather|reduce-scatter>"
            : "<all-reduce|all-gather|reduce-scatter|all-to-all|send-recv|all-reduce, algorithm: "
              "tree|all-reduce, algorithm: hierarchical|all-reduce, algorithm: halving-doubling>";
    const char *step = textf(
        "collective: %s, size: <5B|100003B|1MB>, channels: <auto|auto|1|3>, compute: <0s|40us>",
        collective);
    if (between(maker, 0, 3))
        add(maker, textf("%s}\n", step));
    else
        add(maker,
            textf("steps: [{%s, overlap: <true|false>, repeat: <1|2>}, {%s}]}\n", step, step));
}

RandomScenario random_scenario(int seed)
{
    Maker maker = {.rng = random_stream(seed, RANDOM_FLOWS, 0), .yaml = textf("seed: %d\n", seed)};
    add_topology(&maker);
    add(&maker, "routing: <ecmp|ecmp|spray|adaptive|flowlet>\ncredits: {<||||enabled: "
                "true|enabled: true, buffer: 9KB>}\n"
                "tcp: {min_rto: <100us|2ms>, retries: 255}\n"
                "switch: {latency: <0s|500ns|2us>, <queue_alpha: 0.005|queue_limit: "
                "40KB|queue_limit: 9KB>}\n"
                "nic: {mtu: <1500|9000|9000>, latency: <0s|700ns>, ack_every: <1|3|8>, window: "
                "<none|none|20KB>,\n"
                "      ack_timeout: <150us|2ms>, retries: 255, cnp_delay: <0s|5us>}\n"
                "pfc: {priorities: <[]|[3]|[3, 4]|[0, 3, 4, 6]>, <alpha: 0.002|alpha: 1|xoff: "
                "30KB|xoff: 9KB, xon: 0>}\n"
                "ecn: {enabled: <true|true|false>, kmin: <0|20KB>, kmax: <20KB|90KB>, pmax: 0.3, "
                "mark_at: <dequeue|enqueue>}\n"
                "cc: {algorithm: <dcqcn|dcqcn-paper|none>, min_rate: <100Mbps|2G>}\n"
                "qos: {<|strict: [4]|weights: {3: 70, 4: 30}>}\n");
    add(&maker, textf("server: {nics: %s<||||, pcie: 5GB/s|, nic_locality: remote|, nvlink: none, "
                      "pcie: 20GB/s>}\n",
                      maker.shares_nics ? "<1|2>" : "auto"));
    int traffic = maker.rails_apart || maker.shares_nics ? 1 : between(&maker, 1, 3);
    if (traffic & 1)
        add_job(&maker);
    if (traffic & 2)
        add_flows(&maker);
    gsl_rng_free(maker.rng);
    return (RandomScenario){maker.yaml, maker.may_deadlock};
}

int seeds_to_try(int usual)
{
    const char *wanted = getenv("ROCESIM_TEST_SEEDS");
    return wanted ? (int)strtol(wanted, NULL, 10) : usual;
}
