/* Turns a cable list into a `custom` topology. */
#pragma once

#include "config/scenario/raw_config.h"

/* `gpus_per_server` is 0 to make each port of a server one GPU. The caller must free `raw` even if
 * this fails. */
bool cables_import(RawConfig *raw, const char *path, uint32_t gpus_per_server, Error *error);
