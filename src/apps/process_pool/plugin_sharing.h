/* Loads a study's plug-ins on every MPI rank from rank 0's files, so that the ranks need no shared
 * disk and cannot have different builds. */
#pragma once

#include "apps/process_pool/mpi_messages.h"
#include "config/scenario/plugins.h"

typedef enum PluginSharing {
    PLUGINS_LOADED,
    PLUGINS_FAILED_HERE, /* with an error; the other ranks go on unless this is rank 0 */
    PLUGINS_FAILED_AT_RANK_0,
} PluginSharing;

/* Every rank must call it, with as many paths. Only rank 0 opens them. */
PluginSharing plugins_share(const MpiWorld *world, const char *const *paths, size_t count,
                            Plugins *plugins, Error *error);
