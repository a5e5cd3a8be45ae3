/* Copies a wired fabric into its other planes. */
#include "config/topology/topology_kinds.h"

/* A NIC's port n must be in plane n, so the first plane may give it only one link. */
static bool check_one_link_each(const Wiring *wiring)
{
    uint32_t endpoints = wiring->fabric->endpoints;
    bool *is_linked = arena_array(&wiring->fabric->arena, bool, endpoints);
    if (!is_linked)
        return fail_memory(wiring->error);
    for (const Link *link = wiring->links.items; link < wiring->links.items + wiring->links.count;
         link++) {
        uint32_t lower = (uint32_t)min_i64(link->a, link->b);
        if (lower >= endpoints)
            continue;
        if (is_linked[lower] || max_i64(link->a, link->b) < endpoints)
            return fail_topology(
                wiring, "planes",
                "the links describe one plane, in which each NIC has one link to a switch, "
                "and %.100s does not; remove its other links, or this key",
                wiring_endpoint_name(wiring, lower));
        is_linked[lower] = true;
    }
    return true;
}

bool wire_other_planes(Wiring *wiring)
{
    Fabric *fabric = wiring->fabric;
    size_t switches = wiring->switch_names.count, links = wiring->links.count;
    if (fabric->planes > 1 && !check_one_link_each(wiring))
        return false;
    for (uint32_t plane = 1; plane < fabric->planes; plane++) {
        for (size_t i = 0; i < switches; i++)
            if (!wiring_add_switch(wiring, arena_printf(&fabric->arena, "%s-plane%u",
                                                        wiring->switch_names.items[i], plane)))
                return false;
        for (size_t i = 0; i < links; i++) {
            Link link = wiring->links.items[i];
            link.a += link.a < fabric->endpoints ? 0 : plane * (uint32_t)switches;
            link.b += link.b < fabric->endpoints ? 0 : plane * (uint32_t)switches;
            if (!wiring_add_link(wiring, link))
                return false;
        }
    }
    return true;
}
