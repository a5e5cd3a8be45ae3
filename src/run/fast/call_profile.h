/* What a fast run knows of each planned call: the load that it puts on the links, and how long it
 * has been measured to take. */
#pragma once

#include "run/fast/measurement.h"
#include "workload/jobs.h"

/* A call's bytes on one link, or on a pool of links that packets are spread over. */
typedef struct LinkLoad {
    uint32_t link;
    double wire_bytes, payload;
    double seconds; /* that they take of the link */
} LinkLoad;

typedef struct SetLoad {
    uint32_t set; /* an index in Communicators.queue_pair_sets */
    Bytes payload;
} SetLoad;

typedef struct Execution Execution;

/* What a communicator's queue pairs have missed since they last carried packets. */
typedef struct SkippedTraffic {
    bool has_skipped;
    Time since;   /* when the skipping began */
    Time prepaid; /* the part of it that their rates have been given already */
    double payload;
} SkippedTraffic;

typedef struct CommunicatorState {
    Execution *newest; /* the last call that a member has reached, until it ends */
    Measurement *measurements;
    LIST(uint32_t) sets; /* of queue pairs */
    /* Of its last stretch of packets: the start, or NEVER; and whether that followed a skip. */
    Time packets_since;
    bool has_resumed;
    int64_t packets_period; /* in which it last started packets */
    double model_scale;     /* that of the scale model that it runs now, or 0 */
    Time drift_at;          /* when its targets were last noted */
    SkippedTraffic skipped;
} CommunicatorState;

typedef struct CallProfile {
    const Call *call;
    CommunicatorState *communicator;
    uint32_t job;
    unsigned priority;
    /* A call that stays within a server has no sets, and takes this long. */
    Time local_time;
    double local_slices; /* that it takes to simulate */
    bool has_skipped;
    LIST(SetLoad) sets;
    LIST(LinkLoad) links;
    double payload, nic_bytes; /* on the network, and from its busiest NIC */
    /* Alone, a call takes `startup` seconds, and then `nominal` seconds times its measured ratio.
     */
    double startup, nominal;
    double alone; /* the seconds that a small call takes on a perfect network; 0 for a large one */
    /* The same, or its quickest sample if that is less, as it can be when some ranks start early.
     */
    double least;
    double portion; /* the share of a large call that is run at a time; 1 for a small one */
    Measurement *measurement;
    double done; /* calls, and shares of calls */
} CallProfile;
