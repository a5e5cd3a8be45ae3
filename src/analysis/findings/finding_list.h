/* Collects findings, formats their text and ranks them. If memory runs out, `failed` is set and
 * later calls are harmless, so callers need not check each one. */
#pragma once

#include "config/topology/fabric.h"
#include "core/base/array.h"

#include <jansson.h>

/* When two findings have the same cost, the kind that is listed earlier here comes first. */
typedef enum FindingKind {
    FINDING_DEADLOCK,
    FINDING_PAUSE_STORM,
    FINDING_NIC_STALL,
    FINDING_WORKLOAD_STALL,
    FINDING_MTU_MISMATCH,
    FINDING_PFC_MISMATCH,
    FINDING_BUFFER_CYCLE,
    FINDING_HEADROOM,
    FINDING_SLOW_LINK,
    FINDING_LINK_DOWN,
    FINDING_SMALL_WINDOW,
    FINDING_IDLE_BOND,
    FINDING_ODD_ONE_OUT,
    FINDING_PFC_WITHOUT_ECN,
    FINDING_ECN_ABOVE_PFC,
    FINDING_STRAGGLER,
    FINDING_OVERSUBSCRIBED,
    FINDING_ECMP_COLLISION,
    FINDING_INCAST,
    FINDING_SHARED_NIC,
    FINDING_PACKET_LOSS,
    FINDING_HEAD_OF_LINE_BLOCKING,
    FINDING_OVER_THROTTLED,
    FINDING_MICROBURST,
    /* These blame nothing in the network, so they come last whatever their cost. */
    FINDING_LATENCY,
    FINDING_UNEXPLAINED,
} FindingKind;

typedef struct Finding {
    FindingKind kind;
    /* Of two findings with the same kind and key, only the costlier is kept, unless their spans are
     * apart. */
    uint32_t dedup_key;
    /* In seconds; INFINITY if traffic stopped permanently, and NAN for a design check. */
    double cost;
    Time at;   /* NEVER for a design check */
    Span span; /* of the traffic that it is about, if there is such */
    json_t *json;
    size_t order;
} Finding;

typedef struct Findings {
    const Fabric *fabric;
    ARRAY(Finding) list;
    Arena arena; /* for strings and scratch space */
    bool failed;
} Findings;

/* Adds a finding and returns its JSON object, to which the caller can add fields. */
json_t *findings_add(Findings *findings, Finding finding, const char *text);

/* Adds a device to the finding's `where` list, unless it is already there or the list is full. */
void findings_add_device(Findings *findings, json_t *finding, uint32_t device);

/* Adds the devices at both ends of a port's link to `where`, the port's own device first. */
void findings_add_link(Findings *findings, json_t *finding, uint32_t port);

/* Adds a port to the finding's `ports` list, and returns the port's JSON object. */
json_t *findings_add_port(Findings *findings, json_t *finding, uint32_t port, unsigned priority);

/* Sets a field, and takes ownership of `value`. */
void findings_set(Findings *findings, json_t *object, const char *key, json_t *value);

/* Returns the findings as a JSON list with the costliest first, and frees everything else. Returns
 * NULL if memory ran out. */
json_t *findings_finish(Findings *findings);

/* These return strings that stay valid until findings_finish, and never return NULL. */
const char *findings_format(Findings *findings, const char *format, ...) PRINTF_LIKE(2);
static inline const char *findings_device_name(const Findings *findings, uint32_t port)
{
    return findings->fabric->devices[findings->fabric->ports[port].device].name;
}
const char *findings_link_name(Findings *findings, uint32_t port); /* "leaf0 to spine1" */
const char *findings_format_count(Findings *findings, double count,
                                  const char *noun);                     /* "2 flows" */
const char *findings_name_list(Findings *findings, const json_t *names); /* "a, b and 3 more" */

/* Returns `text` with its first letter in upper case. */
const char *findings_capitalize(Findings *findings, const char *text);

/* Adds a string to a JSON array, unless it is already there or the array is full. */
void findings_add_name(Findings *findings, json_t *names, const char *name);

#define SECONDS(value) format_seconds(value).text
#define TIME(value) format_seconds(seconds_of(value)).text
#define BYTES(value) format_bytes((double)(value)).text
#define RATE(value) format_rate((double)(value)).text
