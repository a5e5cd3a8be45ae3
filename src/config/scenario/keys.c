#include "config/scenario/keys.h"

#define FIELD(member) offsetof(STRUCT, member), sizeof(((STRUCT *)0)->member)
#define CHOICES(...)                                                                               \
    .choices = (const char *const[])                                                               \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
#define KEYS(rows) rows, COUNT_OF(rows), sizeof(STRUCT)
#define BIT(choice) (1U << (choice))

#define LINK_RATE .min = "1Mbps", .max = "100Tbps"
#define LINK_DELAY .max = "1s"
#define CABLE .max = "10000km"
#define PORT_COUNT .min = "1", .max = "32768"
#define BUFFER_BYTES .max = "4GB"
#define OVERSUBSCRIPTION .min = "1:64", .max = "1024:1"
#define PERIOD .min = "1ns", .max = "10s"
#define MODEL                                                                                      \
    {                                                                                              \
        "model", KEY_FILE,                                                                         \
            .default_yaml = "generic",                                                             \
            .help = "A bundled profile or a file of these keys; keys beside it override it"        \
    }
#define MODEL_NAME                                                                                 \
    {                                                                                              \
        "name", KEY_TEXT, FIELD(name),                                                             \
            .help = "For `prices` and the bill; that of `model` by default"                        \
    }
#define BASE(what)                                                                                 \
    {                                                                                              \
        "base", KEY_FILE, .help = what " whose keys fill in those that are not given here"         \
    }
#define PRIORITY                                                                                   \
    {                                                                                              \
        "priority", KEY_COUNT, FIELD(priority), "3", "The priority that its packets travel in",    \
            .max = "7"                                                                             \
    }

enum {
    WITH_SPINES = BIT(TOPOLOGY_LEAF_SPINE) | BIT(TOPOLOGY_RAIL),
    WITH_LEAVES = WITH_SPINES | BIT(TOPOLOGY_RAIL_ONLY),
};

// clang-format off
#define STRUCT LinkSettings
static const Key link_rows[] = {
    {"a", KEY_TEXT, FIELD(a), .required = true, .help = "One end: `gpuN`, one of `gpu_names`, a storage node, or any other name for a switch"},
    {"b", KEY_TEXT, FIELD(b), .required = true, .help = "The other end"},
    {"a_port", KEY_TEXT, FIELD(a_port), .help = "What findings call the port at `a`"},
    {"b_port", KEY_TEXT, FIELD(b_port), .help = "The same at `b`"},
    {"rate", KEY_RATE, FIELD(rate), LINK_RATE, .help = "If not `link_rate`"},
    {"delay", KEY_TIME, FIELD(delay), LINK_DELAY, .instead_of = "cable", .help = "If not `link_delay`"},
    {"cable", KEY_LENGTH, FIELD(cable), CABLE, .help = "The delay as a length"},
    {"loss", KEY_PROBABILITY, FIELD(loss), .help = "If not `link_loss`"},
    {"count", KEY_COUNT, FIELD(count), "1", "Parallel links", PORT_COUNT},
};
static const KeyTable link_keys = {KEYS(link_rows)};
#undef STRUCT

#define STRUCT NodeSettings
static const Key node_rows[] = {
    {"name", KEY_TEXT, FIELD(name), .required = true, .help = "As in `links`"},
    {"id", KEY_COUNT, FIELD(id), .max = "1e9", .required = true, .help = "Its number in exports for other tools"},
};
static const KeyTable node_keys = {KEYS(node_rows)};
#undef STRUCT

#define STRUCT TopologySettings
static const Key topology_rows[] = {
    {"kind", KEY_CHOICE, FIELD(kind), .required = true, .help = "The shape of the fabric",
     CHOICES("star", "leaf-spine", "rail", "rail-only", "ring", "custom")},
    {"servers", KEY_COUNT, FIELD(servers), .min = "1", .max = "1048576",
     .help = "Required, except that `custom` counts the GPUs in its links"},
    {"gpus_per_server", KEY_COUNT, FIELD(gpus_per_server), "auto", "`auto` is `server.gpus`, or else 1",
     .min = "1", .max = "1024", .unset_word = "auto"},
    {"storage_nodes", KEY_COUNT, FIELD(storage_nodes), .max = "65536", .instead_of = "storage_names", .only_for = ~BIT(TOPOLOGY_RAIL_ONLY),
     .help = "Hosts with one NIC and no GPU, named `storage0` and up. Where there are spines, they have leaves of their own"},
    {"planes", KEY_COUNT, FIELD(planes), "1", "Copies of the fabric. Each NIC has a port of `link_rate` in each, and sends its packets to them in turn",
     .min = "1", .max = "8"},
    {"link_rate", KEY_RATE, FIELD(link_rate), "400Gbps", "Of every link that is given no other", LINK_RATE},
    {"link_delay", KEY_TIME, FIELD(link_delay), "500ns", "One way, on every link", LINK_DELAY,
     .instead_of = "cable"},
    {"cable", KEY_LENGTH, FIELD(cable), CABLE, .help = "The delay as a length, at 5 ns a metre"},
    {"uplink_cable", KEY_LENGTH, FIELD(uplink_cable), CABLE, .only_for = ~BIT(TOPOLOGY_STAR),
     .help = "The length of links between switches, if it differs"},
    {"link_loss", KEY_PROBABILITY, FIELD(link_loss), "0", "Chance that a link loses a packet, each way"},
    {"leaf_downlinks", KEY_COUNT, FIELD(leaf_downlinks), PORT_COUNT, .only_for = WITH_LEAVES,
     .unset_word = "auto",
     .help = "NICs on a leaf. `auto`, or leaving it out, takes as many as the switch model's ports allow; in `rail-only` with no model, a whole rail"},
    {"oversubscription", KEY_RATIO, FIELD(oversubscription), "1:1",
     "A leaf's capacity down to its capacity up, rounded to whole links", OVERSUBSCRIPTION,
     .instead_of = "leaf_uplinks", .only_for = WITH_LEAVES},
    {"leaf_uplinks", KEY_COUNT, FIELD(leaf_uplinks), PORT_COUNT, .only_for = WITH_LEAVES,
     .help = "Links from a leaf to the spines"},
    {"uplink_rate", KEY_RATE, FIELD(uplink_rate), LINK_RATE, .only_for = WITH_LEAVES | BIT(TOPOLOGY_RING),
     .help = "Of links between switches, if not `link_rate`"},
    {"spines", KEY_COUNT, FIELD(spines), PORT_COUNT, .only_for = WITH_LEAVES, .unset_word = "auto",
     .help = "In each pod (each rail, in `rail-only`). `auto` is the fewest that the switch model's ports allow, with parallel links. "
             "If it is left out, there is one for each uplink"},
    {"tiers", KEY_COUNT, FIELD(tiers), "2", "3 groups the leaves in pods and joins their spines by cores",
     .min = "2", .max = "3", .only_for = WITH_SPINES},
    {"leaves_per_pod", KEY_COUNT, FIELD(leaves_per_pod), PORT_COUNT, .only_for = WITH_SPINES,
     .help = "Required with three tiers"},
    {"core_oversubscription", KEY_RATIO, FIELD(core_oversubscription), OVERSUBSCRIPTION, .only_for = WITH_SPINES,
     .help = "With three tiers, a spine's capacity down to its capacity up; 1:1 by default"},
    {"switches", KEY_COUNT, FIELD(switches), .min = "2", .max = "4096", .required = true,
     .only_for = BIT(TOPOLOGY_RING), .help = "The servers are split evenly over them"},
    {"overlay", KEY_CHOICE, FIELD(overlay), "none", "VXLAN adds 50 B to each packet between switches", CHOICES("none", "vxlan")},
    {"links", KEY_LIST, FIELD(links), .table = &link_keys, .required = true,
     .only_for = BIT(TOPOLOGY_CUSTOM), .help = "Every link of a `custom` fabric"},
    {"nodes", KEY_LIST, FIELD(nodes), .table = &node_keys, .only_for = BIT(TOPOLOGY_CUSTOM),
     .help = "Outside ids. By default the GPUs count from 0, and the switches follow as the links name them"},
    {"gpu_names", KEY_NAMES, FIELD(gpu_names), .only_for = BIT(TOPOLOGY_CUSTOM),
     .help = "What links and results call `gpu0`, `gpu1` and so on"},
    {"storage_names", KEY_NAMES, FIELD(storage_names), .only_for = BIT(TOPOLOGY_CUSTOM), .help = "A storage node for each of these names"},
};
static const KeyTable topology_keys = {KEYS(topology_rows)};
#undef STRUCT

#define STRUCT Framing
static const Key framing_rows[] = {
    {"header", KEY_BYTES, FIELD(header), "62B", "What a data frame has beside its payload", .min = "16B", .max = "256B"},
    {"ack", KEY_BYTES, FIELD(ack), "66B", "An ACK or NAK frame", .min = "16B", .max = "256B"},
    {"gap", KEY_BYTES, FIELD(gap), "20B", "Preamble and gap: time on the wire, but no room in a buffer", .max = "128B"},
    {"ttl", KEY_COUNT, FIELD(ttl), "64", "The switch that finds it at 1 drops a packet. It is counted only if there is a static route",
     .min = "1", .max = "255"},
};
static const KeyTable framing_keys = {KEYS(framing_rows)};
#undef STRUCT

#define STRUCT SwitchSettings
static const Key switch_rows[] = {
    MODEL,
    MODEL_NAME,
    {"buffer", KEY_BYTES, FIELD(buffer), .min = "16KiB", BUFFER_BYTES, .unset_word = "auto",
     .help = "All packet memory, headroom included. `auto` is the headroom plus 40 us of all ports' traffic, "
             "counting at least 32 of the fastest"},
    {"ports", KEY_COUNT, FIELD(ports), PORT_COUNT, .unset_word = "none", .help = "How many it has; a fabric that needs more is refused"},
    {"port_rate", KEY_RATE, FIELD(port_rate), LINK_RATE, .unset_word = "none", .help = "Of each of them"},
    {"breakout", KEY_COUNT, FIELD(breakout), .min = "1", .max = "16", .help = "The most slower links that one splits into"},
    {"flowlet_gap", KEY_TIME, FIELD(flowlet_gap), .max = "1s", .help = "With `routing: flowlet`, the lull after which a flow may move"},
    {"latency", KEY_TIME, FIELD(latency), .max = "1ms", .help = "From a frame's last bit to its egress queue"},
    {"mtu", KEY_MTU, FIELD(mtu), .min = "68", .max = "65535", .help = "Larger packets are dropped"},
    {"queue_alpha", KEY_NUMBER, FIELD(queue_alpha), .min = "1/1024", .max = "1024", .instead_of = "queue_limit",
     .help = "A lossy queue drops what would take it above this times the free shared buffer"},
    {"queue_limit", KEY_BYTES, FIELD(queue_limit), BUFFER_BYTES, .help = "A static limit on each lossy queue"},
    {"queue_bdp", KEY_NUMBER, FIELD(queue_bdp), .min = "0.01", .max = "1000", .instead_of = "queue_alpha queue_limit",
     .help = "That limit as a multiple of the fabric's bandwidth-delay product: a NIC's rate times the longest round trip"},
    {"trim", KEY_FLAG, FIELD(trim), .help = "A lossy queue that is full cuts a RoCE packet to its header, and sends that first, in `qos.cnp_priority`"},
    {"uncounted", KEY_PRIORITIES, FIELD(uncounted), .help = "Lossy priorities that take none of the buffer, as in no real switch"},
};
static const KeyTable switch_keys = {KEYS(switch_rows), .profiles = "models/switch"};
#undef STRUCT

#define STRUCT NicSettings
static const Key nic_rows[] = {
    MODEL,
    MODEL_NAME,
    {"mtu", KEY_MTU, FIELD(mtu), .min = "352", .max = "65535",
     .help = "Ethernet MTU. The RoCE MTU is the largest of 256 to 4096 that is at least 96 below it"},
    {"port_rate", KEY_RATE, FIELD(port_rate), LINK_RATE, .unset_word = "none", .help = "Its fastest link, or its planes together; more is refused"},
    {"payload", KEY_BYTES, FIELD(payload), .min = "64B", .max = "16000B", .instead_of = "mtu",
     .help = "The RoCE MTU itself, of any size"},
    {"latency", KEY_TIME, FIELD(latency), .max = "1ms", .help = "From a frame's last bit until the NIC acts on it"},
    {"ack_every", KEY_COUNT, FIELD(ack_every), .min = "1", .max = "4096",
     .help = "Packets for each ACK. The end of a message or of a window also asks for one"},
    {"ack_queue", KEY_CHOICE, FIELD(ack_queue), CHOICES("data", "cnp", "control"),
     .help = "Where ACKs wait in the NIC: with their data, or with the CNPs, so that they leave first and even under "
             "a pause. On the wire they keep the data's priority, except with `control`, which gives them the CNPs' all the way"},
    {"recovery", KEY_CHOICE, FIELD(recovery), CHOICES("go-back-n", "selective"), .help = "After a loss, send everything again from there, or only what was lost"},
    {"load_balancer", KEY_TEXT, FIELD(load_balancer), .help = "With `routing: entropy`, what picks each packet's value: `oblivious`, `reps`, or a plug-in's"},
    {"arbitration", KEY_CHOICE, FIELD(arbitration), CHOICES("priority", "queue-pair"),
     .help = "A port is shared among priorities as `qos` says, or among queue pairs whatever their priority"},
    {"ack_timeout", KEY_TIME, FIELD(ack_timeout), .min = "1us", .unset_word = "auto",
     .help = "Wait for an ACK before sending again. `auto` is 2 ms if a link can lose packets and 67 ms if none can, "
             "plus 32 times the longest link's delay"},
    {"retries", KEY_COUNT, FIELD(retries), .max = "255",
     .help = "Timeouts in a row that a queue pair survives; hardware allows 7"},
    {"window", KEY_BYTES, FIELD(window), .min = "1B", BUFFER_BYTES, .unset_word = "none",
     .help = "A packet may start while a queue pair's unacknowledged payload is below this"},
    {"window_bdp", KEY_CHOICE, FIELD(window_bdp), CHOICES("path", "largest"), .instead_of = "window",
     .help = "A window of the base round trip times the slowest rate: of its own path, or the fabric's largest"},
    {"window_follows_rate", KEY_FLAG, FIELD(window_follows_rate),
     .help = "The window shrinks in proportion to the rate that DCQCN permits"},
    {"pacing", KEY_CHOICE, FIELD(pacing), CHOICES("current", "fixed", "none"),
     .help = "The gap after a packet follows the rate as it changes; is fixed when the packet leaves; or is left out"},
    {"reorder_timeout", KEY_TIME, FIELD(reorder_timeout), .unset_word = "auto",
     .help = "With spraying, how old a gap is when the receiver NAKs it. `auto` is 200 us in a lossy priority, "
             "and never in a lossless one"},
    {"cnp_delay", KEY_TIME, FIELD(cnp_delay), .max = "1s", .help = "From a marked packet to the CNP that it causes"},
    {"stall_timeout", KEY_TIME, FIELD(stall_timeout), .min = "1us", .unset_word = "none",
     .help = "A NIC that has been stalled for so long stops pausing, and drops what arrives"},
};
static const KeyTable nic_keys = {KEYS(nic_rows), .profiles = "models/nic"};
#undef STRUCT

#define STRUCT GpuSettings
#define TFLOPS .min = "0.001", .max = "1e9"
#define SHARE .min = "0.1%", .required = true
static const Key gpu_rows[] = {
    BASE("A bundled GPU, or a file,"),
    {"name", KEY_TEXT, FIELD(name), .help = "For messages"},
    {"tflops", KEY_NUMBER, FIELD(tflops), TFLOPS, .required = true, .help = "Its peak in dense BF16, in TFLOP/s"},
    {"fp8_tflops", KEY_NUMBER, FIELD(fp8_tflops), "none", "Its peak in dense FP8", TFLOPS, .unset_word = "none"},
    {"memory", KEY_BYTES, FIELD(memory), .min = "1MB", .required = true, .help = "A plan that needs more gets a warning"},
    {"memory_rate", KEY_RATE, FIELD(memory_rate), .min = "1Gbps", .max = "10000Tbps", .required = true, .help = "The achieved rate of its memory"},
    {"matmul_efficiency", KEY_PROBABILITY, FIELD(matmul_efficiency), SHARE, .help = "The share of the peak that a very large matrix product reaches"},
    {"fp8_efficiency", KEY_PROBABILITY, FIELD(fp8_efficiency), SHARE, .help = "The same in FP8, of that peak"},
    {"attention_efficiency", KEY_PROBABILITY, FIELD(attention_efficiency), SHARE, .help = "The share of the BF16 peak that attention reaches"},
    {"expert_efficiency", KEY_PROBABILITY, FIELD(expert_efficiency), SHARE, .help = "The speed of routed experts, as a share of that of a dense layer"},
    {"kernel_time", KEY_TIME, FIELD(kernel_time), .max = "1s", .required = true, .help = "What each kernel takes, however small"},
};
static const KeyTable gpu_keys = {KEYS(gpu_rows), .bases = "models/gpu"};
#undef STRUCT

#define STRUCT ServerSettings
static const Key server_rows[] = {
    MODEL,
    {"gpu", KEY_SECTION, FIELD(gpu), .table = &gpu_keys, .help = "What a job's `model` computes on: a bundled GPU's name, a file, or a map"},
    {"gpus", KEY_COUNT, FIELD(gpus), .min = "1", .max = "1024", .unset_word = "none", .help = "How many it holds; more are refused"},
    {"nics", KEY_COUNT, FIELD(nics), .min = "1", .max = "1024", .unset_word = "auto",
     .help = "Neighbouring GPUs share them. `auto`, and the most, is one each"},
    {"nvlink", KEY_RATE, FIELD(nvlink), .min = "1Gbps", .max = "1000Tbps", .unset_word = "none",
     .help = "Each GPU's achieved rate to the others in its server, each way. With `none` they use PCIe"},
    {"nvlink_domain", KEY_COUNT, FIELD(nvlink_domain), .min = "1", .max = "1024", .unset_word = "auto",
     .help = "How many GPUs NVLink joins, in neighbouring servers. `auto` is those of one server"},
    {"nvlink_latency", KEY_TIME, FIELD(nvlink_latency), .max = "1ms", .help = "Added to each transfer between its GPUs"},
    {"nvls_efficiency", KEY_PROBABILITY, FIELD(nvls_efficiency), .min = "1%", .unset_word = "none",
     .help = "The share of `nvlink` that is left when NVSwitch sums and multicasts. With `none` it cannot"},
    {"pcie", KEY_RATE, FIELD(pcie), .min = "1Gbps", .max = "1000Tbps", .unset_word = "none",
     .help = "The achieved rate of each GPU's and each NIC's PCIe link, each way"},
    {"nic_locality", KEY_CHOICE, FIELD(nic_locality), CHOICES("local", "remote"), .help = "A NIC is beside its GPU, or behind the CPU"},
    {"remote_share", KEY_PROBABILITY, FIELD(remote_share), .min = "1%", .help = "What a NIC behind the CPU keeps of its throughput"},
    {"launch_latency", KEY_TIME, FIELD(launch_latency), .max = "1s", .help = "Before each collective starts"},
    {"proxy_latency", KEY_TIME, FIELD(proxy_latency), .max = "1s", .help = "From a slice being ready until the NIC is told of it"},
    {"proxy_interval", KEY_TIME, FIELD(proxy_interval), .max = "1s", .help = "The least time between a channel's slices on their way to the NIC"},
    {"slice_time", KEY_TIME, FIELD(slice_time), .max = "1s", .help = "What a channel spends on each slice, beside copying it"},
    {"channel_rate", KEY_RATE, FIELD(channel_rate), .min = "1Gbps", .max = "1000Tbps", .unset_word = "none",
     .help = "How fast one channel copies data"},
    {"reduce_rate", KEY_RATE, FIELD(reduce_rate), .min = "1Gbps", .max = "1000Tbps", .unset_word = "none",
     .help = "How fast one channel adds what it received to its own data"},
};
static const KeyTable server_keys = {KEYS(server_rows), .profiles = "models/server"};
#undef STRUCT

#define STRUCT WatchdogSettings
static const Key watchdog_rows[] = {
    {"detect", KEY_TIME, FIELD(detect), "none", "It trips on a queue that has been paused without a break for so long",
     .min = "1us", .unset_word = "none"},
    {"restore", KEY_TIME, FIELD(restore), "auto", "It lets go once there has been no pause for so long. `auto` is `detect`",
     .min = "1us", .unset_word = "auto"},
    {"action", KEY_CHOICE, FIELD(action), "drop",
     "Meanwhile the queue drops all that it holds and gets; sends in spite of pauses; or is only counted",
     CHOICES("drop", "forward", "alert")},
};
static const KeyTable watchdog_keys = {KEYS(watchdog_rows)};
#undef STRUCT

#define STRUCT PfcSettings
static const Key pfc_rows[] = {
    {"enabled", KEY_FLAG, FIELD(enabled), "true", "Whether ports send and obey pause frames"},
    {"priorities", KEY_PRIORITIES, FIELD(priorities), "[3]", "The lossless ones; the others drop at the tail"},
    {"alpha", KEY_NUMBER, FIELD(alpha), "0.125",
     "Pause when an ingress port and priority holds this times the free shared buffer",
     .min = "1/1024", .max = "1024", .instead_of = "xoff xon"},
    {"scaled_alpha", KEY_NUMBER, FIELD(scaled_alpha), .min = "1/1024", .max = "1", .instead_of = "alpha xoff xon",
     .help = "As in ns-3: `alpha` at the first GPU's rate, which doubles, up to 1, for each doubling of a port's rate"},
    {"xoff", KEY_BYTES, FIELD(xoff), BUFFER_BYTES, .help = "A static threshold: pause above this many ingress bytes"},
    {"xon", KEY_BYTES, FIELD(xon), BUFFER_BYTES, .help = "Resume at this many; two frames below `xoff` by default"},
    {"resume_offset", KEY_BYTES, FIELD(resume_offset), BUFFER_BYTES, .instead_of = "xon",
     .help = "Resume this far below the threshold; two frames by default"},
    {"reserved", KEY_BYTES, FIELD(reserved), "0B", "Set aside for each port, and added to its dynamic thresholds", .max = "16MB"},
    {"headroom", KEY_BYTES, FIELD(headroom), "auto",
     "Kept for each port and lossless priority, for what arrives after a pause. `auto` is enough for the worst case",
     BUFFER_BYTES, .unset_word = "auto"},
    {"headroom_bdp", KEY_NUMBER, FIELD(headroom_bdp), .max = "100", .instead_of = "headroom",
     .help = "The headroom as a multiple of the link's rate times its delay"},
    {"headroom_per", KEY_CHOICE, FIELD(headroom_per), "priority",
     "With `port`, it is taken from the buffer once, though each lossless priority may use all of it",
     CHOICES("priority", "port")},
    {"expires", KEY_FLAG, FIELD(expires), "true", "Whether a pause runs out unless it is renewed"},
    {"response_time", KEY_TIME, FIELD(response_time), "auto",
     "From a pause frame's arrival until the port obeys. `auto` is what SONiC allows at the link's rate",
     .max = "1ms", .unset_word = "auto"},
    {"watchdog", KEY_SECTION, FIELD(watchdog), .table = &watchdog_keys, .unset_word = "none",
     .help = "The switches' guard against storms and deadlocks; off unless `detect` is given"},
};
static const KeyTable pfc_keys = {KEYS(pfc_rows)};
#undef STRUCT

#define STRUCT EcnSettings
static const Key ecn_rows[] = {
    {"enabled", KEY_FLAG, FIELD(enabled), "true", "Whether switches mark data packets"},
    {"priorities", KEY_PRIORITIES, FIELD(priorities), "[0, 1, 2, 3, 4, 5, 6, 7]", "Those in which they do"},
    {"kmin", KEY_BYTES, FIELD(kmin), "auto",
     "Queue depth above which marking starts. `auto` is 950 KB at 400G, in proportion to the port's rate",
     BUFFER_BYTES, .unset_word = "auto"},
    {"kmax", KEY_BYTES, FIELD(kmax), "auto",
     "Depth above which every packet is marked. `auto` is 3000 KB at 400G, in proportion",
     BUFFER_BYTES, .unset_word = "auto"},
    {"kmin_bdp", KEY_NUMBER, FIELD(kmin_bdp), .max = "1000", .instead_of = "kmin", .help = "`kmin` as a multiple of the fabric's bandwidth-delay product"},
    {"kmax_bdp", KEY_NUMBER, FIELD(kmax_bdp), .max = "1000", .instead_of = "kmax", .help = "The same for `kmax`"},
    {"pmax", KEY_PROBABILITY, FIELD(pmax), "7%", "Chance of a mark at `kmax`"},
    {"mark_at", KEY_CHOICE, FIELD(mark_at), "dequeue",
     "On the bytes that a packet leaves behind, or on those that it finds", CHOICES("dequeue", "enqueue")},
};
static const KeyTable ecn_keys = {KEYS(ecn_rows)};
#undef STRUCT

#define STRUCT CreditSettings
static const Key credit_rows[] = {
    {"enabled", KEY_FLAG, FIELD(enabled), "false", "Link credits, as in InfiniBand, take PFC's place for `pfc.priorities`"},
    {"buffer", KEY_BYTES, FIELD(buffer), "auto", "For each port and priority. `auto` is twice what a link needs to stay busy; the least is two frames",
     BUFFER_BYTES, .unset_word = "auto"},
};
static const KeyTable credit_keys = {KEYS(credit_rows)};
#undef STRUCT

#define STRUCT TcpSettings
static const Key tcp_rows[] = {
    {"initial_window", KEY_COUNT, FIELD(initial_window), "10", "In segments", .min = "1", .max = "100000"},
    {"largest_window", KEY_BYTES, FIELD(largest_window), "6MiB", "What the receiver offers", .min = "64KB", .max = "1GB"},
    {"g", KEY_PROBABILITY, FIELD(g), "1/16", "Weight of the latest window in DCTCP's alpha"},
    {"min_rto", KEY_TIME, FIELD(min_rto), "5ms", "The least timeout; Linux has 200 ms unless it is tuned", .min = "1us", .max = "60s"},
    {"retries", KEY_COUNT, FIELD(retries), "15", "Timeouts in a row that a connection survives", .max = "255"},
};
static const KeyTable tcp_keys = {KEYS(tcp_rows)};
#undef STRUCT

#define STRUCT QosSettings
static const Key qos_rows[] = {
    {"strict", KEY_PRIORITIES, FIELD(strict), "[]", "Priorities served before all others, the highest first"},
    {"weights", KEY_WEIGHTS, FIELD(weights), "{}",
     "Priority to share of a busy port, such as `{3: 75, 4: 25}`. One that is not listed has 1"},
    {"cnp_priority", KEY_COUNT, FIELD(cnp_priority), "6", "Carries CNPs, and is always strict", .max = "7"},
};
static const KeyTable qos_keys = {KEYS(qos_rows)};
#undef STRUCT

#define STRUCT PluginRecord
static const Key plugin_rows[] = {
    {"name", KEY_TEXT, FIELD(name), .required = true, .help = "Of its algorithm"},
    {"hash", KEY_TEXT, FIELD(hash), .required = true, .help = "Of its file. Running with another build gives a warning"},
};
static const KeyTable plugin_keys = {KEYS(plugin_rows)};
#undef STRUCT

#define OWN_CC {"cc", KEY_ALGORITHM, .help = "Keys of `cc` for this traffic alone. The others are the general ones, unless it names another algorithm"}
#define GENERAL_CC {"cc", KEY_ALGORITHM, .default_yaml = "{}", .help = "Congestion control: its `algorithm`, and that one's parameters"}

const char *const collective_names[] = {"all-reduce", "all-gather", "reduce-scatter", "all-to-all", "send-recv", "broadcast", "reduce", NULL};
const char *const algorithm_names[] = {"ring", "tree", "hierarchical", "halving-doubling", "nvls", "nvls-tree", "auto", NULL};
const char *const protocol_names[] = {"simple", "ll", "ll128", "auto", NULL};
const char *const group_names[] = {"all", "tensor", "data", "pipeline", "expert", "context", "expert-data", NULL};
const char *const precision_names[] = {"bf16", "fp8", NULL};

/* The keys of one step. A job without `steps` has the same keys, for its single step. */
#define COLLECTIVE_KEYS(IN) \
    {"collective", KEY_CHOICE, FIELD(IN(collective)), .choices = collective_names, .help = "What the GPUs do together. `broadcast` and `reduce` are rooted at the first rank"}, \
    {"size", KEY_BYTES, FIELD(IN(size)), .min = "1B", \
     .help = "The whole array, as in nccl-tests: for all-to-all and send-recv, what one rank holds"}, \
    {"algorithm", KEY_CHOICE, FIELD(IN(algorithm)), .choices = algorithm_names, \
     .help = "`auto` is NCCL's own choice. The default is `ring`, or `auto` for a model or a workload file. All-to-all and send-recv have none"}, \
    {"protocol", KEY_CHOICE, FIELD(IN(protocol)), "auto", "`auto` is NCCL's own choice, or `simple` on a server with no `channel_rate`", \
     .choices = protocol_names}, \
    {"channels", KEY_COUNT, FIELD(IN(channels)), "auto", \
     "Rings or trees side by side, or an all-to-all's peers at a time. `auto` is as many as NCCL uses", \
     .min = "1", .max = "4096", .unset_word = "auto"}, \
    {"compute", KEY_TIME, FIELD(IN(compute)), "0s", "Before each collective"}
#define IN_STEP(member) member
#define IN_JOB(member) single_step.member
#define PARALLEL .min = "1", .max = "1048576"

#define STRUCT StepSettings
static const Key step_rows[] = {
    COLLECTIVE_KEYS(IN_STEP),
    {"group", KEY_CHOICE, FIELD(group), "all", "The collective runs in each group of this kind at once", .choices = group_names},
    {"overlap", KEY_FLAG, FIELD(overlap), "false", "A rank goes on while it runs, and waits for it only at the iteration's end"},
    {"repeat", KEY_COUNT, FIELD(repeat), "1", "So many times over, as for layers or gradient buckets", .min = "1", .max = "100000"},
    {"backward", KEY_FLAG, FIELD(backward), "false", "A send-recv goes to the rank before, not the next"},
};
static const KeyTable step_keys = {KEYS(step_rows)};
#undef STRUCT

#define STRUCT ModelSettings
#define WIDTH .min = "1", .max = "10000000"
static const Key model_rows[] = {
    BASE("A bundled model, a Hugging Face `config.json` or a YAML file,"),
    {"name", KEY_TEXT, FIELD(name), .help = "For results"},
    {"layers", KEY_COUNT, FIELD(layers), .min = "1", .max = "4096", .required = true, .help = "Transformer layers"},
    {"hidden", KEY_COUNT, FIELD(hidden), WIDTH, .required = true, .help = "The hidden size"},
    {"ffn", KEY_COUNT, FIELD(ffn), WIDTH, .required = true, .help = "The inner size of a dense layer's MLP"},
    {"heads", KEY_COUNT, FIELD(heads), .min = "1", .max = "65536", .required = true, .help = "Attention heads"},
    {"kv_heads", KEY_COUNT, FIELD(kv_heads), "all", "Heads of keys and values, in grouped-query attention", WIDTH, .unset_word = "all"},
    {"head_size", KEY_COUNT, FIELD(head_size), "auto", "`auto` is `hidden` over `heads`", .min = "1", .max = "65536", .unset_word = "auto"},
    {"vocab", KEY_COUNT, FIELD(vocab), WIDTH, .required = true, .help = "Tokens in the vocabulary"},
    {"gated", KEY_FLAG, FIELD(gated), "true", "An MLP has three matrices, not two"},
    {"tied_embeddings", KEY_FLAG, FIELD(tied_embeddings), "false", "The output layer shares the embedding's weights"},
    {"experts", KEY_COUNT, FIELD(experts), "none", "Routed experts in a layer", .min = "1", .max = "65536", .unset_word = "none"},
    {"experts_per_token", KEY_COUNT, FIELD(experts_per_token), "1", "Of those, how many each token visits", WIDTH},
    {"expert_ffn", KEY_COUNT, FIELD(expert_ffn), "auto", "An expert's inner size. `auto` is `ffn`", WIDTH, .unset_word = "auto"},
    {"shared_experts", KEY_COUNT, FIELD(shared_experts), "0", "Experts that every token visits as well", .max = "1024"},
    {"dense_layers", KEY_COUNT, FIELD(dense_layers), "0", "The first layers, which have an MLP in place of experts", .max = "4096"},
    {"kv_rank", KEY_COUNT, FIELD(kv_rank), "none", "In latent attention, the size that keys and values are compressed to", WIDTH, .unset_word = "none"},
    {"query_rank", KEY_COUNT, FIELD(query_rank), "none", "The same for queries", WIDTH, .unset_word = "none"},
    {"rope_size", KEY_COUNT, FIELD(rope_size), "0", "In latent attention, the rotary part of a query or key, beside `head_size`", .max = "65536"},
};
static const KeyTable model_keys = {KEYS(model_rows), .bases = "models/llm"};
#undef STRUCT

#define STRUCT JobSettings
#define TRAINING(member) FIELD(training.member)
#define FOR_MODEL .needs = "model"
#define OWN_TRAFFIC "collective size channels compute steps model"
static const Key job_rows[] = {
    {"name", KEY_TEXT, FIELD(name), .help = "`job0`, `job1` and so on by default"},
    COLLECTIVE_KEYS(IN_JOB),
    {"steps", KEY_LIST, FIELD(steps), .table = &step_keys, .instead_of = "collective size algorithm protocol channels compute",
     .help = "A training step: compute, a collective or both in each entry"},
    {"model", KEY_SECTION, TRAINING(model), .table = &model_keys, .instead_of = "collective size channels compute steps",
     .help = "The job trains this: a bundled model's name, a Hugging Face `config.json`, or a map"},
    {"workload", KEY_WORKLOAD_FILE, FIELD(workload), .instead_of = "workload_data " OWN_TRAFFIC,
     .help = "The job runs this: an AICB or GOAL file, or any one file of a Chakra set. Rank r runs on the job's rth GPU"},
    {"workload_data", KEY_WORKLOAD_DATA, FIELD(workload), .instead_of = OWN_TRAFFIC,
     .help = "A name, and then such files, each gzipped and in base64, which is how a stored run keeps them"},
    {"sequence", KEY_COUNT, TRAINING(sequence), WIDTH, FOR_MODEL, .required = true, .help = "Tokens in a sequence"},
    {"global_batch", KEY_COUNT, TRAINING(global_batch), WIDTH, FOR_MODEL, .required = true, .help = "Sequences in an iteration"},
    {"micro_batch", KEY_COUNT, TRAINING(micro_batch), "1", "Sequences that go through the pipeline together", .min = "1", .max = "65536", FOR_MODEL},
    {"virtual_stages", KEY_COUNT, TRAINING(virtual_stages), "1", "Chunks of the model on each stage; above 1, the pipeline is interleaved",
     .min = "1", .max = "4096", FOR_MODEL},
    {"uneven_stages", KEY_FLAG, TRAINING(uneven_stages), "false",
     "Allows layers that the stages do not divide. The stages at the ends take one fewer", FOR_MODEL},
    {"sharding", KEY_CHOICE, TRAINING(sharding), "optimizer", "What is split over the data group: the optimizer's state, nothing, or the weights too",
     CHOICES("optimizer", "none", "full"), FOR_MODEL},
    {"recompute", KEY_CHOICE, TRAINING(recompute), "none", "What the backward pass computes again: nothing, attention, or each whole layer",
     CHOICES("none", "selective", "full"), FOR_MODEL},
    {"precision", KEY_CHOICE, TRAINING(precision), "bf16", "Of the layers' matrix products, and of tokens on their way to experts",
     .choices = precision_names, FOR_MODEL},
    {"efficiency", KEY_PROBABILITY, TRAINING(efficiency), "auto",
     "The share of the GPU's peak that it reaches while it computes. `auto` goes by the GPU's profile",
     .min = "0.1%", .unset_word = "auto", FOR_MODEL},
    {"expert_skew", KEY_NUMBER, TRAINING(expert_skew), "0",
     "The busiest rank of an expert group gets this much more than its share of the tokens; 0.5 is half as many again",
     .max = "1024", FOR_MODEL},
    {"tensor_parallel", KEY_COUNT, FIELD(tensor_parallel), "1", "Neighbouring ranks in a tensor group", PARALLEL},
    {"context_parallel", KEY_COUNT, FIELD(context_parallel), "1", "Tensor groups that split a sequence between them", PARALLEL},
    {"pipeline_parallel", KEY_COUNT, FIELD(pipeline_parallel), "1", "Stages; the ranks that are left make the data groups", PARALLEL},
    {"expert_parallel", KEY_COUNT, FIELD(expert_parallel), "1", "Ranks in an expert group: of a data group if they divide it, and otherwise neighbours", PARALLEL},
    {"gpus", KEY_GPUS, FIELD(gpus), "all", "The ranks", .instead_of = "servers"},
    {"servers", KEY_COUNT, FIELD(servers), .min = "1", .max = "1048576", .help = "The job takes so many servers that no other job has"},
    {"placement", KEY_CHOICE, FIELD(placement), "packed",
     "The order of its servers: by number, with neighbours on different leaves, or shuffled. "
     "`fragmented` shuffles them too, and draws its `servers` from anywhere instead of taking the first",
     CHOICES("packed", "striped", "random", "fragmented")},
    {"topology_aware", KEY_FLAG, FIELD(topology_aware), "true", "With `false` the ranks are shuffled, and rings and trees ignore servers and rails"},
    {"queue_pairs", KEY_COUNT, FIELD(queue_pairs), "1", "For each connection; messages take them in turn",
     .min = "1", .max = "128"},
    {"pxn", KEY_FLAG, FIELD(pxn), "true",
     "Send by the NIC on the receiver's rail, crossing NVLink to reach it. Rings keep to their rails either way"},
    PRIORITY,
    OWN_CC,
    {"iterations", KEY_COUNT, FIELD(iterations), "1", "Each is the compute and then the collective, or all the steps",
     .min = "1", .max = "1000000"},
    {"start", KEY_TIME, FIELD(start), "0s", "When the first iteration begins"},
};
static const KeyTable job_keys = {KEYS(job_rows)};
#undef STRUCT

#define STRUCT FlowSettings
#define BY_PATTERN "pattern from to size duration count load sizes senders repeat every"
static const Key flow_rows[] = {
    {"pattern", KEY_CHOICE, FIELD(pattern), "listed",
     "A flow from each of `from` to each of `to`; to one each, at random; at random times; or from `senders` of them to one, drawn afresh each time",
     CHOICES("listed", "permutation", "poisson", "incast")},
    {"name", KEY_TEXT, FIELD(name), .help = "`flow0`, `flow1` and so on by default"},
    {"from", KEY_GPUS, FIELD(from), .help = "Senders. Required when listed; otherwise all GPUs by default"},
    {"to", KEY_GPUS, FIELD(to), .help = "Receivers, such as `8-15`, `storage0-3` or `storage`. Required when listed; otherwise the senders by default"},
    {"size", KEY_BYTES, FIELD(size), .min = "1B", .instead_of = "duration", .only_for = ~BIT(PATTERN_POISSON),
     .help = "Of each flow"},
    {"duration", KEY_TIME, FIELD(duration), .min = "1ns",
     .help = "How long each flow sends; for `poisson`, how long new flows arrive"},
    {"count", KEY_COUNT, FIELD(count), "1", "Flows between each pair", .min = "1", .max = "1000000",
     .only_for = ~BIT(PATTERN_POISSON)},
    {"senders", KEY_COUNT, FIELD(senders), .min = "1", .max = "1048576", .required = true, .only_for = BIT(PATTERN_INCAST), .help = "How many of `from` send at once"},
    {"repeat", KEY_COUNT, FIELD(repeat), .min = "1", .max = "10000000", .only_for = ~BIT(PATTERN_POISSON), .help = "How many times the flows start; once by default. It goes with `every`"},
    {"every", KEY_TIME, FIELD(every), .min = "1ns", .only_for = ~BIT(PATTERN_POISSON), .help = "The time from one start to the next"},
    {"load", KEY_NUMBER, FIELD(load), .min = "1e-9", .max = "100%", .required = true,
     .only_for = BIT(PATTERN_POISSON), .help = "Payload offered, as a share of each sender's link rate"},
    {"sizes", KEY_SIZES, FIELD(sizes), .required = true, .only_for = BIT(PATTERN_POISSON),
     .help = "One size; `websearch`, `hadoop`, `storage` or `rpc`; points such as `[[1KB, 0%], [1MB, 100%]]`; or a file of `bytes cumulative_share` lines that ends at 100 or at 1"},
    {"size_bins", KEY_SIZE_BINS, FIELD(size_bins), .help = "The upper edges of the bins of `slowdown_by_size`; by default 1 KB, 10 KB, 100 KB and so on"},
    {"file", KEY_FLOW_FILE, FIELD(table), .instead_of = "csv " BY_PATTERN,
     .help = "A CSV file with the columns `from`, `to`, `size_bytes` and, if wanted, `start_s`, `priority`, `dst_port` and those of [triggers](transports.md#triggers)"},
    {"csv", KEY_FLOW_CSV, FIELD(table), .instead_of = BY_PATTERN,
     .help = "The text of such a file, which is how a stored run keeps it"},
    {"start", KEY_TIME, FIELD(start), "0s", "When the flows begin; it is added to a file's times"},
    PRIORITY,
    OWN_CC,
    {"rate", KEY_RATE, FIELD(rate), "none", "A limit on each flow's rate on the wire", .min = "1Kbps",
     .max = "100Tbps", .unset_word = "none"},
    {"transport", KEY_CHOICE, FIELD(transport), "roce", "RDMA writes, or TCP with DCTCP's response to ECN", CHOICES("roce", "tcp")},
    {"dst_port", KEY_COUNT, FIELD(dst_port), "100", "A label for exports, by which ns-3's scripts tell traffic apart",
     .max = "65535"},
};
static const KeyTable flow_keys = {KEYS(flow_rows)};
#undef STRUCT

#define STRUCT FaultSettings
#define ON_LINKS .only_for = (BIT(FAULT_LINK_DOWN) | BIT(FAULT_PACKET_LOSS) | BIT(FAULT_SLOW_LINK))
static const Key fault_rows[] = {
    {"kind", KEY_CHOICE, FIELD(kind), .required = true, .help = "What goes wrong",
     CHOICES("nic-stall", "slow-nic", "slow-gpu", "link-down", "packet-loss", "route", "slow-link")},
    {"node", KEY_NAMES, FIELD(nodes), .instead_of = "link count",
     .help = "Where, or a list of nodes. A fault of links is then on all of theirs"},
    {"link", KEY_NAMES, FIELD(link), ON_LINKS, .help = "Its two ends: `leaf0-spine1` or `[leaf0, spine1]`"},
    {"count", KEY_COUNT, FIELD(count), PORT_COUNT, ON_LINKS, .help = "How many of several parallel links; all by default"},
    {"fraction", KEY_PROBABILITY, FIELD(fraction), ON_LINKS, .instead_of = "node link count",
     .help = "This share of the links between switches, to the nearest whole link, drawn by the seed"},
    {"at", KEY_TIME, FIELD(at), "0s", "When it begins"},
    {"for", KEY_TIME, FIELD(duration), "ever", "How long it lasts", .min = "1ns", .unset_word = "ever"},
    {"rate", KEY_RATE, FIELD(rate), LINK_RATE, .required = true, .only_for = BIT(FAULT_SLOW_NIC) | BIT(FAULT_SLOW_LINK),
     .help = "What the NIC or the link can carry, each way"},
    {"factor", KEY_NUMBER, FIELD(factor), .min = "1", .max = "1000000", .required = true, .only_for = BIT(FAULT_SLOW_GPU),
     .help = "How many times as long a job's `compute` takes"},
    {"reroute_after", KEY_TIME, FIELD(reroute_after), "auto",
     "Until the routes show that the link has gone, or is back. `auto` is 10 ms, but a link that is down from the start is known",
     .unset_word = "auto", .only_for = BIT(FAULT_LINK_DOWN)},
    {"probability", KEY_PROBABILITY, FIELD(probability), .required = true, .only_for = BIT(FAULT_PACKET_LOSS),
     .help = "Of losing each packet, each way"},
    {"to", KEY_GPUS, FIELD(to), .required = true, .only_for = BIT(FAULT_ROUTE), .help = "The destinations of a static route"},
    {"via", KEY_TEXT, FIELD(via), .required = true, .only_for = BIT(FAULT_ROUTE), .help = "The neighbour that `node` sends them to"},
};
static const KeyTable fault_keys = {KEYS(fault_rows)};
#undef STRUCT

#define STRUCT ChangeSettings
static const Key change_rows[] = {
    {"at", KEY_TIME, FIELD(at), .required = true, .help = "When"},
    {"node", KEY_NAMES, FIELD(nodes), .help = "Change only these nodes. They then keep these keys through later changes that name no node"},
    {"set", KEY_SETTINGS, .required = true,
     .help = "Keys of `ecn`, `pfc` and `cc` with their new values, such as `{ecn.enabled: true}`. Headroom, timing and the algorithm cannot change"},
};
static const KeyTable change_keys = {KEYS(change_rows)};
#undef STRUCT

#define DEVICE_SECTIONS \
    {"switch", KEY_SECTION, FIELD(device.sw), .table = &switch_keys, .help = "Switches"}, \
    {"nic", KEY_SECTION, FIELD(device.nic), .table = &nic_keys, .help = "NICs"}, \
    {"pfc", KEY_SECTION, FIELD(device.pfc), .table = &pfc_keys, .help = "Priority flow control"}, \
    {"ecn", KEY_SECTION, FIELD(device.ecn), .table = &ecn_keys, .help = "RED marking"}

#define STRUCT Override
static const Key override_rows[] = {
    {"node", KEY_NAMES, FIELD(nodes), .help = "Choose the ports of this node, or of a list of nodes"},
    {"tier", KEY_CHOICE, FIELD(tier), CHOICES("gpu", "leaf", "spine", "core"),
     .help = "Choose a tier. Any switch that has GPUs on it is a leaf"},
    {"link_rate", KEY_RATE, FIELD(link_rate), LINK_RATE, .help = "Choose the ports of this rate"},
    {"peer", KEY_TEXT, FIELD(peer), .help = "Choose the ports that lead to this node"},
    {"port", KEY_TEXT, FIELD(port), .help = "Choose the port of this name, or of this number in its node, from 0"},
    {"priority", KEY_PRIORITIES, FIELD(priorities), .help = "Choose these priorities. The entry may then set only keys of `ecn`"},
    OWN_CC,
    DEVICE_SECTIONS,
};
static const KeyTable override_keys = {KEYS(override_rows), .is_partial = true};
#undef STRUCT

#define STRUCT Span
static const Key measure_rows[] = {
    {"from", KEY_TIME, FIELD(from), "0s", "Its start"},
    {"to", KEY_TIME, FIELD(to), "none", "Its end", .unset_word = "none"},
};
static const KeyTable measure_keys = {KEYS(measure_rows)};
#undef STRUCT

#define STRUCT TraceSettings
static const Key trace_rows[] = {
    {"interval", KEY_TIME, FIELD(interval), "auto",
     "Of the time series; it doubles whenever they fill their budget", .min = "10ns", .unset_word = "auto"},
    {"budget", KEY_BYTES, FIELD(budget), "auto",
     "For the time series and the pauses, before compression. `auto` is 16 MB, or 16 intervals if that is more",
     .min = "10KB", .max = "1TB", .unset_word = "auto"},
    {"capture", KEY_NAMES, FIELD(capture), .help = "Nodes whose links are recorded frame by frame, for `export --as pcap`"},
    {"capture_from", KEY_TIME, FIELD(capture_from), "0s", "The capture leaves out frames that arrive before this"},
    {"capture_kinds", KEY_NAMES, FIELD(capture_kinds), .help = "The capture keeps only these of `data`, `ack`, `nak`, `cnp`, `pause` and `marked`; all by default"},
    {"capture_flows", KEY_NAMES, FIELD(capture_flows), .help = "The capture keeps only pause frames and these flows, named as in `trace.flows`; all traffic by default"},
    {"capture_frames", KEY_COUNT, FIELD(capture_frames), "1000000", "The capture keeps so many of the earliest",
     .min = "1", .max = "100000000"},
    {"flows", KEY_NAMES, FIELD(flows), .help = "Flows to record over time in `/flow_trace`: rows of `/flows`, ranges such as `0-7`, or names of entries of `flows`. At most 256 flows"},
    {"flow_rows", KEY_COUNT, FIELD(flow_rows), "1000000", "The flow trace keeps so many of the earliest rows", .min = "1", .max = "100000000"},
    {"ranks", KEY_COUNT, FIELD(ranks), "16", "The timeline follows so many of each job's ranks, evenly spaced", .max = "1048576"},
    {"operations", KEY_COUNT, FIELD(operations), "100000", "The timeline keeps so many in all, the earliest of each rank",
     .min = "1", .max = "100000000"},
};
static const KeyTable trace_keys = {KEYS(trace_rows)};
#undef STRUCT

#define STRUCT PriceSettings
static const Key price_rows[] = {
    {"switch", KEY_PRICES, FIELD(sw), .help = "Of each switch: a number, or a map by its model or its ports' rate"},
    {"optic", KEY_PRICES, FIELD(optic), .help = "Of each end of an optical link, with its share of the fibre: a number, or a map by rate"},
    {"copper", KEY_PRICES, FIELD(copper), .help = "Of a whole copper link: a number, or a map by rate. Without it, every link is optical"},
    {"copper_reach", KEY_LENGTH, FIELD(copper_reach), "3m", "Cables up to this length are copper", CABLE, .needs = "copper"},
    {"nic", KEY_PRICES, FIELD(nic), .help = "Of each NIC: a number, or a map by its model or by the rate of all its ports together"},
    {"gpu", KEY_PRICES, FIELD(gpu), .help = "Of each GPU, with its share of the server: a number, or a map by model"},
};
static const KeyTable price_keys = {KEYS(price_rows)};
#undef STRUCT

#define STRUCT Settings
#define OVERRIDES \
    {"overrides", KEY_LIST, FIELD(overrides), .table = &override_keys, \
     .help = "Other settings for the ports that match all of an entry's choices; the last entry wins"}
static const Key port_rows[] = {DEVICE_SECTIONS, OVERRIDES, GENERAL_CC};
const KeyTable port_keys = {KEYS(port_rows)};

static const Key scenario_rows[] = {
    {"name", KEY_TEXT, FIELD(name), .help = "The file's name by default"},
    {"description", KEY_TEXT, FIELD(description), .help = "What the scenario shows"},
    {"extends", KEY_FILE, .help = "A file or bundled scenario to start from"},
    {"seed", KEY_COUNT, FIELD(seed), "1", "Of path hashes, marks, random traffic and random placement"},
    {"stop", KEY_TIME, FIELD(stop), "none", "A limit on simulated time", .min = "1ns", .unset_word = "none"},
    {"stop_when_stuck", KEY_FLAG, FIELD(stop_when_stuck), "true", "A deadlock or a stall ends the run at once. Otherwise it goes on until `stop`"},
    {"fidelity", KEY_CHOICE, FIELD(fidelity), "packet", "`fast` simulates a sample of the jobs' packets, and skips the rest at the pace that it measured",
     CHOICES("packet", "fast")},
    {"routing", KEY_CHOICE, FIELD(routing), "ecmp",
     "Among shortest paths: one for each queue pair; all in turn; the shortest queue for each packet; or for each burst; or by a hash of what the sender picks for each packet",
     CHOICES("ecmp", "spray", "adaptive", "flowlet", "entropy")},
    {"topology", KEY_SECTION, FIELD(topology), .table = &topology_keys, .required = true, .help = "The fabric"},
    {"framing", KEY_SECTION, FIELD(framing), .table = &framing_keys, .help = "The sizes of frames"},
    DEVICE_SECTIONS,
    {"server", KEY_SECTION, FIELD(server), .table = &server_keys, .help = "The inside of a server"},
    {"credits", KEY_SECTION, FIELD(credits), .table = &credit_keys, .help = "Flow control by credits"},
    {"tcp", KEY_SECTION, FIELD(tcp), .table = &tcp_keys, .help = "For flows with `transport: tcp`"},
    {"qos", KEY_SECTION, FIELD(qos), .table = &qos_keys, .help = "How priorities share a port, on switches and NICs"},
    GENERAL_CC,
    {"load_balancer", KEY_ALGORITHM, .default_yaml = "{}", .help = "The parameters of `nic.load_balancer`"},
    {"marking", KEY_ALGORITHM, .default_yaml = "{}", .help = "The rule by which switches mark: its `algorithm`, `red` or a plug-in's, and that one's parameters"},
    {"plugins", KEY_LIST, FIELD(plugins), .table = &plugin_keys, .help = "A stored scenario's record of the plug-ins that it used. It never loads one"},
    {"prices", KEY_SECTION, FIELD(prices), .table = &price_keys, .help = "What the parts cost, in any one currency"},
    {"only_job", KEY_TEXT, FIELD(only_job), .help = "Runs just the job of this name and no flows, on the servers that it has among the others"},
    {"jobs", KEY_LIST, FIELD(jobs), .table = &job_keys, .help = "Collectives, all running at once"},
    {"flows", KEY_LIST, FIELD(flows), .table = &flow_keys, .help = "RDMA writes or TCP transfers, each on its own connection"},
    {"faults", KEY_LIST, FIELD(faults), .table = &fault_keys, .help = "What goes wrong, and when"},
    OVERRIDES,
    {"changes", KEY_LIST, FIELD(changes), .table = &change_keys, .help = "Settings that change during the run"},
    {"measure", KEY_SECTION, FIELD(measure), .table = &measure_keys,
     .help = "The span that goodput, fairness, completion times and the queue percentile cover"},
    {"trace", KEY_SECTION, FIELD(trace), .table = &trace_keys, .help = "What is recorded; it never changes a result"},
};
const KeyTable scenario_keys = {KEYS(scenario_rows)};
// clang-format on
