#include "analysis/warnings/doubtful_values.h"

#include "config/scenario/algorithm_settings.h"
#include "config/scenario/keys.h"

#include <math.h>
#include <string.h>

static void check_number(Warnings *warnings, const Key *key, const Value *value)
{
    double number;
    Error ignored;
    if (!quantity_parse(value->text, (Dimension)key->type, &number, &ignored))
        return;
    bool is_whole = key->type == KEY_COUNT || key->type == KEY_BYTES || key->type == KEY_MTU;
    const char *list = value->parent->parent ? value->parent->parent->key : NULL;
    bool is_link_rate = strstr(key->name, "link_rate") || (list && !strcmp(list, "links"));
    if (is_whole && quantity_may_have_thousands_point(value->text))
        warn_at(warnings, value, "%s is read as %.0f; write thousands without a point", value->text,
                round(number));
    else if (key->type == KEY_RATE && strstr(value->text, "BPS"))
        warn_at(warnings, value,
                "%s is read as bits a second; write bps for bits, or B/s for bytes", value->text);
    else if (key->type == KEY_RATE && is_link_rate &&
             (strstr(value->text, "Bps") || strstr(value->text, "B/")))
        warn_at(warnings, value, "%s is in bytes a second, so it is %s; for bits, write bps",
                value->text, format_rate(number).text);
    else if (key->type == KEY_RATIO && number < 1)
        warn_at(warnings, value,
                "oversubscription is down to up, so %s adds uplinks; for fewer, write a ratio such "
                "as 4:1",
                value->text);
}

static void check_numbers(Warnings *warnings, const KeyTable *table, const Value *map)
{
    for (const Value *value = map->first; value; value = value->next) {
        const Key *key = key_find(table, value->key);
        if (key->type == KEY_SECTION)
            check_numbers(warnings, key->table, value);
        for (const Value *entry = value->first; key->type == KEY_LIST && entry; entry = entry->next)
            check_numbers(warnings, key->table, entry);
        if (key_is_number(key) && value->origin.layer)
            check_number(warnings, key, value);
    }
}

static void check_rounded_ratio(Warnings *warnings, const char *name, double asked, double built)
{
    if (asked > 0 && fabs(built / asked - 1) > 0.1)
        warn_at(
            warnings, scenario_key(warnings->scenario, "topology.%s", name),
            "whole links make it %.3g:1, not %.3g:1; change the number of downlinks to come nearer",
            built, asked);
}

static void check_topology(Warnings *warnings)
{
    const TopologySettings *topology = &warnings->settings->topology;
    const Fabric *fabric = &warnings->sim->topology.fabric;
    const Value *nics = scenario_key(warnings->scenario, "server.nics");
    double count;
    Error ignored;
    if (quantity_parse(nics->text, DIMENSION_COUNT, &count, &ignored) &&
        count > fabric->gpus_per_server)
        warn_at(warnings, nics,
                "a GPU uses one NIC, so a server has %u and not %.0f; raise "
                "topology.gpus_per_server, or give a NIC several links with topology.planes",
                fabric->gpus_per_server, count);
    if ((topology->kind == TOPOLOGY_RAIL || topology->kind == TOPOLOGY_RAIL_ONLY) &&
        fabric->nics_per_server == 1)
        warn_at(
            warnings, scenario_key(warnings->scenario, "topology.kind"),
            "each server has one NIC, so there is only one rail, as in a leaf-spine fabric; set "
            "%s",
            fabric->gpus_per_server == 1 ? "topology.gpus_per_server or server.model"
                                         : "server.nics");
    check_rounded_ratio(warnings, "oversubscription", topology->oversubscription,
                        fabric->oversubscription);
    check_rounded_ratio(warnings, "core_oversubscription", topology->core_oversubscription,
                        fabric->core_oversubscription);
}

static void check_credit_buffer(Warnings *warnings)
{
    const CreditSettings *credits = &warnings->settings->credits;
    Bytes least = 2 * warnings->sim->network.rules.largest_frame;
    if (credits->enabled && credits->buffer != UNSET && credits->buffer < least)
        warn_at(warnings, scenario_key(warnings->scenario, "credits.buffer"),
                "it is raised to two frames, %s, the least with which credits can return",
                format_bytes((double)least).text);
}

/* A queue pair's rate is never above its NIC's. */
static void check_sender_rates(Warnings *warnings)
{
    const Settings *settings = warnings->settings;
    const Fabric *fabric = &warnings->sim->topology.fabric;
    Rate fastest = 0;
    for (uint32_t port = 0; port < fabric_first_port_of_node(fabric, fabric->hosts); port++)
        fastest = max_i64(fastest, fabric->ports[port].rate * fabric->planes);
    const Value *min_rate = scenario_key(warnings->scenario, "cc.min_rate");
    if (fastest && cc_is_active(cc_of(settings->ccs.items)) &&
        algorithm_settings_get(settings->ccs.items, "min_rate") >= (double)fastest)
        warn_at(warnings, min_rate, "no NIC is faster than %s, so no rate can be cut; lower it",
                format_rate((double)fastest).text);
    const Value *list = value_child(warnings->scenario->tree, "flows");
    const FlowSettings *flow = settings->flows.items;
    for (const Value *entry = settings->flows.count ? list->first : NULL; entry;
         entry = entry->next, flow++)
        if (flow->rate > fastest)
            warn_at(warnings, value_child(entry, "rate"),
                    "it has no effect, because no NIC is faster than %s",
                    format_rate((double)fastest).text);
}

void warn_of_doubtful_values(Warnings *warnings)
{
    check_numbers(warnings, &scenario_keys, warnings->scenario->tree);
    check_topology(warnings);
    check_credit_buffer(warnings);
    check_sender_rates(warnings);
    if (warnings->scenario->other_build)
        warn_at(warnings, scenario_key(warnings->scenario, "plugins"),
                "it was stored with another build of %s, so the results may differ",
                warnings->scenario->other_build);
}
