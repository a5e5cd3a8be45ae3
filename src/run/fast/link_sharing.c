#include "run/fast/link_sharing.h"

#include <math.h>
#include <stdlib.h>

/* A call that is bound by latency leaves its links idle for much of its time. */
static double demand_of(const CallProfile *profile, const LinkLoad *load)
{
    return load->seconds / fmax(profile->startup + profile->nominal, profile->alone);
}

static void mark_changed(LinkSharing *sharing, uint32_t link)
{
    if (!sharing->links.items[link].has_changed)
        sharing->is_out_of_memory |= !array_push(&sharing->changed, link);
    sharing->links.items[link].has_changed = true;
}

static void mark_stale(LinkSharing *sharing, Execution *execution)
{
    if (!execution->is_stale)
        sharing->is_out_of_memory |= !array_push(&sharing->stale, execution);
    execution->is_stale = true;
}

void link_sharing_add(LinkSharing *sharing, Execution *execution)
{
    const CallProfile *profile = execution->profile;
    execution->active_index = (uint32_t)sharing->active.count;
    execution->is_active = array_push(&sharing->active, execution);
    sharing->is_out_of_memory |= !execution->is_active;
    for (size_t place = 0; place < profile->links.count; place++) {
        const LinkLoad *load = &profile->links.items[place];
        sharing->is_out_of_memory |= !array_push(&sharing->links.items[load->link].users,
                                                 (LinkUser){execution, demand_of(profile, load)});
        mark_changed(sharing, load->link);
    }
    mark_stale(sharing, execution);
}

void link_sharing_remove(LinkSharing *sharing, Execution *execution)
{
    if (!execution->is_active)
        return;
    const CallProfile *profile = execution->profile;
    Execution *moved = sharing->active.items[--sharing->active.count];
    sharing->active.items[moved->active_index = execution->active_index] = moved;
    execution->is_active = false;
    for (size_t place = 0; place < profile->links.count; place++) {
        const LinkLoad *load = &profile->links.items[place];
        SharedLink *link = &sharing->links.items[load->link];
        for (size_t i = link->users.count; i--;)
            if (link->users.items[i].execution == execution)
                link->users.items[i] = link->users.items[--link->users.count];
        mark_changed(sharing, load->link);
    }
}

static double total_demand(const SharedLink *link)
{
    double demand = 0;
    for (size_t i = 0; i < link->users.count; i++)
        demand += link->users.items[i].demand;
    return demand;
}

void link_sharing_update(LinkSharing *sharing)
{
    for (size_t i = 0; i < sharing->changed.count; i++) {
        SharedLink *link = &sharing->links.items[sharing->changed.items[i]];
        double demand = total_demand(link);
        for (size_t n = 0; fmax(demand, link->demand) > 1 && n < link->users.count; n++)
            mark_stale(sharing, link->users.items[n].execution);
        link->demand = demand;
        link->has_changed = false;
    }
    sharing->changed.count = 0;
}

/* Packets are slowed only by other packets. */
static double stretch_on(const SharedLink *link, const Execution *execution, double own)
{
    double demand = 0, users = 0;
    for (const LinkUser *user = link->users.items; user < link->users.items + link->users.count;
         user++)
        if (execution->state != EXECUTION_PACKETS || user->execution->state == EXECUTION_PACKETS) {
            demand += user->demand;
            users++;
        }
    return fmin(demand, own * users);
}

double link_sharing_stretch(const LinkSharing *sharing, const Execution *execution)
{
    const CallProfile *profile = execution->profile;
    double stretch = 1;
    for (size_t place = 0; place < profile->links.count; place++) {
        const LinkLoad *load = &profile->links.items[place];
        const SharedLink *link = &sharing->links.items[load->link];
        if (link->demand > stretch)
            stretch = fmax(stretch, stretch_on(link, execution, demand_of(profile, load)));
    }
    return stretch;
}

Execution *link_sharing_find_rival(const LinkSharing *sharing, const CallProfile *profile,
                                   bool is_counted, bool (*matches)(const Execution *execution))
{
    for (size_t place = 0; place < profile->links.count; place++) {
        const LinkLoad *load = &profile->links.items[place];
        const SharedLink *link = &sharing->links.items[load->link];
        for (size_t i = 0; i < link->users.count; i++) {
            if (!matches(link->users.items[i].execution))
                continue;
            if (total_demand(link) + (is_counted ? 0 : demand_of(profile, load)) > 1)
                return link->users.items[i].execution;
            break;
        }
    }
    return NULL;
}

void link_sharing_free(LinkSharing *sharing)
{
    for (size_t i = 0; i < sharing->links.count; i++)
        free(sharing->links.items[i].users.items);
    free(sharing->changed.items);
    free(sharing->active.items);
    free(sharing->stale.items);
}
