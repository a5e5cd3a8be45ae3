/* Applies the entries of `changes`, one after another, to the keys that can change during a run. */
#pragma once

#include "config/scenario/scenario.h"

/* A change that gives single values to keys which earlier changes have set only moves those values.
 * That is far quicker than binding all the keys again. */
typedef enum ChangeKind {
    CHANGE_MOVES_ECN,
    CHANGE_MOVES_CC,
    CHANGE_MOVES_OTHERS,
    CHANGE_REBINDS
} ChangeKind;

enum { MAX_MOVED_VALUES = 16 };

typedef struct MovedValue {
    Value *value;
    const char *old_text;
    const struct Key *key; /* NULL for one of `cc` */
    void *field;
} MovedValue;

/* Start with `start` set and the rest zeroed. */
typedef struct ChangedSettings {
    const Scenario *start;
    /* Has only the sections of `port_keys`. NULL before the first change. */
    Scenario *latest;
    Scenario *before;     /* what a change that rebinds has replaced, until it is kept */
    uint32_t start_layer; /* a value of a higher layer is from a change */
    ARRAY(const Value *)
    nodes; /* the `node` of each override that changes have added, which come last */
    bool has_added_node, has_rebound;
    MovedValue moved[MAX_MOVED_VALUES];
    size_t moved_count;
} ChangedSettings;

/* After this succeeds, call one of the next two. If it fails, nothing has changed. */
bool changed_settings_apply(ChangedSettings *changed, const Value *change, ChangeKind *kind,
                            Error *error);
void changed_settings_keep(ChangedSettings *changed);
void changed_settings_undo(ChangedSettings *changed);

void changed_settings_free(ChangedSettings *changed);
