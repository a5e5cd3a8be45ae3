/* Reads a .topo file: a few keys for the whole fat tree, and then those of each tier. */
#include "config/scenario/settings.h"
#include "io/formats/htsim/experiment.h"

#include <string.h>

#define MOST_PORTS 32768

// clang-format off
static const struct TopoKey {
    const char *name;
    bool is_of_tier;
    size_t offset;
    double least, most;
} keys[] = {
    {"Nodes", false, offsetof(HtsimFabric, nodes), 2, MAX_GPUS},
    {"Tiers", false, offsetof(HtsimFabric, tier_count), 2, MAX_TIERS},
    {"Podsize", false, offsetof(HtsimFabric, pod_size), 1, MAX_GPUS},
    {"Downlink_speed_Gbps", true, offsetof(HtsimTier, gbps), 1, 100000},
    {"Radix_Down", true, offsetof(HtsimTier, radix_down), 1, MOST_PORTS},
    {"Radix_Up", true, offsetof(HtsimTier, radix_up), 1, MOST_PORTS},
    {"Bundle", true, offsetof(HtsimTier, bundle), 1, MOST_PORTS},
    {"Downlink_Latency_ns", true, offsetof(HtsimTier, link_ns), 0, 1e8},
    {"Switch_Latency_ns", true, offsetof(HtsimTier, switch_ns), 0, 1e6},
};
// clang-format on

static bool read_key(HtsimFabric *fabric, RawConfig *raw, Tokenizer *tokenizer, const char *name,
                     int64_t *tier)
{
    int64_t unused;
    if (!strcasecmp(name, "Tier"))
        return htsim_read_count(tokenizer, name, 0,
                                (double)(fabric->tier_count ? fabric->tier_count : MAX_TIERS) - 1,
                                tier);
    /* This follows from the radixes. */
    if (!strcasecmp(name, "Oversubscribed"))
        return htsim_read_count(tokenizer, name, 1, MOST_PORTS, &unused);
    if (!strcasecmp(name, "Queue_Up") || !strcasecmp(name, "Queue_Down")) {
        raw_config_add_note(
            raw,
            arena_printf(&raw->arena,
                         "%s:%u: %s is ignored, as in htsim_uec; set switch.queue_limit instead",
                         tokenizer->path, tokenizer->line, name));
        return htsim_read_count(tokenizer, name, 0, 1e15, &unused);
    }
    for (const struct TopoKey *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (strcasecmp(name, key->name) != 0)
            continue;
        if (key->is_of_tier && *tier == UNSET)
            return fail_on_line(tokenizer,
                                "%s belongs to a tier; put a line such as `Tier 0` before it",
                                key->name);
        int64_t *field =
            (int64_t *)((key->is_of_tier ? (char *)&fabric->tiers[*tier] : (char *)fabric) +
                        key->offset);
        return *field ? fail_on_line(tokenizer, "%s is given twice; keep one", key->name)
                      : htsim_read_count(tokenizer, key->name, key->least, key->most, field);
    }
    return fail_on_line(
        tokenizer, "'%.60s' is not a key of a .topo file; correct it, or start a comment with #",
        name);
}

static bool check_given(HtsimFabric *fabric, const Tokenizer *tokenizer)
{
    const char *missing = !fabric->nodes        ? "Nodes"
                          : !fabric->tier_count ? "Tiers"
                          : !fabric->pod_size   ? "Podsize"
                                                : NULL;
    if (missing)
        return fail_input(tokenizer->error, "%s: %s is missing; add it", tokenizer->path, missing);
    for (int i = 0; i < fabric->tier_count; i++) {
        HtsimTier *tier = &fabric->tiers[i];
        tier->bundle = max_i64(tier->bundle, 1);
        missing = !tier->gbps                                     ? "Downlink_speed_Gbps"
                  : !tier->radix_down                             ? "Radix_Down"
                  : !tier->radix_up && i + 1 < fabric->tier_count ? "Radix_Up"
                                                                  : NULL;
        if (missing)
            return fail_input(tokenizer->error, "%s: Tier %d lacks %s; add it", tokenizer->path, i,
                              missing);
    }
    return true;
}

static bool count_switches(HtsimFabric *fabric, const Tokenizer *tokenizer)
{
    HtsimTier *leaf = &fabric->tiers[0], *spine = &fabric->tiers[1], *core = &fabric->tiers[2];
    bool has_cores = fabric->tier_count == MAX_TIERS;
    int64_t pods = fabric->nodes / fabric->pod_size;
    fabric->leaves_per_pod = fabric->pod_size / leaf->radix_down;
    fabric->spines_per_pod = leaf->radix_up / spine->bundle;
    const char *fault =
        fabric->nodes % fabric->pod_size      ? "Nodes is not a multiple of Podsize"
        : !has_cores && pods > 1              ? "with two tiers, Podsize must be Nodes"
        : fabric->pod_size % leaf->radix_down ? "Podsize is not a multiple of Tier 0's Radix_Down"
        : leaf->bundle > 1                    ? "a host has one link, so Tier 0 can have no Bundle"
        : leaf->radix_up % spine->bundle ? "Tier 0's Radix_Up is not a multiple of Tier 1's Bundle"
        : spine->radix_down != fabric->leaves_per_pod * spine->bundle
            ? "Tier 1's Radix_Down is not its Bundle times the switches of Tier 0 in a pod"
        : has_cores && spine->radix_up % core->bundle
            ? "Tier 1's Radix_Up is not a multiple of Tier 2's Bundle"
        : has_cores && core->radix_down != pods * core->bundle
            ? "Tier 2's Radix_Down is not its Bundle times the pods"
            : NULL;
    if (fault)
        return fail_input(tokenizer->error, "%s: %s; correct one of them", tokenizer->path, fault);
    leaf->switches = pods * fabric->leaves_per_pod;
    spine->switches = pods * fabric->spines_per_pod;
    core->switches = has_cores ? fabric->spines_per_pod * spine->radix_up / core->bundle : 0;
    double links = (double)leaf->switches * (double)leaf->radix_up +
                   (has_cores ? (double)spine->switches * (double)spine->radix_up : 0);
    return links <= 2 * MAX_GPUS ||
           fail_input(
               tokenizer->error,
               "%s: it has %.0f links between switches, over the limit of %d; make it smaller",
               tokenizer->path, links, 2 * MAX_GPUS);
}

bool htsim_read_fabric(HtsimFabric *fabric, RawConfig *raw, Tokenizer *tokenizer)
{
    *fabric = (HtsimFabric){0};
    int64_t tier = UNSET;
    for (const char *name; (name = tokenizer_next(tokenizer));)
        if (!read_key(fabric, raw, tokenizer, name, &tier))
            return false;
    return check_given(fabric, tokenizer) && count_switches(fabric, tokenizer);
}
