/* Imports an experiment for htsim_uec, the Ultra Ethernet Consortium's simulator: a fat tree in a
 * .topo file, and its traffic in a .cm file. */
#pragma once

#include "config/scenario/raw_config.h"

bool htsim_is_topology(const char *path);
bool htsim_is_traffic(const char *path);

/* `traffic` may be NULL. */
bool htsim_import(RawConfig *raw, const char *topology, const char *traffic, Error *error);
