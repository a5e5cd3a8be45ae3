/* `compare --alone`: runs each job by itself too, to find what its neighbours cost it. */
#pragma once

#include "apps/study/study.h"

/* Adds a metric for each job's interference and, after the study's designs so far, a design for
 * each of their jobs alone. Without --alone, it only refuses such a metric. */
bool alone_plan(Study *study, Error *error);

/* Call this after the runs of all designs. The first `shared` are those that alone_plan found. It
 * turns their jobs' times into ratios to the times alone. */
void alone_divide(Study *study, size_t shared);
