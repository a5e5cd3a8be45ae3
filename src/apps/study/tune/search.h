/* The state of a tuning's search. A candidate is one setting of the search parameters, with a
 * design for each scenario. The baseline is the candidate that has the user's own settings. */
#pragma once

#include "apps/study/replications.h"
#include "apps/study/tune/search_space.h"

/* Every candidate is run on the first seeds. Finalists get more seeds, and the best finalist is
 * confirmed on holdout seeds. */
enum { MAX_FIRST_SEEDS = 20, FINALIST_SEEDS = 2, HOLDOUT_SEEDS = 5, MAX_HOLDOUT_SEEDS = 10 };

typedef struct Candidate {
    Design **designs;        /* by scenario */
    SearchPosition position; /* unused for the baseline */
    /* How far the cost and the goal on the first seeds lie from the models' fit, as logarithms. */
    double cost_residual, goal_residual;
} Candidate;

typedef struct Limit {
    size_t metric;
    const char *option; /* as it was given */
    bool is_minimum;    /* higher is better */
    double bound;
    bool *has_value; /* by scenario: whether any run so far has had a value for the metric */
} Limit;

typedef struct Search {
    Study *study;
    SeedRange first_seeds;
    SearchSpace space;
    size_t *primary_metrics; /* for each scenario, the metric that gives its cost */
    LIST(Limit) limits;
    Limit goal;                 /* it has no bound */
    LIST(Candidate) candidates; /* the first is the baseline */
    /* The baseline's value for each search parameter on which all the scenarios agree. */
    SettingList baseline_settings;
    size_t capacity;
    const char *last_refusal;
    bool has_completed_run;
} Search;

/* Validates the request, and creates the baseline. The study owns the search's memory. */
bool search_open(Search *search, Study *study, Error *error);

/* Adds a candidate at `position`, unless it cannot be built or has already been tried. Returns
 * false only on an error. */
bool search_add(Search *search, SearchPosition position, Error *error);

/* Returns the index of the candidate at a rounded position, or 0 if there is none. */
size_t search_find(const Search *search, const SearchPosition *position);

/* Fails if no run so far has had a value for the goal, or for a limit. Warns of each that only some
 * scenarios lack. */
bool search_check_figures(const Search *search, Error *error);

/* Runs the candidates on these seeds, skipping the runs that already have a result. */
bool search_run(Search *search, const Candidate *candidates, size_t count, SeedRange seeds,
                Error *error);
