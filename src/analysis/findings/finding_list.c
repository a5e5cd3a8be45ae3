#include "analysis/findings/finding_list.h"

#include "run/results/json.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PER_KIND = 5, MAX_NAMES = 64, NAMES_IN_TEXT = 4 };

static const char *const kind_names[] = {
    [FINDING_DEADLOCK] = "deadlock",
    [FINDING_PAUSE_STORM] = "pause-storm",
    [FINDING_WORKLOAD_STALL] = "workload-stall",
    [FINDING_MTU_MISMATCH] = "mtu-mismatch",
    [FINDING_BUFFER_CYCLE] = "buffer-cycle",
    [FINDING_HEADROOM] = "headroom",
    [FINDING_PFC_WITHOUT_ECN] = "pfc-without-ecn",
    [FINDING_ECN_ABOVE_PFC] = "ecn-above-pfc",
    [FINDING_STRAGGLER] = "straggler",
    [FINDING_OVERSUBSCRIBED] = "oversubscribed",
    [FINDING_ECMP_COLLISION] = "ecmp-collision",
    [FINDING_INCAST] = "incast",
    [FINDING_PACKET_LOSS] = "packet-loss",
    [FINDING_HEAD_OF_LINE_BLOCKING] = "head-of-line-blocking",
    [FINDING_OVER_THROTTLED] = "over-throttled",
    [FINDING_MICROBURST] = "microburst",
    [FINDING_NIC_STALL] = "nic-stall",
    [FINDING_PFC_MISMATCH] = "pfc-mismatch",
    [FINDING_SLOW_LINK] = "slow-link",
    [FINDING_LINK_DOWN] = "link-down",
    [FINDING_SMALL_WINDOW] = "small-window",
    [FINDING_IDLE_BOND] = "idle-bond",
    [FINDING_ODD_ONE_OUT] = "odd-one-out",
    [FINDING_SHARED_NIC] = "shared-nic",
    [FINDING_LATENCY] = "latency",
    [FINDING_UNEXPLAINED] = "unexplained",
};

json_t *findings_add(Findings *findings, Finding finding, const char *text)
{
    finding.order = findings->list.count;
    finding.json = json_pack("{ss s[] so so ss}", "kind", kind_names[finding.kind], "where", "at_s",
                             real_or_null(finding.at == NEVER ? NAN : seconds_of(finding.at)),
                             "cost_s", real_or_null(finding.cost), "text", text);
    if (finding.json && array_push(&findings->list, finding))
        return finding.json;
    json_decref(finding.json);
    findings->failed = true;
    return NULL;
}

void findings_add_name(Findings *findings, json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (i + 1 == MAX_NAMES || !strcmp(json_string_value(json_array_get(names, i)), name))
            return;
    findings->failed |= json_array_append_new(names, json_string(name)) != 0;
}

void findings_add_device(Findings *findings, json_t *finding, uint32_t device)
{
    findings_add_name(findings, json_object_get(finding, "where"),
                      findings->fabric->devices[device].name);
}

void findings_add_link(Findings *findings, json_t *finding, uint32_t port)
{
    findings_add_device(findings, finding, findings->fabric->ports[port].device);
    findings_add_device(findings, finding, fabric_peer_device(findings->fabric, port));
}

void findings_set(Findings *findings, json_t *object, const char *key, json_t *value)
{
    findings->failed |= json_object_set_new(object, key, value) != 0;
}

json_t *findings_add_port(Findings *findings, json_t *finding, uint32_t port, unsigned priority)
{
    const Fabric *fabric = findings->fabric;
    if (!json_object_get(finding, "ports"))
        findings_set(findings, finding, "ports", json_array());
    json_t *object = json_pack("{sI ss ss si}", "port", (json_int_t)port, "node",
                               fabric->devices[fabric->ports[port].device].name, "peer",
                               fabric->devices[fabric_peer_device(fabric, port)].name, "priority",
                               (int)priority);
    bool is_added = json_array_append_new(json_object_get(finding, "ports"), object) == 0;
    findings->failed |= !is_added;
    return is_added ? object : NULL;
}

static int compare_findings(const void *a, const void *b)
{
    const Finding *one = a, *other = b;
    if ((one->kind >= FINDING_LATENCY) != (other->kind >= FINDING_LATENCY))
        return one->kind >= FINDING_LATENCY ? 1 : -1;
    if (one->cost > other->cost || one->cost < other->cost)
        return one->cost > other->cost ? -1 : 1;
    return one->kind != other->kind ? (int)one->kind - (int)other->kind
                                    : (one->order > other->order) - (one->order < other->order);
}

static bool should_keep(const Finding *kept, size_t count, const Finding *finding)
{
    size_t of_kind = 0;
    for (size_t i = 0; i < count; i++)
        if (kept[i].kind == finding->kind &&
            ((kept[i].dedup_key == finding->dedup_key && kept[i].span.from <= finding->span.to &&
              finding->span.from <= kept[i].span.to) ||
             ++of_kind == MAX_PER_KIND))
            return false;
    return true;
}

json_t *findings_finish(Findings *findings)
{
    Finding *items = findings->list.items;
    if (items)
        qsort(items, findings->list.count, sizeof *items, compare_findings);
    json_t *list = findings->failed || findings->arena.failed ? NULL : json_array();
    for (size_t i = 0, kept = 0; items && i < findings->list.count; i++) {
        if (should_keep(items, kept, &items[i]))
            list = append_or_fail(list, (items[kept++] = items[i]).json);
        else
            json_decref(items[i].json);
    }
    free(items);
    arena_free(&findings->arena);
    return list;
}

const char *findings_format(Findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&findings->arena, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

const char *findings_capitalize(Findings *findings, const char *text)
{
    return *text ? findings_format(findings, "%c%s", toupper((unsigned char)*text), text + 1)
                 : text;
}

static const char *end_name(Findings *findings, uint32_t port)
{
    const char *device = findings_device_name(findings, port),
               *own = findings->fabric->ports[port].name;
    return own ? findings_format(findings, "%s %s", device, own) : device;
}

const char *findings_link_name(Findings *findings, uint32_t port)
{
    const Fabric *fabric = findings->fabric;
    return findings_format(findings, "%s to %s", end_name(findings, port),
                           end_name(findings, fabric->ports[port].peer));
}

const char *findings_format_count(Findings *findings, double count, const char *noun)
{
    return findings_format(findings, "%.0f %s%s", count, noun, count == 1 ? "" : "s");
}

const char *findings_name_list(Findings *findings, const json_t *names)
{
    size_t count = json_array_size(names),
           shown = count > NAMES_IN_TEXT ? NAMES_IN_TEXT - 1 : count;
    const char *text = "";
    for (size_t i = 0; i < shown; i++)
        text = findings_format(findings, "%s%s%s", text,
                               !i               ? ""
                               : i + 1 == count ? " and "
                                                : ", ",
                               json_string_value(json_array_get(names, i)));
    return shown < count ? findings_format(findings, "%s and others", text) : text;
}
