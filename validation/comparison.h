/* Our figures beside figures from outside. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef enum Claim { ABOUT, AT_LEAST, AT_MOST } Claim;

typedef struct Comparison {
    const char *what, *source;
    double theirs, ours;
    double share, slack; /* how far apart the two may be: a share of theirs, plus an amount */
    Claim claim;
    const char *known_gap; /* the mark of the note that explains why they do not agree */
} Comparison;

typedef struct Validation Validation;
struct Validation {
    const char *folder; /* this one */
    bool is_quick;      /* leaves out what takes more than a moment */
    void (*record)(const Validation *validation, Comparison comparison);
    void *context;
};

#define compare(validation, ...) (validation)->record(validation, (Comparison){__VA_ARGS__})

static inline bool comparison_agrees(Comparison comparison)
{
    double allowed = comparison.share * fabs(comparison.theirs) + comparison.slack,
           excess = comparison.ours - comparison.theirs;
    return (comparison.claim == AT_LEAST || excess <= allowed) &&
           (comparison.claim == AT_MOST || -excess <= allowed);
}

void against_arithmetic(const Validation *validation);
void against_ns3(const Validation *validation);
void against_paper(const Validation *validation);
void against_deadlock_study(const Validation *validation);
void against_nccl_tests(const Validation *validation);
void against_fluid_model(const Validation *validation);
