/* The state and helpers that the readers of ns-3's config, topology and flow files share. */
#pragma once

#include "config/scenario/raw_config.h"
#include "config/scenario/settings.h"
#include "core/base/tokenizer.h"

enum { MAP_KMIN, MAP_KMAX, MAP_PMAX, MAP_COUNT };

/* The simulators whose configs differ in their defaults. The other forks have HPCC's. */
typedef enum Ns3Fork { FORK_HPCC, FORK_CONWEAVE, FORK_NS3_RDMA } Ns3Fork;

/* A token of the config file, with its location. `text` is NULL if the key was absent. */
typedef struct ConfigValue {
    const char *text;
    Origin origin;
} ConfigValue;

typedef struct RateValue {
    Rate rate;
    ConfigValue value;
} RateValue;

typedef struct Ns3Node {
    const char *name; /* in the imported scenario */
    uint32_t gpu;
    bool is_switch, is_nvswitch, is_linked; /* an NVSwitch is a switch too */
} Ns3Node;

typedef struct Ns3Link {
    Ns3Node *a, *b;
    Rate rate;
    Time delay;
    const char *loss; /* NULL if it has none of its own */
    uint32_t line;
} Ns3Link;

typedef struct Importer {
    RawConfig *raw;
    Arena *arena; /* the raw configuration's */
    Error *error;
    Origin origin;              /* of the config as a whole */
    const char *given_topology; /* NULL if the config must name it */
    bool has_workload;

    Ns3Fork fork;
    double cc_mode;
    bool has_ns3_rdma_key; /* the config of a later fork may have some too */

    /* Values from the config that cannot be added to the scenario until the topology is known. */
    ConfigValue topology_file, flow_file, link_down[3];
    LIST(RateValue) maps[MAP_COUNT];
    ConfigValue thresholds[MAP_COUNT]; /* each stands for every rate if there is no map */
    double link_loss, payload;
    double traffic_start, stop; /* in seconds */
    bool ecn_enabled;

    /* The topology, which cannot be added until the flows are known. */
    Origin topology_origin;
    LIST(Ns3Node) nodes; /* by id */
    ARRAY(Ns3Link) links;
    ARRAY(Rate) switch_rates; /* the distinct rates of the ports that mark packets */
    Rate first_host_rate;
    uint32_t gpus, gpus_per_server, nvswitches;
    Ns3Node *link_down_ends[2]; /* NULL if no link goes down */

    ConfigValue flow_table; /* as CSV */
    bool has_flow_within_server;
} Importer;

/* Adds a warning for the user, formatted as by printf. */
#define importer_note(importer, ...)                                                               \
    raw_config_add_note((importer)->raw, arena_printf((importer)->arena, __VA_ARGS__))

Origin importer_origin(const Tokenizer *tokenizer);

/* Sets the key at a dotted path below `map`, creating any missing maps, and returns its value. If
 * memory runs out, this function and the next return NULL and mark the arena as failed. A NULL
 * `map` or `text` is accepted, so callers need not check each result. */
Value *importer_put(Importer *importer, Value *map, const char *path, const char *text,
                    Origin origin);

/* Appends a new map to the list at `path`, and returns the map. */
Value *importer_add_entry(Importer *importer, const char *path, Origin origin);

/* Sets a key to a value that makes validation fail with `message`, unless an override replaces
 * it. */
void importer_put_error(Importer *importer, Value *map, const char *path, const char *message,
                        Origin origin);

/* Finds the node whose id is `token`. */
bool importer_find_node(const Importer *importer, const Tokenizer *tokenizer, const char *token,
                        Ns3Node **node);

/* Skips any lines after the `count` rows that a file declares, and adds a note for the user. `rows`
 * is the noun for those rows. */
void importer_note_extra_rows(Importer *importer, Tokenizer *tokenizer, size_t count,
                              const char *rows);

/* Formats a rate exactly, in the largest unit that divides it. */
const char *importer_rate_text(Importer *importer, Rate rate);

/* Formats a time exactly, in the largest of us, ns and ps that divides it. */
const char *importer_time_text(Importer *importer, Time time);

/* Whether a file starts as SimAI's topology does. */
bool ns3_has_simai_head(Tokenizer *tokenizer);

/* The steps of an import, in order. */
bool ns3_read_config(Importer *importer, Tokenizer *tokenizer);
bool ns3_read_topology(Importer *importer, Tokenizer *tokenizer);
bool ns3_read_flows(Importer *importer, Tokenizer *tokenizer);
bool ns3_write_fabric(Importer *importer);
