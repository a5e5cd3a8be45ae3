/* Describes traffic that met on a link, and says what to change. */
#pragma once

#include "analysis/diagnosis/cause_writer.h"

void describe_collision(CauseWriter *writer);
void describe_oversubscription(CauseWriter *writer);
void describe_incast(CauseWriter *writer);
void describe_bursts(CauseWriter *writer, CongestedPort congested);
