/* The cases for transports, and for settings of one host, job, flow, port or priority. They start
 * from round.yaml, which key_cases.c describes. An algorithm's own parameters are in
 * net/test_algorithms.c. */
#include "support/key_cases.h"

#include "core/base/units.h"

#define FRAME 1250
#define MARKS "totals.ecn_marks"
#define PEAK "totals.peak_queue_bytes"

// clang-format off
/* The whole flow of 40 packets reaches the switch before the second leaves it. A round trip is 4 us of
 * cable, 0.11 us on gpu0's link and 11 us on gpu1's. Thresholds scale to the first NIC, which is gpu0 at
 * 100G, so the bandwidth-delay product is 15.11 us or 152 whole frames. */
#define BURST "extends: round.yaml\ntopology: {kind: custom, links: [{a: gpu1, b: sw0, rate: 1G}, {a: gpu0, b: sw0}]}\n" \
    "flows: [{from: 0, to: 1, size: 40KB}]\ncc: {algorithm: none}\n"
/* The 39 that queue leave 38 to 0 behind them. */
#define MARKED_OVER(frames) IS(38 - (frames))
#define STEP "ecn={kmin: 12500B, kmax: 12500B}"
#define LOSSY "pfc.enabled=false", "nic={ack_timeout: 1ms, recovery: selective}"
#define AT_ZERO "overrides=[{node: sw0, ecn: {kmin: 0B, kmax: 0B}}]"
#define CNPS "totals.cnps"
#define ONE_CNP "{algorithm: dcqcn, cnp_interval: 1s}"
#define OUTAGE "extends: round.yaml\ntopology: {kind: star, servers: 2}\nflows: [{from: 0, to: 1, size: 100KB}]\n" \
    "faults: [{kind: packet-loss, link: gpu0-sw0, probability: 100%, at: 2.05us, for: 1us}]\nnic: {ack_every: 64}\n"
#define PATHS "extends: round.yaml\ntopology: {kind: leaf-spine, servers: 4, leaf_downlinks: 2}\nrouting: entropy\nflows: [{from: 0, to: 2, size: 1MB}]\n"
#define BUSIEST "/ports.leaf0>spine0:3.tx_packets"

const KeyCase transport_key_cases[] = {
    {"switch.queue_bdp=0.1", BURST, PEAK, IS(39 * FRAME), IS(16 * FRAME), {LOSSY}},
    {"switch.trim=true", BURST, "totals.trims", IS(0), BETWEEN(39 - 16, 1e4), {LOSSY, "switch.queue_bdp=0.1"}},
    {"ecn.kmin_bdp=0.1", BURST, MARKS, IS(0), BETWEEN(1, 38 - 16), {"ecn={kmin: 50KB, kmax: 50KB, pmax: 100%}"}},
    {"ecn.kmax_bdp=0.1", BURST, MARKS, IS(0), MARKED_OVER(16), {"ecn={kmin: 0B, kmax: 1MB, pmax: 0%}"}},
    /* The link is down while packets 10 to 19 of 100 arrive. Going back also sends again the 42 of a round trip. */
    {"nic.recovery=selective", OUTAGE, "totals.retransmitted_packets", BETWEEN(10 + 40, 10 + 45), IS(10)},
    {"flows.0.size_bins=[50KB]", BURST, "flows.0.slowdown_by_size.0.up_to_bytes", IS(100e3), IS(50e3), .keeps_digest = true},
    {"overrides.0.peer=gpu0", BURST, MARKS, MARKED_OVER(0), MARKED_OVER(10), {STEP, AT_ZERO}},
    {"overrides.0.port=1", BURST, MARKS, MARKED_OVER(0), MARKED_OVER(10), {STEP, AT_ZERO}},
    {"overrides.0.priority=4", BURST, MARKS, MARKED_OVER(0), MARKED_OVER(10), {STEP, AT_ZERO}},
    {"overrides.0.cc=" ONE_CNP, BURST, CNPS, IS(0), IS(1), {STEP, "overrides=[{node: gpu0, nic: {retries: 3}}]"}},
    {"flows.0.cc=" ONE_CNP, BURST, CNPS, IS(0), IS(1), {STEP}},
    {"jobs.0.cc=" ONE_CNP, BURST, CNPS, IS(0), IS(1), {STEP, "flows=[]", "jobs=[{collective: broadcast, size: 40KB}]"}},
    /* With one value, all 1000 packets take one spine, which has half the rate. */
    {"load_balancer.entropies=1", PATHS, "flows.0.fct_max_s", BETWEEN(100, 150), BETWEEN(200, 215), {"topology={uplink_rate: 50G, leaf_uplinks: 2}", "cc.algorithm=none"}},
    /* A spine at a tenth of the rate marks, so REPS leaves it. */
    {"nic.load_balancer=reps", PATHS, BUSIEST, BETWEEN(350, 650), BETWEEN(1, 300),
     {"faults=[{kind: slow-link, link: leaf0-spine0, rate: 10G}]", STEP, "cc.algorithm=none", "nic={load_balancer: oblivious, ack_every: 1}"}},
};
// clang-format on

const size_t transport_key_case_count = COUNT_OF(transport_key_cases);
