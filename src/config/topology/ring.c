/* Builds a ring of switches with the servers spread evenly over them. A star is a ring of one
 * switch. */
#include "config/topology/topology_kinds.h"

bool wire_ring(Wiring *wiring, int64_t switches)
{
    const Fabric *fabric = wiring->fabric;
    uint32_t first = wiring_next_switch(wiring), count = (uint32_t)switches;
    if (!wiring_check_link_count(wiring, (double)fabric->servers * fabric->nics_per_server +
                                             fabric->endpoints - fabric->gpus + count) ||
        !wiring_add_switches(wiring, "sw", count))
        return false;
    for (uint32_t gpu = 0; gpu < fabric->endpoints; gpu++) {
        uint32_t switch_index =
            gpu < fabric->gpus
                ? (uint32_t)((uint64_t)fabric_server_of(fabric, gpu) * count / fabric->servers)
                : (gpu - fabric->gpus) % count;
        if (fabric_nic_of(fabric, gpu) == gpu &&
            !wiring_add_link(wiring, wiring_default_link(wiring, gpu, first + switch_index,
                                                         wiring->settings->link_rate)))
            return false;
    }
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        Link link = wiring_default_link(wiring, first + i, first + (i + 1) % count,
                                        uplink_rate_of(wiring->settings));
        if (!wiring_add_link(wiring, link))
            return false;
    }
    return true;
}
