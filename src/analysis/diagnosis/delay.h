/* What is known of one traffic entry's delay, and how it is divided among its causes. Each file
 * that fills in some of it has its function declared here, in the order in which they run. Times
 * are in seconds. */
#pragma once

#include "analysis/bottlenecks/bottlenecks.h"
#include "analysis/diagnosis/diagnosis.h"

/* What a finding says of a cause. */
typedef struct Description {
    double gain; /* that it describes; 0 while it is empty */
    const char *facts, *advice;
    LIST(uint32_t) devices; /* the origin first */
    uint32_t key;           /* tells this place from others with the same cause */
    Time at;
    Cause hidden_by; /* see Gain */
} Description;

/* The port with the most marks, or else with the deepest queue. */
typedef struct CongestedPort {
    uint32_t port; /* NO_PORT if there is none */
    int64_t marks;
    Bytes peak;
} CongestedPort;

/* One step of a job, or the whole of a flow. */
typedef struct StepDelay {
    size_t step;
    /* Measured, as the most of any rank: the time in its calls, and waiting for them. */
    double busy, exposed;
    double busy_alone, exposed_alone; /* the same on a perfect network; see job_alone.h */
    /* From the bytes: its bound, what its bottleneck needed, and that with every cause removed. */
    double bound, needed, least;
    double gains[CAUSES];
    Description descriptions[CAUSES];
    /* The most that congestion control and windows can have added, and who was throttled most. */
    double throttled, windowed;
    uint32_t throttled_queue_pair;
    CongestedPort congested, congested_uplink; /* on its paths, and among those between switches */
    /* What it cost the entry: by each bottleneck itself, and by the congestion that followed. */
    double direct[CAUSES], indirect[CAUSES];
    double over_throttled, self_blocked; /* by congestion that no cause above made */
} StepDelay;

enum { USED_FOR_DATA = 1, USED_FOR_REPLIES = 2 };

typedef struct Delay {
    Diagnosis *diagnosis;
    TrafficEntry *traffic;
    Bottlenecks *bottlenecks;
    LIST(StepDelay) steps; /* those that are worth a look */
    uint8_t *uses;         /* by port */
    double *scratch;       /* by port; zero between uses */
    /* The most that each of these can have cost, and later what it is charged. */
    double slow_gpu, stalled, blocked, lost;
    double alone; /* the time on a perfect network, or else the bound */
    bool is_alone_known;
    double paused;        /* for congestion on its own paths */
    double receiver_busy; /* for a flow, the time that its receiver's link carried flows */
    uint32_t pause_root;  /* where the longest of those pauses began */
    double unexplained;
    double beside; /* a flow's NIC spent this on other flows of the same item of `flows` */
} Delay;

/* step_delays.c: lists the steps, and works out their bottlenecks. */
void delay_measure_steps(Delay *delay);

/* other_traffic.c: loads the bottlenecks with what others sent beside the entry, in one state of
 * the network. Returns the seconds that its sender needed for the other flows of a flow's own item.
 */
double delay_load_others(Delay *delay, uint32_t state);

/* cause_text.c. A gain of nothing describes a part that was on the step's paths, though its links
 * had room on average. */
Description delay_describe(const Delay *delay, const StepDelay *step, Gain gain, Span when);

/* evidence.c: the first adds what a step's queue pairs and ports recorded in one state, and the
 * second what held up the entry as a whole. */
void delay_add_step_evidence(Delay *delay, StepDelay *step, uint32_t state);
void delay_add_evidence(Delay *delay);

/* charges.c: divides the delay among the causes. */
void delay_charge(Delay *delay);

/* These add the findings. The first returns what the drops on links that were down cost. */
double delay_report_drops(const Delay *delay);
void delay_report_causes(const Delay *delay, double lost_on_down_links);
void delay_report_slow_gpus(const Delay *delay);
void delay_report_unexplained(const Delay *delay);
