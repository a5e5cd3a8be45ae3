/* What a config means beyond its single keys: each fork's defaults, and the settings that depend on
 * several keys. */
#include "io/formats/ns3/config_reader.h"

#include <math.h>
#include <string.h>

/* SimAI and ASTRA-sim write 4e13 s for no limit. No run can be longer than this. */
#define NEVER_SECONDS 86400
#define DEFAULT_STOP_SECONDS 3.01
#define CONWEAVE_DEFAULT_FLOWGEN_STOP 2.5
#define CONWEAVE_DRAIN_SECONDS 10

/* Where a fork's defaults differ from the profile's. */
static const struct {
    Ns3Fork fork;
    const char *path, *text;
} fork_defaults[] = {
    {FORK_CONWEAVE, "cc.increase_period", "300us"},
    {FORK_CONWEAVE, "cc.fast_recovery_steps", "1"},
    {FORK_CONWEAVE, "nic.ack_queue", "cnp"},
    {FORK_NS3_RDMA, "switch.buffer", "9MB"},
    {FORK_NS3_RDMA, "cc.feedback", "cnp"},
    {FORK_NS3_RDMA, "cc.cnp_interval", "50us"},
    {FORK_NS3_RDMA, "cc.initial_alpha", "1/2"},
    {FORK_NS3_RDMA, "cc.clamp_target_after_timer", "false"},
};

/* Where ns-3's defaults for an algorithm differ from ours. There the window is the NIC's. */
static const struct {
    int cc_mode;
    const char *path, *text;
} mode_defaults[] = {
    {CC_MODE_HPCC, "cc.additive_rounds", "5"},  {CC_MODE_HPCC, "cc.rate_per_hop", "true"},
    {CC_MODE_HPCC, "cc.sets_window", "false"},  {CC_MODE_DCTCP, "cc.additive_increase", "1000Mbps"},
    {CC_MODE_DCTCP, "cc.sets_window", "false"},
};

static uint32_t line_of(const ConfigReader *reader, const char *name)
{
    return reader->line_of[ns3_config_key_find(name) - ns3_config_keys];
}

void ns3_write_stop(Importer *importer, double seconds, Origin origin)
{
    importer->stop = seconds;
    importer_put(importer, importer->raw->root, "stop",
                 seconds > NEVER_SECONDS ? "none"
                                         : arena_printf(importer->arena, "%.15gs", seconds),
                 origin);
}

static void note_assumptions(const ConfigReader *reader)
{
    Importer *importer = reader->importer;
    const char *path = reader->tokenizer->path;
    for (size_t i = 0; i < ns3_config_key_count; i++) {
        const ConfigKey *key = &ns3_config_keys[i];
        if (!key->has_no_default || reader->line_of[i] ||
            (key->only_in != FORK_HPCC && key->only_in != importer->fork))
            continue;
        /* A fork's own default has replaced the profile's value, and so has the config's origin. */
        const Value *value = value_nearest(importer->raw->root, key->path);
        if (value->origin.layer != importer->origin.layer)
            importer_note(importer,
                          "%s: %s is missing, and ns-3 has no default for it; %s is taken to be %s",
                          path, key->name, key->path, value->text);
    }
    const char *gain = importer->fork == FORK_NS3_RDMA ? "DCTCP_GAIN" : "EWMA_GAIN";
    bool has_alpha = importer->cc_mode != CC_MODE_HPCC && importer->cc_mode != CC_MODE_TIMELY;
    if (importer->ecn_enabled && has_alpha && !line_of(reader, gain))
        importer_note(importer,
                      "%s: %s is missing, so cc.g is 0 as in ns-3, and alpha never changes; the "
                      "usual value is 0.00390625",
                      path, gain);
    if (importer->fork != FORK_HPCC)
        importer_note(importer,
                      "%s: this is a config of %s, whose switches share their buffer and pause by "
                      "rules of their own; here they follow HPCC's",
                      path, importer->fork == FORK_CONWEAVE ? "ConWeave" : "ns3-rdma");
}

/* ns3-rdma acknowledges at every multiple of the interval and of the chunk, both in packets. HPCC
 * and its forks count both in bytes, but they reset the next ACK's position to the interval on each
 * packet. So once a flow is past its first interval, all of its packets are acknowledged. */
static void apply_ack_interval(const ConfigReader *reader)
{
    Importer *importer = reader->importer;
    const char *path = reader->tokenizer->path;
    uint32_t line = line_of(reader, "L2_ACK_INTERVAL");
    double interval = reader->ack_interval,
           least = reader->chunk > 0 ? fmin(interval, reader->chunk) : interval;
    Origin origin = importer->origin;
    origin.line = line;
    if (line && interval == 0)
        importer_note(importer,
                      "%s:%u: L2_ACK_INTERVAL 0 makes ns-3's senders ignore ACKs, which is not "
                      "modelled; every packet is acknowledged",
                      path, line);
    else if (line && importer->fork == FORK_NS3_RDMA)
        importer_put(importer, importer->raw->root, "nic.ack_every",
                     arena_printf(importer->arena, "%.0f", least), origin);
    else if (interval > importer->payload && importer->payload > 0)
        importer_note(importer,
                      "%s:%u: every packet is acknowledged, because ns-3 keeps to L2_ACK_INTERVAL "
                      "and L2_CHUNK_SIZE only in a flow's first %.0f bytes; to keep to them "
                      "throughout, add --set nic.ack_every=%.0f",
                      path, line, interval, ceil(least / importer->payload));
}

/* ns3-rdma cuts the rate at each CNP. If every cut also sets the target, that is DCQCN as its
 * authors published it. Otherwise the nearest is ConnectX's, with almost no wait before a cut. */
static void choose_ns3_rdma_algorithm(Importer *importer)
{
    Value *cc = value_child(importer->raw->root, "cc");
    if (strcmp(value_child(cc, "clamp_target")->text, "true") != 0) {
        importer_put(importer, cc, "cut_period", "1ns", importer->origin);
        return;
    }
    importer_put(importer, cc, "algorithm", "dcqcn-paper", importer->origin);
    value_remove(value_child(cc, "cut_period"));
    value_remove(value_child(cc, "clamp_target"));
    value_remove(value_child(cc, "clamp_target_after_timer"));
}

/* Applies the keys whose effect depends on other keys, which may come later in the file. */
static void apply_dependent_keys(const ConfigReader *reader)
{
    Importer *importer = reader->importer;
    Value *root = importer->raw->root, *nic = value_child(root, "nic");
    if (importer->cc_mode == CC_MODE_HPCC && !strcmp(value_child(nic, "window_bdp")->text, "path"))
        importer_put(importer, root, "cc.own_rtt", "true", importer->origin);
    /* In ns-3, HPCC alone moves the next packet's time when the rate changes. */
    if (importer->cc_mode == CC_MODE_HPCC && !strcmp(value_child(nic, "pacing")->text, "fixed"))
        importer_put(importer, nic, "pacing", "current", importer->origin);
    if (!reader->has_window) {
        value_remove(value_child(nic, "window_bdp"));
        value_remove(value_child(nic, "window_follows_rate"));
    }
    /* A payload that does not parse is reported when the scenario is checked. */
    if (quantity_parse(value_child(nic, "payload")->text, DIMENSION_BYTES, &importer->payload,
                       importer->error))
        apply_ack_interval(reader);
    if (importer->fork == FORK_CONWEAVE && !line_of(reader, "SIMULATOR_STOP_TIME"))
        ns3_write_stop(importer, reader->flowgen_stop + CONWEAVE_DRAIN_SECONDS, importer->origin);
    if (importer->fork == FORK_NS3_RDMA)
        choose_ns3_rdma_algorithm(importer);
    const char *ecn_enabled = value_nearest(root, "ecn.enabled")->text;
    importer->ecn_enabled = !ecn_enabled || !strcmp(ecn_enabled, "true");
}

void ns3_config_set_defaults(ConfigReader *reader)
{
    Importer *importer = reader->importer;
    reader->has_window = importer->fork != FORK_NS3_RDMA;
    reader->flowgen_stop = CONWEAVE_DEFAULT_FLOWGEN_STOP;
    ns3_write_stop(importer, DEFAULT_STOP_SECONDS, importer->origin);
    importer->traffic_start = 2;
    /* ns-3 and all its forks write 1 / 16, and so divide integers. */
    importer_put(importer, importer->raw->root, "cc.g", "0", importer->origin);
    for (size_t i = 0; i < COUNT_OF(fork_defaults); i++)
        if (fork_defaults[i].fork == importer->fork)
            importer_put(importer, importer->raw->root, fork_defaults[i].path,
                         fork_defaults[i].text, importer->origin);
    for (size_t i = 0; i < COUNT_OF(mode_defaults); i++)
        if (mode_defaults[i].cc_mode == importer->cc_mode)
            importer_put(importer, importer->raw->root, mode_defaults[i].path,
                         mode_defaults[i].text, importer->origin);
    /* These are 60 cells, 60 cells and 1. */
    static const char *const thresholds[MAP_COUNT] = {"61.8", "61.8", "1"};
    for (int map = 0; map < MAP_COUNT && importer->fork == FORK_NS3_RDMA; map++)
        importer->thresholds[map] = (ConfigValue){thresholds[map], importer->origin};
}

void ns3_config_finish(const ConfigReader *reader)
{
    apply_dependent_keys(reader);
    note_assumptions(reader);
}
