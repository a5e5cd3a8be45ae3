/* The algorithms that need no plug-in. Each list ends with NULL, and starts with the default. */
#pragma once

#include "rocesim/plugin.h"

extern const RocesimCongestionControl dcqcn_ops, dcqcn_paper_ops, no_cc_ops, hpcc_ops, timely_ops,
    dctcp_ops, swift_ops, nscc_ops;
extern const RocesimLoadBalancer oblivious_ops, reps_ops;
extern const RocesimMarking red_ops;

static const RocesimAlgorithm *const built_in_congestion_controls[] = {
    &dcqcn_ops.about, &dcqcn_paper_ops.about, &no_cc_ops.about,
    &hpcc_ops.about,  &timely_ops.about,      &dctcp_ops.about,
    &swift_ops.about, &nscc_ops.about,        NULL};
static const RocesimAlgorithm *const built_in_load_balancers[] = {&oblivious_ops.about,
                                                                  &reps_ops.about, NULL};
static const RocesimAlgorithm *const built_in_markings[] = {&red_ops.about, NULL};
