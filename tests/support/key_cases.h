/* A case for each scenario key, which says what the key must do. A case is a small scenario that is
 * run twice, without and with the key set, and it gives the value of one figure in each run. The
 * two values may not overlap, so a key that is ignored fails its case. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A range of numbers, or a text that the figure must contain. Times are in microseconds. */
typedef struct Expected {
    double low, high;
    const char *text;
} Expected;

// clang-format off
#define IS(value) {(value), (value)}
#define ABOUT(value, margin) {(value) - (margin), (value) + (margin)}
#define BETWEEN(low, high) {(low), (high)}
#define SAYS(words) {.text = (words)}
// clang-format on

/* Two figures that take no values: the second run is refused with a message that names the key, or
 * it just has another digest. Only the seed may use the latter, since it has no direction. */
#define REFUSED "refused"
#define DIFFERS "differs"

enum { MAX_CONTEXT_SETTINGS = 4 };

typedef struct KeyCase {
    const char *setting; /* KEY=VALUE, which only the second run has */
    const char *base;    /* YAML */
    const char *figure;  /* a path in the summary, or one that figures.h lists */
    Expected without, with;
    const char *context[MAX_CONTEXT_SETTINGS]; /* settings that both runs have */
    /* For a key that only labels or records a run. Every other key must change the digest. */
    bool keeps_digest;
} KeyCase;

extern const KeyCase key_cases[], training_key_cases[], purchase_key_cases[], transport_key_cases[];
extern const size_t key_case_count, training_key_case_count, purchase_key_case_count,
    transport_key_case_count;

/* Writes the files that the cases refer to into the test's scratch folder. */
void key_cases_write_files(void);
void training_key_cases_write_files(void);
