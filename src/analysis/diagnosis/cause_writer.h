/* What the files that describe the causes of a bottleneck share. */
#pragma once

#include "analysis/diagnosis/delay.h"

enum { MAX_PLACES = 63 };

/* One cause in one step, and the description that is being written of it. */
typedef struct CauseWriter {
    const Delay *delay;
    Findings *findings;
    const NetworkView *view;
    const Fabric *fabric;
    Gain gain;
    const char *subject; /* the step's name */
    Description text;
    bool is_part_of_time; /* the network was in another state for some of the time */
} CauseWriter;

void writer_add_device(CauseWriter *writer, uint32_t device);
void writer_add_link(CauseWriter *writer, uint32_t port);
const char *writer_name_at(const CauseWriter *writer, uint32_t port);
double writer_seconds_on(const CauseWriter *writer, uint32_t port);
const Loads *writer_own_ports(const CauseWriter *writer, CauseSet more_removed);

/* Says what the step needed, and what it would need `otherwise`. */
const char *writer_comparison(const CauseWriter *writer, const char *otherwise);
