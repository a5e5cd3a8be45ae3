/* The cases for prices, planes, storage, names and shared clusters. They start from round.yaml,
 * which key_cases.c describes. */
#include "support/key_cases.h"

#include "core/base/units.h"

#define OVER(links) (2.11 * (links) + 9.9)
#define FCT "flows.0.fct_max_s"
#define COST "fabric.cost"
#define DELIVERED "totals.network_bytes"

// clang-format off
#define TOPOLOGY(keys) "extends: round.yaml\ntopology: {" keys "}\n"
#define FLOW(from, to) "flows: [{from: " #from ", to: " #to ", size: 100KB}]\n"
/* Eight GPUs, four leaves and two spines: 8 links to hosts, and 8 between switches. */
#define LEAVES TOPOLOGY("kind: leaf-spine, servers: 8, leaf_downlinks: 2")
#define CLOS LEAVES FLOW(0, 2)
#define PRICED CLOS "prices: {switch: 0, optic: 0, nic: 0, gpu: 0}\n"
#define CHAIN TOPOLOGY("kind: custom, links: [{a: gpu0, b: x}, {a: x, b: y}, {a: y, b: gpu1}]") FLOW(0, 1)
/* A ring all-gather of 120 KB among n ranks sends 120 KB over n - 1 hops. */
#define GATHER "jobs: [{name: a, collective: all-gather, size: 120KB}]\n"

const KeyCase purchase_key_cases[] = {
    {"topology.storage_nodes=3", CLOS, "fabric.leaves", IS(4), IS(4 + 2)},
    /* Packets leave two at a time, so the last leaves after 4.9 us and not 9.9. */
    {"topology.planes=2", CLOS, FCT, IS(OVER(4)), IS(OVER(4) - 5)},
    /* Two of the four links take 2 us each way, and not 1. */
    {"topology.uplink_cable=400m", CLOS, FCT, IS(OVER(4)), IS(OVER(4) + 4)},
    {"topology.links.1.cable=400m", CHAIN, FCT, IS(OVER(3)), IS(OVER(3) + 2)},
    {"topology.gpu_names=[first, second]", CHAIN, "/flows.0.to_node", SAYS("gpu1"), SAYS("second"), .keeps_digest = true},
    {"topology.storage_names=[disk]", CHAIN, "fabric.switches", IS(3), IS(2), {"topology.links=[{a: gpu0, b: x}, {a: x, b: y}, {a: y, b: gpu1}, {a: y, b: disk}]"}},
#define THROTTLED TOPOLOGY("kind: custom, links: [{a: gpu0, b: x}, {a: x, b: y, rate: 10G}, {a: y, b: gpu1}]") \
    "flows: [{from: 0, to: 1, size: 10MB}]\necn: {kmin: 1KB, kmax: 2KB}\ncc: {min_rate: 1Gbps, increase_period: 10ms}\n"
    {"topology.links.1.a_port=Eth7", THROTTLED, "findings.0.text", SAYS("from x to y"), SAYS("from x Eth7 to y"), .keeps_digest = true},
    {"topology.links.1.b_port=Eth7", THROTTLED, "findings.0.text", SAYS("from x to y, "), SAYS("from x to y Eth7"), .keeps_digest = true},
    {"server.nvlink_domain=4", LEAVES GATHER, DELIVERED, IS(7 * 120e3), IS(7 * 120e3 / 4)},

    {"prices.switch=10", PRICED, COST, IS(0), IS(6 * 10), .keeps_digest = true},
    {"prices.optic={100G: 3, 400G: 9}", PRICED, COST, IS(0), IS(32 * 3), .keeps_digest = true},
    {"prices.nic=5", PRICED, COST, IS(0), IS(8 * 5), .keeps_digest = true},
    {"prices.gpu={h100: 7}", PRICED, "fabric.gpu_cost", IS(0), IS(8 * 7), .keeps_digest = true},
#define SHORT_AND_LONG "topology={cable: 3m, uplink_cable: 5m}"
    {"prices.copper=1.5", PRICED, COST, IS(32), IS(8 * 1.5 + 16), {SHORT_AND_LONG, "prices.optic=1"}, .keeps_digest = true},
    {"prices.copper_reach=5m", PRICED, COST, IS(8 * 2), IS(16 * 2), {SHORT_AND_LONG, "prices.copper=2"}, .keeps_digest = true},
    {"switch.name=big", PRICED, COST, IS(6), IS(12), {"prices.switch={generic: 1, big: 2}"}, .keeps_digest = true},
    {"nic.name=big", PRICED, COST, IS(8), IS(16), {"prices.nic={100G: 1, big: 2}"}, .keeps_digest = true},

    {"jobs.0.servers=3", LEAVES GATHER, DELIVERED, IS(7 * 120e3), IS(2 * 120e3)},
    {"only_job=a", LEAVES GATHER FLOW(0, 2), DELIVERED, IS(7 * 120e3 + 100e3), IS(7 * 120e3)},
    /* Each packet takes 1 us on an uplink, and an ACK 0.1 us. */
    {"faults.0.fraction=100%", CLOS "faults: [{kind: slow-link, rate: 10G, fraction: 0%}]\n", FCT, IS(OVER(4)), IS(OVER(4) + 2 * 0.99 + 99 * 0.9)},
};
// clang-format on

const size_t purchase_key_case_count = COUNT_OF(purchase_key_cases);
