#include "support/key_cases.h"

#include "core/base/array.h"
#include "support/check.h"
#include "support/scenarios.h"

/* The cases start from settings that keep the arithmetic short. A packet carries 1000 B in a frame
 * of 1250 B, which takes 0.1 us at 100G, and an ACK takes 0.01 us. A link takes 1 us, devices add
 * nothing, and a port obeys a pause after 1 us. */
static const char round_numbers[] = "topology: {link_rate: 100Gbps, link_delay: 1us}\n"
                                    "framing: {header: 250B, ack: 125B, gap: 0B}\n"
                                    "switch: {latency: 0s}\n"
                                    "nic: {payload: 1000B, latency: 0s}\n"
                                    "pfc: {response_time: 1us}\n";
#define FRAME 1250

/* The time of a flow of 100 packets over so many links. The first packet and the last ACK cross
 * each link, in 1.1 and 1.01 us, and the other 99 packets follow 0.1 us apart. */
#define OVER(links) (2.11 * (links) + 9.9)
#define ALONE OVER(2)
#define RTT 4.22 /* of one packet over two links */

/* A count of random events may be four standard deviations from its mean. */
#define RANDOM(mean, deviation) ABOUT(mean, 4 * (deviation))

#define FCT "flows.0.fct_max_s"
#define GOODPUT "flows.0.goodput_Gbps"
#define JCT "jobs.0.jct_s"
#define DELIVERED "totals.network_bytes"
#define SPINE_BYTES "totals.spine_bytes"
#define DROPS "totals.drops"
#define MARKS "totals.ecn_marks"
#define PEAK "totals.peak_queue_bytes"
#define SENT "/ports.gpu1>sw0:3.tx_packets"
#define ACKS "/ports.gpu0>sw0:3.tx_packets"
#define LOST "/ports.sw0>gpu1:3.drops" /* of what gpu1 sent */
#define PAUSED(port) "/ports." port ":3.rx_pause_duration_s"
#define RATE_AT(us) "/permitted." #us "us"

// clang-format off
#define TOPOLOGY(keys) "extends: round.yaml\ntopology: {" keys "}\n"
#define STAR(servers) TOPOLOGY("kind: star, servers: " #servers)
#define FLOW(from, to, size) "flows: [{from: " #from ", to: " #to ", size: " #size "}]\n"
#define FAULT(keys) "faults: [{" keys "}]\n"

#define PAIR STAR(3) FLOW(1, 0, 100KB)
/* Packet k reaches the switch at 1 + 0.1 k us, so 2000 do before the run stops. */
#define STREAM STAR(3) FLOW(1, 0, 10MB) "stop: 201.05us\nmeasure: {from: 50us}\n"
#define POISSON STAR(3) "flows: [{pattern: poisson, load: 30%, sizes: 10KB, duration: 200us}]\n"
/* Four leaves of two GPUs, and two spines. */
#define LEAVES TOPOLOGY("kind: leaf-spine, servers: 8, leaf_downlinks: 2")
#define CLOS LEAVES FLOW(0, 2, 100KB)
#define RAILS TOPOLOGY("kind: rail, servers: 4, gpus_per_server: 2, leaf_downlinks: 4")
/* gpu1 sends to gpu0, whose link is slower, so a queue builds in the switch. */
#define NARROWS_TO(rate) \
    TOPOLOGY("kind: custom, links: [{a: gpu0, b: sw0, rate: " #rate "}, {a: gpu1, b: sw0}]")

/* Each row is: the setting, the scenario, the figure, its value without and with the setting, and
 * any settings that both runs have. Times are in microseconds. Work the values out from
 * docs/model.md, never from a run. A macro stands above the first row that uses it. */
const KeyCase key_cases[] = {
    {"name=other", PAIR, "name", SAYS("test"), SAYS("other"), .keeps_digest = true},
    {"description=Second", PAIR "description: First", "/scenario", SAYS("First"), SAYS("Second"), .keeps_digest = true},
    /* 100 KB in packets of 4096 B, or of 1000 B. */
    {"extends=round.yaml", "topology: {kind: star, servers: 2}\n" FLOW(1, 0, 100KB), SENT, IS(25), IS(100)},
    {"seed=2", POISSON, DIFFERS},
    /* Packet k is delivered at 2.1 + 0.1 k us. */
    {"stop=5.05us", PAIR, DELIVERED, IS(100e3), IS(29e3)},
    /* The first check, at 50 us, finds that nothing can move. */
    {"stop_when_stuck=false", PAIR FAULT("kind: nic-stall, node: gpu0") "pfc: {xoff: 20KB}\nstop: 1ms", "simulated_s", IS(50), IS(1000)},
    /* Uplinks of 50G add 0.11 us each. On one of them the packets are 0.2 us apart; on both they
     * keep their pace, except that two in a row may take the same one. */
#define HALF_RATE "topology.uplink_rate=50Gbps"
#define ONE_PATH IS(OVER(4) + 0.22 + 9.9)
#define BOTH_PATHS BETWEEN(OVER(4) + 0.22, OVER(4) + 0.42)
    {"routing=spray", CLOS, FCT, ONE_PATH, BOTH_PATHS, {HALF_RATE}},

    /* GPUs 0 and 6 are on different leaves, but on the same rail. */
    {"topology.kind=rail", RAILS FLOW(0, 6, 100KB), SPINE_BYTES, IS(100e3), IS(0), {"topology.kind=leaf-spine"}},
    {"topology.servers=5", PAIR, "fabric.gpus", IS(3), IS(5)},
    {"topology.gpus_per_server=2", PAIR, "fabric.gpus", IS(3), IS(6)},
    /* A round trip crosses four links, and the rest of its time is serialization. */
    {"topology.link_rate=200Gbps", PAIR, FCT, IS(ALONE), IS(4 + (ALONE - 4) / 2)},
    {"topology.link_delay=2us", PAIR, FCT, IS(ALONE), IS(ALONE + 4)},
    {"topology.cable=30m", PAIR, FCT, IS(ALONE), IS(ALONE - 4 + 4 * 30 * 0.005)},
    /* The deviation is the root of 2000 x 0.1 x 0.9. */
    {"topology.link_loss=10%", STREAM, LOST, IS(0), RANDOM(200, 13.4)},
    {"topology.leaf_downlinks=4", CLOS, "fabric.leaves", IS(4), IS(2)},
    /* Half of the fabric is two leaves, each with two uplinks or with one. */
    {"topology.oversubscription=2:1", CLOS, "fabric.bisection_Gbps", IS(400), IS(200)},
    {"topology.leaf_uplinks=3", CLOS, "fabric.links", IS(8 + 4 * 2), IS(8 + 4 * 3)},
    /* Two of the four links take 0.055 us less. */
    {"topology.uplink_rate=200Gbps", CLOS, FCT, IS(OVER(4)), IS(OVER(4) - 0.11)},
    {"topology.spines=1", CLOS, "fabric.spines", IS(2), IS(1)},
    /* A path between pods has six links. A two-tier topology accepts leaves_per_pod only if tiers=2
     * is set after that key. */
#define PODS "topology.tiers=3", "topology.leaves_per_pod=2"
    {"topology.tiers=3", CLOS, FCT, IS(OVER(4)), IS(OVER(6)), {PODS, "topology.tiers=2", "flows.0.to=7"}},
    {"topology.leaves_per_pod=1", CLOS, FCT, IS(OVER(4)), IS(OVER(6)), {PODS}},
    {"topology.core_oversubscription=2:1", CLOS, "fabric.links", IS(8 + 8 + 8), IS(8 + 8 + 4), {PODS}},
    /* GPU 2 is two switches on from GPU 0, or one. */
    {"topology.switches=2", TOPOLOGY("kind: ring, switches: 4, servers: 4") FLOW(0, 2, 100KB), FCT, IS(OVER(4)), IS(OVER(3))},
    {"topology.overlay=vxlan", CLOS, "/ports.leaf0>spine0:3.tx_bytes", IS(100 * FRAME), IS(100 * (FRAME + 50)), {"topology.leaf_uplinks=1"}},
#define CHAIN TOPOLOGY("kind: custom, nodes: [{name: x, id: 50}], " \
    "links: [{a: gpu0, b: x}, {a: x, b: y}, {a: y, b: z}, {a: z, b: gpu1}]") FLOW(0, 1, 100KB)
    /* Either end can be moved so that the path skips y. */
    {"topology.links.2.a=x", CHAIN, FCT, IS(OVER(4)), IS(OVER(3))},
    {"topology.links.1.b=z", CHAIN, FCT, IS(OVER(4)), IS(OVER(3))},
    /* Each packet takes 0.1 us more on that link, and the ACK 0.01 us. */
    {"topology.links.1.rate=50Gbps", CHAIN, FCT, IS(OVER(4)), IS(OVER(4) + 10.01)},
    {"topology.links.1.delay=3us", CHAIN, FCT, IS(OVER(4)), IS(OVER(4) + 2 * 2)},
    /* 2000 packets cross the first link, as in STREAM. */
    {"topology.links.0.loss=10%", CHAIN "stop: 201.05us", "/ports.x>gpu0:3.drops", IS(0), RANDOM(200, 13.4), {"flows.0.size=10MB"}},
    {"topology.links.1.count=3", CHAIN, "fabric.links", IS(4), IS(6)},
    /* By default the two GPUs are 0 and 1, x is 2 and y is 3. */
    {"topology.nodes.0.name=y", CHAIN, "/nodes.y.id", IS(3), IS(50), .keeps_digest = true},
    {"topology.nodes.0.id=60", CHAIN, "/nodes.x.id", IS(50), IS(60), .keeps_digest = true},

    /* 125 B take 0.01 us. The flow's time holds 101 data frames and 2 ACKs. */
    {"framing.header=125B", PAIR, FCT, IS(ALONE), IS(ALONE - 101 * 0.01)},
    {"framing.ack=250B", PAIR, FCT, IS(ALONE), IS(ALONE + 2 * 0.01)},
    {"framing.gap=125B", PAIR, FCT, IS(ALONE), IS(ALONE + 103 * 0.01)},
    /* The data goes the long way round, through four switches. The last finds a TTL of 2, or 1. */
#define DETOUR TOPOLOGY("kind: ring, switches: 5, servers: 5") FLOW(0, 2, 100KB) \
    FAULT("kind: route, node: sw0, to: 2, via: sw4") "stop: 50us\n"
    {"framing.ttl=4", DETOUR, DROPS, IS(0), IS(100), {"framing.ttl=5"}},

    /* An automatic buffer is 40 us of 32 ports, plus each port's headroom: 3 us at 12,500 B/us,
     * three full frames and eight PFC frames. */
    {"switch.model=switch.yaml", PAIR, "/nodes.sw0.buffer_bytes", IS(16e6 + 3 * (37500 + 3 * FRAME + 8 * 64)), IS(5e6), .keeps_digest = true},
    /* gpu0 takes nothing in, so the switch fills until it pauses gpu1. Its pool is the buffer less
     * two ports' headroom. The count x meets the threshold when x = alpha (pool - x). The frame
     * that crosses it is followed by the 31 that start in a round trip and a response time,
     * 3.005 us. */
#define HELD STAR(2) FLOW(1, 0, 10MB) FAULT("kind: nic-stall, node: gpu0, for: 1ms") \
    "switch: {buffer: 1MB}\npfc: {headroom: 50KB}\necn: {enabled: false}\nstop: 200us\n"
#define SHARE(alpha, pool) ((pool) * (alpha) / (1.0 + (alpha)))
#define PAUSES_AT(bytes) ABOUT((bytes) + 32 * FRAME, FRAME)
#define HELD_PEAK PAUSES_AT(SHARE(0.125, 900e3))
    {"switch.buffer=550KB", HELD, PEAK, HELD_PEAK, PAUSES_AT(SHARE(0.125, 450e3))},
    /* Half of a leaf's links go down to the 8 GPUs. */
#define FITTED "topology.leaf_downlinks=auto", "switch={ports: 4, port_rate: 200Gbps}"
    {"switch.ports=8", CLOS, "fabric.leaves", IS(4), IS(2), {FITTED}},
    {"switch.breakout=2", CLOS, "fabric.leaves", IS(4), IS(2), {FITTED}},
    {"switch.port_rate=99Gbps", PAIR, REFUSED, .context = {"switch.port_rate=100Gbps"}},
    /* The packets are 100 ns apart, so with a shorter gap each is a flowlet of its own. */
    {"switch.flowlet_gap=90ns", CLOS, FCT, ONE_PATH, BOTH_PATHS, {HALF_RATE, "routing=flowlet", "switch.flowlet_gap=110ns"}},
    {"switch.latency=1us", PAIR, FCT, IS(ALONE), IS(ALONE + 2)},
    /* A frame may be 18 B larger than the MTU. */
    {"switch.mtu=1231", PAIR "stop: 50us", DROPS, IS(0), IS(100), {"switch.mtu=1232"}},
    /* Two senders of 1000 packets would leave 1000 in the queue. With no PFC there is no headroom,
     * and the pool is the whole buffer. */
#define OVERRUN STAR(3) FLOW(1-2, 0, 1MB) \
    "switch: {buffer: 1MB}\npfc: {headroom: 50KB}\necn: {enabled: false}\nstop: 150us\n"
#define LOSSY_PEAK ABOUT(SHARE(1, 1e6), FRAME)
    {"switch.queue_alpha=1/4", OVERRUN, PEAK, LOSSY_PEAK, ABOUT(SHARE(0.25, 1e6), FRAME), {NO_PFC}},
    {"switch.queue_limit=100KB", OVERRUN, PEAK, LOSSY_PEAK, IS(100e3), {NO_PFC}},
    {"switch.uncounted=[3]", OVERRUN, PEAK, LOSSY_PEAK, ABOUT(1000 * FRAME, FRAME), {NO_PFC}},

    /* 100 packets get an ACK for every 8, or every 4, and one at the end. */
    {"nic.model=nic.yaml", PAIR, ACKS, IS(13), IS(25)},
    {"nic.ack_every=4", PAIR, ACKS, IS(13), IS(25)},
    /* The RoCE MTU is 2048 B if that leaves 96 B to spare, and otherwise 1024 B. */
    {"nic.mtu=2143", PAIR, SENT, IS(49), IS(98), {"nic.mtu=2144"}},
    {"nic.port_rate=99Gbps", PAIR, REFUSED, .context = {"nic.port_rate=100Gbps"}},
    /* 200 frames of 750 B, at 0.06 us each. */
    {"nic.payload=500B", PAIR, FCT, IS(ALONE), IS(201 * 0.06 + 4.02)},
    {"nic.latency=1us", PAIR, FCT, IS(ALONE), IS(ALONE + 2)},
    /* gpu0 is paused for good by the time that gpu1 sends to it, so its ACKs need another queue. */
#define PAUSED_RECEIVER STAR(3) FAULT("kind: nic-stall, node: gpu2") "pfc: {xoff: 50KB}\nstop: 100us\n" \
    "flows: [{from: 1, to: 0, size: 100KB, start: 50us}, {from: 0, to: 2, size: 1MB}]\n"
    {"nic.ack_queue=cnp", PAUSED_RECEIVER, "flows.0.finished", IS(0), IS(1)},
    /* A flow in priority 4 shares its port with three in priority 3. With a share s, its packets
     * take 10 / s us to leave. The margin is two rounds of turns: it has one before the others have
     * joined, and need not wait for theirs in the last. */
#define TWO_CLASSES STAR(2) "flows: [{from: 1, to: 0, size: 100KB, priority: 4}, " \
    "{from: 1, to: 0, size: 100KB, count: 3}]\n"
#define WITH_SHARE(s) ABOUT(ALONE - 10 + 10.0 / (s), 0.8)
    {"nic.arbitration=queue-pair", TWO_CLASSES, FCT, WITH_SHARE(0.5), WITH_SHARE(0.25)},
    /* The only packet is lost, and is sent again after the timeout. */
#define LOSS(keys) FAULT("kind: packet-loss, node: gpu1, probability: 100%, " keys)
    {"nic.ack_timeout=50us", STAR(2) FLOW(1, 0, 1KB) LOSS("for: 5us"), FCT, IS(100 + RTT), IS(50 + RTT), {"nic.ack_timeout=100us"}},
    /* It is lost every time: once, and once for each retry. */
    {"nic.retries=2", STAR(2) FLOW(1, 0, 1KB) LOSS("for: ever"), DROPS, IS(1 + 7), IS(1 + 2)},
    /* Ten round trips of ten packets, the last of which leaves 0.9 us after the first. */
    {"nic.window=10KB", PAIR, FCT, IS(ALONE), IS(10 * RTT + 0.9), {"nic.ack_every=1"}},
    /* Nothing is acknowledged, so one window is sent. 100G is 12.5 packets' payload in each us of a
     * round trip over two links, or over four. The base round trip counts no headers or ACKs. */
    {"nic.window_bdp=largest", LEAVES FLOW(1, 0, 1MB) LOSS("for: ever") "stop: 50us", DROPS, IS(12.5 * 4.16), IS(12.5 * 8.32), {"nic.window_bdp=path"}},
    /* The receiver's link takes 1 us a packet. Every packet but the first leaves a queue behind,
     * and is marked. They are dequeued at 2.1, 3.1, ... us, and arrive 2 us later. So the first CNP
     * reaches the sender at 6.17 us, and the first cut is at 10.17 us. With g = 0, alpha stays at 1
     * and each cut halves the rate. */
#define MARKED(cc) NARROWS_TO(10Gbps) FLOW(1, 0, 10MB) \
    "ecn: {kmin: 0B, kmax: 0B}\nstop: 60us\ntrace: {interval: 1us}\n" \
    "cc: {g: 0, initial_alpha: 1, increase_bytes: none, " cc "}\n"
#define ONE_CUT MARKED("cnp_interval: 1s")
#define MANY_CUTS MARKED("cnp_interval: 0s")
    /* Packet k is acknowledged at 4.21 + k us, so 55 are. A window, or half of one, is in
     * flight. */
    {"nic.window_follows_rate=true", ONE_CUT, SENT, IS(55 + 40), IS(55 + 20), {"nic.window=40KB", "nic.ack_every=1"}},
    /* Ten packets a microsecond until the cut, and then five, unless nothing paces them. */
    {"nic.pacing=none", ONE_CUT, SENT, ABOUT(10 * 10.17 + 5 * 49.83, 1), ABOUT(10 * 60, 1)},
    /* With a cut each microsecond from 7.17 us, or from 12.17 us, there are six by then, or one. */
    {"nic.cnp_delay=5us", MANY_CUTS, RATE_AT(13), IS(100.0 / 64), IS(50), {"cc.cut_period=1us"}},
    /* The first four packets are lost, so the gap opens at 2.6 us. Its NAK takes 2.02 us to come
     * back, and is in time only if the timeout is under 20.38 us. */
    {"nic.reorder_timeout=20us", STREAM LOSS("for: 1.45us"), "/ports.gpu1>sw0:3.packet_seq_err", IS(0), IS(1), {"routing=spray", "stop=25us", "measure.from=0s", "nic.reorder_timeout=21us"}},
    /* The pause holds from 2.005 us until the run stops, or until the resume has come the same
     * way. */
#define UNTIL_STOP ABOUT(200 - 2.005, 0.001)
    {"nic.stall_timeout=50us", HELD, PAUSED("sw0>gpu0"), UNTIL_STOP, IS(50)},

    /* With PFC the pool is 850 KB, and each of the two ports is paused at x = (850 KB - 2x) / 8.
     * Half of the 32 frames that follow have left again by the peak. */
#define LOSSLESS_PEAK ABOUT(2 * (85e3 + 16 * FRAME), 4 * FRAME)
    {"pfc.enabled=false", OVERRUN, PEAK, LOSSLESS_PEAK, LOSSY_PEAK},
    {"pfc.priorities=[4]", OVERRUN, PEAK, LOSSLESS_PEAK, ABOUT(SHARE(1, 850e3), FRAME)},
    {"pfc.scaled_alpha=1/4", HELD, PEAK, HELD_PEAK, PAUSES_AT(SHARE(0.25, 900e3))},
    {"pfc.alpha=1/2", HELD, PEAK, HELD_PEAK, PAUSES_AT(SHARE(0.5, 900e3))},
    {"pfc.xoff=50KB", HELD, PEAK, HELD_PEAK, PAUSES_AT(50e3)},
    /* The sender is paused once. From then until the resume, 100 KB and 32 more frames drain to xon
     * at 6250 B/us. By default xon is two frames below xoff. The margin is one frame's time. */
#define PAUSED_ONCE NARROWS_TO(50Gbps) FLOW(1, 0, 200KB) "pfc: {xoff: 100KB}\necn: {enabled: false}\n"
#define RESUMES_AT(bytes) ABOUT((100e3 + 32 * FRAME - (bytes)) / 6250, 0.2)
    {"pfc.xon=20KB", PAUSED_ONCE, PAUSED("gpu1>sw0"), RESUMES_AT(100e3 - 2 * FRAME), RESUMES_AT(20e3)},
    {"pfc.resume_offset=40KB", PAUSED_ONCE, PAUSED("gpu1>sw0"), RESUMES_AT(100e3 - 2 * FRAME), RESUMES_AT(60e3)},
    /* With so small an alpha, the pool adds less than a frame to the threshold. */
    {"pfc.reserved=100KB", HELD, PEAK, PAUSES_AT(0), PAUSES_AT(100e3), {"pfc.alpha=1/1024"}},
    /* Of the 32 frames, 4 fit in 5 KB, and 20 in twice 12,500 B. */
    {"pfc.headroom=5KB", HELD, DROPS, IS(0), IS(32 - 4), {"pfc.xoff=100KB"}},
    {"pfc.headroom_bdp=2", HELD, DROPS, IS(0), IS(32 - 20), {"pfc.xoff=100KB"}},
    /* Two ports take their headroom twice each, or once. */
    {"pfc.headroom_per=port", HELD, PEAK, PAUSES_AT(SHARE(0.125, 800e3)), HELD_PEAK, {"pfc.priorities=[3, 4]"}},
    /* Half of 65,535 quanta is 167.8 us, so a pause is renewed five times in 900 us, or never. */
    {"pfc.expires=false", HELD, "/ports.gpu0>sw0:3.tx_pause", IS(1 + 5), IS(1), {"stop=900us"}},
    /* Five fewer frames start before the port obeys. */
    {"pfc.response_time=500ns", HELD, PEAK, IS(100e3 + 32 * FRAME), IS(100e3 + 27 * FRAME), {"pfc.xoff=100KB"}},
    {"pfc.watchdog.detect=50us", HELD, PAUSED("sw0>gpu0"), UNTIL_STOP, IS(50)},
    /* It trips at 52 us and drops the 112 frames that it holds. The sender's next arrive from
     * 55.1 us, ten a microsecond, and are dropped until `restore` after the pause ends at 62 us. */
#define TRIPS "pfc.watchdog.detect=50us", "faults.0.for=60us"
#define RESTORED_AFTER(us) ABOUT(112 + 10 * (62 + (us) - 55.1), 2)
    {"pfc.watchdog.restore=5us", HELD, DROPS, RESTORED_AFTER(50), RESTORED_AFTER(5), {TRIPS}},
    {"pfc.watchdog.action=alert", HELD, DROPS, RESTORED_AFTER(50), IS(0), {TRIPS}},

    /* The queue rises evenly to 1250 KB and falls again, so the 2000 packets meet every depth
     * equally often. Those above kmax are marked, and pmax / 2 of those between the thresholds. */
#define RAMP NARROWS_TO(50Gbps) FLOW(1, 0, 2MB) \
    "ecn: {kmin: 250KB, kmax: 750KB, pmax: 50%}\ncc: {algorithm: none}\n"
#define MARKED_BY(kmin, kmax, pmax) (2000 * (1250 - (kmax) + ((kmax) - (kmin)) * (pmax) / 2) / 1250)
#define RAMP_MARKS RANDOM(MARKED_BY(250, 750, 0.5), 11.6)
    {"ecn.enabled=false", RAMP, MARKS, RAMP_MARKS, IS(0)},
    {"ecn.priorities=[4]", RAMP, MARKS, RAMP_MARKS, IS(0)},
    {"ecn.kmin=625KB", RAMP, MARKS, RAMP_MARKS, RANDOM(MARKED_BY(625, 750, 0.5), 5.8)},
    {"ecn.kmax=500KB", RAMP, MARKS, RAMP_MARKS, RANDOM(MARKED_BY(250, 500, 0.5), 8.2)},
    {"ecn.pmax=10%", RAMP, MARKS, RAMP_MARKS, RANDOM(MARKED_BY(250, 750, 0.1), 6.2)},
    /* 500 packets have left by then, and 1000 have come. The queue passed 200 frames as the 200th
     * left and the 400th came. */
    {"ecn.mark_at=enqueue", RAMP "stop: 101.05us", MARKS, ABOUT(500 - 200, 3), ABOUT(1000 - 400, 3), {"ecn.kmax=250KB"}},

    {"server.model=hgx-h100", PAIR, "fabric.gpus", IS(3), IS(3 * 8)},
    {"server.gpus=2", PAIR, "fabric.gpus", IS(3), IS(3 * 2)},
    {"server.nics=1", RAILS FLOW(0, 6, 100KB), "fabric.host_ports", IS(8), IS(4)},
    /* Two GPUs of one server swap 90 KB, in 0.2 us at 450 GB/s, plus NVLink's latency of 0.6 us. */
#define IN_SERVER(job) TOPOLOGY("kind: star, servers: 1, gpus_per_server: 2") "jobs: [{" job "}]\n"
#define SWAP "collective: send-recv, size: 90KB"
#define SWAP_TAKES(us) ABOUT(us, 0.01)
    {"server.nvlink=45GB/s", IN_SERVER(SWAP), JCT, SWAP_TAKES(0.8), SWAP_TAKES(2 + 0.6)},
    {"server.nvlink_latency=2us", IN_SERVER(SWAP), JCT, SWAP_TAKES(0.8), SWAP_TAKES(0.2 + 2)},
    {"server.launch_latency=5us", IN_SERVER(SWAP), JCT, SWAP_TAKES(0.8), SWAP_TAKES(5 + 0.8)},
    /* A GPU's 90 KB go as one slice, which its channel makes in 2 us at 45 GB/s. */
#define ONE_CHANNEL "channels: 1, protocol: simple"
    {"server.channel_rate=45GB/s", IN_SERVER(SWAP ", " ONE_CHANNEL), JCT, SWAP_TAKES(0.8), SWAP_TAKES(2 + 0.6)},
    {"server.slice_time=3us", IN_SERVER(SWAP ", " ONE_CHANNEL), JCT, SWAP_TAKES(0.8), SWAP_TAKES(3 + 0.6)},
    /* The root adds the other GPU's 90 KB to its own, in 2 us at 45 GB/s. */
    {"server.reduce_rate=45GB/s", IN_SERVER("collective: reduce, size: 90KB, channels: 1"), JCT, SWAP_TAKES(0.8), SWAP_TAKES(0.8 + 2)},
    /* Each GPU's NVLink takes in both halves of 90 MB from the switch, which takes 200 us at full rate. */
    {"server.nvls_efficiency=50%", IN_SERVER("collective: all-gather, size: 90MB, algorithm: nvls"), JCT, BETWEEN(200, 220), BETWEEN(400, 440)},
    /* LL sends twice the bytes. */
    {"jobs.0.protocol=ll", IN_SERVER(SWAP), JCT, SWAP_TAKES(0.8), SWAP_TAKES(0.4 + 0.6)},
    {"jobs.0.steps.0.protocol=ll", IN_SERVER("steps: [{" SWAP "}]"), JCT, SWAP_TAKES(0.8), SWAP_TAKES(0.4 + 0.6)},
    /* Four fifths of what a NIC moves is payload. The margin is two packets in the 151 us
     * measured. */
#define MOVES(gbps) ABOUT(0.8 * (gbps), 0.11)
    {"server.pcie=5GB/s", STREAM, GOODPUT, MOVES(100), MOVES(40)},
    {"server.nic_locality=remote", STREAM, GOODPUT, MOVES(100), MOVES(50)},
    {"server.remote_share=25%", STREAM, GOODPUT, MOVES(50), MOVES(25), {"server.nic_locality=remote"}},
    /* gpu0 sends 100 packets to gpu1. They make four slices of up to 32 KiB, so three more packets
     * are short ones. The margin allows for their headers, and for the writes that free the slices. */
#define ONE_SEND STAR(3) "jobs: [{gpus: 0-1, pipeline_parallel: 2, " \
    "steps: [{collective: send-recv, size: 100KB, group: pipeline, channels: 1}]}]\n"
#define SEND_AFTER(us) BETWEEN((us) + ALONE, (us) + ALONE + 0.2)
    {"server.proxy_latency=5us", ONE_SEND, JCT, SEND_AFTER(0), SEND_AFTER(5)},
    /* The last slice, of 1,696 B, leaves after three intervals. The 9.8 us of the others are then over. */
    {"server.proxy_interval=20us", ONE_SEND, JCT, SEND_AFTER(0), ABOUT(3 * 20 + ALONE - 9.8, 0.2)},

    /* The switch fills the buffer, except for under a quarter that it has freed but not
     * announced. */
#define FILLS(bytes) BETWEEN(0.75 * (bytes) - FRAME, bytes)
    {"credits.enabled=true", HELD, "totals.pauses", IS(2), IS(0)},
    {"credits.buffer=80KB", HELD, PEAK, FILLS(40e3), FILLS(80e3), {"credits={enabled: true, buffer: 40KB}"}},

    /* A segment that fills this MTU is a frame of 1250 B. */
#define TCP(size) "nic: {mtu: 1232}\nflows: [{from: 1, to: 0, transport: tcp, size: " #size "}]\n"
    /* Ten segments go in one round trip, or in rounds of 2, 4 and 4. */
    {"tcp.initial_window=2", STAR(2) TCP(10KB), FCT, IS(RTT + 0.9), IS(3 * RTT + 0.3)},
    /* With a round trip of 40.22 us, 128 segments go in one round, or in two of 64. */
    {"tcp.largest_window=64KB", STAR(2) TCP(128KB), FCT, IS(40.22 + 12.7), IS(2 * 40.22 + 6.3), {"topology.link_delay=10us", "tcp.initial_window=200"}},
    /* The run stops after two rounds. The first segment is not marked, so its ACK takes alpha from
     * 1 to 1 - g and the window to 101. The next is marked, and cuts the window by alpha / 2. */
#define TWO_ROUNDS(g) ABOUT(100 + 101 * (1 - (1 - (g)) / 2), 1)
    {"tcp.g=1/2", NARROWS_TO(10Gbps) TCP(1MB) "ecn: {kmin: 0B, kmax: 0B}\nstop: 700us", SENT, TWO_ROUNDS(1.0 / 16), TWO_ROUNDS(0.5), {"topology.link_delay=100us", "tcp.initial_window=100"}},
    {"tcp.min_rto=1ms", STAR(2) TCP(1KB) LOSS("for: 5us"), FCT, IS(5000 + RTT), IS(1000 + RTT)},
    {"tcp.retries=2", STAR(2) TCP(1KB) LOSS("for: ever"), DROPS, IS(1 + 15), IS(1 + 2)},

    {"qos.strict=[4]", TWO_CLASSES, FCT, WITH_SHARE(0.5), WITH_SHARE(1)},
    {"qos.weights={3: 20, 4: 80}", TWO_CLASSES, FCT, WITH_SHARE(0.5), WITH_SHARE(0.8)},
    /* 57 packets arrive, from 3.1 us on. They bring 7 ACKs, and the marked ones 56 CNPs. */
    {"qos.cnp_priority=3", MANY_CUTS, ACKS, IS(7), IS(7 + 56)},

    /* The paper's DCQCN cuts as the CNP arrives. */
    {"cc.algorithm=dcqcn-paper", ONE_CUT, RATE_AT(7), IS(100), IS(50)},
    {"cc.feedback=ack", MANY_CUTS, ACKS, IS(7), IS(56)},
    /* At 4.1, 14.1, ... 54.1 us. */
    {"cc.cnp_interval=10us", MANY_CUTS, "totals.cnps", IS(56), IS(6)},
    /* Between the CNP and the cut, alpha keeps 1 - g of itself four times, or twice. */
#define CUT_WITH(alpha) IS(100 * (1 - (alpha) / 2))
    {"cc.g=1/4", ONE_CUT, RATE_AT(11), CUT_WITH(1.0), CUT_WITH(0.75 * 0.75 * 0.75 * 0.75)},
    {"cc.alpha_period=2us", ONE_CUT, RATE_AT(11), CUT_WITH(1.0 / 16), CUT_WITH(1.0 / 4), {"cc.g=1/2"}},
    {"cc.initial_alpha=1/4", ONE_CUT, RATE_AT(11), CUT_WITH(1.0), CUT_WITH(0.25)},
    {"cc.cut_factor=1/4", ONE_CUT, RATE_AT(11), IS(50), IS(75)},
    {"cc.largest_cut=10%", ONE_CUT, RATE_AT(11), IS(50), IS(90)},
    {"cc.first_cnp_rate=20Gbps", ONE_CUT, RATE_AT(11), IS(50), IS(20.0 / 2)},
    /* Cuts at 10.17, 14.17, 18.17 and 22.17 us, or at every other one of those times. */
    {"cc.cut_period=8us", MANY_CUTS, RATE_AT(23), IS(100.0 / 16), IS(100.0 / 4)},
    {"cc.min_rate=40Gbps", MANY_CUTS, RATE_AT(23), IS(100.0 / 16), IS(40)},
    /* Marking stops in time for just two cuts, to 25. The increase at 24.17 us goes halfway to a
     * target that is still 100, or that the second cut set to 50. */
#define MARKS_END "changes: [{at: 8us, set: {ecn.enabled: false}}]\n"
#define EVERY_10US "cc.increase_period=10us"
    {"cc.clamp_target=true", MANY_CUTS MARKS_END, RATE_AT(25), IS((25 + 100) / 2.0), IS((25 + 50) / 2.0), {EVERY_10US}},
    /* The rate is cut to 50, rises to 75 at 20.17 us, and is cut to 37.5 at 26.17 us. The increase
     * at 36.17 us goes halfway to a target of 75, or of 100. */
    {"cc.clamp_target_after_timer=false", MARKED("cnp_interval: 17us"), RATE_AT(37), IS((37.5 + 75) / 2), IS((37.5 + 100) / 2), {EVERY_10US}},
    /* Each increase halves the distance from 50 to 100. The timer gives one by then, or two. */
    {"cc.increase_period=5us", ONE_CUT, RATE_AT(21), IS(75), IS(87.5), {EVERY_10US}},
    /* 50 KB take 8 us at 50G, and 5.33 us at 75G, so there are two increases by 23.5 us. */
    {"cc.increase_bytes=50KB", ONE_CUT, RATE_AT(24), IS(50), IS(87.5)},
    /* The rate is cut to 20, under a target of 40. Fast recovery takes it to 30 at 20.17 us. At
     * 30.17 us the target gains 4 and the rate is 37, and at 40.17 us the target gains 16. */
#define RECOVERING MARKED("cnp_interval: 1s, first_cnp_rate: 40Gbps, increase_period: 10us, " \
    "additive_step: 4Gbps, hyper_step: 16Gbps")
    {"cc.fast_recovery_steps=2", RECOVERING, RATE_AT(31), IS(37), IS((30 + 40) / 2.0)},
    {"cc.additive_step=8Gbps", RECOVERING, RATE_AT(31), IS(37), IS((30 + 48) / 2.0)},
    {"cc.hyper_step=32Gbps", RECOVERING, RATE_AT(41), IS((37 + 60) / 2.0), IS((37 + 76) / 2.0)},

    /* In a ring all-reduce of n ranks, each sends the next 2 (n - 1) / n of the array, and in an
     * all-gather half as much. The eight ranks are two to a leaf, so four of them send by a
     * spine. */
#define ALL_REDUCE "collective: all-reduce, size: 160KB"
#define JOB LEAVES "jobs: [{" ALL_REDUCE "}]\n"
#define STEP LEAVES "jobs: [{steps: [{" ALL_REDUCE "}]}]\n"
#define HOPS(count, n) ((count) * 160e3 * 2 * ((n) - 1) / (n))
    /* So small a run has nothing to skip. */
    {"fidelity=fast", JOB, "fidelity.mode", SAYS("packet"), SAYS("fast"), .keeps_digest = true},
    {"jobs.0.name=other", JOB, "jobs.0.name", SAYS("job0"), SAYS("other"), .keeps_digest = true},
    {"jobs.0.collective=all-gather", JOB, DELIVERED, IS(HOPS(8, 8)), IS(HOPS(8, 8) / 2)},
    {"jobs.0.steps.0.collective=all-gather", STEP, DELIVERED, IS(HOPS(8, 8)), IS(HOPS(8, 8) / 2)},
    {"jobs.0.size=80KB", JOB, DELIVERED, IS(HOPS(8, 8)), IS(HOPS(8, 8) / 2)},
    {"jobs.0.steps.0.size=80KB", STEP, DELIVERED, IS(HOPS(8, 8)), IS(HOPS(8, 8) / 2)},
    {"jobs.0.iterations=2", JOB, DELIVERED, IS(HOPS(8, 8)), IS(2 * HOPS(8, 8))},
    {"jobs.0.steps.0.repeat=2", STEP, DELIVERED, IS(HOPS(8, 8)), IS(2 * HOPS(8, 8))},
    {"jobs.0.gpus=0-3", JOB, DELIVERED, IS(HOPS(8, 8)), IS(HOPS(4, 4))},
    {"jobs.0.placement=striped", JOB, SPINE_BYTES, IS(HOPS(4, 8)), IS(HOPS(8, 8))},
    /* Each rank swaps half of the array within its leaf, and then a quarter and an eighth with
     * other leaves. It does the same on the way back. */
#define BY_HALVES IS(8 * 2 * (160e3 / 4 + 160e3 / 8))
    {"jobs.0.algorithm=halving-doubling", JOB, SPINE_BYTES, IS(HOPS(4, 8)), BY_HALVES},
    {"jobs.0.steps.0.algorithm=halving-doubling", STEP, SPINE_BYTES, IS(HOPS(4, 8)), BY_HALVES},
    /* With tensor groups, a data group is GPUs 0, 2, 4 and 6, and all its hops cross a spine. With
     * stages or expert groups of four it is GPUs 0 to 3, and two do. */
    {"jobs.0.steps.0.group=data", STEP, SPINE_BYTES, IS(HOPS(4, 8)), IS(2 * HOPS(4, 4)), {"jobs.0.tensor_parallel=2"}},
    {"jobs.0.tensor_parallel=2", STEP, SPINE_BYTES, IS(HOPS(4, 8)), IS(2 * HOPS(4, 4)), {"jobs.0.steps.0.group=data"}},
    {"jobs.0.pipeline_parallel=2", STEP, SPINE_BYTES, IS(HOPS(4, 8)), IS(2 * HOPS(2, 4)), {"jobs.0.steps.0.group=data"}},
    {"jobs.0.expert_parallel=4", STEP, SPINE_BYTES, IS(0), IS(2 * HOPS(2, 4)), {"jobs.0.steps.0.group=expert", "jobs.0.expert_parallel=2"}},
    /* A ring over 8 servers of 4 GPUs leaves a server 8 times. Shuffled, a hop stays inside one
     * with a chance of 3 in 31, so about 29 of the 32 leave. */
    {"jobs.0.topology_aware=false", JOB, DELIVERED, IS(HOPS(8, 32)), BETWEEN(HOPS(22, 32), HOPS(32, 32)), {"topology={gpus_per_server: 4, leaf_downlinks: 4}"}},
    /* Each of two servers sends 1.5 times 2 MB, which is 300 us on one NIC. One ring uses only one
     * of its two. Latency adds up to 4 us to each of the six steps. */
#define TWO_SERVERS(job) TOPOLOGY("kind: star, servers: 2, gpus_per_server: 2") "jobs: [{" job "}]\n"
#define ON_NICS(count) BETWEEN(300.0 / (count), 300.0 / (count) + 6 * 4)
    {"jobs.0.channels=1", TWO_SERVERS("collective: all-reduce, size: 2MB"), JCT, ON_NICS(2), ON_NICS(1)},
    {"jobs.0.steps.0.channels=1", TWO_SERVERS("steps: [{collective: all-reduce, size: 2MB}]"), JCT, ON_NICS(2), ON_NICS(1)},
    {"jobs.0.compute=5us", IN_SERVER(SWAP), JCT, SWAP_TAKES(0.8), SWAP_TAKES(5 + 0.8)},
    {"jobs.0.steps.0.compute=5us", IN_SERVER("steps: [{" SWAP "}]"), JCT, SWAP_TAKES(0.8), SWAP_TAKES(5 + 0.8)},
    {"jobs.0.steps.0.overlap=true", IN_SERVER("steps: [{" SWAP "}, {compute: 5us}]"), JCT, SWAP_TAKES(0.8 + 5), SWAP_TAKES(5)},
    {"jobs.0.start=5us", IN_SERVER(SWAP), "completion_s", SWAP_TAKES(0.8), SWAP_TAKES(5 + 0.8)},
    {"jobs.0.workload=late.goal", IN_SERVER(SWAP), JCT, SWAP_TAKES(0.8), SWAP_TAKES(5 + 0.8)},
    /* The file is `num_ranks 1` and `rank 0 { calc 5000 }`. */
    {"jobs.0.workload_data=calc.goal H4sIAAAAAAACA8srzY0vSszLLlYw5ALRCgYK1QrJiTnJCqYGBgYKtVwAdm0XkyEAAAA=", IN_SERVER(SWAP), JCT, SWAP_TAKES(0.8), IS(5)},
    /* A flow in a strict priority has gpu0's link for 10 us. The send need not wait for it if it
     * goes the other way, or in a higher strict priority. */
#define CONTESTED ONE_SEND "qos: {strict: [4, 5]}\nflows: [{from: 0, to: 2, size: 100KB, priority: 4}]\n"
    {"jobs.0.steps.0.backward=true", CONTESTED, JCT, SEND_AFTER(10), SEND_AFTER(0)},
    {"jobs.0.priority=5", CONTESTED, JCT, SEND_AFTER(10), ABOUT(ALONE, 0.3)},
    /* A rank sends 512 KiB on one channel, and each queue pair moves 5 KB in a round trip. Data
     * that goes the other way holds up the ACKs, by less than a tenth. */
#define WINDOWS(count) BETWEEN((count) * RTT, 1.1 * (count) * RTT)
    {"jobs.0.queue_pairs=4", STAR(2) "jobs: [{collective: all-to-all, size: 1MiB, channels: 1}]", JCT, WINDOWS(4 * 131072 / 5e3), WINDOWS(131072 / 5e3), {"nic={window: 5KB, ack_every: 1}"}},
    /* Each rail is one leaf. Each of 8 ranks has 20 KB for each of 3 on the other rail and
     * server. */
    {"jobs.0.pxn=false", RAILS "jobs: [{collective: all-to-all, size: 160KB}]", SPINE_BYTES, IS(0), IS(8 * 3 * 20e3)},

    /* Each of three GPUs sends to both others, or to one. */
    {"flows.0.pattern=permutation", STAR(3) FLOW(0-2, 0-2, 10KB), "flows.0.count", IS(6), IS(3)},
    {"flows.0.name=other", PAIR, "flows.0.name", SAYS("flow0"), SAYS("other"), .keeps_digest = true},
    {"flows.0.from=2", PAIR, "/ports.gpu2>sw0:3.tx_packets", IS(0), IS(100)},
    {"flows.0.to=2", PAIR, "/ports.sw0>gpu2:3.tx_packets", IS(0), IS(100)},
    {"flows.0.size=50KB", PAIR, FCT, IS(ALONE), IS(ALONE - 5)},
    /* 200 packets start in that time, and the flow ends with one more byte. */
    {"flows.0.duration=19.95us", PAIR, DELIVERED, IS(100e3), IS(200e3 + 1)},
#define REPEATED STAR(3) "flows: [{from: 1, to: 0, size: 100KB, repeat: 2, every: 50us}]\n"
    {"flows.0.repeat=3", REPEATED, "completion_s", IS(50 + ALONE), IS(100 + ALONE)},
    {"flows.0.every=70us", REPEATED, "completion_s", IS(50 + ALONE), IS(70 + ALONE)},
    {"flows.0.senders=4", STAR(5) "flows: [{pattern: incast, senders: 2, size: 10KB, repeat: 3, every: 20us}]\n", "flows.0.count", IS(6), IS(12)},
    {"flows.0.count=2", PAIR, FCT, IS(ALONE), IS(ALONE + 10)},
    /* Three senders offer 30% of 12,500 B/us for 200 us, which is 225 flows of 10 KB. The deviation
     * of a Poisson count is its root. The points give a mean size of 2.5 KB. */
    {"flows.0.load=60%", POISSON, "flows.0.count", RANDOM(225, 15), RANDOM(450, 21.3)},
    {"flows.0.sizes=[[1KB, 0%], [4KB, 100%]]", POISSON, "flows.0.count", RANDOM(225, 15), RANDOM(900, 30)},
    {"flows.0.file=large.csv", PAIR, DELIVERED, IS(1000), IS(9000), {"flows.0.file=small.csv"}},
    {"flows.0.csv=\"from,to,size_bytes\\n0,1,9000\"", PAIR, DELIVERED, IS(1000), IS(9000), {"flows.0.csv=\"from,to,size_bytes\\n0,1,1000\""}},
    {"flows.0.start=5us", PAIR, "completion_s", IS(ALONE), IS(5 + ALONE)},
    {"flows.0.priority=3", TWO_CLASSES, FCT, WITH_SHARE(0.5), WITH_SHARE(0.25)},
    /* The packets leave 1 us apart. */
    {"flows.0.rate=10Gbps", PAIR, FCT, IS(ALONE), IS(99 + RTT)},
    /* RoCE sends 98 packets of up to 1024 B at once. Slow start sends rounds of 10, 20, 40 and
     * 30. */
    {"flows.0.transport=tcp", STAR(2) TCP(100KB), FCT, ABOUT(ALONE, 0.05), IS(4 * RTT + 2.9), {"flows.0.transport=roce"}},
    {"flows.0.dst_port=200", PAIR, "/flows.0.dst_port", IS(100), IS(200), .keeps_digest = true},

    /* A stalled NIC pauses its switch, but a dead link loses ten packets a microsecond, and the
     * one or two ACKs that were on it. */
    {"faults.0.kind=link-down", STREAM FAULT("kind: nic-stall, node: gpu0, at: 10.05us, for: 20us"), "/ports.sw0>gpu0:3.drops", IS(0), BETWEEN(201, 202)},
    {"faults.0.node=gpu2", STREAM LOSS("for: ever"), LOST, IS(2000), IS(0)},
    {"faults.0.at=51.05us", STREAM LOSS("for: ever"), LOST, IS(2000), IS(1500)},
    {"faults.0.for=51.05us", STREAM LOSS("for: ever"), LOST, IS(2000), IS(500)},
    {"faults.0.probability=10%", STREAM LOSS("for: ever"), LOST, IS(2000), RANDOM(200, 13.4)},
    {"faults.0.rate=20Gbps", STREAM FAULT("kind: slow-nic, node: gpu1, rate: 50Gbps"), GOODPUT, MOVES(50), MOVES(20)},
    /* Spraying sends half of the packets up each of leaf0's two links, and none by leaf3. */
#define SPRAYED(fault) CLOS FAULT(fault) "routing: spray\nstop: 100us\n"
#define DEAD_UPLINK SPRAYED("kind: packet-loss, link: leaf0-spine0, probability: 100%")
    {"faults.0.link=leaf3-spine0", DEAD_UPLINK, DROPS, IS(50), IS(0)},
    {"faults.0.count=1", DEAD_UPLINK, DROPS, IS(100), IS(50), {"topology.spines=1"}},
    /* Until the routes change, five packets a microsecond are sent to the dead link, give or take
     * one. If the ACKs are hashed to it, up to two of those are on it as it fails. */
#define LOST_IN(us) BETWEEN(5 * (us) - 1, 5 * (us) + 3)
    {"faults.0.reroute_after=40us", SPRAYED("kind: link-down, link: leaf0-spine0, at: 10us, reroute_after: 20us"), "/ports.leaf0>spine0:3.drops", LOST_IN(20), LOST_IN(40), {"flows.0.size=10MB"}},
    {"faults.0.factor=3", IN_SERVER(SWAP ", compute: 10us") FAULT("kind: slow-gpu, node: gpu0, factor: 2"), JCT, SWAP_TAKES(20 + 0.8), SWAP_TAKES(30 + 0.8)},
    /* The detour adds a link for the data, but not for the ACKs. */
    {"faults.0.to=3", DETOUR, FCT, IS(OVER(4) + 1.1), IS(OVER(4))},
    {"faults.0.via=sw1", DETOUR, FCT, IS(OVER(4) + 1.1), IS(OVER(4))},

    /* A latency counts once where the data comes in, and once where its ACK does. On the way
     * through two leaves and a spine, each comes in by one port of 100G and two of 200G. */
#define OVERRIDE(keys) "overrides: [{" keys "}]\n"
    {"overrides.0.node=gpu1", PAIR OVERRIDE("node: gpu2, nic: {latency: 1us}"), FCT, IS(ALONE), IS(ALONE + 1)},
    {"overrides.0.tier=spine", CLOS OVERRIDE("tier: leaf, switch: {latency: 1us}"), FCT, IS(OVER(4) + 4), IS(OVER(4) + 2)},
    {"overrides.0.link_rate=200Gbps", CLOS OVERRIDE("link_rate: 100Gbps, switch: {latency: 1us}"), FCT, IS(OVER(4) - 0.11 + 2), IS(OVER(4) - 0.11 + 4), {"topology.uplink_rate=200Gbps"}},
    {"overrides.0.switch.latency=1us", CLOS OVERRIDE("node: leaf1, pfc: {enabled: true}"), FCT, IS(OVER(4)), IS(OVER(4) + 2)},
    /* A queue pair uses the smaller of its two ends' MTUs. */
    {"overrides.0.nic.payload=500B", PAIR OVERRIDE("node: gpu0, pfc: {enabled: true}"), SENT, IS(100), IS(200)},
    {"overrides.0.pfc.alpha=1/2", HELD OVERRIDE("node: sw0, switch: {mtu: 9000}"), PEAK, HELD_PEAK, PAUSES_AT(SHARE(0.5, 900e3))},
    {"overrides.0.ecn.kmin=625KB", RAMP OVERRIDE("node: sw0, switch: {mtu: 9000}"), MARKS, RAMP_MARKS, RANDOM(MARKED_BY(625, 750, 0.5), 5.8)},

    /* One packet is marked at each of 2.1, 3.1, ... us, until marking stops or the run does. */
    {"changes.0.at=30us", ONE_CUT MARKS_END, MARKS, IS(6), IS(28)},
    {"changes.0.set={ecn.enabled: true}", ONE_CUT MARKS_END, MARKS, IS(6), IS(58)},
    /* The queue is in sw0, which then goes on marking. */
    {"changes.0.node=sw1", TOPOLOGY("kind: custom, links: [{a: gpu0, b: sw0, rate: 10Gbps}, {a: gpu1, b: sw0}, {a: sw0, b: sw1}, {a: gpu2, b: sw1}]") FLOW(1, 0, 10MB)
     "ecn: {kmin: 0B, kmax: 0B}\nstop: 60us\ncc: {algorithm: none}\n" MARKS_END, MARKS, IS(6), IS(58)},

    /* 20 packets are delivered after 10.15 us, and 20 before 4.15 us. Each is 8 kbit. */
    {"measure.from=10.15us", PAIR, GOODPUT, IS(100 * 8 / ALONE), IS(20 * 8 / (ALONE - 10.15)), .keeps_digest = true},
    {"measure.to=4.15us", PAIR, GOODPUT, IS(100 * 8 / ALONE), IS(20 * 8 / 4.15), .keeps_digest = true},

    {"trace.interval=3us", ONE_CUT, "/interval_s", IS(1), IS(3), .keeps_digest = true},
    /* An interval has 24 values of 8 B, so seven eighths of the budget hold 45 of the run's 60. */
    {"trace.budget=10KB", ONE_CUT, "/interval_s", IS(1), IS(2), .keeps_digest = true},
    /* 100 packets and 13 ACKs cross that link. */
    {"trace.capture=[gpu0]", PAIR, "/captured_frames", IS(0), IS(113), .keeps_digest = true},
    {"trace.capture_kinds=[ack]", PAIR, "/captured_frames", IS(113), IS(13), {"trace.capture=[gpu0]"}, .keeps_digest = true},
    /* Packet k reaches gpu0 at 2.1 + 0.1 k us, so packets 79 to 100 are kept. */
    {"trace.capture_from=9.95us", PAIR, "/captured_frames", IS(100), IS(22), {"trace={capture: [gpu0], capture_kinds: [data]}"}, .keeps_digest = true},
    {"trace.capture_flows=[1]", STAR(3) FLOW(1-2, 0, 100KB), "/captured_frames", IS(226), IS(113), {"trace.capture=[gpu0]"}, .keeps_digest = true},
    {"trace.flows=[0]", PAIR, "/traced_rows", IS(0), IS(13), .keeps_digest = true},
    {"trace.flow_rows=5", PAIR, "/traced_rows", IS(13), IS(5), {"trace.flows=[0]"}, .keeps_digest = true},
    {"trace.capture_frames=5", PAIR, "/captured_frames", IS(113), IS(5), {"trace.capture=[gpu0]"}, .keeps_digest = true},
};
// clang-format on

const size_t key_case_count = COUNT_OF(key_cases);

void key_cases_write_files(void)
{
    write_file("round.yaml", round_numbers);
    write_file("switch.yaml", "buffer: 5MB\n");
    write_file("nic.yaml", "ack_every: 4\n");
    write_file("late.goal",
               "num_ranks 2\nrank 0 {\na: calc 5000\nb: send 90000b to 1\nb requires a\n}\n"
               "rank 1 {\nrecv 90000b from 0\n}\n");
    write_file("small.csv", "from,to,size_bytes\n0,1,1000\n");
    write_file("large.csv", "from,to,size_bytes\n0,1,9000\n");
}
