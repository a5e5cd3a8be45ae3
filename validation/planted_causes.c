#include "planted_causes.h"

#include "draw.h"

#include <stdlib.h>
#include <string.h>

enum { GPUS = 16 };

/* What a cause needs of the healthy scenario. */
enum {
    NEEDS_SPINES = 1,
    NEEDS_COMPUTE = 2,
    NEEDS_BONDS = 4,
    NEEDS_QUEUES = 8, /* traffic that meets in the switches, though it fits its links */
    NEEDS_PAUSES = 16,
};

typedef struct Draft {
    gsl_rng *rng;
    FILE *out;
    unsigned needs;
    int gbps;
    int gpu;        /* one that is drawn for the fault */
    double seconds; /* about how long the healthy run takes */
    PlantedCause cause;
} Draft;

static bool one_in(const Draft *draft, unsigned long count)
{
    return !gsl_rng_uniform_int(draft->rng, count);
}

static void write_fabric(Draft *draft)
{
    FILE *out = draft->out;
    gsl_rng *rng = draft->rng;
    draft->gbps = draw(rng, int, 100, 200, 400, 400);
    fprintf(out, "topology: {link_rate: %dG, cable: %s, ", draft->gbps,
            draw_text(rng, "10m", "30m", "100m"));
    if (draft->needs & NEEDS_BONDS) {
        fputs("kind: custom, gpus_per_server: 1, links: [", out);
        for (int gpu = 0; gpu < GPUS; gpu++)
            fprintf(out, "{a: gpu%d, b: tor, count: 2}, ", gpu);
        fputs("]}\n", out);
        return;
    }
    static const char *const kinds[] = {
        "leaf-spine, servers: 16, gpus_per_server: 1, leaf_downlinks: 4",
        "leaf-spine, servers: 4, gpus_per_server: 4, leaf_downlinks: 4",
        "rail, servers: 8, gpus_per_server: 2, leaf_downlinks: 4",
        ("leaf-spine, tiers: 3, servers: 16, gpus_per_server: 1, leaf_downlinks: 4, "
         "leaves_per_pod: 2"),
        "star, servers: 2, gpus_per_server: 8"};
    unsigned long kind = gsl_rng_uniform_int(rng, COUNT_OF(kinds) - (draft->needs & NEEDS_SPINES));
    fprintf(out, "kind: %s}\nrouting: %s\n", kinds[kind],
            kind + 1 == COUNT_OF(kinds) ? "ecmp" : draw_text(rng, "spray", "adaptive"));
}

static void write_settings(const Draft *draft)
{
    FILE *out = draft->out;
    gsl_rng *rng = draft->rng;
    fputs(draw_text(rng, "server: {gpu: h100}\n", "server: {gpu: h100}\n",
                    "server: {model: hgx-h100}\n"),
          out);
    fprintf(out, "nic: {ack_timeout: %s, retries: 20}\n", draw_text(rng, "2ms", "4ms", "16ms"));
    if (draft->needs & NEEDS_PAUSES)
        fprintf(out, "pfc: {xoff: %dKB, headroom: %dKB}\necn: {enabled: false}\n",
                draw(rng, int, 50, 200, 400), 40 + draft->gbps / 2);
    else if (!(draft->needs & NEEDS_QUEUES))
        fputs(draw_text(rng, "", "", "", "ecn: {enabled: false}\n",
                        "cc: {algorithm: dcqcn-paper}\n",
                        "cc: {increase_period: 55us, additive_step: 50Mbps}\n"),
              out);
}

static void write_collective(const Draft *draft)
{
    gsl_rng *rng = draft->rng;
    fputs(draft->needs & NEEDS_QUEUES
              ? draw_text(rng, "collective: all-to-all", "collective: all-reduce, algorithm: tree")
              : draw_text(rng, "collective: all-reduce", "collective: all-reduce",
                          "collective: all-gather", "collective: all-reduce, algorithm: tree",
                          "collective: all-to-all",
                          "collective: all-reduce, algorithm: halving-doubling",
                          "collective: send-recv"),
          draft->out);
    fprintf(draft->out, ", size: %s", draw_text(rng, "16MiB", "32MiB", "64MiB"));
    if (draft->needs & NEEDS_BONDS)
        fputs(", channels: 1", draft->out);
    if (draft->needs & NEEDS_COMPUTE || one_in(draft, 2))
        fprintf(draft->out, ", compute: %s", draw_text(rng, "200us", "1ms", "3ms"));
}

static void write_steps(const Draft *draft)
{
    gsl_rng *rng = draft->rng;
    fputs("tensor_parallel: 2, pipeline_parallel: 2, steps: [", draft->out);
    for (unsigned long left = 2 + gsl_rng_uniform_int(rng, 2); left; left--) {
        fputs("{", draft->out);
        write_collective(draft);
        fprintf(draft->out, ", group: %s, overlap: %s}, ",
                draw_text(rng, "all", "data", "data", "pipeline", "tensor"),
                one_in(draft, 5) ? "true" : "false");
    }
    fputs("]", draft->out);
}

static void write_model(const Draft *draft)
{
    if (one_in(draft, 2))
        fprintf(
            draft->out,
            "model: {layers: 4, hidden: 2048, ffn: 4096, heads: 16, vocab: 4000}, sequence: 2048, "
            "global_batch: 16, tensor_parallel: 2, %s",
            draw_text(draft->rng, "pipeline_parallel: 2", "context_parallel: 2", "sharding: full"));
    else
        fprintf(draft->out,
                "model: {layers: 2, hidden: 1024, ffn: 1024, heads: 8, vocab: 4000, experts: 16, "
                "experts_per_token: 2}, sequence: 4096, global_batch: 16, %s",
                draw_text(draft->rng, "expert_parallel: 16",
                          "expert_parallel: 8, pipeline_parallel: 2"));
}

static void write_traffic(const Draft *draft)
{
    FILE *out = draft->out;
    gsl_rng *rng = draft->rng;
    unsigned long kind = gsl_rng_uniform_int(rng, 10);
    if (kind == 0 && !(draft->needs & ~NEEDS_SPINES)) {
        fprintf(out, "flows: [{pattern: permutation, size: %s}]\n", draw_text(rng, "10MB", "40MB"));
        return;
    }
    fprintf(out, "jobs: [{placement: %s, ", draw_text(rng, "packed", "striped", "random"));
    if (draft->needs & NEEDS_BONDS)
        fputs("queue_pairs: 2, ", out);
    if (kind == 1 && !(draft->needs & NEEDS_BONDS)) {
        fputs("iterations: 12, collective: all-reduce, size: 64MiB, compute: 500us}]\nfidelity: "
              "fast\n",
              out);
        return;
    }
    if (kind <= 3 && !(draft->needs & NEEDS_BONDS)) {
        write_model(draft);
    } else {
        fprintf(out, "iterations: %d, ", draw(rng, int, 1, 1, 3));
        (kind <= 6 ? write_steps : write_collective)(draft);
    }
    fputs("}]\n", out);
}

#define OVERRIDE(draft, index, ...)                                                                \
    ((draft)->cause.planted[index] = formatted_text_make(__VA_ARGS__))

/* From the start in half of the scenarios, and otherwise from the first half of the run. */
static double start_us(const Draft *draft)
{
    return one_in(draft, 2) ? 0 : 0.5e6 * draft->seconds * gsl_rng_uniform(draft->rng);
}

static int slower_gbps(const Draft *draft)
{
    return draft->gbps / draw(draft->rng, int, 2, 2, 4);
}

static void name_gpu(Draft *draft)
{
    draft->cause.part = formatted_text_make("gpu%d", draft->gpu);
}

static void plant_slow_host_link(Draft *draft)
{
    name_gpu(draft);
    int gbps = slower_gbps(draft);
    OVERRIDE(draft, 0, "faults=[{kind: slow-link, node: gpu%d, rate: %dG, at: %.0fus}]", draft->gpu,
             gbps, start_us(draft));
}

static void plant_slow_uplink(Draft *draft)
{
    draft->cause.part = formatted_text_make("leaf1");
    int gbps = slower_gbps(draft);
    OVERRIDE(draft, 0, "faults=[{kind: slow-link, link: leaf1-spine0, rate: %dG, at: %.0fus}]",
             gbps, start_us(draft));
}

static void plant_slow_nic(Draft *draft)
{
    name_gpu(draft);
    int gbps = slower_gbps(draft);
    OVERRIDE(draft, 0, "faults=[{kind: slow-nic, node: gpu%d, rate: %dG, at: %.0fus}]", draft->gpu,
             gbps, start_us(draft));
}

static void plant_slow_gpu(Draft *draft)
{
    name_gpu(draft);
    double factor = draw(draft->rng, double, 1.5, 2, 4);
    OVERRIDE(draft, 0, "faults=[{kind: slow-gpu, node: gpu%d, factor: %g, at: %.0fus}]", draft->gpu,
             factor, start_us(draft));
}

static void plant_link_down(Draft *draft)
{
    draft->cause.part = formatted_text_make("leaf1");
    OVERRIDE(draft, 0,
             "faults=[{kind: link-down, link: leaf1-spine0, reroute_after: 0s, at: %.0fus}]",
             start_us(draft));
}

static void plant_lossy_link(Draft *draft)
{
    name_gpu(draft);
    OVERRIDE(draft, 0, "faults=[{kind: packet-loss, node: gpu%d, probability: %s}]", draft->gpu,
             draw_text(draft->rng, "0.1%", "1%"));
}

static void plant_stall(Draft *draft)
{
    name_gpu(draft);
    double length = 1e6 * draft->seconds * (0.5 + 2 * gsl_rng_uniform(draft->rng));
    OVERRIDE(draft, 0, "faults=[{kind: nic-stall, node: gpu%d, for: %.0fus, at: %.0fus}]",
             draft->gpu, length, start_us(draft));
}

static void plant_dead_nic(Draft *draft)
{
    name_gpu(draft);
    OVERRIDE(draft, 0, "faults=[{kind: nic-stall, node: gpu%d, at: %.0fus}]", draft->gpu,
             start_us(draft));
    OVERRIDE(draft, 1, "pfc.enabled=%s", draw_text(draft->rng, "true", "false"));
}

static void plant_pfc_off(Draft *draft)
{
    name_gpu(draft);
    OVERRIDE(draft, 0, "overrides=[{node: gpu%d, pfc: {enabled: false}}]", draft->gpu);
}

static void plant_slow_answer(Draft *draft)
{
    name_gpu(draft);
    OVERRIDE(draft, 0, "overrides=[{node: gpu%d, pfc: {response_time: %s}}]", draft->gpu,
             draw_text(draft->rng, "20us", "50us"));
}

static void plant_mtu(Draft *draft)
{
    draft->cause.part = formatted_text_make("spine0");
    OVERRIDE(draft, 0, "overrides=[{node: spine0, switch: {mtu: 1500}}]");
}

static void plant_window(Draft *draft)
{
    draft->cause.advised_key = "nic.window";
    OVERRIDE(draft, 0, "nic.window=%s", draw_text(draft->rng, "4KB", "8KB", "16KB", "32KB"));
}

static void plant_idle_bond(Draft *draft)
{
    OVERRIDE(draft, 0, "jobs.0.queue_pairs=1");
}

static void plant_oversubscription(Draft *draft)
{
    OVERRIDE(draft, 0, "topology.oversubscription=%s", draw_text(draft->rng, "2:1", "4:1"));
}

static void plant_collisions(Draft *draft)
{
    OVERRIDE(draft, 0, "routing=ecmp");
}

static void plant_throttling(Draft *draft)
{
    OVERRIDE(draft, 0, "ecn={kmin: 5KB, kmax: %s, pmax: 100%%}",
             draw_text(draft->rng, "10KB", "50KB"));
}

static const struct {
    const char *name, *kinds[2], *advice;
    unsigned needs;
    void (*plant)(Draft *draft);
} causes[] = {
    {"A slow link to a host", {"slow-link"}, "Check the cable", 0, plant_slow_host_link},
    {"A slow uplink", {"slow-link"}, "Check the cable", NEEDS_SPINES, plant_slow_uplink},
    {"A slow NIC", {"straggler"}, "Check that NIC", 0, plant_slow_nic},
    {"A slow GPU", {"straggler"}, "Check that GPU", NEEDS_COMPUTE, plant_slow_gpu},
    {"An uplink down", {"link-down", "packet-loss"}, "Mend", NEEDS_SPINES, plant_link_down},
    {"A lossy link", {"packet-loss"}, "Replace its optics", 0, plant_lossy_link},
    {"A NIC that stalls for a while", {"pause-storm"}, "reset that NIC", 0, plant_stall},
    {"A dead NIC", {"pause-storm", "nic-stall"}, "reset that NIC", 0, plant_dead_nic},
    {"PFC off on one NIC",
     {"packet-loss"},
     "Turn PFC on",
     NEEDS_QUEUES | NEEDS_PAUSES,
     plant_pfc_off},
    {"A NIC that answers pauses late",
     {"packet-loss"},
     "answers later",
     NEEDS_QUEUES | NEEDS_PAUSES,
     plant_slow_answer},
    {"A small MTU on one spine", {"mtu-mismatch"}, "Raise switch.mtu", NEEDS_SPINES, plant_mtu},
    {"A small window", {"small-window"}, "bandwidth-delay product, ", 0, plant_window},
    {"Half a bond idle",
     {"idle-bond"},
     "queue_pairs to a multiple of 2",
     NEEDS_BONDS,
     plant_idle_bond},
    {"Oversubscription",
     {"oversubscribed"},
     "topology.oversubscription",
     NEEDS_SPINES,
     plant_oversubscription},
    {"ECMP collisions", {"ecmp-collision"}, "adaptive or spray", NEEDS_SPINES, plant_collisions},
    {"ECN thresholds far too low",
     {"over-throttled"},
     "Raise ecn.kmin",
     NEEDS_QUEUES,
     plant_throttling},
};

/* A fault of PFC does nothing at a NIC that is never paused. */
static int most_paused_gpu(const Experiment *run)
{
    const Fabric *fabric = &run->sim->topology.fabric;
    const Results *results = &run->sim->results;
    const PortRow *most = results->ports.items;
    for (const PortRow *row = most; row < results->ports.items + results->ports.count; row++)
        if (fabric->ports[row->name.port].device < fabric->endpoints &&
            row->counters.pauses > most->counters.pauses)
            most = row;
    return (int)fabric->ports[most->name.port].device;
}

int planted_causes_count(void)
{
    return COUNT_OF(causes);
}

const char *planted_causes_name(int cause)
{
    return causes[cause].name;
}

PlantedCause planted_causes_draw(int cause, int seed)
{
    Draft draft = {random_stream(seed, RANDOM_SEARCH, (uint32_t)cause),
                   .needs = causes[cause].needs,
                   .cause = {causes[cause].name,
                             {causes[cause].kinds[0], causes[cause].kinds[1]},
                             .advice = causes[cause].advice}};
    size_t size = 0;
    draft.out = open_memstream(&draft.cause.yaml, &size);
    if (!draft.out || !draft.rng)
        abort();
    fprintf(draft.out, "seed: %d\n", seed);
    write_fabric(&draft);
    write_settings(&draft);
    write_traffic(&draft);
    fclose(draft.out);
    Experiment *built = experiment_build(draft.cause.yaml, (const char *const[]){NULL});
    draft.seconds = seconds_of(built->sim->workload.earliest_end);
    draft.gpu = draft.needs & NEEDS_PAUSES ? most_paused_gpu(experiment_finish(built))
                                           : (int)gsl_rng_uniform_int(draft.rng, GPUS);
    experiment_free(built);
    causes[cause].plant(&draft);
    gsl_rng_free(draft.rng);
    return draft.cause;
}
