/* The state that the design checks share. Each mistake is reported once, at its first or worst
 * port.
 */
#pragma once

#include "analysis/findings/finding_list.h"
#include "run/simulator.h"

typedef struct DesignCheck {
    const Simulator *sim;
    const Fabric *fabric;
    Findings *findings;
    PriorityMask traffic;
    Bytes largest_frame;
} DesignCheck;

static inline json_t *design_warn(const DesignCheck *check, FindingKind kind, uint32_t dedup_key,
                                  const char *text)
{
    return findings_add(check->findings, (Finding){kind, dedup_key, NAN, NEVER}, text);
}

/* The priorities with traffic in which a port sends and obeys pauses. */
static inline PriorityMask design_pfc_priorities(const DesignCheck *check, uint32_t port)
{
    return check->fabric->ports[port].settings->pfc.priorities & check->traffic &
           ~check->fabric->credit_based;
}

void design_check_switch_ports(const DesignCheck *check);
void design_check_odd_ones_out(const DesignCheck *check);
void design_check_traffic(const DesignCheck *check);
