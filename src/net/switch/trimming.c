#include "net/switch/trimming.h"

bool trim_packet(const Switch *sw, uint32_t port, const Packet *packet, Packet *header)
{
    const LinkConfig *config = sw->ports.config;
    const FabricPort *out = ports_in_fabric(&sw->ports, port);
    Extension *extension = extension_of(sw->ports.extensions, packet);
    if (!out->settings->sw.trim || !extension || extension->is_trimmed ||
        packet->type != PACKET_DATA ||
        sw->ports.port[port].credit_based >> config->cnp_priority & 1)
        return false;
    extension->is_trimmed = true;
    extension->wants_telemetry = false;
    extension->was_trimmed_at_last_hop =
        config->fabric->ports[out->peer].device < config->fabric->endpoints;
    ports_counters(&sw->ports, port, packet->priority)->trims++;
    *header = *packet;
    header->bytes =
        (uint16_t)min_i64(packet->bytes, max_i64(config->fabric->framing.header, MIN_FRAME));
    header->priority = config->cnp_priority;
    return true;
}
