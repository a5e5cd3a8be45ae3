#include "engine/timer_wheel.h"

bool timer_wheel_add_links(TimerWheel *wheel)
{
    size_t first = wheel->links.count ? wheel->links.count : 1;
    if (!array_reserve(&wheel->links, first + 1))
        return false;
    wheel->links.count = wheel->links.capacity;
    for (size_t link = wheel->links.count; link-- > first;) {
        wheel->links.items[link].next = wheel->spare;
        wheel->spare = (uint32_t)link;
    }
    return true;
}

void timer_wheel_join_slot(TimerWheel *wheel, size_t slot, uint32_t link)
{
    WheelLink *links = wheel->links.items;
    uint32_t before = wheel->last_in_slot[slot];
    if (links[link].entry >= links[before].entry)
        wheel->last_in_slot[slot] = link;
    else
        while (links[links[before].next].entry < links[link].entry)
            before = links[before].next;
    links[link].next = links[before].next;
    links[before].next = link;
}
