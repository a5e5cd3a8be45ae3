/* The keys of ns-3's config file and of its forks', and what each becomes in a scenario. */
#pragma once

#include "io/formats/ns3/importer.h"

enum {
    CC_MODE_DCQCN = 1,
    CC_MODE_HPCC = 3,
    CC_MODE_TIMELY = 7,
    CC_MODE_DCTCP = 8,
    CC_MODE_PINT = 10
};

typedef enum KeyHandling {
    AS_NUMBER, /* stored at `path`, with `unit` appended */
    AS_RATE,
    AS_FLAG,      /* stored at `path` as choices[0] if it is 0, and otherwise as choices[1] */
    MUST_BE_ZERO, /* other values are not modelled; `unit` says what they ask for */
    IGNORED,      /* for output, for another algorithm, or unused in ns-3 too */
    NOT_MODELLED, /* ignored too, but it can change ns-3's results */
    AS_MAP,
    AS_THRESHOLD, /* an ECN setting for every link rate */
    SPECIAL,      /* see read_special_key */
} KeyHandling;

typedef struct ConfigKey { // NOLINT(clang-analyzer-optin.performance.Padding): as the rows read
                           // best
    const char *name;
    KeyHandling handling;
    const char *path, *unit, *choices[2];
    Ns3Fork only_in; /* other configs ignore the key; FORK_HPCC if all of them read it */
    int cc_mode;     /* other modes ignore the key; 0 if all read it */
    bool has_no_default;
    bool is_after_ns3_rdma; /* shows that a config is not that ancestor's */
} ConfigKey;

/* The table starts with the ECN maps and then the single thresholds, each in the order of MAP_KMIN,
 * MAP_KMAX and MAP_PMAX. */
enum { FIRST_THRESHOLD_KEY = MAP_COUNT, MAX_CONFIG_KEYS = 128 };
extern const ConfigKey ns3_config_keys[];
extern const size_t ns3_config_key_count;

/* Finds a key by its name, in either case. Returns NULL if there is none. */
const ConfigKey *ns3_config_key_find(const char *name);

/* Returns the name of the key that `typed` may be a misspelling of, or NULL. */
const char *ns3_config_key_near(const char *typed);

typedef struct ConfigSurvey {
    bool is_config, has_ns3_rdma_key;
    Ns3Fork fork;
    double cc_mode;
} ConfigSurvey;

/* Tells from the keys that start its lines whether a file is a config, and whose. It reads
 * `tokenizer` to the end. */
ConfigSurvey ns3_config_survey(Tokenizer *tokenizer);
