/* Loads: bytes on the wire, by queue pair or by port. Few of the items are usually loaded, so those
 * are listed too. */
#pragma once

#include "workload/jobs/job.h"

typedef struct Loads {
    double *bytes;
    uint32_t *queue_pairs; /* that add to each item; not counted for bytes that are spread */
    LIST(uint32_t) loaded;
} Loads;

/* Makes room for `count` items. Returns false if memory ran out. */
bool loads_init(Loads *loads, Arena *arena, size_t count);
void loads_clear(Loads *loads);

static inline void loads_add(Loads *loads, uint32_t item, double bytes, uint32_t queue_pairs)
{
    if (bytes <= 0)
        return;
    if (loads->bytes[item] == 0)
        loads->loaded.items[loads->loaded.count++] = item;
    loads->bytes[item] += bytes;
    loads->queue_pairs[item] += queue_pairs;
}

/* These two add to loads by queue pair. */
void loads_add_payload(Loads *loads, const Transport *transport, uint32_t queue_pair,
                       double payload);
void loads_add_step(Loads *loads, const Communicators *all, const JobStep *step, double iterations);
