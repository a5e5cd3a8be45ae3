#include "analysis/diagnosis/cause_writer.h"

void writer_add_device(CauseWriter *writer, uint32_t device)
{
    for (size_t i = 0; i < writer->text.devices.count; i++)
        if (writer->text.devices.items[i] == device)
            return;
    if (writer->text.devices.items && writer->text.devices.count < MAX_PLACES)
        writer->text.devices.items[writer->text.devices.count++] = device;
}

void writer_add_link(CauseWriter *writer, uint32_t port)
{
    writer_add_device(writer, writer->fabric->ports[port].device);
    writer_add_device(writer, fabric_peer_device(writer->fabric, port));
}

const char *writer_name_at(const CauseWriter *writer, uint32_t port)
{
    return findings_device_name(writer->findings, port);
}

double writer_seconds_on(const CauseWriter *writer, uint32_t port)
{
    return bottlenecks_seconds(writer->delay->bottlenecks, writer->gain.removed, port);
}

const Loads *writer_own_ports(const CauseWriter *writer, CauseSet more_removed)
{
    Bottlenecks *bottlenecks = writer->delay->bottlenecks;
    return bottlenecks_loads(bottlenecks, &bottlenecks->own, writer->gain.removed | more_removed);
}

const char *writer_comparison(const CauseWriter *writer, const char *otherwise)
{
    if (writer->text.gain == 0)
        return findings_format(writer->findings,
                               "There was room for %s on average, but not while it used that link.",
                               writer->subject);
    return findings_format(
        writer->findings, "%s needed %s, and would need %s %s.",
        writer->is_part_of_time
            ? findings_format(writer->findings, "For what it sent at that time, %s",
                              writer->subject)
            : findings_capitalize(writer->findings, writer->subject),
        SECONDS(writer->gain.before.seconds), SECONDS(writer->gain.after), otherwise);
}
