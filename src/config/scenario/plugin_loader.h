/* Loads plug-ins, and checks what they declare. Only a caller who names a path loads code; a
 * scenario can only choose from what is loaded. */
#pragma once

#include "config/scenario/plugins.h"

bool plugins_load(Plugins *plugins, const char *path, Error *error);

/* `name` is for messages. The file must stay open. */
bool plugins_load_open_file(Plugins *plugins, int file, const char *name, Error *error);

void plugins_free(Plugins *plugins);
