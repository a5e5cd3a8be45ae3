/* Looks for parts that are set differently from like parts, or from the other end of their link. */
#include "analysis/bottlenecks/bottlenecks.h"
#include "analysis/design/design_check.h"

#include <stdlib.h>

static void check_nic_mtus(const DesignCheck *check)
{
    const Fabric *fabric = check->fabric;
    uint32_t smallest = 0, largest = 0;
    for (uint32_t port = 0; port < fabric_first_port_of_node(fabric, fabric->hosts); port++) {
        smallest = fabric->ports[port].settings->nic.payload <
                           fabric->ports[smallest].settings->nic.payload
                       ? port
                       : smallest;
        largest =
            fabric->ports[port].settings->nic.payload > fabric->ports[largest].settings->nic.payload
                ? port
                : largest;
    }
    if (smallest != largest)
        findings_add_device(
            check->findings,
            design_warn(
                check, FINDING_MTU_MISMATCH, 1,
                findings_format(
                    check->findings,
                    "%s has a RoCE MTU of %lld, and %s one of %lld. Between them the smaller is "
                    "used, with more headers for the same data. "
                    "Give all NICs one nic.mtu.",
                    findings_device_name(check->findings, smallest),
                    (long long)fabric->ports[smallest].settings->nic.payload,
                    findings_device_name(check->findings, largest),
                    (long long)fabric->ports[largest].settings->nic.payload)),
            fabric->ports[smallest].device);
}

static const char *more_text(const DesignCheck *check, size_t count, const char *noun)
{
    return count < 2
               ? ""
               : findings_format(check->findings, " So %s %s.", count == 2 ? "does" : "do",
                                 findings_format_count(check->findings, (double)count - 1, noun));
}

static void check_link_rates(const DesignCheck *check)
{
    const Fabric *fabric = check->fabric;
    Findings *findings = check->findings;
    LikeParts rates = like_parts_compare_rates(fabric);
    ARRAY(uint32_t) slow = {0};
    for (uint32_t port = 0; port < fabric->port_count; port++)
        if (port < fabric->ports[port].peer && like_parts_faster(&rates, port) != NO_PORT)
            findings->failed |= !array_push(&slow, port_at_lower_end(fabric, port));
    if (!slow.count)
        return;
    const FabricPort *first = &fabric->ports[slow.items[0]];
    json_t *json = design_warn(
        check, FINDING_SLOW_LINK, 0,
        findings_format(
            findings,
            "The link between %s and %s runs at %s, where like links run at %s.%s A collective "
            "goes at the pace of its slowest link. If that is not meant, give it the same rate.",
            findings_device_name(findings, slow.items[0]),
            findings_device_name(findings, first->peer), RATE(first->rate),
            RATE(fabric->ports[like_parts_faster(&rates, slow.items[0])].rate),
            slow.count < 2
                ? ""
                : findings_format(findings, " In all, %zu links are slow.", slow.count)));
    for (size_t i = 0; i < slow.count; i++)
        findings_add_link(findings, json, slow.items[i]);
    free(slow.items);
}

/* Returns the priorities in which a port's peer has PFC on, and it does not. */
static PriorityMask missing_pfc(const DesignCheck *check, uint32_t port)
{
    return design_pfc_priorities(check, check->fabric->ports[port].peer) &
           ~design_pfc_priorities(check, port);
}

static void check_pfc_at_both_ends(const DesignCheck *check)
{
    const Fabric *fabric = check->fabric;
    Findings *findings = check->findings;
    size_t count = 0;
    uint32_t first = NO_PORT;
    for (uint32_t port = 0, last = NO_DEVICE; port < fabric->port_count; port++)
        if (missing_pfc(check, port) && fabric->ports[port].device != last) {
            first = count++ ? first : port;
            last = fabric->ports[port].device;
        }
    if (!count)
        return;
    const char *name = findings_device_name(findings, first);
    json_t *json = design_warn(
        check, FINDING_PFC_MISMATCH, 0,
        findings_format(
            findings,
            "%s has PFC off in priority %d, and its peer %s has it on.%s It will ignore pauses and "
            "send none, so packets can be dropped. Give both ends the same pfc.enabled and "
            "pfc.priorities.",
            name, __builtin_ctz(missing_pfc(check, first)),
            findings_device_name(findings, fabric->ports[first].peer),
            more_text(check, count, "other device")));
    for (uint32_t port = first; port < fabric->port_count; port++)
        if (missing_pfc(check, port))
            findings_add_device(findings, json, fabric->ports[port].device);
}

/* Settings that like ports of one rate should share. A NIC has none of a switch's, nor a switch any
 * of a NIC's. */
#define SETTING(name, field)                                                                       \
    static int64_t name(const Fabric *fabric, uint32_t port)                                       \
    {                                                                                              \
        return (int64_t)(fabric->ports[port].settings->field);                                     \
    }
SETTING(marked_priorities, ecn.priorities)
SETTING(kmin, ecn.kmin)
SETTING(kmax, ecn.kmax)
SETTING(pmax, ecn.pmax * 1e6)
SETTING(response_time, pfc.response_time)
SETTING(headroom, pfc.headroom)
SETTING(xoff, pfc.xoff)
SETTING(alpha, pfc.alpha * 1e6)
SETTING(watchdog, pfc.watchdog.detect)
SETTING(buffer, sw.buffer)
SETTING(window, nic.window)
SETTING(ack_timeout, nic.ack_timeout)

static int64_t loss(const Fabric *fabric, uint32_t port)
{
    return llround(fabric->ports[port].loss * 1e15);
}

static Label show_bytes(int64_t value)
{
    return value == UNSET ? (Label){"unset"} : format_bytes((double)value);
}

static Label show_time(int64_t value)
{
    return value == UNSET ? (Label){"unset"} : format_seconds(seconds_of(value));
}

static Label show_number(double value)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%g", value);
    return label;
}

static Label show_millionths(int64_t value)
{
    return show_number((double)value / 1e6);
}

static Label show_loss(int64_t value)
{
    return show_number((double)value / 1e15);
}

static Label show_priorities(int64_t value)
{
    Label label = {"none"};
    int length = 0;
    FOR_EACH_BIT(priority, (unsigned)value)
        length += snprintf(label.text + length, sizeof label.text - (size_t)length, "%s%u",
                           length ? ", " : "", priority);
    return label;
}

enum { OF_NICS = 1, OF_SWITCHES = 2 };

typedef struct ComparedSetting {
    const char *name;
    PortValue value;
    Label (*show)(int64_t value);
    unsigned parts;
} ComparedSetting;

static const ComparedSetting compared[] = {
    {"a link's loss", loss, show_loss, OF_NICS | OF_SWITCHES},
    {"pfc.response_time", response_time, show_time, OF_NICS | OF_SWITCHES},
    {"ecn.priorities", marked_priorities, show_priorities, OF_SWITCHES},
    {"ecn.kmin", kmin, show_bytes, OF_SWITCHES},
    {"ecn.kmax", kmax, show_bytes, OF_SWITCHES},
    {"ecn.pmax", pmax, show_millionths, OF_SWITCHES},
    {"pfc.headroom", headroom, show_bytes, OF_SWITCHES},
    {"pfc.xoff", xoff, show_bytes, OF_SWITCHES},
    {"pfc.alpha", alpha, show_millionths, OF_SWITCHES},
    {"pfc.watchdog.detect", watchdog, show_time, OF_SWITCHES},
    {"switch.buffer", buffer, show_bytes, OF_SWITCHES},
    {"nic.window", window, show_bytes, OF_NICS},
    {"nic.ack_timeout", ack_timeout, show_time, OF_NICS},
};

/* Some defaults follow a port's rate, so only ports of one rate are compared. */
static uint32_t usual_port(const LikeParts *parts, const ComparedSetting *setting, uint32_t port)
{
    const Fabric *fabric = parts->fabric;
    uint32_t usual =
        setting->parts & (fabric->ports[port].device < fabric->endpoints ? OF_NICS : OF_SWITCHES)
            ? like_parts_usual(parts, port)
            : NO_PORT;
    return usual != NO_PORT && fabric->ports[usual].rate == fabric->ports[port].rate ? usual
                                                                                     : NO_PORT;
}

static void check_setting(const DesignCheck *check, const ComparedSetting *setting)
{
    const Fabric *fabric = check->fabric;
    Findings *findings = check->findings;
    LikeParts parts = like_parts_compare(fabric, setting->value);
    json_t *json = NULL;
    for (uint32_t port = 0; port < fabric->port_count; port++) {
        uint32_t usual = usual_port(&parts, setting, port);
        if (usual == NO_PORT)
            continue;
        const char *name = findings_device_name(findings, port);
        if (!json)
            json = design_warn(
                check, FINDING_ODD_ONE_OUT, (uint32_t)(setting - compared),
                findings_format(findings,
                                "At %s's port to %s, %s is %s, where most like ports have %s. "
                                "If that is not meant, set them alike.",
                                name, findings_device_name(findings, fabric->ports[port].peer),
                                setting->name, setting->show(setting->value(fabric, port)).text,
                                setting->show(setting->value(fabric, usual)).text));
        findings_add_device(findings, json, fabric->ports[port].device);
    }
}

void design_check_odd_ones_out(const DesignCheck *check)
{
    const Settings *settings = &check->sim->scenario->settings;
    check_nic_mtus(check);
    check_link_rates(check);
    check_pfc_at_both_ends(check);
    /* Nothing else sets like parts apart. */
    for (size_t i = 0; (settings->overrides.count || settings->topology.kind == TOPOLOGY_CUSTOM) &&
                       i < COUNT_OF(compared);
         i++)
        check_setting(check, &compared[i]);
}
