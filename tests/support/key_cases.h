/* For each scenario key, a small run in which setting it makes a difference. */
#pragma once

#include <stddef.h>

/* Where the difference must show. A key of the model takes DIGEST. The others are for keys that
 * only label, record or limit a run, and so must leave the digest alone. */
typedef enum Effect {
    DIGEST,
    SUMMARY,
    TABLES, /* with the time series */
    TEXT,   /* the resolved scenario */
    REFUSAL,
} Effect;

enum { MOST_CONTEXT = 4 };

typedef struct KeyCase {
    Effect effect;
    const char *setting;               /* KEY=VALUE, which only the second run has */
    const char *base;                  /* YAML */
    const char *context[MOST_CONTEXT]; /* settings that both runs have */
} KeyCase;

extern const KeyCase key_cases[];
extern const size_t key_case_count;

/* Writes the files that the cases name into the test's folder. */
void key_cases_write_files(void);
