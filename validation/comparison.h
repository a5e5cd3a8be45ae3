/* Comparisons of the simulator's results ("ours") with reference values from outside ("theirs"). */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef enum Relation { ABOUT, AT_LEAST, AT_MOST } Relation;

typedef struct Comparison {
    const char *what, *source;
    double theirs, ours;
    /* The two may differ by this fraction of theirs, plus this amount. */
    double relative_tolerance, absolute_tolerance;
    Relation relation;
    const char *known_gap; /* the letter of the note in page.md that explains a disagreement */
} Comparison;

typedef struct Validation Validation;
struct Validation {
    const char *folder; /* the path of validation/ */
    bool is_quick;      /* skip the slow comparisons */
    void (*record)(const Validation *validation, Comparison comparison);
    void *context;
};

#define compare(validation, ...) (validation)->record(validation, (Comparison){__VA_ARGS__})

static inline bool comparison_agrees(Comparison comparison)
{
    double allowed = comparison.relative_tolerance * fabs(comparison.theirs) +
                     comparison.absolute_tolerance,
           excess = comparison.ours - comparison.theirs;
    return (comparison.relation == AT_LEAST || excess <= allowed) &&
           (comparison.relation == AT_MOST || -excess <= allowed);
}

/* Each of these runs one group of experiments, and passes every comparison to `record`. */
void against_arithmetic(const Validation *validation);
void against_ns3(const Validation *validation);
void against_ns3_algorithms(const Validation *validation);
void against_htsim(const Validation *validation);
void against_paper(const Validation *validation);
void against_deadlock_study(const Validation *validation);
void against_fluid_model(const Validation *validation);
void against_step_times(const Validation *validation);
