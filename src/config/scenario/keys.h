/* The key table, which describes every scenario key. Parsing, error messages, defaults and the
 * reference page are all driven by it. */
#pragma once

#include "config/scenario/settings.h"
#include "core/base/quantity.h"

typedef enum KeyType {
    /* Stored as int64_t. */
    KEY_COUNT = DIMENSION_COUNT,
    KEY_MTU = DIMENSION_MTU,
    KEY_BYTES = DIMENSION_BYTES,
    KEY_RATE = DIMENSION_RATE,
    KEY_TIME = DIMENSION_TIME,
    /* Stored as double. */
    KEY_NUMBER = DIMENSION_NUMBER,
    KEY_PROBABILITY = DIMENSION_PROBABILITY,
    KEY_RATIO = DIMENSION_RATIO,
    KEY_LENGTH = DIMENSION_LENGTH,

    KEY_FLAG,
    KEY_CHOICE, /* an int: the index in `choices` */
    KEY_TEXT,
    KEY_NAMES,
    KEY_GPUS,
    KEY_PRIORITIES,
    KEY_WEIGHTS,
    KEY_PRICES,
    KEY_SIZES,
    KEY_SIZE_BINS,
    KEY_FLOW_FILE,
    KEY_FLOW_CSV,
    KEY_WORKLOAD_FILE,
    KEY_WORKLOAD_DATA,
    KEY_FILE,      /* names a file of other keys; has no field */
    KEY_SETTINGS,  /* a map of other keys to values; has no field */
    KEY_ALGORITHM, /* a map whose keys its algorithm declares; see algorithm_settings.h */
    KEY_SECTION,
    KEY_LIST,
} KeyType;

typedef struct KeyTable KeyTable;

typedef struct Key {
    const char *name;
    KeyType type;
    size_t offset, size;      /* of its field */
    const char *default_yaml; /* the default, as YAML */
    const char *help;
    const char *min, *max;      /* the allowed range, as a user would write it */
    const char *unset_word;     /* `auto` or `none`, which is stored as UNSET */
    const char *const *choices; /* ends with NULL */
    /* Alternative keys, separated by spaces; of two alternatives, the one set later wins. */
    const char *instead_of;
    /* A bit for each choice of the table's first key under which this key applies; 0 if it always
     * applies. */
    unsigned only_for;
    bool required;         /* must be given whenever the key applies */
    const char *needs;     /* another key of the table, without which this one does not apply */
    const KeyTable *table; /* of a section, or of each entry of a list */
} Key;

struct KeyTable {
    const Key *keys;
    size_t count;
    size_t size; /* of the struct that it fills */
    /* The bundled folder of profiles (files of defaults), one of which the table's first key
     * selects. */
    const char *profiles;
    /* The bundled folder of a section that may be given as a name or a path; see section_base.h.
     * Such a section is left out unless it is given. */
    const char *bases;
    bool is_partial; /* no defaults are filled in, in this table or in its sections */
};

extern const char *const collective_names[],
    *const algorithm_names[], *const protocol_names[], *const group_names[],
                                                           *const precision_names[];

extern const KeyTable scenario_keys;
extern const KeyTable port_keys; /* the scenario keys that configure ports */

static inline bool key_is_number(const Key *key)
{
    return key->type < KEY_FLAG;
}

const Key *key_find(const KeyTable *table, const char *name);

/* The key at a dotted path, such as jobs.train.size, or NULL. */
const Key *key_at_path(const char *path);

/* Whether the two keys give the same setting in different ways, so that only one can be used. */
bool keys_are_alternatives(const Key *a, const Key *b);

/* Writes into `advice` a hint for a user who gave the key `name`, which is not in `table`. */
void key_suggest(const KeyTable *table, const char *name, bool is_indented, char *advice,
                 size_t size);
