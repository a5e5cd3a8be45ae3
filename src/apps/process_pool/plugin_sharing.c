#include "apps/process_pool/plugin_sharing.h"

#include "config/scenario/plugin_loader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Copies rank 0's `file` to each other rank's. False if rank 0 could not read it. A rank that
 * cannot write its copy still takes part, and is left with one that does not load. */
static bool copy_to_ranks(const MpiWorld *world, int file)
{
    char block[1 << 16];
    for (;;) {
        int size = mpi_broadcast(block, world->rank ? 0 : (int)read(file, block, sizeof block));
        if (size <= 0)
            return !size;
        if (world->rank && file >= 0 && write(file, block, (size_t)size) != size)
            file = -1;
    }
}

PluginSharing plugins_share(const MpiWorld *world, const char *const *paths, size_t count,
                            Plugins *plugins, Error *error)
{
    bool is_loaded = true;
    for (size_t i = 0; i < count; i++) {
        if (world->rank) {
            /* It stays open, because the loader knows a library by its descriptor's number. */
            int copy = memfd_create("plugin", MFD_CLOEXEC);
            if (!copy_to_ranks(world, copy))
                return PLUGINS_FAILED_AT_RANK_0;
            is_loaded = is_loaded && plugins_load_open_file(plugins, copy, paths[i], error);
            continue;
        }
        is_loaded = plugins_load(plugins, paths[i], error);
        int file = is_loaded ? open(paths[i], O_RDONLY | O_CLOEXEC) : -1;
        if (world->size > 1 && !copy_to_ranks(world, file) && is_loaded)
            is_loaded = fail_system(
                error,
                "cannot read the plug-in %.300s again; do not change it while a study starts",
                paths[i]);
        if (file >= 0)
            close(file);
        if (!is_loaded)
            break;
    }
    return is_loaded ? PLUGINS_LOADED : PLUGINS_FAILED_HERE;
}
