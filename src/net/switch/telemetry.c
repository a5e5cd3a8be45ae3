#include "net/switch/telemetry.h"

void telemetry_stamp(const Switch *sw, uint32_t port, const Packet *packet, Time now)
{
    const Ports *ports = &sw->ports;
    Extension *extension = extension_of(ports->extensions, packet);
    if (!extension || !extension->wants_telemetry || extension->hop_count == ROCESIM_MAX_HOPS)
        return;
    Rate slow_rate = ports->health[port].slow_rate;
    RocesimHop hop = {now, .rate = slow_rate ? slow_rate : ports_in_fabric(ports, port)->rate,
                      .port = ports->first + port};
    FOR_EACH_BIT(priority, ports->config->in_use) {
        hop.sent_bytes += ports->tx_queues[priority][port].tx_bytes;
        hop.queue_bytes += sw->egress[priority][port].gauge.depth;
    }
    extension->hops[extension->hop_count++] = hop;
}
