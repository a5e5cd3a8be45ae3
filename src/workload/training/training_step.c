#include "workload/training/training_step.h"

#include "workload/communicators/call_planning.h"
#include "workload/training/gpu_memory.h"
#include "workload/training/transformer.h"

#include <math.h>

/* The limits of an array in a scenario, and of a job's compute. */
#define MAX_CALL_BYTES 1e15
#define MAX_COMPUTE_SECONDS 86400

/* Sums over the lists that a stage runs in an iteration. */
typedef struct StageTotals {
    double seconds, busiest_seconds;
    int64_t *calls; /* by step */
} StageTotals;

static void add_list(StageTotals *totals, TaskList list, int64_t times)
{
    for (const Task *task = list.items; task < list.items + list.count; task++) {
        totals->seconds += (double)times * task->seconds;
        totals->busiest_seconds += (double)times * task->busiest_seconds;
        if (task->kind == OPERATION_CALL && totals->calls)
            totals->calls[task->step] += times;
    }
}

static void add_stage(StageTotals *totals, const TrainingStep *step, int64_t stage)
{
    const ParallelPlan *plan = &step->plan;
    add_list(totals, step->passes.stages[stage].before, 1);
    add_list(totals, step->passes.stages[stage].after, 1);
    for (int64_t chunk = stage; chunk < plan_chunks(plan); chunk += plan->stages) {
        const ChunkPasses *passes = &step->passes.chunks[chunk];
        add_list(totals, passes->first_forward, 1);
        add_list(totals, passes->forward, plan->micro_batches - 1);
        add_list(totals, passes->backward, plan->micro_batches - 1);
        add_list(totals, passes->last_backward, 1);
        for (int is_backward = 0; plan->stages > 1 && is_backward < 2; is_backward++)
            totals->calls[step->sends[is_backward]] +=
                training_chunk_sends(step, chunk, is_backward) ? plan->micro_batches : 0;
    }
}

/* As in PyTorch, each pair of ranks in a pipeline has a communicator for each direction. */
static const Call *plan_send(JobPlanner *planner, const TrainingStep *step, StepSettings send,
                             uint32_t rank)
{
    const Job *job = planner->job;
    uint32_t gpus[] = {job->gpus.items[rank],
                       job->gpus.items[training_next_rank(step, rank, send.backward)]};
    Communicator *pair =
        communicators_add(planner->communicators, job->settings, (GpuSet){gpus, 2},
                          hash_add(hash_add(job->identity, PARALLEL_PIPELINE), send.backward));
    if (!pair) {
        (void)fail_memory(planner->error);
        return NULL;
    }
    send.backward = false;
    const Call *call = call_planning_add(planner->communicators, pair, &send, planner->error);
    if (!call)
        value_locate(planner->key, true, planner->error);
    return call;
}

/* Plans one step's calls in the groups of one stage, each of which makes `count` of them. */
static bool plan_calls(JobPlanner *planner, const TrainingStep *training, JobStep *step,
                       uint32_t stage, int64_t count)
{
    if ((double)step->settings.size > MAX_CALL_BYTES)
        return fail_at(planner->key, planner->error,
                       "one of its calls would be over %s; split the model or the batch further",
                       format_bytes(MAX_CALL_BYTES).text);
    bool is_send = step->settings.group == PARALLEL_PIPELINE;
    uint32_t groups = training_stage_ranks(training) / (is_send ? 1 : step->ranks);
    if (!step->calls.items) {
        step->calls.count = groups * (size_t)training->plan.stages;
        step->calls.items = arena_array(planner->arena, StepCall, step->calls.count);
        if (!step->calls.items)
            return fail_memory(planner->error);
    }
    step->ranks = is_send ? 2 : step->ranks;
    step->settings.repeat = max_i64(step->settings.repeat, count);
    for (uint32_t group = stage * groups; group < (stage + 1) * groups; group++) {
        const Call *call = is_send ? plan_send(planner, training, step->settings, group)
                                   : job_plan_call(planner, &step->settings, group, planner->key);
        step->calls.items[group] = (StepCall){call, count, stage};
        if (!call)
            return false;
    }
    return true;
}

static bool plan_stages(JobPlanner *planner, const TrainingStep *step)
{
    Job *job = planner->job;
    const ParallelPlan *plan = &step->plan;
    int64_t *calls = arena_array(planner->arena, int64_t, job->steps.count);
    job->stage_seconds.items = arena_array(planner->arena, double, (size_t)plan->stages);
    if (planner->arena->failed)
        return fail_memory(planner->error);
    /* A micro-batch passes the earlier stages before a stage starts, and again after it ends. */
    StageTotals earlier = {0};
    for (uint32_t stage = 0; stage < plan->stages; stage++) {
        StageTotals totals = {.calls = memset(calls, 0, job->steps.count * sizeof *calls)},
                    optimizer = {0};
        add_stage(&totals, step, stage);
        add_list(&optimizer, step->passes.stages[stage].after, 1);
        job->compute_seconds +=
            (totals.seconds + (totals.busiest_seconds - totals.seconds) / (double)plan->expert) /
            (double)plan->stages;
        job->stage_seconds.items[job->stage_seconds.count++] =
            earlier.busiest_seconds + totals.busiest_seconds - (stage ? optimizer.seconds : 0);
        add_list(&earlier, step->passes.chunks[stage].forward, 1);
        add_list(&earlier, step->passes.chunks[stage].backward, 1);
        if ((double)job->settings->iterations * totals.busiest_seconds > MAX_COMPUTE_SECONDS)
            return fail_at(planner->key, planner->error,
                           "it computes for over a day; lower iterations or global_batch, or use "
                           "more GPUs");
        for (size_t i = 0; i < job->steps.count; i++)
            if (calls[i] && !plan_calls(planner, step, &job->steps.items[i], stage, calls[i]))
                return false;
    }
    return true;
}

static bool tensor_groups_are_on_nvlink(const JobPlanner *planner, uint32_t tensor)
{
    const Fabric *fabric = planner->communicators->fabric;
    GpuSet gpus = planner->job->gpus;
    for (uint32_t rank = 0; rank < gpus.count; rank++)
        if (fabric_host_of(fabric, gpus.items[rank]) !=
            fabric_host_of(fabric, gpus.items[rank - rank % tensor]))
            return false;
    return planner->communicators->server->nvlink != UNSET;
}

static bool write_tasks(const JobPlanner *planner, TrainingStep *step, Kernels kernels)
{
    Job *job = planner->job;
    const ParallelPlan *plan = &step->plan;
    TaskWriter tasks = {job, planner->arena};
    LayerWriter layers = {&tasks, plan, kernels,
                          tensor_groups_are_on_nvlink(planner, (uint32_t)plan->tensor)};
    bool is_written = passes_write(&layers, &step->passes);
    StepSettings send =
        tasks_step(&tasks, COLLECTIVE_SEND_RECV, PARALLEL_PIPELINE,
                   plan->tokens * (double)plan->model->hidden * BF16_BYTES / (double)plan->tensor);
    send.overlap = true;
    for (int is_backward = 0; plan->stages > 1 && is_backward < 2; is_backward++) {
        send.backward = is_backward;
        step->sends[is_backward] = tasks_step_number(&tasks, send);
    }
    job->steps.items =
        arena_copy(planner->arena, tasks.steps.items, tasks.steps.count, sizeof(JobStep));
    job->steps.count = tasks.steps.count;
    tasks_free(&tasks);
    return (is_written && !tasks.is_out_of_memory && job->steps.items) ||
           fail_memory(planner->error);
}

static bool check_size(const JobPlanner *planner, const ParallelPlan *plan)
{
    if (model_parameters(plan->model) > 1e16)
        return fail_at(value_child(planner->key, "model"), planner->error,
                       "it has over 10^16 parameters; make it smaller");
    return plan->context * plan->model->layers <= 100000 ||
           fail_at(value_child(planner->key, "context_parallel"), planner->error,
                   "context_parallel x layers is over the limit of 100,000; lower one");
}

bool training_step_plan(JobPlanner *planner, TrainingStep *step)
{
    Job *job = planner->job;
    const TrainingSettings *training = &job->settings->training;
    Kernels kernels = {&planner->communicators->server->gpu, training};
    step->job = job;
    if (training->precision == PRECISION_FP8 && kernels.gpu->fp8_tflops == UNSET)
        return fail_at(value_child(planner->key, "precision"), planner->error,
                       "this GPU has no FP8; use bf16, or another server.gpu");
    if (!parallel_plan_make(job->settings, (int64_t)job->gpus.count, planner->key, &step->plan,
                            planner->error) ||
        !check_size(planner, &step->plan) || !write_tasks(planner, step, kernels) ||
        !plan_stages(planner, step))
        return false;
    double tokens = (double)training->global_batch * (double)training->sequence;
    TrainingFigures figures = {llround(model_parameters(&training->model)),
                               llround(model_active_parameters(&training->model)),
                               step->plan.data,
                               step->plan.micro_batches,
                               tokens,
                               tokens * model_flops_per_token(&training->model, training->sequence),
                               kernels_peak(kernels)};
    gpu_memory_estimate(&step->plan, &figures);
    job->training = arena_copy(planner->arena, &figures, 1, sizeof figures);
    return job->training || fail_memory(planner->error);
}
