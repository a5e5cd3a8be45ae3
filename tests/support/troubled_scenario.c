#include "support/maker.h"
#include "support/random_scenario.h"

/* Each gives the names of two neighbouring switches. */
typedef struct Pair {
    const char *a, *b;
} Pair;

static Pair add_ring(Maker *maker)
{
    int switches = between(maker, 4, 7), first = between(maker, 0, switches - 1);
    maker->gpus = switches * between(maker, 1, 2);
    add(maker, textf("topology: {kind: ring, switches: %d, servers: %d, ", switches, maker->gpus));
    return (Pair){textf("sw%d", first), textf("sw%d", (first + 1) % switches)};
}

static Pair add_clos(Maker *maker)
{
    maker->gpus = 8;
    add(maker, "topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 2, leaf_uplinks: 2, ");
    return (Pair){"leaf0", "spine0"};
}

/* A ring with a chord, and one GPU that has two links. */
static Pair add_mesh(Maker *maker)
{
    maker->gpus = between(maker, 6, 8);
    add(maker, "topology: {kind: custom, links: [{a: s0, b: s2}, {a: gpu0, b: s1}, ");
    for (int i = 0; i < maker->gpus; i++)
        add(maker, textf("{a: gpu%d, b: s%d, rate: 100G}, {a: s%d, b: s%d<||, delay: 6us>}, ", i, i,
                         i, (i + 1) % maker->gpus));
    add(maker, "], ");
    return (Pair){"s0", "s1"};
}

static void add_flows(Maker *maker)
{
    int stride = between(maker, 2, maker->gpus / 2);
    add(maker, "flows:\n");
    for (int from = 0; from < maker->gpus; from++)
        add(maker, textf("- {from: %d, to: %d, size: <300KB|600KB>, count: <1|2|3>, priority: "
                         "<3|3|3|3|3|3|3|4>}\n",
                         from, (from + stride) % maker->gpus));
}

static void add_faults(Maker *maker, Pair pair, bool is_clos)
{
    int gpu = between(maker, 0, maker->gpus - 1);
    add(maker, "faults: [");
    if (is_clos)
        add(maker, "{kind: link-down, link: leaf1-spine1}, {kind: link-down, link: leaf0-spine0, "
                   "at: <0s|20us>, reroute_after: 5us<||, for: 200us>}, ");
    switch (between(maker, 0, 11)) {
    case 0:
        add(maker,
            textf("{kind: nic-stall, node: gpu%d, at: <0s|15us>, for: <ever|40us|900us>}", gpu));
        break;
    case 1:
        add(maker,
            textf("{kind: slow-nic, node: gpu%d, rate: 10G, at: 5us, for: <ever|60us>}", gpu));
        break;
    case 2:
        add(maker, textf("{kind: link-down, link: %s-%s, at: <20us|300us>, for: <ever|3us|100us>, "
                         "reroute_after: <0s|30us>}",
                         pair.a, pair.b));
        break;
    case 3:
        add(maker, textf("{kind: route, node: %s, via: %s, to: %d, for: 150us}, {kind: route, "
                         "node: %s, via: %s, to: %d, for: 150us}",
                         pair.a, pair.b, gpu, pair.b, pair.a, gpu));
        break;
    case 4:
        add(maker, textf("{kind: packet-loss, node: %s, probability: 0.5%%, for: 100us}", pair.a));
        break;
    case 5:
        add(maker, "{kind: link-down, node: gpu0, at: 10us, for: 50us, reroute_after: 5us}");
        break;
    default:
        break;
    }
    add(maker, "]\n");
}

const char *random_troubled_scenario(int seed)
{
    Maker maker = {.rng = random_stream(seed, RANDOM_FLOWS, 1), .yaml = textf("seed: %d\n", seed)};
    int shape = between(&maker, 0, 4);
    Pair pair = shape == 0 ? add_clos(&maker) : shape == 1 ? add_mesh(&maker) : add_ring(&maker);
    add(&maker, "link_rate: <40G|100G>, link_delay: <100ns|1us|4us>}\n"
                "routing: <ecmp|ecmp|ecmp|ecmp|spray|adaptive|flowlet>\n"
                "switch: {buffer: <3MB|4MB>}\n"
                "nic: {mtu: <1500|9000>, ack_timeout: <400us|5ms>, retries: <3|40>, stall_timeout: "
                "<none|none|300us>}\n"
                "ecn: {enabled: <false|false|false|true>, kmin: 20KB, kmax: 80KB}\n");
    add(&maker,
        !between(&maker, 0, 4)
            ? "credits: {enabled: true, buffer: <auto|40KB>}\npfc: {priorities: [3, 4]}\n"
            : "pfc: {priorities: [3, 4], <alpha: 0.01|alpha: 0.05|alpha: 2|xoff: 30KB|xoff: "
              "60KB, xon: 10KB>, expires: <true|true|false>\n"
              "      <||||, watchdog: {detect: 30us}|, watchdog: {detect: 100us, restore: 20us, "
              "action: forward}|, watchdog: {detect: 50us, action: alert}>}\n"
              "<||||||changes: [{at: 400us, set: {pfc.alpha: 8}}]|changes: [{at: 300us, set: "
              "{pfc.watchdog.detect: 40us}}]|"
              "changes: [{at: 90us, set: {pfc.enabled: false}}, {at: 130us, set: {pfc.enabled: "
              "true}}]>\n");
    add_flows(&maker);
    add_faults(&maker, pair, shape == 0);
    gsl_rng_free(maker.rng);
    return maker.yaml;
}
