#include "io/formats/htsim/import.h"

#include "config/scenario/bundled.h"
#include "core/base/overwrite.h"
#include "io/formats/htsim/experiment.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* These are as in the profile. */
enum { FRAME_BYTES = 4150, ACK_BYTES = 64 };

/* It goes over the two profiles. */
enum { FILE_LAYER = 3 };

static const char *const tier_names[MAX_TIERS] = {"leaf", "spine", "core"};

typedef struct Writer {
    Arena *arena;
    Origin origin;
    const HtsimFabric *fabric;
} Writer;

bool htsim_is_topology(const char *path)
{
    return file_head_matches(path,
                             "(^|[\r\n])[ \t]*([Tt]iers|TIERS|[Pp]od[Ss]ize|PODSIZE)[ \t]+[0-9]");
}

bool htsim_is_traffic(const char *path)
{
    return file_head_matches(path, "(^|[\r\n])[ \t]*([Cc]onnections|CONNECTIONS)[ \t]+[0-9]");
}

static Value *add(const Writer *writer, Value *parent, const char *key, ValueKind kind)
{
    return value_add(writer->arena, parent, key, kind, writer->origin);
}

#define add_text(writer, parent, key, ...)                                                         \
    value_add_text((writer)->arena, parent, key, arena_printf((writer)->arena, __VA_ARGS__),       \
                   (writer)->origin)

/* Adds the `count` parallel links from a node to a switch of `tier` above it. */
static void add_link(const Writer *writer, Value *links, int tier, int64_t lower, int64_t upper,
                     int64_t count)
{
    const HtsimTier *own = &writer->fabric->tiers[tier], *first = writer->fabric->tiers;
    Value *link = count > 0 ? add(writer, links, NULL, VALUE_MAP) : NULL;
    if (!link)
        return;
    add_text(writer, link, "a", "%s%" PRId64, tier ? tier_names[tier - 1] : "gpu", lower);
    add_text(writer, link, "b", "%s%" PRId64, tier_names[tier], upper);
    if (own->gbps != first->gbps)
        add_text(writer, link, "rate", "%" PRId64 "Gbps", own->gbps);
    if (own->link_ns != first->link_ns)
        add_text(writer, link, "delay", "%" PRId64 "ns", own->link_ns);
    if (count > 1)
        add_text(writer, link, "count", "%" PRId64, count);
}

static void add_topology(const Writer *writer, Value *root, const HtsimTraffic *traffic)
{
    const HtsimFabric *fabric = writer->fabric;
    const HtsimTier *leaves = &fabric->tiers[0], *spines = &fabric->tiers[1],
                    *cores = &fabric->tiers[2];
    Value *topology = add(writer, root, "topology", VALUE_MAP);
    add_text(writer, topology, "kind", "custom");
    add_text(writer, topology, "link_rate", "%" PRId64 "Gbps", leaves->gbps);
    add_text(writer, topology, "link_delay", "%" PRId64 "ns", leaves->link_ns);
    Value *links = add(writer, topology, "links", VALUE_LIST);
    for (int64_t node = 0; node < fabric->nodes; node++)
        add_link(writer, links, 0, node, node / leaves->radix_down, 1);
    for (int64_t leaf = 0; leaf < leaves->switches; leaf++)
        for (int64_t i = 0; i < fabric->spines_per_pod; i++)
            add_link(writer, links, 1, leaf,
                     leaf / fabric->leaves_per_pod * fabric->spines_per_pod + i, spines->bundle);
    for (int64_t spine = 0; spine < spines->switches; spine++)
        for (int64_t i = 0; i < cores->switches / fabric->spines_per_pod; i++) {
            bool has_failed = false;
            for (size_t n = 0; n < traffic->failures.count; n++)
                has_failed |= traffic->failures.items[n].spine == spine &&
                              traffic->failures.items[n].link == i;
            add_link(writer, links, 2, spine,
                     spine % fabric->spines_per_pod + i * fabric->spines_per_pod,
                     cores->bundle - has_failed);
        }
}

/* htsim scales its timeout to the queues, which hold the bandwidth-delay product of the longest
 * path. The general switch latency is the mean along that path, because the same product is found
 * from it. */
static void add_timing(const Writer *writer, Value *root)
{
    const HtsimFabric *fabric = writer->fabric;
    double link_ns = 0, switch_ns = 0, gbps = (double)fabric->tiers->gbps,
           hops = 2 * (double)fabric->tier_count;
    bool are_alike = true;
    for (int i = 0; i < fabric->tier_count; i++) {
        link_ns += 2 * (double)fabric->tiers[i].link_ns;
        switch_ns += (i + 1 < fabric->tier_count ? 2 : 1) * (double)fabric->tiers[i].switch_ns;
        are_alike &= fabric->tiers[i].switch_ns == fabric->tiers->switch_ns;
    }
    double frame_ns = 8 * FRAME_BYTES / gbps,
           rtt_ns = 2 * (link_ns + switch_ns) + hops * (frame_ns + 8 * ACK_BYTES / gbps);
    add_text(writer, add(writer, root, "nic", VALUE_MAP), "ack_timeout", "%.0fns",
             15000 + 6 * ceil(rtt_ns / frame_ns) * frame_ns);
    add_text(writer, add(writer, root, "switch", VALUE_MAP), "latency", "%.0fns",
             switch_ns / (hops - 1));
    Value *overrides = are_alike ? NULL : add(writer, root, "overrides", VALUE_LIST);
    for (int i = 0; overrides && i < fabric->tier_count; i++) {
        Value *entry = add(writer, overrides, NULL, VALUE_MAP);
        add_text(writer, entry, "tier", "%s", tier_names[i]);
        add_text(writer, add(writer, entry, "switch", VALUE_MAP), "latency", "%" PRId64 "ns",
                 fabric->tiers[i].switch_ns);
    }
}

static bool write_scenario(RawConfig *raw, const HtsimFabric *fabric, const HtsimTraffic *traffic,
                           const char *source, Error *error)
{
    Writer writer = {
        &raw->arena, {arena_printf(&raw->arena, "%s", source), "", .layer = FILE_LAYER}, fabric};
    Value *htsim = bundled_read(&raw->arena, "models/profile", "htsim", FILE_LAYER - 1, error),
          *own = add(&writer, NULL, NULL, VALUE_MAP);
    if (!htsim)
        return false;
    value_remove(value_child(htsim, "extends"));
    add_topology(&writer, own, traffic);
    add_timing(&writer, own);
    if (traffic->table) {
        Value *entry = add(&writer, add(&writer, own, "flows", VALUE_LIST), NULL, VALUE_MAP);
        add_text(&writer, entry, "name", "connections");
        value_add_text(&raw->arena, entry, "csv", traffic->table, writer.origin);
    }
    if (raw->arena.failed)
        return fail_memory(error);
    value_merge(raw->root, htsim);
    value_merge(raw->root, own);
    value_remove(value_child(raw->root, "description"));
    raw->root->origin = writer.origin;
    return true;
}

bool htsim_import(RawConfig *raw, const char *topology, const char *traffic_path, Error *error)
{
    HtsimFabric fabric;
    HtsimTraffic traffic = {0};
    Tokenizer tokenizer;
    bool is_done =
        raw_config_load_profile(raw, "ultra-ethernet", error) &&
        tokenizer_open(&tokenizer, &raw->arena, topology, error) &&
        htsim_read_fabric(&fabric, raw, &tokenizer) &&
        (!traffic_path || (tokenizer_open(&tokenizer, &raw->arena, traffic_path, error) &&
                           htsim_read_traffic(&traffic, &fabric, raw, &tokenizer))) &&
        write_scenario(raw, &fabric, &traffic, traffic_path ? traffic_path : topology, error);
    free(traffic.failures.items);
    return is_done;
}
