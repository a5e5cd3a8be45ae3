/* Lower bounds on the time that traffic needs, from the bytes that each resource must carry. */
#pragma once

#include <math.h>

/* For each kind of resource, the least time in seconds that the traffic needs on the busiest
 * one. */
typedef struct Bounds {
    double nic, pcie, nvlink, uplinks;
} Bounds;

/* Returns the lower bound on a non-blocking fabric, where the uplinks are never the limit. */
static inline double bounds_nonblocking(Bounds bounds)
{
    return fmax(fmax(bounds.nic, bounds.pcie), bounds.nvlink);
}

/* Returns the part of that which is for the bytes that leave a server. */
static inline double bounds_network(Bounds bounds)
{
    return bounds.nic > 0 ? bounds.nic : bounds.pcie;
}

/* The lower bounds for one iteration of a job, in seconds. */
typedef struct JobBounds {
    Bounds resources;
    double compute, nonblocking, ideal;
} JobBounds;
