#include "analysis/diagnosis/faulty_part_text.h"

static const char *link_between(const CauseWriter *writer, uint32_t port)
{
    uint32_t lower = port_at_lower_end(writer->fabric, port);
    return findings_format(writer->findings, "between %s and %s", writer_name_at(writer, lower),
                           writer_name_at(writer, writer->fabric->ports[lower].peer));
}

/* Lists the faulty links that the step used, each by its lower port, and returns their number. Sets
 * `worst` to the one that needed longest. */
static size_t list_faulty_links(CauseWriter *writer,
                                bool (*is_faulty)(const CauseWriter *writer, uint32_t port),
                                uint32_t *worst)
{
    const Loads *own = writer_own_ports(
        writer, writer->gain.cause == CAUSE_LINK_DOWN ? CAUSE_BIT(CAUSE_LINK_DOWN) : 0);
    size_t count = 0;
    *worst = NO_PORT;
    for (size_t i = 0; i < own->loaded.count; i++) {
        uint32_t port = own->loaded.items[i];
        if (is_faulty(writer, port) && (*worst == NO_PORT || writer_seconds_on(writer, port) >
                                                                 writer_seconds_on(writer, *worst)))
            *worst = port;
    }
    if (*worst == NO_PORT)
        return 0;
    writer_add_link(writer, port_at_lower_end(writer->fabric, *worst));
    for (size_t i = 0; i < own->loaded.count; i++) {
        uint32_t port = own->loaded.items[i], peer = writer->fabric->ports[port].peer;
        if (!is_faulty(writer, port) ||
            (peer < port && own->bytes[peer] > 0 && is_faulty(writer, peer)))
            continue;
        writer_add_link(writer, port_at_lower_end(writer->fabric, port));
        count++;
    }
    writer->text.key = writer->fabric->ports[port_at_lower_end(writer->fabric, *worst)].device;
    return count;
}

static bool is_slow_link(const CauseWriter *writer, uint32_t port)
{
    return writer->view->faults[port].link_rate > 0;
}

static bool is_slow_nic(const CauseWriter *writer, uint32_t port)
{
    return writer->view->faults[port].nic_rate > 0 &&
           writer_seconds_on(writer, port) >= writer->gain.after;
}

static bool is_down(const CauseWriter *writer, uint32_t port)
{
    return writer->view->routes->is_down[port];
}

static const char *others_text(const CauseWriter *writer, size_t count, const char *noun,
                               const char *state)
{
    return count < 2
               ? ""
               : findings_format(writer->findings, " So %s %s on its paths %s too.",
                                 count == 2 ? "was" : "were",
                                 findings_format_count(writer->findings, (double)count - 1, noun),
                                 state);
}

/* The limit may be set by a link that others' traffic was moved to. */
static uint32_t any_faulty_link(CauseWriter *writer,
                                bool (*is_faulty)(const CauseWriter *writer, uint32_t port))
{
    uint32_t port = 0;
    while (port + 1 < writer->fabric->port_count && !is_faulty(writer, port))
        port++;
    writer_add_link(writer, port_at_lower_end(writer->fabric, port));
    return port;
}

void describe_slow_link(CauseWriter *writer)
{
    uint32_t port;
    size_t count = list_faulty_links(writer, is_slow_link, &port);
    port = count ? port : any_faulty_link(writer, is_slow_link);
    writer->text.facts =
        findings_format(writer->findings, "The link %s ran at %s, where like links run at %s.%s %s",
                        link_between(writer, port), RATE(writer->view->faults[port].link_rate),
                        RATE(network_view_healthy_rate(writer->view, port)),
                        others_text(writer, count, "other link", "slow"),
                        writer_comparison(writer, "at the full rate"));
    writer->text.advice = "Check the cable, the optics and the speed of the ports at both ends.";
}

void describe_slow_nic(CauseWriter *writer)
{
    uint32_t port;
    Rate planes = writer->fabric->planes;
    size_t count = list_faulty_links(writer, is_slow_nic, &port);
    port = port_at_lower_end(writer->fabric, count ? port : writer->gain.before.port);
    writer_add_link(writer, port);
    writer->text.facts = findings_format(
        writer->findings, "The fabric is not at fault: %s's NIC moved data at %s on %s of %s.%s %s",
        writer_name_at(writer, port), RATE(planes * writer->view->faults[port].nic_rate),
        planes > 1 ? "planes with a total" : "a link",
        RATE(planes * writer->fabric->ports[port].rate),
        others_text(writer, count / (size_t)planes, "other NIC", "slow"),
        writer_comparison(writer, "at the full rate"));
    writer->text.advice = "Check that NIC, its PCIe slot and its host, or leave the server out.";
}

void describe_link_down(CauseWriter *writer)
{
    uint32_t port;
    size_t count = list_faulty_links(writer, is_down, &port);
    port = count ? port : any_faulty_link(writer, is_down);
    writer->text.facts = findings_format(
        writer->findings, "The link %s was down.%s %s", link_between(writer, port),
        others_text(writer, count, "other link", "down"),
        writer->text.gain > 0
            ? findings_format(writer->findings,
                              "The routes that were left overloaded the link from %s. %s",
                              findings_link_name(writer->findings, writer->gain.before.port),
                              writer_comparison(writer, "with every link up"))
            : findings_format(writer->findings,
                              "The others had room for %s on average, but not for its bursts.",
                              writer->subject));
    writer->text.advice = count > 1 ? "Mend those links." : "Mend that link.";
}

void describe_window(CauseWriter *writer)
{
    const Transport *transport = writer->view->transport;
    uint32_t queue_pair = writer->delay->bottlenecks->window_queue_pair,
             from = transport->receivers[queue_pair].from, to = transport->senders[queue_pair].to;
    WindowLimit window = bottlenecks_window_of(writer->view, queue_pair);
    writer_add_device(writer, from);
    writer_add_device(writer, to);
    writer->text.facts = findings_format(
        writer->findings,
        "From %s to %s, a window of %s and a round trip of %s let a queue pair send %s, on a path "
        "of %s. %s",
        writer->fabric->devices[from].name, writer->fabric->devices[to].name,
        BYTES(transport->senders[queue_pair].window), SECONDS(window.round_trip), RATE(window.rate),
        RATE(window.path_rate), writer_comparison(writer, "with no window"));
    writer->text.advice = findings_format(
        writer->findings, "Raise nic.window to the bandwidth-delay product, %s, or more.",
        BYTES(bottlenecks_full_window(writer->view, queue_pair)));
}

void describe_bond(CauseWriter *writer)
{
    const Fabric *fabric = writer->fabric;
    uint32_t port = writer->gain.before.port, lower = port_at_lower_end(fabric, port), idle = 0;
    const Device *nic = &fabric->devices[fabric->ports[lower].device];
    double bytes = 0;
    for (uint32_t link = nic->first_port; link < nic->first_port + nic->port_count; link++) {
        double own = bottlenecks_bytes(writer->delay->bottlenecks, writer->gain.removed,
                                       lower == port ? link : fabric->ports[link].peer);
        bytes += own;
        idle += own == 0;
    }
    writer_add_link(writer, lower);
    writer->text.facts = findings_format(
        writer->findings,
        "%s has %u links, but one carried %.0f%% of what it %s%s, because a queue pair stays on "
        "one link. %s",
        nic->name, nic->port_count,
        100 * bottlenecks_bytes(writer->delay->bottlenecks, writer->gain.removed, port) / bytes,
        lower == port ? "sent" : "received",
        idle ? findings_format(writer->findings, " and %u stood idle", idle) : "",
        writer_comparison(writer, "on all of them"));
    writer->text.advice =
        writer->delay->traffic->job
            ? findings_format(writer->findings, "Set the job's queue_pairs to a multiple of %u.",
                              nic->port_count)
            : "Send the data as more flows (count), so that they hash to every link.";
}
