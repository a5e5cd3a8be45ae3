#include "io/formats/import.h"

#include "config/scenario/workload_files.h"
#include "core/base/quantity.h"
#include "io/formats/cables/cable_list.h"
#include "io/formats/cables/import.h"
#include "io/formats/htsim/import.h"
#include "io/formats/ns3/import.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define KNOWN_FORMATS                                                                              \
    "`import` reads a cable list, with headings such as Source Device, Source Port, Destination "  \
    "Device and Destination Port; the config of an experiment for HPCC's ns-3 simulator or its "   \
    "relatives (ConWeave, SimAI, ASTRA-sim, ns3-datacenter and ns3-rdma), whose `KEY value` "      \
    "lines name the topology and flow files; SimAI's topology; htsim's .topo and .cm; and beside " \
    "any of those, an AICB, "                                                                      \
    "GOAL or Chakra workload. A YAML scenario needs no import, and a CSV table of flows or a "     \
    "size distribution is named in a scenario's `flows`"

/* They are read in this order, so those that give a fabric come first. */
enum { NS3_CONFIG, SIMAI_TOPOLOGY, CABLES, HTSIM_TOPOLOGY, HTSIM_TRAFFIC, WORKLOAD, FORMAT_COUNT };

typedef struct Import {
    RawConfig *raw;
    NameList settings;
    const char *paths[FORMAT_COUNT]; /* NULL where there is no file, or it has been read */
    Error *error;
} Import;

typedef struct Format {
    const char *name;
    bool (*recognizes)(const char *path);
    /* It may read the files of later formats with its own, and then clears their paths. */
    bool (*read)(Import *import);
    /* For a format that starts a scenario; NULL for one that only adds to it. */
    const char *preamble;
    /* Whether two files stand for the same input. NULL if they never do. */
    bool (*are_one)(const char *path, const char *other_path);
} Format;

static bool read_ns3(Import *import)
{
    Ns3Files files = {import->paths[NS3_CONFIG], import->paths[SIMAI_TOPOLOGY],
                      import->paths[WORKLOAD] != NULL};
    import->paths[SIMAI_TOPOLOGY] = NULL;
    return ns3_import_files(import->raw, files, import->error);
}

static bool check_no_fabric(const Import *import, const char *path)
{
    return !import->raw->root ||
           fail_input(import->error,
                      "%.300s gives a fabric, and so does another of the files; give only one",
                      path);
}

static bool read_htsim(Import *import)
{
    const char *topology = import->paths[HTSIM_TOPOLOGY], *traffic = import->paths[HTSIM_TRAFFIC];
    import->paths[HTSIM_TRAFFIC] = NULL;
    if (!topology)
        return fail_input(
            import->error,
            "%.300s is htsim's traffic, and needs its fabric; give the .topo file too", traffic);
    return check_no_fabric(import, topology) &&
           htsim_import(import->raw, topology, traffic, import->error);
}

static bool read_cables(Import *import)
{
    static const char key[] = "topology.gpus_per_server=";
    if (!check_no_fabric(import, import->paths[CABLES]))
        return false;
    double gpus = 0;
    Error ignored; /* the setting is checked when it is applied */
    for (size_t i = 0; i < import->settings.count; i++)
        if (!strncasecmp(import->settings.items[i], key, strlen(key)) &&
            (!quantity_parse(import->settings.items[i] + strlen(key), DIMENSION_COUNT, &gpus,
                             &ignored) ||
             gpus > 1024))
            gpus = 0;
    return cables_import(import->raw, import->paths[CABLES], (uint32_t)gpus, import->error);
}

static bool is_workload(const char *path)
{
    return workload_format_of_path(path) != WORKLOAD_UNKNOWN;
}

static bool read_workload(Import *import)
{
    Arena *arena = &import->raw->arena;
    Value *root = import->raw->root;
    const char *path = arena_printf(arena, "%s", import->paths[WORKLOAD]);
    Origin origin = {path, "", .layer = root->origin.layer};
    Value *jobs = value_add(arena, root, "jobs", VALUE_LIST, origin);
    value_add_text(arena, value_add(arena, jobs, NULL, VALUE_MAP, origin), "workload", path,
                   origin);
    return !arena->failed || fail_memory(import->error);
}

static const Format formats[FORMAT_COUNT] = {
    [NS3_CONFIG] = {"an ns-3 config", ns3_has_config_keys, read_ns3,
                    "# An ns-3 experiment. The settings under framing, switch, nic, pfc, qos and "
                    "cc are how ns-3\n"
                    "# behaves; remove one to get that of real hardware. Hosts are gpu0 and up, in "
                    "the order of\n"
                    "# their ids.\n"},
    [SIMAI_TOPOLOGY] =
        {"SimAI's topology", ns3_is_simai_topology, read_ns3,
         "# A SimAI experiment. The settings under topology and server are those of "
         "its topology file, and\n"
         "# the rest are rocesim's defaults. To get SimAI's, import its config too.\n"},
    [CABLES] =
        {"a cable list", cable_list_recognize, read_cables,
         "# A cable list. The settings under topology are its fabric, and gpu0 is the first of "
         "gpu_names.\n"
         "# Put jobs, hardware models and prices in another file that `extends` this one.\n"},
    [HTSIM_TOPOLOGY] = {"htsim's topology", htsim_is_topology, read_htsim,
                        "# An htsim experiment. The settings under framing, switch, nic, ecn and "
                        "cc are the defaults of\n"
                        "# `htsim_uec -sender_cc_only`. Its node N is gpuN here.\n"},
    [HTSIM_TRAFFIC] = {"htsim's traffic", htsim_is_traffic, read_htsim, ""},
    [WORKLOAD] = {"a workload", is_workload, read_workload, NULL, workload_paths_share_set},
};

static bool add_path(Import *import, const char *path)
{
    if (access(path, R_OK) != 0)
        return fail_input(import->error, "cannot read %s: %s; check the path", path,
                          strerror(errno));
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const char *earlier = import->paths[i];
        if (!formats[i].recognizes(path))
            continue;
        import->paths[i] = path;
        return !earlier || (formats[i].are_one && formats[i].are_one(earlier, path)) ||
               fail_input(import->error, "%.300s is %s, and so is %.300s; give only one", path,
                          formats[i].name, earlier);
    }
    return fail_input(import->error, "%.300s is in no format that can be imported. " KNOWN_FORMATS,
                      path);
}

bool import_files(RawConfig *raw, NameList paths, NameList settings, const char **preamble,
                  Error *error)
{
    *raw = (RawConfig){0};
    Import import = {raw, settings, .error = error};
    for (size_t i = 0; i < paths.count; i++)
        if (!add_path(&import, paths.items[i]))
            return false;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (!import.paths[i])
            continue;
        if (formats[i].preamble) {
            *preamble = formats[i].preamble;
        } else if (!raw->root) {
            return fail_input(error,
                              "%.300s is %s, and has no fabric; give a topology beside it, or name "
                              "it in a scenario, as in `jobs: [{workload: FILE}]`",
                              import.paths[i], formats[i].name);
        }
        if (!formats[i].read(&import))
            return false;
    }
    return true;
}
