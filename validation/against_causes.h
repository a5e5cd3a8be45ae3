/* Tests the findings by experiment: plants one cause in a healthy scenario, reads the first
 * finding, takes its advice, and compares the time won with the cost that it claimed. */
#pragma once

#include <stdbool.h>

typedef struct CauseTrial {
    bool is_healthy;    /* the scenario has no cause of its own */
    bool has_effect;    /* the cause took a tenth of the run's time or more */
    bool is_named;      /* by the first finding: its kind, its part and its advice */
    bool is_cost_right; /* within 30% of the time won; or none is given, and the run did not finish
                         */
    double cost_error;  /* the cost over the time won, less 1; NAN if the run did not finish */
    /* The run without the cause has a finding that blames something, or one of unexplained time. */
    bool is_healthy_blamed, is_healthy_unexplained;
} CauseTrial;

/* Describes on standard error a trial that went wrong. */
CauseTrial cause_trial_run(int cause, int seed);

/* Prints the counts as Markdown. Returns false if they miss their targets. */
bool against_causes(void);
