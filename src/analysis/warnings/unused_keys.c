#include "analysis/warnings/unused_keys.h"

#include "config/scenario/algorithm_keys.h"
#include "config/scenario/bundled.h"
#include "config/scenario/keys.h"
#include "config/scenario/yaml_text.h"

#include <math.h>
#include <string.h>

/* The features that a run uses on any port at any time. */
typedef struct Features {
    bool ecn, pfc, pfc_or_credits, watchdog, credits, tcp, flowlets, spraying, window, remote_nics,
        static_routes, capture, flow_trace, uplinks, heeded_marks, entropy, lossy;
} Features;

static const struct Rule {
    const char *section, *keys; /* NULL for every key of the section but its first */
    size_t feature;
    const char *switched_by, *reason;
} rules[] = {
#define NEEDS(feature) offsetof(Features, feature)
    {"ecn", NULL, NEEDS(ecn), "ecn.enabled", "no switch marks the priorities that carry traffic"},
    {"ecn", NULL, NEEDS(heeded_marks), "cc.algorithm", "no congestion control in use heeds marks"},
    {"nic", "load_balancer", NEEDS(entropy), "routing", "routing is not entropy"},
    {"switch", "trim", NEEDS(lossy), "pfc.priorities",
     "only a lossy queue trims, and the priorities that carry traffic are lossless"},
    {"pfc", "alpha scaled_alpha xoff xon resume_offset expires", NEEDS(pfc), "pfc.enabled",
     "PFC is off in the priorities that carry traffic"},
    {"pfc", "response_time", NEEDS(pfc_or_credits), "pfc.enabled",
     "PFC is off in the priorities that carry traffic"},
    {"pfc.watchdog", NULL, NEEDS(watchdog), "pfc.watchdog.detect",
     "pfc.watchdog.detect is not set"},
    {"credits", NULL, NEEDS(credits), "credits.enabled", "credits.enabled is false"},
    {"tcp", "initial_window largest_window g min_rto retries", NEEDS(tcp), "flows",
     "no flow has transport: tcp"},
    {"switch", "flowlet_gap", NEEDS(flowlets), "routing", "routing is not flowlet"},
    {"nic", "reorder_timeout", NEEDS(spraying), "routing", "ECMP keeps packets in order"},
    {"nic", "window_follows_rate", NEEDS(window), "nic.window", "no NIC has a window"},
    {"server", "remote_share", NEEDS(remote_nics), "server.nic_locality",
     "server.nic_locality is local"},
    {"framing", "ttl", NEEDS(static_routes), "faults", "only a static route can make a loop"},
    {"trace", "capture_frames capture_from capture_kinds capture_flows", NEEDS(capture),
     "trace.capture", "trace.capture names no node"},
    {"trace", "flow_rows", NEEDS(flow_trace), "trace.flows", "trace.flows names no flow"},
    {"topology", "oversubscription leaf_uplinks uplink_rate uplink_cable spines", NEEDS(uplinks),
     "topology.kind", "each rail fits on one leaf, so there are no spines"},
#undef NEEDS
};

static void add_port_features(Features *features, const Fabric *fabric, PriorityMask traffic)
{
    for (const FabricPort *port = fabric->ports; port < fabric->ports + fabric->port_count;
         port++) {
        const DeviceSettings *device = port->settings;
        bool is_nic = port->device < fabric->endpoints;
        features->ecn |= !is_nic && port->ever_marked & traffic;
        features->lossy |= !is_nic && traffic & ~device->pfc.priorities;
        features->pfc |= (port->ever_lossless & traffic & ~fabric->credit_based) != 0;
        features->watchdog |= port->ever_watched;
        features->window |=
            is_nic && (device->nic.window != UNSET || device->nic.window_bdp != UNSET);
    }
}

static Features find_features(const Warnings *warnings)
{
    const Settings *settings = warnings->settings;
    const Topology *topology = &warnings->sim->topology;
    Features features = {
        .credits = settings->credits.enabled,
        .heeded_marks = !any_cc(settings, cc_is_active) || any_cc(settings, cc_reacts_to_marks) ||
                        topology->fabric.carries_tcp || settings->routing == ROUTING_ENTROPY,
        .entropy = settings->routing == ROUTING_ENTROPY,
        .tcp = topology->fabric.carries_tcp,
        .flowlets = settings->routing == ROUTING_FLOWLET,
        .spraying = settings->routing != ROUTING_ECMP,
        .remote_nics = settings->server.nic_locality == NIC_REMOTE,
        .static_routes = faults_include(&topology->faults, FAULT_ROUTE),
        .capture = settings->trace.capture.count > 0,
        .flow_trace = settings->trace.flows.count > 0,
        .uplinks = settings->topology.kind != TOPOLOGY_RAIL_ONLY ||
                   !isnan(topology->fabric.oversubscription)};
    /* A run that never leaves NVLink would otherwise warn of every setting of the network. */
    PriorityMask traffic = warnings->sim->network.rules.traffic;
    traffic = traffic ? traffic : UINT8_MAX;
    add_port_features(&features, &topology->fabric, traffic);
    for (size_t i = 0; i < topology->epochs.count; i++)
        for (size_t n = 0; n < topology->epochs.items[i].runs.count; n++)
            features.lossy |=
                (traffic & ~topology->epochs.items[i].runs.items[n].settings->pfc.priorities) != 0;
    features.pfc_or_credits = features.pfc || features.credits;
    features.heeded_marks |= !features.ecn;
    return features;
}

/* A stored scenario has every default written out, so a key's layer alone does not show that the
 * user chose it. */
static bool has_default_value(Warnings *warnings, const KeyTable *table, const Value *value)
{
    const Key *key = key_find(table, value->key);
    Error ignored;
    const Value *standard = NULL;
    if (key->default_yaml) {
        standard =
            yaml_text_read(&warnings->arena, key->default_yaml, (Origin){"default"}, &ignored);
    } else if (table->profiles && table->keys[0].type == KEY_FILE) {
        standard = bundled_read(&warnings->arena, table->profiles, table->keys[0].default_yaml, 0,
                                &ignored);
        standard = standard ? value_child(standard, key->name) : NULL;
    }
    return standard && value_equals(value, standard);
}

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* The lowest layer whose keys the rule warns of. If a later layer turned the feature off, its keys
 * were meant to go unused. So were those that stand beside `enabled: false`, ready for when it is
 * turned on. */
static uint32_t first_warned_layer(const Warnings *warnings, const struct Rule *rule)
{
    const Value *value = scenario_key(warnings->scenario, "%s", rule->switched_by);
    const Key *key = key_at_path(rule->switched_by);
    bool is_disabled = key && key->type == KEY_FLAG &&
                       !*(const bool *)((const char *)warnings->settings +
                                        key_at_path(rule->section)->offset + key->offset);
    return value->kind == VALUE_MAP ? 0 : value->origin.layer + is_disabled;
}

static void apply_rule(Warnings *warnings, const struct Rule *rule)
{
    const KeyTable *table = key_at_path(rule->section)->table;
    uint32_t layer = first_warned_layer(warnings, rule);
    for (const Value *value = scenario_key(warnings->scenario, "%s", rule->section)->first; value;
         value = value->next)
        if ((rule->keys ? has_word(rule->keys, value->key)
                        : key_find(table, value->key) != table->keys) &&
            value->origin.layer && value->origin.layer >= layer &&
            !has_default_value(warnings, table, value))
            warn_at(warnings, value, "it has no effect, because %s", rule->reason);
}

static void warn_of_parameters(Warnings *warnings, AlgorithmKind kind,
                               const AlgorithmSettings *chosen, const char *switched_by,
                               const char *reason)
{
    AlgorithmKeys keys;
    algorithm_keys_make(&keys, kind, chosen->algorithm);
    uint32_t layer = scenario_key(warnings->scenario, "%s", switched_by)->origin.layer;
    for (const Value *value =
             value_child(warnings->scenario->tree, algorithm_sections[kind])->first;
         value; value = value->next)
        if (strcmp(value->key, "algorithm") != 0 && value->origin.layer &&
            value->origin.layer >= layer && !has_default_value(warnings, &keys.table, value))
            warn_at(warnings, value, "it has no effect, because %s", reason);
}

static bool chooses_only_nics(const Warnings *warnings, const Override *override)
{
    const Fabric *fabric = &warnings->sim->topology.fabric;
    bool are_all_gpus = override->nodes.count > 0;
    for (size_t i = 0; are_all_gpus && i < override->nodes.count; i++)
        are_all_gpus = fabric_find_device(fabric, override->nodes.items[i]) < fabric->endpoints;
    return are_all_gpus || override->tier == TIER_GPU;
}

static void check_overrides(Warnings *warnings)
{
    const Value *list = value_child(warnings->scenario->tree, "overrides");
    const Override *override = warnings->settings->overrides.items;
    for (const Value *entry = list ? list->first : NULL; entry; entry = entry->next, override++) {
        const Value *pfc = value_child(entry, "pfc");
        for (const Value *value = pfc ? pfc->first : NULL; value; value = value->next)
            if (has_word("reserved resume_offset xon headroom_per", value->key) &&
                chooses_only_nics(warnings, override))
                warn_at(warnings, value,
                        "it has no effect, because the entry chooses only NICs, and this is a "
                        "setting of a switch's buffer");
    }
}

void warn_of_unused_keys(Warnings *warnings)
{
    Features features = find_features(warnings);
    for (const struct Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (!*(const bool *)((const char *)&features + rule->feature))
            apply_rule(warnings, rule);
    if (!cc_is_active(cc_of(warnings->settings->ccs.items)))
        warn_of_parameters(warnings, CONGESTION_CONTROL, warnings->settings->ccs.items,
                           "cc.algorithm", "cc.algorithm is none");
    if (!features.entropy)
        warn_of_parameters(warnings, LOAD_BALANCER, &warnings->settings->load_balancer, "routing",
                           "routing is not entropy");
    check_overrides(warnings);
}
