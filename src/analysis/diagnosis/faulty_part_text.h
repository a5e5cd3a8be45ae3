/* Describes a faulty part that slowed a step, and says how to mend it. */
#pragma once

#include "analysis/diagnosis/cause_writer.h"

void describe_slow_link(CauseWriter *writer);
void describe_slow_nic(CauseWriter *writer);
void describe_link_down(CauseWriter *writer);
void describe_window(CauseWriter *writer);
void describe_bond(CauseWriter *writer);
