/* A job: ranks that repeat one dependency graph. Whatever the graph comes from, it describes its
 * communication as steps, which the bound and the results are worked out from. */
#pragma once

#include "workload/graph/graph.h"
#include "workload/jobs/bounds.h"
#include "workload/jobs/placement.h"
#include "workload/jobs/training_figures.h"

typedef struct StepCall {
    const Call *call; /* NULL for a group that does not take the step */
    int64_t count;    /* in an iteration */
    uint32_t stage;   /* an index in Job.stage_seconds */
} StepCall;

/* How far from its sender a step's data goes, at the most. */
typedef enum Reach { REACH_NONE, REACH_SERVER, REACH_LEAF, REACH_SPINE, REACH_CORE } Reach;

/* One of the listed steps or, in another graph, all the calls of one kind and size. */
typedef struct JobStep {
    StepSettings settings; /* `repeat` is the most that any rank calls it in an iteration */
    uint32_t ranks;        /* in each group */
    /* By group. There are none if the step only computes, or if each group has a single rank. */
    LIST(StepCall) calls;
    /* The payload of all groups in an iteration, and the part that leaves a server. The bound sets
     * these. */
    double bytes, network_bytes;
    Reach reach;
    Bounds bounds; /* for all its calls of an iteration, with the fabric to themselves */
} JobStep;

typedef struct Job {
    const JobSettings *settings;
    GpuSet gpus; /* by rank */
    /* Tells the job from others on its GPUs, and so decides the paths of its queue pairs. */
    uint64_t identity;
    LIST(JobStep) steps;
    Graph graph;
    /* For the bound of a job that does not list its steps. The first is the compute of an
     * iteration, as a mean over the ranks. The second is, for each pipeline stage, the least time
     * of an iteration without its calls that have no `overlap`, which are added to that. */
    double compute_seconds;
    LIST(double) stage_seconds;
    const TrainingFigures *training; /* NULL unless it trains a model */
    struct WorkloadFile *file;       /* NULL unless it runs a workload file */
    size_t first_set, end_set;       /* its sets of queue pairs */
    uint32_t first_queue_pair, end_queue_pair;
} Job;

/* What a graph's source needs to plan a job. The source sets the job's steps, and the source of its
 * graph. */
typedef struct JobPlanner {
    Job *job;
    const Value *key; /* the job's, for errors */
    Communicators *communicators;
    Arena *arena;
    Error *error;
    Communicator **of_kind[PARALLEL_KINDS]; /* by group, once job_plan_call has made them */
} JobPlanner;

/* Plans a step's call in one of the job's groups. Returns NULL on failure, with an error at `key`.
 */
const Call *job_plan_call(JobPlanner *planner, const StepSettings *step, uint32_t group,
                          const Value *key);
